"""Reading the pages of a WARC archive as a stream, and going on after any damage.

warcio would end at the first damaged record, and take a body that is cut short for a whole one.
"""

import re
from base64 import b32encode
from collections.abc import Iterator
from hashlib import sha1
from itertools import count
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, HtmlResponse, Response, TextResponse
from scrapy.responsetypes import responsetypes
from w3lib.http import headers_raw_to_dict

from scrapy_biu.cli.tape import GZIP_START, Tape
from scrapy_biu.completeness import check_whole, is_cut
from scrapy_biu.crawl.site.pages import may_be_page
from scrapy_biu.limits import ParseError
from scrapy_biu.markup import sniff
from scrapy_biu.sources import check_size, is_served_as_html, why_no_page

_HEAD_SIZE = 128 * 1024  # the most that the headers of a record, or of its response, may take
_SNIFFED = 4096

_START = re.compile(rb"WARC/[01]\.\d{1,2}\r?\n")
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
# Some writers put fewer blank lines after a record than the standard's two, and some put more.
_END = re.compile(rb"\r\n\r\n|[\r\n]*(?:WARC/|\Z)")
_NOT_BLANK = re.compile(rb"[^\r\n]")
_USUAL_DIGEST = re.compile(r"sha1:[A-Z2-7]{32}")
_SUCCESS = re.compile(
    rb"(?:\S+ +1(?!01)\d\d.*?\n\r?\n)*+"  # interim answers. After 101 comes another protocol
    rb"\S+ +(?P<status>2\d\d)(?P<headers>.*?)(?:\n\r?\n|\Z)",
    re.DOTALL,
)
_CHUNK = re.compile(rb"(?:\A|\r\n)(?P<size>[0-9a-fA-F]+) *(?:;[^\r\n]*)?\r\n")


class DamageError(ParseError):
    """A record that is not as it was written, or that holds only a part of its page."""

    def __str__(self) -> str:
        return f"damaged record: {self.args[0]}"


class Record:
    """One record, as far as it could be read. See `records`.

    Attributes:
        fields: Its WARC headers, by their names in lower case.
    """

    def __init__(self, number: int, max_size: int) -> None:
        self.number = number
        self.url = ""
        self.fields: dict[str, str] = {}
        self.damage: str | None = None
        self._max_size = max_size
        # The marks between chunks make a stored body longer than its page.
        self._max_stored = 2 * max_size + _HEAD_SIZE
        self._stored: Response | None = None  # perhaps still chunked and compressed

    def read(self, tape: Tape) -> None:
        """Move past the record, and keep what may be a page. Raises `DamageError`."""
        length = self._read_fields(tape)
        end = tape.position + length
        response, head_size = self._response(tape.peek(min(length, _HEAD_SIZE)))
        is_wanted = response and may_be_page(response.headers)
        block = tape.read(min(length, head_size + self._max_stored)) if is_wanted else b""
        if not tape.skip(end - tape.position) or not _END.match(tape.peek(32)):
            raise DamageError("it is cut short or corrupt")
        if response and is_wanted:
            self._stored = response.replace(body=block[head_size:])
            if len(block) == length:
                self._check_digests(block, self._stored.body)

    def page(self, crawler: Crawler) -> Response | None:
        """The response that a crawl would have got, if it is a page. A lost page is an error."""
        if self.damage:
            raise DamageError(self.damage)
        if (stored := self._stored) is None:
            return None
        try:
            response = _typed(stored, self._body(stored, crawler))
            check_whole(response)
            return response if _is_page(response, self._max_size) else None
        except ParseError:
            if _looks_like_page(stored):
                raise
            return None  # a large sitemap, say

    def _read_fields(self, tape: Tape) -> int:
        """Move past the WARC headers, and return the length of the block after them."""
        data = tape.peek(_HEAD_SIZE)
        if not _START.match(data):
            raise DamageError("it does not start as a WARC record does")
        end = _END_OF_HEADERS.search(data)
        if not end or _START.search(data, 1, end.end()):
            raise DamageError("its headers are cut short or corrupt")
        tape.skip(end.end())
        for name, (value, *_) in _headers(data[: end.end()]).items():
            self.fields[name.decode("latin-1").lower()] = _text(value)
        uri = self.fields.get("warc-target-uri", "")
        self.url = uri.removeprefix("<").removesuffix(">").replace(" ", "%20")  # wget has brackets
        if not re.fullmatch(r"[0-9]{1,99}", self.fields.get("content-length", "")):
            raise DamageError("it has no length")
        return int(self.fields["content-length"])

    def _response(self, start: bytes) -> tuple[Response | None, int]:
        """The successful response that the block holds, without a body, and where that starts."""
        kind, media_type = self.fields.get("warc-type"), self.fields.get("content-type")
        if kind == "resource" and self.url:
            return Response(self.url, headers={"Content-Type": media_type} if media_type else {}), 0
        if kind == "response" and not self.url:
            raise DamageError("it has no URL")
        if kind == "response" and (head := _SUCCESS.match(start)):
            return Response(self.url, int(head["status"]), _headers(head["headers"])), head.end()
        return None, 0

    def _check_digests(self, block: bytes, body: bytes) -> None:
        """Either digest may vouch for a page, since a tool that copies can leave one stale."""
        of_block = self.fields.get("warc-block-digest", "")
        is_wrong = _USUAL_DIGEST.fullmatch(of_block) and of_block != _digest(block)
        if is_wrong and self.fields.get("warc-payload-digest") != _digest(body):
            raise DamageError("its content does not match its digest")

    def _body(self, stored: Response, crawler: Crawler) -> bytes:
        """The whole body, decoded. Some writers store it so, and leave its headers as they were."""
        if (reason := self.fields.get("warc-truncated")) is not None:
            raise DamageError(f"the crawler cut it short (WARC-Truncated: {reason})")
        if "warc-segment-number" in self.fields:
            raise DamageError("it is split over several records (WARC-Segment-Number)")
        headers, body = stored.headers, stored.body
        if len(body) == self._max_stored:  # the rest of it was not read
            check_size(body, self._max_size)
        is_chunked = b"chunked" in b",".join(headers.getlist("Transfer-Encoding")).lower()
        if is_chunked and _CHUNK.match(body):
            body = _joined_chunks(body)
        is_stale = "Content-Encoding" in headers and _starts_as_html(body)
        length = headers.get("Content-Length") or b""
        if length.isdigit() and len(body) < float(length) and not (is_chunked or is_stale):
            raise DamageError(f"its body has {len(body):,} of {float(length):,.0f} bytes")
        if body and "Content-Encoding" in headers and not is_stale:
            body = _decompressed(stored.replace(body=body), crawler, self._max_size)
        check_size(body, self._max_size)
        return body


