"""Completing a series: nested replies, a second grid, and a thread's opening post."""

from collections import Counter

from scrapy_biu.analysis.blocks import Block, ancestors, is_within
from scrapy_biu.analysis.records.candidates import likeness
from scrapy_biu.analysis.records.evidence import Evidence, Run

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
    types = set.intersection(*map(evidence.field_types, runs))
    above = ancestors(taken)
    enclosing: dict[Block | None, Block] = {}  # the record that a block is in
    found = []
    for block in evidence.blocks:
        outer = enclosing.get(block.parent)
        if (
            block.kind in kinds
            and (block.markup.name or outer)
            and block not in taken
            and block not in above
            and block not in evidence.in_margin
            and (block.shape & template).bit_count() >= _SAME_TEMPLATE * parts
            and types <= evidence.field_types(block)
            and (outer is None or _is_reply(block, outer, evidence))
        ):
            found.append(Run.of(block))
            taken.add(block)
        if block in taken:
            enclosing[block] = block
        elif outer:
            enclosing[block] = outer
    return found


def _is_reply(block: Block, post: Block, evidence: Evidence) -> bool:
    above = Run(post, post.start, block.start)
    return block.start - post.start > 1 and "byline" in evidence.field_types(above)


def _opening_post(runs: list[Run], template: int, evidence: Evidence) -> Run | None:
    """The post that the records reply to, which many forums mark up in a way of its own."""
    first = runs[0]
    size = sum(map(evidence.size.of, runs))
    # Posts are people's own words, unlike teasers, which are mostly links.
    if evidence.headline >= first.start or sum(map(evidence.plain.of, runs)) < 0.6 * size:
        return None
    candidates = [
        block
        for block in evidence.blocks
        if evidence.headline < block.end <= first.start
        and block.end - block.start > 1
        and block not in evidence.in_margin
        and "byline" in evidence.field_types(block)
    ]
    if not candidates:
        return None
    block = max(candidates, key=lambda block: likeness(block.shape, template))
    shared = (block.shape & template).bit_count()
    if shared >= max(_FEWEST_TEMPLATE_PARTS, _RELATED_TEMPLATE * template.bit_count()):
        is_short = evidence.size.of(block) <= max(_LONGEST_OPENING, size)
        if is_short or is_within(block, "thread"):
            return Run.of(block)
    # Failing that, it is the smallest block with a byline and most of the prose.
    block = max(reversed(candidates), key=evidence.prose.of)
    return Run.of(block) if evidence.prose.of(block) and is_within(block, "thread") else None
