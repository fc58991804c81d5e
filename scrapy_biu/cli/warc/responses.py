"""From a record to the response that a crawl would have got."""

import re
from io import BytesIO
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response, TextResponse
from scrapy.responsetypes import responsetypes
from warcio.bufferedreaders import ChunkedDataReader  # type: ignore[import-untyped]

from scrapy_biu.cli.warc.records import HEAD_SIZE, DamageError, Record
from scrapy_biu.limits import ParseError
from scrapy_biu.markup import sniff
from scrapy_biu.sources import check_size, is_served_as_html, why_no_page

_SNIFFED = 4096
_LAST_CHUNK = re.compile(rb"(?<=\r\n)0+(?:;[^\r\n]*)?\r\n(?:[^\r\n]+\r\n)*(?:\r\n)?\Z")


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
        response = Response(record.url, headers=_headers(record.parsed))
        try:
            response = self._decoded(response, record.payload)
        except ParseError:
            if is_served_as_html(response):
                raise
            return None  # a large sitemap, say
        return response if _is_page(response, self._max_size) else None

    def _decoded(self, response: Response, body: bytes | None) -> Response:
        headers = response.headers
        if body is None:
            raise self._too_large()
        if b"chunked" in b",".join(headers.getlist("Transfer-Encoding")).lower():
            body = _joined_chunks(body)
        # Some writers store the body decoded, and leave its headers as they were.
        if body and "Content-Encoding" in headers and not _starts_as_html(body):
            body = self._decompressed(response.replace(body=body))
        headers.pop("Content-Encoding", None)
        check_size(body, self._max_size)
        kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
        # A browser takes a page with no type for HTML, and Scrapy wants to see `<html>`.
        if "Content-Type" not in headers and _starts_as_html(body):
            kind = responsetypes.from_mimetype("text/html")
        return kind(response.url, headers=headers, body=body)

    def _decompressed(self, response: Response) -> bytes:
        request = Request("data:,", meta={"download_maxsize": self._max_size})  # it is never sent
        try:
            result = self._decompressor.process_response(request, response)
        except IgnoreRequest:
            raise self._too_large() from None
        except Exception as error:  # each compression has errors of its own
            raise DamageError(f"its body cannot be decompressed: {error}") from None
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


def _may_be_page(parsed: Any) -> bool:
    if parsed.http_headers is None:
        is_content = parsed.rec_type == "resource"
    else:
        is_content = parsed.http_headers.get_statuscode().startswith("2")
    media_type = (_headers(parsed).get("Content-Type") or b"").partition(b";")[0].strip().lower()
    return is_content and (not media_type or media_type.endswith((b"html", b"xml")))


def _joined_chunks(body: bytes) -> bytes:
    # warcio would leave any headers that follow the last chunk in the page.
    last = _LAST_CHUNK.search(body, max(len(body) - _SNIFFED, 0))
    return bytes(ChunkedDataReader(BytesIO(body[: last.start()] if last else body)).read())


def _starts_as_html(body: bytes) -> bool:
    return sniff.is_html(body[:_SNIFFED].decode("utf-8", "replace"))


def _is_page(response: Response, max_size: int) -> bool:
    if not isinstance(response, TextResponse) or not response.body:
        return False
    return not why_no_page(response, max_size) and not sniff.is_binary(response.text)
