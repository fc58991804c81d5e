"""Telling a page from the other things that servers label as one."""

import re

from scrapy_biu.limits import ParseError
from scrapy_biu.markup import tags

_WINDOW = 4096
_PROLOGUE = r"(?:[\s\ufeff\x00]|<\?[^>]*>|<!--.*?-->)*+"
_DOCUMENT = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|html)\b", re.IGNORECASE | re.DOTALL)
_LEADING_TAG = re.compile(rf"{_PROLOGUE}<", re.DOTALL)
_PAGE_TAG = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_TELLING_TAG = re.compile(r"<(?:html|div|script)[\s>]", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"[\s\ufeff]*+<\?xml\s")
_FIRST_TAG = re.compile(rf'{_PROLOGUE}[^<{{\["]*+{_PROLOGUE}<([^\s/>]*)', re.DOTALL)
_FEED_ROOTS = {"urlset", "sitemapindex", "rss", "feed", "rdf:rdf"}
_HTML_TAGS = (tags.BREAKING | tags.VOID | tags.STYLING | tags.FORM_CONTROLS) | {
    *("a", "title", "script", "style", "noscript", "iframe")
}
_JSON = re.compile(r'[\s\ufeff]*+(?:\{\s*+["}]|\[\s*+(?:[]\[{"]|[-\d.]++\s*+,))')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def refuse_binary(text: str) -> None:
    """Raise `ParseError` if this is not text at all."""
    if is_binary(text):
        raise ParseError("page is binary data, or UTF-16 that is not declared", "binary")


def is_binary(text: str) -> bool:
    """Whether this is a PDF, or starts with too many control characters to be text."""
    start = text[:_WINDOW]
    if start.startswith("%PDF-"):
        return True
    if _DOCUMENT.match(text):
        return False
    # Compressed data is one-tenth control characters; a page has a stray one at most.
    return len(_CONTROL.findall(start)) > max(8, len(start) / 50)


def is_document(text: str) -> bool:
    """Whether this starts as a whole page does, with a doctype or `<html>`."""
    return bool(_DOCUMENT.match(text))


def starts_with_tag(text: str) -> bool:
    """Whether nothing but space and comments comes before the first tag."""
    return bool(_LEADING_TAG.match(text))


def is_xhtml(text: str) -> bool:
    """Whether this is a page that starts with an XML declaration."""
    return bool(_XML_DECLARATION.match(text) and _DOCUMENT.match(text))


def is_data(text: str) -> bool:
    """Whether this is JSON, or XML other than XHTML."""
    if _JSON.match(text):
        return True
    if is_html(text):
        return False
    return bool(_XML_DECLARATION.match(text)) or _first_tag(text) in _FEED_ROOTS


def is_html(text: str) -> bool:
    """Whether this is a page or a part of one. Text with tags in it and unknown markup are not.

    >>> is_html("<li>Tea"), is_html("Notice: no cache <html>"), is_html("cb('<li>Tea')")
    (True, True, False)
    """
    if is_document(text):
        return True
    first = _first_tag(text)
    if _XML_DECLARATION.match(text):
        return first in ("head", "body")
    if starts_with_tag(text) and first in _HTML_TAGS:
        return True
    # A server may print an error message, or other stray text, before the page.
    could_be_page = first in _HTML_TAGS or first == "!doctype"
    return could_be_page and bool(_PAGE_TAG.search(text, 0, _WINDOW))


def wraps_html(text: str) -> bool:
    """Whether this is HTML inside a tag that HTML does not know, such as a custom element."""
    telling_tag = _TELLING_TAG.search(text, 0, _WINDOW)
    return bool(telling_tag) and starts_with_tag(text) and not is_data(text)


def _first_tag(text: str) -> str | None:
    match = _FIRST_TAG.match(text)
    return match[1].lower() if match else None
