"""Signs in cells of their own, as reports set `$`, `)` and `%` to line their digits up."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise

from scrapy_biu.model import Box, Line
from scrapy_biu.units.slots import Row, Slot

_CURRENCY = r"(?:[A-Z]{0,3}[$¢£¥\u20a0-\u20c0＄￥]|RMB|CHF|EUR|USD)"
_OPENING = re.compile(rf"{_CURRENCY}\(?|[(（]")
_CLOSING = re.compile(rf"[)）]?(?:[%％‰]|{_CURRENCY})[)）]?|[)）]")
_NUMBER = re.compile(r"[(（+−–—-]?\s?(?:[.\d]|$)")  # its start, or a dash for none


def with_signs_joined(rows: list[Row], lines: dict[Box, list[Line]]) -> list[Row]:
    """The rows, with each column of signs made one with the column of their numbers.

    A sign's lines move to the cell that it joins. The empty columns between such columns go too.
    """
    if not any(map(is_sign, {cell[0].text for cell in lines.values()})):
        return rows
    filled = [[slot for slot in row if slot.cell in lines] for row in rows]
    sides: defaultdict[int, set[str | None]] = defaultdict(set)  # of the cells in one column alone
    for row in filled:
        texts = ["x", *(lines[slot.cell][0].text for slot in row), "x"]
        leads = not is_sign(texts[-2]) or not _OPENING.fullmatch(texts[-2])  # unlike "5 €"
        for slot, before, text, after in zip(row, texts, texts[1:], texts[2:], strict=False):
            if leads and _OPENING.fullmatch(text) and _NUMBER.match(after):
                sides[slot.column].add("left")
            elif _CLOSING.fullmatch(text) and _NUMBER.match(before):
                sides[slot.column].add("right")
            elif slot.end_column == slot.column + 1:
                sides[slot.column].add(None)
    starts = sorted({slot.column for row in filled for slot in row})
    kept = [0, *(b for a, b in pairwise(starts) if sides[a] != {"left"} and sides[b] != {"right"})]
    if len(kept) == len(starts):
        return rows
    joined = []
    for row in rows:
        slots: dict[int, Slot] = {}
        for column, end_column, end_row, cell in row:
            new = Slot(bisect_right(kept, column) - 1, bisect_left(kept, end_column), end_row, cell)
            if new.column not in slots or slots[new.column].cell not in lines:
                slots[new.column] = new
            elif cell in lines:
                lines[slots[new.column].cell] += lines.pop(cell)
        joined.append([*slots.values()])
    return joined


def is_sign(text: str) -> bool:
    """Whether a text is only a sign that belongs to a number, with no space between."""
    return len(text) < 6 and bool(_OPENING.fullmatch(text) or _CLOSING.fullmatch(text))


def cell_text(texts: list[str], gap: str) -> str:
    """A cell's lines as one text, with a gap between all but a sign and its number."""
    if len(texts) == 1:
        return texts[0]
    rest = [b if is_sign(a) or is_sign(b) else gap + b for a, b in pairwise(texts)]
    return "".join(texts[:1] + rest)
