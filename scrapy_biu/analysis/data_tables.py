"""Telling which tables hold data, and finding their headers, for the tables and the pairs.

`formats/grids.py` tells data from layout too. It has only the units, as a feed gets them, and asks
whether Markdown can write them as a table. This module reads the model, with its empty cells, spans
and bold type.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from scrapy_biu.model import Box, Line, Reading
from scrapy_biu.reading.lines import is_bold
from scrapy_biu.units.cells import Grid, Slot, header_rows

# Without a header, a table holds data only if most of its cells are as small as values are.
_MOST_LINES_IN_VALUE = 6
_LONGEST_VALUE = 500
_LONGEST_HEADER = 80  # of a cell that the markup does not call a header

_COLUMN_NAME = re.compile(rf"[^\d:：]{{1,{_LONGEST_HEADER}}}")
_NUMBER = re.compile(r"[^\w\n]{0,3}\d[\d,. ]*+[^\w\n]{0,2}")  # such as $1,200 or 6.2%


@dataclass
class DataTable:
    """A data table before its spans are written out. The numbers are rows of `grid`."""

    box: Box
    grid: Grid
    title: Box | None  # one cell across the top
    header: range
    body: range


class Cells:
    """What the cells of a page hold. A nested table's text is in its own cells alone."""

    def __init__(self, reading: Reading) -> None:
        self.lines: dict[Box | None, list[Line]] = {}
        self.captions: defaultdict[Box | None, list[str]] = defaultdict(list)
        self._regular: set[Box] = set()  # the cells with text that is neither bold nor a heading
        for line in reading.lines:
            cell, table = line.place.cell, line.place.table
            if cell and cell.around.table is table:
                self.lines.setdefault(cell, []).append(line)
                if not (line.place.kind == "heading" or is_bold(line.pieces)):
                    self._regular.add(cell)
            elif table:
                self.captions[table].append(line.text)
        self.texts = {cell: [line.text for line in lines] for cell, lines in self.lines.items()}

    def text(self, cell: Box) -> str:
        """A cell's lines, joined with newlines."""
        return "\n".join(self.texts.get(cell, ()))

    def filled(self, row: list[Slot]) -> list[Box]:
        """The cells of a row that have text."""
        return [slot.cell for slot in row if slot.cell in self.lines]

    def stands_out(self, cell: Box) -> bool:
        """Whether a cell is a `th`, or all of its text is bold or a heading."""
        return cell.verdict.role == "th" or (cell in self.lines and cell not in self._regular)

    def is_value(self, cell: Box) -> bool:
        """Whether a cell is short enough for a value, unlike a passage or a part of the page."""
        lines = self.lines.get(cell, ())
        return (
            len(lines) <= _MOST_LINES_IN_VALUE
            and sum(len(line.text) for line in lines) <= _LONGEST_VALUE
        )


def data_tables(grids: dict[Box | None, Grid], cells: Cells) -> list[DataTable]:
    """The tables that hold data, unlike those that only lay out the page."""
    wrappers = {
        table.around.table
        for table, grid in grids.items()
        if table and (any(map(cells.filled, grid)) or table in cells.captions)
    }
    found = []
    for box, grid in grids.items():
        if box and (box.element.attr("role") or "").strip().lower() not in ("presentation", "none"):
            table = _divide(box, grid, cells)
            if _holds_data(table, cells, holds_tables=box in wrappers):
                found.append(table)
    return found


def _divide(box: Box, grid: Grid, cells: Cells) -> DataTable:
    """Find a table's title, header and body."""
    start = next((number for number, row in enumerate(grid) if cells.filled(row)), len(grid))
    title = None
    is_across = start + 1 < len(grid) and len(grid[start]) == 1 < len(grid[start + 1])
    if is_across and grid[start][0].end_column > 1 and box not in cells.captions:
        title = grid[start][0].cell
        start += 1
    rows = grid[start:]
    count = len(header_rows(rows, cells.texts)) or _bold_header_rows(rows, cells)
    if count == len(rows) > 1:  # where every row is a header, only the first is
        count = 1
    elif count and len(rows) > 1 and _labels_its_own_cells(rows[0], rows[1], cells):
        count = 0
    elif not count and _has_words_over_numbers(rows, cells):
        count = 1
    return DataTable(box, grid, title, range(start, start + count), range(start + count, len(grid)))


