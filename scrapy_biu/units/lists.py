"""The markers that a browser draws before list items."""

import re
from collections import defaultdict

from scrapy_biu.model import Box, Reading

_INTEGER = re.compile(r"\s*+([+-]?[0-9]{1,9})(?![0-9])")


def integer_attribute(box: Box, name: str, default: int) -> int:
    """An attribute as HTML reads numbers: "3px" is 3."""
    value = box.element.attr(name)
    match = _INTEGER.match(value) if value else None
    return int(match[1]) if match else default


def markers(reading: Reading) -> list[str | None]:
    """For each line, the marker of the list item that it begins."""
    unused = _item_markers(reading)
    return [unused.pop(line.place.item, None) for line in reading.all_lines]


def _item_markers(reading: Reading) -> dict[Box | None, str]:
    found: dict[Box | None, str] = {}
    ordered: defaultdict[Box, list[Box]] = defaultdict(list)
    for box in reading.structures:
        if box.verdict.role == "li":
            found[box] = "-"
            if box.around.list and box.around.list.tag == "ol":
                ordered[box.around.list].append(box)
    for list_, items in ordered.items():
        step = 1 if list_.element.attr("reversed") is None else -1
        number = integer_attribute(list_, "start", 1 if step == 1 else len(items))
        for item in items:
            number = integer_attribute(item, "value", number)
            found[item] = f"{number}."
            number += step
    return found
