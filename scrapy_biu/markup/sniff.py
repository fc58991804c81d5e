"""Telling a page from the other things that servers label as one."""

import re

from scrapy_biu.limits import ParseError
from scrapy_biu.markup import tags

_WINDOW = 4096
_PROLOGUE = r"(?:[\s\ufeff\x00]|<\?[^>]*>|<!--.*?-->)*+"
_DOCUMENT = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|html)\b", re.IGNORECASE | re.DOTALL)
_XML_DECLARATION = re.compile(r"[\s\ufeff]*+<\?xml\s")
_FIRST_TAG = re.compile(rf'{_PROLOGUE}[^<{{\["]*+{_PROLOGUE}<([^\s/>]*)', re.DOTALL)
_FEED_ROOTS = {"urlset", "sitemapindex", "rss", "feed", "rdf:rdf"}
_HTML_TAGS = (tags.BREAKING | tags.VOID | tags.STYLING | tags.FORM_CONTROLS) | {
    *("a", "title", "script", "style", "noscript", "iframe")
}
_JSON = re.compile(r'[\s\ufeff]*+(?:\{\s*+["}]|\[\s*+(?:[]\[{"]|[-\d.]++\s*+,))')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def refuse_binary(text: str) -> None:
    if _is_binary(text):
        raise ParseError("page is binary data, or UTF-16 that is not declared", "binary")


def _is_binary(text: str) -> bool:
    start = text[:_WINDOW]
    if start.startswith("%PDF-"):
        return True
    if _DOCUMENT.match(text):
        return False
    # Compressed data is one-tenth control characters; a page has a stray one at most.
    return len(_CONTROL.findall(start)) > max(8, len(start) / 50)


def is_xhtml(text: str) -> bool:
    return bool(_XML_DECLARATION.match(text) and _DOCUMENT.match(text))


def is_data(text: str) -> bool:
    """Whether this is JSON, or XML other than XHTML."""
    if _JSON.match(text):
        return True
    if is_html(text):
        return False
    return bool(_XML_DECLARATION.match(text)) or _first_tag(text) in _FEED_ROOTS


def is_html(text: str) -> bool:
    """Whether this is HTML beyond doubt. Plain text, JSONP and unknown markup are not."""
    if _DOCUMENT.match(text):
        return True
    first = _first_tag(text)
    if _XML_DECLARATION.match(text):
        return first in ("head", "body")
    return first in _HTML_TAGS or (first == "!doctype" and "<html" in text[:_WINDOW].lower())


def _first_tag(text: str) -> str | None:
    match = _FIRST_TAG.match(text)
    return match[1].lower() if match else None
