"""Completing a series: its records' wrappers, nested replies, and a thread's opening post."""

from collections import Counter

from scrapy_biu.analysis.blocks import Block, ancestors, is_within
from scrapy_biu.analysis.records.evidence import Evidence
from scrapy_biu.analysis.records.groups import Run, likeness

# The share of a template's kinds of element that another record has, and that an opening post has.
_SAME_TEMPLATE = 0.8
_RELATED_TEMPLATE = 0.35
_FEWEST_TEMPLATE_PARTS = 3
# In bytes. A longer text is an article, unless its replies are longer still or it is in a thread.
_LONGEST_OPENING = 1500


def completed(runs: list[Run], evidence: Evidence) -> list[Run]:
    """All the records in document order. One may lie inside another, as a reply does."""
    template = _template(runs)
    runs = sorted(runs + _lookalikes(runs, template, evidence), key=lambda run: run.start)
    opening = _opening_post(runs, template, evidence)
    return [opening, *runs] if opening else runs


def _template(runs: list[Run]) -> int:
    """The shape that most of the records have in common."""
    shapes = Counter(run.block.shape for run in runs).most_common(20)
    total = sum(count for _, count in shapes)
    template = 0
    for bit in range(max(shape for shape, _ in shapes).bit_length()):
        if sum(count for shape, count in shapes if shape >> bit & 1) > total * 0.7:
            template |= 1 << bit
    return template


def _lookalikes(runs: list[Run], template: int, evidence: Evidence) -> list[Run]:
    """Blocks from the same template at another depth: nested replies, or a second grid."""
    parts = template.bit_count()
    if parts < _FEWEST_TEMPLATE_PARTS:
        return []
    kinds = {run.block.kind for run in runs}
    taken = {run.block for run in runs}
    types = set.intersection(*(_field_types(run.start, run.end, evidence) for run in runs))
    above = ancestors(taken)
    enclosing: dict[Block | None, Block] = {}  # the record that a block is in
    found = []
    for block in evidence.blocks.all:
        outer = enclosing.get(block.parent)
        if (
            block.kind in kinds
            and (block.markup.name or outer)
            and block not in taken
            and block not in above
            and block not in evidence.margins
            and (block.shape & template).bit_count() >= _SAME_TEMPLATE * parts
            and types <= _field_types(block.start, block.end, evidence)
            and (outer is None or _is_reply(block, outer, evidence))
        ):
            found.append(Run(block, block.start, block.end))
            taken.add(block)
        if block in taken:
            enclosing[block] = block
        elif outer:
            enclosing[block] = outer
    return found


def _field_types(start: int, end: int, evidence: Evidence) -> set[str]:
    return {field.type for field in evidence.fields(start, end)}


def _is_reply(block: Block, post: Block, evidence: Evidence) -> bool:
    return block.start - post.start > 1 and evidence.has_byline(post.start, block.start)


def _opening_post(runs: list[Run], template: int, evidence: Evidence) -> Run | None:
    """The post that the records reply to, which many forums mark up in a way of its own."""
    first = runs[0]
    size = sum(evidence.size(run.start, run.end) for run in runs)
    if evidence.headline >= first.start or not evidence.are_posts(runs):
        return None
    candidates = [
        block
        for block in evidence.blocks.all
        if evidence.headline < block.end <= first.start
        and block.end - block.start > 1
        and block not in evidence.margins
        and evidence.has_byline(block.start, block.end)
    ]
    if not candidates:
        return None
    block = max(candidates, key=lambda block: likeness(block.shape, template))
    shared = (block.shape & template).bit_count()
    if shared >= max(_FEWEST_TEMPLATE_PARTS, _RELATED_TEMPLATE * template.bit_count()):
        is_short = evidence.size(block.start, block.end) <= max(_LONGEST_OPENING, size)
        if is_short or is_within(block, "thread"):
            return Run(block, block.start, block.end)
    # Failing that, it is the smallest block with a byline and most of the prose.
    block = max(reversed(candidates), key=lambda block: evidence.prose(block.start, block.end))
    if evidence.prose(block.start, block.end) and is_within(block, "thread"):
        return Run(block, block.start, block.end)
    return None
