"""A line's links: absolute URLs, and their offsets in its text."""

import re
from urllib.parse import urljoin, urlsplit

from typing_extensions import TypedDict

from scrapy_biu.core import limits
from scrapy_biu.core.lines import Line, Stretch
from scrapy_biu.core.repair import Element
from scrapy_biu.core.text import code_text, line_text, strip_unseen

# Most hrefs need no more than a prefix, and `urljoin` would cost as much as the whole walk.
_SIMPLE = re.compile(
    r"(?:https?://[\w.:-]++|(?=/[^/]|/$|#))(?:[/?#][!-\[\]-~]*+)?(?<![?#])", re.ASCII
)
_USUAL_BASE = 500
_IGNORED_IN_URL = re.compile(r"[\t\n\r\x0b\x0c]")
_BEFORE_QUERY = re.compile(r"[^?#]*")


class Link(TypedDict):
    url: str
    start: int
    end: int


def tidy_url(href: str) -> str:
    return _IGNORED_IN_URL.sub("", strip_unseen(href)).strip(" ")


def is_script_url(href: str) -> bool:
    return tidy_url(href)[:11].lower() == "javascript:"


def base_url(page: Element, url: str | None) -> str:
    """What the page's relative links are relative to."""
    for base in page.iter("base"):
        if (href := base.get("href")) is not None:
            return _join(url or "", href) or url or ""
    return url or ""


def line_links(lines: list[Line], base: str, budget: limits.Budget) -> list[list[Link]]:
    urls = _Urls(base, budget)
    found: list[list[Link]] = []
    for line in lines:
        if line.stretches:
            found.append(_partial_links(line, line.stretches, urls))
        elif url := urls[line.href]:
            end = len(line.text)
            found.append([{"url": url, "start": end - len(line.text.lstrip()), "end": end}])
        else:
            found.append([])
    budget.spend(sum([len(link["url"]) for links in found for link in links]))
    return found


class _Urls(dict[str | None, str]):
    """The absolute URL of each href, or "" if it has none."""

    def __init__(self, base: str, budget: limits.Budget) -> None:
        self[None] = ""
        self._base = base.partition("#")[0]
        self._prefixes = {"/": _origin(self._base), "#": self._base}
        self._budget = budget

    def __missing__(self, href: str) -> str:
        if len(self._base) > _USUAL_BASE:  # each URL may copy it
            self._budget.spend(len(self._base))
        if _SIMPLE.fullmatch(href) and "/." not in href:
            url = self[href] = self._prefixes.get(href[0], "") + href
        else:
            url = self[href] = _join(self._base, href) or ""
        return url


def _partial_links(line: Line, stretches: list[Stretch], urls: _Urls) -> list[Link]:
    links: list[Link] = []
    end = 0
    for raw, href in stretches:
        if words := code_text(raw).lstrip() if line.place.kind == "code" else line_text(raw):
            start = line.text.find(words, end)
            end = start + len(words)
            if url := urls[href]:
                links.append({"url": url, "start": start, "end": end})
    return links


def _join(base: str, href: str) -> str | None:
    """The absolute URL, or `None` for a script or what is no URL at all."""
    if is_script_url(href):
        return None
    href = tidy_url(href)
    if "\\" in href:  # browsers read it as a slash
        href = _BEFORE_QUERY.sub(lambda match: match[0].replace("\\", "/"), href, count=1)
    try:
        urlsplit(href)
        return urljoin(base, href)
    except ValueError:
        return None


def _origin(base: str) -> str:
    return (_join(base, "/") or "/").removesuffix("/")
