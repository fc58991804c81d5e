"""Text that only decorates: permalinks, edit links, icon ligatures, text for screen readers."""

import re
from collections.abc import Iterable

from turbohtml import Element, Text

from scrapy_biu.markup import tags
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.elements import (
    LONGEST_SHORT_TEXT,
    Classes,
    adjacent_elements,
    ancestors,
    class_names,
    short_text,
    text_beside,
)
from scrapy_biu.reading.meaning.images import cell_around
from scrapy_biu.reading.meaning.marks import Marks

_PERMALINK_SIGN = re.compile(r"\[?(?:[¶§🔗⚓∞⌘↩»◆◇❡☍⛓]|#{1,6})\ufe0f?]?")
_PERMALINK_WORDS = re.compile(
    r"(?:perma(?:nent )?link|(?:copy |direct )?link to (?:this|heading|section))\b.{0,30}"
    r"|(?:copy )?link|anchor|永久链接",
    re.IGNORECASE,
)
_EDIT_WORDS = re.compile(r"\[?\s*(?:edit|编辑|編輯|編集|bearbeiten|modifier|editar)\s*]?", re.I)
_LIGATURE = re.compile(r"[a-z0-9_]{2,40}|[\ue000-\uf8ff]")  # an icon's name, or its own character
_WORD = re.compile(r"\d|[^\W\d]+")
_IN_NUMBERS = frozenset("+/⁄.,")  # without them, 2+1/2 would be 212
_LINK_OR_HEADING = "a, h1, h2, h3, h4, h5, h6"


def mark_decoration(
    titles: list[Element], clipped: Iterable[Element], classes: Classes, marks: Marks
) -> None:
    """Mark the text that only decorates.

    `titles` are headings, terms and captions. `clipped` are the elements that a style clips away.
    """
    for title in titles:
        for link in title.iter_elements("a"):
            if _is_permalink(link):
                _drop_unless_all_of(title, link, marks)
            elif _is_edit_link(link):
                _drop_unless_all_of(title, _with_brackets(link), marks)
    for link in classes.find(generators.PERMALINKS):
        if _PERMALINK_SIGN.fullmatch(short_text(link) or "") and link.closest(_LINK_OR_HEADING):
            marks.decoration.add(link)
    for link in classes.find(generators.EDIT_LINKS):
        if len(link.text) < LONGEST_SHORT_TEXT and (link.tag == "a" or link.find("a")):
            marks.decoration.add(link)
    for icon in classes.find(generators.ICON_FONTS):
        if _is_ligature(icon):
            marks.decoration.add(icon)
    for price in classes.find(generators.STRUCK):
        if price.tag == "span":
            marks.tags.setdefault(price, "s")
    for element in dict.fromkeys([*classes.find(generators.SCREEN_READER_ONLY), *clipped]):
        _mark_screen_reader_text(element, marks)


def _is_permalink(link: Element) -> bool:
    if "#" not in (link.attr("href") or ""):
        return False
    text = link.text.strip()
    return bool(_PERMALINK_SIGN.fullmatch(text) or _PERMALINK_WORDS.fullmatch(text))


def _is_edit_link(link: Element) -> bool:
    return "edit" in (link.attr("href") or "") and bool(_EDIT_WORDS.fullmatch(link.text.strip()))


def _with_brackets(link: Element) -> Element:
    parent = link.parent
    if type(parent) is Element and _EDIT_WORDS.fullmatch(short_text(parent) or ""):
        return link if parent.tag in tags.BREAKING else parent
    return link


def _drop_unless_all_of(title: Element, link: Element, marks: Marks) -> None:
    if short_text(title) != short_text(link):
        marks.decoration.add(link)


def _is_ligature(icon: Element) -> bool:
    text = icon.text.strip()
    if "iconfont" in class_names(icon):  # pages also put this class around words
        return len(text) == 1 and _LIGATURE.fullmatch(text) is not None
    return _LIGATURE.fullmatch(text) is not None


def _mark_screen_reader_text(element: Element, marks: Marks) -> None:
    text = short_text(element)
    # A class such as "md:not-sr-only" shows it again on a wide screen.
    is_shown = any(
        name.endswith("not-sr-only") and "focus" not in name for name in class_names(element)
    )
    if not text or is_shown or element.tag in ("html", "body"):
        return
    if any(wrapper in marks.formulas for wrapper in ancestors(element, 2)):
        return
    marks.inline.add(element)  # it is taken out of the flow, and so breaks no line
    if text in _IN_NUMBERS and text_beside(element, forward=False)[-1:].isdecimal():
        return
    copies = _visible_copies(element, text)
    marks.decoration.update(copies)
    marks.inline.update(copies)
    if copies and " " in text and element not in marks.contents:
        # Nobody saw this phrase in its line, so the page has put no spaces around it.
        marks.contents[element] = [Text(" "), *element, Text(" ")]
    cell = cell_around(element)
    if not copies and not (cell and short_text(cell) == text):
        marks.decoration.add(element)
    if element.tag in tags.BREAKING and element not in marks.decoration:
        marks.inline.discard(element)


def _visible_copies(element: Element, text: str) -> list[Element]:
    """The neighbours that show what a text for screen readers says, such as a price in parts."""
    said = " ".join(_WORD.findall(text.lower()))
    for forward in (True, False):
        copies = []
        for sibling in adjacent_elements(element, forward):
            if sibling.attr("aria-hidden") != "true" or (shown := short_text(sibling)) is None:
                break
            copies.append((sibling, shown))
        drawn = "".join(shown for _, shown in (copies if forward else reversed(copies)))
        if drawn and " ".join(_WORD.findall(drawn.lower())) in said:
            return [sibling for sibling, _ in copies]
    return []
