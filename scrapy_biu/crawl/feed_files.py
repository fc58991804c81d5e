"""Writing a feed's file: as JSON or CSV, in any encoding, after whatever it already holds."""

import bz2
import codecs
import csv
import gzip
import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from numbers import Number
from pathlib import Path
from typing import IO, Any

from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.utils.serialize import ScrapyJSONEncoder

_to_json = ScrapyJSONEncoder(ensure_ascii=False).encode

_START_SIZE = 64 * 1024
# The formats of Scrapy's post-processing plugins, by their first bytes.
_OPENERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"]\x00\x00": lzma.open,
}

_SIGN = "[=+@＝＋＠－-]"
# A dash or a negative number alone is harmless.
_FORMULA = re.compile(rf"(?!-(?:[0-9]+(?:\.[0-9]+)?)?\Z)(?:\s*+{_SIGN}|[\t\r\n])")
# In many countries a spreadsheet also starts a new cell at a semicolon or a tab.
_INNER_FORMULA = re.compile(rf'[;\t](?=[ "]*+{_SIGN})')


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

    def write_json(self, value: object) -> None:
        """Write a line of JSON, which reads back the same in any encoding."""
        line = _to_json(value)
        if self.encoding != "utf-8" and not self._survives(line):
            lost = (char for char in set(line) if not self._survives(char))
            line = line.translate({ord(char): json.dumps(char)[1:-1] for char in lost})
        self.write(f"{line}\n")

    def write_csv(self, values: Iterable[object]) -> None:
        """Write a row of CSV. If a cell holds a semicolon or a tab, all are quoted."""
        cells = list(map(csv_cell, values))
        quote_all = any(";" in text or "\t" in text for text in cells)
        csv.writer(self, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerow(cells)

    def _survives(self, text: str) -> bool:
        """Whether the encoding has this text. Shift JIS, for one, writes ¥ as a backslash."""
        return text.encode(self.encoding, "ignore").decode(self.encoding, "ignore") == text


def csv_cell(value: object) -> str:
    """A value as the text of a cell, with an apostrophe wherever a formula could start.

    This follows https://owasp.org/www-community/attacks/CSV_Injection

    >>> print(csv_cell("=1+1"), csv_cell("x;=1+1"), csv_cell("-5"))
    '=1+1 x;'=1+1 -5
    """
    if value is None:
        return ""
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, (list, tuple, Mapping)):
        value = _to_json(value) if value else ""
    text = _INNER_FORMULA.sub(r"\g<0>'", str(value))
    return f"'{text}" if _FORMULA.match(text) else text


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
