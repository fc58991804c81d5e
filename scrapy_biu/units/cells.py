"""Where each cell lies in its table's grid, and the header above it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby, takewhile
from operator import attrgetter
from typing import NamedTuple

from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.markup import tags
from scrapy_biu.model import Box, Reading
from scrapy_biu.units.attributes import integer_attribute
from scrapy_biu.units.outline import MAX_HEADING

# HTML's own caps.
_MAX_COLSPAN = 1000
_MAX_ROWSPAN = 65534
_MAX_HEADER_ROWS = 4
_COLUMN = attrgetter("column")

Rows = dict[Box, list[Box]]


class Cell(TypedDict):
    """Where a unit stands in a table, counted from 0, and the header of its column."""

    table: int
    row: int
    column: int
    header: str | None


class Slot(NamedTuple):
    """The part of the grid that one cell covers. The ends are exclusive."""

    column: int
    end_column: int
    end_row: int
    cell: Box


class _Taken(NamedTuple):
    """Columns that are covered by cells from the rows above, until `end_row`."""

    column: int
    end_column: int
    end_row: int


Grid = list[list[Slot]]  # for each row, the cells that start in it
CellTexts = Mapping[Box | None, list[str]]  # the lines of each cell that has any


def line_cells(reading: Reading, budget: limits.Budget) -> list[Cell | None]:
    """The cell that each line is in, if any."""
    cells = _cells(reading)
    found = [
        cells[line.place.cell].copy() if line.place.cell else None for line in reading.all_lines
    ]
    budget.spend(sum(len(cell["header"] or "") for cell in filter(None, found)))
    return found


def table_grids(reading: Reading) -> dict[Box | None, Grid]:
    """The grid of each table, in document order. Rows and cells outside any table go by `None`."""
    tables: dict[Box | None, Rows] = {}
    for box in reading.structures:
        role = box.verdict.role
        if role == "table":
            tables[box] = {}
        elif role == "tr":
            tables.setdefault(box.around.table, {})[box] = []
        elif role in tags.CELLS and box.parent:
            tables.setdefault(box.around.table, {}).setdefault(_row(box.parent), []).append(box)
    budget = limits.Budget(limits.MAX_SPAN_STEPS, "table cells that span rows")
    return {table: _grid(rows, budget) for table, rows in tables.items()}


def _row(parent: Box) -> Box:
    """The row of a cell, given the cell's parent. With ARIA roles, a wrapper may come between."""
    above = parent.parent
    if parent.verdict.role is None and above and above.verdict.role == "tr":
        return above
    return parent


def _cells(reading: Reading) -> dict[Box, Cell]:
    grids = table_grids(reading)
    if not grids:
        return {}

    texts: defaultdict[Box | None, list[str]] = defaultdict(list)
    for line in reading.lines:
        texts[line.place.cell].append(line.text)
    found: dict[Box, Cell] = {}
    for number, grid in enumerate(grids.values()):
        top_rows = header_rows(grid, texts)
        headers = Headers(top_rows, texts)
        for row_number, row in enumerate(grid):
            for column, _, _, cell in row:
                header = headers.above(column) if row_number >= len(top_rows) else None
                found[cell] = {
                    "table": number,
                    "row": row_number,
                    "column": column,
                    "header": header,
                }
    return found


def _grid(rows: Rows, budget: limits.Budget) -> Grid:
    """Each row's own cells, placed around those that reach down from above."""
    grid: Grid = []
    # Spans end with their thead, tbody or tfoot.
    for _, group in groupby(rows, attrgetter("parent")):
        group_rows = [rows[row] for row in group]
        group_end = len(grid) + len(group_rows)
        reaching: list[_Taken] = []
        for number, row_cells in enumerate(group_rows, len(grid)):
            budget.spend(len(reaching))
            reaching = _still_taken(reaching, number)
            slots = []
            column = passed = 0
            for cell in row_cells:
                while passed < len(reaching) and reaching[passed].column <= column:
                    column = max(column, reaching[passed].end_column)
                    passed += 1
                width = min(max(integer_attribute(cell, "colspan", 1), 1), _MAX_COLSPAN)
                height = min(integer_attribute(cell, "rowspan", 1), _MAX_ROWSPAN)
                end_row = min(number + max(height, 1), group_end) if height else group_end
                slots.append(Slot(column, column + width, end_row, cell))
                column += width
            reaching += (_Taken(*slot[:3]) for slot in slots if slot.end_row > number + 1)
            grid.append(slots)
    return grid


def _still_taken(reaching: list[_Taken], row: int) -> list[_Taken]:
    """The columns that are taken in a row, from the left.

    Neighbours that end in the same row become one, so `rowspan=0` in every row costs linear time.
    """
    found: list[_Taken] = []
    for taken in sorted(taken for taken in reaching if taken.end_row > row):
        if found and (found[-1].end_column, found[-1].end_row) == (taken.column, taken.end_row):
            found[-1] = _Taken(found[-1].column, taken.end_column, taken.end_row)
        else:
            found.append(taken)
    return found


def header_rows(grid: Grid, texts: CellTexts) -> Grid:
    """The rows at the top of a table that its markup calls headers."""
    return list(takewhile(lambda row: _is_header(row, texts), grid[:_MAX_HEADER_ROWS]))


def _is_header(row: list[Slot], texts: CellTexts) -> bool:
    """Whether a row is in `thead`, or has all of its text in `th`."""
    above = row[0].cell.parent if row else None
    while above and above.tag not in ("thead", "table") and above.verdict.role != "table":
        above = above.parent
    if above and above.tag == "thead":
        return True
    return {slot.cell.verdict.role for slot in row if slot.cell in texts} == {"th"}


class Headers:
    """The header text above each column of one table."""

    def __init__(self, rows: Grid, texts: CellTexts) -> None:
        if len(rows) > 1 and len(rows[0]) == 1:  # one cell across the top titles the table
            rows = rows[1:]
        self._rows = [row for row in rows if row]
        self._texts = {
            slot.cell: " ".join(" ".join(texts.get(slot.cell, ())).split())[:MAX_HEADING]
            for row in rows
            for slot in row
        }
        self._known: dict[int, str | None] = {}

    def above(self, column: int) -> str | None:
        """The texts of the header rows, joined with slashes."""
        if column not in self._known:
            found = []
            for row in self._rows:
                slot = row[bisect_right(row, column, key=_COLUMN) - 1]
                if slot.column <= column < slot.end_column and self._texts[slot.cell]:
                    found.append(self._texts[slot.cell])
            self._known[column] = " / ".join(found) or None
        return self._known[column]
