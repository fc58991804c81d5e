"""Units as CommonMark, with GitHub's tables, strikethrough, task lists and formulas."""

from collections.abc import Iterable, Sequence

from scrapy_biu.formats import escaping
from scrapy_biu.formats.headings import headline, same_heading
from scrapy_biu.formats.inline import image_markdown, inline_markdown
from scrapy_biu.formats.nesting import NestingWriter
from scrapy_biu.formats.table_rows import TableRows, gather_tables
from scrapy_biu.units.grids import Grid
from scrapy_biu.units.unit import Unit, main_units

NEEDED_KEYS = ("text", "kind", "xpath", "level", "marker", "links", "cell")

# A table that is already written, as its lines and its first unit.
WrittenTable = tuple[list[str], Unit]


def markdown(
    units: list[Unit],
    main_only: bool = True,
    *,
    links: bool = True,
    images: bool = True,
    grids: Sequence[Grid] = (),
) -> str:
    """A whole page, from its headline on. It has the spans that the units carry."""
    top = headline(units)
    in_top = set(map(id, top))
    body = [
        unit
        for unit in (main_units(units) if main_only else units)
        if id(unit) not in in_top and unit["kind"] != "title"
    ]
    as_h1 = {"kind": "heading", "level": 1, "xpath": "", "marker": None, "cell": None}
    chosen: list[Unit] = [*({**unit, **as_h1} for unit in top), *body]  # type: ignore[list-item]
    parts: list[Unit | WrittenTable] = []
    for block in gather_tables([with_only(unit, links, images) for unit in chosen], grids):
        if isinstance(block, TableRows):
            rows = (table_row(row.get(c, "") for c in block.columns) for row in block.rows.values())
            parts += [*block.title, ([*table_head(block), *rows], block.first)]
        else:
            parts.append(block)
    return "".join(f"{line}\n" for line in markdown_lines(parts))


def feed_entry(page_markdown: str, url: str | None) -> str:
    """A page as the `biu-markdown` format has it: after its URL, and before a dividing line."""
    source = f"Source: {escaping.link(url, url)}\n\n" if url else ""
    return f"{source}{page_markdown}\n---\n\n"


def markdown_lines(parts: list[Unit | WrittenTable]) -> list[str]:
    """Some units and tables as they stand, in their lists and quotes."""
    writer = NestingWriter()
    heading: list[Unit] = []
    for part in parts:
        if heading and (isinstance(part, tuple) or not same_heading(heading[0], part)):
            _add_heading(writer, heading)
            heading = []
        if isinstance(part, tuple):
            writer.add(part[0], *_around_table(part[1]))
        elif part["kind"] in ("heading", "title"):
            heading.append(part)
        else:
            _add_unit(writer, part)
    if heading:
        _add_heading(writer, heading)
    return writer.lines


def table_head(table: TableRows) -> list[str]:
    """The header row, which Markdown requires even if it is empty, and the line under it."""
    return [table_row(map(table.header, table.columns)), table_row("---" for _ in table.columns)]


def table_row(cells: Iterable[list[Unit] | str]) -> str:
    """One row, given the units or the plain text of each cell."""
    texts = (
        escaping.inline(cell) if isinstance(cell, str) else " ".join(map(inline_markdown, cell))
        for cell in cells
    )
    return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |"


def with_only(unit: Unit, links: bool, images: bool) -> Unit:
    """The unit, less its links or its images where they are not wanted."""
    if not links:
        unit = {**unit, "links": []}
    if not images:
        unit = {**unit, "spans": [s for s in unit.get("spans", ()) if s["type"] != "image"]}
    return unit


def _add_heading(writer: NestingWriter, lines: list[Unit]) -> None:
    before, units, after = zip(*map(_apart_from_images, lines), strict=True)
    text = " ".join(map(inline_markdown, units))
    line = escaping.heading(_lettered(units[0], text), units[0]["level"] or 1)
    _add_block(writer, [line], units[0], "".join(before), "".join(after))


def _add_unit(writer: NestingWriter, unit: Unit) -> None:
    before, after = "", ""
    if unit["kind"] != "list_item":  # there, an image is most often an icon
        before, unit, after = _apart_from_images(unit)
    spans = unit.get("spans", [])
    if unit["kind"] == "code":
        language = next((span.get("language") for span in spans if span["type"] == "code"), None)
        lines = escaping.fenced(unit["text"], language)
    else:
        lines = [escaping.paragraph(_lettered(unit, inline_markdown(unit)))]
        for span in spans:
            if span["type"] == "checkbox":
                lines[0] = f"[{'x' if span.get('checked') else ' '}] {lines[0]}"
    _add_block(writer, lines, unit, before, after)


def _add_block(
    writer: NestingWriter, lines: list[str], unit: Unit, before: str, after: str
) -> None:
    """Add a unit's lines, between the images that stand before and after it."""
    marker = unit["marker"]
    for block in ([before.strip()], lines, [after.strip()]):
        if block[0]:
            writer.add(block, unit["xpath"], marker)
            marker = None


def _apart_from_images(unit: Unit) -> tuple[str, Unit, str]:
    """The images before the text, the unit without them, and the images after the text."""
    end = len(unit["text"])
    edges: dict[int, list[str]] = {0: [], end: []}
    spans = []
    for span in unit.get("spans", ()):
        if span["type"] == "image" and span["start"] == span["end"] and span["start"] in edges:
            edges[span["start"]].append(f"{escaping.paragraph(image_markdown(span))} ")
        else:
            spans.append(span)
    return "".join(edges[0]), {**unit, "spans": spans}, "".join(edges[end])


def _lettered(unit: Unit, text: str) -> str:
    """Markdown numbers its lists in digits alone, so a marker such as "b." is written as text."""
    marker = unit["marker"]
    return f"{marker} {text}" if marker and marker[0].isalpha() else text


def _around_table(unit: Unit) -> tuple[str, str | None]:
    """The path to a cell's table, and the marker of the list item that the table begins."""
    outside, _, inside = unit["xpath"].rpartition("/table[")
    return outside, None if "/li[" in inside or not outside else unit["marker"]
