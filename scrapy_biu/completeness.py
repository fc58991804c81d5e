"""Telling a response that holds only a part of its page. See docs/limits.rst."""

from __future__ import annotations

import re
import zlib
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from scrapy_biu.limits import MAX_SIZE, ParseError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Headers, Response

# Scrapy's flag "partial" is not among these: every response without a stated length has it.
_CUT_FLAGS = {"dataloss", "download_stopped"}
_CUT_HEADER = "X-Biu-Cut-Short"
_WHOLE_RANGE = re.compile(rb"bytes 0-([0-9]{1,18})/([0-9]{1,18})", re.IGNORECASE)
_END_OF_PAGE = re.compile(rb"</html\s*+>(?:\s|<!--.*?-->)*+\Z", re.IGNORECASE | re.DOTALL)
_END_SIZE = 2000  # bytes
_MOST_STREAMS = 100  # gzip and zstd may have several, one after another


def why_incomplete(response: Response) -> str | None:
    """Why the response is only a part of what the server has, or `None` if nothing says so."""
    if response.status == 206:
        extent = _WHOLE_RANGE.fullmatch(response.headers.get("Content-Range") or b"")
        if not extent or int(extent[1]) + 1 != int(extent[2]):
            return "it is only a part of a page (status 206)"
    is_marked = _CUT_HEADER in response.headers or not _CUT_FLAGS.isdisjoint(response.flags)
    # Some servers send all of a page, but with a wrong length or an unfinished stream.
    if is_marked and not _END_OF_PAGE.search(response.body[-_END_SIZE:]):
        return "its body is cut short"
    return None


def check_whole(response: Response) -> None:
    """Raise `ParseError` for a response that is known to hold only a part of its page."""
    if reason := why_incomplete(response):
        raise ParseError(reason, "incomplete")


def watch_downloads(crawler: Crawler) -> None:
    """Mark each cut response as it arrives, since Scrapy decompresses what it can in silence.

    The mark is a header, because the HTTP cache stores no flags.
    """
    from scrapy import signals

    crawler.signals.connect(_mark_if_cut, signals.response_downloaded)


def _mark_if_cut(response: Response) -> None:
    if not _CUT_FLAGS.isdisjoint(response.flags) or is_cut(response.body, response.headers):
        response.headers[_CUT_HEADER] = "1"


def is_cut(body: bytes, headers: Headers) -> bool:
    """Whether a body that is still compressed ends before its stream does, within `MAX_SIZE`."""
    encoding = b",".join(headers.getlist("Content-Encoding")).split(b",")[-1].strip().lower()
    # Each library has its own errors. Data that is wrong, and not just short, is left to Scrapy.
    with suppress(Exception):
        if body and encoding == b"br":
            stream = _library("brotli", "brotlicffi").Decompressor()
            size = len(stream.process(body, output_buffer_limit=MAX_SIZE))
            return size < MAX_SIZE and not stream.is_finished()
        left = MAX_SIZE
        for _ in range(_MOST_STREAMS):
            if len(body) < 2 or (stream := _decompressor(encoding, body)) is None:
                break
            left -= len(stream.decompress(body, left))
            if not stream.eof or not left:
                return left > 0
            body = stream.unused_data
    return False


def _decompressor(encoding: bytes, body: bytes) -> Any:
    """An object with zlib's interface, or `None` for an encoding that Scrapy leaves as it is."""
    if encoding == b"zstd":
        return _library("compression.zstd", "backports.zstd").ZstdDecompressor()
    if encoding == b"deflate":  # some servers leave out zlib's header
        has_header = body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
        return zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    return zlib.decompressobj(16 + zlib.MAX_WBITS) if encoding in (b"gzip", b"x-gzip") else None


def _library(name: str, other_name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        return import_module(other_name)
