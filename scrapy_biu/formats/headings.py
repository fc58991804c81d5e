"""Headings among the units: the lines of one heading, and the page's headline."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from scrapy_biu.analysis.headline import Headline, PlainLine, find_headline
from scrapy_biu.analysis.phrases import squeezed
from scrapy_biu.analysis.site import Site
from scrapy_biu.units.outline import MAX_HEADING
from scrapy_biu.units.unit import Unit

_TO_HEADING = re.compile(r".*/h[1-6]\[\d+]")
_ASIDE = re.compile(r"/(?:nav|aside|footer)\[")


def with_whole_headings(units: Iterable[Unit]) -> Iterator[Unit]:
    """The units, with the lines of each heading joined into one."""
    for heading, run in groupby(units, _heading_of):
        lines = list(run)
        yield from [_joined(lines)] if heading and len(lines) > 1 else lines


def heading_text(*lines: Unit) -> str:
    """A heading as it stands in the `headings` of the units below it."""
    return " ".join(line["text"] for line in lines)[:MAX_HEADING].replace("\n", " ")


def stored_headline(
    units: list[Unit], url: str | None = None, title: str | None = None
) -> Headline:
    """The headline of a page of which only the units are left, and perhaps its metadata's title."""
    titles = [title] if title else [unit["text"] for unit in units[:1] if unit["kind"] == "title"]
    lines = [*map(_plain_line, _body(units))]
    found = find_headline(lines, titles, Site([], titles, url, lines))
    return Headline(title or found.text, found.lines)


def page_top(units: list[Unit], headline: Headline | None) -> tuple[Unit | None, list[Unit]]:
    """The heading that starts a page's Markdown, and the units of the page that it stands for."""
    body, headline = _body(units), headline or stored_headline(units)
    shown = body[headline.lines.start : headline.lines.stop]
    if len(body) == len(units):
        # Without a title, these may be only a part of a page, whose headings keep their levels.
        is_h1 = bool(shown) and shown[0]["kind"] == "heading" and shown[0]["level"] == 1
        return (_as_title(shown), shown) if is_h1 else (None, [])
    text = headline.text or units[0]["text"]
    letters = squeezed("".join(unit["text"] for unit in shown))
    if shown and squeezed(text) == letters:
        return _as_title(shown), shown
    # A slogan stays in the text, but a button or the site's name beside the headline does not.
    return {**units[0], "text": text}, shown if squeezed(text) in letters else []


def _as_title(lines: list[Unit]) -> Unit:
    return {
        **_joined(lines),
        "kind": "title",
        "level": 1,
        "xpath": "",
        "marker": None,
        "cell": None,
    }


def _joined(lines: list[Unit]) -> Unit:
    """Several lines as one unit, with newlines in its text."""
    links, spans = [], []
    start = 0
    for line in lines:
        links += [_shifted(link, start) for link in line.get("links", ())]
        spans += [_shifted(span, start) for span in line.get("spans", ())]
        start += len(line["text"]) + 1
    text = "\n".join(line["text"] for line in lines)
    return {**lines[0], "text": text, "links": links, "spans": spans}


def _shifted(range_: Any, by: int) -> Any:
    """A copy of a link or a span, so many characters further on."""
    return {**range_, "start": range_["start"] + by, "end": range_["end"] + by}


def _body(units: list[Unit]) -> list[Unit]:
    return units[1:] if units and units[0]["kind"] == "title" else units


def _plain_line(unit: Unit) -> PlainLine:
    links = [(link["url"], link["start"], link["end"]) for link in unit.get("links", ())]
    heading = _heading_of(unit)
    level = unit["level"] if heading else None
    return PlainLine(unit["text"], links, heading, level, bool(_ASIDE.search(unit["xpath"])))


def _heading_of(unit: Unit) -> tuple[str, int | None] | None:
    """What the lines of one heading have in common, or `None` for another unit."""
    if unit["kind"] != "heading":
        return None
    match = _TO_HEADING.match(unit["xpath"])
    return match[0] if match else unit["xpath"], unit["level"]
