"""The unit, and how its keys are put together."""

from collections.abc import Collection
from itertools import repeat
from typing import Any, NotRequired

# Before Python 3.12, pydantic refuses the standard library's.
from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.markup.text import strip_unseen
from scrapy_biu.model import Kind, Line, Reading
from scrapy_biu.units.grids import Cell, Grid, line_cells
from scrapy_biu.units.links import Link, line_links
from scrapy_biu.units.lists import markers
from scrapy_biu.units.outline import Section, sections
from scrapy_biu.units.paths import box_paths
from scrapy_biu.units.spans import Span


class Unit(TypedDict):
    """A Basic Information Unit: one whole line of a page, with what it is and where it stands.

    It is a plain dict. docs/units.rst describes each key.
    """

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
    spans: NotRequired[list[Span]]


KEYS = tuple(key for key in Unit.__annotations__ if key != "spans")  # what a unit has by default
_MAX_TAG = 100


def build_units(
    reading: Reading,
    base_url: str,
    keys: Collection[str],
    grids: list[Grid],
    labels: list[bool] | None,
) -> list[Unit]:
    """One unit for each line, with the given keys. Costly keys are worked out only if wanted."""
    lines = reading.all_lines
    budget = _context_budget(lines)
    outline = [Section()] * len(lines)
    if "headings" in keys or "anchor" in keys:
        outline = list(sections(reading))
        budget.spend(sum([section.size for section in outline]))

    nothing: Any = repeat(None)
    units: list[Unit] = [
        {
            "text": line.text,
            "kind": line.place.kind,
            "tag": strip_unseen(line.box.tag[:_MAX_TAG]),
            "xpath": path,
            "level": line.place.level,
            "marker": marker,
            "headings": [*section.headings],
            "anchor": section.anchor,
            "links": links,
            "cell": cell,
            "main": main,
        }
        for line, section, path, marker, links, cell, main in zip(
            lines,
            outline,
            _paths(lines, budget) if "xpath" in keys else nothing,
            markers(reading) if "marker" in keys else nothing,
            line_links(lines, base_url, budget) if "links" in keys else nothing,
            line_cells(lines, grids, budget) if grids else nothing,
            labels or nothing,
            strict=False,
        )
    ]
    keep_keys(units, keys)
    return units


def keep_keys(units: list[Unit], keys: Collection[str]) -> None:
    """Delete all other keys from the units."""
    for key in set(units[0] if units else ()).difference(keys):
        for unit in units:
            del unit[key]  # type: ignore[misc]


def main_units(units: list[Unit]) -> list[Unit]:
    """The main content, or everything where there are no labels."""
    return [unit for unit in units if unit.get("main") is not False]


def _context_budget(lines: list[Line]) -> limits.Budget:
    """Paths, headings and URLs are repeated, and must not turn a small page into a huge item."""
    pieces = len(lines) + sum([2 * len(line.links) for line in lines])
    return limits.Budget(
        min(limits.CONTEXT_ALLOWANCE + limits.CONTEXT_PER_PIECE * pieces, limits.MAX_CONTEXT),
        "characters in the paths, headings and URLs of its units",
    )


def _paths(lines: list[Line], budget: limits.Budget) -> list[str]:
    paths = box_paths([line.box for line in lines])
    budget.spend(sum(map(len, paths)))
    return paths
