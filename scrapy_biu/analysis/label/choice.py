"""Turns the network's scores into labels that read well together.

First a cut is chosen for the page. Then rules add what belongs with the lines above the cut.
"""

import numpy as np

from scrapy_biu.analysis.label import conventions
from scrapy_biu.analysis.label.arrays import (
    Array,
    following,
    group_total,
    last_where,
    next_where,
    numbered,
    previous,
)
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import chance
from scrapy_biu.markup.class_names import BOILERPLATE, hint_mask

# Readers of an article want its body alone, so there a line needs this much more log odds.
_ARTICLE_STRICTNESS = 0.75
_LIST_OR_TABLE = hint_mask("<list> <definitions> <table>")
_DEFINITIONS = hint_mask("<definitions>")
_SIGN_OFF_PENALTY = 12  # in log odds
_MOST_LINKED = 0.3  # A list or table with more of its text in links is taken for a menu.
_MOSTLY, _NEARLY_ALL = 0.8, 0.9
_MAX_ENTRY_LINES = 3  # With more lines in an item or a cell, a list or table lays out the page.
_SHORTEST_REPEAT = 60  # Shorter lines, such as "In stock", are meant to recur.


def choose(layout: Layout, log_odds: Array) -> Array:
    """Whether each line is main, given the two log odds that the network has for it."""
    main, article = log_odds.T
    is_article = np.average(chance(article), weights=chance(main) * layout.size)
    # No strictness below an even chance of an article, and all of it from nine in ten.
    main = main - np.interp(is_article, (0.5, 0.9), (0, _ARTICLE_STRICTNESS))
    wholes = _wholes(layout)
    likely = group_total(wholes, main > min(-1, main.max() - 3)) > 0
    sign_offs = conventions.sign_offs(layout, likely)
    chances = chance(main - _SIGN_OFF_PENALTY * sign_offs)
    # A small table may lay out the text and its sign-offs, which do not share its label.
    wholes = np.where(sign_offs, layout.position, wholes)
    chances = group_total(wholes, chances * layout.size) / group_total(wholes, layout.size)
    labels = chances >= _best_cut(chances, layout.size)
    labels |= _announced(layout, labels, wholes)
    labels |= _gaps_in_lists(layout, labels) | _adjoining_code(layout, labels)
    labels |= conventions.callouts(layout, labels)
    labels |= conventions.marked_notes(layout, labels)
    if is_article < 0.5:
        labels |= _unmarked_gaps(layout, labels)
        labels |= conventions.notes(layout, labels)
    labels &= ~_repeats(layout, labels)
    labels |= _terms(layout, labels)
    labels |= _headings(layout, labels)
    labels |= conventions.name_and_price(layout)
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
    """The lowest chance to accept, so that the expected F1 is highest. The best line passes."""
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


def _gaps_in_lists(layout: Layout, labels: Array) -> Array:
    """The gaps in a list or table that is mostly main, and that has long entries."""
    boxes = layout.boxes
    main_size = boxes.total(labels * layout.size)
    nearly_whole = (main_size > _MOSTLY * layout.box_size) & (main_size < layout.box_size)
    candidates = (boxes.hints & _LIST_OR_TABLE > 0) & nearly_whole
    if not candidates.any():
        return np.zeros_like(labels)
    box = boxes.nearest(candidates)
    result: Array = (box > 0) & _amid(layout, labels, box)
    return result


def _amid(layout: Layout, labels: Array, box: Array) -> Array:
    """Whether the box given for each line has main text both before the line and after it."""
    start, end = layout.boxes.start[box], layout.boxes.end[box]
    result: Array = (start <= last_where(labels)) & (next_where(labels) < end)
    return result


def _adjoining_code(layout: Layout, labels: Array) -> Array:
    """The runs of code blocks that touch main text."""
    code = layout.kind["code"]
    if not code.any():
        return np.zeros_like(labels)
    run = np.cumsum(code != previous(code))
    result: Array = code & (group_total(run, previous(labels) | following(labels)) > 0)
    return result


def _unmarked_gaps(layout: Layout, labels: Array) -> Array:
    """The gaps in a box that is nearly all main, unless they are marked as boilerplate.

    In a reference manual, signatures and tables of links look much like menus.
    """
    boxes = layout.boxes
    full = boxes.total(labels * layout.size) > _NEARLY_ALL * layout.box_size
    box, boilerplate = boxes.nearest(np.array([full, boxes.hints & BOILERPLATE > 0]))
    result: Array = full[box] & _amid(layout, labels, box) & (boilerplate <= box)
    return result


def _repeats(layout: Layout, labels: Array) -> Array:
    """The runs of main text that copy earlier main text, right after it or in other markup.

    These are pull quotes, quoted posts, and second layouts for other screens. A refrain, or a
    sentence that a manual has in many entries, recurs later in the same markup, and stays.
    """
    found = np.zeros_like(labels)
    main = np.flatnonzero(labels)
    original = numbered(layout.text_number[main].tolist())
    is_copy = original != np.arange(len(main))
    if not is_copy.any():
        return found
    run, size, style = (
        np.cumsum(is_copy != previous(is_copy)),
        layout.size[main],
        layout.style[main],
    )
    run_size = group_total(run, size)
    follows = group_total(run, original == last_where(~is_copy)) > 0
    restyled = group_total(run, (style != style[original]) * size) > run_size / 2
    found[main] = is_copy & (run_size > _SHORTEST_REPEAT) & (follows | restyled)
    # Code, tables and definitions would be wrong with a part missing.
    found &= ~(layout.kind["code"] | layout.kind["cell"] | (layout.hints & _DEFINITIONS > 0))
    return found


def _terms(layout: Layout, labels: Array) -> Array:
    """The terms, such as a function's signature, that main text explains."""
    if "dt" not in layout.tags:
        return np.zeros_like(labels)
    is_term = np.array([tag == "dt" for tag in layout.tags]) & (layout.linked < 1)
    result: Array = _introducing(is_term, labels) & (last_where(labels) >= 0)
    return result


def _headings(layout: Layout, labels: Array) -> Array:
    """The headings inside the main text that main text follows.

    One that another heading of its rank follows has lost its own text, such as a box of teasers.
    """
    inside = (last_where(labels) >= 0) | (layout.position > layout.headline)
    has_text = following(labels) | (following(layout.level) > layout.level)
    result: Array = _introducing(layout.kind["heading"], labels) & inside & has_text
    return result


def _introducing(candidates: Array, labels: Array) -> Array:
    """The candidates for which the next line that is no candidate is main."""
    result: Array = candidates & labels.take(next_where(~candidates), mode="clip")
    return result
