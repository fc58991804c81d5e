"""Lists and tables that only lay text out, and grids that are tables to a reader."""

from turbohtml import Element, Text

from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.elements import Classes, ancestors, child_elements, first_text
from scrapy_biu.reading.meaning.marks import Marks


def mark_layout_lists(headings: list[Element], classes: Classes, marks: Marks) -> None:
    """Read a `ul` as plain blocks if each of its items is a section, under its own heading."""
    sections: set[Element] = set()
    for heading in headings:
        item = heading.closest("ul > li")
        text = first_text(heading) if item else None
        # A teaser's heading leads to another page, and teasers do make a list.
        if text and type(text.parent) is Element and not text.parent.closest("a:not([href^='#'])"):
            while item and item not in sections and first_text(item) == text:
                sections.add(item)
                item = item.parent.closest("ul > li") if item.parent else None
    named = set(classes.find(generators.LAYOUT_LISTS))
    for list_ in named.union(ancestors(item, 1)[0] for item in sections):
        items = [item for item in child_elements(list_) if item.tag == "li"]
        has_only_sections = all(i in sections or not any(i.stripped_strings) for i in items)
        if items and (list_ in named or has_only_sections):
            marks.tags.update(dict.fromkeys([list_, *items], "div"))


def mark_headings(classes: Classes, marks: Marks) -> None:
    """Give a manual's headings the ranks that they are drawn with."""
    marks.tags.update((e, "h3") for e in classes.find(generators.SUBHEADINGS) if e.tag == "h2")
    for box in classes.find(generators.TITLE_BOXES):
        for title in box.select(":scope > div.title"):
            trail, heading = title.select(":scope > div"), Element("div")  # the breadcrumbs
            marks.contents[heading] = [node for node in title if node not in trail[:1]]
            marks.contents[title] = [heading, *trail[:1]]
            marks.tags[heading] = "h1"
            marks.wrappers.add(heading)


def mark_signatures(classes: Classes, marks: Marks) -> None:
    """Read each signature that a table lays out as one line."""
    for table in classes.find(generators.SIGNATURE_TABLES):
        marks.inline.update(_rows_as_lines(table, marks))
        if table.parent in marks.inline:
            marks.inline.add(table)  # it is the signature in a table with its labels
    for label in classes.find(generators.SIGNATURE_LABELS):
        marks.contents[label] = [*marks.content(label), Text(" ")]
    for table in classes.find(generators.MEMBER_TABLES):
        _rows_as_lines(table, marks)


def _rows_as_lines(table: Element, marks: Marks) -> list[Element]:
    """Mark each row as a plain block, with spaces between its cells. Returns the table's parts."""
    parts = table.select(":scope > tbody, :scope > tbody > tr") if table.tag == "table" else []
    marks.tags.update(dict.fromkeys([table, *parts] if parts else (), "div"))
    for cell in (cell for row in parts if row.tag == "tr" for cell in child_elements(row)):
        marks.tags[cell] = "span"
        marks.inline.add(cell)
        marks.contents[cell] = [*marks.content(cell), Text(" ")]
    return parts


def mark_grids(classes: Classes, marks: Marks) -> None:
    """Read a CSS grid as a table. It has no rows, and as many columns as it has header cells."""
    for grid in classes.find(generators.GRIDS):
        cells = child_elements(grid)
        width = sum(cell.has_class(generators.GRID_HEADER) for cell in cells)
        has_text = any(type(node) is Text and node.data.strip() for node in grid)
        if width and not has_text and grid.tag == "div" and len(cells) % width == 0:
            rows = {Element("tr"): cells[n : n + width] for n in range(0, len(cells), width)}
            marks.tags.update({cell: "th" if n < width else "td" for n, cell in enumerate(cells)})
            marks.tags[grid] = "table"
            marks.contents.update({grid: [*rows], **{row: [*held] for row, held in rows.items()}})
            marks.wrappers.update(rows)
