"""The elements that each unit stands in, and those inside it, as selectors."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from scrapy_biu.formats.inspector.naming import selector_of
from scrapy_biu.model import Box, Reading
from scrapy_biu.reading.verdicts import Verdicts

# Without an id or a class, these say nothing about what they hold.
_BARE_WRAPPERS = frozenset(["html", "body", "div", "span", "a", "li", "thead", "tbody", "tr", "td"])


class Container(NamedTuple):
    """An element around several units."""

    selector: str
    last: int  # the position of its last unit


class UnitBoxes(NamedTuple):
    """The elements to name at one unit. Each list starts with the outermost."""

    opening: list[Container]  # those that start with this unit and hold later ones too
    own: list[str]  # those around this unit alone, and the block that owns its line
    inline: list[str]  # those in its line that have an id or a class


def unit_boxes(reading: Reading, verdicts: Verdicts) -> Iterator[UnitBoxes]:
    """The boxes of each of `reading.all_lines`. An element around many units is named once."""

    @cache  # a block may own many lines
    def name(box: Box) -> str:
        return selector_of(verdicts.selectable(box.element))

    if reading.title:
        yield UnitBoxes([], [name(reading.title.box)], [])
    start = 1 if reading.title else 0
    last_of = _last_positions(reading, start)
    seen: set[Box] = set()
    for position, line in enumerate(reading.lines, start):
        opening, own = [], []
        for box in _new_boxes(line.box, seen):
            selector = name(box)
            if selector in _BARE_WRAPPERS:
                continue
            if last_of[box] > position:
                opening.append(Container(selector, last_of[box]))
            elif box is not line.box:
                own.append(selector)
        own.append(name(line.box))
        inline = [
            name(box)
            for piece in line.pieces
            if not piece.text.isspace()
            for box in _new_boxes(piece.box, seen)
            if box.element.attr("id") or box.element.attr("class")
        ]
        yield UnitBoxes(opening, own, list(dict.fromkeys(inline)))


def _last_positions(reading: Reading, start: int) -> dict[Box, int]:
    """The position of the last unit in each box that holds any."""
    last_of: dict[Box, int] = {}
    seen: set[Box] = set()
    for position, line in reversed(list(enumerate(reading.lines, start))):
        last_of.update(dict.fromkeys(_new_boxes(line.box, seen), position))
    return last_of


def _new_boxes(box: Box, seen: set[Box]) -> list[Box]:
    """The box and its ancestors, as far as they are not in `seen`. They are added to it."""
    found = []
    above: Box | None = box
    while above is not None and above not in seen:
        seen.add(above)
        found.append(above)
        above = above.parent
    return found[::-1]
