"""From units to chunks: the sections of a page, each packed into as few as it needs."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from typing import NotRequired
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from typing_extensions import TypedDict

from scrapy_biu.analysis.headline import Headline
from scrapy_biu.formats.chunking.packing import ChunkOptions, Packer
from scrapy_biu.formats.chunking.parts import Part, is_term, table_parts, unit_part
from scrapy_biu.formats.headings import heading_text, page_top
from scrapy_biu.formats.markdown import with_only
from scrapy_biu.formats.table_rows import TableRows, gathered
from scrapy_biu.units.grids import Grid
from scrapy_biu.units.unit import Unit, main_units

NEEDED_KEYS = ("text", "kind", "xpath", "level", "marker", "headings", "anchor", "cell")

_DEFINITION_STEP = re.compile(r"/dd\[")
_LONGEST_KICKER = 100
_MOST_TERMS = 3  # among the headings of a chunk


class Chunk(TypedDict):
    """A passage, the headings above it from the headline down, and a URL that leads to it."""

    text: str
    headings: list[str]
    url: str | None
    id: NotRequired[str]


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
    title, replaced = page_top(units, headline)
    top = [heading_text(title)] if title else []
    # The headline as the page has it, and what stands above it, such as the name of the site.
    above_top = [*top, *replaced[0]["headings"], heading_text(*replaced)] if replaced else top
    chosen = with_only(main_units(units) if main_only else units, options.links, options.images)
    terms = _enclosing_terms(chosen)
    parts: list[Part] = []
    for each in gathered(chosen, grids):
        if isinstance(each, TableRows):
            parts += table_parts(each, options.markdown)
        else:
            parts.append(unit_part(each, options.markdown))
    found: list[Chunk] = []
    for section in _sections(parts):
        headings = [*top, *dropwhile(lambda text: text in above_top, section.headings)]
        link = _link(url, section.anchor)
        for text, first in Packer(section.parts, options).pack():
            above = [term for term in terms.get(first.unit["xpath"], ()) if term not in headings]
            found.append({"text": text, "headings": headings + above, "url": link})
    if options.min_chars:
        found = _join_short(found, options)
    if options.ids:
        _add_ids(found, _link(url, None))
    return found


def _enclosing_terms(units: list[Unit]) -> dict[str, list[str]]:
    """For the path of each unit in a definition, the terms that it defines, outermost first."""
    latest: dict[str, str] = {}  # the term, by the path of its list
    found = {}
    for before, unit in zip([None, *units], units, strict=False):
        path = unit["xpath"]
        if "/dd[" in path:
            lists = [path[: step.start()] for step in _DEFINITION_STEP.finditer(path)]
            found[path] = [latest[each] for each in lists[-_MOST_TERMS:] if each in latest]
        if "/dt[" in path and is_term(unit) and not (before and before["xpath"] == path):
            latest[path.rpartition("/")[0]] = heading_text(unit)
    return found


def _join_short(found: list[Chunk], options: ChunkOptions) -> list[Chunk]:
    """Join each short chunk to the next one under the same parent heading, else to the one before.

    A joined chunk has the headings that both share, and the URL of the first.
    """
    gap = "\n\n" if options.markdown else "\n"
    # How many headings a neighbour must share: all but the last of any chunk that was joined.
    entries = [(chunk, len(chunk["headings"]) - 1) for chunk in found]
    for joins_next in (True, False):
        joined = entries[:1]
        for chunk, depth in entries[1:]:
            last, needed = joined[-1][0], max(joined[-1][1], depth)
            pairs = zip(last["headings"], chunk["headings"], strict=False)
            shared = [heading for heading, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
            is_short = len((last if joins_next else chunk)["text"]) < options.min_chars
            text = last["text"] + gap + chunk["text"]
            if is_short and len(shared) >= needed and options.allow(text):
                joined[-1] = {"text": text, "headings": shared, "url": last["url"]}, needed
            else:
                joined.append((chunk, depth))
        entries = joined
    return [chunk for chunk, _ in entries]


def _add_ids(found: list[Chunk], page_url: str | None) -> None:
    """Name each chunk by a UUID, the one form of id that every vector store takes."""
    seen: Counter[str] = Counter()
    for chunk in found:
        name = json.dumps([page_url, chunk["headings"], chunk["text"]])
        seen[name] += 1
        chunk["id"] = str(uuid5(NAMESPACE_URL, f"{name} {seen[name]}"))


def _link(url: str | None, anchor: str | None) -> str | None:
    page_url = url and url.partition("#")[0]
    if anchor is None:
        return page_url
    fragment = re.sub(r"\W+", lambda signs: quote(signs[0], safe="!$&'()*+,;=:@/?"), anchor)
    return f"{page_url or ''}#{fragment}"


def _sections(parts: list[Part]) -> list[_Section]:
    """The parts by section. Headings and terms with no text of their own go with the next."""
    sections = [section := _Section()]
    for part in parts:
        unit = part.unit
        is_heading = unit["kind"] == "heading" and not part.is_row
        has_moved = (unit["headings"], unit["anchor"]) != (section.headings, section.anchor)
        if is_heading:
            _settle_bare_terms(section, unit["xpath"])
            if unit["level"] == 1 and len(sections) == 1 and _is_kicker(section):
                section.parts[-1].leads, section.has_body = True, False
        elif unit["kind"] == "code" and section.parts:
            section.parts[-1].precedes_code = True
        if section.has_body and (is_heading or has_moved):
            lead_in = [section.parts.pop()] if _introduces_list(section.parts[-1], unit) else []
            if not all(earlier.leads for earlier in section.parts):
                sections.append(section := _Section())
            section.parts += lead_in
            section.has_body = False
        section.headings, section.anchor = unit["headings"], unit["anchor"]
        if is_heading:
            section.headings = [*unit["headings"], heading_text(unit)]
        section.parts.append(part)
        section.has_body = section.has_body or not part.leads

    _settle_bare_terms(section, "")
    if len(sections) > 1 and not section.has_body:
        # No text follows the last headings of the page, so they go with the text before them.
        sections.pop()
        sections[-1].parts[-1].leads = True
        sections[-1].parts += section.parts
    return sections


def _is_kicker(section: _Section) -> bool:
    """Whether it is one short line under no heading, such as the topic above a headline."""
    body = [part for part in section.parts if not part.leads] if not section.headings else []
    return len(body) == 1 and not body[0].is_row and len(body[0].unit["text"]) <= _LONGEST_KICKER


def _settle_bare_terms(section: _Section, next_path: str) -> None:
    """Terms that end a section and have no definition, as in an index, are its text."""
    terms = [*takewhile(lambda part: is_term(part.unit), reversed(section.parts))]
    if terms and not next_path.startswith(terms[0].unit["xpath"].rpartition("/")[0] + "/"):
        for term in terms:
            term.leads = False
        section.anchor, section.has_body = terms[-1].unit["anchor"], True


def _introduces_list(part: Part, following: Unit) -> bool:
    """Whether a line such as "Attributes:" stands right before the list of terms that begins."""
    parent = part.unit["xpath"].rpartition("/")[0]
    is_beside_list = following["xpath"].startswith(f"{parent}/dl[")
    return is_beside_list and part.introduces
