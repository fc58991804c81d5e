"""What a page's lines and class names say about where its records are.

Sizes are in UTF-8 bytes, since a Chinese character says about as much as three Latin letters.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from scrapy_biu import limits
from scrapy_biu.analysis.blocks import Block, ancestors
from scrapy_biu.analysis.dates import first_mention
from scrapy_biu.analysis.prices import has_price
from scrapy_biu.analysis.records.groups import Run
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.class_names import hint_mask, is_profile_link
from scrapy_biu.model import Line

MAX_FIELD_LINES = 50_000

_LONGEST_BYLINE = 160
_SHORTEST_PROSE = 100
_SHORTEST_TITLE = 12
_LONGEST_WORDING = 100
# A record's own date, price or title is among its first or last few fields, with little prose
# between it and that end.
_FIELDS_AT_AN_END = 6
_PROSE_BESIDE_A_FIELD = 400

_NO_DIGITS = str.maketrans("", "", "0123456789")
_SENTENCE = re.compile(r"[a-z]{3}[.!?]$|[。！？；]$")

_BYLINE = hint_mask("author user date")
_MARGIN = hint_mask("<nav> <aside> <footer> nav footer sidebar teasers consent trail facets")
_LANDMARKS = {"nav", "aside", "footer", "navigation", "complementary", "contentinfo"}

FieldType = Literal["byline", "price", "title"]


class Field(NamedTuple):
    """A line of a sort that a template repeats in every record: a byline, a price or a title.

    A byline is a short line with a date or an author, and a title is a link to another page.
    """

    type: FieldType
    kind: tuple[str, str]  # of the block that owns the line


class Tally:
    """Prefix sums of a number for each line. Call it for the sum over a range of lines."""

    def __init__(self, values: Iterable[int]) -> None:
        self._sums = [0, *accumulate(values)]

    def __call__(self, start: int = 0, end: int = -1) -> int:
        return self._sums[end] - self._sums[start]


class Evidence:
    """The measurements of one page, which must have a line.

    Attributes:
        page, blocks: The page and its blocks. `owners` has the block that owns each line.
        margins: The blocks in a menu, a sidebar, a footer or the like.
        headline: The number of the line that heads the content, or 0.
        size, plain: The size of all text, and of the text outside links.
        prose: The size of the running text outside the margins.
        counts: The number of bylines, prices, images and so on, by name.
    """

    def __init__(self, page: Analysis) -> None:
        lines = page.lines
        self.page, self.blocks, self.owners = page, page.blocks, page.blocks.owners
        sizes = [len(line.text.encode()) for line in lines]
        plain = [size - _linked_size(line) for line, size in zip(lines, sizes, strict=True)]
        self.size, self.plain = Tally(sizes), Tally(plain)
        self.headline = page.headline.start
        self.margins = self._margins()
        self.prose = Tally(
            size if size >= _SHORTEST_PROSE and owner not in self.margins else 0
            for owner, size in zip(self.owners, plain, strict=True)
        )
        types = _all_field_types(page, sizes, plain)
        self.counts = {name: Tally(each) for name, each in _line_counts(page, types).items()}
        self._field_lines = [number for number, found in enumerate(types) if found]
        self._types = types

    def fields(self, start: int, end: int) -> list[Field]:
        """The different fields near the two ends of a run of lines."""
        low, high = bisect_left(self._field_lines, start), bisect_left(self._field_lines, end)
        first = self._field_lines[low : min(low + _FIELDS_AT_AN_END, high)]
        last = self._field_lines[max(low + _FIELDS_AT_AN_END, high - _FIELDS_AT_AN_END) : high]
        found = (
            Field(type_, self.owners[number].kind)
            for number in first + last
            if min(self.prose(start, number), self.prose(number + 1, end)) < _PROSE_BESIDE_A_FIELD
            for type_ in self._types[number]
        )
        return list(dict.fromkeys(found))

    def has_byline(self, start: int, end: int) -> bool:
        """Whether a run of lines has a date or an author near one of its ends."""
        return any(field.type == "byline" for field in self.fields(start, end))

    def are_posts(self, runs: list[Run]) -> bool:
        """Whether these are people's own words, unlike teasers, which are mostly links."""
        size = sum(self.size(run.start, run.end) for run in runs)
        return sum(self.plain(run.start, run.end) for run in runs) >= 0.6 * size

    def is_beside_content(self, runs: list[Run]) -> bool:
        """Whether a series is in a sidebar, a footer or a menu, on a page that has more to it."""
        around = ancestors([runs[0].block]) & ancestors([runs[-1].block])
        margins = [block.box for block in around & self.margins]
        is_landmark = any({box.tag, box.element.attr("role")} & _LANDMARKS for box in margins)
        # A class such as "content-sidebar-wrap" or "margin-bottom" proves nothing by itself.
        apart = ancestors([self.owners[self.headline]]) - around
        is_outside_main = bool(margins) and any(block.box.tag == "main" for block in apart)
        return (is_landmark or is_outside_main) and any(
            owner not in self.margins for owner in self.owners[self.headline + 1 :]
        )

    def _margins(self) -> set[Block]:
        found: set[Block] = set()
        for block in self.blocks.all:
            # A wrapper of the content is often named after what stands beside it.
            is_wrapper = (
                self.plain(block.start, block.end) > self.plain() / 2
                or block.start < self.headline < block.end
            ) and block.box.tag != "nav"
            if block.parent in found or (not is_wrapper and block.markup.hints & _MARGIN):
                found.add(block)
        return found


