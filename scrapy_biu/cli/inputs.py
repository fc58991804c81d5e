"""From the command's arguments to the pages that they stand for, one at a time."""

import gzip
import os
import re
import signal
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import quote

from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from w3lib.url import file_uri_to_path

from scrapy_biu.cli.saved import MHTML_START, SavedSheets, SheetReader, read_mhtml, sheet_in_folder
from scrapy_biu.cli.tape import GZIP_START, Tape, inflated
from scrapy_biu.cli.warc import Archive
from scrapy_biu.limits import ParseError
from scrapy_biu.sources import check_size

STANDARD_INPUT = "-"
SUFFIXES = (".html", ".htm", ".shtml", ".xhtml", ".mhtml", ".mht", ".warc")
_BLOCK_SIZE = 64 * 1024
_SNIFFED = 8 * 1024
_MHTML_PER_PAGE = 10  # such a file may be so many times the size of a page, for its images
_CAPTURED = {"warc_id": "warc-record-id", "warc_date": "warc-date"}  # for a page's row

# What is refused by name, by its first bytes. In a folder, it is found by its ending.
_REFUSED = {
    rb"filedesc://": "an ARC archive. Install warcio, and use: warcio recompress FILE FILE.warc.gz",
    rb"PK\x03\x04": "a WACZ or ZIP file. For a WACZ: unzip -p FILE 'archive/*' | scrapy biu -",
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": "compressed with Zstandard. Unpack it first",
    rb"BZh[1-9]1AY": "compressed with bzip2. Use: bzip2 -dc FILE | scrapy biu -",
    rb"\xfd7zXZ": "compressed with xz. Use: xz -dc FILE | scrapy biu -",
    rb"(?s:.{257})ustar[\0 ][\0 0]": "a tar file. Unpack it first",
}
_REFUSED_ENDINGS = (".arc", ".arc.gz", ".wacz", ".warc.zst", ".warc.bz2", ".warc.xz")

Target = str | Path  # a URL or `STANDARD_INPUT`, or a file


class InputError(ParseError):
    """What is wrong with an argument, in words for the user."""


class StoppedError(Exception):
    """A signal came while the command waited for input, of which it has only a part."""


@dataclass
class Input:
    """One page: what was read, or why nothing could be. With neither, it is a URL to fetch."""

    name: str  # for the user
    response: Response | None = None
    error: Exception | None = None
    is_live: bool = False  # whether it comes from its site, where its sheets are too
    saved: SavedSheets | None = None
    capture: dict[str, str | None] = field(default_factory=dict)  # `warc_id` and `warc_date`
    progress: float | None = 1.0  # the share of its target that has been read, if that is known
    earlier: tuple[str, ...] = ()  # with --pages, the URLs of its list's pages before it


def targets(arguments: list[str]) -> Iterator[Target]:
    """URLs and files. A folder stands for its pages and archives, or for itself if it has none."""
    for argument in arguments:
        is_file_url = argument.lower().startswith("file://")
        if argument == STANDARD_INPUT or ("://" in argument and not is_file_url):
            yield argument
            continue
        path = Path(file_uri_to_path(argument) if is_file_url else argument)
        found = path.rglob("*") if path.is_dir() else ()
        yield from sorted(filter(_is_input, found)) or [path]


