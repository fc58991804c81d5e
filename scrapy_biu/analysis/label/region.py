"""Finds the part of a page that is its document, and then what inside it is not."""

import numpy as np

from scrapy_biu.analysis.label.arrays import Array, running_total
from scrapy_biu.analysis.label.layout import Layout

# A lost line is worse than a stray one, so text with this chance is already worth taking in.
_BREAK_EVEN = 0.3
# The chance that a line needs inside the region, and outside it.
_INSIDE, _OUTSIDE = 0.05, 0.6


def document_lines(layout: Layout, chances: Array) -> Array:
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
