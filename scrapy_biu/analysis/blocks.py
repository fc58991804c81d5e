"""The page as a tree of the elements that hold lines, with what their names say."""

import string
from collections.abc import Iterable, Iterator

from msgspec import Struct

from scrapy_biu.analysis.phrases import squeezed
from scrapy_biu.markup import tags
from scrapy_biu.markup.class_names import MAX_NAME, element_names, hint_mask, markup_hints
from scrapy_biu.model import Box, Line

# Repair wraps these around whatever follows an unclosed one, so they are no part of a template.
_STRAY_WRAPPERS = tags.FORMATTING - {"a"}
_NO_DIGITS = str.maketrans("", "", string.digits)
_FEWEST_GENERATED_IDS = 3  # Fewer may well be written by hand, like "comments" and "related".


class Markup(Struct, gc=False):
    """A tag with its names. A page has far fewer than it has elements, so each is read once."""

    number: int  # in `Blocks.markups`
    tag: str
    names: str  # its classes, id, role and the like
    look: str  # its classes without digits, so that "row bg1" and "row bg2" look alike
    name: str  # the first of those
    hints: int


class Block(Struct, eq=False):
    """An element that holds the lines from `start` up to `end`."""

    number: int  # in `Blocks.all`
    box: Box
    markup: Markup
    parent: "Block | None"
    index: int  # among its parent's children
    start: int
    end: int
    children: "list[Block]" = []
    shape: int = 0  # the kinds of element in it, as a set of bits, once records are looked for

    @property
    def kind(self) -> tuple[str, str]:
        """Its tag and name. One without a name is told apart by its parent's tag."""
        return self.box.tag, self.markup.name or (
            f"in {self.parent.box.tag}" if self.parent else ""
        )

    @property
    def siblings(self) -> "list[Block]":
        """Its parent's children, itself included."""
        return self.parent.children if self.parent else [self]


class Blocks:
    """The blocks of a page. Keep this object for as long as you use any of them.

    Attributes:
        all: The blocks in document order, the root first.
        owners: The block that owns each line.
        markups: The distinct markups that they have.
    """

    def __init__(self, lines: list[Line]) -> None:
        self.all: list[Block] = []
        self.owners: list[Block] = []
        self.markups: dict[tuple[str, str, str], Markup] = {}
        known: dict[Box | None, Block] = {}
        unknown: list[Box] = []
        for number, line in enumerate(lines):
            box: Box | None = line.box
            while box is not None and box not in known:
                unknown.append(box)
                box = box.parent
            block = known.get(box)
            while unknown:
                box = unknown.pop()
                if block is None or box.verdict.breaks or box.tag not in _STRAY_WRAPPERS:
                    classes, others = element_names(box)
                    markup = self._markup(box.tag, classes, others)
                    siblings = block.children if block else []
                    block = Block(len(self.all), box, markup, block, len(siblings), number, number)
                    siblings.append(block)
                    self.all.append(block)
                known[box] = block
            assert block
            block.end = number + 1
            self.owners.append(block)
        for block in reversed(self.all):
            if block.parent and block.end > block.parent.end:
                block.parent.end = block.end
        self._ignore_generated_ids(lines)

    def __del__(self) -> None:
        # Parents and children refer to each other, which would keep the page until a collection.
        for block in self.all:
            block.children.clear()

    def _markup(self, tag: str, classes: str, others: str) -> Markup:
        markup = self.markups.get((tag, classes, others))
        if markup is None:
            # Numbers, "odd" and "even" only tell apart the rows of one template.
            look = classes.translate(_NO_DIGITS).replace("odd", "").replace("even", "").strip()
            hints = markup_hints(tag, classes, others)
            name = look.partition(" ")[0]
            markup = Markup(len(self.markups), tag, classes + others, look, name, hints)
            self.markups[tag, classes, others] = markup
        return markup

    def _ignore_generated_ids(self, lines: list[Line]) -> None:
        """Ids that are made from headings name a subject: a section about cookies is no banner."""
        found = [
            (block, name)
            for block in self.all
            if lines[block.start].place.heading
            and (name := block.box.element.attr("id"))
            and _letters(name) == _letters(lines[block.start].text)
        ]
        if len(found) >= _FEWEST_GENERATED_IDS:
            for block, name in found:
                classes, others = element_names(block.box)
                others = others.replace(f" {name[:MAX_NAME]}", "", 1)
                block.markup = self._markup(block.box.tag, classes, others)


def upwards(block: Block | None) -> Iterator[Block]:
    """A block and those around it, from the inside out."""
    while block:
        yield block
        block = block.parent


def ancestors(blocks: Iterable[Block]) -> set[Block]:
    """All the blocks that hold one of these."""
    found: set[Block] = set()
    for block in blocks:
        while block.parent and block.parent not in found:
            block = block.parent
            found.add(block)
    return found


def is_within(block: Block, hints: str) -> bool:
    """Whether a block, or one around it, has any of some hints."""
    return any(each.markup.hints & hint_mask(hints) for each in upwards(block))


def _letters(text: str) -> str:
    return squeezed(text[:MAX_NAME]).translate(_NO_DIGITS)
