"""The headings that each line stands under."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from scrapy_biu.model import Box, Line, Reading
from scrapy_biu.units.insets import inset_around, is_inside, is_note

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
    lines, entry_anchors = reading.all_lines, _entry_anchors(reading)
    current = of_heading = Section()
    heading = None
    interrupted: list[tuple[Box, Section]] = []  # the section to go on with after each inset box
    for index, line in enumerate(lines):
        place = line.place
        while interrupted and not is_inside(line, interrupted[-1][0]):
            current = interrupted.pop()[1]
        if place.kind != "heading" or place.heading is None or place.level is None:
            anchor = entry_anchors.get(place.entry) if place.entry else None
            # A heading inside the definition is nearer than the term.
            if anchor and not (heading and heading.around.entry is place.entry and current.anchor):
                yield Section(current.ranks, current.headings, anchor, current.size + len(anchor))
            else:
                yield current
            continue
        if place.heading is not heading:
            heading = place.heading
            inset = inset_around(heading, lines, index)
            if inset and not (interrupted and interrupted[-1][0] is inset):
                interrupted.append((inset, current))
            ranks = current.ranks[: bisect_left(current.ranks, place.level)]
            above = current.headings[: len(ranks)]
            text = _heading_text(lines, index)
            anchor = reading.anchors[heading] or entry_anchors.get(place.entry)
            if not anchor and inset and is_note(inset):
                anchor = interrupted[-1][1].anchor
            size = sum(map(len, above)) + len(anchor or "")
            of_heading = Section(ranks, above, anchor, size)
            current = Section((*ranks, place.level), (*above, text), anchor, size + len(text))
        yield of_heading


def _entry_anchors(reading: Reading) -> dict[Box | None, str | None]:
    """The anchor of each term, and of the definitions that follow it in its list."""
    anchors: dict[Box | None, str | None] = {}
    last_entry: dict[Box | None, Box] = {}  # by parent
    for box in reading.structures:
        role = box.verdict.role
        if role in ("dt", "dd"):
            before = last_entry.get(box.parent)
            # Several terms in a row share a definition, and so the first one's anchor.
            goes_on = before and (role == "dd" or before.verdict.role == "dt")
            anchors[box] = reading.anchors.get(box) or anchors.get(
                before if goes_on else box.around.entry
            )
            last_entry[box.parent] = box
    return anchors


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
