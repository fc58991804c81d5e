"""The lines that may credit a page: those around its headline, and at the end of its text.

Comments, teasers and side bars name people and dates too. They are left out here, so that the
modules for authors and dates need not tell whose a line is.
"""

import re
from collections.abc import Iterator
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
            if text := line_text(piece.text):
                for box in islice(ancestry(piece.box, self._around), _MAX_LEVELS):
                    texts.setdefault(box, []).append(text)
        return texts


class Credits:
    """The page's own lines around its headline. Without a headline, all lines are far from it."""

    def __init__(self, page: Analysis) -> None:
        self._lines, self._owners = page.lines, page.blocks.owners
        self._start, self._end = page.headline.lines.start, page.headline.lines.stop
        # The blocks that hold the headline, from the inside out.
        self._outer = [*upwards(self._owners[self._start])] if self._end else page.blocks.all[:1]
        self._around = {box for block in self._outer[:1] for box in ancestry(block.box)}
        self._article = next((block for block in self._outer if block.box.tag == "article"), None)
        self._is_own_block: dict[Block | None, bool] = dict.fromkeys(self._outer, True)

    @cached_property
    def near(self) -> list[Credit]:
        """The short lines below and above the headline, the nearest first."""
        numbers = [*self._opening(), *self._above_headline(), *self._footer()] if self._end else []
        short = (
            number for number in dict.fromkeys(numbers) if not is_prose(self._lines[number].text)
        )
        return sorted(map(self._credit, short), key=lambda credit: credit.distance)

    @cached_property
    def far(self) -> list[tuple[str, str]]:
        """The lines below the headline, then above it, each as (the text before, its own text)."""
        above = filter(self._is_own, reversed(range(self._start)[-_FAR_ABOVE:]))
        numbers = [*self._below(_FAR_BELOW), *above]
        return [(self._text_before(number), self._lines[number].text) for number in numbers]

    @cached_property
    def timed(self) -> list[Credit]:
        """The short lines with a `time` element, from the headline to the end of its article."""
        end = self._article.end if self._article else len(self._lines)
        return [
            self._credit(number)
            for number in self._below(min(end - self._end, _FAR_BELOW))
            if any(piece.box.tag == "time" for piece in self._lines[number].pieces)
            and not is_prose(self._lines[number].text)
        ]

    def _credit(self, number: int) -> Credit:
        # A byline is more often below, so a line above counts as further away.
        distance = max(number - self._end, 2 * (self._start - number)) + 1
        return Credit(self._lines[number], self._text_before(number), distance, self._around)

    def _below(self, reach: int) -> Iterator[int]:
        """The numbers of the own lines from the headline to the comments or further reading."""
        for number in filter(self._is_own, range(self._end, len(self._lines))[:reach]):
            line = self._lines[number]
            # In a byline, such words only count the comments.
            if _END_OF_TEXT.fullmatch(line.text, 0, MAX_SHORT_LINE) and (
                line.place.heading or is_prose(self._text_before(number))
            ):
                return
            yield number

    def _opening(self) -> Iterator[int]:
        """The numbers of the lines from the headline to where the text is under way, or over."""
        paragraphs = 0
        for number in self._below(_NEAR_BELOW):
            line = self._lines[number]
            is_over = names_neighbour(line.text) or (self._article and number >= self._article.end)
            is_under_way = paragraphs >= (2 if line.place.heading else _PARAGRAPHS_BELOW)
            if is_under_way or (paragraphs and is_over):
                return
            yield number
            paragraphs += is_prose(line.text) and line.place.kind != "caption"

    def _footer(self) -> Iterator[int]:
        """The numbers of the first lines in the `footer` of the headline's article."""
        for block in self._article.children if self._article else ():
            if block.box.tag == "footer" and block.start >= self._end:
                yield from filter(self._is_own, range(block.start, block.end)[:_NEAR_ABOVE])

    def _above_headline(self) -> Iterator[int]:
        """The numbers of the lines from the headline up to the site's header or menu."""
        starts = [block.start for block in self._outer if block.box.tag not in ("html", "body")]
        numbers = range(min(starts, default=self._start), self._start)[-_NEAR_ABOVE:]
        up_to_menu = takewhile(lambda number: not _is_menu(self._lines[number]), reversed(numbers))
        return filter(self._is_own, up_to_menu)

    def _text_before(self, number: int) -> str:
        line, before = self._lines[number], self._lines[number - 1].text[:MAX_SHORT_LINE]
        # Outside a table, "作者：" alone on a line is a field that was left empty.
        is_empty_field = before.endswith("：") and not (line.place.cell or line.box.tag == "dd")
        return "" if is_empty_field or number in (0, self._end) else before

    def _is_own(self, number: int) -> bool:
        """Whether a line is outside comments, teasers, side bars, quotes and code."""
        owner, known = self._owners[number], self._is_own_block
        if owner not in known:
            for block in reversed([*takewhile(lambda each: each not in known, upwards(owner))]):
                known[block] = known[block.parent] and not self._is_foreign(block)
        return known[owner] and self._lines[number].place.kind not in ("code", "quote")

    def _is_foreign(self, block: Block) -> bool:
        """Whether a block is for other content. A small `aside` by the headline may be a byline."""
        box, is_small = block.box, block.end - block.start <= _MAX_CARD_LINES
        if box.tag == "aside":
            is_in_article = any(above is self._article for above in islice(upwards(block), 4))
            return not (is_small and (is_in_article or block.start == self._end))
        if box.tag != "body" and block.markup.hints & _FOREIGN:
            return True
        # A teaser is an item, a row, or the box of a heading, with the title of another page.
        is_item = box.verdict.role in ("li", "tr")
        for number in range(block.start, block.end) if is_small else ():
            if (line := self._lines[number]).links:
                is_card = box.tag == "article" or block is self._owners[number].parent
                if (is_item or (is_card and line.place.heading)) and _has_linked_title(line):
                    return True
        return False


def _has_linked_title(line: Line) -> bool:
    titles = [line.text[start:end] for href, start, end in line.links[:3] if "#" not in href]
    is_all_link = line.place.heading and line.place.level in (2, 3) and line.text in titles
    return is_all_link or any(width(title[:100]) >= _TEASER_WIDTH for title in titles)


def _is_menu(line: Line) -> bool:
    linked = sum(end - start for _, start, end in line.links)
    is_in_nav = any(box.tag == "nav" for box in line.place.asides)
    return is_in_nav or (len(line.links) > 2 and linked > 0.7 * len(line.text))
