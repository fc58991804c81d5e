"""The images that stand for text: emoji, and the ticks and crosses in tables."""

import re
from itertools import islice

from turbohtml import Element

from scrapy_biu.markup.text import is_drawn
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.elements import ancestors, class_names
from scrapy_biu.reading.meaning.marks import Marks

_EMOJI = re.compile(
    "[0-9#*]?[\u200d\u203c\u2049\u20e3\u2190-\u2bff\u3030\u3297\u3299\ufe0f"
    "\U0001f000-\U0001faff\U000e0020-\U000e007f]{1,16}"
)
_CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
_LEVELS_TO_CELL = 4


def mark_images(images: list[Element], marks: Marks) -> None:
    """Read the `alt` of each image that stands for text."""
    for image in images:
        alt = (image.attr("alt") or "").strip()
        if alt and image not in marks.formulas and (_is_emoji(image, alt) or _fills_cell(image)):
            marks.read_as_text(image, alt)


def mark_icon(icon: Element, marks: Marks) -> None:
    """Read the `aria-label` of an element with the role of an image, if it fills a table cell."""
    label = (icon.attr("aria-label") or "").strip()
    if label and icon not in marks.contents and _fills_cell(icon):
        marks.read_as_text(icon, label)


def cell_around(element: Element) -> Element | None:
    """The table cell that an element is in, if that is near."""
    cell = element.parent.closest(_CELL) if element.parent else None
    return cell if cell and cell in ancestors(element, _LEVELS_TO_CELL) else None


def _is_emoji(image: Element, alt: str) -> bool:
    return bool(_EMOJI.fullmatch(alt)) or not generators.EMOJI.isdisjoint(class_names(image))


def _fills_cell(image: Element) -> bool:
    cell = cell_around(image)
    if cell is None or len(list(islice(cell.iter_elements(("img", image.tag)), 2))) > 1:
        return False
    return not any(map(is_drawn, cell.stripped_strings))
