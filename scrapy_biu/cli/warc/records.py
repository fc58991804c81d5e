"""Finding each record of an archive, and telling whether it is whole.

warcio parses the records. Its own iterator ends at the first damage, so they are found here.
"""

import re
from base64 import b32encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha1
from io import BytesIO
from itertools import count
from typing import Any

from warcio.exceptions import ArchiveLoadFailed  # type: ignore[import-untyped]
from warcio.recordloader import ArcWarcRecordLoader  # type: ignore[import-untyped]

from scrapy_biu.cli.tape import Tape

HEAD_SIZE = 128 * 1024  # for the WARC headers and the HTTP headers together

_START = re.compile(rb"WARC/[01]\.\d{1,2}\r?\n")
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_BLANK_LINES = re.compile(rb"[\r\n]*")
# Some writers put fewer blank lines after a record than the standard's two.
_END = re.compile(rb"\r\n\r\n|[\r\n]*(?:WARC/|\Z)")
_INTERIM = re.compile(r"1(?!01)\d\d")  # after 101 comes another protocol
_USUAL_DIGEST = re.compile(r"sha1:[A-Z2-7]{32}")
_NEAR = 32  # bytes in which to look for the end of a record, or the start of the next


class DamageError(Exception):
    """What is wrong with a record, in words for the user."""


@dataclass
class Record:
    """One record, as far as it could be read."""

    number: int  # from 1
    url: str | None = None
    parsed: Any = None  # warcio's record, for its type and headers
    payload: bytes | None = None  # what follows the HTTP headers, if it was asked for
    damage: str | None = None


def records(tape: Tape, is_wanted: Callable[[Any], bool]) -> Iterator[Record]:
    """All records in order. `is_wanted` tells from warcio's record whether to read its payload."""
    for number in count(1):
        _skip_blank_lines(tape)
        if not tape.peek(1):
            return
        record, start = Record(number), tape.position
        try:
            _read(record, tape, is_wanted)
        except DamageError as error:
            record.damage = str(error)
            # With a wrong length, it may have run on over the records after it.
            if not tape.rewind(start):
                record.damage += f", and {tape.position - start:,} bytes were passed over"
            tape.skip(1)
            tape.skip_to(_START)
        yield record


def _read(record: Record, tape: Tape, is_wanted: Callable[[Any], bool]) -> None:
    head = BytesIO(tape.peek(HEAD_SIZE))
    record.parsed = parsed = _parse(head, record)
    block_start = head.tell() - parsed.raw_stream.tell()
    tape.skip(block_start)
    block = tape.read(parsed.length) if is_wanted(parsed) else None
    is_whole = tape.skip(parsed.length) if block is None else len(block) == parsed.length
    if not is_whole or not _END.match(tape.peek(_NEAR)):
        raise DamageError("it is cut short or corrupt")
    if block is not None:
        record.payload = block[head.tell() - block_start :]
        _check_digests(block, record.payload, parsed.rec_headers)


def _parse(head: BytesIO, record: Record) -> Any:
    """Read the WARC headers, and any HTTP headers after them. This fills in the record's URL."""
    data = head.getvalue()
    if not _START.match(data):
        raise DamageError("it does not start as a WARC record does")
    following = _START.search(data, 1)
    if not _END_OF_HEADERS.search(data, 0, following.start() if following else len(data)):
        raise DamageError("its headers are cut short or corrupt")
    loader = ArcWarcRecordLoader(verify_http=False)
    try:
        parsed = loader.parse_record_stream(head, known_format="warc", no_record_parse=True)
    except ArchiveLoadFailed:
        raise DamageError("its version of WARC is unknown") from None
    record.url = parsed.rec_headers.get_header("WARC-Target-URI")
    if not parsed.rec_headers.get_header("Content-Length", "").isdecimal():
        raise DamageError("it has no length")
    if parsed.rec_type == "response":
        if not record.url:
            raise DamageError("it has no URL")
        parsed.http_headers = _final_headers(loader, parsed, record.url)
    return parsed


def _final_headers(loader: Any, parsed: Any, url: str) -> Any:
    """The HTTP headers, after any interim answers such as `100 Continue` or `103 Early Hints`."""
    try:
        while True:
            headers = loader.load_http_headers(
                "response", url.lower(), parsed.raw_stream, parsed.length
            )
            if headers is None or not _INTERIM.fullmatch(headers.get_statuscode()):
                return headers
    except EOFError:
        raise DamageError("it is cut short or corrupt") from None


def _check_digests(block: bytes, payload: bytes, headers: Any) -> None:
    """Either digest may vouch for a page, since a tool that copies records can leave one stale."""
    of_block = headers.get_header("WARC-Block-Digest", "")
    if not _USUAL_DIGEST.fullmatch(of_block) or of_block == _digest(block):
        return
    if headers.get_header("WARC-Payload-Digest") != _digest(payload):
        raise DamageError("its content does not match its digest")


def _digest(data: bytes) -> str:
    return f"sha1:{b32encode(sha1(data, usedforsecurity=False).digest()).decode()}"


def _skip_blank_lines(tape: Tape) -> None:
    while (blank := _BLANK_LINES.match(tape.peek(_NEAR))) and blank.end():
        tape.skip(blank.end())
