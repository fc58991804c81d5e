"""The candidates for a page's series: groups of blocks that look alike, made into records."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile

from scrapy_biu.analysis.blocks import Block
from scrapy_biu.analysis.records.evidence import Evidence, Run
from scrapy_biu.markup import tags

# A shape has one bit for each kind of element. On a page with more kinds, some share a bit.
_SHAPE_BITS = 1024
_MOST_GROUPS = 16  # that a block is compared with, which keeps the work linear
# The `likeness` from which two blocks belong together, and from which one follows a template.
_ALIKE, _ALIKE_IF_SAME_NAME, _SAME_TEMPLATE = 0.5, 0.25, 0.6
_AGREEING_SHARE = 0.7  # the share of blocks that must agree on a field or a gap
_MOST_SIBLINGS_IN_A_RECORD = 8


def candidates(evidence: Evidence) -> Iterator[list[Run]]:
    """Each series of two or more records, outer ones first."""
    seen: set[Run] = set()
    for group in _groups(evidence.blocks):
        runs = _records(group, evidence)
        # The prices of a grid lead to its cards again, less those that are sold out.
        if not seen.issuperset(runs):
            seen.update(runs)
            yield runs


def likeness(one: int, other: int) -> float:
    """The share of their kinds of element that two shapes have in common."""
    return (one & other).bit_count() / (one | other).bit_count()


def _groups(blocks: list[Block]) -> Iterator[list[Block]]:
    """Every group of two or more similar blocks outside `nav`. Each block is in one at most.

    The children of similar blocks are grouped together, so the cards of a grid form one group
    even if each row has a wrapper.
    """
    _fill_shapes(blocks)
    waiting = [blocks[:1]]
    while waiting:
        group = waiting.pop()
        if len(group) > 1:
            yield group
        # Where each block only wraps one child, the children would make the same records again.
        while all(map(_is_wrapper, group)) and len({b.children[0].kind for b in group}) == 1:
            group = [block.children[0] for block in group]
        children = (child for block in group for child in block.children)
        waiting += _similar([child for child in children if child.box.tag != "nav"])


def _fill_shapes(blocks: list[Block]) -> None:
    bits: dict[tuple[str, str], int] = {}
    for block in reversed(blocks):
        block.shape = bits.setdefault(block.kind, 1 << len(bits) % _SHAPE_BITS)
        for child in block.children:
            block.shape |= child.shape


def _is_wrapper(block: Block) -> bool:
    """Whether all of a block's lines are in one child, which is no `nav`."""
    if len(block.children) != 1:
        return False
    child = block.children[0]
    return (child.start, child.end) == (block.start, block.end) and child.box.tag != "nav"


def _similar(blocks: list[Block]) -> list[list[Block]]:
    found: list[list[Block]] = []
    for block in blocks:
        for group in found[-_MOST_GROUPS:]:
            if _are_alike(block, group[-1]) or _are_alike(block, group[0]):
                group.append(block)
                break
        else:
            found.append([block])
    return found


def _are_alike(one: Block, other: Block) -> bool:
    if one.box.tag != other.box.tag:
        return False
    same_name = one.markup.name and one.markup.name == other.markup.name
    return likeness(one.shape, other.shape) >= (_ALIKE_IF_SAME_NAME if same_name else _ALIKE)


def _records(group: list[Block], evidence: Evidence) -> list[Run]:
    """The records in a group, in document order: blocks with the same field, or else template."""
    blocks = [block for block in group if block not in evidence.in_margin]
    if len(blocks) < 2:  # A grid's class may well call it "related" or "facets".
        blocks = group
    marked = _with_same_field(blocks, evidence) or _with_same_template(blocks)
    if len(marked) < 2:
        return []
    kept = _without_strays(blocks, marked)
    # Rows that take turns, such as a post's byline and its text, can look alike.
    take_turns = len(marked) < _AGREEING_SHARE * len(blocks)
    runs = _with_siblings(marked if take_turns else kept)
    return _widened(runs or [Run.of(block) for block in kept])


def _with_same_field(blocks: list[Block], evidence: Evidence) -> list[Block]:
    """The blocks with the field that comes back most often, if a good part of them have it."""
    fields = {block: evidence.fields(block) for block in blocks}
    counts = Counter(field for found in fields.values() for field in found)
    field = max(counts, key=counts.__getitem__, default=None)
    if field is None or counts[field] < max(2, len(blocks) / 3):
        return []
    if counts[field] < _AGREEING_SHARE * len(blocks):
        return [block for block in blocks if field in fields[block]]
    return [block for block in blocks if any(each.type == field.type for each in fields[block])]


def _with_same_template(blocks: list[Block]) -> list[Block]:
    """The blocks that are built like the commonest one. Bare paragraphs have no template."""
    shapes = Counter(block.shape for block in blocks)
    template = max(shapes, key=lambda shape: shapes[shape] * shape.bit_count(), default=0)
    if template.bit_count() < 2 and all(block.end - block.start == 1 for block in blocks):
        return []
    return [block for block in blocks if likeness(block.shape, template) >= _SAME_TEMPLATE]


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


def _widened(runs: list[Run]) -> list[Run]:
    """Where every record has a wrapper to itself, that is the record."""
    while True:
        parents = dict.fromkeys(run.block.parent for run in runs)
        if len(parents) < len(runs):
            return runs
        runs = [Run.of(parent) for parent in parents if parent]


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
    count = 0
    for one, other in zip(reversed(before), reversed(gap), strict=False):
        if one.kind != other.kind or likeness(one.shape, other.shape) <= _ALIKE:
            break
        count += 1
    return count
