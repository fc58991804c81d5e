"""The one idea of a table: whether it holds data, and which of its rows are the header.

A unit's `cell`, `page.tables()`, `page.pairs()`, Markdown and chunks all follow it.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import groupby, pairwise, takewhile
from operator import attrgetter

from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.model import Box, Line, Reading, ancestry
from scrapy_biu.reading.lines import is_bold
from scrapy_biu.units.outline import MAX_HEADING
from scrapy_biu.units.signs import cell_text, with_signs_joined
from scrapy_biu.units.slots import Row, placed_rows

_LONGEST_VALUE = 500
_MOST_LINES_IN_VALUE = 6
_MOST_HEADER_ROWS = 4
_LONGEST_HEADER = 80  # of a cell that the markup does not call a header
_COLUMN_NAME = re.compile(rf"[^\d:：]{{1,{_LONGEST_HEADER}}}")
_SHADE = re.compile(r"background(?:-color)?:\s*+([^;]++)", re.IGNORECASE)
_NO_SHADE = re.compile(r"white|transparent|none|inherit|#f{3}\b|#?f{6}|rgba?\(255, ?255, ?255|$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBER = re.compile(r"[^\w\n]{0,3}\d[\d,. ]*+[^\w\n]{0,2}")  # such as $1,200 or 6.2%


class Cell(TypedDict):
    """Where a unit stands in a table, counted from 0, and the header of its column."""

    table: int
    row: int
    column: int
    header: str | None


class Grid:
    """One table of the page.

    Attributes:
        box: The table, or `None` for cells that stand in none.
        lines: Those of each cell that has text. A nested table's lines are in its own grid.
        caption: The table's lines that are in no cell.
        title: One cell across the top.
        header: The numbers of the header's rows, which count only if the table `holds_data`.
        body: The numbers of the rows after those.
    """

    def __init__(self, box: Box | None, rows: list[Row], lines: list[Line], has_inner: bool):
        self.box, self._has_inner = box, has_inner
        self.lines: dict[Box, list[Line]] = {}
        self.caption: list[Line] = []
        for line in lines:
            cell = line.place.cell
            if cell and cell.around.table is line.place.table:
                self.lines.setdefault(cell, []).append(line)
            else:
                self.caption.append(line)
        self.rows = rows = with_signs_joined(rows, self.lines)

        start = next((number for number, row in enumerate(rows) if self.filled(row)), len(rows))
        self.title = None
        is_across = start + 1 < len(rows) and len(rows[start]) == 1 < len(rows[start + 1])
        if is_across and rows[start][0].end_column > 1 and not self.caption:
            self.title = rows[start][0].cell
            start += 1
        self.header = range(start, start + self._count_header_rows(rows[start:]))
        self.body = range(self.header.stop, len(rows))

    def text(self, cell: Box) -> str:
        """A cell's lines, joined with newlines."""
        return cell_text([line.text for line in self.lines.get(cell, ())], "\n")

    def filled(self, row: Row) -> list[Box]:
        """The cells of a row that have text."""
        return [slot.cell for slot in row if slot.cell in self.lines]

    def stands_out(self, cell: Box) -> bool:
        """Whether a cell is a `th`, or all of its text is bold or a heading."""
        return cell.verdict.role == "th" or (
            cell in self.lines
            and all(
                line.place.kind == "heading" or is_bold(line.pieces) for line in self.lines[cell]
            )
        )

    @cached_property
    def holds_data(self) -> bool:
        """Whether it is a table of data, and not one that lays out the page.

        Header cells settle it. Without them, the cells must be as small and regular as values.
        """
        role = (self.box.element.attr("role") or "").strip().lower() if self.box else "none"
        header = [cell for number in self.header for cell in self.filled(self.rows[number])]
        rows = [filled for number in self.body if (filled := self.filled(self.rows[number]))]
        if not rows or role in ("presentation", "none"):
            return False
        is_declared = len(header) > 1 or role in ("table", "grid", "treegrid")
        if is_declared and any(cell.verdict.role == "th" for cell in header):
            return True
        if self._has_inner:
            return False
        if sum(len(row) > 1 and row[0].verdict.role == "th" for row in rows) > len(rows) / 2:
            return True
        cells = [self.lines[cell] for row in rows for cell in row]
        values = sum(is_value([line.text for line in cell]) for cell in cells) / len(cells)
        if header:  # one cell under one header is a box with a title
            return len(cells) > 1 and values >= (0.6 if len(header) > 1 else 1)
        fewest_full_rows = 1 if self.caption else max(2, len(rows) / 2)
        return (
            sum(len(row) > 1 for row in rows) >= fewest_full_rows
            and values >= 0.8
            and not _is_page_furniture([line for cell in cells for line in cell])
        )

    def _count_header_rows(self, rows: list[Row]) -> int:
        """How many of these rows are the header, by their markup or else by their looks."""
        count = len(list(takewhile(self._is_marked_header, rows[:_MOST_HEADER_ROWS])))
        count = (
            count or self._count_styled_rows(rows, self.stands_out) or self._count_shaded_rows(rows)
        )
        if count == len(rows) > 1:  # where every row is a header, only the first is
            return 1
        if count and len(rows) > 1:
            # A label that lacks its value is no header over the labels and values below it.
            roles = [[slot.cell.verdict.role for slot in row[:2]] for row in rows[:2]]
            if roles[0] == roles[1] == ["th", "td"] and not self.filled(rows[0][1:2]):
                return 0
        return count or int(self._has_words_over_numbers(rows))

    def _is_marked_header(self, row: Row) -> bool:
        """Whether a row is in `thead`, or has all of its text in `th`."""
        around = takewhile(
            lambda box: box.verdict.role != "table", ancestry(row[0].cell if row else None)
        )
        roles = {cell.verdict.role for cell in self.filled(row)}
        return roles == {"th"} or any(box.tag == "thead" for box in around)

    def _count_styled_rows(self, rows: list[Row], is_styled: Callable[[Box], bool]) -> int:
        """How many rows are a header only by their style: the first, and those under its spans."""

        def stands_out(row: Row) -> bool:
            filled = self.filled(row)
            has_empty_corner = bool(filled) and filled[0] is not row[0].cell
            return (len(filled) > 1 or has_empty_corner) and all(
                is_styled(cell) and len(self.text(cell)) <= _LONGEST_HEADER for cell in filled
            )

        if len(rows) < 2 or not stands_out(rows[0]) or all(map(stands_out, rows)):
            return 0
        count = 1
        for above, row in pairwise(rows[: min(_MOST_HEADER_ROWS, len(rows) - 1)]):
            has_groups = any(slot.end_column - slot.column > 1 for slot in above)
            texts = map(self.text, self.filled(row))
            has_amount = any(
                _NUMBER.fullmatch(text) and not _YEAR.fullmatch(text) for text in texts
            )
            if has_amount or not (has_groups and stands_out(row)):
                break
            count += 1
        return count

    def _count_shaded_rows(self, rows: list[Row]) -> int:
        """How many rows are a header by a colour that does not come back as a stripe."""
        shade = _shade(rows[0][-1].cell) if len(rows) > 2 and rows[0] else None
        count = self._count_styled_rows(rows, lambda cell: _shade(cell) == shade) if shade else 0
        below = [row[-1].cell for row in rows[count : count + 2] if row]
        return count if count and shade not in map(_shade, below) else 0

    def _has_words_over_numbers(self, rows: list[Row]) -> bool:
        """Whether a plain first row is a header: it has no digit, but a column below is numbers."""
        if len(rows) < 4 or len(rows[0]) < 3:  # two columns are more often labels and values
            return False
        if not all(_COLUMN_NAME.fullmatch(self.text(slot.cell)) for slot in rows[0]):
            return False
        slots = (slot for row in rows[1:] for slot in row)
        numbers = Counter(slot.column for slot in slots if _NUMBER.fullmatch(self.text(slot.cell)))
        # A row of totals, or a dash for a missing value, may be among them.
        return any(numbers[slot.column] >= max(3, 0.8 * (len(rows) - 1)) for slot in rows[0])


