"""ARIA's roles for headings, tables and lists, which count as the tags would."""

from turbohtml import Element

from scrapy_biu.markup import tags
from scrapy_biu.reading.meaning.elements import ancestors
from scrapy_biu.reading.meaning.images import mark_icon
from scrapy_biu.reading.meaning.marks import Marks

_TAGS = {
    **dict.fromkeys(("table", "grid", "treegrid"), "table"),
    **dict.fromkeys(("cell", "gridcell"), "td"),
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
    "row": "tr",
    "list": "ul",
    "listitem": "li",
    "heading": "h2",
}
# A row counts only in a table, and a cell only in a row.
_NEEDS = {"tr": "table", "td": "tr", "th": "tr"}
_WRAPPERS = 6
_HAS_OWN_MEANING = tags.STRUCTURAL | tags.NEVER_TEXT | tags.FORM_CONTROLS | tags.VOID
_HAS_OWN_MEANING |= {"html", "head", "body", "title", "dialog"}


def mark_roles(with_role: list[Element], marks: Marks) -> None:
    """Mark each element with the tag for its role. They must be in document order."""
    for element in with_role:
        role = (element.attr("role") or "").strip().lower()
        if role == "img":
            mark_icon(element, marks)
        tag = _TAGS.get(role)
        if tag is None or element.tag in _HAS_OWN_MEANING or element in marks.tags:
            continue
        if tag in _NEEDS:
            around = (marks.tags.get(above, above.tag) for above in ancestors(element, _WRAPPERS))
            if _NEEDS[tag] not in around:
                continue
        if tag == "h2" and f"h{element.attr('aria-level')}" in tags.HEADINGS:
            tag = f"h{element.attr('aria-level')}"
        marks.tags[element] = tag
