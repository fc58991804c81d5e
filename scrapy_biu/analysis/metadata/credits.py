"""The lines that may credit a page: those around its headline, and at the end of its text.

Comments, teasers and side bars name people and dates too. They are left out here, so that the
modules for authors and dates need not tell whose a line is.
"""

import re
from functools import cached_property
from itertools import islice, takewhile

from scrapy_biu.analysis.phrases import MAX_SHORT_LINE, is_prose, width
from scrapy_biu.markup.class_names import has_hint
from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Box, Line, Reading, ancestry
from scrapy_biu.reading.lines import piece_texts

# How many lines from the headline count as near it, as far from it, and as beside it.
_NEAR_BELOW, _NEAR_ABOVE = 25, 7
_FAR_BELOW, _FAR_ABOVE = 1000, 25
_BESIDE = 4
_PARAGRAPHS_BELOW = 3  # a summary and a caption may come before the byline
_MAX_PIECES = 100
_MAX_LEVELS = 6  # of the elements around a text that may say what it is
_MAX_CARD_TEXTS = 15  # a box with more is a section of the page, and no teaser
_TEASER_WIDTH = 20  # a link as long as this is the title of another page

_NEIGHBOUR = re.compile(r"\W?(?:[上下]一[篇条页]|(?:previous|next)\b)", re.I)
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

    def __init__(self, reading: Reading, headline: range) -> None:
        self._reading = reading
        self._has_headline = bool(headline)
        self._start, self._end = headline.start, headline.stop
        around = list(ancestry(reading.lines[self._start].box if headline else reading.root))
        self._around = set(around)
        self._article = next((box for box in around if box.tag == "article"), None)
        below = reading.lines[self._end : self._end + 1]
        self._asides_below = [box for line in below for box in line.place.asides]
        self._is_foreign: dict[Box, bool] = dict.fromkeys(self._around, False)
        in_reach = reading.lines[max(0, self._start - _FAR_ABOVE) : self._end + _FAR_BELOW]
        cards = {card for card in map(self._teaser_card, in_reach) if card}
        self._is_foreign.update(dict.fromkeys(filter(_is_small, cards), True))

    @cached_property
    def near(self) -> list[Credit]:
        """The short lines below and above the headline, the nearest first."""
        if not self._has_headline:
            return []
        lines = self._reading.lines
        distances = {number: number - self._end + 1 for number in self._opening() + self._footer()}
        # A byline is more often below.
        distances |= {number: 2 * (self._start - number) + 1 for number in self._above_headline()}
        return [
            Credit(lines[n], self._text_before(n), distances[n], self._around)
            for n in sorted(distances, key=distances.__getitem__)
        ]

    @cached_property
    def far(self) -> list[tuple[str, str]]:
        """The lines below the headline, then above it, each as (the text before, its own text)."""
        numbers = [*self._own_below(_FAR_BELOW), *self._own_above(_FAR_ABOVE)]
        return [(self._text_before(n), self._reading.lines[n].text) for n in numbers]

    @cached_property
    def timed(self) -> list[Credit]:
        """The short lines with a `time` element, from the headline to the end of its article."""
        lines = self._reading.lines
        numbers = [n for n in self._own_below(_FAR_BELOW) if not is_prose(lines[n].text)]
        if self._article:
            numbers = [n for n in numbers if self._article in ancestry(lines[n].box)]
        return [
            Credit(lines[n], self._text_before(n), n - self._end + 1, self._around)
            for n in numbers
            if any(piece.box.tag == "time" for piece in lines[n].pieces)
        ]

    def _opening(self) -> list[int]:
        """The numbers of the short lines from the headline to where the text is under way."""
        numbers, paragraphs = [], 0
        for number in self._own_below(_NEAR_BELOW):
            line = self._reading.lines[number]
            if paragraphs and self._leaves_opening(line, paragraphs):
                break
            if not is_prose(line.text):
                numbers.append(number)
            elif line.place.kind != "caption":
                paragraphs += 1
        return numbers

    def _leaves_opening(self, line: Line, paragraphs: int) -> bool:
        """Whether no byline can follow, after this many paragraphs."""
        if paragraphs == _PARAGRAPHS_BELOW or _NEIGHBOUR.match(line.text):
            return True
        if paragraphs > 1 and (line.place.heading or line.place.asides):
            return True
        return self._article is not None and self._article not in ancestry(line.box)

    def _footer(self) -> list[int]:
        """The numbers of the short lines in the `footer` of the headline's `article`."""
        numbers = []
        for number, line in enumerate(
            self._reading.lines[self._end : self._end + _FAR_BELOW], self._end
        ):
            footer = line.place.asides[-1] if line.place.asides else None
            is_footer = footer and footer.tag == "footer" and footer.parent is self._article
            if is_footer and self._is_own(line) and not is_prose(line.text):
                numbers.append(number)
        return numbers[:_NEAR_ABOVE]

    def _above_headline(self) -> list[int]:
        """The numbers of the short lines from the headline up to the site's header or menu."""
        numbers = []
        for number in reversed(range(max(0, self._start - _NEAR_ABOVE), self._start)):
            line = self._reading.lines[number]
            is_adjacent = number == self._start - 1 and line.box.parent in self._around
            if _is_menu(line) or not (is_adjacent or self._shares_a_box(line)):
                break
            if self._is_own(line) and not is_prose(line.text):
                numbers.append(number)
        return numbers

    def _text_before(self, number: int) -> str:
        if number in (0, self._end):
            return ""
        line = self._reading.lines[number]
        before = self._reading.lines[number - 1].text[:MAX_SHORT_LINE]
        # Outside a table, "作者：" alone on a line is a field that was left empty.
        is_empty_field = before.endswith("：") and not (line.place.cell or line.box.tag == "dd")
        return "" if is_empty_field else before

    def _own_below(self, count: int) -> list[int]:
        lines = self._reading.lines
        numbers = range(self._end, min(len(lines), self._end + count))
        own = (number for number in numbers if self._is_own(lines[number]))
        return list(takewhile(lambda number: not self._ends_text(number), own))

    def _own_above(self, count: int) -> list[int]:
        numbers = reversed(range(max(0, self._start - count), self._start))
        return [number for number in numbers if self._is_own(self._reading.lines[number])]

    def _ends_text(self, number: int) -> bool:
        """Whether a line heads the comments or further reading. In a byline it only counts them."""
        line = self._reading.lines[number]
        is_heading = line.place.heading is not None
        if is_heading or (not line.links and is_prose(self._text_before(number))):
            return bool(_END_OF_TEXT.fullmatch(line.text[:MAX_SHORT_LINE]))
        return False

    def _is_own(self, line: Line) -> bool:
        """Whether a line is outside comments, teasers and side bars, and is no quote or code."""
        unknown = list(ancestry(line.box, self._is_foreign))
        known = unknown[-1].parent if unknown else line.box
        is_foreign = known is not None and self._is_foreign[known]
        for box in reversed(unknown):
            is_foreign = is_foreign or self._is_named_foreign(box)
            self._is_foreign[box] = is_foreign
        return not is_foreign and line.place.kind not in ("code", "quote")

    def _is_named_foreign(self, box: Box) -> bool:
        """Whether a box is for other content. A small `aside` by the headline may be its byline."""
        if box.tag == "aside" and not has_hint(box, "author meta"):
            is_in_article = any(above is self._article for above in islice(ancestry(box), 4))
            return not ((is_in_article or box in self._asides_below) and _is_small(box))
        return box.tag != "body" and has_hint(box, "<nav> comments review teasers sidebar trail")

    def _teaser_card(self, line: Line) -> Box | None:
        """The box that presents another page, if this line has that page's linked title."""
        if not (line.place.heading or line.place.item or line.place.cell):
            return None
        titles = [line.text[start:end] for href, start, end in line.links[:3] if "#" not in href]
        is_all_link = line.place.level in (2, 3) and line.place.heading and line.text in titles
        if not is_all_link and not any(width(title[:100]) >= _TEASER_WIDTH for title in titles):
            return None
        boxes = list(islice(ancestry(line.box, self._around), 4))
        for box in boxes:
            if box.verdict.role in ("li", "tr") or (box.tag == "article" and line.place.heading):
                return box
        return boxes[1] if line.place.heading and len(boxes) > 1 else None

    def _shares_a_box(self, line: Line) -> bool:
        """Whether a line shares a box with the headline that is less than the page."""
        shared = next(box for box in ancestry(line.box) if box in self._around)
        return shared.tag not in ("html", "body")


def _is_menu(line: Line) -> bool:
    linked = sum(end - start for _, start, end in line.links)
    is_in_nav = any(box.tag == "nav" for box in line.place.asides)
    return is_in_nav or (len(line.links) > 2 and linked > 0.7 * len(line.text))


def _is_small(box: Box) -> bool:
    texts = list(islice(box.element.strings, 4 * _MAX_CARD_TEXTS))
    return sum(not text.isspace() for text in texts) <= _MAX_CARD_TEXTS
