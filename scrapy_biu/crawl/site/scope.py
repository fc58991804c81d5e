"""Which URLs belong to the crawl of a site."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from scrapy.linkextractors import IGNORED_EXTENSIONS
from w3lib.url import safe_url_string

from scrapy_biu.markup.urls import resolve

_TRACKING = re.compile(
    r"(utm_\w+|gclid|gclsrc|gad_source|dclid|[gw]braid|srsltid|_ga|_gl|fbclid|igshid|msclkid|yclid"
    r"|twclid|ttclid|mc_cid|mc_eid|mkt_tok|_hsenc|_hsmi|__hs(tc|sc|fp)|spm)(=|$)",
    re.IGNORECASE,
)
# A page may well be named `/wiki/Node.js`, so for such endings the server's answer decides.
_ALSO_PAGES = {"ai", "css", "js", "py", "rb", "sh"}
_FILE_ENDINGS = tuple(f".{e}" for e in {*IGNORED_EXTENSIONS, "epub", "gz", "tgz"} - _ALSO_PAGES)

Patterns = str | Iterable[str]


class Scope:
    """The pages at or below some folders, or those of their sites that match a pattern.

    Raises `ValueError` for a pattern that is no regular expression.
    """

    def __init__(self, include: Patterns, exclude: Patterns) -> None:
        self._include = _compiled(include, "include")
        self._exclude = _compiled(exclude, "exclude")
        self._folders: dict[str, set[str]] = {}  # by site

    def add(self, start_url: str) -> None:
        """Take in the folder of a URL."""
        folder = unquote(urlsplit(folder_of(start_url)).path)
        self._folders.setdefault(_site(start_url), set()).add(folder)

    def has_file(self, url: str) -> bool:
        """Whether the URL is on the site and not excluded, as a sitemap's must be."""
        return _site(url) in self._folders and not _matches(url, self._exclude)

    def has_page(self, url: str) -> bool:
        if not self.has_file(url):
            return False
        if self._include:
            return _matches(url, self._include)
        # The slash is for `/docs`, which usually redirects to `/docs/`.
        return f"{unquote(urlsplit(url).path)}/".startswith(tuple(self._folders[_site(url)]))


def clean_url(url: str, base: str = "") -> str | None:
    """The URL to ask for, without a fragment or tracking parameters. `None` if it is not HTTP.

    >>> clean_url("https://Example.com/a/../茶?utm_source=x&page=2#top")
    'https://example.com/%E8%8C%B6?page=2'
    """
    try:
        parts = urlsplit(safe_url_string(resolve(base or url, url) or ""))
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return None
    query = "&".join(part for part in parts.query.split("&") if not _TRACKING.match(part))
    return parts._replace(path=parts.path or "/", query=query, fragment="").geturl()


def folder_of(url: str) -> str:
    """The URL up to the last slash of its path."""
    return url[: url.partition("?")[0].rfind("/") + 1]


def is_other_file(url: str) -> bool:
    """Whether the URL's ending says that it is no page."""
    return urlsplit(url).path.lower().endswith(_FILE_ENDINGS)


def _site(url: str) -> str:
    """The host and any unusual port. A site is the same with `www.` and with either scheme."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower().removeprefix("www.")
    return host.removesuffix(":443" if parts.scheme == "https" else ":80")


def _compiled(patterns: Patterns, name: str) -> list[re.Pattern[str]]:
    try:
        return list(map(re.compile, [patterns] if isinstance(patterns, str) else patterns))
    except re.error as error:
        raise ValueError(f"the pattern to {name}, {error.pattern!r}, is wrong: {error}") from None


def _matches(url: str, patterns: list[re.Pattern[str]]) -> bool:
    return any(pattern.search(url) or pattern.search(unquote(url)) for pattern in patterns)
