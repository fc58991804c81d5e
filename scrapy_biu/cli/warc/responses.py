"""From a record to the response that a crawl would have got."""

import re
from contextlib import suppress
from io import BytesIO
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response, TextResponse
from scrapy.responsetypes import responsetypes
from warcio.bufferedreaders import (  # type: ignore[import-untyped]
    ChunkedDataException,
    ChunkedDataReader,
)

from scrapy_biu.cli.warc.records import HEAD_SIZE, DamageError, Record
from scrapy_biu.completeness import check_whole, is_cut
from scrapy_biu.crawl.site.pages import may_be_page
from scrapy_biu.limits import ParseError
from scrapy_biu.markup import sniff
from scrapy_biu.markup.text import strip_unseen
from scrapy_biu.sources import check_size, is_served_as_html, why_no_page

_SNIFFED = 4096
_FIRST_CHUNK = re.compile(rb"[0-9a-fA-F]+ *(?:;[^\r\n]*)?\r\n")
_LAST_CHUNK = re.compile(rb"(?:\A|(?<=\r\n))0+(?:;[^\r\n]*)?\r\n(?:[^\r\n]+\r\n)*(?:\r\n)?\Z")


class Responses:
    """Makes responses of the records that are HTML pages."""

    def __init__(self, crawler: Crawler, max_size: int) -> None:
        self._max_size = max_size
        # Unlike warcio, Scrapy knows Brotli and Zstandard, and stops inflating at a limit.
        self._decompressor = HttpCompressionMiddleware(crawler=crawler)

    def is_wanted(self, parsed: Any) -> bool:
        """Whether a record's payload is worth reading, to judge by its headers."""
        # The marks between chunks make a payload longer than its page.
        return _may_be_page(parsed) and parsed.length <= 2 * self._max_size + HEAD_SIZE

    def page(self, record: Record) -> Response | None:
        """The record's page, if it is one. Raises `DamageError` or `ParseError` if that is lost."""
        if record.damage:
            raise DamageError(record.damage)
        if not record.url or not _may_be_page(record.parsed):
            return None
        status = 206 if _status(record.parsed) == "206" else 200
        response = Response(record.url, status, _headers(record.parsed))
        try:
            _check_recorded_whole(record.parsed.rec_headers)
            response = self._decoded(response, record.payload)
            check_whole(response)
            return response if _is_page(response, self._max_size) else None
        except (DamageError, ParseError):
            is_untyped = "Content-Type" not in response.headers
            if is_served_as_html(response) or (is_untyped and _may_hold_html(response, record)):
                raise
            return None  # a large sitemap, say

    def _decoded(self, response: Response, body: bytes | None) -> Response:
        headers = response.headers
        if body is None:
            raise self._too_large()
        is_chunked = b"chunked" in b",".join(headers.getlist("Transfer-Encoding")).lower()
        # Some writers store the body decoded, and leave its headers as they were.
        if is_chunked and _FIRST_CHUNK.match(body):
            body = _joined_chunks(body)
        is_stale = "Content-Encoding" in headers and _starts_as_html(body)
        length = (headers.get("Content-Length") or b"").strip()
        if length.isdigit() and len(body) < float(length) and not (is_chunked or is_stale):
            raise DamageError(f"its body has {len(body):,} of {float(length):,.0f} bytes")
        if body and "Content-Encoding" in headers and not is_stale:
            body = self._decompressed(response.replace(body=body))
        headers.pop("Content-Encoding", None)
        check_size(body, self._max_size)
        kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
        # A browser takes a page with no type for HTML, and Scrapy wants to see `<html>`.
        if "Content-Type" not in headers and _starts_as_html(body):
            kind = responsetypes.from_mimetype("text/html")
        return kind(response.url, response.status, headers, body)

    def _decompressed(self, response: Response) -> bytes:
        request = Request("data:,", meta={"download_maxsize": self._max_size})  # it is never sent
        headers = response.headers.copy()  # the middleware changes them
        try:
            result = self._decompressor.process_response(request, response)
        except IgnoreRequest:
            raise self._too_large() from None
        except Exception as error:  # each compression has errors of its own
            raise DamageError(f"its body cannot be decompressed: {error}") from None
        if is_cut(response.body, headers):
            raise DamageError("its compressed body is cut short")
        unknown = result.headers.get("Content-Encoding")
        if unknown and sniff.is_binary(result.body[:_SNIFFED].decode("latin-1")):
            raise DamageError(f"its Content-Encoding is unknown: {unknown.decode('latin-1')}")
        return result.body

    def _too_large(self) -> ParseError:
        return ParseError(f"page is over the limit of {self._max_size:,} bytes (BIU_MAX_SIZE)")


def _headers(parsed: Any) -> Headers:
    """Those of the server, or else the record's own type."""
    if parsed.http_headers is None:
        return Headers({"Content-Type": parsed.content_type} if parsed.content_type else {})
    headers = Headers()
    for name, value in parsed.http_headers.headers:
        headers.appendlist(name, value)
    return headers


def _status(parsed: Any) -> str | None:
    return None if parsed.http_headers is None else str(parsed.http_headers.get_statuscode())


def _may_be_page(parsed: Any) -> bool:
    status = _status(parsed)
    is_content = parsed.rec_type == "resource" if status is None else status.startswith("2")
    return is_content and may_be_page(_headers(parsed))


def _may_hold_html(response: Response, record: Record) -> bool:
    """Whether a record that cannot be decoded was perhaps a page, to judge by its first bytes."""
    start = _FIRST_CHUNK.sub(b"", (record.payload or b"")[:_SNIFFED], count=1)
    return "Content-Encoding" in response.headers or _starts_as_html(start)


def _check_recorded_whole(warc_headers: Any) -> None:
    if (reason := warc_headers.get_header("WARC-Truncated")) is not None:
        raise DamageError(f"the crawler cut it short (WARC-Truncated: {strip_unseen(reason)})")
    if warc_headers.get_header("WARC-Segment-Number") is not None:
        raise DamageError("it is split over several records (WARC-Segment-Number)")


def _joined_chunks(body: bytes) -> bytes:
    # warcio would leave any headers that follow the last chunk in the page.
    if last := _LAST_CHUNK.search(body, max(len(body) - _SNIFFED, 0)):
        chunks = BytesIO(body[: last.start()] + b"0\r\n\r\n")
        with suppress(ChunkedDataException):
            return bytes(ChunkedDataReader(chunks, raise_exceptions=True).read())
    raise DamageError("its chunks are cut short or corrupt")


def _starts_as_html(body: bytes) -> bool:
    return sniff.is_html(body[:_SNIFFED].decode("utf-8", "replace"))


def _is_page(response: Response, max_size: int) -> bool:
    if not isinstance(response, TextResponse) or not response.body:
        return False
    if why_no_page(response, max_size) or response.body.startswith(b"%PDF-"):
        return False
    if response.body.startswith(b"\x1f\x8b"):
        raise DamageError("its body is gzipped, and it has no Content-Encoding")
    sniff.refuse_binary(response.text)
    return True
