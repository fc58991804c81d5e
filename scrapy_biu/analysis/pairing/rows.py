"""Pairs from tables: a label's cell with the cell to its right, or the one below it."""

from collections.abc import Iterator
from itertools import pairwise

from scrapy_biu.analysis.data_tables import Cells, DataTable, data_tables
from scrapy_biu.analysis.pairing.labels import COLONS, LONGEST_TERM, Found, is_label, tidy_label
from scrapy_biu.model import Box, Reading
from scrapy_biu.units.attributes import integer_attribute
from scrapy_biu.units.cells import table_grids

_WIDEST_FORM = 6  # columns

Row = list[Box]


def from_tables(reading: Reading) -> Iterator[Found]:
    """The pairs of all tables. In one that only lays out the page, a label must stand out."""
    cells = Cells(reading)
    grids = table_grids(reading)
    tables: dict[Box | None, DataTable] = {table.box: table for table in data_tables(grids, cells)}
    for box, grid in grids.items():
        table = tables.get(box)
        rows = [[slot.cell for slot in row] for row in grid]
        body = [rows[number] for number in table.body] if table else rows
        if table and table.header:
            header = rows[table.header[-1]]
            if len(body) == 1 and len(body[0]) == len(header) and not cells.stands_out(body[0][0]):
                columns = zip(header, body[0], strict=True)
                yield from (
                    _pair(*column, cells) for column in columns if _can_label(column[0], cells)
                )
                continue
            if max(map(len, body)) > 2:
                continue  # each row is about one thing, and its first cell is no label
        take_turns = table is not None and _labels_take_turns(body, cells)
        for row in body:
            yield from _from_row(row, cells, take_turns)


def _labels_take_turns(rows: list[Row], cells: Cells) -> bool:
    """Whether every other column holds labels, even if no markup says so."""
    rows = [_without_extras(row, cells) for row in rows if len(row) > 1]
    width = max(map(len, rows), default=0)
    if width > _WIDEST_FORM or any(len(row) % 2 for row in rows):
        return False
    labels = [cells.text(cell) for row in rows for cell in row[::2]]
    if sum(is_label(label, is_marked=True) for label in labels) < 0.8 * len(labels):
        return False
    # A wider table could as well hold data. A form's labels have no digits and do not repeat,
    # and either some of its rows are shorter or its values are of mixed kinds.
    return width == 2 or (
        len(set(labels)) == len(labels)
        and not any(map(_has_digit, labels))
        and (any(len(row) < width for row in rows) or _has_mixed_values(rows, cells))
    )


def _has_mixed_values(rows: list[Row], cells: Cells) -> bool:
    """A column of data is all numbers or all words, perhaps below a header of words."""
    for column in zip(*(row[1::2] for row in rows), strict=True):
        has_digit = [_has_digit(cells.text(cell)) for cell in column]
        if (has_digit[0] and not all(has_digit)) or len(set(has_digit[1:])) > 1:
            return True
    return False


def _from_row(row: Row, cells: Cells, take_turns: bool) -> Iterator[Found]:
    row = _without_extras(row, cells)
    is_marked = all(_is_marked(cell, cells) for cell in row[::2])
    is_header = all(map(cells.stands_out, row))
    is_regular = len(row) % 2 == 0 and (take_turns or (is_marked and not is_header))
    for number, (label, value) in enumerate(pairwise(row)):
        is_due = cells.text(label).endswith(COLONS) or (is_regular and number % 2 == 0)
        if is_due and _can_label(label, cells) and not cells.text(value).endswith(COLONS):
            yield _pair(label, value, cells)


def _without_extras(row: Row, cells: Cells) -> Row:
    """Leave out a cell that only holds the colon, or a first one that names a group of rows."""
    if len(row) == 3 and cells.text(row[1]) in COLONS:
        return [row[0], row[2]]
    if len(row) > 1 and len(row) % 2:
        names_group = integer_attribute(row[0], "rowspan", 1) > 1
        if names_group or (_is_marked(row[1], cells) and not _is_marked(row[2], cells)):
            return row[1:]
    return row


def _is_marked(cell: Box, cells: Cells) -> bool:
    return cells.stands_out(cell) or cells.text(cell).endswith(COLONS)


def _can_label(cell: Box, cells: Cells) -> bool:
    text = cells.text(cell)
    if cell.verdict.role == "th":
        return 0 < len(text) <= LONGEST_TERM
    return is_label(text, is_marked=True)


def _pair(label: Box, value: Box, cells: Cells) -> Found:
    lines = cells.lines[label] + cells.lines.get(value, [])
    return Found(tidy_label(cells.text(label)), cells.text(value), value, lines)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
