"""Reading the pages of a WARC archive as a stream, and going on after any damage.

warcio would end at the first damaged record, and take a body that is cut short for a whole one.
"""

import re
from base64 import b32encode
from collections.abc import Iterator
from hashlib import sha1
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes
from w3lib.http import headers_raw_to_dict

from scrapy_biu.cli.tape import GZIP_START, Tape
from scrapy_biu.completeness import check_whole, is_cut
from scrapy_biu.crawl.site.responses import may_be_page
from scrapy_biu.limits import ParseError
from scrapy_biu.markup import sniff
from scrapy_biu.sources import check_size, is_served_as_html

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

Fields = dict[str, str]  # a record's WARC headers by their names in lower case, and its "url"


class DamageError(ParseError):
    """A record that is not as it was written, or that holds only a part of its page."""

    def __str__(self) -> str:
        return f"damaged record: {', and '.join(self.args)}"


class Archive:
    """Reads the records of an archive from a tape."""

    def __init__(self, tape: Tape, crawler: Crawler, max_size: int) -> None:
        self._tape = tape
        self._max_size = max_size
        # The marks between chunks make a stored body longer than its page.
        self._max_stored = 2 * max_size + _HEAD_SIZE
        # Scrapy knows Brotli and Zstandard too, and stops inflating at a limit.
        self._decompressor = HttpCompressionMiddleware(crawler=crawler)

    def __iter__(self) -> Iterator[tuple[Fields, Response | Exception | None]]:
        """Each record's headers, and its page or why that is lost. Any other record has `None`."""
        tape = self._tape
        while tape.skip_to(_NOT_BLANK):
            start = tape.position
            fields: Fields = {}
            try:
                stored = self._read_block(fields, length=_read_fields(tape, fields))
            except DamageError as error:
                # With a wrong length, it may have run on over the records after it.
                if not tape.rewind(start):
                    error.args += (f"{tape.position - start:,} bytes were passed over",)
                tape.skip(1)
                tape.skip_to(_START)
                yield fields, error
            else:
                yield fields, stored and self._outcome(stored, fields)

    def _read_block(self, fields: Fields, length: int) -> Response | None:
        """Move past a record's block. Returns what may be a page, still chunked or compressed."""
        tape, end = self._tape, self._tape.position + length
        response, head_size = _response(fields, tape.peek(min(length, _HEAD_SIZE)))
        is_wanted = response and may_be_page(response.headers)
        block = tape.read(min(length, head_size + self._max_stored)) if is_wanted else b""
        if not tape.skip(end - tape.position) or not _END.match(tape.peek(32)):
            raise DamageError("it is cut short or corrupt")
        if not (response and is_wanted):
            return None
        if len(block) == length:
            _check_digests(fields, block, block[head_size:])
        return response.replace(body=block[head_size:])

    def _outcome(self, stored: Response, fields: Fields) -> Response | Exception | None:
        """The page that a crawl would have got, or the error for what seems to have been one."""
        try:
            return _page(stored, self._body(stored, fields))
        except Exception as error:
            headers = stored.headers
            is_unknown = "Content-Encoding" in headers and "Content-Type" not in headers
            return error if is_unknown or _is_html(stored, _start_of(stored.body)) else None

    def _body(self, stored: Response, fields: Fields) -> bytes:
        """The whole body, decoded. Some writers store it so, and leave its headers as they were."""
        if (reason := fields.get("warc-truncated")) is not None:
            raise DamageError(f"the crawler cut it short (WARC-Truncated: {reason})")
        if "warc-segment-number" in fields:
            raise DamageError("it is split over several records (WARC-Segment-Number)")
        headers, body = stored.headers, stored.body
        if len(body) == self._max_stored:  # the rest of it was not read
            check_size(body, self._max_size)
        is_chunked = b"chunked" in b",".join(headers.getlist("Transfer-Encoding")).lower()
        if is_chunked and _CHUNK.match(body):
            body = _joined_chunks(body)
        is_stale = "Content-Encoding" in headers and sniff.is_html(_start_of(body))
        length = headers.get("Content-Length") or b""
        if length.isdigit() and len(body) < float(length) and not (is_chunked or is_stale):
            raise DamageError(f"its body has {len(body):,} of {float(length):,.0f} bytes")
        if body and "Content-Encoding" in headers and not is_stale:
            body = self._decompressed(stored.replace(body=body))
        check_size(body, self._max_size)
        return body

    def _decompressed(self, response: Response) -> bytes:
        request = Request("data:,", meta={"download_maxsize": self._max_size})  # it is never sent
        try:  # on a copy, since the middleware changes the headers
            result = self._decompressor.process_response(request, response.copy())
        except IgnoreRequest:
            limit = f"{self._max_size:,} bytes (BIU_MAX_SIZE)"
            raise ParseError(f"page is over the limit of {limit}") from None
        except Exception as error:  # each compression has errors of its own
            raise DamageError(f"its body cannot be decompressed: {error}") from None
        if is_cut(response.body, response.headers):
            raise DamageError("its compressed body is cut short")
        unknown = result.headers.get("Content-Encoding")
        if unknown and sniff.is_binary(result.body[:_SNIFFED].decode("latin-1")):
            raise DamageError(f"its Content-Encoding is unknown: {unknown.decode('latin-1')}")
        return result.body


