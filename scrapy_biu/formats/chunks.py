"""Passages of plain text that follow the page's sections."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from typing_extensions import TypedDict

from scrapy_biu.formats.grids import Grid, blocks
from scrapy_biu.formats.headings import same_heading
from scrapy_biu.formats.splitting import split
from scrapy_biu.units.outline import MAX_HEADING
from scrapy_biu.units.unit import Unit

NEEDED_KEYS = ("text", "kind", "xpath", "level", "marker", "headings", "anchor", "cell")
DEFAULT_MAX_CHARS = 2000

# A header that left hardly any room for rows would multiply the size of its table.
_MAX_HEADER_SHARE = 0.9
_MAX_INDENT = 8


class Chunk(TypedDict):
    text: str
    headings: list[str]
    url: str | None


@dataclass
class _Section:
    headings: list[str] = field(default_factory=list)
    anchor: str | None = None
    titles: list[Unit] = field(default_factory=list)
    body: list[Unit | Grid] = field(default_factory=list)


def check_max_chars(max_chars: int) -> None:
    if not isinstance(max_chars, int) or isinstance(max_chars, bool) or max_chars < 1:
        raise ValueError(f"max_chars must be a whole number above 0, not {max_chars!r}")


def chunks(units: list[Unit], url: str | None, max_chars: int) -> list[Chunk]:
    check_max_chars(max_chars)
    found: list[Chunk] = []
    for section in _sections(units):
        packer = _Packer(max_chars)
        for unit in section.titles:
            packer.add_unit(unit)
        for block in section.body:
            if isinstance(block, Grid):
                packer.add_grid(block)
            else:
                packer.add_unit(block)
        link = _link(url, section.anchor)
        found += (
            {"text": "\n".join(lines), "headings": [*section.headings], "url": link}
            for lines in packer.passages
        )
    return found


def _link(url: str | None, anchor: str | None) -> str | None:
    page_url = url and url.partition("#")[0]
    if anchor is None:
        return page_url
    fragment = "".join(
        char if char.isalnum() else quote(char, safe="!$&'()*+,;=:@/?") for char in anchor
    )
    return f"{page_url or ''}#{fragment}"


def _sections(units: list[Unit]) -> Iterator[_Section]:
    """A heading with no text of its own goes with the first section below it."""
    section = _Section()
    for block in blocks(units):
        unit = block.first if isinstance(block, Grid) else block
        if isinstance(block, Grid) or unit["kind"] not in ("title", "heading"):
            moved = (unit["headings"], unit["anchor"]) != (section.headings, section.anchor)
            if moved and section.body:
                yield section
                section = _Section()
            section.headings = unit["headings"]
            section.body.append(block)
        elif section.titles and not section.body and same_heading(section.titles[-1], unit):
            section.headings[-1] = f"{section.headings[-1]} {unit['text']}"[:MAX_HEADING]
            section.titles.append(unit)
        else:
            if section.body or (section.titles and not _leads_to(section.titles[-1], unit)):
                yield section
                section = _Section()
            is_heading = unit["kind"] == "heading"
            section.headings = [*unit["headings"], unit["text"][:MAX_HEADING]] if is_heading else []
            section.titles.append(unit)
        section.anchor = unit["anchor"]
    yield section


def _leads_to(earlier: Unit, heading: Unit) -> bool:
    return (earlier["level"] or 0) < (heading["level"] or 0)


class _Packer:
    def __init__(self, limit: int) -> None:
        self.passages: list[list[str]] = []
        self._limit = limit
        self._room = 0  # for one more line in the last passage
        self._header = ""  # of the table being added

    def add_unit(self, unit: Unit) -> None:
        text = _marked(unit)
        if len(text) > self._limit:
            text = unit["text"]
        if len(text) <= self._limit:
            self._add(text)
            return
        limit = self._limit - len(self._header) - 1 if self._header else self._limit
        parts = split(text, max(limit, 1), unit["kind"] == "code", min(self._room, limit))
        for number, part in enumerate(parts):
            self._add(part, apart=number > 0)

    def add_grid(self, grid: Grid) -> None:
        for unit in grid.title:
            self.add_unit(unit)
        header = _row(map(grid.header, grid.columns)) if grid.headers else ""
        rows = grid.header_rows + grid.rows
        if 0 < len(header) <= _MAX_HEADER_SHARE * self._limit:
            rows = grid.rows
            first = _row(rows[0].get(column, "") for column in grid.columns)
            self._add(header, apart=len(header) + 1 + len(first) > self._room)
            self._header = header
        for row in rows:
            text = _row(row.get(column, "") for column in grid.columns)
            if len(text) + len(self._header) < self._limit:
                self._add(text)
                continue
            for unit in (unit for cell in row.values() for unit in cell):
                self.add_unit(unit)
        self._header = ""

    def _add(self, text: str, apart: bool = False) -> None:
        if apart or len(text) > self._room:
            repeats = self._header and len(self._header) + len(text) < self._limit
            self.passages.append([self._header] if repeats else [])
            self._room = self._limit - len(self._header) - 1 if repeats else self._limit
        self.passages[-1].append(text)
        self._room -= len(text) + 1


def _marked(unit: Unit) -> str:
    marker, text = unit["marker"], unit["text"]
    if not marker:
        return text
    if unit["kind"] == "code":  # its first line must keep its indentation
        return text if marker == "-" else f"{marker}\n{text}"
    depth = min(unit["level"] or 1, _MAX_INDENT) if unit["kind"] == "list_item" else 1
    return f"{'  ' * (depth - 1)}{marker} {text}"


def _row(cells: Iterable[list[Unit] | str]) -> str:
    texts = (
        cell if isinstance(cell, str) else " ".join(unit["text"] for unit in cell) for cell in cells
    )
    return " | ".join(texts).strip()
