"""From the network's log odds to labels that read well together."""

import numpy as np

from scrapy_biu.analysis.label.arrays import (
    Array,
    following,
    group_total,
    last_where,
    next_where,
    numbered,
    previous,
)
from scrapy_biu.analysis.label.hints import BOILERPLATE, hint_mask
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import chance

# Readers of an article want its body alone, so there a line needs this much more log odds.
_ARTICLE_STRICTNESS = 1.0
_LIST_OR_TABLE = hint_mask("<list> <definitions> <table>")
_NOTES = hint_mask("notes")
_MOST_LINKED = 0.3  # of a list or table that is no menu
_MOSTLY, _NEARLY_ALL = 0.8, 0.9
_MAX_ENTRY_LINES = 3  # with more in an item or a cell, a list or table lays out the page


def choose(layout: Layout, log_odds: Array) -> Array:
    main, article = log_odds.T
    is_article = np.average(chance(article), weights=chance(main) * layout.size)
    # No strictness below an even chance of an article, and all of it from nine in ten.
    chances = chance(main - np.interp(is_article, (0.5, 0.9), (0, _ARTICLE_STRICTNESS)))
    wholes = _wholes(layout)
    chances = group_total(wholes, chances * layout.size) / group_total(wholes, layout.size)
    labels = chances >= _best_cut(chances, layout.size)
    labels |= _announced(layout, labels, wholes)
    labels |= _holes(layout, labels)
    if is_article < 0.5:
        labels |= _unmarked_gaps(layout, labels)
        labels |= _footnotes(layout, labels)
    labels |= _terms(layout, labels)
    labels |= _headings(layout, labels)
    # An article's body goes without its headline. On other pages it belongs to the text.
    if is_article < 0.5 and layout.is_h1[layout.headline]:
        labels[layout.headline] = True
    return labels


def _wholes(layout: Layout) -> Array:
    """Numbers the lines so that each plain list or table has one number, and so one label."""
    boxes, places = layout.boxes, [line.place for line in layout.lines]
    # Lines outside any item or cell, such as a caption, are entries of their own.
    entry = numbered([None, *(p.cell if p.item is None else p.item for p in places)])[1:]
    crowded = (entry > 0) & (np.bincount(entry)[entry] > _MAX_ENTRY_LINES)
    table = numbered([place.table for place in places])
    new_table = table != previous(table)
    nests_tables = boxes.total(new_table) > new_table[boxes.start]
    plain = (boxes.hints & _LIST_OR_TABLE > 0) & (boxes.total(crowded) == 0) & ~nests_tables
    outermost = boxes.along_path(np.minimum, np.where(plain, boxes.start, len(entry)))
    result: Array = np.minimum(outermost[boxes.of_line], layout.position)
    return result


def _best_cut(chances: Array, size: Array) -> float:
    """The least chance to accept for the highest expected F1. The best line always passes."""
    order = np.argsort(-chances, kind="stable")
    found = np.cumsum((chances * size)[order])
    expected_f1 = found / (np.cumsum(size[order]) + found[-1])
    return float(chances[order[expected_f1.argmax()]])


def _announced(layout: Layout, labels: Array, wholes: Array) -> Array:
    """The lists and tables right under a main heading, unless they are links."""
    is_entry = layout.kind["cell"] | layout.kind["list_item"]
    under_heading = group_total(wholes, is_entry & previous(labels & layout.kind["heading"])) > 0
    linked = group_total(wholes, layout.linked * layout.size)
    result: Array = under_heading & (linked < _MOST_LINKED * group_total(wholes, layout.size))
    return result


def _holes(layout: Layout, labels: Array) -> Array:
    """Code next to main text, and the gaps in a list or table that is mostly main."""
    boxes = layout.boxes
    before, after = last_where(labels), next_where(labels)
    mostly_main = boxes.total(labels * layout.size) > _MOSTLY * layout.box_size
    box = boxes.nearest((boxes.hints & _LIST_OR_TABLE > 0) & mostly_main)
    gap = (box > 0) & (boxes.start[box] <= before) & (after < boxes.end[box])
    code = layout.kind["code"]
    run = np.cumsum(code != previous(code))
    touches = group_total(run, previous(labels) | following(labels)) > 0
    result: Array = gap | (code & touches)
    return result


def _unmarked_gaps(layout: Layout, labels: Array) -> Array:
    """What lies amid a box of main text and is not marked as boilerplate. In a reference manual,
    signatures and tables of links look much like menus."""
    boxes = layout.boxes
    full = boxes.total(labels * layout.size) > _NEARLY_ALL * layout.box_size
    box = boxes.nearest(full)
    amid = (boxes.start[box] <= last_where(labels)) & (next_where(labels) < boxes.end[box])
    result: Array = full[box] & amid & (boxes.nearest(boxes.hints & BOILERPLATE > 0) <= box)
    return result


def _footnotes(layout: Layout, labels: Array) -> Array:
    """Notes and references right after main text. They are often set in an `aside`."""
    is_note = layout.boxes.nearest(layout.boxes.hints & _NOTES > 0) > 0
    text_before = last_where(~is_note & ~layout.kind["heading"])
    result: Array = is_note & labels.take(text_before, mode="clip")
    return result


def _terms(layout: Layout, labels: Array) -> Array:
    """The terms, such as a function's signature, that main text explains."""
    is_term = np.array([line.box.tag == "dt" for line in layout.lines]) & (layout.linked < 1)
    result: Array = _introducing(is_term, labels) & (last_where(labels) >= 0)
    return result


def _headings(layout: Layout, labels: Array) -> Array:
    """The headings inside the main text that main text follows."""
    inside = (last_where(labels) >= 0) | (layout.position > layout.headline)
    result: Array = _introducing(layout.kind["heading"], labels) & inside
    return result


def _introducing(candidates: Array, labels: Array) -> Array:
    """The runs of candidates that a main line follows."""
    result: Array = candidates & labels.take(next_where(~candidates), mode="clip")
    return result
