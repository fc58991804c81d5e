"""What a page's lines and class names say about where its records are.

Sizes are in UTF-8 bytes, since a Chinese character says about as much as three Latin letters.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import Literal, NamedTuple

from scrapy_biu import limits
from scrapy_biu.analysis.metadata.headline import find_headline
from scrapy_biu.analysis.metadata.structured import StructuredData
from scrapy_biu.analysis.metadata.titles import find_site
from scrapy_biu.analysis.metadata.wording import agreement, words
from scrapy_biu.analysis.series.blocks import Block, Run, ancestors, page_blocks
from scrapy_biu.markup import tags
from scrapy_biu.model import Line, Reading

MAX_FIELD_LINES = 50_000

_LONGEST_BYLINE = 160
_SHORTEST_PROSE = 100
_SHORTEST_TITLE = 12
_LONGEST_URL = 300
# A record's own date, price or title is among its first or last few fields, with little prose
# between it and that end.
_FIELDS_AT_AN_END = 6
_PROSE_BESIDE_A_FIELD = 400

_MONTH = (
    r"(?:jan(?:uary?|vier)?|feb(?:ruary?)?|f[eé]v(?:rier)?|m[aä]r(?:ch|z|s)?|a[pv]r(?:il)?|ma[yi]"
    r"|jun[ei]?|juin|jul[yi]?|juil(?:let)?|aug(?:ust)?|août|sept?(?:ember|embre)?"
    r"|o[ck]t(?:ober|obre)?|nov(?:ember|embre)?|d[eé][cz](?:ember|embre)?)\b\.?"
)
_DATE = re.compile(
    rf"""(?<![\d.])(?: (?:19|20)\d\d[-/.年]\ ?\d\d?(?!\d) | \d\d?[-/.]\d\d?[-/.]\d\d | \d\d?:\d\d
        | [01]\d[-/][0-3]\d(?!\d) | \d\d?月\d | \d\d?(?:\.|st|nd|rd|th)?[ -]{_MONTH}
        | \d+\ ?(?:秒|分钟|小时|天|周|个月|年)前 | \d\d?(?:[hdwy]|mo|\ yr)\b )
    | \b{_MONTH}\ '?\d | \bago\b | \b(?:vor|il\ y\ a|hace)\ \d | \byesterday\b | 昨天 | 前天""",
    re.VERBOSE | re.IGNORECASE,
)
_PRICE = re.compile(
    r"(?:[$€£¥￥₹₩₽]|\b(?:USD|EUR|GBP|CHF|RMB|Rs\.?)) ?\d"
    r"|\d ?(?:[$€£₽円]|万?元|(?:USD|EUR|kr|zł)\b)"
)
_SENTENCE = re.compile(r"[a-z]{3}[.!?]$|[。！？；]$")

