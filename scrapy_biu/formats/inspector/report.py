"""What the inspector shows of one page: its units, what the rules did, and why."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from scrapy_biu.css.syntax import split_list
from scrapy_biu.formats.inspector.naming import Element, excerpt, selector_of, text_of
from scrapy_biu.formats.xhtml import XhtmlWriter
from scrapy_biu.model import Box, Line, Piece, Reading, SourceElement
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.units.unit import Unit

# Without an id or a class, these say nothing about what they hold.
_BARE_WRAPPERS = frozenset(["html", "body", "div", "span", "a", "li", "thead", "tbody", "tr", "td"])


class Match(NamedTuple):
    """One selector, and its elements in document order."""

    rule: str  # "drop", "unwrap", "keep" or "root"
    selector: str
    elements: Sequence[Element]


class Deletion(NamedTuple):
    """One dropped element, or one text that was left out of an element that stayed."""

    position: int  # of the unit that follows
    rule: str
    selector: str  # of the element
    text: str
    cause: str  # the user's selector that dropped it, or what hid it, or ""


class UnitBoxes(NamedTuple):
    """The selectors of the elements to name at one unit. Each list starts with the outermost."""

    opening: list[tuple[str, int]]  # those that start here, with the position of their last unit
    own: list[str]  # those around this unit alone, and the block that owns its line
    inline: list[str]  # those in its line that have an id or a class


class Report:
    """All that there is to show. The reading must come from these verdicts."""

    def __init__(
        self,
        url: str,
        units: list[Unit],
        reading: Reading,
        verdicts: Verdicts,
        fields: dict[str, Callable[[], Any]],
    ) -> None:
        self.url = url
        self.units = units
        self.fields = fields  # the method that gives each field
        self.boxes = list(_unit_boxes(reading, verdicts))
        self.matches = list(_matches(verdicts))
        self.deletions = list(_deletions(reading, verdicts, self.matches))
        self.stripped: Counter[str] = XhtmlWriter(reading, verdicts.rules).stripped  # by rule


def _matches(verdicts: Verdicts) -> Iterator[Match]:
    """A match for each selector, and each part of `nav, .ad`, so that one without any shows."""
    rules = verdicts.rules
    given = {
        "root": [rules.root] if rules.root else [],
        "drop": rules.drop,
        "unwrap": rules.unwrap,
        "keep": rules.keep,
    }
    for rule, selectors in given.items():
        for selector in selectors:
            # The commas of an XPath are all inside brackets, so it stays whole.
            for part in split_list(selector):
                yield Match(rule, part, verdicts.matched_by(part))


def _deletions(reading: Reading, verdicts: Verdicts, matches: list[Match]) -> Iterator[Deletion]:
    """All deletions in document order, except of elements that could never have been text."""
    dropped_by: dict[SourceElement, str] = {
        element: match.selector
        for match in reversed(matches)
        if match.rule == "drop"
        for element in match.elements
    }
    causes: dict[tuple[Box | None, str], str] = {}  # a box with none of its own has its parent's
    name = cache(selector_of)  # a box may have many texts

    def deletion(rule: str, box: Box, text: str) -> Deletion:
        selector = name(verdicts.selectable(box.element))
        return Deletion(position, rule, selector, text, causes.get((box, rule), ""))

    position = 1 if reading.title else 0
    for node in reading.nodes:
        if isinstance(node, Line):
            position += 1
        elif isinstance(node, Box):
            element, verdict = verdicts.selectable(node.element), node.verdict
            own = {"drop": dropped_by.get(element), "hidden": verdicts.hidden_by(node.element)}
            for rule, cause in own.items():
                if cause := excerpt(cause) if cause else causes.get((node.parent, rule)):
                    causes[node, rule] = cause
            is_dropped = verdict.action == "drop" and not verdict.inherited.never_text
            if is_dropped and verdict.rule and verdict.rule != "empty":
                yield deletion(verdict.rule, node, text_of(element))
        elif isinstance(node, Piece) and node.box.verdict.muted_by and not node.text.isspace():
            yield deletion(node.box.verdict.muted_by, node.box, excerpt(node.text))


def _unit_boxes(reading: Reading, verdicts: Verdicts) -> Iterator[UnitBoxes]:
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
                opening.append((selector, last_of[box]))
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
