"""Pairs that the markup sets apart: a term with its definitions, or a cell with the next one."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from scrapy_biu.analysis.pairs.keys import COLONS, Found, is_label, starts_with_label, tidy_label
from scrapy_biu.model import Box, Line, Reading
from scrapy_biu.units.grids import Grid

_LONGEST_TERM = 200  # characters of a `dt` or a `th`
_WIDEST_FORM = 6  # columns

Row = list[Box]


def from_terms(reading: Reading) -> Iterator[Found]:
    """The pairs of all description lists."""
    # The lines of each `dt` and `dd`, without those of a list that is nested in it.
    parts: defaultdict[Box | None, list[Line]] = defaultdict(list)
    for line in reading.lines:
        parts[line.place.entry].append(line)
    by_list: defaultdict[Box | None, list[Box]] = defaultdict(list)
    for box in reading.structures:
        if box.tag in ("dt", "dd"):
            by_list[box.parent].append(box)
    for siblings in by_list.values():
        terms: list[Box] = []
        for tag, group in groupby(siblings, lambda part: part.tag):
            boxes = [part for part in group if parts[part]]
            if tag == "dt":
                terms = boxes
            elif terms and boxes:
                lines = [line for box in boxes for line in parts[box]]
                yield from _term_pairs([parts[term] for term in terms], lines, boxes[0])


def _term_pairs(terms: list[list[Line]], lines: list[Line], box: Box) -> Iterator[Found]:
    """Several terms may share a value, but one with a colon is a label whose value is missing."""
    if not _joined(terms[-1]).endswith(COLONS) and _is_titled_box(lines):
        return
    value = _joined(lines)
    for term in terms:
        label, is_last = _joined(term), term is terms[-1]
        if len(label) <= _LONGEST_TERM and (is_last or not label.endswith(COLONS)):
            yield Found(tidy_label(label), value, box, term + lines if is_last else term)


def _joined(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines)


def _is_titled_box(lines: list[Line]) -> bool:
    """Whether the term only heads a menu, or lines with labels of their own, as in a profile."""
    links = sum(end - start == len(line.text) for line in lines for _, start, end in line.links)
    labelled = sum(starts_with_label(line.text) for line in lines)
    return len(lines) > 1 and (links == len(lines) or labelled >= len(lines) / 2)


def from_table(grid: Grid) -> Iterator[Found]:
    """The pairs of a table. In one that only lays out the page, a label must stand out."""
    rows = [[slot.cell for slot in row] for row in grid.rows]
    body = rows[grid.body.start :] if grid.holds_data else rows
    if grid.holds_data and grid.header:
        header = rows[grid.header[-1]]
        if len(body) == 1 and len(body[0]) == len(header) and not grid.stands_out(body[0][0]):
            columns = zip(header, body[0], strict=True)
            yield from (_pair(*column, grid) for column in columns if _can_label(column[0], grid))
            return
        if max(map(len, body)) > 2:
            return  # each row is about one thing, and its first cell is no label
    take_turns = grid.holds_data and _labels_take_turns(body, grid)
    for row in body:
        yield from _from_row(row, grid, take_turns)


def _labels_take_turns(rows: list[Row], grid: Grid) -> bool:
    """Whether every other column holds labels, even if no markup says so."""
    rows = [_without_extras(row, grid) for row in rows if len(row) > 1]
    width = max(map(len, rows), default=0)
    if width > _WIDEST_FORM or any(len(row) % 2 for row in rows):
        return False
    labels = [grid.text(cell) for row in rows for cell in row[::2]]
    if sum(is_label(label, is_marked=True) for label in labels) < 0.8 * len(labels):
        return False
    # A wider table could as well hold data. A form's labels have no digits and do not repeat,
    # and either some of its rows are shorter or its values are of mixed kinds.
    return width == 2 or (
        len(set(labels)) == len(labels)
        and not any(map(_has_digit, labels))
        and (any(len(row) < width for row in rows) or _has_mixed_values(rows, grid))
    )


def _has_mixed_values(rows: list[Row], grid: Grid) -> bool:
    """A column of data is all numbers or all words, perhaps below a header of words."""
    for column in zip(*(row[1::2] for row in rows), strict=True):
        has_digit = [_has_digit(grid.text(cell)) for cell in column]
        if (has_digit[0] and not all(has_digit)) or len(set(has_digit[1:])) > 1:
            return True
    return False


def _from_row(row: Row, grid: Grid, take_turns: bool) -> Iterator[Found]:
    row = _without_extras(row, grid)
    is_marked = all(_is_marked(cell, grid) for cell in row[::2])
    is_header = all(map(grid.stands_out, row))
    is_regular = len(row) % 2 == 0 and (take_turns or (is_marked and not is_header))
    for number, (label, value) in enumerate(pairwise(row)):
        is_due = grid.text(label).endswith(COLONS) or (is_regular and number % 2 == 0)
        if is_due and _can_label(label, grid) and not grid.text(value).endswith(COLONS):
            yield _pair(label, value, grid)


def _without_extras(row: Row, grid: Grid) -> Row:
    """Leave out a cell that only holds the colon, or a first one that names a group of rows."""
    if len(row) == 3 and grid.text(row[1]) in COLONS:
        return [row[0], row[2]]
    if len(row) > 1 and len(row) % 2:
        names_group = row[0].integer("rowspan", 1) > 1
        if names_group or (_is_marked(row[1], grid) and not _is_marked(row[2], grid)):
            return row[1:]
    return row


def _is_marked(cell: Box, grid: Grid) -> bool:
    return grid.stands_out(cell) or grid.text(cell).endswith(COLONS)


def _can_label(cell: Box, grid: Grid) -> bool:
    text = grid.text(cell)
    if cell.verdict.role == "th":
        return 0 < len(text) <= _LONGEST_TERM
    return is_label(text, is_marked=True)


def _pair(label: Box, value: Box, grid: Grid) -> Found:
    lines = grid.lines[label] + grid.lines.get(value, [])
    return Found(tidy_label(grid.text(label)), grid.text(value), value, lines)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
