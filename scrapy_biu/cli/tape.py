"""A stream of bytes that can be looked ahead in and wound back, even if it comes from a pipe."""

import re
import zlib
from collections.abc import Iterator

REWIND_LIMIT = 16 * 1024 * 1024
GZIP_START = re.compile(rb"\x1f\x8b\x08")
_STEP = 4096  # of gzip, it inflates to a thousand times as much at most
_LONGEST_MATCH = 32


class Tape:
    """Reads blocks as they are needed, and keeps the last `REWIND_LIMIT` bytes."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.position = 0
        self._blocks = blocks
        self._buffer = bytearray()
        self._buffer_start = 0
        self._rewound = 0

    def peek(self, size: int) -> bytes:
        """The next bytes, without moving on. They are fewer only at the end."""
        self._fill(self.position + size)
        start = self.position - self._buffer_start
        return bytes(self._buffer[start : start + size])

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        self.position += len(data)
        return data

    def skip(self, size: int) -> bool:
        """Move on. Returns whether there were that many bytes."""
        self.position = wanted = self.position + size
        self._fill(wanted)
        self.position = min(wanted, self._buffer_start + len(self._buffer))
        return self.position == wanted

    def skip_to(self, pattern: re.Pattern[bytes]) -> bool:
        """Move on to the next match of a short pattern, and return whether there is one."""
        while ahead := self.peek(_STEP + _LONGEST_MATCH):
            if match := pattern.search(ahead):
                return self.skip(match.start())
            self.skip(_STEP)
        return False

    def rewind(self, position: int) -> bool:
        """Go back to a position, or as near to it as is possible. Returns whether it got there."""
        # Data that is damaged all through would otherwise be read again from every byte.
        allowance = REWIND_LIMIT + 4 * self.position - self._rewound
        reached = max(position, self._buffer_start, self.position - max(allowance, 0))
        self._rewound += max(self.position - reached, 0)
        self.position = reached
        return reached == position

    def _fill(self, end: int) -> None:
        while self._buffer_start + len(self._buffer) < end:
            old = min(self.position - self._buffer_start, len(self._buffer)) - REWIND_LIMIT
            if old > 0:
                del self._buffer[:old]
                self._buffer_start += old
            block = next(self._blocks, None)
            if block is None:
                return
            self._buffer += block


def inflated(tape: Tape) -> Iterator[bytes]:
    """The content of all gzip members. The gzip module would give up at the first damaged one."""
    while tape.peek(1):
        start = tape.position
        try:
            yield from _member(tape)
        except (zlib.error, EOFError):
            yield b"\0"  # it stands for what was lost, and can neither end a record nor start one
            # A member that is cut short runs on into the next ones.
            tape.rewind(start)
            tape.skip(1)
            tape.skip_to(GZIP_START)


def _member(tape: Tape) -> Iterator[bytes]:
    inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
    start = tape.position
    content = b""
    while not inflater.eof:
        # The last byte waits for the checksum, so that a damaged record is never complete.
        yield content[:-1]
        # Inflate in small steps at first, so that a damaged record still yields its headers.
        data = tape.peek(64 if tape.position - start < 1024 else _STEP)
        if not data:
            raise EOFError
        content = content[-1:] + inflater.decompress(data)
        tape.skip(len(data) - len(inflater.unused_data))
    yield content
