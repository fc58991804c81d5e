"""Where each cell lies in its table's grid, and the header above it."""

from bisect import bisect_right
from collections import defaultdict
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from typing_extensions import TypedDict

from scrapy_biu.core import limits, tags
from scrapy_biu.core.lines import Reading
from scrapy_biu.core.lists import integer_attribute
from scrapy_biu.core.outline import MAX_HEADING
from scrapy_biu.core.repair import Element

# HTML's own caps.
_MAX_COLSPAN = 1000
_MAX_ROWSPAN = 65534
_MAX_HEADER_ROWS = 4
_COLUMN = attrgetter("column")

Rows = dict[Element, list[Element]]


class Cell(TypedDict):
    table: int
    row: int
    column: int
    header: str | None


class _Slot(NamedTuple):
    column: int
    end_column: int
    end_row: int
    cell: Element


def cells(reading: Reading) -> dict[Element, Cell]:
    tables: dict[Element | None, Rows] = {}
    for tag, element, place in reading.structures:
        if tag == "table":
            tables[element] = {}
        elif tag == "tr":
            tables.setdefault(place.table, {})[element] = []
        elif tag in tags.CELLS and (row_element := element.getparent()) is not None:
            tables.setdefault(place.table, {}).setdefault(row_element, []).append(element)
    if not tables:
        return {}

    texts: defaultdict[Element | None, list[str]] = defaultdict(list)
    for line in reading.lines:
        texts[line.place.cell].append(line.text)
    budget = limits.Budget(limits.MAX_SPAN_STEPS, "table cells that span rows")
    found: dict[Element, Cell] = {}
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
        if row.getparent() is not group:  # spans end with their thead, tbody or tfoot
            group, reaching = row.getparent(), []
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


def _is_header(row: list[_Slot], texts: dict[Element | None, list[str]]) -> bool:
    """Whether a row is in `thead`, or has all of its text in `th`."""
    if row and next(row[0].cell.iterancestors("thead", "table"), row[0].cell).tag == "thead":
        return True
    return {slot.cell.tag for slot in row if slot.cell in texts} == {"th"}


class _Headers:
    def __init__(self, rows: list[list[_Slot]], texts: dict[Element | None, list[str]]) -> None:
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