def page_grids(reading: Reading) -> list[Grid]:
    """All tables, in document order. A cell's `table` is an index into them."""
    tables = placed_rows(reading)
    lines: defaultdict[Box | None, list[Line]] = defaultdict(list)
    order = []  # of the tables, and the text between them
    for table, run in groupby(reading.lines if tables else (), attrgetter("place.table")):
        lines[table] += run if table in tables else ()
        order.append(table)
    outer = {table.around.table for table in lines if table}
    grids = {box: Grid(box, rows, lines[box], box in outer) for box, rows in tables.items()}
    for top, box in pairwise(order):
        if (
            top
            and box
            and top.around.table is box.around.table
            and _is_header_of(grids[top], grids[box])
        ):
            shift = len(tables[top])
            below = [[s._replace(end_row=s.end_row + shift) for s in row] for row in tables[box]]
            grids[box] = Grid(box, tables[top] + below, lines[top] + lines[box], box in outer)
            grids[top] = Grid(top, [], [], False)
    return list(grids.values())


def _is_header_of(top: Grid, grid: Grid) -> bool:
    """Whether a table is only the header of the next, kept apart so that the body can scroll."""
    if top.body or len(top.lines) < 2 or not (top.header and grid.body):
        return False
    names, own = ([g.text(slot.cell) for n in g.header for slot in g.rows[n]] for g in (top, grid))
    # The header may have one more cell, above the scroll bar.
    spare = top.rows[top.header.start][-1].end_column - len(grid.rows[grid.body.start])
    return spare in (0, 1) and (own == names or not own)


