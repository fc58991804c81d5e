"""What a page's lines and class names say about where its records are.

Sizes are in UTF-8 bytes, since a Chinese character says about as much as three Latin letters.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from scrapy_biu import limits
from scrapy_biu.analysis.blocks import Block
from scrapy_biu.analysis.dates import first_mention
from scrapy_biu.analysis.margins import Margins
from scrapy_biu.analysis.prices import has_price
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.class_names import hint_mask, is_profile_link
from scrapy_biu.model import Line

MAX_FIELD_LINES = 50_000

_LONGEST_BYLINE = 160
_SHORTEST_PROSE = 100
_SHORTEST_TITLE = 12
_LONGEST_WORDING = 100
_FIELDS_AT_AN_END = 6  # A record's own date, price or title is among its first or last few.

_DIGITS = re.compile("[0-9]+")
_SENTENCE = re.compile(r"[a-z]{3}[.!?]$|[。！？；]$")

_BYLINE = hint_mask("author user date")
_MARGIN = hint_mask("<nav> <aside> <footer> nav footer sidebar teasers consent trail facets")


class Run(NamedTuple):
    """The lines of one record, and the block that it was found by."""

    block: Block
    start: int
    end: int

    @classmethod
    def of(cls, block: Block) -> "Run":
        """The record that is just this block."""
        return cls(block, block.start, block.end)


class Field(NamedTuple):
    """A line of a sort that a template repeats in every record.

    A byline is a short line with a date or an author, and a title is a link to another page.
    """

    type: str  # "byline", "price" or "title"
    kind: tuple[str, str]  # of the block that owns the line


class Tally:
    """Prefix sums of a number for each line. Call it for the sum over a range of lines."""

    def __init__(self, values: Iterable[int]) -> None:
        self._sums = [0, *accumulate(values)]

    def __call__(self, start: int = 0, end: int = -1) -> int:
        return self._sums[end] - self._sums[start]

    def of(self, part: Run | Block) -> int:
        """The sum over the lines of a record or a block."""
        return self._sums[part.end] - self._sums[part.start]


class Evidence:
    """The measurements of one page, which must have a line.

    Attributes:
        page, blocks, owners: The page, all its blocks, and the one that owns each line.
        headline: The number of the line that heads the content, or 0.
        size, plain: The size of all text, and of the text outside links.
        in_margin: The blocks in a menu, a sidebar, a footer or the like.
        prose: The size of the running text outside those.
        counts: The number of bylines, prices, images and so on, by name.
    """

    def __init__(self, page: Analysis) -> None:
        self.page, self.blocks, self.owners = page, page.blocks.all, page.blocks.owners
        self.headline = page.headline.start
        sizes = [len(line.text.encode()) for line in page.lines]
        plain = [size - _linked_size(line) for line, size in zip(page.lines, sizes, strict=True)]
        self.size, self.plain = Tally(sizes), Tally(plain)
        self.margins = Margins(page, self._wrappers())
        self.in_margin = {block for block, hints in self.margins.hints.items() if hints & _MARGIN}
        self.prose = Tally(
            size if size >= _SHORTEST_PROSE and owner not in self.in_margin else 0
            for owner, size in zip(self.owners, plain, strict=True)
        )
        self._fields = _line_fields(page, sizes, plain)
        self._field_lines = [number for number, found in enumerate(self._fields) if found]
        self.counts = {name: Tally(each) for name, each in self._line_counts()}

    def fields(self, part: Run | Block) -> list[Field]:
        """The different fields near the two ends of a record or a block."""
        low = bisect_left(self._field_lines, part.start)
        high = bisect_left(self._field_lines, part.end)
        first = self._field_lines[low : min(low + _FIELDS_AT_AN_END, high)]
        last = self._field_lines[max(low + _FIELDS_AT_AN_END, high - _FIELDS_AT_AN_END) : high]
        return list({field: None for number in first + last for field in self._fields[number]})

    def field_types(self, part: Run | Block) -> set[str]:
        """The types of those fields."""
        return {field.type for field in self.fields(part)}

    def _wrappers(self) -> list[Block]:
        """The blocks that have most of the page's text, or the headline with something above it."""
        half = self.plain() / 2
        return [
            block
            for block in self.blocks
            if self.plain.of(block) > half or block.start < self.headline < block.end
            if block.box.tag != "nav"
        ]

    def _line_counts(self) -> Iterator[tuple[str, Iterable[int]]]:
        """What each line has, of the things that tell a record from a paragraph or a menu item."""
        lines, embeds = self.page.lines, self.page.reading.embeds
        types = [[field.type for field in found] for found in self._fields]
        for name in ("byline", "price", "title"):
            yield f"{name}s", [name in found for found in types]
        targets = [line.links[0][0].partition("#")[0] if line.links else "" for line in lines]
        yield "targets", [bool(one) and one != before for before, one in pairwise(["", *targets])]
        images = Counter(embed.line for embed in embeds if embed.box.tag == "img")
        yield "images", [images.get(number, 0) for number in range(len(lines))]
        yield "headings", [line.place.kind == "heading" for line in lines]
        yield "code", [line.place.kind == "code" for line in lines]
        # A template repeats its own words, such as "Reply" or "Posts: 12", in any language.
        wordings = [_DIGITS.sub("", line.text[:_LONGEST_WORDING]) for line in lines]
        times_said = Counter(wordings)
        yield "stock lines", [times_said[wording] > 2 for wording in wordings]


def _linked_size(line: Line) -> int:
    return sum([len(line.text[start:end].encode()) for _, start, end in line.links])


def _line_fields(page: Analysis, sizes: list[int], plain: list[int]) -> list[list[Field]]:
    """The fields that each line is."""
    budget = limits.Budget(MAX_FIELD_LINES, "lines with a date, a price or a linked title")
    found, language = [], page.declarations.language
    for line, owner, size, unlinked in zip(
        page.lines, page.blocks.owners, sizes, plain, strict=True
    ):
        href = line.links[0][0] if line.links else ""
        types = []
        is_short = unlinked <= _LONGEST_BYLINE and line.place.kind != "code"
        is_in_nav = line.place.asides and any(box.tag == "nav" for box in line.place.asides)
        if is_short and not is_in_nav and not _SENTENCE.search(line.text[-4:]):
            # A long title has its date before or after it.
            ends = line.text if size <= _LONGEST_BYLINE else f"{line.text[:80]} {line.text[-80:]}"
            # Many forums leave a post's date to a script, but name its author.
            names_author = owner.markup.hints & _BYLINE or (href and is_profile_link(href))
            if names_author or first_mention(ends, language) is not None:
                types.append("byline")
            if has_price(ends):
                types.append("price")
        shortest = 1 if line.place.kind == "heading" else _SHORTEST_TITLE
        if size - unlinked >= max(unlinked, shortest) and not href.startswith("#"):
            types.append("title")
        budget.spend(bool(types))
        found.append([Field(each, owner.kind) for each in types])
    return found
