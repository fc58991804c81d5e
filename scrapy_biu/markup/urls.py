"""Resolving links as the URL Standard does, but with their characters as the page wrote them.

`urllib.parse.urljoin` loses doubled slashes and empty queries. Full URL parsers percent-encode
with UTF-8, after which `response.follow` could no longer encode a query for a GBK site.
"""

import re
from urllib.parse import urlsplit

from turbohtml import Element, Namespace

from scrapy_biu.markup.nodes import select_each
from scrapy_biu.markup.text import strip_unseen

_IGNORED = re.compile(r"[\t\n\r\x0b\x0c]")
_PARTS = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*+:)?(//[^/?#]*+)?([^?#]*+)(\?[^#]*+)?(#.*+)?", re.S)
_BEFORE_QUERY = re.compile(r"[^?#]*+")
_WEB_SCHEMES = ("http:", "https:", "ftp:", "ws:", "wss:")
_EXTRA_SLASHES = re.compile(r"\A((?i:https?:)?//)/++")


def resolve(base: str, href: str) -> str | None:
    """The absolute URL of a link, or `None` for a script or what is no URL at all.

    >>> resolve("https://example.com/a/b?q=1", "../茶?x")
    'https://example.com/茶?x'
    """
    href = _tidy(href)
    if "\\" in href:  # browsers read it as a slash
        href = _BEFORE_QUERY.sub(lambda match: match[0].replace("\\", "/"), href, count=1)
    base_scheme, base_host, base_path, base_query, _ = _split(base)
    if base_scheme in _WEB_SCHEMES and "///" in href:
        href = _EXTRA_SLASHES.sub(r"\1", href)
    scheme, host, path, query, fragment = _split(href)
    if scheme == "javascript:" or (host and not _is_valid(host)):
        return None
    if not base:
        return href
    if scheme in ("", base_scheme):
        scheme = base_scheme
        fragment = "" if fragment == "#" else fragment  # it names the same place as none
        if not host:
            host = base_host
            if not path:
                path, query = base_path, query or base_query
            elif not path.startswith("/"):
                folder = base_path[: base_path.rfind("/") + 1]
                path = (folder or "/" * bool(host)) + path
    if host:
        path = _without_dot_segments(path)
    return f"{scheme}{host}{path}{query}{fragment}"


def base_url(root: Element, url: str | None) -> str:
    """What the page's relative links are relative to: its first `<base href>`, else its URL."""
    for base in select_each(root, "base[href]"):
        if base.namespace is Namespace.HTML and not base.closest("template"):
            return resolve(url or "", base.attr("href") or "") or url or ""
    return url or ""


def is_script_url(href: str) -> bool:
    """Whether following this link would run a script."""
    return _tidy(href)[:11].lower() == "javascript:"


def _tidy(href: str) -> str:
    return (href if href.isprintable() else _IGNORED.sub("", strip_unseen(href))).strip(" ")


def _split(url: str) -> tuple[str, str, str, str, str]:
    """A URL's scheme, host, path, query and fragment, each with its delimiter or else empty."""
    match = _PARTS.fullmatch(url)
    assert match  # every part is optional
    scheme, host, path, query, fragment = match.groups("")
    return scheme.lower(), host, path, query, fragment


def _is_valid(host: str) -> bool:
    try:
        urlsplit(host)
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
