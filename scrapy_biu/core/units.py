"""From lines to units, working out only the keys that are asked for."""

from collections.abc import Collection
from itertools import repeat
from operator import attrgetter
from typing import Any

# Before Python 3.12, pydantic refuses the standard library's.
from typing_extensions import TypedDict

from scrapy_biu.core import limits, tags
from scrapy_biu.core.lines import Line, Reading
from scrapy_biu.core.links import Link, line_links
from scrapy_biu.core.lists import markers
from scrapy_biu.core.outline import Section, sections
from scrapy_biu.core.tables import Cell, cells
from scrapy_biu.core.tags import Kind
from scrapy_biu.core.text import strip_unseen


class Unit(TypedDict):
    """A Basic Information Unit: one whole line of a page, with what it is and where it stands."""

    text: str
    kind: Kind
    tag: str
    xpath: str
    level: int | None
    marker: str | None
    headings: list[str]
    anchor: str | None
    links: list[Link]
    cell: Cell | None
    main: bool | None


KEYS = tuple(Unit.__annotations__)
_MAX_TAG = 100


def build_units(
    reading: Reading, base_url: str, keys: Collection[str], labels: list[bool] | None
) -> list[Unit]:
    lines = reading.all_lines
    title = len(lines) - len(reading.lines)
    budget = _context_budget(lines)
    budget.spend(reading.path_size)
    outline = [Section()] * len(lines)
    if "headings" in keys or "anchor" in keys:
        outline[title:] = sections(reading.lines, "anchor" in keys)
        budget.spend(sum(map(attrgetter("size"), outline)))

    nothing: Any = repeat(None)
    units: list[Unit] = [
        {
            "text": line.text,
            "kind": line.place.kind,
            "tag": line.tag if line.tag in tags.BREAKING else strip_unseen(line.tag[:_MAX_TAG]),
            "xpath": line.path,
            "level": line.place.level,
            "marker": marker,
            "headings": [*section.headings],
            "anchor": section.anchor,
            "links": links,
            "cell": cell,
            "main": main,
        }
        for line, section, marker, links, cell, main in zip(
            lines,
            outline,
            markers(reading) if "marker" in keys else nothing,
            line_links(lines, base_url, budget) if "links" in keys else nothing,
            _cells(reading, budget) if "cell" in keys else nothing,
            labels or nothing,
            strict=False,
        )
    ]
    keep_keys(units, keys)
    return units


def keep_keys(units: list[Unit], keys: Collection[str]) -> None:
    for key in set(units[0] if units else ()).difference(keys):
        for unit in units:
            del unit[key]  # type: ignore[misc]


def main_units(units: list[Unit]) -> list[Unit]:
    """The main content, or everything where there are no labels."""
    return [unit for unit in units if unit.get("main") is not False]


def _context_budget(lines: list[Line]) -> limits.Budget:
    pieces = len(lines) + sum(len(line.stretches) for line in lines if line.stretches)
    return limits.Budget(
        min(limits.CONTEXT_ALLOWANCE + limits.CONTEXT_PER_PIECE * pieces, limits.MAX_CONTEXT),
        limits.CONTEXT,
    )


def _cells(reading: Reading, budget: limits.Budget) -> list[Cell | None]:
    found = cells(reading)
    placed = [
        found[line.place.cell].copy() if line.place.cell is not None else None
        for line in reading.all_lines
    ]
    budget.spend(sum(len(cell["header"] or "") for cell in filter(None, placed)))
    return placed