def _read_fields(tape: Tape, fields: Fields) -> int:
    """Move past a record's headers and fill them in. Returns the length of the block after them."""
    data = tape.peek(_HEAD_SIZE)
    if not _START.match(data):
        raise DamageError("it does not start as a WARC record does")
    end = _END_OF_HEADERS.search(data)
    if not end or _START.search(data, 1, end.end()):
        raise DamageError("its headers are cut short or corrupt")
    for name, (value, *_) in _headers(tape.read(end.end())).items():
        fields[name.decode("latin-1").lower()] = _text(value)
    uri = fields.get("warc-target-uri", "")
    fields["url"] = uri.removeprefix("<").removesuffix(">").replace(" ", "%20")  # wget has brackets
    if not re.fullmatch(r"[0-9]{1,99}", fields.get("content-length", "")):
        raise DamageError("it has no length")
    return int(fields["content-length"])


def _response(fields: Fields, start: bytes) -> tuple[Response | None, int]:
    """The successful response that a block holds, without a body, and where that starts."""
    url, kind, media_type = fields["url"], fields.get("warc-type"), fields.get("content-type")
    if kind == "resource" and url:
        return Response(url, headers={"Content-Type": media_type} if media_type else {}), 0
    if kind == "response" and not url:
        raise DamageError("it has no URL")
    if kind == "response" and (head := _SUCCESS.match(start)):
        return Response(url, int(head["status"]), _headers(head["headers"])), head.end()
    return None, 0


def _check_digests(fields: Fields, block: bytes, body: bytes) -> None:
    """Either digest may vouch for a page, since a tool that copies can leave one stale."""
    of_block = fields.get("warc-block-digest", "")
    is_wrong = _USUAL_DIGEST.fullmatch(of_block) and of_block != _digest(block)
    if is_wrong and fields.get("warc-payload-digest") != _digest(body):
        raise DamageError("its content does not match its digest")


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


def _page(stored: Response, body: bytes) -> Response | None:
    """The response with its decoded body, if that is HTML."""
    page = HtmlResponse(stored.url, stored.status, stored.headers, body)
    check_whole(page)
    if not body or body.startswith(b"%PDF-") or not _is_html(stored, page.text):
        return None
    if GZIP_START.match(body):
        raise DamageError("its body is gzipped, and it has no Content-Encoding")
    sniff.refuse_binary(page.text)
    return None if sniff.is_data(page.text) else page


def _is_html(stored: Response, text: str) -> bool:
    """Whether a response is HTML by its type or its start, or if it has no type, by its URL."""
    if is_served_as_html(stored) or sniff.is_html(text):
        return True
    is_named_so = responsetypes.from_filename(stored.url) is HtmlResponse
    return is_named_so and "Content-Type" not in stored.headers


def _start_of(body: bytes) -> str:
    """Enough of a body to tell what it is, without the size of its first chunk."""
    return _CHUNK.sub(b"", body[:_SNIFFED], count=1).decode("utf-8", "replace")
