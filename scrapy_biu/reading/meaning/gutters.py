"""Line numbers that have no known class. They count up, and stand apart from the code."""

import re
from itertools import islice, pairwise

from turbohtml import Element, Text

from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.elements import adjacent_elements, ancestors, class_names

_NUMBER = re.compile(r"\s*+([0-9]{1,9})[.:|]?\s*+")
# Styles that keep a number out of the selection, or set it off from the code.
_GUTTER_STYLE = re.compile(r"user-select:\s*none|padding-right|margin-right")
_GUTTER_CLASS = re.compile(r"line[-_]?n[uor]|gutter|select-none|\bnums\b", re.IGNORECASE)
_MAY_BE_STYLED = "[style*=select], [style*=right], [aria-hidden=true], [class*=line i]"
_WORD = re.compile(r"[a-zA-Z]+|\s{2}")  # or the indentation before one
_WRAPPERS = 2


def numbers_inside(block: Element) -> list[Element]:
    """The elements that number the lines of a code block, one for each line."""
    styled = [e for e in block.select(_MAY_BE_STYLED) if _is_short(e) and _looks_like_gutter(e)]
    numbers = [element for element in styled if _NUMBER.fullmatch(element.text)]
    if _counts_up([element.text for element in numbers]):
        # Where only every fifth line has a number, the others have spaces in the same style.
        look = _look(numbers[0])
        return numbers + [e for e in styled if e.text.isspace() and _look(e) == look]
    return _leading_numbers(block)


def numbers_beside(block: Element) -> list[Element]:
    """A column before a code block, with as many numbers as the block has lines."""
    for wrapper in (block, *ancestors(block, _WRAPPERS)):
        for column in adjacent_elements(wrapper, forward=False)[:1]:
            if not _NUMBER.match(next(column.stripped_strings, "")):
                return []
            lines = block.text.strip("\n").count("\n") + 1
            numbers = " ".join(islice(column.stripped_strings, lines + 2)).split()
            # A block of code that holds 1, 2, 3 may be the output of the example before.
            is_code = column.tag == "pre" or column.find("pre")
            is_gutter = _looks_like_gutter(column) or (lines > 1 and not is_code)
            fits = len(numbers) - lines in (0, 1) and _counts_up(numbers)
            return [column] if is_gutter and fits else []
    return []


def _leading_numbers(block: Element) -> list[Element]:
    """Elements like the one that opens the block, if they cannot be numbers in its code."""
    if not _NUMBER.fullmatch(next(block.stripped_strings, "")):
        return []
    first = next((e for e in block.iter_elements() if _is_short(e) and e.text.strip()), None)
    if first is None or not _NUMBER.fullmatch(first.text):
        return []
    look = _look(first)
    alike = [e for e in block.iter_elements(first.tag) if _look(e) == look and _is_short(e)]
    numbers = [element for element in alike if _NUMBER.fullmatch(element.text)]
    texts = [element.text for element in numbers]
    if not _counts_up(texts) or "".join(block.text.split()) == "".join("".join(texts).split()):
        return []
    is_named = any(
        not generators.NUMBERED_CODE.isdisjoint(class_names(wrapper))
        for wrapper in ancestors(block, _WRAPPERS)
    )
    stands_apart = (
        first.tag == "td"
        or _looks_like_gutter(first)
        or all(map(_is_first_column, numbers))
        or (_touch_words(numbers) and generators.NUMBER_TOKENS.isdisjoint(class_names(first)))
    )
    return numbers if is_named or (len(numbers) > 1 and stands_apart) else []


def _counts_up(texts: list[str]) -> bool:
    found = [_NUMBER.fullmatch(text) for text in texts]
    values = [int(match[1]) for match in found if match]
    steps = {second - first for first, second in pairwise(values)}
    return bool(texts) and all(found) and len(steps) <= 1 and all(step > 0 for step in steps)


def _is_short(element: Element) -> bool:
    """Whether it holds one text, perhaps in a link, so that reading it costs little."""
    child = element[0] if len(element) == 1 else None
    if type(child) is Element and child.tag in ("a", "span") and len(child) == 1:
        child = child[0]
    return type(child) is Text


def _look(element: Element) -> tuple[str | None, str | None]:
    return element.attr("class"), element.attr("style")


def _looks_like_gutter(element: Element) -> bool:
    return bool(
        _GUTTER_STYLE.search(element.attr("style") or "")
        or element.attr("aria-hidden") == "true"
        or _GUTTER_CLASS.search(element.attr("class") or "")
    )


def _is_first_column(number: Element) -> bool:
    """Whether a number begins a row, in a box of its own or before the box of the code."""
    following = number.next_sibling
    if following is None or adjacent_elements(number, forward=False):
        return False
    return number.tag == "div" or (type(following) is Element and following.tag == "div")


def _touch_words(numbers: list[Element]) -> bool:
    """Whether the numbers run into different words, which are then no unit, as in `1px`."""
    following = (n.next_sibling for n in numbers if n.text[-1].isdecimal())
    words = {_WORD.match(node.text[:20]) for node in following if node is not None}
    return len({word[0] for word in words if word} - {"st", "nd", "rd", "th"}) > 1