@dataclass
class Inputs:
    """Reads targets. `url` is that of the `folder`, or with none, of the page on standard input."""

    crawler: Crawler
    max_size: int
    url: str | None
    folder: Path | None = None

    def of_all(self, targets: list[Target]) -> Iterator[Input | None]:
        """The pages of all targets, each with the share of the whole that it completes."""
        for number, target in enumerate(targets):
            for page in self.of(target):
                if page and page.progress is not None:
                    page.progress = (number + page.progress) / len(targets)
                yield page

    def of(self, target: Target) -> Iterator[Input | None]:
        """The target's pages, and `None` for each record of an archive that is no page."""
        if isinstance(target, str) and target != STANDARD_INPUT:
            yield Input(target, is_live=True)
            return
        path = target if isinstance(target, Path) else None
        name = str(path or "standard input")
        try:
            with _open(path) if path else nullcontext(sys.stdin.buffer) as file:
                yield from self._read(file, name, path)
        except OSError as error:
            yield Input(name, error=InputError(error.strerror or str(error)))
        except (ParseError, EOFError, zlib.error) as error:
            yield Input(name, error=InputError(str(error)))

    def _read(self, file: IO[bytes], name: str, path: Path | None) -> Iterator[Input | None]:
        """A pipe has no name to go by, so the first bytes say what it holds."""
        # Unlike `read`, this waits only once, so a signal cannot slip in between two waits.
        read = partial(cast("BufferedReader", file).read1, _BLOCK_SIZE)
        tape = Tape(iter(read if file.seekable() else _Interruptible(read), b""))
        is_gzip = GZIP_START.match(tape.peek(3))
        content = Tape(inflated(tape)) if is_gzip else tape
        start = content.peek(_SNIFFED)
        for magic, what in _REFUSED.items():
            if re.match(magic, start):
                raise InputError(f"it is {what}")
        is_warc = start.lstrip().startswith(b"WARC/")
        if is_warc or (path and _suffix(path) == ".warc"):
            if path and path.suffix.lower() == ".gz" and not (is_gzip or is_warc):
                content = Tape(inflated(tape))  # its first bytes are damaged
            size = path.stat().st_size if path else 0
            for page in self._archived(content, name):
                yield page and replace(page, progress=tape.position / size if size else None)
            return
        if is_gzip:  # start again with the gzip module, which refuses a page with any damage
            tape.rewind(0)
            unzipped = gzip.GzipFile(fileobj=cast("IO[bytes]", tape), mode="rb")
            content = Tape(iter(partial(unzipped.read, _BLOCK_SIZE), b""))
        yield self._page(content, name, path)

    def _page(self, content: Tape, name: str, path: Path | None) -> Input:
        is_mhtml = MHTML_START.match(content.peek(_SNIFFED))
        limit = self.max_size * (_MHTML_PER_PAGE if is_mhtml else 1)
        check_size(body := content.read(limit + 1), limit)
        if not body and not path:  # as when the command before the pipe has failed
            raise InputError("it is empty")
        url, read_sheet = self._place_of(path) if path else (self.url or "", None)
        if is_mhtml:
            response, read_sheet = read_mhtml(body, url)
        else:
            is_xhtml = path and _suffix(path) == ".xhtml"
            headers = {"Content-Type": "application/xhtml+xml"} if is_xhtml else {}
            response = HtmlResponse(url, body=body, headers=headers)
        saved = SavedSheets(read_sheet, response.encoding) if read_sheet else None
        return Input(name, response, saved=saved)

    def _place_of(self, path: Path) -> tuple[str, SheetReader]:
        """The URL of a saved page, and where its sheets may be."""
        if self.url and self.folder:
            folder, base = self.folder, self.url
        else:
            path = path.resolve()
            folder, base = path.parent, path.parent.as_uri()
        base = f"{base.removesuffix('/')}/"
        url = base + quote(os.fsencode(path.relative_to(folder).as_posix()))
        return url, partial(sheet_in_folder, folder, base)

    def _archived(self, content: Tape, name: str) -> Iterator[Input | None]:
        for number, (fields, page) in enumerate(Archive(content, self.crawler, self.max_size), 1):
            url = f" ({fields['url']})" if fields.get("url") else ""
            record = f"{name}, record {number}{url}"
            capture = {key: fields.get(header) for key, header in _CAPTURED.items()}
            if isinstance(page, Exception):
                yield Input(record, error=page)
            else:
                yield Input(record, page, capture=capture) if page else None


class _Interruptible:
    """Reads from a pipe, and raises `StoppedError` after SIGINT or SIGTERM.

    Scrapy's handlers only leave a note for the event loop, which does not run while a read waits.
    """

    def __init__(self, read: Callable[[], bytes]) -> None:
        self._read = read
        self._is_waiting = self._is_stopped = False
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(handler := signal.getsignal(number)):
                signal.signal(number, partial(self._stop, handler))

    def __call__(self) -> bytes:
        self._is_waiting = True
        try:
            if self._is_stopped:
                raise StoppedError
            return self._read()
        finally:
            self._is_waiting = False

    def _stop(self, handler: Callable[..., Any], *arguments: Any) -> None:
        self._is_stopped = True
        handler(*arguments)
        if self._is_waiting:
            raise StoppedError


def _is_input(path: Path) -> bool:
    is_named_so = _suffix(path) in SUFFIXES or path.name.lower().endswith(_REFUSED_ENDINGS)
    return is_named_so and not path.is_dir()


def _open(path: Path) -> IO[bytes]:
    if path.is_dir():
        raise InputError(f"folder has no {', '.join(SUFFIXES)} files")
    try:
        return path.open("rb")
    except FileNotFoundError as error:
        raise InputError(f"{error.strerror}. A URL starts with http:// or https://") from None


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
