"""Which lines of a page are its main content, given the chances of each."""

from functools import cache

import numpy as np

from scrapy_biu.analysis.label.arrays import (
    Array,
    group_total,
    last_where,
    next_where,
    numbered,
    previous,
    running_total,
)
from scrapy_biu.analysis.label.directions import OTHER_WORDS
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import WEIGHTS, Chances, Model
from scrapy_biu.analysis.phrases import names_neighbour
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.class_names import hint_mask

_DEFINITIONS = hint_mask("<definitions>")
_OWN = hint_mask("<main> <article> notes")
# A lost line is worse than a stray one, so text with this chance is already worth taking in.
_BREAK_EVEN = 0.3
# The chance that a line needs inside the region, and outside it.
_INSIDE, _OUTSIDE = 0.05, 0.6
_SURE = 0.9
_FEWEST_IN_MENU = 3
_LONGEST_BAR = 12  # lines
_LINES_A_DIRECTION = 3  # "Top", "Contents" and "Index" often stand beside "Next"
_SHORTEST_REPEAT = 60  # Shorter lines, such as "In stock", are meant to recur.
_SHORTEST_SUMMARY = 50
_FIRST_PARAGRAPHS = 3


def main_labels(page: Analysis, whole: bool) -> list[bool]:
    """A label for each of `reading.all_lines`. The title is main only if it is all there is."""
    reading = page.reading
    if not reading.lines:
        return [True] * len(reading.all_lines)
    layout = Layout(page)
    labels: list[bool] = choose(layout, _model().chances(layout), whole).tolist()
    return [False, *labels] if reading.title else labels


@cache
def _model() -> Model:
    return Model.load(WEIGHTS)


def choose(layout: Layout, chances: Chances, whole: bool) -> Array:
    """Whether each line is main: in the body of the text or, with `whole`, in the document."""
    main, document = (_by_group(layout, each) for each in (chances.main, chances.document))
    page_type = chances.page_type
    in_document = _document_lines(layout, document) & ~_site_footer(layout, main)
    labels: Array = main >= _best_cut(main, layout.size)
    labels |= in_document & _own_parts(layout)
    if page_type["reference"] > 0.5:
        # No line of a manual or a contract is too short or too odd to matter.
        labels |= in_document & (document > 0.5) & (layout.linked < 0.8)
    else:
        labels &= ~_disclaimers(layout, labels)
    unwanted = _menus(layout, main) | _neighbours(layout, labels | in_document, main)
    unwanted |= _navigation_bars(layout)
    # Posts quote each other, and clauses recur.
    if page_type["thread"] + page_type["reference"] < 0.5:
        unwanted |= _repeats(layout, labels)
    paragraphs = np.flatnonzero(labels & (layout.position > layout.headline) & (layout.prose > 50))
    if page_type["article"] > 0.5:
        unwanted |= _next_stories(layout, paragraphs)
    # Many comments make an article look like a thread, so a smaller chance of one is enough.
    if page_type["article"] > 0.2 and page_type["reference"] < 0.5:
        unwanted |= _comments(layout, paragraphs)
    result: Array = (labels | in_document if whole else labels) & ~unwanted
    return result


def _by_group(layout: Layout, chances: Array) -> Array:
    """The chances with one value for each plain list or table, so that it gets one label."""
    groups, size = layout.group, layout.size
    result: Array = group_total(groups, chances * size) / group_total(groups, size)
    return result


def _document_lines(layout: Layout, chances: Array) -> Array:
    """Whether each line is in the document, given its chance of that."""
    least = np.full(len(chances), _OUTSIDE)
    least[_region(layout, chances)] = _INSIDE
    found: Array = chances > least
    found[layout.headline_lines] = True
    return found


def _region(layout: Layout, chances: Array) -> slice:
    """The best element together with the best run of lines.

    The element brings in a document's odd first and last lines. The run serves where it has no
    element of its own, or is spread over several.
    """
    boxes = layout.boxes
    worth = (chances - _BREAK_EVEN) * np.sqrt(layout.size)
    box = boxes.total(worth).argmax()
    so_far = running_total(worth)
    end = (so_far - np.minimum.accumulate(so_far)).argmax()
    start = so_far[: end + 1].argmin() if end else len(worth)
    return slice(min(start, boxes.start[box]), max(end, boxes.end[box]))


def _best_cut(chances: Array, size: Array) -> float:
    """The lowest chance to accept, so that the expected F1 is highest. The best line passes."""
    order = np.argsort(-chances, kind="stable")
    found = np.cumsum((chances * size)[order])
    expected_f1 = found / (np.cumsum(size[order]) + found[-1])
    return float(chances[order[expected_f1.argmax()]])


