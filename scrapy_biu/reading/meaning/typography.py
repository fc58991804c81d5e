"""What is drawn within a line: quotation marks, drop caps, raised cents, and images for text."""

import re
from itertools import islice

from turbohtml import Element, Text

from scrapy_biu.markup.nodes import ancestors, short_text, text_beside
from scrapy_biu.markup.text import is_drawn
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.marks import Finder, Marks

# The outer pair and the inner pair, by the start of a language tag.
_QUOTES = {
    **dict.fromkeys(("de", "cs", "sk", "sl", "bg", "hr", "et", "lt"), "„“‚‘"),
    **dict.fromkeys(("fr", "it", "el", "ca", "nb", "no", "pt-pt", "fa"), "«»“”"),
    **dict.fromkeys(("ru", "uk", "be"), "«»„“"),
    **dict.fromkeys(("pl", "ro", "hu"), "„”«»"),
    **dict.fromkeys(("sv", "fi", "he"), "””’’"),
    **dict.fromkeys(("ja", "zh-hant", "zh-tw", "zh-hk"), "「」『』"),
}
_ANY_QUOTE = frozenset("\"'“”„‘«»「『")
_INITIAL = re.compile(r"[\"'“„‘«¿¡「]?\s?[^\W\d_]['’]?")
_DIGITS = re.compile(r"[0-9]{1,3}")
_EMOJI = re.compile(
    "[0-9#*]?[\u200d\u203c\u2049\u20e3\u2190-\u2bff\u3030\u3297\u3299\ufe0f"
    "\U0001f000-\U0001faff\U000e0020-\U000e007f]{1,16}"
)
_CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
_LEVELS_TO_CELL = 4


def mark_typography(page: Finder, marks: Marks) -> None:
    """Mark quotations, drop caps, raised digits, and the prices that a class strikes."""
    for quotation in page.by_tag("q"):
        _mark_quotation(quotation, marks)
    marks.inline.update(e for e, style in page.styles.items() if style.floats and _is_drop_cap(e))
    for price in page.by_class(generators.STRUCK):
        if price.tag == "span":
            marks.tags.setdefault(price, "s")
    raised = [element for element, style in page.styles.items() if style.shifted == "top"]
    for digits in filter(_ends_number, raised + page.by_tag(generators.CENTS)):
        marks.tags.setdefault(digits, "sup")


def _mark_quotation(quotation: Element, marks: Marks) -> None:
    """Give a `q` the quotation marks of its language, unless the author has typed some."""
    first = next(quotation.stripped_strings, "")[:1]
    is_typed = not _ANY_QUOTE.isdisjoint([first, text_beside(quotation, forward=False)[-1:]])
    has_blocks = any(type(n) is Element and n.tag in ("p", "div") for n in quotation)
    if first and not is_typed and not has_blocks:
        declaring = quotation.closest("[lang]") or quotation
        parts = (declaring.attr("lang") or "").lower().split("-")
        signs = _QUOTES.get("-".join(parts[:2])) or _QUOTES.get(parts[0], "“”‘’")
        pair = signs[2:] if quotation.matches("q q") else signs[:2]
        marks.contents[quotation] = [Text(pair[0]), *marks.content(quotation), Text(pair[1])]


def _is_drop_cap(floated: Element) -> bool:
    """Whether this is the first letter of a word, and so belongs in its line."""
    if not _INITIAL.fullmatch(short_text(floated) or "") or text_beside(floated, False).strip():
        return False
    # An avatar's initial, or the "Q" before a question, touches a word that is whole.
    rest = text_beside(floated, forward=True)[:2]
    is_whole = rest[:1].isupper() and rest[1:].islower()
    return rest[:1].islower() or (floated.closest("p") is not None and not is_whole)


def _ends_number(element: Element) -> bool:
    """Whether this is a few digits that touch a number before them."""
    is_run = element.tag in ("span", "small", "font", "i", "em", "b")
    is_short = is_run and _DIGITS.fullmatch(short_text(element) or "") is not None
    return is_short and text_beside(element, forward=False)[-1:].isdecimal()


def mark_images(page: Finder, marks: Marks) -> None:
    """Read the text of the images that stand for some: emoji, and ticks and crosses in tables."""
    named_emoji = set(page.by_class(generators.EMOJI))
    for image in page.by_tag("img[alt]:not([alt=''])"):
        alt = (image.attr("alt") or "").strip()
        is_emoji = image in named_emoji or _EMOJI.fullmatch(alt)
        if alt and image not in marks.formulas and (is_emoji or _fills_cell(image)):
            marks.read_as_text(image, alt)
    for icon in page.by_role("img"):
        label = (icon.attr("aria-label") or "").strip()
        if label and icon not in marks.contents and _fills_cell(icon):
            marks.read_as_text(icon, label)


def cell_around(element: Element) -> Element | None:
    """The table cell that an element is in, if that is near."""
    cell = element.parent.closest(_CELL) if element.parent else None
    return cell if cell and cell in ancestors(element, _LEVELS_TO_CELL) else None


def _fills_cell(image: Element) -> bool:
    cell = cell_around(image)
    if cell is None or len(list(islice(cell.iter_elements(("img", image.tag)), 2))) > 1:
        return False
    return not any(map(is_drawn, cell.stripped_strings))
