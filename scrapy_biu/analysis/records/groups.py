"""The groups of blocks that look alike."""

from collections.abc import Iterator
from typing import NamedTuple

from scrapy_biu.analysis.blocks import Block, Blocks

# A shape has one bit for each kind of element. On a page with more kinds, some share a bit.
_SHAPE_BITS = 1024
# A block is compared with this many groups at most, which keeps the work linear.
_MOST_GROUPS = 16
# The `likeness` from which two blocks belong together.
_ALIKE = 0.5
_ALIKE_IF_SAME_NAME = 0.25


class Run(NamedTuple):
    """The lines of one record, and the block that it was found by."""

    block: Block
    start: int
    end: int


def likeness(one: int, other: int) -> float:
    """The share of their kinds of element that two shapes have in common."""
    return (one & other).bit_count() / (one | other).bit_count()


def groups(blocks: Blocks) -> Iterator[list[Block]]:
    """Every group of two or more similar blocks, outer ones first. Each block is in one at most.

    The children of similar blocks are grouped together, so the cards of a grid form one group
    even if each row has a wrapper.
    """
    _fill_shapes(blocks)
    waiting = [blocks.all[:1]]
    while waiting:
        group = waiting.pop()
        if len(group) > 1:
            yield group
        # Where each block only wraps one child, the children would make the same records again.
        while all(map(_is_wrapper, group)) and len({b.children[0].kind for b in group}) == 1:
            group = [block.children[0] for block in group]
        waiting += _similar([child for block in group for child in block.children])


def _fill_shapes(blocks: Blocks) -> None:
    bits: dict[tuple[str, str], int] = {}
    for block in reversed(blocks.all):
        block.shape = bits.setdefault(block.kind, 1 << len(bits) % _SHAPE_BITS)
        for child in block.children:
            block.shape |= child.shape


def _is_wrapper(block: Block) -> bool:
    children = block.children
    return len(children) == 1 and (children[0].start, children[0].end) == (block.start, block.end)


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
