"""The inspector's list: units, the elements that open before them, and the deletions between.

It opens on the page's content, since each run of other rows is folded into one.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from html import escape
from itertools import groupby
from typing import NamedTuple

from scrapy_biu.formats.inspector.marks import Marks
from scrapy_biu.formats.inspector.naming import chip, excerpt, selector_of, text_of
from scrapy_biu.markup.text import counted
from scrapy_biu.model import Box, Line, Piece, Reading, SourceElement
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.units.unit import Unit

# Without an id or a class, these say nothing about what they hold.
_BARE_WRAPPERS = frozenset(["html", "body", "div", "span", "a", "li", "thead", "tbody", "tr", "td"])
# Script and style source is on every page, and would bury the rest.
_SOURCE_RULES = ("scripts", "styles")
_PREVIEWED = 12  # units of a folded run


class _Row(NamedTuple):
    html: str
    is_content: bool = False
    unit: Unit | None = None


class Rows:
    """Writes one page's rows. `dropped_by` has the user's selector that dropped each element."""

    def __init__(
        self, reading: Reading, verdicts: Verdicts, dropped_by: Mapping[SourceElement, str]
    ) -> None:
        self._reading = reading
        self._verdicts = verdicts
        self._dropped_by = dropped_by
        self._name = cache(lambda box: selector_of(verdicts.selectable(box.element)))
        self._causes: dict[tuple[Box | None, str], str] = {}  # by box and rule
        self._named: set[Box] = set()  # an element around many units is named at the first
        self._last_unit: dict[Box, int] = {}  # the position of the last unit in each box
        self.deleted: Counter[str] = Counter()  # the deletions written so far, by rule
        seen: set[Box] = set()
        for position, line in reversed(list(enumerate(reading.lines, bool(reading.title)))):
            self._last_unit.update(dict.fromkeys(_new_boxes(line.box, seen), position))

    def html(self, units: list[Unit], marks: Marks) -> Iterator[str]:
        """The items of the list."""
        for is_content, run in groupby(self._rows(units, marks), lambda row: row.is_content):
            rows = list(run)
            html = "".join(row.html for row in rows)
            texts = [row.unit["text"] for row in rows if row.unit]
            yield html if is_content or len(rows) == 1 else _folded(html, texts, len(rows))

    def _rows(self, units: list[Unit], marks: Marks) -> Iterator[_Row]:
        """Elements that could never have been text are left out."""
        lines = iter(enumerate(units))
        title = [self._reading.title] if self._reading.title else []
        for node in (*title, *self._reading.nodes):
            if isinstance(node, Line):
                position, unit = next(lines)
                is_marked = position in marks.positions
                html = self._line(position, node, unit, is_marked)
                if position in marks.notes:
                    html = f'<li class="mark"><div>{marks.notes[position]}</div></li>\n{html}'
                is_h1 = unit["kind"] == "heading" and unit["level"] == 1
                yield _Row(html, is_marked or is_h1 or bool(unit["main"]), unit)
            elif isinstance(node, Box):
                self._note_causes(node)
                verdict = node.verdict
                is_dropped = verdict.action == "drop" and not verdict.inherited.never_text
                if is_dropped and verdict.rule and verdict.rule != "empty":
                    text = text_of(self._verdicts.selectable(node.element))
                    yield self._deletion(verdict.rule, node, text)
            elif isinstance(node, Piece) and node.box.verdict.muted_by and not node.text.isspace():
                yield self._deletion(node.box.verdict.muted_by, node.box, excerpt(node.text))

    def _note_causes(self, box: Box) -> None:
        """Note what dropped or hid a box. One with no cause of its own has its parent's."""
        own = {
            "drop": self._dropped_by.get(self._verdicts.selectable(box.element)),
            "hidden": self._verdicts.hidden_by(box.element),
        }
        for rule, cause in own.items():
            if cause := excerpt(cause) if cause else self._causes.get((box.parent, rule)):
                self._causes[box, rule] = cause

    def _deletion(self, rule: str, box: Box, text: str) -> _Row:
        self.deleted[rule] += 1
        style = "source" if rule in _SOURCE_RULES else "deleted"
        cause = self._causes.get((box, rule))
        note = f'<p class="note cause">by {escape(cause)}</p>' if cause else ""
        return _Row(
            f'<li class="{style}"><span></span><span class="rule">{rule}</span><div>'
            f'{chip(self._name(box))} <del dir="auto">{escape(text)}</del>{note}</div></li>\n'
        )

    def _line(self, position: int, line: Line, unit: Unit, is_marked: bool) -> str:
        """A row for the elements that start here and hold later units too, and the unit's row."""
        if line is self._reading.title:
            return _unit(position, unit, chip(self._name(line.box)), is_marked)
        opening, own = [], []
        for box in _new_boxes(line.box, self._named):
            name, last = self._name(box), self._last_unit[box]
            if name in _BARE_WRAPPERS:
                continue
            if last > position:
                opening.append(f'{chip(name)}&nbsp;<span class="range">{position}–{last}</span>')
            elif box is not line.box:
                own.append(chip(name))
        html = f'<li class="opening" tabindex="-1"><div>{" › ".join(opening)}</div></li>\n'
        chips = " › ".join([*own, chip(self._name(line.box))])
        inline = dict.fromkeys(
            chip(self._name(box))
            for piece in line.pieces
            if not piece.text.isspace()
            for box in _new_boxes(piece.box, self._named)
            if box.element.attr("id") or box.element.attr("class")
        )
        chips += f" holds {' '.join(inline)}" if inline else ""
        return (html if opening else "") + _unit(position, unit, chips, is_marked)


