"""Headings among the units: the lines of one heading, and the page's headline."""

import re
from typing import NamedTuple

from scrapy_biu.analysis.headline import Headline, PlainLine, find_headline
from scrapy_biu.analysis.phrases import squeezed
from scrapy_biu.analysis.site import Site
from scrapy_biu.units.outline import MAX_HEADING
from scrapy_biu.units.unit import Unit

_TO_HEADING = re.compile(r".*/h[1-6]\[\d+]")
_ASIDE = re.compile(r"/(?:nav|aside|footer)\[")


class Top(NamedTuple):
    """The units to write as a page's headline, and those of the page that they stand for."""

    lines: list[Unit]
    replaced: list[Unit]


def same_heading(first: Unit, second: Unit) -> bool:
    """Whether two units are lines of one heading."""
    is_alike = first["kind"] == second["kind"] == "heading" and first["level"] == second["level"]
    return is_alike and _path(first) == _path(second)


def heading_text(lines: list[Unit]) -> str:
    """The lines of a heading as they stand in the `headings` of the units below it."""
    return " ".join(unit["text"][:MAX_HEADING] for unit in lines[:MAX_HEADING])[:MAX_HEADING]


def stored_headline(
    units: list[Unit], url: str | None = None, title: str | None = None
) -> Headline:
    """The headline of a page of which only the units are left, and perhaps its metadata's title."""
    titles = [title] if title else [unit["text"] for unit in units[:1] if unit["kind"] == "title"]
    lines = [*map(_plain_line, _body(units))]
    found = find_headline(lines, titles, Site([], titles, url, lines))
    return Headline(title or found.text, found.lines)


def page_top(units: list[Unit], headline: Headline | None) -> Top:
    """What stands at the top of a page's Markdown, and first among the headings of its chunks."""
    body, headline = _body(units), headline or stored_headline(units)
    shown = body[headline.lines.start : headline.lines.stop]
    if len(body) == len(units):
        # Without a title, these may be only a part of a page, whose headings keep their levels.
        is_h1 = bool(shown) and shown[0]["kind"] == "heading" and shown[0]["level"] == 1
        return Top(shown, shown) if is_h1 else Top([], [])
    text = headline.text or units[0]["text"]
    letters = squeezed("".join(unit["text"] for unit in shown))
    if shown and squeezed(text) == letters:
        return Top(shown, shown)
    # A slogan stays in the text, but a button or the site's name beside the headline does not.
    return Top([{**units[0], "text": text}], shown if squeezed(text) in letters else [])


def _body(units: list[Unit]) -> list[Unit]:
    return units[1:] if units and units[0]["kind"] == "title" else units


def _plain_line(unit: Unit) -> PlainLine:
    links = [(link["url"], link["start"], link["end"]) for link in unit.get("links", ())]
    heading, level = (_path(unit), unit["level"]) if unit["kind"] == "heading" else (None, None)
    return PlainLine(unit["text"], links, heading, level, bool(_ASIDE.search(unit["xpath"])))


def _path(unit: Unit) -> str:
    match = _TO_HEADING.match(unit["xpath"])
    return match[0] if match else unit["xpath"]
