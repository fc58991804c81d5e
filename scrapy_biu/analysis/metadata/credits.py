"""The lines that may credit a page: those around its headline, and at the end of its text.

Comments, teasers and side bars name people and dates too. They are left out here, so that the
modules for authors and dates need not tell whose a line is.
"""

import re
from functools import cached_property
from itertools import islice, takewhile

from scrapy_biu.analysis.blocks import Block, upwards
from scrapy_biu.analysis.phrases import MAX_SHORT_LINE, is_prose, names_neighbour, width
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.class_names import hint_mask
from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Box, Line, ancestry
from scrapy_biu.reading.lines import piece_texts

# How many lines from the headline count as near it, as far from it, and as beside it.
_NEAR_BELOW, _NEAR_ABOVE = 25, 7
_FAR_BELOW, _FAR_ABOVE = 1000, 25
_BESIDE = 4
_PARAGRAPHS_BELOW = 3  # a summary and a caption may come before the byline
_MAX_PIECES = 100
_MAX_LEVELS = 6  # of the elements around a text that may say what it is
_MAX_CARD_LINES = 10  # a block with more is a section of the page, and no teaser
_TEASER_WIDTH = 20  # a link as long as this is the title of another page

_FOREIGN = hint_mask("<nav> comments review teasers sidebar trail")
_BYLINE = hint_mask("author meta")
_END_OF_TEXT = re.compile(
    r"(?:\d+ )?(?:comments?|repl(?:y|ies)|responses?|thoughts? on .*|(?:customer )?reviews)[\W\d]*"
    r"|(?:related|latest|recent|more|popular) (?:posts|articles|stories|news|from .*):?"
    r"|(?:\d+ ?条|网友|最新|全部|热门)?(?:评论|回复|留言)区?[\W\d条]*"
    r"|(?:相关|推荐|最新|热门)(?:文章|新闻|阅读|推荐|资讯)",
    re.I,
)


class Credit:
    """A short line near the headline, with its markup.

    Attributes:
        text: The line, with a tab wherever an element starts or ends.
        before: The line above it, which may be its label.
        distance: How many lines it is from the headline, from 1.
    """

    def __init__(self, line: Line, before: str, distance: int, around: set[Box]) -> None:
        self.line = line
        self.pieces = line.pieces[-_MAX_PIECES:]
        self.text = "\t".join(piece_texts(self.pieces))[: 2 * MAX_SHORT_LINE]
        self.before = before
        self.distance = distance
        self._around = around

    @property
    def is_beside_headline(self) -> bool:
        """Whether it is where a byline most often is, and is no heading or caption."""
        return self.distance <= _BESIDE and self.line.place.kind not in ("heading", "caption")

    @cached_property
    def parts(self) -> dict[Box, list[str]]:
        """The texts in each element around the line, inner ones first.

        Elements that also hold the headline are left out, since their names describe the page.
        """
        texts: dict[Box, list[str]] = {}
        for piece in self.pieces:
            text = line_text(piece.text)
            if text:
                for box in islice(ancestry(piece.box, self._around), _MAX_LEVELS):
                    texts.setdefault(box, []).append(text)
        return texts


