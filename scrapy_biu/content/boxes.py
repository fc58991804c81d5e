"""The elements that hold lines, as arrays. Each holds an unbroken range of the lines."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from scrapy_biu.content.arrays import Array, numbered, paired, running_total
from scrapy_biu.content.hints import TAG_HINTS, hint_mask, name_hints
from scrapy_biu.core.html5 import REPEATED_ID
from scrapy_biu.core.lines import Line
from scrapy_biu.core.repair import Element

_MAX_NAME = 200  # characters of an attribute that are read
_NAMING_ATTRIBUTES = frozenset(("id", REPEATED_ID, "role", "itemprop", "data-testid"))
_LEAST_GENERATED = 3  # fewer may be written by hand, like "comments" and "related"
_HIDDEN = hint_mask("hidden")
_COUNTING = re.compile(r"[0-9]+|odd|even")  # tells apart the rows of one template


class Boxes:
    """Box 0 is the page and its own parent. Parents come before their children.

    Wrappers that hold the same lines are one box with the hints of them all, so that the
    features do not depend on how many `div`s a site likes to nest.
    """

    def __init__(self, lines: list[Line]) -> None:
        elements, parents, starts, owners = _ancestors(lines)
        parent, start = np.array(parents), np.array(starts)
        end = np.array(_ends(parents, owners))
        hints, looks, kinships = _describe(elements, _generated_ids(elements, starts, lines))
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


def _ancestors(lines: list[Line]) -> tuple[list[Element], list[int], list[int], list[int]]:
    """The elements above the lines, with their parents and first lines, and each line's owner."""
    index: dict[Element | None, int] = {None: 0}
    elements: list[Element] = []
    parents, starts, owners = [], [], []
    for number, line in enumerate(lines):
        element: Element | None = line.owner
        unseen = []
        while element is not None and element not in index:
            unseen.append(element)
            element = element.getparent()
        parent = index[element]
        for element in reversed(unseen):
            parents.append(parent)
            starts.append(number)
            index[element] = parent = len(elements)
            elements.append(element)
        owners.append(parent)
    return elements, parents, starts, owners


def _ends(parents: list[int], owners: list[int]) -> list[int]:
    ends = [0] * len(parents)
    for end, owner in enumerate(owners, 1):
        ends[owner] = end
    for child in range(len(parents) - 1, 0, -1):
        if ends[child] > ends[parents[child]]:
            ends[parents[child]] = ends[child]
    return ends


def _generated_ids(elements: list[Element], starts: list[int], lines: list[Line]) -> set[str]:
    """Ids made from headings name a subject, not a role: a section on cookies is no banner."""
    found = set()
    for element, start in zip(elements, starts, strict=True):
        line = lines[start]
        name = line.place.heading is not None and element.get("id")
        if name and _letters(name) == _letters(line.text):
            found.add(name)
    return found if len(found) >= _LEAST_GENERATED else set()


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text[:_MAX_NAME].lower()))


def _describe(elements: list[Element], mute_names: set[str]) -> tuple[Array, Array, Array]:
    """Each element's hints, and numbers for its tag with all its classes and with the first."""
    markups: dict[tuple[Any, str], int] = {}  # a page has far fewer of these than elements
    markup_numbers = []
    hints = np.zeros(len(elements), np.int64)
    for number, element in enumerate(elements):
        classes = ""
        for key, value in element.items():
            if key == "class":
                classes = value
            elif key in _NAMING_ATTRIBUTES:
                if (found := name_hints(value[:_MAX_NAME])) and value not in mute_names:
                    hints[number] |= found
            elif key == "aria-hidden" and value == "true":
                hints[number] |= _HIDDEN
        markup_numbers.append(markups.setdefault((element.tag, classes), len(markups)))
    read = [_read_markup(tag[:_MAX_NAME], classes[:_MAX_NAME]) for tag, classes in markups]
    markup_hints, looks, kinships = zip(*read, strict=True)
    markup = np.array(markup_numbers)
    hints |= np.array(markup_hints, np.int64)[markup]
    return hints, numbered(looks)[markup], numbered(kinships)[markup]


@lru_cache(maxsize=1 << 12)
def _read_markup(tag: str, classes: str) -> tuple[int, str, str]:
    hints = name_hints(tag) if "-" in tag else TAG_HINTS.get(tag, 0)
    for name in classes.split():
        hints |= name_hints(name)
    classes = _COUNTING.sub("", classes).strip()
    return hints, f"{tag} {classes}", f"{tag} {classes.partition(' ')[0]}"
