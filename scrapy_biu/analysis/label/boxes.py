"""The page's tree of blocks, as arrays with one value for each box."""

import numpy as np

from scrapy_biu.analysis.blocks import Blocks
from scrapy_biu.analysis.label.arrays import Array, numbered, paired, running_total
from scrapy_biu.analysis.label.wording import Wording
from scrapy_biu.markup.class_names import LEARNT_HINTS, hint_mask

_LEARNT = (1 << len(LEARNT_HINTS)) - 1


class Boxes:
    """The boxes that hold a page's lines. Each holds an unbroken range of them.

    Box 0 is the page, and is its own parent. Parents come before their children. Nested
    elements that hold the same lines are merged into one box with the hints of them all, so the
    features do not depend on how many `div`s a site likes to nest.

    Attributes:
        of_line: For each line, the innermost box around it.
        of_element: For each element, the box that it was merged into.
        markup: For each element, the number of its markup: its tag, classes and id.
        names: The wording of each markup's classes and id.
        start, end, lines: The range of lines in each box, and how many those are.
        hints: The bits of `LEARNT_HINTS` that each box's markup sets.
        look: Equal for boxes with the same tag and classes. `line_look` is that of a line's owner.
        kin: Equal for siblings with the same tag and first class.
    """

    def __init__(self, blocks: Blocks) -> None:
        parent = np.array([block.parent.number if block.parent else 0 for block in blocks.all])
        start = np.array([block.start for block in blocks.all])
        end = np.array([block.end for block in blocks.all])
        owners = np.array([block.number for block in blocks.owners])
        self.markup: Array = np.array([block.markup.number for block in blocks.all])
        markups = blocks.markups.values()
        hints = np.array([markup.hints & _LEARNT for markup in markups])[self.markup]
        looks = numbered([(markup.tag, markup.look) for markup in markups])[self.markup]
        kinships = numbered([(markup.tag, markup.name) for markup in markups])[self.markup]
        # As plain words, "post-body" and "post_body" read alike.
        names = [f" {markup.names}".replace("-", " ").replace("_", " ") for markup in markups]
        self.names = Wording(names)
        # The classes of html and body are about the page, not about a part of it.
        self.page_hints = int(np.bitwise_or.reduce(hints[:2]))
        hints[:2] = 0

        distinct = (start != start[parent]) | (end != end[parent])
        distinct[0] = True
        # An element that is not distinct comes right after its wrapper, so it shares its number.
        box_of = np.cumsum(distinct) - 1
        self.of_element: Array = box_of
        outermost = np.flatnonzero(distinct)
        self.of_line: Array = box_of[owners]
        self.parent: Array = box_of[parent[outermost]]
        self.start: Array = start[outermost]
        self.end: Array = end[outermost]
        self.lines: Array = self.end - self.start
        self.hints: Array = np.bitwise_or.reduceat(hints, outermost)
        self.look: Array = looks[outermost]
        self.line_look: Array = looks[owners]
        self.kin = paired(self.parent, kinships[outermost])

        # The ancestors 1, 2, 4, ... levels up let `along_path` climb any depth in a few steps.
        self._jumps = [self.parent]
        while self._jumps[-1].any():
            self._jumps.append(self._jumps[-1][self._jumps[-1]])

    def total(self, of_lines: Array) -> Array:
        """For each box, the sum over its lines."""
        totals = running_total(of_lines)
        result: Array = totals[self.end] - totals[self.start]
        return result

    def have(self, hints: str) -> Array:
        """Which boxes have any of some hints, whose names are separated by spaces."""
        return self.hints & hint_mask(hints) > 0

    def holding(self, start: int, end: int) -> Array:
        """Which boxes hold all the lines of a range."""
        return (self.start <= start) & (end <= self.end)

    def along_path(self, combine: np.ufunc, of_boxes: Array) -> Array:
        """For each box, its value combined with those of all its ancestors.

        Like `nearest`, this takes one row of values or several, which saves a climb for each.
        """
        for jump in self._jumps:
            of_boxes = combine(of_boxes, of_boxes.take(jump, axis=-1))
        return of_boxes

    def nearest(self, condition: Array) -> Array:
        """For each line, the innermost box around it that meets the condition, else the page."""
        candidates = condition * np.arange(len(self.parent))
        result: Array = self.along_path(np.maximum, candidates).take(self.of_line, axis=-1)
        return result

    def within(self, condition: Array) -> Array:
        """Which lines are in a box that meets the condition. The page itself does not count."""
        return self.nearest(condition) > 0
