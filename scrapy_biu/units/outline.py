"""The headings that each line stands under."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from scrapy_biu.model import Box, Line, Reading

MAX_HEADING = 200


@dataclass(slots=True)
class Section:
    """The headings above a line, outermost first, and the anchor of the innermost."""

    ranks: tuple[int, ...] = ()
    headings: tuple[str, ...] = ()
    anchor: str | None = None
    size: int = 0  # of the headings and the anchor, in characters


def sections(reading: Reading) -> Iterator[Section]:
    """Each line's section. A heading has its own anchor, and stands under the ones above it."""
    lines = reading.all_lines
    current = of_heading = Section()
    heading = None
    interrupted: list[tuple[Box, Section]] = []  # the section to go on with after each aside
    for index, line in enumerate(lines):
        place = line.place
        while interrupted and interrupted[-1][0] not in place.asides:
            current = interrupted.pop()[1]
        if place.kind != "heading" or place.heading is None or place.level is None:
            yield current
            continue
        if place.heading is not heading:
            heading = place.heading
            if place.asides:
                interrupted.append((place.asides[-1], current))
            ranks = current.ranks[: bisect_left(current.ranks, place.level)]
            above = current.headings[: len(ranks)]
            text, anchor = _heading_text(lines, index), reading.anchors[heading]
            size = sum(map(len, above)) + len(anchor or "")
            of_heading = Section(ranks, above, anchor, size)
            current = Section((*ranks, place.level), (*above, text), anchor, size + len(text))
        yield of_heading


def _heading_text(lines: list[Line], start: int) -> str:
    """A heading's lines as one."""
    text = lines[start].text[:MAX_HEADING]
    for index in range(start + 1, len(lines)):
        place = lines[index].place
        same = place.kind == "heading" and place.heading is lines[start].place.heading
        if not same or len(text) >= MAX_HEADING:
            break
        text = f"{text} {lines[index].text[:MAX_HEADING]}"
    return text[:MAX_HEADING]
