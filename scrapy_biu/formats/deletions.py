"""An account of the text that the rules kept out of the units, for the inspector."""

from collections.abc import Iterator
from typing import NamedTuple

from scrapy_biu.markup.text import line_text, strip_unseen
from scrapy_biu.model import Box, Line, Piece, Reading

_LONGEST_TEXT = 300
_LONGEST_NAME = 80


class Deletion(NamedTuple):
    """One dropped element, or one text that was left out of an element that stayed."""

    position: int  # of the unit that follows
    rule: str
    element: str  # as a CSS selector would name it
    text: str


def deletions(reading: Reading) -> Iterator[Deletion]:
    """All deletions in document order, except of elements that could never have been text."""
    position = 1 if reading.title else 0
    for node in reading.nodes:
        if isinstance(node, Line):
            position += 1
        elif isinstance(node, Box) and node.verdict.action == "drop":
            if node.verdict.rule not in (None, "empty") and not node.verdict.inherited.never_text:
                yield _deletion(position, node.verdict.rule or "", node, _text(node))
        elif isinstance(node, Piece) and node.box.verdict.muted_by and not node.text.isspace():
            yield _deletion(position, node.box.verdict.muted_by, node.box, node.text)


def _deletion(position: int, rule: str, box: Box, text: str) -> Deletion:
    shown = line_text(text)
    if len(shown) > _LONGEST_TEXT:
        shown = f"{shown[:_LONGEST_TEXT]}…"
    return Deletion(position, rule, _name(box), shown)


def _text(box: Box) -> str:
    if box.tag == "input":
        return box.element.attr("value") or box.element.attr("placeholder") or ""
    return " ".join(box.element.strings)


def _name(box: Box) -> str:
    id_ = box.element.attr("id")
    classes = (box.element.attr("class") or "")[:_LONGEST_NAME].split()
    return strip_unseen(
        ".".join([f"{box.tag}#{id_}" if id_ else box.tag, *classes])[:_LONGEST_NAME]
    )
