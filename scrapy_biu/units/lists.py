"""The markers that a browser draws before list items."""

from collections import defaultdict
from string import ascii_lowercase

from scrapy_biu.model import Box, Item, Reading
from scrapy_biu.reading.meaning.generators import LIST_NUMBERINGS

_PLAIN_ITEM = Item()
_ROMAN_VALUES = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
_ROMAN_LETTERS = ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i")


def markers(reading: Reading) -> list[str | None]:
    """For each line, the marker of the list item that it begins."""
    unused = _item_markers(reading)
    return [unused.pop(line.place.item, None) for line in reading.all_lines]


def _item_markers(reading: Reading) -> dict[Box | None, str]:
    # The items by their list, and in a flat list by the item that they are indented under.
    lists: defaultdict[tuple[Box | None, Box | None], list[Box]] = defaultdict(list)
    latest: dict[tuple[Box | None, int], Box] = {}
    found: dict[Box | None, str] = {}
    for box in reading.structures:
        if box.verdict.role == "li":
            list_, (level, marker, _) = box.around.list, box.verdict.item or _PLAIN_ITEM
            latest[list_, level] = box
            if marker:
                found[box] = marker
            else:
                lists[list_, latest.get((list_, level - 1)) if level > 1 else None].append(box)
    for (list_, _), items in lists.items():
        numbering = list_ and _numbering(list_, "1" if list_.tag == "ol" else None)
        if not list_ or not numbering:
            found.update(dict.fromkeys(items, "-"))
            continue
        step = 1 if list_.element.attr("reversed") is None else -1
        number = list_.integer("start", 1 if step == 1 else len(items))
        for item in items:
            number = item.integer("value", number)
            found[item] = f"{_numeral(number, _numbering(item, numbering))}."
            number += step
    return found


def _numbering(box: Box, default: str | None) -> str | None:
    """How a list or an item is numbered: "1", "a", "A", "i" or "I"."""
    written = box.element.attr("type") if box.tag in ("ol", "li") else None
    if box.tag == "ol":
        written = written or LIST_NUMBERINGS.get(
            (box.element.attr("class") or "").partition(" ")[0]
        )
    return box.verdict.numbering or (written if written in ("1", "a", "A", "i", "I") else default)


def _numeral(number: int, numbering: str | None) -> str:
    """As in a browser, a number that letters cannot write stays in digits."""
    text = ""
    if numbering in ("a", "A") and number > 0:
        while number:
            number, letter = divmod(number - 1, len(ascii_lowercase))
            text = ascii_lowercase[letter] + text
    elif numbering in ("i", "I") and 0 < number < 4000:
        for value, letters in zip(_ROMAN_VALUES, _ROMAN_LETTERS, strict=True):
            times, number = divmod(number, value)
            text += letters * times
    else:
        return str(number)
    return text.upper() if numbering.isupper() else text
