"""Lists as editors write them: paragraphs with a typed bullet, levels and ticks in attributes."""

import re

from turbohtml import Element, Text

from scrapy_biu.markup.nodes import ancestors, first_text, neighbours
from scrapy_biu.model import Item
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.marks import Finder, Marks

# An asterisk is more often a footnote's, and a tick says something, so neither is here.
_BULLET = re.compile(r"[-–—·•‣⁃∙■□▪▫▶►◆◇○●◦❖➢➤・\ue000-\uf8ff]{1,2}|o")
_WINGDINGS_BULLETS = frozenset("lnpquvwØü§Ÿ²")
_IN_WINGDINGS = "[style*=Wingdings i], [face*=Wingdings i]"
_NUMBER = re.compile(r"([0-9]{1,3}|[a-zA-Z]|[ivx]{2,6}|[IVX]{2,6})[.)]")
# A marker cannot say these, and a contract is cited by them, so they stay in the text.
_OTHER_NUMBER = re.compile(r"[(（]\w{1,4}[)）]|\w{1,4}[、．)）]|[0-9]+(?:\.[0-9]+)+\.?|[①-⒛]")
_INDENT = re.compile(r"(?<![\w-])(?:margin|padding)-left:\s*+(-?[0-9]*\.?[0-9]+)([a-z]*)")
_POINTS = {"in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75, "em": 12}
_HAS_INPUT = ":has(> input, > label > input)"  # which says for itself whether it is ticked
_WORD_LEVEL = re.compile(r"mso-list:\s*+l[0-9]+\s+level([0-9])")


def mark_lists(page: Finder, marks: Marks) -> None:
    """Mark the items whose level, marker or tick is not the one that their tags give."""
    for item in page.by_tag(generators.DECLARED_ITEMS):
        _mark_declared_item(item, marks)
    _mark_typed_items(page.root.select(generators.TYPED_ITEMS), marks)
    # LibreOffice's XHTML floats a typed marker at the start of each `li`.
    for span in (e for e, style in page.styles.items() if style.floats and e.tag == "span"):
        holder = span.closest("li") if len(span) == 1 else None
        if holder and first_text(holder) == span[0] and (marker := _take_marker(holder, marks)):
            marks.inline.add(span)
            marks.items[holder] = Item(marker=marker)


def _mark_declared_item(item: Element, marks: Marks) -> None:
    """Note the level, bullet or tick that an `li` has from its attributes or its list's."""
    said = (item.attr("aria-level") or item.attr("data-aria-level") or "")[:1]
    level = int(said) if said.isdecimal() else 1
    for element in (item, *ancestors(item, 1)):
        if indent := generators.LIST_INDENT.search(element.attr("class") or ""):
            level = int(indent[1]) + 1
    is_task = item.matches(generators.TASK) and not item.matches(_HAS_INPUT)
    checked = item.matches(generators.DONE_TASK) if is_task else None
    has_bullet = item.attr("data-list") in ("bullet", "checked", "unchecked")  # in an `ol`
    if level > 1 or has_bullet or checked is not None:
        marks.items[item] = Item(level, "-" if has_bullet else None, checked)


def _mark_typed_items(paragraphs: list[Element], marks: Marks) -> None:
    """Read each paragraph that opens with a marker as a list item, nested by its indent."""
    indents: list[tuple[int, int]] = []  # of the open items, outermost first
    for paragraph in paragraphs:
        is_free = paragraph not in marks.tags and not paragraph.closest("li, h1, h2, h3, pre")
        is_innermost = paragraph.find(["p", "div"]) is None
        if is_free and is_innermost and (marker := _take_marker(paragraph, marks)):
            if marks.items.keys().isdisjoint(neighbours(paragraph, forward=False, most=2)):
                indents = []
            indent = _indent(paragraph)
            indents = [*(outer for outer in indents[:8] if outer < indent), indent]
            marks.tags[paragraph] = "li"
            marks.items[paragraph] = Item(len(indents), marker)


def _take_marker(block: Element, marks: Marks) -> str | None:
    """The marker that stands alone at the start of a block, which then leaves the text."""
    node = first_text(block)
    holder = node.parent if node else None
    texts = block.stripped_strings
    typed = next(texts, "")
    if type(holder) is not Element or not next(texts, ""):
        return None
    number = _NUMBER.fullmatch(typed)
    is_symbol = typed in _WINGDINGS_BULLETS and holder.closest(_IN_WINGDINGS)
    if number or is_symbol or _BULLET.fullmatch(typed):
        marker, rest = f"{number[1]}." if number else "-", ""
    elif _OTHER_NUMBER.fullmatch(typed):
        marker, rest = "-", f"{typed} "
    else:
        return None
    marks.contents[holder] = [Text(rest) if n == node else n for n in marks.content(holder)]
    return marker


def _indent(paragraph: Element) -> tuple[int, int]:
    """How far in a paragraph stands, in steps of six points, and then the level that Word says."""
    style = (paragraph.attr("style") or "")[:1000].lower()
    points = sum(float(size[:9]) * _POINTS.get(unit, 1) for size, unit in _INDENT.findall(style))
    level = _WORD_LEVEL.search(style)
    return round(points / 6), int(level[1]) if level else 0
