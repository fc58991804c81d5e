"""The markers that a browser draws before list items."""

import re
from collections import defaultdict

from scrapy_biu.core.lines import Reading
from scrapy_biu.core.repair import Element

_INTEGER = re.compile(r"\s*([+-]?[0-9]{1,9})(?![0-9])")


def integer_attribute(element: Element, name: str, default: int) -> int:
    """An attribute as HTML reads numbers: "3px" is 3."""
    value = element.get(name)
    match = _INTEGER.match(value) if value else None
    return int(match[1]) if match else default


def markers(reading: Reading) -> list[str | None]:
    """For each line, the marker of the list item that it begins."""
    unused = _item_markers(reading)
    return [unused.pop(line.place.item, None) for line in reading.all_lines]


def _item_markers(reading: Reading) -> dict[Element | None, str]:
    found: dict[Element | None, str] = {}
    ordered: defaultdict[Element, list[Element]] = defaultdict(list)
    for tag, element, place in reading.structures:
        if tag == "li":
            found[element] = "-"
            if place.list is not None and place.list.tag == "ol":
                ordered[place.list].append(element)
    for list_, items in ordered.items():
        step = 1 if list_.get("reversed") is None else -1
        number = integer_attribute(list_, "start", 1 if step == 1 else len(items))
        for item in items:
            number = integer_attribute(item, "value", number)
            found[item] = f"{number}."
            number += step
    return found