def _new_boxes(box: Box, seen: set[Box]) -> list[Box]:
    """The box and its ancestors, as far as they are not in `seen`. They are added to it."""
    found = []
    above: Box | None = box
    while above is not None and above not in seen:
        seen.add(above)
        found.append(above)
        above = above.parent
    return found[::-1]


def _folded(html: str, texts: list[str], rows: int) -> str:
    """A run of rows as one, which says what it holds and opens on a click."""
    parts = [f"{counted(len(texts), 'line')} not main"] if texts else []
    parts += [counted(rows - len(texts), "deletion")] if rows > len(texts) else []
    preview = escape(excerpt(" · ".join(texts[:_PREVIEWED])))
    return (
        f'<li class="fold{"" if texts else " deletions"}"><details><summary>'
        f"<b>{', '.join(parts)}</b> <bdi>{preview}</bdi></summary>"
        f"<ol>\n{html}</ol></details></li>\n"
    )


def _unit(position: int, unit: Unit, chips: str, is_marked: bool) -> str:
    label = ("main" if unit["main"] else "other") + " marked" * is_marked
    kind = f"{unit['kind']} {unit['level'] or ''}".strip()
    marker = f'<span class="marker">{escape(unit["marker"])}</span> ' if unit["marker"] else ""
    return (
        f'<li class="unit {unit["kind"]} {label}" tabindex="0">'
        f'<span class="position">{position}</span>'
        f'<span class="kind">{kind}</span><div><p dir="auto">{marker}{_text(unit)}</p>'
        f'<span class="boxes">{chips}</span>'
        f"<small>{escape('  ·  '.join(_places(unit)))}</small></div></li>\n"
    )


def _text(unit: Unit) -> str:
    text, done = unit["text"], 0
    parts: list[str] = []
    for link in unit["links"]:
        words = escape(text[link["start"] : link["end"]])
        parts += escape(text[done : link["start"]]), f'<u title="{escape(link["url"])}">{words}</u>'
        done = link["end"]
    return "".join([*parts, escape(text[done:])])


def _places(unit: Unit) -> Iterator[str]:
    if unit["headings"]:
        yield " › ".join(unit["headings"])
    if unit["anchor"]:
        yield f"#{unit['anchor']}"
    if cell := unit["cell"]:
        header = f" ({cell['header']})" if cell["header"] else ""
        yield f"table {cell['table']}, row {cell['row']}, column {cell['column']}{header}"
    yield unit["xpath"]
