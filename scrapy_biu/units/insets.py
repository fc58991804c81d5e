"""Inset boxes, such as notes, warnings and sidebars, whose headings end where they do."""

from scrapy_biu.markup import tags
from scrapy_biu.markup.class_names import has_hint, is_called
from scrapy_biu.model import Box, Line, ancestry

_TAGS = ("blockquote", "details", "figure", "fieldset", "dialog")
_ROLES = ("note", "alert", "complementary", "navigation", "doc-notice", "doc-tip", "tabpanel")
_WRAPPERS = 3  # how far above its heading an inset box may be
_MOST_LINES = 20  # of a box that only its position shows to be an inset


def inset_around(heading: Box, lines: list[Line], index: int) -> Box | None:
    """The inset box that a heading is in, if any. The heading's first line has this index."""
    asides = heading.around.asides
    box = heading.parent
    for _ in range(_WRAPPERS):
        if box is None or box.tag == "body" or (asides and box is asides[-1]):
            break
        if _says_inset(box):
            # A warning that is only a heading in a wrapper would have nothing under it.
            if index + 1 < len(lines) and is_inside(lines[index + 1], box):
                return box
        elif index and _interrupts_prose(box, lines, index):
            return box
        box = box.parent
    return asides[-1] if asides else None


def is_inside(line: Line, box: Box) -> bool:
    """Whether the box holds the line."""
    return box in line.place.asides or box in ancestry(line.box)


def is_note(inset: Box) -> bool:
    """Whether an inset box belongs to the section that it interrupts, unlike a sidebar."""
    is_beside = inset.tag in tags.ASIDES or inset.element.attr("role") in (
        "complementary",
        "navigation",
    )
    return is_called(inset, "inset callout") or not (is_beside or has_hint(inset, "sidebar"))


def _says_inset(box: Box) -> bool:
    is_marked = box.tag in _TAGS or box.element.attr("role") in _ROLES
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
        if not is_inside(line, box):
            return has_body and line.box.tag == "p" and line.box.parent is box.parent
        has_body = has_body or line.place.kind != "heading"
    return False
