"""Units as CommonMark, with GitHub's tables, strikethrough, task lists and formulas."""

from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from scrapy_biu.analysis.headline import Headline
from scrapy_biu.formats import escaping
from scrapy_biu.formats.headings import page_top
from scrapy_biu.formats.inline import inline_markdown, with_images
from scrapy_biu.formats.nesting import Block, nested
from scrapy_biu.formats.table_rows import TableRows, gathered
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
    chosen = [
        unit
        for unit in (main_units(units) if main_only else units)
        if id(unit) not in in_top and unit["kind"] != "title"
    ]
    blocks = []
    for each in gathered(with_only([top, *chosen] if top else chosen, links, images), grids):
        if isinstance(each, TableRows):
            rows = [table_head(each), *(table_row(each.cells(row)) for row in each.rows.values())]
            blocks += [Block(row, each.first, is_row=True) for row in rows]
        else:
            blocks.append(Block(unit_markdown(each), each))
    return "".join(nested(blocks)) + "\n" if blocks else ""


def feed_entry(page_markdown: str, url: str | None) -> str:
    """A page as the `biu-markdown` format has it: after its URL, and before a dividing line."""
    source = f"Source: {escaping.link(url, url)}\n\n" if url else ""
    return f"{source}{page_markdown}\n---\n\n"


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


def unit_markdown(unit: Unit) -> str:
    """A unit that is in no data table. Images before or after its text get paragraphs."""
    kind, marker, spans = unit["kind"], unit["marker"], unit.get("spans", ())
    # Markdown numbers its lists in digits alone, so a marker such as "b." is written as text.
    letter = f"{marker} " if marker and marker[0].isalpha() else ""
    if kind == "code":
        language = next((span.get("language") for span in spans if span["type"] == "code"), None)
        text = escaping.fenced(unit["text"], language)
    elif kind in ("heading", "title"):
        words = inline_markdown(_without_permalink(unit))
        text = escaping.heading(letter + words, unit["level"] or 1)
    else:
        # In a list item an image is most often an icon, which stays in the line.
        words = _line(unit) if kind == "list_item" else inline_markdown(unit)
        text = escaping.paragraph(letter + words)
        for span in spans:
            if span["type"] == "checkbox":
                text = f"[{'x' if span.get('checked') else ' '}] {text}"
    return text if kind == "list_item" else with_images(unit, text, "\n\n")


def _line(unit: Unit) -> str:
    return with_images(unit, inline_markdown(unit), " ")


def _without_permalink(heading: Unit) -> Unit:
    """A heading, less the link to itself that some generators wrap it in."""
    own = f"#{heading.get('anchor')}"
    links = [link for link in heading.get("links", ()) if not unquote(link["url"]).endswith(own)]
    return {**heading, "links": links}


def table_head(table: TableRows) -> str:
    """The header row, which Markdown requires even if it is empty, and the line under it."""
    return f"{table_row(table.header)}\n{table_row('---' for _ in table.columns)}"


def table_row(cells: Iterable[list[Unit] | str]) -> str:
    """One row, given the units or the plain text of each cell."""
    return "| " + " | ".join(_cell_markdown(cell).replace("|", "\\|") for cell in cells) + " |"


def _cell_markdown(cell: list[Unit] | str) -> str:
    if isinstance(cell, str):
        return escaping.inline(cell)
    if len(cell) > 1 and (is_sign(cell[0]["text"]) or is_sign(cell[-1]["text"])):
        # The emphasis of a sign would run into that of its number.
        return escaping.inline(cell_text([unit["text"] for unit in cell], " "))
    return " ".join(map(_line, cell))
