"""Gathering the units of each data table into a grid. Layout tables stay plain units."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import cast

from scrapy_biu.units.unit import Unit

# Without a header, a table holds data only if its cells are as small as values are.
_MOST_UNITS_IN_VALUE = 4
_LONGEST_VALUE = 500
# Writing out empty cells must not multiply the size of a sparse table.
_MOST_SLOTS_PER_CELL = 20

_FIRST_IN_ROW = re.compile(r"/tr\[\d+]/t[dh]\[1](?!.*/tr\[)")

# The key under which `Page.chunks` tells, in its own copy of a unit, how many rows a cell spans.
ROWSPAN = "rowspan"

Row = dict[int, list[Unit]]  # the cells that have text, by column


@dataclass
class Grid:
    """Neighbouring units of a data table."""

    first: Unit
    title: list[Unit]  # of one cell across the top
    columns: list[int]
    header_rows: list[Row]
    rows: list[Row]
    headers: dict[int, str]

    def header(self, column: int) -> list[Unit] | str:
        """The units at the top of a column, or one text for several rows of them."""
        own = [unit for row in self.header_rows for unit in row.get(column, ())]
        joined = self.headers.get(column, "")
        if own and (len(self.header_rows) == 1 or any(unit["text"] not in joined for unit in own)):
            return own
        return joined


def blocks(units: list[Unit]) -> Iterator[Unit | Grid]:
    """The units in order, with those of each data table gathered."""
    runs = [(table, list(run)) for table, run in groupby(units, _table)]
    run_counts = Counter(table for table, _ in runs)
    for table, run in runs:
        grid = None if table is None else _grid(run, holds_tables=run_counts[table] > 1)
        yield from [grid] if grid else run


def _table(unit: Unit) -> int | None:
    return unit["cell"]["table"] if unit["cell"] else None


def _grid(units: list[Unit], holds_tables: bool) -> Grid | None:
    by_number: defaultdict[int, Row] = defaultdict(dict)
    headers = {}
    first_body_row = None
    for unit in units:
        cell = unit["cell"]
        if cell is None or unit["kind"] == "code":  # a row cannot hold lines of code
            return None
        by_number[cell["row"]].setdefault(cell["column"], []).append(unit)
        if cell["header"] is not None:
            headers[cell["column"]] = cell["header"]
            if first_body_row is None:
                first_body_row = len(by_number) - 1
    rows = list(by_number.values())
    columns = sorted({column for row in rows for column in row})
    if len(rows) * len(columns) > _MOST_SLOTS_PER_CELL * sum(map(len, rows)):
        return None
    if first_body_row is None:
        return (
            None
            if holds_tables or not _holds_values(rows)
            else Grid(units[0], [], columns, [], rows, {})
        )
    if len(columns) == 1 and len(rows) - first_body_row == 1:  # a box with a title
        return None
    header_rows, title = rows[:first_body_row], []
    if len(header_rows) > 1 and len(header_rows[0]) == 1:
        ((column, top),) = header_rows[0].items()
        if top[0]["text"] not in headers.get(column, top[0]["text"]):
            header_rows, title = header_rows[1:], top
    return Grid(units[0], title, columns, header_rows, rows[first_body_row:], headers)


def _holds_values(rows: list[Row]) -> bool:
    full_rows = sum(len(row) > 1 for row in rows)
    return full_rows >= max(2, len(rows) / 2) and all(
        len(cell) <= _MOST_UNITS_IN_VALUE
        and sum(len(unit["text"]) for unit in cell) <= _LONGEST_VALUE
        and all(unit["kind"] != "heading" for unit in cell)
        for row in rows
        for cell in row.values()
    )


def filled_rows(grid: Grid) -> Iterator[Row]:
    """The rows of the body, each also with the cells that span into it from above."""
    above: dict[int, tuple[list[Unit], int | None]] = {}  # by column: a cell, and its last row
    for row in grid.rows:
        filled = dict(row)
        first = next(iter(row.values()))[0]
        number = first["cell"]["row"] if first["cell"] else 0
        for column, (cell, last_row) in list(above.items()):
            if column not in row and (
                _is_taken(column, row) if last_row is None else number <= last_row
            ):
                filled[column] = cell
            else:
                del above[column]
        for column, cell in row.items():
            rowspan = cast("int | None", cell[0].get(ROWSPAN))
            if sum(len(unit["text"]) for unit in cell) <= _LONGEST_VALUE:
                above[column] = cell, None if rowspan is None else number + rowspan - 1
        yield filled


def _is_taken(column: int, row: Row) -> bool:
    """Whether a cell from above takes this column, as far as the paths of a row's cells show.

    It does if the row's first cell with text is the first in its markup, yet lies further right.
    """
    first_column, (first, *_) = next(iter(row.items()))
    return column < first_column and _FIRST_IN_ROW.search(first["xpath"]) is not None
