"""What the network should say of each line, as far as a page's reference tells."""

from itertools import islice

import numpy as np

from scrapy_biu.analysis.label.arrays import Array, group_total, last_where, next_where
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.prices import has_price
from scrapy_biu.markup.class_names import BOILERPLATE, hint_mask
from training.alignment import matched_shares
from training.corpora import Sample, letter_words

UNKNOWN = np.nan
_SITE = hint_mask(
    "<nav> nav crumbs paging footer related share advert signup popup consent control filter"
)
_COMMENT, _MAIN = hint_mask("comment"), hint_mask("<main>")
_DOUBTFUL = BOILERPLATE & ~hint_mask("author user") | hint_mask("card widget slides")
_NEARLY_ALL = 0.97
_MAX_LINES_FROM_HEADLINE = 25


def line_targets(sample: Sample, layout: Layout) -> Array:
    """A row for each line: whether it is main, and whether it is part of the whole document."""
    lines = [letter_words(line.text) for line in layout.lines]
    main = matched_shares(lines, letter_words(sample.reference))
    if sample.allowed is None:
        document = _guessed_document(sample, layout, main > 0.5)
        # Which copy of a repeated text the reference took is chance.
        is_copy = (group_total(layout.text_number, main) > 0.5) & (main < 0.5) & (layout.size > 60)
        main[is_copy] = document[is_copy] = UNKNOWN
        if sample.page_type == "product":
            main[_name_and_price(layout)] = document[_name_and_price(layout)] = 1
        return np.stack((main, document), axis=1)
    allowed = letter_words(sample.allowed)
    document = matched_shares(lines, allowed) > 0.5
    # The alignment misses some short lines, and all that have no words, such as a closing brace.
    text = " ".join(allowed)
    is_gap = (last_where(document) >= 0) & (next_where(document) < len(lines)) & ~document
    is_gap[is_gap] = [" ".join(lines[number]) in text for number in np.flatnonzero(is_gap)]
    main = np.where(main > 0.5, 1, np.where(document | is_gap, UNKNOWN, 0))
    return np.stack((main, np.where(is_gap, UNKNOWN, document)), axis=1)


def _name_and_price(layout: Layout) -> list[int]:
    """A product's headline and the first price under it, which many references leave out."""
    near = range(len(layout.lines))[layout.headline :][:_MAX_LINES_FROM_HEADLINE]
    prices = (n for n in near if layout.size[n] < 60 and has_price(layout.lines[n].text))
    return [*layout.headline_lines, *islice(prices, 1)] if layout.headline_lines else []


def _guessed_document(sample: Sample, layout: Layout, main: Array) -> Array:
    """Which lines are in the document, given a reference that has only its body.

    It runs at least from the headline to the last main line, and ends with the element that
    holds the body. Within those bounds, the markup tells what belongs to the site.
    """
    boxes, position, size = layout.boxes, layout.position, main * layout.size
    if not main.any():
        return np.full(len(main), UNKNOWN)
    main_size = boxes.total(size)
    element = np.flatnonzero(main_size >= _NEARLY_ALL * main_size[0])[-1]
    inside = (boxes.start[element] <= position) & (position < boxes.end[element])
    first, last = np.flatnonzero(main & inside)[[0, -1]]
    if 0 < first - layout.headline <= _MAX_LINES_FROM_HEADLINE:
        first = layout.headline
    between = (first <= position) & (position <= last)

    hints = boxes.along_path(np.bitwise_or, boxes.hints * (main_size == 0))[boxes.of_line]
    is_site = hints & (_SITE if sample.page_type == "forum" else _SITE | _COMMENT) > 0
    is_plain = hints & _DOUBTFUL == 0
    if sample.page_type in ("listing", "collection"):
        # Many of these references have the introduction and none of the entries.
        between |= (layout.hints & _MAIN > 0) & (position >= first)
        inside |= (position >= first) & (hints & BOILERPLATE == 0)
        is_plain = hints & BOILERPLATE == 0
    elif sample.page_type != "forum":
        is_plain &= layout.linked < 0.8
    is_document = main | (position == first) | (between & is_plain & ~is_site)
    return np.where(is_document, 1, np.where(is_site | ~(inside | between), 0, UNKNOWN))