# Words in the class or id of an element.
_NAMES_BYLINE = re.compile(r"author|user|byline|(?<![a-z])(?:date|time)(?!line)", re.IGNORECASE)
_NAMES_MARGIN = re.compile(
    r"""(?<![a-z])(?<!has-)(?<!with-)(?<!no-)(?: (?:mega|sub|main|top)?(?:nav|menu) | foot(?!b)
    | sidebar | related | similar | recommend | cookie | consent | facet | breadcrumb)""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMES_THREAD = re.compile(r"question|topic|thread|discussion|forum|bbs", re.IGNORECASE)
_PROFILE_URL = re.compile(r"/(?:u|users?|members?|profiles?|people)[/.]|[?&-]uid\b|viewprofile")
_MARGIN_ROLES = {"navigation", "menu", "menubar", "complementary", "contentinfo", "dialog"}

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
        blocks, owners: All blocks, and the one that owns each line.
        margins: The blocks in a menu, a sidebar, a footer or the like.
        headline: The number of the line that heads the content, or 0.
        is_article, is_product: Whether structured data says that the page is about one.
        size, plain: The size of all text, and of the text outside links.
        prose: The size of the running text outside the margins.
        titles: The number of titles. A link around several lines is one.
    """

    def __init__(self, reading: Reading) -> None:
        lines = reading.lines
        self.blocks, self.owners = page_blocks(lines)
        sizes = [len(line.text.encode()) for line in lines]
        plain = [size - _linked_size(line) for line, size in zip(lines, sizes, strict=True)]
        self.size, self.plain = Tally(sizes), Tally(plain)
        data = StructuredData(reading)
        self.headline = _headline(reading, data)
        self.is_article = data.is_article
        self.is_product = _names_product(lines[self.headline], data)
        self.margins = self._margins()
        self.prose = Tally(
            size if size >= _SHORTEST_PROSE and owner not in self.margins else 0
            for owner, size in zip(self.owners, plain, strict=True)
        )
        types = _all_field_types(lines, self.owners, sizes, plain)
        targets = [line.links[0][0] if line.links else None for line in lines]
        self.titles = Tally(
            "title" in found and target != previous
            for found, target, previous in zip(types, targets, [None, *targets], strict=False)
        )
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

    def _margins(self) -> set[Block]:
        found: set[Block] = set()
        for block in self.blocks:
            # A wrapper of the content is often named after what stands beside it.
            is_wrapper = (
                self.plain(block.start, block.end) > self.plain() / 2
                or block.start < self.headline < block.end
            ) and block.box.tag != "nav"
            if block.parent in found or (not is_wrapper and _is_margin(block)):
                found.add(block)
        return found


def is_in_thread(block: Block) -> bool:
    """Whether the names of a block or of those around it speak of a forum."""
    return any(_NAMES_THREAD.search(above.hints) for above in [block, *ancestors([block])])


def _linked_size(line: Line) -> int:
    return sum(len(line.text[start:end].encode()) for _, start, end in line.links)


def _all_field_types(
    lines: list[Line], owners: list[Block], sizes: list[int], plain: list[int]
) -> list[tuple[FieldType, ...]]:
    budget = limits.Budget(MAX_FIELD_LINES, "lines with a date, a price or a linked title")
    found = []
    for types in map(_field_types, lines, owners, sizes, plain):
        budget.spend(bool(types))
        found.append(types)
    return found


def _field_types(line: Line, owner: Block, size: int, plain: int) -> tuple[FieldType, ...]:
    found: list[FieldType] = []
    if plain <= _LONGEST_BYLINE and line.place.kind != "code":
        # A long title has its date before or after it.
        ends = line.text if size <= _LONGEST_BYLINE else f"{line.text[:80]} {line.text[-80:]}"
        if not _SENTENCE.search(line.text[-4:]):
            if _DATE.search(ends) or _names_author(line, owner):
                found.append("byline")
            if _PRICE.search(ends):
                found.append("price")
    shortest = 1 if line.place.kind == "heading" else _SHORTEST_TITLE
    if size - plain >= max(plain, shortest) and not line.links[0][0].startswith("#"):
        found.append("title")
    return tuple(found)


def _names_author(line: Line, owner: Block) -> bool:
    """Many forums leave a post's date to a script, but all link to its author."""
    if line.links and _PROFILE_URL.search(line.links[0][0][:_LONGEST_URL]):
        return True
    return bool(_NAMES_BYLINE.search(owner.hints))


def _is_margin(block: Block) -> bool:
    return (
        block.box.tag in tags.ASIDES
        or block.box.element.attr("role") in _MARGIN_ROLES
        or bool(_NAMES_MARGIN.search(block.hints))
    )


def _names_product(headline: Line, data: StructuredData) -> bool:
    """A shop may also declare a product on a page that lists many, but under another name."""
    shown = set(words(headline.text))
    return any(agreement(shown, set(words(name))) > 0.7 for name in data.product_names)


def _headline(reading: Reading, data: StructuredData) -> int:
    headline = find_headline(reading, data.titles, find_site(data, None, reading.lines))
    return reading.lines.index(headline.lines[0]) if headline and headline.lines else 0
