"""Inflating a `.warc.gz`, in which each record is usually a gzip member of its own.

The gzip module and warcio both give up at the first damaged member.
"""

import re
import zlib
from collections.abc import Iterator

from scrapy_biu.cli.tape import Tape

GZIP_START = re.compile(rb"\x1f\x8b\x08")
_GZIP_FORMAT = 16 + zlib.MAX_WBITS
_DAMAGE = b"\0"  # it stands for what was lost, and can neither end a record nor start one

# A step that fails gives nothing, so the first are small, and a damaged record still has a name.
# None inflates to more than about a thousand times its size.
_HEADER_SIZE = 1024
_HEADER_STEP = 64
_STEP = 4096


def inflated(tape: Tape) -> Iterator[bytes]:
    """The content of all members. After a damaged one, it goes on with the next."""
    while tape.peek(1):
        start = tape.position
        try:
            yield from _member(tape)
        except (zlib.error, EOFError):
            yield _DAMAGE
            # A member that is cut short runs on into the next ones.
            tape.rewind(start)
            tape.skip(1)
            tape.skip_to(GZIP_START)


def inflated_start(tape: Tape, size: int) -> bytes:
    """The first bytes of the content, if they can be had. The tape does not move."""
    try:
        return zlib.decompressobj(_GZIP_FORMAT).decompress(tape.peek(_STEP), size)
    except zlib.error:
        return b""


def _member(tape: Tape) -> Iterator[bytes]:
    inflater = zlib.decompressobj(_GZIP_FORMAT)
    start = tape.position
    content = b""
    while not inflater.eof:
        # The last byte waits for the checksum, so that a damaged record is never complete.
        yield content[:-1]
        data = tape.peek(_HEADER_STEP if tape.position - start < _HEADER_SIZE else _STEP)
        if not data:
            raise EOFError
        content = content[-1:] + inflater.decompress(data)
        tape.skip(len(data) - len(inflater.unused_data))
    yield content
