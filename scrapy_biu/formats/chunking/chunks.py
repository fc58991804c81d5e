"""From units to chunks: the sections of a page, each packed into as few as it needs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile
from urllib.parse import quote

from typing_extensions import TypedDict

from scrapy_biu.analysis.headline import Headline
from scrapy_biu.formats.chunking.packing import ChunkOptions, Packer
from scrapy_biu.formats.chunking.parts import Part, table_parts, unit_part
from scrapy_biu.formats.headings import heading_text, page_top, same_heading
from scrapy_biu.formats.markdown import with_only
from scrapy_biu.formats.table_rows import TableRows, gather_tables
from scrapy_biu.units.grids import Grid
from scrapy_biu.units.unit import Unit, main_units

NEEDED_KEYS = ("text", "kind", "xpath", "level", "marker", "headings", "anchor", "cell")


class Chunk(TypedDict):
    """A passage, the headings above it from the headline down, and a URL that leads to it."""

    text: str
    headings: list[str]
    url: str | None


@dataclass
class _Section:
    headings: list[str] = field(default_factory=list)
    anchor: str | None = None
    parts: list[Part] = field(default_factory=list)
    has_body: bool = False


def chunks(
    units: list[Unit],
    url: str | None,
    options: ChunkOptions,
    main_only: bool = True,
    grids: Sequence[Grid] = (),
    headline: Headline | None = None,
) -> list[Chunk]:
    """The chunks of a page. Give all its units, since its headline may not be main content."""
    top_lines, replaced = page_top(units, headline)
    top = heading_text(top_lines)
    # The headline as the page has it, and what stands above it, such as the name of the site.
    above_top = [*replaced[0]["headings"], heading_text(replaced)] if replaced else []
    chosen = with_only(main_units(units) if main_only else units, options.links, options.images)
    found: list[Chunk] = []
    for section in _sections(gather_tables(chosen, grids), options.markdown):
        below = dropwhile(lambda text: text == top or text in above_top, section.headings)
        headings = [top, *below] if top else section.headings
        link = _link(url, section.anchor)
        texts = Packer(section.parts, options).pack()
        found += ({"text": text, "headings": [*headings], "url": link} for text in texts)
    return found


def _link(url: str | None, anchor: str | None) -> str | None:
    page_url = url and url.partition("#")[0]
    if anchor is None:
        return page_url
    fragment = "".join(
        char if char.isalnum() else quote(char, safe="!$&'()*+,;=:@/?") for char in anchor
    )
    return f"{page_url or ''}#{fragment}"


def _sections(blocks: Iterable[Unit | TableRows], as_markdown: bool) -> Iterator[_Section]:
    """Headings and terms with no text of their own go with the section after them."""
    finished, section = None, _Section()
    heading: list[Unit] = []  # the lines of the last heading
    for block in blocks:
        unit = block.first if isinstance(block, TableRows) else block
        is_heading = not isinstance(block, TableRows) and unit["kind"] == "heading"
        has_moved = (unit["headings"], unit["anchor"]) != (section.headings, section.anchor)
        if section.has_body and (is_heading or has_moved):
            lead_in = [section.parts.pop()] if _introduces_list(section.parts[-1], unit) else []
            if any(not part.leads for part in section.parts):
                yield from [finished] if finished else ()
                finished, section = section, _Section()
            section.parts += lead_in
            section.has_body = False
        section.headings, section.anchor = unit["headings"], unit["anchor"]
        if is_heading:
            if not (heading and same_heading(heading[0], unit)):
                heading = []
            heading.append(unit)
            section.headings = [*unit["headings"], heading_text(heading)]
        parts = (
            table_parts(block, as_markdown) if isinstance(block, TableRows) else [unit_part(block)]
        )
        section.parts += parts
        section.has_body = section.has_body or not parts[-1].leads

    if finished and not section.has_body:
        # No text follows the last headings of the page, so they go with the text before them.
        finished.parts[-1].leads = True
        finished.parts += section.parts
        section.parts = []
    yield from filter(None, (finished, section))


def _introduces_list(part: Part, following: Unit) -> bool:
    """Whether a line such as "Attributes:" stands right before the list of terms that begins."""
    parent = part.unit["xpath"].rpartition("/")[0]
    is_beside_list = following["xpath"].startswith(f"{parent}/dl[")
    return is_beside_list and part.introduces
