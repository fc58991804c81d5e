"""Finds the part of a page that is its document."""

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.markup.class_names import hint_mask

_NEARLY_ALL = 0.97
_SITE = hint_mask("<nav> <footer> nav crumbs footer side related comment share signup consent")


def document(layout: Layout, main: Array) -> Array:
    """The headline, and the box that holds the main text less the parts marked as the site's."""
    boxes = layout.boxes
    held = boxes.total(main * layout.size)
    box = np.flatnonzero(held >= _NEARLY_ALL * held[0])[-1]
    box = box if boxes.lines[box] > 1 else boxes.parent[box]
    inside = (boxes.start[box] <= layout.position) & (layout.position < boxes.end[box])
    found: Array = inside & (boxes.nearest((boxes.hints & _SITE > 0) & (held == 0)) == 0)
    found[layout.page.headline.lines] = True
    return found
