"""Which sheets a page has, links and imports."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from scrapy_biu.css.conditions import Answer, media_holds
from scrapy_biu.css.limits import MAX_SHEETS
from scrapy_biu.css.sheet import preamble
from scrapy_biu.markup.urls import resolve

_MAY_NAME_LAYERS = re.compile("@(?:layer|import)", re.IGNORECASE)
_SCRIPTING = re.compile(r"\(\s*+scripting\s*+(?::\s*+(?:none|enabled)\s*+)?\)", re.IGNORECASE)


class Source(NamedTuple):
    """A `<style>` element with its CSS, or a `<link>` with its URL."""

    css: str
    url: str | None
    applies: Answer  # whether its `media` holds


def sources(root: Element, base_url: str, scripts_ran: bool) -> Iterator[Source]:
    """The page's sheets that may apply, in order, without the repeats that change nothing.

    A sheet's last copy beats the others. Its first copy can only settle the order of layers.
    """
    found = list(_all_sources(root, base_url, scripts_ran))
    last = {source: number for number, source in enumerate(found)}
    seen = set()
    for number, source in enumerate(found):
        sets_order = source not in seen and (source.url or _MAY_NAME_LAYERS.search(source.css))
        seen.add(source)
        if sets_order or number == last[source]:
            yield source


def for_scripts(css: str) -> str:
    """The CSS with each test of `scripting` turned around, since we answer as if none ran.

    >>> for_scripts("@media (scripting: none) {} @media (scripting) {}")
    '@media (scripting: enabled) {} @media (scripting: none) {}'
    """
    return _SCRIPTING.sub(
        lambda test: f"(scripting: {'enabled' if 'none' in test[0].lower() else 'none'})", css
    )


def _all_sources(root: Element, base_url: str, scripts_ran: bool) -> Iterator[Source]:
    inert = "template, noscript" if scripts_ran else "template"
    chosen_title = None
    for element in root.iter_elements(("style", "link")):
        url = None
        if element.tag == "link":
            rel = (element.attr("rel") or "").lower().split()
            if "stylesheet" not in rel or "alternate" in rel or "disabled" in element.attrs:
                continue
            url = sheet_url(base_url, element.attr("href") or "")
            if url is None:
                continue
        kind = (element.attr("type") or "").partition(";")[0].strip().lower()
        if kind not in ("", "text/css") or element.closest(inert):
            continue
        # Sheets with titles are themes to choose from, and a browser starts with the first.
        title = element.attr("title")
        chosen_title = chosen_title or title
        queries = element.attr("media") or ""
        applies = media_holds(for_scripts(queries) if scripts_ran else queries)
        if applies and (not title or title == chosen_title):
            yield Source(element.text, url, applies)


def linked_urls(root: Element, base_url: str, scripts_ran: bool = False) -> list[str]:
    """The URLs of the sheets that a page links, or imports in a `<style>`, up to the limit."""
    urls = (
        url
        for source in sources(root, base_url, scripts_ran)
        for url in ([source.url] if source.url else imported_urls(source.css, base_url))
    )
    return list(dict.fromkeys(islice(urls, MAX_SHEETS)))


def imported_urls(css: str, url: str) -> list[str]:
    """The URLs of the sheets that the sheet at `url` imports.

    >>> imported_urls('@import "b.css"; @import url(c.css) print;', "https://example.com/a.css")
    ['https://example.com/b.css']
    """
    return [found for each in preamble(css) if (found := sheet_url(url, each.href))][:MAX_SHEETS]


def sheet_url(base_url: str, href: str) -> str | None:
    """The absolute URL by which a sheet is known: without a fragment, which no server sees."""
    url = resolve(base_url, href) if href.strip() else None
    return (url or "").partition("#")[0] or None