def _labels_its_own_cells(first: list[Slot], second: list[Slot], cells: Cells) -> bool:
    """Whether the first row is a label and a value like the next, and only lacks its value."""
    roles = [[slot.cell.verdict.role for slot in row[:2]] for row in (first, second)]
    return roles[0] == roles[1] == ["th", "td"] and not cells.filled(first[1:2])


def _bold_header_rows(rows: Grid, cells: Cells) -> int:
    """How many rows at the top are a header only by being bold: none, one, or two under spans."""

    def is_bold_row(row: list[Slot]) -> bool:
        filled = cells.filled(row)
        has_empty_corner = len(row) == 2 and filled == [row[1].cell]
        return (len(filled) > 1 or has_empty_corner) and all(
            cells.stands_out(cell) and len(cells.text(cell)) <= _LONGEST_HEADER for cell in filled
        )

    if len(rows) < 2 or not is_bold_row(rows[0]) or all(map(is_bold_row, rows)):
        return 0
    has_groups = any(slot.end_column - slot.column > 1 for slot in rows[0])
    return 2 if has_groups and len(rows) > 2 and is_bold_row(rows[1]) else 1


def _has_words_over_numbers(rows: Grid, cells: Cells) -> bool:
    """Whether a plain first row is a header: it has no digit, but a column below is all numbers.

    Two columns are more often labels and their values.
    """
    if len(rows) < 4 or len(rows[0]) < 3:
        return False
    names = {slot.column: cells.text(slot.cell) for slot in rows[0]}
    if not all(map(_COLUMN_NAME.fullmatch, names.values())):
        return False
    numbers = Counter(
        slot.column for row in rows[1:] for slot in row if _NUMBER.fullmatch(cells.text(slot.cell))
    )
    # A row of totals, or a dash for a missing value, may be among them.
    return any(numbers[column] >= max(3, 0.8 * (len(rows) - 1)) for column in names)


def _holds_data(table: DataTable, cells: Cells, holds_tables: bool) -> bool:
    """Header cells settle it. Without them, the cells must be as small and regular as values."""
    header = [cell for number in table.header for cell in cells.filled(table.grid[number])]
    rows = [filled for number in table.body if (filled := cells.filled(table.grid[number]))]
    body = [cell for row in rows for cell in row]
    if not body:
        return False
    if len(header) > 1 and any(cell.verdict.role == "th" for cell in header):
        return True
    if holds_tables:
        return False
    if sum(len(row) > 1 and row[0].verdict.role == "th" for row in rows) > len(rows) / 2:
        return True
    share_of_values = sum(map(cells.is_value, body)) / len(body)
    if header:  # one cell under one header is a box with a title
        return len(body) > 1 and share_of_values >= (0.6 if len(header) > 1 else 1)
    full_rows = sum(len(row) > 1 for row in rows)
    fewest = 1 if table.box in cells.captions else max(2, len(rows) / 2)
    lines = [line for cell in body for line in cells.lines[cell]]
    return full_rows >= fewest and share_of_values >= 0.8 and not _is_page_furniture(lines)


def _is_page_furniture(lines: list[Line]) -> bool:
    """Whether these lines are a menu, or hold the page's headline or a list of links."""
    linked = [sum(end - start for _, start, end in line.links) for line in lines]
    return (
        sum(linked) >= 0.8 * sum(len(line.text) for line in lines)
        or any(line.place.kind == "heading" and line.place.level == 1 for line in lines)
        or sum(line.place.kind == "list_item" and bool(line.links) for line in lines)
        > len(lines) / 3
    )
