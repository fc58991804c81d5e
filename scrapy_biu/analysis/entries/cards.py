"""A record taken apart: its elements, and the texts in it that may each be a field."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from scrapy_biu import limits
from scrapy_biu.analysis.blocks import Block, ancestors
from scrapy_biu.analysis.phrases import is_prose
from scrapy_biu.analysis.records import main_series, own_lines
from scrapy_biu.analysis.records.evidence import Run
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.class_names import is_profile_link
from scrapy_biu.markup.urls import resolve
from scrapy_biu.model import Box, SourceElement, ancestry
from scrapy_biu.reading.lines import piece_offsets

MAX_PARTS = 65_000

_LINES_AT_AN_END = 20  # A record's fields are among its first or last lines.
_MOST_PIECES = 20
_MOST_LEVELS = 4
_LONGEST_URL = 4000
_DEEPEST_IMAGE = 20  # levels of elements without text
# The elements whose attributes may hold a field.
_TELLING = "a,[title],[alt],[aria-label],[style],[datetime],[data-time],[data-timestamp]"

Slot = tuple[str, ...]  # a place in the template, which the other records have too


class Part(NamedTuple):
    """A line, or the share of it that one element or one run of text has."""

    text: str
    line: int
    box: Box  # the innermost element around it
    slot: Slot


@dataclass
class Card:
    """One record. Its `elements` include those without text, such as a link that covers it."""

    page: Analysis
    run: Run
    lines: list[int]
    parts: list[Part]
    url: Callable[[str | None], str | None]  # makes a link absolute, unless it leads to no page
    elements: list[SourceElement] = field(default_factory=list)
    images: list[Box] = field(default_factory=list)
    links: dict[str, int] = field(default_factory=dict)  # how many it has to each URL of its own
    title: Part | None = None


def read_cards(page: Analysis) -> list[Card]:
    """The card of each record."""
    budget = limits.Budget(MAX_PARTS, "lines and inline elements in its entries")
    runs, url = main_series(page), cache(partial(_url, page.base_url))
    cards = []
    for run, lines in zip(runs, own_lines(runs), strict=True):
        ends = dict.fromkeys(lines[:_LINES_AT_AN_END] + lines[-_LINES_AT_AN_END:])
        parts = [part for number in ends for part in _parts(page, number)]
        budget.spend(len(parts))
        cards.append(Card(page, run, lines, parts, url))
    if cards:
        _deal_elements(page, cards)
        _deal_links(cards)
    return cards


def _url(base: str, href: str | None) -> str | None:
    href = (href or "").strip()
    is_usable = href not in ("", "#") and len(href) <= _LONGEST_URL
    is_web = not href.lower().startswith(("mailto:", "tel:", "data:"))
    return resolve(base, href) if is_usable and is_web else None


def _parts(page: Analysis, number: int) -> Iterator[Part]:
    """The distinct parts of a line, the longer ones first. Of prose, only its links are parts."""
    line = page.lines[number]
    ranges: dict[Box, tuple[int, int]] = {}
    innermost: dict[tuple[int, int], Box] = {}
    if 1 < len(line.pieces) <= _MOST_PIECES and line.place.kind != "code":
        for piece, (start, end) in zip(line.pieces, piece_offsets(line), strict=True):
            if start < end:
                innermost[start, end] = piece.box
                for box in islice(ancestry(piece.box, [line.box]), _MOST_LEVELS):
                    ranges[box] = (ranges.get(box, (start, end))[0], end)
    for box, span in ranges.items():
        innermost.setdefault(span, box)
    innermost.setdefault(
        (0, len(line.text)), line.pieces[0].box if len(line.pieces) == 1 else line.box
    )
    has_fields = not is_prose(line.text)
    for (start, end), box in sorted(innermost.items(), key=lambda each: each[0][0] - each[0][1]):
        text = line.text[start:end]
        if end - start == len(line.text) or box.href or has_fields:
            yield Part(text, number, box, (*page.blocks.owners[number].kind, box.tag))


def _deal_elements(page: Analysis, cards: list[Card]) -> None:
    """Give each card the elements and images that are in it, and not in a reply to it."""
    card_of = {number: card for card in cards for number in card.lines}
    holders = ancestors(card.run.block for card in cards)
    for block in page.blocks.all:
        if block.parent in holders and (card := card_of.get(block.start)):
            inside = () if block in holders else block.box.element.select(_TELLING)
            card.elements += [block.box.element, *inside]
    blocks = {block.box: block for block in page.blocks.all}
    for image in (embed for embed in page.reading.embeds if embed.box.tag == "img"):
        around = islice(ancestry(image.box), _DEEPEST_IMAGE)
        if outer := next(filter(None, map(blocks.get, around)), None):
            # An image goes with the next line of the block that it is in.
            card = card_of.get(min(max(image.line, outer.start), outer.end - 1))
            if card and _is_part_of(outer, card.run):
                card.images.append(image.box)


def _is_part_of(block: Block, run: Run) -> bool:
    """Whether a block is in a record. One without a wrapper has a share of its parent."""
    return run.start <= block.start < block.end <= run.end or run != Run.of(run.block)


def _deal_links(cards: list[Card]) -> None:
    """Give each card its own links: none to an author's page, or that many other cards have."""
    found = []
    for card in cards:
        hrefs = [each.attr("href") or "" for each in card.elements if each.tag == "a"]
        # In a record without a wrapper, a link may be in none of its elements.
        hrefs = hrefs or [part.box.href or "" for part in card.parts]
        found.append(Counter(card.url(href) for href in hrefs if not is_profile_link(href)))
    linked = Counter(url for urls in found for url in urls)
    for card, urls in zip(cards, found, strict=True):
        card.links = {url: n for url, n in urls.items() if url and is_rare(linked[url], cards)}


def is_rare(count: int, cards: list[Card]) -> bool:
    """Whether so many cards are few. What more have is the template's, such as "Add to cart"."""
    return count <= max(1, len(cards) / 3)
