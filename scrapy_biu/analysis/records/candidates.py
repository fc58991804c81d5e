"""From a group of similar blocks to the records that they would make."""

from collections import Counter
from itertools import pairwise, takewhile
from typing import NamedTuple

from scrapy_biu.analysis.blocks import Block
from scrapy_biu.analysis.records.evidence import Evidence, Field, FieldType
from scrapy_biu.analysis.records.groups import Run, likeness
from scrapy_biu.markup import tags

_AGREEING_SHARE = 0.7  # the share of blocks that must agree on a field or a gap
_MOST_SIBLINGS_IN_A_RECORD = 8
_STRENGTH: dict[FieldType, float] = {"byline": 1.0, "price": 1.0, "title": 0.7}


class Series(NamedTuple):
    """Records in document order, and the type of field that marks them."""

    runs: list[Run]
    marked_by: FieldType
    strength: float  # up to 1, where every record has a field of the most telling type


def candidate(group: list[Block], evidence: Evidence) -> Series | None:
    """The series in a group, if the same field comes back from block to block."""
    fields = {
        block: evidence.fields(block.start, block.end)
        for block in group
        if block not in evidence.margins
    }
    counts = Counter(field for found in fields.values() for field in found)
    if not counts:
        return None
    field = max(counts, key=lambda field: counts[field] * _STRENGTH[field.type])
    if counts[field] < 2:
        return None
    marked = [block for block in fields if _has_type(fields[block], field)]
    strength = _STRENGTH[field.type]
    if counts[field] >= _AGREEING_SHARE * len(fields):
        blocks = _without_strays(list(fields), marked)
        runs = _with_siblings(blocks) or _alone(blocks)
        return Series(runs, field.type, strength * counts[field] / len(blocks))
    # Rows that take turns, such as a post's byline and its text, can look alike.
    marked = [block for block in fields if field in fields[block]]
    if len(marked) > 2 and (runs := _with_siblings(marked)):
        return Series(runs, field.type, strength * _AGREEING_SHARE)
    if len(marked) > 2 and len(marked) >= len(fields) / 2:
        return Series(_alone(marked), field.type, strength * len(marked) / len(fields))
    return None


def _has_type(fields: list[Field], wanted: Field) -> bool:
    return any(field.type == wanted.type for field in fields)


def _without_strays(blocks: list[Block], marked: list[Block]) -> list[Block]:
    """Leave out a header row, a pager or an advert, but keep a card that only lacks its price."""
    sure = set(marked)
    templates = {block.shape for block in marked}
    named = {block.markup.name for block in marked} - {""}
    first, last = marked[0].start, marked[-1].start
    return [
        block
        for block in blocks
        if block in sure
        or (block.markup.name in named and block.end - block.start > 1)
        or (block.shape in templates and first < block.start < last)
    ]


def _alone(blocks: list[Block]) -> list[Run]:
    return [Run(block, block.start, block.end) for block in blocks]


def _with_siblings(blocks: list[Block]) -> list[Run]:
    """Records that have no wrapper, such as a `dt` and its `dd`.

    Each block takes the siblings between it and the next, if most have the same number of them.
    """
    gaps = [
        (one, other.index - one.index - 1)
        for one, other in pairwise(blocks)
        if one.parent is other.parent
    ]
    if not gaps:
        return []
    widths = Counter(width for _, width in gaps)
    width, count = widths.most_common(1)[0]
    is_regular = count >= _AGREEING_SHARE * len(gaps) or blocks[0].box.verdict.role in tags.HEADINGS
    if not (is_regular and 0 < width < _MOST_SIBLINGS_IN_A_RECORD):
        return []
    before_gap = next(block for block, found in gaps if found == width)
    gap = before_gap.siblings[before_gap.index + 1 : before_gap.index + 1 + width]
    leading = _leading(blocks[0], gap)
    kinds = {block.kind for block in gap}

    runs: list[Run] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        siblings = block.siblings
        start = max(siblings[max(block.index - leading, 0)].start, runs[-1].end if runs else 0)
        if following and following.parent is block.parent:
            end = siblings[max(following.index - leading - 1, block.index)].end
        else:
            after = siblings[block.index + 1 : block.index + 1 + width - leading]
            end = [block, *takewhile(lambda other: other.kind in kinds, after)][-1].end
        runs.append(Run(block, start, end))
    return runs


def _leading(first: Block, gap: list[Block]) -> int:
    """How many of the siblings between two blocks start the next record, as an avatar does.

    They are those that also come right before the first block.
    """
    if first.box.verdict.role in tags.HEADINGS or first.box.tag == "dt":
        return 0
    before = first.siblings[max(first.index - len(gap), 0) : first.index]
    pairs = zip(reversed(before), reversed(gap), strict=False)
    return len(list(takewhile(lambda pair: _is_same_part(*pair), pairs)))


def _is_same_part(one: Block, other: Block) -> bool:
    return one.kind == other.kind and likeness(one.shape, other.shape) > 0.5