def line_cells(lines: list[Line], grids: list[Grid], budget: limits.Budget) -> list[Cell | None]:
    """The cell that each line is in, if any."""
    cells: dict[Box | None, Cell] = {}
    for table, grid in enumerate(grids):
        names = _column_names(grid) if grid.header and grid.holds_data else {}
        for number, row in enumerate(grid.rows):
            for column, _, _, cell in row:
                above = (names.get(column) or None) if number in grid.body else None
                place: Cell = {"table": table, "row": number, "column": column, "header": above}
                cells[cell] = place
                for line in grid.lines.get(cell, ()):  # a sign that joined it has another box
                    cells[line.place.cell] = place
    found = [(known := cells.get(line.place.cell)) and known.copy() for line in lines]
    budget.spend(sum([len(cell["header"] or "") for cell in found if cell]))
    return found


def column_name(texts: Iterable[str]) -> str:
    """One name for a column, from its texts in the rows of the header."""
    return " / ".join(" ".join(text.split()) for text in dict.fromkeys(texts) if text)


def is_value(texts: list[str]) -> bool:
    """Whether a cell with these lines is as short as a value, unlike a part of the page."""
    return len(texts) <= _MOST_LINES_IN_VALUE and sum(map(len, texts)) <= _LONGEST_VALUE


def _column_names(grid: Grid) -> dict[int, str]:
    """The name of each column in which a cell of the body starts, cut to a heading's length."""
    header = [row for number in grid.header if (row := grid.rows[number])]
    texts = {slot.cell: grid.text(slot.cell)[:MAX_HEADING] for row in header for slot in row}
    names = {}
    for column in {slot.column for number in grid.body for slot in grid.rows[number]}:
        slots = [row[bisect_right(row, column, key=attrgetter("column")) - 1] for row in header]
        names[column] = column_name(
            texts[s.cell] for s in slots if s.column <= column < s.end_column
        )
    return names


def _shade(cell: Box) -> str | None:
    """The colour behind a cell, if its own attributes or those of its row give one."""
    for box in (cell, cell.parent or cell):
        in_style = _SHADE.search(box.element.attr("style") or "")
        colour = (in_style[1] if in_style else box.element.attr("bgcolor") or "").strip().lower()
        if not _NO_SHADE.match(colour):
            return colour
    return None


def _is_page_furniture(lines: list[Line]) -> bool:
    """Whether these lines are a menu, or hold the page's headline or a list of links."""
    linked = sum(end - start for line in lines for _, start, end in line.links)
    linked_items = sum(line.place.kind == "list_item" and bool(line.links) for line in lines)
    return (
        linked >= 0.8 * sum(len(line.text) for line in lines)
        or linked_items > len(lines) / 3
        or any(line.place.kind == "heading" and line.place.level == 1 for line in lines)
    )
