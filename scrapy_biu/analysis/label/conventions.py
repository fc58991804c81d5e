"""Parts of a page that convention marks, and that the network cannot learn from its references.

The references often leave out a price or a last note, and seldom hold a post so short that its
disclaimer outweighs it. Each function here returns a truth value for each line.
"""

import re

import numpy as np

from scrapy_biu.analysis.label.arrays import Array, last_where
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.prices import has_price
from scrapy_biu.markup.class_names import BOILERPLATE, hint_mask

_NOTES, _CALLOUT = hint_mask("notes"), hint_mask("callout")
_DISCLAIMER = hint_mask("disclaimer")
_PRICE, _PRODUCT = hint_mask("price"), hint_mask("product")
_OTHER_OFFERS = hint_mask("<nav> <footer> nav footer related advert popup card")

# The set phrases of disclaimers, such as "the views are the author's own" and "do not reprint".
_DISCLAIMING = (
    *("代表作者", "代表该作者", "代表原作者", "不代表本", "本站无关", "本网无关", "立场无关"),
    *("信息存储空间", "信息存储服务", "版权归", "不得转载", "禁止转载", "如有侵权", "不构成投资"),
    *("all rights reserved", "may earn a commission", "may receive a commission"),
    *("may receive compensation", "views expressed", "opinions expressed"),
)
# How a line starts if it is headed "disclaimer", or is one of a page's tools: "scan to open",
# "print this page", "close the window", "back to top" or "previous article".
_SIGN_OFF_START = re.compile(
    r"""\W*(?:disclaimer\b|(?:免责|版权|特别|郑重|网站|本站)?声明(?:\W|$)
    |扫一扫|(?:打印|关闭)(?:本页|此页|窗口|\W)|返回顶部|[上下]一[篇条]\W)""",
    re.VERBOSE,
)
_LAST_LINES = 6  # A sign-off is looked for only this near the end of the text.
_MAX_SIGN_OFF_LENGTH = 400
_MAX_SIGN_OFF_LINES = 4
_NOTE_MARK = re.compile(r"\[\d{1,3}\]\s*\S|[*†‡①-⑳]\s*\w")
_BACK_LINKS = ("↩", "↑", "^")
_PRICE_BEFORE, _PRICE_AFTER = 3, 25  # How many lines from a product's name its price may stand.
_MAX_PRICE_SIZE = 100
_MAX_PRICE_LINES = 6


def sign_offs(layout: Layout, likely: Array) -> Array:
    """The disclaimers and page tools that follow the text, among the `likely` main lines."""
    boxes = layout.boxes
    found = np.zeros(len(likely), bool)
    # The first line of the text is spared: it may be a notice that is about these very things.
    candidates = np.flatnonzero(likely & (layout.position > layout.headline))
    for number in candidates[1:][-_LAST_LINES:].tolist():
        line, parent = layout.lines[number], layout.parent[number]
        if len(line.text) > _MAX_SIGN_OFF_LENGTH or line.place.kind == "code":
            continue
        is_apart = (
            boxes.start[parent] > candidates[0] and boxes.lines[parent] <= _MAX_SIGN_OFF_LINES
        )
        hints = boxes.hints[boxes.of_line[number]] | (boxes.hints[parent] if is_apart else 0)
        if hints & _DISCLAIMER or _reads_as_sign_off(line.text.lower()):
            # A small box of its own may go on with a translation, or a second sentence.
            found[number : boxes.end[parent] if is_apart else number + 1] = True
    return found


def _reads_as_sign_off(text: str) -> bool:
    return bool(_SIGN_OFF_START.match(text)) or any(phrase in text for phrase in _DISCLAIMING)


def notes(layout: Layout, labels: Array) -> Array:
    """The footnotes and references right after main text. They are often set in an `aside`."""
    return _after_main_text(layout, labels, layout.hints & _NOTES > 0)


def marked_notes(layout: Layout, labels: Array) -> Array:
    """The lines right after main text that start like a footnote, or link back to their mark."""
    found = np.zeros(len(labels), bool)
    for number in (np.flatnonzero(labels[:-1] & ~labels[1:]) + 1).tolist():
        while number < len(labels) and not labels[number] and _is_note(layout, number):
            found[number] = True
            number += 1
    return found


def _is_note(layout: Layout, number: int) -> bool:
    line = layout.lines[number]
    if layout.linked[number] > 0.5:
        return False
    return _NOTE_MARK.match(line.text) is not None or any(
        href.startswith("#") and line.text.startswith(_BACK_LINKS, start)
        for href, start, _ in line.links
    )


def callouts(layout: Layout, labels: Array) -> Array:
    """The boxes such as "Warning" and "See also" that share their parent with main text."""
    boxes = layout.boxes
    is_callout = (boxes.hints & _CALLOUT > 0) & (boxes.hints & (BOILERPLATE | _DISCLAIMER) == 0)
    if not is_callout.any():
        return np.zeros(len(labels), bool)
    main_size = boxes.total(labels * layout.size)
    # The parent must be mostly main text apart from the callout, which rules out a whole page.
    rest_size = layout.box_size[boxes.parent] - layout.box_size
    is_callout &= main_size[boxes.parent] - main_size > 0.7 * rest_size
    return _after_main_text(layout, labels, boxes.nearest(is_callout) > 0)


def _after_main_text(layout: Layout, labels: Array, candidates: Array) -> Array:
    if not candidates.any():
        return candidates
    text_before = last_where(~candidates & ~layout.kind["heading"])
    result: Array = candidates & labels.take(text_before, mode="clip")
    return result


def name_and_price(layout: Layout) -> Array:
    """A product's name, which is the headline, and the first price near it."""
    boxes, headline = layout.boxes, layout.headline
    found = np.zeros(len(layout.lines), bool)
    around = int(layout.hints[headline])
    says_product = (around | boxes.page_hints) & _PRODUCT or "product" in layout.declared_type
    after = range(headline + 1, min(headline + 1 + _PRICE_AFTER, len(found)))
    before = range(headline - 1, max(headline - 1 - _PRICE_BEFORE, -1), -1)
    for number in (*after, *before):
        hints = layout.hints.item(number) & ~around
        if not (hints & _PRICE or says_product) or hints & _OTHER_OFFERS:
            continue
        if _is_price(layout, number, is_marked=bool(hints & _PRICE)):
            # The price's box may also hold the former price, or the cents on their own line.
            small = boxes.holding(number, number + 1) & (boxes.lines <= _MAX_PRICE_LINES)
            marked = np.flatnonzero(small & (boxes.hints & _PRICE > 0))
            if len(marked):
                found[boxes.start[marked[0]] : boxes.end[marked[0]]] = True
            found[[headline, number]] = True
            break
    return found


def _is_price(layout: Layout, number: int, is_marked: bool) -> bool:
    """A short line with an amount of money. In a box named for a price, any number will do."""
    if layout.size[number] > _MAX_PRICE_SIZE or layout.linked[number] > 0.5:
        return False
    has_digits = bool(layout.characters.count["digit"][number])
    return has_digits and (is_marked or has_price(layout.lines[number].text))
