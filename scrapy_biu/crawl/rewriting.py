"""Giving a response the repaired markup as its body, where that loses nothing."""

import codecs
from typing import cast

from scrapy.http import HtmlResponse, TextResponse
from scrapy.utils.response import get_base_url
from turbohtml import Document, Element, Text
from w3lib.encoding import read_bom

from scrapy_biu.completeness import why_incomplete
from scrapy_biu.markup import sniff
from scrapy_biu.markup.missing_tags import with_missing_tables
from scrapy_biu.scrapy_internals import set_text

_DIGEST_HEADERS = ("Content-MD5", "Content-Digest", "Repr-Digest", "Digest")
_ASCII_BYTES = bytes(range(128))


class UnsafeRewriteError(Exception):
    """The body must stay as it came. The message names the stat that says why."""


def rewritten(response: TextResponse, root: Element, markup: str) -> TextResponse:
    """A copy of the response whose body is `markup`, the repaired tree `root` as text."""
    if not isinstance(response, HtmlResponse) or not _is_plainly_html(response.text, root):
        raise UnsafeRewriteError("fragment")
    # Repair would close the tags of a cut page, which would then pass for a whole one.
    if why_incomplete(response) or _loses_markup(response.text, root):
        raise UnsafeRewriteError("markup")
    repaired = _with_text(response, markup)
    # Scrapy looks for <base> near the start only, and repair may have moved it across that line.
    if get_base_url(repaired) != get_base_url(response):
        raise UnsafeRewriteError("markup")
    if "Content-Length" in repaired.headers:
        repaired.headers["Content-Length"] = str(len(repaired.body))
    for name in _DIGEST_HEADERS:
        repaired.headers.pop(name, None)
    return repaired


def _is_plainly_html(text: str, root: Element) -> bool:
    """Whether this is a whole page, or a run of elements that could be the body of one."""
    if sniff.is_document(text):
        return True
    if (
        not (sniff.starts_with_tag(text) and sniff.is_html(text))
        or with_missing_tables(text) != text
    ):
        return False
    # Text between the elements may be data, as in a CSV whose first cell has a tag.
    body = root.select_one(":root > body") or ()
    return not any(isinstance(node, Text) and node.data.strip() for node in body)


def _loses_markup(text: str, root: Element) -> bool:
    """Whether the parser threw text away, or the repaired markup would parse to another tree."""
    return (
        "\0" in text
        or _ends_inside_a_tag(text, root)
        or root.select_one("frameset, form form, p > form, a a") is not None
    )


def _ends_inside_a_tag(text: str, root: Element) -> bool:
    """Whether a tag or its quote is never closed, so that the parser drops the rest."""
    last_quotes = (text.rfind('"'), text.rfind("'"))
    may_be_in_quote = any(_char_before(text, offset) == "=" for offset in last_quotes)
    if _char_before(text, len(text)) == ">" and not may_be_in_quote:
        return False  # asking for the errors would tokenize the page again
    return any(error.code == "eof-in-tag" for error in cast("Document", root.parent).errors)


def _char_before(text: str, offset: int) -> str:
    """The nearest character before an offset that is no space."""
    return next((text[at] for at in reversed(range(offset)) if not text[at].isspace()), "")


def _with_text(response: HtmlResponse, text: str) -> HtmlResponse:
    """Write the text in the page's own encoding, which Scrapy also uses for its URLs and forms.

    A page may be labelled with the wrong encoding. A spider can mend that only from the page's
    own bytes, so those outside ASCII must all stay, with no others among them.
    """
    original = response.text
    # These stand for bytes that could not be decoded, and for ISO-2022 under another label.
    if "\ufffd" in original or "\x1b" in original:
        raise UnsafeRewriteError("encoding")
    bom_encoding, bom = read_bom(response.body)
    encoding = bom_encoding or response.encoding
    is_unicode = codecs.lookup(encoding).name.startswith("utf-")
    if original.isascii():  # such a page need not declare an encoding
        text = text.encode("ascii", "xmlcharrefreplace").decode()
    elif not is_unicode:
        # Characters that the page wrote as references are written so again.
        new = {ord(char) for char in set(text) - set(original) if not char.isascii()}
        text = text.translate({code: f"&#{code};" for code in new})
    try:
        repaired = response.replace(body=(bom or b"") + text.encode(encoding))
    except UnicodeError:
        raise UnsafeRewriteError("encoding") from None
    if is_unicode:
        set_text(repaired, text)
    elif repaired.text != text or _high_bytes(repaired.body) != _high_bytes(response.body):
        raise UnsafeRewriteError("encoding")
    return repaired


def _high_bytes(body: bytes) -> bytes:
    return body.translate(None, _ASCII_BYTES)
