"""The page as a tree of the elements that hold lines, and the groups of them that look alike."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from scrapy_biu.markup import tags
from scrapy_biu.model import Box, Line

# A shape has one bit for each kind of element. On a page with more kinds, some share a bit.
_SHAPE_BITS = 1024
# A block is compared with this many groups at most, which keeps the work linear.
_MOST_GROUPS = 16
# The `likeness` from which two blocks belong together.
_ALIKE = 0.5
_ALIKE_IF_SAME_NAME = 0.25
_MOST_READ = 300  # characters of an attribute
_DIGITS = re.compile(r"\d+")
# Repair wraps these around whatever follows an unclosed one, so they are no part of a template.
_STRAY_WRAPPERS = tags.FORMATTING - {"a"}


@dataclass(slots=True, eq=False, repr=False)
class Block:
    """An element that holds the lines from `start` up to `end`."""

    box: Box
    hints: str  # its id and classes, which may say what it is for
    name: str  # its first class without digits, so that "bg1" and "bg2" are one name
    start: int
    end: int
    parent: "Block | None"
    index: int = 0  # among its parent's children
    shape: int = 0  # the kinds of element that it is made of, as a set of bits
    children: "list[Block]" = field(default_factory=list)

    @property
    def kind(self) -> tuple[str, str]:
        """Its tag and name. One without a name is told apart by its parent's tag."""
        return self.box.tag, self.name or (f"in {self.parent.box.tag}" if self.parent else "")

    @property
    def siblings(self) -> "list[Block]":
        """Its parent's children, itself included."""
        return self.parent.children if self.parent else [self]


class Run(NamedTuple):
    """The lines of one record, and the block that it was found by."""

    block: Block
    start: int
    end: int


def page_blocks(lines: list[Line]) -> tuple[list[Block], list[Block]]:
    """All blocks in document order, the root first, and the block that owns each line."""
    blocks: list[Block] = []
    owners: list[Block] = []
    known: dict[Box, Block] = {}
    for number, line in enumerate(lines):
        unknown = []
        box: Box | None = line.box
        while box and box not in known:
            unknown.append(box)
            box = box.parent
        parent = known[box] if box else None
        for box in reversed(unknown):
            if parent is None or box.verdict.breaks or box.tag not in _STRAY_WRAPPERS:
                parent = _add_child(parent, box, number)
                blocks.append(parent)
            known[box] = parent
        owners.append(known[line.box])
        owners[-1].end = number + 1

    bits: dict[tuple[str, str], int] = {}
    for block in reversed(blocks):
        block.shape = bits.setdefault(block.kind, 1 << len(bits) % _SHAPE_BITS)
        for child in block.children:
            block.shape |= child.shape
            block.end = max(block.end, child.end)
    return blocks, owners


def _add_child(parent: Block | None, box: Box, start: int) -> Block:
    attr = box.element.attr
    classes = (attr("class") or "")[:_MOST_READ]
    hints = f"{(attr('id') or '')[:_MOST_READ]} {classes}"
    name = _DIGITS.sub("", next(iter(classes.split()), ""))
    block = Block(box, hints, name, start, start, parent)
    if parent:
        block.index = len(parent.children)
        parent.children.append(block)
    return block


def ancestors(blocks: Iterable[Block]) -> set[Block]:
    """All the blocks that hold one of these."""
    found: set[Block] = set()
    for block in blocks:
        while block.parent and block.parent not in found:
            block = block.parent
            found.add(block)
    return found


def likeness(one: int, other: int) -> float:
    """The share of their kinds of element that two shapes have in common."""
    return (one & other).bit_count() / (one | other).bit_count()


def groups(root: Block) -> Iterator[list[Block]]:
    """Every group of two or more similar blocks, outer ones first. Each block is in one at most.

    The children of similar blocks are grouped together, so the cards of a grid form one group
    even if each row has a wrapper.
    """
    waiting = [[root]]
    while waiting:
        group = waiting.pop()
        if len(group) > 1:
            yield group
        # Where each block only wraps one child, the children would make the same records again.
        while all(map(_is_wrapper, group)) and len({b.children[0].kind for b in group}) == 1:
            group = [block.children[0] for block in group]
        waiting += _similar([child for block in group for child in block.children])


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
    same_name = one.name and one.name == other.name
    return likeness(one.shape, other.shape) >= (_ALIKE_IF_SAME_NAME if same_name else _ALIKE)
