"""`page.tables()`: the tables that hold data, as rows of strings."""

from bisect import bisect_left

from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.units.grids import Grid, column_name
from scrapy_biu.units.paths import box_paths

# Spans and short rows make the output larger than the page, so it has limits of its own.
MAX_SLOTS = 2_000_000
MAX_CHARACTERS = 50_000_000


class Table(TypedDict):
    """A data table. The header and all rows are equally long."""

    xpath: str
    caption: str | None
    header: list[str] | None
    rows: list[list[str]]


def page_tables(grids: list[Grid]) -> list[Table]:
    """The data tables in document order."""
    tables = {grid.box: grid for grid in grids if grid.box and grid.holds_data}
    slots = limits.Budget(MAX_SLOTS, "cells in its tables, with spans written out")
    characters = limits.Budget(MAX_CHARACTERS, "characters in its tables, with spans written out")
    found: list[Table] = []
    for grid, path in zip(tables.values(), box_paths(tables), strict=True):
        rows = _write_out(grid, slots, characters)
        names = [column_name(texts) for texts in zip(*(rows[n] for n in grid.header), strict=True)]
        caption = grid.lines.get(grid.title, []) if grid.title else grid.caption
        found.append(
            {
                "xpath": path,
                "caption": " ".join(line.text for line in caption) or None,
                "header": names if any(names) else None,
                "rows": [rows[number] for number in grid.body if any(rows[number])],
            }
        )
    return found


def _write_out(grid: Grid, slots: limits.Budget, characters: limits.Budget) -> list[list[str]]:
    """Every row of the grid, with each cell's text in all the places that it covers.

    A column in which no cell starts has no width on the page, and is left out.
    """
    starts = sorted({slot.column for row in grid.rows for slot in row})
    slots.spend(len(starts) * len(grid.rows))
    rows = [[""] * len(starts) for _ in grid.rows]
    for number, row in enumerate(grid.rows):
        for column, end_column, end_row, cell in row:
            if text := grid.text(cell):
                left, right = bisect_left(starts, column), bisect_left(starts, end_column)
                characters.spend(len(text) * (right - left) * (end_row - number))
                for covered in rows[number:end_row]:
                    covered[left:right] = [text] * (right - left)
    return rows
