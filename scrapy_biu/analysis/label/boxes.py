"""The tree of elements above a page's lines, as arrays with one value for each box."""

import re

import numpy as np

from scrapy_biu.analysis.label.arrays import Array, numbered, paired, running_total
from scrapy_biu.analysis.label.hints import TAG_HINTS, name_hints
from scrapy_biu.analysis.label.wording import Wording
from scrapy_biu.model import Box, Line

_Markup = tuple[str, str, str]  # an element's tag, its classes, and its other names

_MAX_NAME = 200  # Only this many characters of an attribute are read.
_NAMING_ATTRIBUTES = frozenset(("id", "role", "itemprop", "data-testid"))
_LEAST_GENERATED = 3  # Fewer ids may well be written by hand, like "comments" and "related".
_NOT_LETTERS = re.compile(r"[\W\d_]+")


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
        hints: The bits of `HINTS` that each box's markup sets.
        look: Equal for boxes with the same tag and classes. `line_look` is that of a line's owner.
        kin: Equal for siblings with the same tag and first class.
    """

    def __init__(self, lines: list[Line]) -> None:
        boxes, parents, starts, owners = _ancestors(lines)
        parent, start = np.array(parents), np.array(starts)
        end = np.array(_ends(parents, owners))
        markups, markup = _markups(boxes, _generated_ids(boxes, start, lines))
        hints = _hints(markups)[markup]
        looks, kinships = (numbers[markup] for numbers in _looks(markups))
        self.markup: Array = markup
        self.names = Wording(_names(markups))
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


def _ancestors(lines: list[Line]) -> tuple[list[Box], list[int], list[int], list[int]]:
    """Number the elements above the lines, in document order.

    Returns:
        The elements, the number of each one's parent and first line, and for each line the
        number of the element that owns it.
    """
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
    """For each element, the number of the line after its last."""
    ends = [0] * len(parents)
    for end, owner in enumerate(owners, 1):
        ends[owner] = end
    for child in range(len(parents) - 1, 0, -1):
        if ends[child] > ends[parents[child]]:
            ends[parents[child]] = ends[child]
    return ends


def _generated_ids(boxes: list[Box], starts: Array, lines: list[Line]) -> set[str]:
    """The ids that a site generator made from its headings.

    These name a subject and not a role: a section about cookies is not a cookie banner.
    """
    is_heading = np.array([line.place.heading is not None for line in lines])
    numbers = np.flatnonzero(is_heading[starts]).tolist()
    ids = [(name, number) for number in numbers if (name := boxes[number].element.attr("id"))]
    if len(ids) < _LEAST_GENERATED:
        return set()
    found = {name for name, number in ids if _letters(name) == _letters(lines[starts[number]].text)}
    return found if len(found) >= _LEAST_GENERATED else set()


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text[:_MAX_NAME].lower())


def _markups(boxes: list[Box], ignored_ids: set[str]) -> tuple[list[_Markup], Array]:
    """The distinct markups of the elements, and which of them each element has.

    A page has far fewer markups than elements, so each is then read only once.
    """
    markups: dict[_Markup, int] = {}
    numbers = []
    for box in boxes:
        element = box.element
        classes = names = ""
        for attribute in element.attrs:
            if attribute == "class":
                classes = element.attr("class") or ""
            elif attribute in _NAMING_ATTRIBUTES:
                value = element.attr(attribute) or ""
                if value not in ignored_ids:
                    names += " " + value[:_MAX_NAME]
            elif attribute == "aria-hidden" and element.attr(attribute) == "true":
                names += " hidden"
        numbers.append(markups.setdefault((box.tag, classes[:_MAX_NAME], names), len(markups)))
    return [*markups], np.array(numbers)


def _names(markups: list[_Markup]) -> list[str]:
    """Each markup's names as plain words, so that "post-body" and "post_body" read alike."""
    # No parsed attribute holds a null character, so it can keep the markups apart.
    text = "\0".join([f" {classes}{names}" for _, classes, names in markups])
    return text.replace("-", " ").replace("_", " ").split("\0")


def _hints(markups: list[_Markup]) -> Array:
    """The bits of `HINTS` that each markup sets."""
    # The tag of a custom element, such as <site-footer>, is read like a class name.
    of_names = [
        f"{tag[:_MAX_NAME]} {classes}{names}" if "-" in tag else classes + names
        for tag, classes, names in markups
    ]
    result: Array = name_hints(of_names) | [TAG_HINTS.get(tag, 0) for tag, _, _ in markups]
    return result


def _looks(markups: list[_Markup]) -> tuple[Array, Array]:
    """Equal numbers for markups with the same tag and classes, and the same tag and first class.

    Digits, "odd" and "even" are left out, since they only tell apart the rows of one template.
    """
    text = "\0".join([classes for _, classes, _ in markups]).encode("utf-8", "replace")
    text = text.translate(None, b"0123456789").replace(b"odd", b"").replace(b"even", b"")
    tags = [tag for tag, _, _ in markups]
    looks = [*map(bytes.strip, text.split(b"\0"))]
    firsts = [look.partition(b" ")[0] for look in looks]
    return numbered([*zip(tags, looks, strict=True)]), numbered([*zip(tags, firsts, strict=True)])
