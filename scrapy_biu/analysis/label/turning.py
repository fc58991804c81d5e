"""The bars of links with which a manual turns its pages: next, previous and up.

They stand between the sections of a document, so the network takes them for a part of it.
"""

import re

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.model import Line

_DIRECTION = re.compile(r"\b(?:next|prev(?:ious)?|up)\b|[上下]一[页頁章节節级級]", re.I)
_WORD = re.compile(r"\w")
_MOST_PLAIN = 40  # characters outside a line's links
_LONGEST_TOOLTIP = 60
_MOST_LINES = 12
_LINES_A_DIRECTION = 3  # "Top", "Contents" and "Index" often stand beside them


def turning_bars(layout: Layout, candidates: Array) -> Array:
    """The small boxes that have only links, of which at least two name a direction."""
    boxes = layout.boxes
    directions = np.full(len(candidates), -1)
    # Most links are in menus that have no candidate, and need no reading.
    matters = candidates | boxes.within(
        (boxes.total(candidates) > 0) & (boxes.lines <= _MOST_LINES)
    )
    mostly_linked = matters & (layout.linked > 0) & (layout.plain < _MOST_PLAIN)
    for number in np.flatnonzero(mostly_linked).tolist():
        directions[number] = _count_directions(layout.lines[number])
    if directions.max() < 1:
        return np.zeros_like(candidates)
    named = boxes.total(np.maximum(directions, 0))
    is_bar = (named >= 2) & (boxes.total(directions < 0) == 0) & ~layout.box_has_headline
    is_bar &= boxes.lines <= np.minimum(named * _LINES_A_DIRECTION, _MOST_LINES)
    # The list that a bar shares a box with is no part of the bar.
    is_bar[boxes.parent[is_bar]] = False
    return boxes.within(is_bar)


def _count_directions(line: Line) -> int:
    """How many directions a line's labels or its links' tooltips name. -1 if it has other words."""
    plain = " ".join([piece.text for piece in line.pieces if not piece.box.href])
    rest, labels = _DIRECTION.subn("", plain)
    if _WORD.search(rest):
        return -1
    tooltips = (piece.box.element.attr("title") or "" for piece in line.pieces if piece.box.href)
    return labels or sum(
        bool(_DIRECTION.search(tooltip[:_LONGEST_TOOLTIP])) for tooltip in tooltips
    )
