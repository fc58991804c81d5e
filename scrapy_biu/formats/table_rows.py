"""Gathering the units of each data table into rows. Those of a layout table stay as they are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from scrapy_biu.formats.headings import with_whole_headings
from scrapy_biu.units.grids import Grid, is_value
from scrapy_biu.units.unit import Unit

# Writing out empty cells must not multiply the size of a sparse table.
_MOST_SLOTS_PER_CELL = 20
_FIRST_IN_ROW = re.compile(r"/tr\[\d+]/t[dh]\[1](?!.*/tr\[)")

Row = dict[int, list[Unit]]  # the cells that have text, by column


@dataclass
class TableRows:
    """Neighbouring units of a data table."""

    first: Unit
    columns: list[int]
    header: list[list[Unit] | str]  # of each column: its units, or one text for several rows
    header_units: list[Unit]
    rows: dict[int, Row]  # of the body, by their number
    grid: Grid | None  # the table on the page, unless the units were stored

    def cells(self, row: Row) -> list[list[Unit]]:
        """The units of each cell of a row, of the empty ones too."""
        return [row.get(column, []) for column in self.columns]

    def spanned_rows(self) -> Iterator[Row]:
        """The rows of the body, each also with the values that span into it from above."""
        above: dict[int, tuple[list[Unit], int]] = {}  # by column: a cell, and its `end_row`
        for number, row in self.rows.items():
            above = {
                column: (cell, end_row)
                for column, (cell, end_row) in above.items()
                if column not in row and (number < end_row if self.grid else _is_taken(column, row))
            }
            yield row | {column: cell for column, (cell, _) in above.items()}
            ends = (
                {slot.column: slot.end_row for slot in self.grid.rows[number]} if self.grid else {}
            )
            for column, cell in row.items():
                if is_value([unit["text"] for unit in cell]):
                    above[column] = cell, ends.get(column, 0)


def gathered(units: list[Unit], grids: Sequence[Grid]) -> Iterator[Unit | TableRows]:
    """The units in order, with those of each data table and of each heading made one.

    The page's `grids` say which tables hold data. Stored units come without them. There a table
    holds data if its cells name a header, or else if they all look like values.
    """
    runs = [(table, list(run)) for table, run in groupby(units, _table_number)]
    run_counts = Counter(table for table, _ in runs)
    for table, run in runs:
        grid = grids[table] if table is not None and table < len(grids) else None
        found = None if table is None else _table(run, grid, has_inner=run_counts[table] > 1)
        yield from found or with_whole_headings(run)


def _table_number(unit: Unit) -> int | None:
    return unit["cell"]["table"] if unit["cell"] else None


def _table(units: list[Unit], grid: Grid | None, has_inner: bool) -> list[Unit | TableRows] | None:
    """A table's title and rows, unless it holds no data or a table of text cannot hold it."""
    rows: dict[int, Row] = {}
    names, named_rows = {}, []
    for unit in units:
        cell = unit["cell"]
        if cell is None or unit["kind"] == "code":  # a row cannot hold lines of code
            return None
        rows.setdefault(cell["row"], {}).setdefault(cell["column"], []).append(unit)
        if cell["header"] is not None:
            names[cell["column"]] = cell["header"]
            named_rows.append(cell["row"])
    rows = dict(sorted(rows.items()))  # a footer may be written before the body
    columns = sorted({column for row in rows.values() for column in row})
    if len(rows) * len(columns) > _MOST_SLOTS_PER_CELL * sum(map(len, rows.values())):
        return None
    if not names:
        holds_data = grid.holds_data if grid else _look_like_values(list(rows.values()))
        # Without a header, a heading in a cell is worth more as a heading.
        if not holds_data or has_inner or any(unit["kind"] == "heading" for unit in units):
            return None
    body_start = min(named_rows, default=0)
    header_rows, title = [rows.pop(number) for number in list(rows) if number < body_start], []
    if not grid and len(columns) == len(rows) == 1:  # a box with a title, as 0.2 stored it
        return None
    if len(header_rows) > 1 and len(header_rows[0]) == 1:  # one cell across the top
        ((column, top),) = header_rows[0].items()
        if top[0]["text"] not in names.get(column, top[0]["text"]):
            header_rows, title = header_rows[1:], top
    header = [_header(column, header_rows, names.get(column, "")) for column in columns]
    header_units = [unit for row in header_rows for cell in row.values() for unit in cell]
    table = TableRows(units[0], columns, header, header_units, rows, grid)
    return [*with_whole_headings(title), table]


def _header(column: int, rows: list[Row], name: str) -> list[Unit] | str:
    """The units at the top of a column, or its name if that stands for several rows of them."""
    own = [unit for row in rows for unit in row.get(column, ())]
    is_named = len(rows) > 1 and all(unit["text"] in name for unit in own)
    return name if is_named or not own else own


def _look_like_values(rows: list[Row]) -> bool:
    cells = ([unit["text"] for unit in cell] for row in rows for cell in row.values())
    return sum(len(row) > 1 for row in rows) >= max(2, len(rows) / 2) and all(map(is_value, cells))


def _is_taken(column: int, row: Row) -> bool:
    """Whether a cell from above takes this column, as far as the paths of a row's cells show.

    It does if the row's first cell with text is the first in its markup, yet lies further right.
    """
    first_column, (first, *_) = next(iter(row.items()))
    return column < first_column and _FIRST_IN_ROW.search(first["xpath"]) is not None
