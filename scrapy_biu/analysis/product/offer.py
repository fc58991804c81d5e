"""What a page shows around its headline that a shop would: prices, buttons and labelled values."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from scrapy_biu.analysis.margins import Margins
from scrapy_biu.analysis.phrases import width
from scrapy_biu.analysis.prices import Price, find_prices, regular_price
from scrapy_biu.analysis.product.declared import Declared
from scrapy_biu.analysis.shared import Analysis, once_per_page
from scrapy_biu.analysis.vocabulary import phrases
from scrapy_biu.model import Box
from scrapy_biu.reading.lines import piece_texts

# The lines that are read, counted from the headline.
_ABOVE, _BELOW = 15, 130  # for prices and buttons
NEAR, FAR = 12, 500  # for labels
_MOST_PRICES, _MOST_EMBEDS = 60, 500
_LONGEST_NOTICE = 70
_BESIDE = 5  # lines between a price and its former one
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


class Offer:
    """The part of a page that would offer its product, if it has one.

    Attributes:
        top: The index of the headline's line.
        lines, owners: All of the page's lines, and the block that owns each.
        amounts, embeds: The amounts of money, and the images and controls, near the headline.
    """

    def __init__(self, page: Analysis) -> None:
        self.lines, self.owners, self._embeds = page.lines, page.blocks.owners, page.reading.embeds
        self.declared = Declared(page.declarations, page.headline.text or "")
        self.margins = Margins(page)
        self.top, self._headline = self.margins.top, page.headline.lines
        self._near = range(max(0, self.top - _ABOVE), min(len(self.lines), self.top + _BELOW))
        embeds = (each for each in self._embeds if self._near.start <= each.line <= self._near.stop)
        self.embeds = [*islice(embeds, _MOST_EMBEDS)] if self.lines else []
        found = find_prices(self.lines, self._near.start, self._near.stop)
        # Zero is the total of an empty cart.
        self.amounts = [price for price in found if float(price.amount)][:_MOST_PRICES]
        self._own = [price for price in self.amounts if not self.margins.is_elsewhere(price.line)]

    @cached_property
    def candidates(self) -> list[Price]:
        """The amounts that may be the price: no fee, no teaser's, none that yields to another."""
        return [each for each in self._own if each.role != "other" and not self._yields(each)]

    def _yields(self, price: Price) -> bool:
        """Whether it is a former price beside a lower one, or a rate or a name beside a price."""
        near = self.beside(price)
        if price.line in self._headline and self._is_in_name(price):
            return any(each.role == "price" and each.line not in self._headline for each in near)
        if price.role == "rate":
            return any(each.role in ("price", "former") for each in near)
        return any(each.role == "price" and regular_price(each, [price]) for each in near)

    def _is_in_name(self, price: Price) -> bool:
        """Whether an amount shares its element with words, as in "$50 Gift Card"."""
        return price.box is self.lines[price.line].pieces[0].box

    def beside(self, price: Price) -> list[Price]:
        """The product's amounts in the lines around a price, the nearest first."""
        near = [each for each in self._own if abs(each.line - price.line) <= _BESIDE]
        return sorted(near, key=lambda each: abs(each.line - price.line))

    @cached_property
    def notices(self) -> list[Notice]:
        """Those near the headline that are not about other products."""
        texts = [
            (self.lines[number].text, number, self.lines[number].box, False)
            for number in self._near
            if len(self.lines[number].text) <= _LONGEST_NOTICE
        ]
        texts += [(_caption(each.box), each.line, each.box, True) for each in self.embeds]
        found = []
        for text, number, box, is_button in texts:
            meaning = _meaning(text.lower(), is_button)
            if meaning and not self.margins.is_elsewhere(max(0, number - is_button)):
                found.append(Notice(meaning, text.lower(), number, box))
        return found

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
                if value and not is_in_sentence and not self.margins.is_elsewhere(number):
                    yield value[1].strip()


@once_per_page
def page_offer(page: Analysis) -> Offer:
    """The prices, buttons and declarations with which the page may offer a product."""
    return Offer(page)


def _meaning(text: str, is_button: bool) -> str | None:
    for meaning, room in _NOTICES.items():
        match = phrases(meaning).search(text)
        if match and (is_button or width(text) - width(match[0]) <= room):
            return meaning
    return None


def _caption(control: Box) -> str:
    """What a button says. An input or an image says nothing unless it is one."""
    attr = control.element.attr
    if control.tag == "button":
        text = " ".join(each[:200] for each in islice(control.element.strings, 20))
    elif (attr("type") or "").lower() in ("submit", "button", "image"):
        text = attr("value") or attr("alt") or ""
    else:
        return ""
    return " ".join((text.strip() or attr("aria-label") or attr("title") or "")[:200].split())
