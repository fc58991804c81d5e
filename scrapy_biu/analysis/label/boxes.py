"""The boxes that hold lines, as arrays. Each holds an unbroken range of the lines."""

import re

import numpy as np

from scrapy_biu.analysis.label.arrays import Array, numbered, paired, running_total
from scrapy_biu.analysis.label.hints import TAG_HINTS, NameHints, hint_mask
from scrapy_biu.model import Box, Line

_MAX_NAME = 200  # characters of an attribute that are read
_TELLING_ATTRIBUTES = frozenset(("class", "id", "role", "itemprop", "data-testid", "aria-hidden"))
_LEAST_GENERATED = 3  # fewer may be written by hand, like "comments" and "related"
_HIDDEN = hint_mask("hidden")
_COUNTING = re.compile(r"[0-9]+|odd|even")  # tells apart the rows of one template


class Boxes:
    """Box 0 is the page and its own parent. Parents come before their children.

    Wrappers that hold the same lines are one box with the hints of them all, so that the
    features do not depend on how many `div`s a site likes to nest.
    """

    def __init__(self, lines: list[Line]) -> None:
        boxes, parents, starts, owners = _ancestors(lines)
        parent, start = np.array(parents), np.array(starts)
        end = np.array(_ends(parents, owners))
        hints, looks, kinships = _describe(boxes, _generated_ids(boxes, starts, lines))
        # The classes of html and body are about the page, not about a part of it.
        self.page_hints = int(np.bitwise_or.reduce(hints[:2]))
        hints[:2] = 0

        distinct = (start != start[parent]) | (end != end[parent])
        distinct[0] = True
        box_of = np.cumsum(distinct) - 1  # a wrapped element comes right after its wrapper
        outermost = np.flatnonzero(distinct)
        self.of_line: Array = box_of[owners]
        self.parent: Array = box_of[parent[outermost]]
        self.start: Array = start[outermost]
        self.end: Array = end[outermost]
        self.lines: Array = self.end - self.start
        self.hints: Array = np.bitwise_or.reduceat(hints, outermost)
        self.look: Array = looks[outermost]  # equal for boxes of one tag and class
        self.line_look: Array = looks[owners]
        self.kin = paired(self.parent, kinships[outermost])  # equal for siblings that look alike

        # The ancestors 1, 2, 4, ... levels up, to climb any depth in few steps.
        self._jumps = [self.parent]
        while self._jumps[-1].any():
            self._jumps.append(self._jumps[-1][self._jumps[-1]])

    def total(self, of_lines: Array) -> Array:
        """For each box, the sum over its lines."""
        totals = running_total(of_lines)
        result: Array = totals[self.end] - totals[self.start]
        return result

    def holding(self, start: int, end: int) -> Array:
        """Which boxes hold all the lines of a range."""
        return (self.start <= start) & (end <= self.end)

    def along_path(self, combine: np.ufunc, of_boxes: Array) -> Array:
        """For each box, its value combined with those of all its ancestors."""
        for jump in self._jumps:
            of_boxes = combine(of_boxes, of_boxes.take(jump, axis=0))
        return of_boxes

    def nearest(self, condition: Array) -> Array:
        """For each line, the innermost box around it that meets the condition, else the page."""
        candidates = np.where(condition, np.arange(len(condition)), 0)
        result: Array = self.along_path(np.maximum, candidates)[self.of_line]
        return result


def _ancestors(lines: list[Line]) -> tuple[list[Box], list[int], list[int], list[int]]:
    """The boxes above the lines, with their parents and first lines, and each line's owner."""
    index: dict[Box | None, int] = {None: 0}
    boxes: list[Box] = []
    parents, starts, owners = [], [], []
    for number, line in enumerate(lines):
        box: Box | None = line.box
        unseen = []
        while box is not None and box not in index:
            unseen.append(box)
            box = box.parent
        parent = index[box]
        for box in reversed(unseen):
            parents.append(parent)
            starts.append(number)
            index[box] = parent = len(boxes)
            boxes.append(box)
        owners.append(parent)
    return boxes, parents, starts, owners


def _ends(parents: list[int], owners: list[int]) -> list[int]:
    ends = [0] * len(parents)
    for end, owner in enumerate(owners, 1):
        ends[owner] = end
    for child in range(len(parents) - 1, 0, -1):
        if ends[child] > ends[parents[child]]:
            ends[parents[child]] = ends[child]
    return ends


def _generated_ids(boxes: list[Box], starts: list[int], lines: list[Line]) -> set[str]:
    """Ids made from headings name a subject, not a role: a section on cookies is no banner."""
    found = set()
    for box, start in zip(boxes, starts, strict=True):
        line = lines[start]
        name = line.place.heading is not None and box.element.attr("id")
        if name and _letters(name) == _letters(line.text):
            found.add(name)
    return found if len(found) >= _LEAST_GENERATED else set()


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text[:_MAX_NAME].lower()))


def _describe(boxes: list[Box], mute_names: set[str]) -> tuple[Array, Array, Array]:
    """Each box's hints, and numbers for its tag with all its classes and with the first."""
    name_hints = NameHints()
    markups: dict[tuple[str, str], int] = {}  # a page has far fewer of these than boxes
    markup_numbers = []
    hints = np.zeros(len(boxes), np.int64)
    for number, box in enumerate(boxes):
        classes = ""
        for attribute in box.element.attrs:
            if attribute in _TELLING_ATTRIBUTES:
                value = (box.element.attr(attribute) or "")[:_MAX_NAME]
                if attribute == "class":
                    classes = value
                elif attribute == "aria-hidden":
                    hints[number] |= _HIDDEN * (value == "true")
                elif name_hints[value] and value not in mute_names:
                    hints[number] |= name_hints[value]
        markup_numbers.append(markups.setdefault((box.tag, classes), len(markups)))
    read = [_read_markup(tag[:_MAX_NAME], classes, name_hints) for tag, classes in markups]
    markup_hints, looks, kinships = zip(*read, strict=True)
    markup = np.array(markup_numbers)
    hints |= np.array(markup_hints, np.int64)[markup]
    return hints, numbered(looks)[markup], numbered(kinships)[markup]


def _read_markup(tag: str, classes: str, name_hints: NameHints) -> tuple[int, str, str]:
    hints = name_hints[tag] if "-" in tag else TAG_HINTS.get(tag, 0)
    for name in classes.split():
        hints |= name_hints[name]
    classes = _COUNTING.sub("", classes).strip()
    return hints, f"{tag} {classes}", f"{tag} {classes.partition(' ')[0]}"
