"""What stands beside a page's own content: menus, sidebars, footers and teasers of other pages."""

from collections.abc import Collection
from itertools import takewhile

from scrapy_biu.analysis.blocks import Block, upwards
from scrapy_biu.analysis.prices import has_price
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.class_names import hint_mask

LARGEST_CARD = 14  # lines

_LONGEST_PRICE, _LONGEST_CARD_LINE = 12, 140  # characters
_ELSEWHERE = hint_mask("<nav> <footer> teasers footer")
_SIDEBAR = hint_mask("<aside> sidebar")


class Margins:
    """What the markup says of each block, apart from the wrappers of the content.

    A wrapper is often named after what stands beside it, as "content-sidebar-wrap" is.

    Attributes:
        top: The number of the headline's first line.
        outer: The blocks that hold it, from the inside out.
        hints: For each block, its hints and those of the blocks around it, less the wrappers.
    """

    def __init__(self, page: Analysis, wrappers: Collection[Block] | None = None) -> None:
        """By default, the wrappers are the blocks that hold the headline."""
        self._lines, self._owners = page.lines, page.blocks.owners
        self._cards: dict[Block, bool] = {}
        # The search for a headline gives up before the end of a menu with thousands of entries.
        places = enumerate(line.place for line in page.lines)
        h1s = (number for number, place in places if (place.kind, place.level) == ("heading", 1))
        self.top = page.headline.start if page.headline.lines else next(h1s, 0)
        self.outer = [*upwards(self._owners[self.top] if page.lines else None)]
        self._wrappers = set(self.outer if wrappers is None else wrappers)
        self.hints: dict[Block | None, int] = {None: 0}
        for block in page.blocks.all:
            own = 0 if block in self._wrappers else block.markup.hints
            self.hints[block] = self.hints[block.parent] | own

    def is_elsewhere(self, line: int) -> bool:
        """Whether a line is in a menu, a footer, the site's sidebar or another product's card."""
        owner = self._owners[line]
        # A sidebar inside `main` may well hold the price and the button.
        is_beside = self.hints[owner] & _SIDEBAR and self.is_outside_main(line)
        small = takewhile(lambda block: block.end - block.start <= LARGEST_CARD, upwards(owner))
        return bool(is_beside or self.hints[owner] & _ELSEWHERE) or any(map(self._is_card, small))

    def is_outside_main(self, line: int) -> bool:
        """Whether the headline is in a `main` element, and this line is not."""
        main = next((block for block in self.outer if block.box.tag == "main"), None)
        return main is not None and not main.start <= line < main.end

    def _is_card(self, block: Block) -> bool:
        """Whether a block and a neighbour of the same kind and make-up each advertise a page."""
        if block not in self._cards:
            row = block.siblings[max(0, block.index - 1) : block.index + 2]
            twins = [
                each for each in row if each is not block and _make_up(each) == _make_up(block)
            ]
            self._cards[block] = any(map(self._advertises, twins)) and self._advertises(block)
        return self._cards[block]

    def _advertises(self, block: Block) -> bool:
        """Whether a block is small, and has a price and a link with at most that in its line."""
        if block.end - block.start > LARGEST_CARD:
            return False
        lines = self._lines[block.start : block.end]
        return any(
            start == 0
            and (end == len(line.text) or has_price(line.text[end : end + _LONGEST_PRICE]))
            and not href.startswith(("#", "javascript:"))
            for line in lines
            for href, start, end in line.links[:1]
        ) and any(has_price(line.text[:_LONGEST_CARD_LINE]) for line in lines)


def _make_up(block: Block) -> list[tuple[str, str]]:
    return [each.kind for each in (block, *block.children[-1:])]