def _line_counts(page: Analysis, types: list[tuple[FieldType, ...]]) -> dict[str, Iterable[int]]:
    """What each line has, of the things that tell a record from a paragraph or a menu's entry."""
    lines = page.lines
    targets = [line.links[0][0].partition("#")[0] if line.links else "" for line in lines]
    images = Counter(embed.line for embed in page.reading.embeds if embed.box.tag == "img")
    # A template repeats its own words, such as "Reply" or "Posts: 12", in any language.
    wordings = [line.text[:_LONGEST_WORDING].translate(_NO_DIGITS) for line in lines]
    times_said = Counter(wordings)
    return {
        "bylines": ["byline" in found for found in types],
        "prices": ["price" in found for found in types],
        "titles": ["title" in found for found in types],
        "targets": [bool(one) and one != before for before, one in pairwise(["", *targets])],
        "images": [images[number] for number in range(len(lines))],
        "headings": [line.place.kind == "heading" for line in lines],
        "code": [line.place.kind == "code" for line in lines],
        "stock lines": [times_said[wording] > 2 for wording in wordings],
    }


def _linked_size(line: Line) -> int:
    return sum(len(line.text[start:end].encode()) for _, start, end in line.links)


def _all_field_types(
    page: Analysis, sizes: list[int], plain: list[int]
) -> list[tuple[FieldType, ...]]:
    budget = limits.Budget(MAX_FIELD_LINES, "lines with a date, a price or a linked title")
    found = []
    for measured in zip(page.lines, page.blocks.owners, sizes, plain, strict=True):
        types = _field_types(*measured, page.declarations.language)
        budget.spend(bool(types))
        found.append(types)
    return found


def _field_types(
    line: Line, owner: Block, size: int, plain: int, language: str | None
) -> tuple[FieldType, ...]:
    found: list[FieldType] = []
    if plain <= _LONGEST_BYLINE and line.place.kind != "code":
        # A long title has its date before or after it.
        ends = line.text if size <= _LONGEST_BYLINE else f"{line.text[:80]} {line.text[-80:]}"
        if not _SENTENCE.search(line.text[-4:]):
            if _names_author(line, owner) or first_mention(ends, language) is not None:
                found.append("byline")
            if has_price(ends):
                found.append("price")
    shortest = 1 if line.place.kind == "heading" else _SHORTEST_TITLE
    if size - plain >= max(plain, shortest) and not line.links[0][0].startswith("#"):
        found.append("title")
    return tuple(found)


def _names_author(line: Line, owner: Block) -> bool:
    """Whether a line is marked as a byline. Many forums leave a post's date to a script."""
    return bool(owner.markup.hints & _BYLINE or (line.links and is_profile_link(line.links[0][0])))
