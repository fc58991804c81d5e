"""Where each cell lies in its table's grid, and the header above it."""

from bisect import bisect_right
from collections import defaultdict
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.markup import tags
from scrapy_biu.model import Box, Reading
from scrapy_biu.units.lists import integer_attribute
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


class _Slot(NamedTuple):
    """The part of the grid that one cell covers. The ends are exclusive."""

    column: int
    end_column: int
    end_row: int
    cell: Box


def line_cells(reading: Reading, budget: limits.Budget) -> list[Cell | None]:
    """The cell that each line is in, if any."""
    cells = _cells(reading)
    found = [
        cells[line.place.cell].copy() if line.place.cell else None for line in reading.all_lines
    ]
    budget.spend(sum(len(cell["header"] or "") for cell in filter(None, found)))
    return found


def _cells(reading: Reading) -> dict[Box, Cell]:
    tables: dict[Box | None, Rows] = {}
    for box in reading.structures:
        role = box.verdict.role
        if role == "table":
            tables[box] = {}
        elif role == "tr":
            tables.setdefault(box.around.table, {})[box] = []
        elif role in tags.CELLS and box.parent:
            tables.setdefault(box.around.table, {}).setdefault(box.parent, []).append(box)
    if not tables:
        return {}

    texts: defaultdict[Box | None, list[str]] = defaultdict(list)
    for line in reading.lines:
        texts[line.place.cell].append(line.text)
    budget = limits.Budget(limits.MAX_SPAN_STEPS, "table cells that span rows")
    found: dict[Box, Cell] = {}
    for number, rows in enumerate(tables.values()):
        grid = _grid(rows, budget)
        header_rows = list(takewhile(lambda row: _is_header(row, texts), grid[:_MAX_HEADER_ROWS]))
        headers = _Headers(header_rows, texts)
        for row_number, row in enumerate(grid):
            for column, _, _, cell in row:
                header = headers.above(column) if row_number >= len(header_rows) else None
                found[cell] = {
                    "table": number,
                    "row": row_number,
                    "column": column,
                    "header": header,
                }
    return found


def _grid(rows: Rows, budget: limits.Budget) -> list[list[_Slot]]:
    """Each row's own cells, placed around those that reach down from above."""
    grid = []
    reaching: list[_Slot] = []
    group = None
    for number, (row, row_cells) in enumerate(rows.items()):
        if row.parent is not group:  # spans end with their thead, tbody or tfoot
            group, reaching = row.parent, []
        budget.spend(len(reaching))
        reaching = sorted((slot for slot in reaching if slot.end_row > number), key=_COLUMN)
        slots = []
        column = passed = 0
        for cell in row_cells:
            while passed < len(reaching) and reaching[passed].column <= column:
                column = max(column, reaching[passed].end_column)
                passed += 1
            width = min(max(integer_attribute(cell, "colspan", 1), 1), _MAX_COLSPAN)
            height = min(integer_attribute(cell, "rowspan", 1), _MAX_ROWSPAN) or _MAX_ROWSPAN
            slots.append(_Slot(column, column + width, number + height, cell))
            column += width
        reaching += (slot for slot in slots if slot.end_row > number + 1)
        grid.append(slots)
    return grid


def _is_header(row: list[_Slot], texts: dict[Box | None, list[str]]) -> bool:
    """Whether a row is in `thead`, or has all of its text in `th`."""
    above = row[0].cell.parent if row else None
    while above and above.tag not in ("thead", "table"):
        above = above.parent
    if above and above.tag == "thead":
        return True
    return {slot.cell.verdict.role for slot in row if slot.cell in texts} == {"th"}


class _Headers:
    """The header text above each column of one table."""

    def __init__(self, rows: list[list[_Slot]], texts: dict[Box | None, list[str]]) -> None:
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
        if column not in self._known:
            found = []
            for row in self._rows:
                slot = row[bisect_right(row, column, key=_COLUMN) - 1]
                if slot.column <= column < slot.end_column and self._texts[slot.cell]:
                    found.append(self._texts[slot.cell])
            self._known[column] = " / ".join(found) or None
        return self._known[column]
