"""An account of the text that the rules kept out of the units."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from scrapy_biu.formats.inspector.matches import Match
from scrapy_biu.formats.inspector.naming import excerpt, selector_of, text_of
from scrapy_biu.model import Box, Line, Piece, Reading, SourceElement
from scrapy_biu.reading.verdicts import Verdicts


class Deletion(NamedTuple):
    """One dropped element, or one text that was left out of an element that stayed."""

    position: int  # of the unit that follows
    rule: str
    selector: str  # of the element
    text: str
    cause: str  # the user's selector that dropped it, or what hid it, or ""


def deletions(reading: Reading, verdicts: Verdicts, matches: list[Match]) -> Iterator[Deletion]:
    """All deletions in document order, except of elements that could never have been text."""
    causes = _Causes(verdicts, matches)
    position = 1 if reading.title else 0
    for node in reading.nodes:
        if isinstance(node, Line):
            position += 1
        elif isinstance(node, Box):
            causes.add(node)
            verdict = node.verdict
            is_dropped = verdict.action == "drop" and not verdict.inherited.never_text
            if is_dropped and verdict.rule and verdict.rule != "empty":
                text = text_of(verdicts.selectable(node.element))
                yield causes.deletion(position, verdict.rule, node, text)
        elif isinstance(node, Piece) and node.box.verdict.muted_by and not node.text.isspace():
            yield causes.deletion(position, node.box.verdict.muted_by, node.box, excerpt(node.text))


class _Causes:
    """What dropped or hid each box. A box with no cause of its own has its parent's."""

    def __init__(self, verdicts: Verdicts, matches: list[Match]) -> None:
        self._verdicts = verdicts
        self._dropping: dict[SourceElement, str] = {
            element: match.selector
            for match in reversed(matches)
            if match.rule == "drop"
            for element in match.elements
        }
        self._selector_of = cache(selector_of)  # a box may have many texts
        self._known: dict[tuple[Box | None, str], str] = {}

    def add(self, box: Box) -> None:
        """Note a box's causes. Its parent must have been added."""
        own = {
            "drop": self._dropping.get(self._verdicts.selectable(box.element)),
            "hidden": self._verdicts.hidden_by(box.element),
        }
        for rule, cause in own.items():
            cause = excerpt(cause) if cause else self._known.get((box.parent, rule))
            if cause:
                self._known[box, rule] = cause

    def deletion(self, position: int, rule: str, box: Box, text: str) -> Deletion:
        cause = self._known.get((box, rule), "")
        selector = self._selector_of(self._verdicts.selectable(box.element))
        return Deletion(position, rule, selector, text, cause)
