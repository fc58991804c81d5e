"""A line's links: absolute URLs, and their offsets in its text."""

import re

from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.markup.urls import resolve
from scrapy_biu.model import Line

# The start of an absolute URL, of a path from the root, or of a fragment.
_USUAL_START = re.compile(r"https?://[\w.:-]++(?:[/?#]|\Z)|/(?!/)|#", re.ASCII)


class Link(TypedDict):
    """`text[start:end]` of the unit links to `url`."""

    url: str
    start: int
    end: int


def line_links(lines: list[Line], base: str, budget: limits.Budget) -> list[list[Link]]:
    """The links of each line."""
    urls = Urls(base, budget)
    found: list[list[Link]] = []
    size = 0
    for line in lines:
        links: list[Link] = []
        for href, start, end in line.links:
            if url := urls[href]:
                links.append({"url": url, "start": start, "end": end})
                size += len(url)
        found.append(links)
    budget.spend(size)
    return found


class Urls(dict[str, str]):
    """The absolute URL of each href on one page, or "" if it has none."""

    def __init__(self, base: str, budget: limits.Budget) -> None:
        self._base = base.partition("#")[0]
        origin = (resolve(self._base, "/") or "/").removesuffix("/")
        self._prefixes = {"/": origin, "#": self._base}
        self._budget = budget

    def __missing__(self, href: str) -> str:
        if len(self._base) > limits.CONTEXT_PER_PIECE:  # each URL may copy it
            self._budget.spend(len(self._base))
        has_nothing_to_tidy = href.isprintable() and not (
            "/." in href or "/%2" in href or "\\" in href or href.endswith((" ", "#"))
        )
        if has_nothing_to_tidy and _USUAL_START.match(href):
            url = self[href] = self._prefixes.get(href[0], "") + href
        else:
            url = self[href] = resolve(self._base, href) or ""
        return url
