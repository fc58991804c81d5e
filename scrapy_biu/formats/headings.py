"""Headings among the units: the lines of one heading, and the page's headline."""

import re
from itertools import takewhile

from scrapy_biu.units.outline import MAX_HEADING
from scrapy_biu.units.unit import Unit

_TO_HEADING = re.compile(r".*/h[1-6]\[\d+]")
# What parts a headline from the name of the site in a title.
_TITLE_SEPARATOR = re.compile(r" [-–—·•»:/]{1,2} |[|｜_]|(?<=[^\x00-\x7f])-+|-+(?=[^\x00-\x7f])")
_NOT_LETTERS = re.compile(r"[\W_]+")
_HOME_PAGE = re.compile(r"(?:\w+://[^/?#]++)?/?")
_LONGEST_HEADLINE = 300


def same_heading(first: Unit, second: Unit) -> bool:
    """Whether two units are lines of one heading."""
    is_alike = first["kind"] == second["kind"] == "heading" and first["level"] == second["level"]
    return is_alike and _path(first) == _path(second)


def heading_text(lines: list[Unit]) -> str:
    """The lines of a heading as they stand in the `headings` of the units below it."""
    return " ".join(unit["text"][:MAX_HEADING] for unit in lines[:MAX_HEADING])[:MAX_HEADING]


def headline(units: list[Unit]) -> list[Unit]:
    """The lines of the page's headline, which may be no `h1` and no main content.

    It is the line that the title quotes, else the `h1` over the main text, else the title.
    """
    title = units[:1] if units and units[0]["kind"] == "title" else []
    found = _quoted_by(title[0]["text"], units[1:]) if title else None
    found = found or _h1_over_main(units)
    if found is None:
        return title
    return [unit for unit in units if unit is found or same_heading(unit, found)]


def _quoted_by(title: str, units: list[Unit]) -> Unit | None:
    whole = _letters(title[:_LONGEST_HEADLINE])
    parts = list(filter(None, map(_letters, _TITLE_SEPARATOR.split(title[:_LONGEST_HEADLINE]))))
    best, best_rank = None, (0, 0)
    for unit in units:
        is_heading = unit["kind"] == "heading"
        # A menu or a breadcrumb trail quotes the title too.
        is_other = unit["kind"] in ("code", "list_item") or unit.get("links")
        if len(unit["text"]) > _LONGEST_HEADLINE or (is_other and not is_heading):
            continue
        text = _letters(unit["text"])
        if not text or text not in whole or _links_home(unit):
            continue
        # The site's name is in the title as well, but is neither first nor most of it.
        if 2 * len(text) > len(whole) or (is_heading and text == parts[0]):
            rank = (is_heading + (is_heading and unit["level"] == 1), len(text))
            if rank > best_rank:
                best, best_rank = unit, rank
    # A plain line can be a caption or a logo, so any h1 that is a real headline beats it.
    return None if best_rank[0] == 0 and _h1_over_main(units) else best


def _h1_over_main(units: list[Unit]) -> Unit | None:
    """Many sites make their own name the `h1`: as a link home, or above the real headline."""
    h1s = [u for u in units if u["kind"] == "heading" and u["level"] == 1 and not _links_home(u)]
    in_main = next((h1 for h1 in h1s if h1.get("main") is not False), None)
    if in_main or not h1s:
        return in_main
    above = takewhile(lambda unit: not unit.get("main"), units)
    nearest = next((unit for unit in reversed(list(above)) if unit["kind"] == "heading"), None)
    return next((h1 for h1 in h1s if nearest and same_heading(h1, nearest)), None)


def _links_home(unit: Unit) -> bool:
    urls = (link["url"] for link in unit.get("links", ()))
    return any(map(_HOME_PAGE.fullmatch, urls))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def _path(unit: Unit) -> str:
    match = _TO_HEADING.match(unit["xpath"])
    return match[0] if match else unit["xpath"]