def _site_footer(layout: Layout, chances: Array) -> Array:
    """The boxes below the body that are named as footers, or that hold a menu and a copyright."""
    boxes = layout.boxes
    has_copyright = boxes.total(layout.characters.count["copyright"]) > 0
    has_menu = boxes.total(layout.linked) > np.maximum(boxes.lines / 2, _FEWEST_IN_MENU)
    is_footer = boxes.have("<footer> footer") | (has_copyright & has_menu)
    is_footer &= boxes.start > max(last_where(chances > _SURE)[-1], layout.headline)
    is_footer &= boxes.total(chances * layout.size) < layout.box_size / 2
    # An article's own footer has its notes and its author.
    result: Array = boxes.within(is_footer) & (layout.hints & _OWN == 0)
    return result


def _menus(layout: Layout, chances: Array) -> Array:
    """The `nav` elements that are mostly links, unless they are most of the likely text."""
    boxes, likely = layout.boxes, layout.boxes.total(chances * layout.size)
    is_menu = boxes.have("<nav>") & ~layout.box_has_headline & (likely < likely[0] / 2)
    return boxes.within(is_menu & (boxes.total(layout.plain) < layout.box_size / 2))


def _navigation_bars(layout: Layout) -> Array:
    """The small boxes of links that name two directions, such as next and up.

    They stand between a manual's sections, so the network takes them for a part of it.
    """
    boxes = layout.boxes
    named = boxes.total(np.maximum(layout.directions, 0))
    is_bar = (named >= 2) & (boxes.total(layout.directions == OTHER_WORDS) == 0)
    is_bar &= boxes.lines <= np.minimum(named * _LINES_A_DIRECTION, _LONGEST_BAR)
    # A list that shares a box with a bar is no part of the bar.
    is_bar[boxes.parent[is_bar]] = False
    return boxes.within(is_bar & ~layout.box_has_headline)


def _neighbours(layout: Layout, candidates: Array, chances: Array) -> Array:
    """The lines below the body that lead to the previous and the next article."""
    found = np.zeros_like(candidates)
    body_end = max(last_where(chances > _SURE)[-1], chances.argmax())
    for number in np.flatnonzero(candidates & (layout.position > body_end)).tolist():
        found[number] = names_neighbour(layout.texts[number])
    return found


def _own_parts(layout: Layout) -> Array:
    """The notes, ingredients, quoted posts, attachments and summary, which references omit."""
    boxes = layout.boxes
    is_part = boxes.have("notes callout ingredients tweet") & ~layout.box_has_headline
    is_summary = (
        (layout.position == layout.headline_lines.stop)
        & (layout.plain > _SHORTEST_SUMMARY)
        & (layout.characters.count["digit"] < 4)  # or it would be a dateline
    )
    result: Array = boxes.within(is_part) | layout.links_to_file | is_summary
    return result


def _disclaimers(layout: Layout, labels: Array) -> Array:
    """The boxes that are named as disclaimers, and that start after the body does."""
    boxes = layout.boxes
    body = next_where(labels & (layout.position > layout.headline))[0]
    return boxes.within(boxes.have("disclaimer") & (boxes.start > body))


def _comments(layout: Layout, paragraphs: Array) -> Array:
    """The boxes that are named as comments, below two main paragraphs that are none."""
    found = layout.boxes.within(layout.boxes.have("comment") & ~layout.box_has_headline)
    if len(paragraphs) < 3 or found[paragraphs[:2]].any():
        return np.zeros_like(found)
    found[: paragraphs[1]] = False
    return found


def _next_stories(layout: Layout, paragraphs: Array) -> Array:
    """All from the `h1` of another story, which is a link or has an `article` of its own.

    It stands outside the box of the page's own `h1` and first paragraphs.
    """
    boxes, headline = layout.boxes, layout.headline
    if not len(paragraphs) or not layout.is_h1[headline]:
        return np.zeros(len(layout.size), bool)
    story = np.flatnonzero(boxes.holding(headline, paragraphs[:_FIRST_PARAGRAPHS][-1] + 1))[-1]
    is_other = boxes.have("<article>") & (boxes.start >= boxes.end[story])
    starts = layout.is_h1 & ((layout.linked > 0.5) | boxes.within(is_other))
    result: Array = last_where(starts) >= boxes.end[story]
    return result


def _repeats(layout: Layout, labels: Array) -> Array:
    """The runs of main text that copy earlier main text, right after it or in other markup.

    These are pull quotes, and second layouts for other screens. A refrain recurs later in the
    same markup, and stays.
    """
    found = np.zeros_like(labels)
    main = np.flatnonzero(labels)
    original = numbered(layout.text_number[main].tolist())
    is_copy = original != np.arange(len(main))
    if not is_copy.any():
        return found
    run = np.cumsum(is_copy != previous(is_copy))
    size, style = layout.size[main], layout.style[main]
    run_size = group_total(run, size)
    follows = group_total(run, original == last_where(~is_copy)) > 0
    restyled = group_total(run, (style != style[original]) * size) > run_size / 2
    found[main] = is_copy & (run_size > _SHORTEST_REPEAT) & (follows | restyled)
    # Code, tables and definitions would be wrong with a part missing.
    found &= ~(layout.kind["code"] | layout.kind["cell"] | (layout.hints & _DEFINITIONS > 0))
    return found
