"""Other pages that a site could have made of the same text, so that no one habit is relied on."""

import re
import zlib
from collections.abc import Iterable
from typing import cast

import numpy as np
from turbohtml import Element

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.markup.class_names import hint_mask
from scrapy_biu.model import Box, Line, ancestry

_SHORTENED_TO = (0.03, 0.6)  # the least and the most of the main text that is left
_SMALLEST_TEXT = 150
_SIDEBAR = hint_mask("<aside> side contents")
_SEMANTIC_TAGS = frozenset(("main", "article", "section", "nav", "aside", "header", "footer"))
_NAME = re.compile(r"\S+")


def shortened(layout: Layout, main: Array, random: np.random.Generator) -> Array:
    """Which lines are left when the middle of the text is cut out.

    The texts of the corpora are nearly all long, which would teach that the most prose wins.
    """
    so_far = np.cumsum(layout.size * main)
    left = max(_SMALLEST_TEXT, so_far[-1] * np.exp(random.uniform(*np.log(_SHORTENED_TO))))
    before = left * random.uniform(0.3, 0.9)
    start, end = np.searchsorted(so_far, (before, so_far[-1] - (left - before)))
    result: Array = (layout.position <= start) | (layout.position >= end)
    return result


def thinned(layout: Layout, document: Array, random: np.random.Generator) -> Array:
    """Which lines are left when most parts of the site around the document are taken away."""
    boxes = layout.boxes
    is_site = boxes.total(document) == 0
    is_part = is_site & ~is_site[boxes.parent]
    result: Array = (
        boxes.nearest(is_part & (random.random(len(is_site)) < random.uniform(0.5, 1))) == 0
    )
    return result


def with_moved_sidebars(layout: Layout, document: Array) -> Array:
    """The numbers of the lines, in the order that puts each sidebar across the document."""
    boxes, order = layout.boxes, layout.position.astype(float)
    held = boxes.total(document)
    is_sidebar = (boxes.hints & _SIDEBAR > 0) & (held == 0) & (held[boxes.parent] == held[0])
    for box in np.flatnonzero(is_sidebar):
        start, parent = boxes.start[box], boxes.parent[box]
        other_end = boxes.start[parent] if document[:start].any() else boxes.end[parent]
        order[start : boxes.end[box]] = other_end - 0.5
    return np.argsort(order, kind="stable")


def drop_declarations(root: Element) -> None:
    """Take away what the page says for machines, which would otherwise mark every article."""
    for element in root.select("meta[content], script[type]"):
        element.attrs.pop("content", None)
        element.attrs.pop("type", None)


def rename_classes(lines: list[Line], random: np.random.Generator) -> None:
    """Give the elements names that say nothing, as the tools that compile style sheets do."""
    salt = int(random.integers(1 << 32))

    def renamed(name: re.Match[str]) -> str:
        code = zlib.crc32(name[0].encode("utf-8", "replace"), salt)
        return "".join("bcdfghjklmnpqrvx"[code >> shift & 15] for shift in range(0, 24, 4))

    for box in _boxes(lines):
        element = cast("Element", box.element)
        for attribute in ("class", "id", "data-testid", "itemprop"):
            if value := element.attr(attribute):
                element.attrs[attribute] = _NAME.sub(renamed, value)


def drop_semantic_tags(lines: list[Line]) -> None:
    """Make a `div` of each `nav`, `main` and the like, as on a site from before HTML5."""
    for box in _boxes(lines):
        cast("Element", box.element).attrs.pop("role", None)
        if box.tag in _SEMANTIC_TAGS:
            box.tag = "div"


def _boxes(lines: list[Line]) -> Iterable[Box]:
    found: dict[Box, None] = {}
    for line in lines:
        found |= dict.fromkeys(ancestry(line.box, found))
    return found
