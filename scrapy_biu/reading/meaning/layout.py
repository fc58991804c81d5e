"""Tags that are not what a reader sees: ARIA's roles, lists and tables for layout, and grids."""

from turbohtml import Element, Text

from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import ancestors, child_elements, first_text, own_text
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.marks import Finder, Marks

_ROLES = {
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


def mark_roles(page: Finder, marks: Marks) -> None:
    """Read ARIA's headings, tables and lists as the tags that they stand for."""
    for element, role in page.roles.items():
        tag = _ROLES.get(role)
        if tag is None or element.tag in _HAS_OWN_MEANING or element in marks.tags:
            continue
        if tag == "h2" and f"h{element.attr('aria-level')}" in tags.HEADINGS:
            tag = f"h{element.attr('aria-level')}"
        around = (marks.tags.get(above, above.tag) for above in ancestors(element, _WRAPPERS))
        if tag not in _NEEDS or _NEEDS[tag] in around:
            marks.tags[element] = tag


def mark_layout(page: Finder, marks: Marks) -> None:
    """Read the lists, headings, tables and grids of manuals as they are drawn."""
    _mark_layout_lists(page, marks)
    marks.tags.update((e, "h3") for e in page.by_class(generators.SUBHEADINGS) if e.tag == "h2")
    for box in page.by_class(generators.TITLE_BOXES):
        for title in box.select(":scope > div.title"):
            trail, heading = title.select(":scope > div")[:1], Element("div")  # the breadcrumbs
            marks.contents[heading] = [node for node in title if node not in trail]
            marks.contents[title] = [heading, *trail]
            marks.tags[heading] = "h1"
            marks.wrappers.add(heading)
    for table in page.by_class(generators.SIGNATURE_TABLES):
        marks.inline.update(_rows_as_lines(table, marks))
        if table.parent in marks.inline:
            marks.inline.add(table)  # it is the signature in a table with its labels
    for label in page.by_class(generators.SIGNATURE_LABELS):
        marks.contents[label] = [*marks.content(label), Text(" ")]
    for table in page.by_class(generators.MEMBER_TABLES):
        _rows_as_lines(table, marks)
    for grid in page.by_class(generators.GRIDS):
        _mark_grid(grid, marks)


def _mark_layout_lists(page: Finder, marks: Marks) -> None:
    """Read a `ul` as plain blocks if each of its items is a section, under its own heading."""
    sections: set[Element] = set()
    for heading in page.by_tag(*tags.HEADINGS):
        item = heading.closest("ul > li")
        text = first_text(heading) if item else None
        # A teaser's heading leads to another page, and teasers do make a list.
        if text and type(text.parent) is Element and not text.parent.closest("a:not([href^='#'])"):
            while item and item not in sections and first_text(item) == text:
                sections.add(item)
                item = item.parent.closest("ul > li") if item.parent else None
    named = set(page.by_class(generators.LAYOUT_LISTS))
    for list_ in named.union(ancestors(item, 1)[0] for item in sections):
        items = [item for item in child_elements(list_) if item.tag == "li"]
        has_only_sections = all(i in sections or not any(i.stripped_strings) for i in items)
        if items and (list_ in named or has_only_sections):
            marks.tags.update(dict.fromkeys([list_, *items], "div"))


def _rows_as_lines(table: Element, marks: Marks) -> list[Element]:
    """Mark each row as a plain block, with spaces between its cells. Returns the table's parts."""
    parts = table.select(":scope > tbody, :scope > tbody > tr") if table.tag == "table" else []
    marks.tags.update(dict.fromkeys([table, *parts] if parts else (), "div"))
    for cell in (cell for row in parts if row.tag == "tr" for cell in child_elements(row)):
        marks.tags[cell] = "span"
        marks.inline.add(cell)
        marks.contents[cell] = [*marks.content(cell), Text(" ")]
    return parts


def _mark_grid(grid: Element, marks: Marks) -> None:
    """Read a CSS grid as a table. It has no rows, and as many columns as it has header cells."""
    cells = child_elements(grid)
    width = sum(cell.has_class(generators.GRID_HEADER) for cell in cells)
    if width and grid.tag == "div" and len(cells) % width == 0 and not own_text(grid).strip():
        marks.tags.update({cell: "th" if n < width else "td" for n, cell in enumerate(cells)})
        marks.tags[grid] = "table"
        rows = {Element("tr"): cells[n : n + width] for n in range(0, len(cells), width)}
        marks.contents.update({grid: [*rows], **{row: [*held] for row, held in rows.items()}})
        marks.wrappers.update(rows)
