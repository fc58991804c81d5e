"""Placing the cells of each table in rows and columns, as a browser does."""

from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from scrapy_biu import limits
from scrapy_biu.markup import tags
from scrapy_biu.model import Box, Reading

# HTML's own caps.
_MAX_COLSPAN = 1000
_MAX_ROWSPAN = 65534


class Slot(NamedTuple):
    """The part of the grid that one cell covers. The ends are exclusive."""

    column: int
    end_column: int
    end_row: int
    cell: Box


Row = list[Slot]  # the cells that start in it


def placed_rows(reading: Reading) -> dict[Box | None, list[Row]]:
    """The rows of each table, in document order. Rows and cells outside any table go by `None`."""
    tables: dict[Box | None, dict[Box, list[Box]]] = {}
    for box in reading.structures:
        role = box.verdict.role
        if role == "table":
            tables[box] = {}
        elif role == "tr":
            tables.setdefault(box.around.table, {})[box] = []
        elif role in tags.CELLS and box.parent:
            tables.setdefault(box.around.table, {}).setdefault(_row(box.parent), []).append(box)
    budget = limits.Budget(limits.MAX_SPAN_STEPS, "table cells that span rows")
    return {table: _place(rows, budget) for table, rows in tables.items()}


def _row(parent: Box) -> Box:
    """The row of a cell, given the cell's parent. With ARIA roles, a wrapper may come between."""
    above = parent.parent
    if parent.verdict.role is None and above and above.verdict.role == "tr":
        return above
    return parent


def _place(rows: dict[Box, list[Box]], budget: limits.Budget) -> list[Row]:
    """Each row's own cells, placed around those that reach down from above."""
    placed: list[Row] = []
    groups = [[*group] for _, group in groupby(rows, attrgetter("parent"))]
    for group in sorted(groups, key=_group_rank):  # spans end with their group
        group_rows = [rows[row] for row in group]
        group_end = len(placed) + len(group_rows)
        reaching: Row = []
        for number, cells in enumerate(group_rows, len(placed)):
            budget.spend(len(reaching))
            reaching = reaching and _still_taken(reaching, number)
            slots = []
            column = passed = 0
            for cell in cells:
                while passed < len(reaching) and reaching[passed].column <= column:
                    column = max(column, reaching[passed].end_column)
                    passed += 1
                width = min(max(cell.integer("colspan", 1), 1), _MAX_COLSPAN)
                height = min(cell.integer("rowspan", 1), _MAX_ROWSPAN)
                end_row = min(number + max(height, 1), group_end) if height else group_end
                slots.append(Slot(column, column + width, end_row, cell))
                column += width
            reaching += [slot for slot in slots if slot.end_row > number + 1]
            placed.append(slots)
    return placed


def _group_rank(rows: list[Box]) -> int:
    """A browser draws the first `thead` at the top and the first `tfoot` at the bottom."""
    group = rows[0].parent
    return {"thead": -1, "tfoot": 1}.get(group.tag, 0) if group and group.position == 1 else 0


def _still_taken(reaching: Row, row: int) -> Row:
    """The slots from above that take columns of a row, from the left.

    Neighbours that end in the same row become one, so `rowspan=0` in every row costs linear time.
    """
    found: Row = []
    for slot in sorted([slot for slot in reaching if slot.end_row > row], key=attrgetter("column")):
        if found and (found[-1].end_column, found[-1].end_row) == (slot.column, slot.end_row):
            found[-1] = found[-1]._replace(end_column=slot.end_column)
        else:
            found.append(slot)
    return found