def records(tape: Tape, max_size: int) -> Iterator[Record]:
    """All records in order. After a damaged one, it looks for the start of the next."""
    for number in count(1):
        tape.skip_to(_NOT_BLANK)
        if not tape.peek(1):
            return
        record, start = Record(number, max_size), tape.position
        try:
            record.read(tape)
        except DamageError as error:
            record.damage = error.args[0]
            # With a wrong length, it may have run on over the records after it.
            if not tape.rewind(start):
                record.damage += f", and {tape.position - start:,} bytes were passed over"
            tape.skip(1)
            tape.skip_to(_START)
        yield record


def _headers(lines: bytes) -> Headers:
    unfolded = re.sub(rb"\r?\n[ \t]", b" ", lines)
    return Headers(headers_raw_to_dict(unfolded))


def _text(value: bytes) -> str:
    """The value of a WARC header. Bytes that are not UTF-8 are escaped, as in a URL."""
    text = value.decode("utf-8", "surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda match: quote(match[0], errors="surrogateescape"), text)


def _digest(data: bytes) -> str:
    return f"sha1:{b32encode(sha1(data, usedforsecurity=False).digest()).decode()}"


def _joined_chunks(body: bytes) -> bytes:
    joined, position = bytearray(), 0
    while chunk := _CHUNK.match(body, min(position, len(body))):
        position = chunk.end() + int(chunk["size"], 16)
        if position == chunk.end():  # the last chunk is empty
            return bytes(joined)
        joined += body[chunk.end() : position]
    raise DamageError("its chunks are cut short or corrupt")


def _decompressed(response: Response, crawler: Crawler, max_size: int) -> bytes:
    """The body as Scrapy decompresses it, which stops at the limit."""
    request = Request("data:,", meta={"download_maxsize": max_size})  # it is never sent
    try:
        middleware = HttpCompressionMiddleware(crawler=crawler)
        result = middleware.process_response(request, response.copy())  # it changes the headers
    except IgnoreRequest:
        raise ParseError(f"page is over the limit of {max_size:,} bytes (BIU_MAX_SIZE)") from None
    except Exception as error:  # each compression has errors of its own
        raise DamageError(f"its body cannot be decompressed: {error}") from None
    if is_cut(response.body, response.headers):
        raise DamageError("its compressed body is cut short")
    unknown = result.headers.get("Content-Encoding")
    if unknown and sniff.is_binary(result.body[:_SNIFFED].decode("latin-1")):
        raise DamageError(f"its Content-Encoding is unknown: {unknown.decode('latin-1')}")
    return result.body


def _typed(stored: Response, body: bytes) -> Response:
    """The response with its decoded body, in the class that fits it."""
    headers = stored.headers.copy()
    headers.pop("Content-Encoding", None)
    kind = responsetypes.from_args(headers=headers, url=stored.url, body=body)
    # A browser takes a page with no type for HTML, and Scrapy wants to see `<html>`.
    if "Content-Type" not in headers and _starts_as_html(body):
        kind = HtmlResponse
    return kind(stored.url, stored.status, headers, body)


def _is_page(response: Response, max_size: int) -> bool:
    if not isinstance(response, TextResponse) or not response.body:
        return False
    if why_no_page(response, max_size) or response.body.startswith(b"%PDF-"):
        return False
    if GZIP_START.match(response.body):
        raise DamageError("its body is gzipped, and it has no Content-Encoding")
    sniff.refuse_binary(response.text)
    return True


def _looks_like_page(stored: Response) -> bool:
    """Whether a response that cannot be decoded was perhaps a page, by its type or its start."""
    if "Content-Type" in stored.headers:
        return is_served_as_html(stored)
    start = _CHUNK.sub(b"", stored.body[:_SNIFFED], count=1)
    return "Content-Encoding" in stored.headers or _starts_as_html(start)


def _starts_as_html(body: bytes) -> bool:
    return sniff.is_html(body[:_SNIFFED].decode("utf-8", "replace"))
