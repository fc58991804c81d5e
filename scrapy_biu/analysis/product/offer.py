"""What a page shows around its headline that a shop would: prices, buttons and labelled values."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from math import inf
from operator import attrgetter
from typing import NamedTuple

from scrapy_biu.analysis.blocks import Block, Blocks, ancestors
from scrapy_biu.analysis.declarations import Declarations
from scrapy_biu.analysis.headline import Headline
from scrapy_biu.analysis.phrases import width
from scrapy_biu.analysis.prices import Price, find_prices, has_price, is_named, regular_price
from scrapy_biu.analysis.product.declared import Declared
from scrapy_biu.analysis.vocabulary import phrases
from scrapy_biu.markup.class_names import hint_mask
from scrapy_biu.model import Box, Reading
from scrapy_biu.reading.lines import piece_texts

# The lines that are read, counted from the headline.
_ABOVE, _BELOW = 15, 130  # for prices and buttons
NEAR, FAR = 12, 500  # for labels
_MOST_PRICES, _MOST_EMBEDS = 60, 500
_LONGEST_NOTICE = 70
_BESIDE = 5  # lines between a price and its former one
_LONGEST_PRICE = 12  # characters
_LARGEST_CARD = 14  # lines
_ELSEWHERE = hint_mask("<nav> <footer> teasers footer")
_SIDEBAR = hint_mask("<aside> sidebar")
_LONGEST_LABELLED = 140
_IN_SENTENCE = re.compile(r"[a-z] $")
# A mark or an element's edge parts a label from its value. Before a number, a space will do.
_LABELLED = re.compile(
    r"\.?(?:[\s\u200e\u200f]*+[:：#№]|\t|(?= \S*\d))[\s\u200e\u200f:]*+([^\t|]+)"
)
# How many other characters a line may have beside each kind of phrase. More make it a sentence.
_NOTICES = {"sold_out": 60, "in_stock": 30, "buy": 10}


class Notice(NamedTuple):
    """A button or a short line that says whether the product can be had."""

    meaning: str  # "sold_out", "in_stock" or "buy"
    text: str  # in lower case
    line: int
    box: Box


class Surroundings(NamedTuple):
    """How a line stands to the headline."""

    shared: Block  # the smallest block that holds both
    hints: int  # of the blocks around the line inside that one
    is_teaser: bool  # whether one of those is a card that leads to another page


class Offer:
    """The part of a page that would offer its product, if it has one.

    Attributes:
        top: The index of the headline's line.
        lines: All of the page's lines.
    """

    def __init__(
        self, reading: Reading, declarations: Declarations, headline: Headline, blocks: Blocks
    ) -> None:
        self.declarations, self.headline = declarations, headline
        self.declared = Declared(declarations, headline.text or "")
        self.lines, self._embeds, self.blocks = reading.lines, reading.embeds, blocks
        h1s = (number for number, line in enumerate(self.lines) if line.place.level == 1)
        h1s = (number for number in h1s if self.lines[number].place.kind == "heading")
        self.top = headline.start if headline.lines else next(h1s, 0)
        self._near = range(max(0, self.top - _ABOVE), min(len(self.lines), self.top + _BELOW))
        own = self.blocks.owners[self.top : self.top + 1]
        around = {*own, *ancestors(own)}
        # On a page that has only cards, the first one's title passes for the headline.
        card = min((block.number for block in around if self._is_card(block)), default=inf)
        self._around_top = {block for block in around if block.number < card}
        self._around_main = ancestors(block for block in around if block.box.tag == "main")
        self._known: dict[Block, Surroundings] = {}

    @cached_property
    def prices(self) -> list[Price]:
        """The amounts near the headline. Zero is the total of an empty cart."""
        found = find_prices(self.lines, self._near.start, self._near.stop)
        return [price for price in found if float(price.amount)][:_MOST_PRICES]

    @cached_property
    def candidates(self) -> list[Price]:
        """Those that may be the price: no fee, no teaser's, and none that yields to another."""
        own = (each for each in self.prices if not self.is_elsewhere(each.line))
        return [each for each in own if each.role != "other" and not self._yields(each)]

    def _yields(self, price: Price) -> bool:
        """Whether it is a former price beside a lower one, or a rate beside a price."""
        near = self.beside(price)
        if price.role == "rate":
            return any(each.role in ("price", "former") for each in near)
        return any(each.role == "price" and regular_price(each, [price]) for each in near)

    def beside(self, price: Price) -> list[Price]:
        """The product's amounts in the lines around a price, the nearest first."""
        near = [each for each in self.prices if abs(each.line - price.line) <= _BESIDE]
        near = [each for each in near if not self.is_elsewhere(each.line)]
        return sorted(near, key=lambda each: abs(each.line - price.line))

    @cached_property
    def notices(self) -> list[Notice]:
        """Those near the headline that are not about other products."""
        texts = [
            (self.lines[number].text, number, self.lines[number].box, False)
            for number in self._near
            if len(self.lines[number].text) <= _LONGEST_NOTICE
        ]
        texts += [(_caption(box), number, box, True) for number, box in self.embeds("button input")]
        found = []
        for text, number, box, is_button in texts:
            meaning = _meaning(text.lower(), is_button)
            if meaning and not self.is_elsewhere(max(0, number - is_button)):
                found.append(Notice(meaning, text.lower(), number, box))
        return found

    def embeds(self, tags: str) -> Iterator[tuple[int, Box]]:
        """The images or controls near the headline, each with the index of the next line."""
        first = bisect_left(self._embeds, self._near.start, key=attrgetter("line"))
        for embed in self._embeds[first : first + _MOST_EMBEDS]:
            if embed.line <= self._near.stop and embed.box.tag in tags.split() and self.lines:
                yield embed.line, embed.box

    @property
    def is_named_product(self) -> bool:
        """Whether the headline, or a block close around it, has a name such as "product-title"."""
        pieces = [piece for line in self.lines[self.top : self.top + 1] for piece in line.pieces]
        return any(is_named(piece.box, "goods") for piece in pieces[:3])

    def mentions(self, number: str) -> bool:
        """Whether a number is the value of an input, or ends a line near the headline."""
        inputs = (each.box.element for each in self._embeds if each.box.tag == "input")
        lines = self.lines[self._near.start : self.top + FAR]
        return any(each.attr("value") == number for each in inputs) or any(
            line.text.endswith(number) for line in lines
        )

    def labelled(self, meaning: str, below: int = FAR) -> Iterator[str]:
        """The texts after a label such as "Brand:", in its line or else in the next."""
        for number in range(self._near.start, min(len(self.lines), self.top + below)):
            line = self.lines[number]
            if len(line.text) > _LONGEST_LABELLED or not phrases(meaning).search(line.text.lower()):
                continue
            own = "\t".join(piece_texts(line.pieces))
            text = "\t".join([own, *(each.text for each in self.lines[number + 1 : number + 2])])
            for label in phrases(meaning).finditer(own.lower()):
                value = _LABELLED.match(text, label.end())
                is_in_sentence = _IN_SENTENCE.search(own, 0, label.start())
                if value and not is_in_sentence and not self.is_elsewhere(number):
                    yield value[1].strip()

    def is_elsewhere(self, line: int) -> bool:
        """Whether a line is in a menu, a footer, the site's sidebar or another product's teaser."""
        around = self.surroundings(line)
        # A sidebar inside `main` may well hold the price and the button.
        is_beside = around.hints & _SIDEBAR and around.shared in self._around_main
        return around.is_teaser or bool(is_beside or around.hints & _ELSEWHERE)

    def surroundings(self, line: int) -> Surroundings:
        """How a line stands to the headline."""
        path, block = [], self.blocks.owners[line]
        while block not in self._around_top and block not in self._known and block.parent:
            path.append(block)
            block = block.parent
        around = self._known.get(block) or Surroundings(block, 0, False)
        for block in reversed(path):
            is_teaser = around.is_teaser or self._is_card(block)
            around = Surroundings(around.shared, around.hints | block.markup.hints, is_teaser)
            self._known[block] = around
        return around

    def _is_card(self, block: Block) -> bool:
        """Whether a block and a neighbour of the same kind and make-up each advertise a page."""
        row = block.siblings[max(0, block.index - 1) : block.index + 2]
        twins = (each for each in row if each is not block and _make_up(each) == _make_up(block))
        return self._advertises(block) and any(map(self._advertises, twins))

    def _advertises(self, block: Block) -> bool:
        """Whether a block is small, and has a price and a link with at most that in its line."""
        lines = (
            self.lines[block.start : block.end] if block.end - block.start <= _LARGEST_CARD else []
        )
        return any(
            start == 0
            and (end == len(line.text) or has_price(line.text[end : end + _LONGEST_PRICE]))
            and not href.startswith(("#", "javascript:"))
            for line in lines
            for href, start, end in line.links[:1]
        ) and any(has_price(line.text[:_LONGEST_LABELLED]) for line in lines)


def _make_up(block: Block) -> list[tuple[str, str]]:
    return [each.kind for each in (block, *block.children[-1:])]


def _meaning(text: str, is_button: bool) -> str | None:
    for meaning, room in _NOTICES.items():
        match = phrases(meaning).search(text)
        if match and (is_button or width(text) - width(match[0]) <= room):
            return meaning
    return None


def _caption(control: Box) -> str:
    """What a button says. An input says nothing unless it is one."""
    attr = control.element.attr
    if control.tag == "button":
        text = " ".join(each[:200] for each in islice(control.element.strings, 20))
    elif (attr("type") or "").lower() in ("submit", "button", "image"):
        text = attr("value") or attr("alt") or ""
    else:
        return ""
    return " ".join((text.strip() or attr("aria-label") or attr("title") or "")[:200].split())
