"""`page.tables()`: the tables that hold data, as rows of strings."""

from bisect import bisect_left

from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.analysis.data_tables import Cells, DataTable, data_tables
from scrapy_biu.model import Reading
from scrapy_biu.units.cells import table_grids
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


def page_tables(reading: Reading) -> list[Table]:
    """The data tables in document order."""
    cells = Cells(reading)
    tables = data_tables(table_grids(reading), cells)
    slots = limits.Budget(MAX_SLOTS, "cells in its tables, with spans written out")
    characters = limits.Budget(MAX_CHARACTERS, "characters in its tables, with spans written out")
    found: list[Table] = []
    for table, path in zip(tables, box_paths(table.box for table in tables), strict=True):
        rows = _write_out(table, cells, slots, characters)
        top = [rows[number] for number in table.header]
        caption = cells.captions.get(table.box) or cells.texts.get(table.title, [])
        found.append(
            {
                "xpath": path,
                "caption": " ".join(caption) or None,
                "header": [_header(column) for column in zip(*top, strict=True)] or None,
                "rows": [rows[number] for number in table.body if any(rows[number])],
            }
        )
    return found


def _write_out(
    table: DataTable, cells: Cells, slots: limits.Budget, characters: limits.Budget
) -> list[list[str]]:
    """Every row of the grid, with each cell's text in all the places that it covers.

    A column in which no cell starts has no width on the page, and is left out.
    """
    starts = sorted({slot.column for row in table.grid for slot in row})
    slots.spend(len(starts) * len(table.grid))
    rows = [[""] * len(starts) for _ in table.grid]
    for number, row in enumerate(table.grid):
        for column, end_column, end_row, cell in row:
            if text := cells.text(cell):
                left, right = bisect_left(starts, column), bisect_left(starts, end_column)
                characters.spend(len(text) * (right - left) * (end_row - number))
                for covered in rows[number:end_row]:
                    covered[left:right] = [text] * (right - left)
    return rows


def _header(texts: tuple[str, ...]) -> str:
    """One name for a column, from its texts in the rows of the header."""
    return " / ".join(" ".join(text.split()) for text in dict.fromkeys(texts) if text)