class Credits:
    """The page's own lines around its headline. Without a headline, all lines are far from it."""

    def __init__(self, page: Analysis) -> None:
        self._lines, self._blocks = page.lines, page.blocks
        self._has_headline = bool(page.headline.lines)
        self._start, self._end = page.headline.lines.start, page.headline.lines.stop
        # The blocks that hold the headline, from the inside out.
        owner = self._blocks.owners[self._start] if self._has_headline else None
        self._outer = [*upwards(owner)] or self._blocks.all[:1]
        self._around = set(ancestry(owner.box if owner else page.reading.root))
        self._article = next((block for block in self._outer if block.box.tag == "article"), None)
        self._reach = range(
            max(0, self._start - _FAR_ABOVE), min(len(self._lines), self._end + _FAR_BELOW)
        )
        self._own = self._own_lines()
        below = (number for number in self._reach if number >= self._end and number in self._own)
        self._below = [*takewhile(lambda number: not self._ends_text(number), below)]

    @cached_property
    def near(self) -> list[Credit]:
        """The short lines below and above the headline, the nearest first."""
        if not self._has_headline:
            return []
        numbers = {*self._opening(), *self._footer(), *self._above_headline()}
        return sorted(map(self._credit, sorted(numbers, reverse=True)), key=lambda c: c.distance)

    @cached_property
    def far(self) -> list[tuple[str, str]]:
        """The lines below the headline, then above it, each as (the text before, its own text)."""
        above = [n for n in reversed(range(self._reach.start, self._start)) if n in self._own]
        return [(self._text_before(n), self._lines[n].text) for n in self._below + above]

    @cached_property
    def timed(self) -> list[Credit]:
        """The short lines with a `time` element, from the headline to the end of its article."""
        return [
            self._credit(number)
            for number in self._below
            if any(piece.box.tag == "time" for piece in self._lines[number].pieces)
            and self._is_in_article(number)
            and not is_prose(self._lines[number].text)
        ]

    def _credit(self, number: int) -> Credit:
        # A byline is more often below, so a line above counts as further away.
        distance = number - self._end + 1 if number >= self._end else 2 * (self._start - number) + 1
        return Credit(self._lines[number], self._text_before(number), distance, self._around)

    def _opening(self) -> list[int]:
        """The numbers of the short lines from the headline to where the text is under way."""
        numbers, paragraphs = [], 0
        for number in self._below:
            line = self._lines[number]
            if number >= self._end + _NEAR_BELOW or self._leaves_opening(number, paragraphs):
                break
            if not is_prose(line.text):
                numbers.append(number)
            elif line.place.kind != "caption":
                paragraphs += 1
        return numbers

    def _leaves_opening(self, number: int, paragraphs: int) -> bool:
        """Whether no byline can follow, after this many paragraphs."""
        line = self._lines[number]
        if paragraphs > 1 and (line.place.heading or line.place.asides):
            return True
        is_past_text = names_neighbour(line.text) or not self._is_in_article(number)
        return paragraphs == _PARAGRAPHS_BELOW or bool(paragraphs and is_past_text)

    def _is_in_article(self, number: int) -> bool:
        """Whether a line below the headline is in its `article`, or the page has none."""
        return self._article is None or number < self._article.end

    def _footer(self) -> list[int]:
        """The numbers of the short lines in the `footer` of the headline's `article`."""
        children = self._article.children if self._article else []
        footers = (child for child in children if child.box.tag == "footer")
        numbers = (number for footer in footers for number in range(footer.start, footer.end))
        own = (number for number in numbers if number >= self._end and self._is_short(number))
        return [*islice(own, _NEAR_ABOVE)]

    def _above_headline(self) -> list[int]:
        """The numbers of the short lines from the headline up to the site's header or menu."""
        inner = [block.start for block in self._outer if block.box.tag not in ("html", "body")]
        numbers = []
        for number in reversed(range(max(0, self._start - _NEAR_ABOVE), self._start)):
            line = self._lines[number]
            is_adjacent = number == self._start - 1 and line.box.parent in self._around
            if _is_menu(line) or not (is_adjacent or number >= min(inner, default=self._start)):
                break
            if self._is_short(number):
                numbers.append(number)
        return numbers

    def _is_short(self, number: int) -> bool:
        return number in self._own and not is_prose(self._lines[number].text)

    def _text_before(self, number: int) -> str:
        if number in (0, self._end):
            return ""
        line = self._lines[number]
        before = self._lines[number - 1].text[:MAX_SHORT_LINE]
        # Outside a table, "作者：" alone on a line is a field that was left empty.
        is_empty_field = before.endswith("：") and not (line.place.cell or line.box.tag == "dd")
        return "" if is_empty_field else before

    def _ends_text(self, number: int) -> bool:
        """Whether a line heads the comments or further reading. In a byline it only counts them."""
        line = self._lines[number]
        if not _END_OF_TEXT.fullmatch(line.text, 0, MAX_SHORT_LINE):
            return False
        return bool(line.place.heading) or (not line.links and is_prose(self._text_before(number)))

    def _own_lines(self) -> set[int]:
        """The numbers of the lines outside comments, teasers, side bars, quotes and code."""
        lines, outer = self._lines, set(self._outer)
        own = {n for n in self._reach if lines[n].place.kind not in ("code", "quote")}
        cards = {self._teaser_card(number) for number in self._reach if lines[number].links}
        end = 0  # of the last block that was left out
        for block in self._blocks.all:
            if block.start >= end and block not in outer:
                is_small = block.end - block.start <= _MAX_CARD_LINES
                if (is_small and block in cards) or self._is_named_foreign(block, is_small):
                    own.difference_update(range(block.start, end := block.end))
        return own

    def _is_named_foreign(self, block: Block, is_small: bool) -> bool:
        """Whether a block is for other content. A small `aside` by the headline may be a byline."""
        if block.box.tag == "aside" and not block.markup.hints & _BYLINE:
            is_in_article = any(above is self._article for above in islice(upwards(block), 4))
            return not (is_small and (is_in_article or block.start == self._end))
        return block.box.tag != "body" and bool(block.markup.hints & _FOREIGN)

    def _teaser_card(self, number: int) -> Block | None:
        """The block that presents another page, if this line has that page's linked title."""
        line = self._lines[number]
        if not (line.place.heading or line.place.item or line.place.cell):
            return None
        titles = [line.text[start:end] for href, start, end in line.links[:3] if "#" not in href]
        is_all_link = line.place.level in (2, 3) and line.place.heading and line.text in titles
        if not is_all_link and not any(width(title[:100]) >= _TEASER_WIDTH for title in titles):
            return None
        owner = self._blocks.owners[number]
        for block in islice(upwards(owner), 4):
            role = block.box.verdict.role
            if role in ("li", "tr") or (block.box.tag == "article" and line.place.heading):
                return block
        return owner.parent if line.place.heading else None


def _is_menu(line: Line) -> bool:
    linked = sum(end - start for _, start, end in line.links)
    is_in_nav = any(box.tag == "nav" for box in line.place.asides)
    return is_in_nav or (len(line.links) > 2 and linked > 0.7 * len(line.text))
