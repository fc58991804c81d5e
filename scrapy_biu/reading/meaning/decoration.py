"""Text that only decorates: permalinks, edit links, icon ligatures, text for screen readers."""

import re

from turbohtml import Element, Text

from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import ancestors, class_names, neighbours, short_text, text_beside
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.marks import Finder, Marks
from scrapy_biu.reading.meaning.typography import cell_around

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


def mark_decoration(page: Finder, marks: Marks) -> None:
    """Mark the text that only decorates."""
    for title in page.by_tag(*tags.HEADINGS, "dt", "caption", "figcaption"):
        for link in title.iter_elements("a"):
            if (part := _tool_in_title(link)) and short_text(part) != short_text(title):
                marks.decoration.add(part)
    for link in page.by_class(generators.PERMALINKS):
        if _PERMALINK_SIGN.fullmatch(short_text(link) or "") and link.closest(_LINK_OR_HEADING):
            marks.decoration.add(link)
    for link in page.by_class(generators.EDIT_LINKS):
        if short_text(link) is not None and (link.tag == "a" or link.find("a")):
            marks.decoration.add(link)
    for icon in page.by_class(generators.ICON_FONTS):
        text = icon.text.strip()
        # Pages also put the class "iconfont" around words.
        if _LIGATURE.fullmatch(text) and (len(text) == 1 or not icon.has_class("iconfont")):
            marks.decoration.add(icon)
    clipped = [element for element, style in page.styles.items() if style.clipped]
    for element in dict.fromkeys(page.by_class(generators.SCREEN_READER_ONLY) + clipped):
        _mark_screen_reader_text(element, marks)


def _tool_in_title(link: Element) -> Element | None:
    """The link if it is a permalink or an edit link, or the element that has its brackets."""
    href = link.attr("href") or ""
    text = link.text.strip() if "#" in href or "edit" in href else ""
    if "#" in href and (_PERMALINK_SIGN.fullmatch(text) or _PERMALINK_WORDS.fullmatch(text)):
        return link
    if "edit" in href and _EDIT_WORDS.fullmatch(text):
        inline = (parent for parent in ancestors(link, 1) if parent.tag not in tags.BREAKING)
        return next((e for e in inline if _EDIT_WORDS.fullmatch(short_text(e) or "")), link)
    return None


def _mark_screen_reader_text(element: Element, marks: Marks) -> None:
    text = short_text(element)
    # A class such as "md:not-sr-only" shows it again on a wide screen.
    is_shown = any(
        name.endswith("not-sr-only") and "focus" not in name for name in class_names(element)
    )
    if not text or is_shown or element.tag in ("html", "body"):
        return
    if not marks.formulas.isdisjoint(ancestors(element, 2)):
        return
    marks.inline.add(element)  # it is taken out of the flow, and so breaks no line
    if text in _IN_NUMBERS and text_beside(element, forward=False)[-1:].isdecimal():
        return
    if copies := _visible_copies(element, text):
        marks.decoration.update(copies)
        marks.inline.update(copies)
        if " " in text and element not in marks.contents:
            # Nobody saw this phrase in its line, so the page has put no spaces around it.
            marks.contents[element] = [Text(" "), *element, Text(" ")]
    elif not (cell := cell_around(element)) or short_text(cell) != text:
        marks.decoration.add(element)
    if element.tag in tags.BREAKING and element not in marks.decoration:
        marks.inline.discard(element)


def _visible_copies(element: Element, text: str) -> list[Element]:
    """The neighbours that show what a text for screen readers says, such as a price in parts."""
    said = " ".join(_WORD.findall(text.lower()))
    for forward in (True, False):
        copies = []
        for sibling in neighbours(element, forward):
            if sibling.attr("aria-hidden") != "true" or (shown := short_text(sibling)) is None:
                break
            copies.append((sibling, shown))
        drawn = "".join(shown for _, shown in (copies if forward else reversed(copies)))
        if drawn and " ".join(_WORD.findall(drawn.lower())) in said:
            return [sibling for sibling, _ in copies]
    return []
