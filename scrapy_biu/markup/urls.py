"""Resolving links as the URL Standard does, but with their characters as the page wrote them.

`urllib.parse.urljoin` loses doubled slashes and empty queries. Full URL parsers percent-encode
with UTF-8, after which `response.follow` could no longer encode a query for a GBK site.
"""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from turbohtml import Element, Namespace

from scrapy_biu.markup.text import strip_unseen

_IGNORED = re.compile(r"[\t\n\r\x0b\x0c]")
_PARTS = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*+:)?(//[^/?#]*+)?([^?#]*+)(\?[^#]*+)?(#.*+)?", re.S)
_BEFORE_QUERY = re.compile(r"[^?#]*+")
_WEB_SCHEMES = ("http:", "https:", "ftp:", "ws:", "wss:")
_EXTRA_SLASHES = re.compile(r"\A((?i:https?:)?//)/++")


class _Parts(NamedTuple):
    """Each part has its delimiter, so that a part which is missing is an empty string."""

    scheme: str
    host: str
    path: str
    query: str
    fragment: str


def resolve(base: str, href: str) -> str | None:
    """The absolute URL of a link, or `None` for a script or what is no URL at all.

    >>> resolve("https://example.com/a/b?q=1", "../茶?x")
    'https://example.com/茶?x'
    """
    if is_script_url(href := _tidy(href)):
        return None
    if "\\" in href:  # browsers read it as a slash
        href = _BEFORE_QUERY.sub(lambda match: match[0].replace("\\", "/"), href, count=1)
    parent = _split(base)
    if parent.scheme in _WEB_SCHEMES and "///" in href:
        href = _EXTRA_SLASHES.sub(r"\1", href)
    link = _split(href)
    if link.host and not _has_valid_host(href):
        return None
    if not base:
        return href
    scheme, host, path, query, fragment = link
    if scheme in ("", parent.scheme):
        scheme = parent.scheme
        fragment = "" if fragment == "#" else fragment  # it names the same place as none
        if not host:
            host = parent.host
            if not path:
                path, query = parent.path, query or parent.query
            elif not path.startswith("/"):
                folder = parent.path[: parent.path.rfind("/") + 1]
                path = (folder or "/" * bool(host)) + path
    if host:
        path = _without_dot_segments(path)
    return f"{scheme}{host}{path}{query}{fragment}"


def base_url(root: Element, url: str | None) -> str:
    """What the page's relative links are relative to: its first `<base href>`, else its URL."""
    for base in root.iter_elements("base"):
        href = base.attr("href")
        if href is not None and base.namespace is Namespace.HTML and not base.closest("template"):
            return resolve(url or "", href) or url or ""
    return url or ""


def is_script_url(href: str) -> bool:
    """Whether following this link would run a script."""
    return _tidy(href)[:11].lower() == "javascript:"


def _tidy(href: str) -> str:
    return (href if href.isprintable() else _IGNORED.sub("", strip_unseen(href))).strip(" ")


def _split(url: str) -> _Parts:
    match = _PARTS.fullmatch(url)
    assert match  # every part is optional
    scheme, *rest = match.groups("")
    return _Parts(scheme.lower(), *rest)


def _has_valid_host(url: str) -> bool:
    try:
        urlsplit(url)
    except ValueError:
        return False
    return True


def _without_dot_segments(path: str) -> str:
    if "/." not in path and "/%2" not in path:
        return path
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    if dots in (".", ".."):  # these name a folder
        kept.append("")
    return "/" + "/".join(kept)
