"""The headings that each line stands under.

The headings of an inset box, such as a note, a warning or a sidebar, end where it does.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from scrapy_biu.markup import tags
from scrapy_biu.markup.class_names import has_hint, is_called
from scrapy_biu.model import Box, Line, Reading, ancestry

MAX_HEADING = 200
_INSET_TAGS = ("blockquote", "details", "figure", "fieldset", "dialog")
_ASIDE_ROLES = ("complementary", "navigation")
_INSET_ROLES = ("note", "alert", "doc-notice", "doc-tip", "tabpanel", *_ASIDE_ROLES)
_WRAPPERS = 3  # how far above its heading an inset box may be
_MOST_LINES = 20  # of a box that only its position shows to be an inset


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
        while interrupted and not _is_inside(line, interrupted[-1][0]):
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
            inset = _inset_around(heading, lines, index)
            if inset and not (interrupted and interrupted[-1][0] is inset):
                interrupted.append((inset, current))
            ranks = current.ranks[: bisect_left(current.ranks, place.level)]
            above = current.headings[: len(ranks)]
            text = _heading_text(lines, index)
            anchor = reading.anchors[heading] or entry_anchors.get(place.entry)
            if not anchor and inset and _is_note(inset):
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


def _inset_around(heading: Box, lines: list[Line], index: int) -> Box | None:
    """The inset box that a heading is in, if any. The heading's first line has this index."""
    asides = heading.around.asides
    box = heading.parent
    for _ in range(_WRAPPERS):
        if box is None or box.tag == "body" or (asides and box is asides[-1]):
            break
        if _says_inset(box):
            # A warning that is only a heading in a wrapper would have nothing under it.
            if index + 1 < len(lines) and _is_inside(lines[index + 1], box):
                return box
        elif index and _interrupts_prose(box, lines, index):
            return box
        box = box.parent
    return asides[-1] if asides else None


def _is_inside(line: Line, box: Box) -> bool:
    """Whether the box holds the line."""
    return box in line.place.asides or box in ancestry(line.box)


def _is_note(inset: Box) -> bool:
    """Whether an inset box belongs to the section that it interrupts, unlike a sidebar."""
    is_beside = inset.tag in tags.ASIDES or inset.element.attr("role") in _ASIDE_ROLES
    return is_called(inset, "inset callout") or not (is_beside or has_hint(inset, "sidebar"))


def _says_inset(box: Box) -> bool:
    is_marked = box.tag in _INSET_TAGS or box.element.attr("role") in _INSET_ROLES
    return is_marked or is_called(box, "inset sidebar")


def _interrupts_prose(box: Box, lines: list[Line], index: int) -> bool:
    """Whether the box, with a heading and more, stands between two paragraphs of its parent."""
    before = lines[index - 1].box
    if before.tag != "p" or before.parent is not box.parent or lines[index].place.level == 1:
        return False
    if box.tag in ("header", "hgroup") or has_hint(box, "intro title"):
        return False
    has_body = False
    for line in lines[index : index + _MOST_LINES]:
        if not _is_inside(line, box):
            return has_body and line.box.tag == "p" and line.box.parent is box.parent
        has_body = has_body or line.place.kind != "heading"
    return False
