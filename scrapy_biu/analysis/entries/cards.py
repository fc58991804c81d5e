"""A record taken apart: its elements, and the texts in it that may each be a field."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from scrapy_biu import limits
from scrapy_biu.analysis.blocks import Block
from scrapy_biu.analysis.phrases import is_prose
from scrapy_biu.analysis.records.choice import own_lines
from scrapy_biu.analysis.records.groups import Run
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.urls import resolve
from scrapy_biu.model import Box, Line, ancestry
from scrapy_biu.reading.lines import piece_offsets

MAX_PARTS = 65_000

_LINES_AT_AN_END = 20  # A record's fields are among its first or last lines.
_MOST_PIECES = 20
_MOST_LEVELS = 4
_LONGEST_URL = 4000

Slot = tuple[str, ...]  # a place in the template, which the other records have too


class Part(NamedTuple):
    """A line, or the share of it that one element or one run of text has."""

    text: str
    line: int
    box: Box  # the innermost element around it
    slot: Slot


@dataclass
class Card:
    """One record. Its `boxes` include those without text, such as a link around an image."""

    page: Analysis
    run: Run
    lines: list[int]
    parts: list[Part]
    boxes: list[Box] = field(default_factory=list)

    def url(self, href: str | None) -> str | None:
        """The absolute URL of a link or an image, unless it leads to no page."""
        href = (href or "").strip()
        is_usable = href not in ("", "#") and len(href) <= _LONGEST_URL
        is_web = not href.lower().startswith(("mailto:", "tel:", "data:"))
        return resolve(self.page.base_url, href) if is_usable and is_web else None


def read_cards(page: Analysis, runs: list[Run]) -> list[Card]:
    """The card of each record."""
    budget = limits.Budget(MAX_PARTS, "lines and inline elements in its entries")
    cards = []
    for run, lines in zip(runs, own_lines(runs), strict=True):
        ends = dict.fromkeys(lines[:_LINES_AT_AN_END] + lines[-_LINES_AT_AN_END:])
        parts = [part for number in ends for part in _parts(page, number)]
        budget.spend(len(parts))
        cards.append(Card(page, run, lines, parts))
    if cards:
        _deal_boxes(page, cards)
    return cards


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
    for (start, end), box in sorted(innermost.items(), key=lambda each: each[0][0] - each[0][1]):
        text = line.text[start:end]
        if end - start == len(line.text) or box.href or not is_prose(line.text):
            yield Part(text, number, box, (*page.blocks.owners[number].kind, box.tag))


def _deal_boxes(page: Analysis, cards: list[Card]) -> None:
    """Give each card the elements that are in it."""
    card_of = {number: card for card in cards for number in card.lines}
    blocks: dict[Box | None, Block] = {block.box: block for block in page.blocks.all}
    number = 0
    for node in page.reading.nodes:
        if type(node) is Line:
            number += 1
        elif type(node) is Box:
            block = blocks[node] = blocks.get(node) or blocks[node.parent]
            # An element without text goes with the next line of the block that it is in.
            card = card_of.get(min(max(number, block.start), block.end - 1))
            if card and _is_part_of(block, card.run):
                card.boxes.append(node)


def _is_part_of(block: Block, run: Run) -> bool:
    """Whether a block is in a record. One without a wrapper has a share of its parent."""
    has_wrapper = (run.start, run.end) == (run.block.start, run.block.end)
    return run.start <= block.start < block.end <= run.end or not has_wrapper
