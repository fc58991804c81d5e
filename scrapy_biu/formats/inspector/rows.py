"""The inspector's list: units, the elements that open before them, and the deletions between.

It opens on the page's content, since each run of other rows is folded into one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from html import escape
from itertools import count, groupby
from typing import Any, NamedTuple

from scrapy_biu.formats.inspector.naming import chip, excerpt, selector_of, shared_selector, text_of
from scrapy_biu.formats.tree import unit_ranges
from scrapy_biu.markup.text import counted
from scrapy_biu.model import Box, Line, Piece, Reading, ancestry
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.units.paths import box_paths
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
    """Writes one page's rows. `drops` has what each selector of the `drop` rule matched."""

    def __init__(
        self, reading: Reading, units: list[Unit], verdicts: Verdicts, drops: Mapping[str, set[Any]]
    ) -> None:
        def dropped_by(box: Box) -> str | None:
            element = verdicts.selectable(box.element)
            return next((selector for selector in drops if element in drops[selector]), None)

        self._reading, self._units, self._verdicts = reading, units, verdicts
        self._name = cache(lambda box: selector_of(verdicts.selectable(box.element)))
        hidden_by = cache(lambda box: verdicts.hidden_by(box.element))
        # For these rules, what deleted a box itself.
        self._causes = {"drop": cache(dropped_by), "hidden": hidden_by}
        self._ranges = unit_ranges(reading)
        self._named: set[Box] = set()  # an element around many units is named at the first
        self._marked: set[int] = set()  # the positions of the units of records and of the price
        self._notes: dict[int, str] = {}  # the HTML to show above a unit
        self.deleted: Counter[str] = Counter()  # the deletions written so far, by rule

    def mark(self, records: list[Any], product: Mapping[str, Any] | None) -> None:
        """Put a note at the start of each record, and one at the product's price."""
        starts: dict[Box, int] = {}  # of inline boxes too
        for position, line in enumerate(self._reading.lines, bool(self._reading.title)):
            for piece in line.pieces:
                starts |= dict.fromkeys(ancestry(piece.box, starts), position)
        by_path = dict(zip(box_paths(starts), starts, strict=True))

        cards = [by_path[record["xpath"]] for record in records if record["xpath"] in by_path]
        listed = {(unit["xpath"], unit["text"]) for record in records for unit in record["units"]}
        self._marked = {n for n, u in enumerate(self._units) if (u["xpath"], u["text"]) in listed}
        # A thread's opening post often has other markup than its replies.
        series: defaultdict[tuple[str, str], dict[Box, int]] = defaultdict(dict)
        for number, card in enumerate(cards, 1):
            series[card.tag, card.parent.tag if card.parent else ""][card] = number
        for alike in series.values():
            selector = chip(shared_selector(list(alike)))
            for card, number in alike.items():
                self._notes[starts[card]] = f"Record {number} of {len(cards)} {selector}"

        if product and (price := by_path.get(product["xpath"])):
            facts = (product["name"], "·", product["price"], product["currency"])
            said = escape(" ".join(filter(None, facts)))
            self._notes[starts[price]] = f"Product: {said} {chip(shared_selector([price]))}"
            self._marked.add(starts[price])

    def html(self) -> Iterator[str]:
        """The items of the list."""
        for is_content, run in groupby(self._rows(), lambda row: row.is_content):
            rows = list(run)
            html = "".join(row.html for row in rows)
            texts = [row.unit["text"] for row in rows if row.unit]
            yield html if is_content or len(rows) == 1 else _folded(html, texts, len(rows))

    def _rows(self) -> Iterator[_Row]:
        """Elements that could never have been text are left out."""
        positions = count()
        if title := self._reading.title:
            yield self._unit(next(positions), chip(self._name(title.box)))
        for node in self._reading.nodes:
            if isinstance(node, Line):
                yield self._line(next(positions), node)
            elif isinstance(node, Box):
                verdict = node.verdict
                is_dropped = verdict.action == "drop" and not verdict.inherited.never_text
                if is_dropped and verdict.rule and verdict.rule != "empty":
                    text = text_of(self._verdicts.selectable(node.element))
                    yield self._deletion(verdict.rule, node, text)
            elif isinstance(node, Piece) and node.box.verdict.muted_by and not node.text.isspace():
                yield self._deletion(node.box.verdict.muted_by, node.box, excerpt(node.text))

    def _deletion(self, rule: str, box: Box, text: str) -> _Row:
        self.deleted[rule] += 1
        style = "source" if rule in _SOURCE_RULES else "deleted"
        causes = map(self._causes[rule], ancestry(box)) if rule in self._causes else ()
        cause = next(filter(None, causes), None)
        note = f'<p class="note cause">by {escape(excerpt(cause))}</p>' if cause else ""
        return _Row(
            f'<li class="{style}"><span></span><span class="rule">{rule}</span><div>'
            f'{chip(self._name(box))} <del dir="auto">{escape(text)}</del>{note}</div></li>\n'
        )

    def _line(self, position: int, line: Line) -> _Row:
        """A unit, under a row for the elements that start with it and hold later units too."""
        opening, own = [], []
        for box in self._unnamed(line.box):
            name, last = self._name(box), self._ranges[box][-1]
            if name in _BARE_WRAPPERS:
                continue
            if last > position:
                opening.append(f'{chip(name)}&nbsp;<span class="range">{position}–{last}</span>')
            elif box is not line.box:
                own.append(chip(name))
        chips = " › ".join([*own, chip(self._name(line.box))])
        inline = dict.fromkeys(
            chip(self._name(box))
            for piece in line.pieces
            if not piece.text.isspace()
            for box in self._unnamed(piece.box)
            if box.element.attr("id") or box.element.attr("class")
        )
        chips += f" holds {' '.join(inline)}" if inline else ""
        return self._unit(position, chips, " › ".join(opening))

    def _unnamed(self, box: Box) -> list[Box]:
        """The box and those around it that no row has named yet, outermost first."""
        found = list(ancestry(box, self._named))
        self._named.update(found)
        return found[::-1]

    def _unit(self, position: int, chips: str, opening: str = "") -> _Row:
        unit, is_marked = self._units[position], position in self._marked
        label = ("main" if unit["main"] else "other") + " marked" * is_marked
        kind = f"{unit['kind']} {unit['level'] or ''}".strip()
        marker = f'<span class="marker">{escape(unit["marker"])}</span> ' if unit["marker"] else ""
        html = (
            f'<li class="unit {unit["kind"]} {label}" tabindex="0">'
            f'<span class="position">{position}</span>'
            f'<span class="kind">{kind}</span><div><p dir="auto">{marker}{_text(unit)}</p>'
            f'<span class="boxes">{chips}</span>'
            f"<small>{escape('  ·  '.join(_places(unit)))}</small></div></li>\n"
        )
        if opening:
            html = f'<li class="opening" tabindex="-1"><div>{opening}</div></li>\n{html}'
        if note := self._notes.get(position):
            html = f'<li class="mark"><div>{note}</div></li>\n{html}'
        return _Row(html, is_marked or kind == "heading 1" or bool(unit["main"]), unit)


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
