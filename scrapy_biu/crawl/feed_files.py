"""Writing text to a feed's file, in any encoding and after whatever the file already holds."""

import bz2
import codecs
import gzip
import json
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.utils.serialize import ScrapyJSONEncoder

to_json = ScrapyJSONEncoder(ensure_ascii=False).encode

_START_SIZE = 64 * 1024
# The formats of Scrapy's post-processing plugins, by their first bytes.
_OPENERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"]\x00\x00": lzma.open,
}


class FeedFile:
    """A feed's file, for text.

    Attributes:
        is_new: Whether the file was empty.
        old_start: The start of the text that is being appended to, if any.
    """

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._file = file
        self.encoding = codecs.lookup(encoding).name
        self._encoder = codecs.getincrementalencoder(encoding)("backslashreplace")
        start = _old_start(file)
        self.is_new = not start
        self.old_start = start.decode(encoding, "replace").removeprefix("\ufeff")
        if start:
            self._encoder.encode("")  # uses up the byte order mark, if the encoding has one

    def write(self, text: str) -> None:
        """Write text. A character that the encoding lacks becomes an escape such as `\\xa9`."""
        self._file.write(self._encoder.encode(text))


class JsonEscapes(dict[int, str]):
    """A table for `str.translate` that escapes what an encoding lacks, or would change.

    Shift JIS, for one, writes a yen sign as a backslash.

    >>> print("茶 ©".translate(JsonEscapes("gbk")))
    茶 \\u00a9
    """

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding

    def __missing__(self, code: int) -> str:
        char = chr(code)
        read_back = char.encode(self._encoding, "ignore").decode(self._encoding, "ignore")
        self[code] = char if read_back == char else json.dumps(char)[1:-1]
        return self[code]


def _old_start(file: object) -> bytes:
    """The first bytes, decompressed, of a local file that was opened for appending."""
    if isinstance(file, PostProcessingManager):
        file = file.file
    name = getattr(file, "name", None)
    if "a" not in str(getattr(file, "mode", "")) or not isinstance(name, (str, Path)):
        return b""
    path = Path(name)
    if not path.is_file():  # reading a pipe would wait for ever
        return b""
    with path.open("rb") as old:
        start = old.read(_START_SIZE)
    for magic, open_compressed in _OPENERS.items():
        if start.startswith(magic):
            try:
                with open_compressed(path) as old:
                    return bytes(old.read(_START_SIZE))
            except (OSError, EOFError, lzma.LZMAError, zlib.error):  # an earlier crawl was killed
                break
    return start
