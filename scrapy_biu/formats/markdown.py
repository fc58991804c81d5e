"""Units as CommonMark, with GitHub's tables, strikethrough, task lists and formulas."""

from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from scrapy_biu.analysis.headline import Headline
from scrapy_biu.formats import escaping
from scrapy_biu.formats.headings import page_top, same_heading
from scrapy_biu.formats.inline import image_markdown, inline_markdown
from scrapy_biu.formats.nesting import Block, nested_lines
from scrapy_biu.formats.table_rows import TableRows, gather_tables
from scrapy_biu.units.grids import Grid
from scrapy_biu.units.signs import cell_text, is_sign
from scrapy_biu.units.unit import Unit, main_units

NEEDED_KEYS = ("text", "kind", "xpath", "level", "marker", "links", "cell")


def markdown(
    units: list[Unit],
    main_only: bool = True,
    *,
    links: bool = True,
    images: bool = True,
    grids: Sequence[Grid] = (),
    headline: Headline | None = None,
) -> str:
    """A whole page, from its headline on. It has the spans that the units carry."""
    top, replaced = page_top(units, headline)
    in_top = set(map(id, replaced))
    body = [
        unit
        for unit in (main_units(units) if main_only else units)
        if id(unit) not in in_top and unit["kind"] != "title"
    ]
    as_h1 = {"kind": "heading", "level": 1, "xpath": "", "marker": None, "cell": None}
    chosen: list[Unit] = [*({**unit, **as_h1} for unit in top), *body]  # type: ignore[list-item]
    parts: list[Unit | Block] = []
    for block in gather_tables(with_only(chosen, links, images), grids):
        if isinstance(block, TableRows):
            rows = (table_row(row.get(c, "") for c in block.columns) for row in block.rows.values())
            parts += [*block.title, table_block([*table_head(block), *rows], block.first)]
        else:
            parts.append(block)
    return "\n".join([*markdown_lines(parts), ""])


def feed_entry(page_markdown: str, url: str | None) -> str:
    """A page as the `biu-markdown` format has it: after its URL, and before a dividing line."""
    source = f"Source: {escaping.link(url, url)}\n\n" if url else ""
    return f"{source}{page_markdown}\n---\n\n"


def markdown_lines(parts: list[Unit | Block], is_excerpt: bool = False) -> list[str]:
    """Some units and finished blocks as they stand, in their lists and quotes."""
    blocks: list[Block] = []
    heading: list[Unit] = []  # its lines are written as one
    for part in parts:
        if heading and (isinstance(part, Block) or not same_heading(heading[0], part)):
            blocks += _heading_blocks(heading)
            heading = []
        if isinstance(part, Block):
            blocks.append(part)
        elif part["kind"] in ("heading", "title"):
            heading.append(part)
        else:
            blocks += unit_blocks(part)
    return nested_lines(blocks + _heading_blocks(heading) if heading else blocks, is_excerpt)


def unit_blocks(unit: Unit) -> list[Block]:
    """A unit that is no heading, and the images before and after it."""
    before = after = ""
    if unit["kind"] != "list_item":  # there, an image is most often an icon
        before, unit, after = _apart_from_images(unit)
    spans = unit.get("spans", ())
    if unit["kind"] == "code":
        language = next((span.get("language") for span in spans if span["type"] == "code"), None)
        return _between_images(before, escaping.fenced(unit["text"], language), after, unit)
    line = escaping.paragraph(_lettered(unit, inline_markdown(unit)))
    for span in spans:
        if span["type"] == "checkbox":
            line = f"[{'x' if span.get('checked') else ' '}] {line}"
    return _between_images(before, [line], after, unit)


def table_block(lines: list[str], first: Unit) -> Block:
    """A table's lines, with the marker of the list item that the table begins."""
    outside, _, inside = first["xpath"].rpartition("/table[")
    return Block(lines, outside, None if "/li[" in inside or not outside else first["marker"])


def table_head(table: TableRows) -> list[str]:
    """The header row, which Markdown requires even if it is empty, and the line under it."""
    return [table_row(map(table.header, table.columns)), table_row("---" for _ in table.columns)]


def table_row(cells: Iterable[list[Unit] | str]) -> str:
    """One row, given the units or the plain text of each cell."""
    return "| " + " | ".join(_cell_markdown(cell).replace("|", "\\|") for cell in cells) + " |"


def _cell_markdown(cell: list[Unit] | str) -> str:
    if isinstance(cell, str):
        return escaping.inline(cell)
    if len(cell) > 1 and (is_sign(cell[0]["text"]) or is_sign(cell[-1]["text"])):
        # The emphasis of a sign would run into that of its number.
        return escaping.inline(cell_text([unit["text"] for unit in cell], " "))
    return " ".join(map(inline_markdown, cell))


def with_only(units: list[Unit], links: bool, images: bool) -> list[Unit]:
    """The units, less their links or their images where those are not wanted."""
    if not links:
        units = [{**unit, "links": []} for unit in units]
    if not images:
        units = [
            {**unit, "spans": [s for s in unit.get("spans", ()) if s["type"] != "image"]}
            for unit in units
        ]
    return units


def _heading_blocks(lines: list[Unit]) -> list[Block]:
    before, units, after = zip(*map(_apart_from_images, lines), strict=True)
    text = " ".join(inline_markdown(_without_permalink(unit)) for unit in units)
    line = escaping.heading(_lettered(units[0], text), units[0]["level"] or 1)
    return _between_images("".join(before), [line], "".join(after), units[0])


def _without_permalink(heading: Unit) -> Unit:
    """A heading, less the link to itself that some generators wrap it in."""
    own = f"#{heading.get('anchor')}"
    links = [link for link in heading.get("links", ()) if not unquote(link["url"]).endswith(own)]
    return {**heading, "links": links}


def _between_images(before: str, lines: list[str], after: str, unit: Unit) -> list[Block]:
    """The blocks of a unit. The first has its marker."""
    path, level = unit["xpath"], (unit["level"] or 1) if unit["kind"] == "list_item" else 0
    if not (before or after):
        return [Block(lines, path, unit["marker"], level)]
    parts = ([before.strip()], lines, [after.strip()])
    blocks = [Block(part, path, None, level) for part in parts if part[0]]
    blocks[0].marker = unit["marker"]
    return blocks


def _apart_from_images(unit: Unit) -> tuple[str, Unit, str]:
    """The images before the text, the unit without them, and the images after the text."""
    if not unit.get("spans"):
        return "", unit, ""
    end = len(unit["text"])
    edges: dict[int, list[str]] = {0: [], end: []}
    spans = []
    for span in unit["spans"]:
        if span["type"] == "image" and span["start"] == span["end"] and span["start"] in edges:
            edges[span["start"]].append(f"{escaping.paragraph(image_markdown(span))} ")
        else:
            spans.append(span)
    return "".join(edges[0]), {**unit, "spans": spans}, "".join(edges[end])


def _lettered(unit: Unit, text: str) -> str:
    """Markdown numbers its lists in digits alone, so a marker such as "b." is written as text."""
    marker = unit["marker"]
    return f"{marker} {text}" if marker and marker[0].isalpha() else text
