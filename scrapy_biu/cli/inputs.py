"""From the command's arguments to the pages that they stand for, one at a time."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, cast

from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from w3lib.url import file_uri_to_path

from scrapy_biu.cli.tape import Tape
from scrapy_biu.cli.warc.members import GZIP_START, inflated, inflated_start
from scrapy_biu.limits import ParseError
from scrapy_biu.markup.text import strip_unseen
from scrapy_biu.sources import check_size

STANDARD_INPUT = "-"
SUFFIXES = (".html", ".htm", ".shtml", ".xhtml", ".warc")
_BLOCK_SIZE = 64 * 1024

Target = str | Path  # a URL or `STANDARD_INPUT`, or a file


class InputError(Exception):
    """What is wrong with an argument, in words for the user."""


@dataclass
class Input:
    """One page: what was read, or why nothing could be. With neither, it is a URL to fetch."""

    name: str  # for the user
    response: Response | None = None
    error: Exception | None = None
    file: Path | None = None  # if it is a saved page, whose sheets may be beside it
    progress: float | None = 1.0  # the share of its target that has been read, if that is known


def targets(arguments: list[str]) -> Iterator[Target]:
    """URLs and files. A folder stands for its pages and archives, or for itself if it has none."""
    for argument in arguments:
        is_file_url = argument.lower().startswith("file://")
        if argument == STANDARD_INPUT or ("://" in argument and not is_file_url):
            yield argument
            continue
        path = Path(file_uri_to_path(argument) if is_file_url else argument)
        found = path.rglob("*") if path.is_dir() else ()
        yield from sorted(f for f in found if _suffix(f) in SUFFIXES and not f.is_dir()) or [path]


class Inputs:
    """Reads targets. `url` is that of a page on standard input."""

    def __init__(self, crawler: Crawler, max_size: int, url: str | None) -> None:
        self._crawler = crawler
        self._max_size = max_size
        self._url = url

    def of(self, target: Target) -> Iterator[Input | None]:
        """The target's pages, and `None` for each record of an archive that is no page."""
        if isinstance(target, str) and target != STANDARD_INPUT:
            yield Input(target)
            return
        path = target if isinstance(target, Path) else None
        name = str(path or "standard input")
        try:
            with _open(path) if path else nullcontext(sys.stdin.buffer) as file:
                yield from self._read(file, name, path)
        except OSError as error:
            yield Input(name, error=InputError(error.strerror or str(error)))
        except (InputError, ParseError, EOFError, zlib.error) as error:
            yield Input(name, error=InputError(str(error)))

    def _read(self, file: IO[bytes], name: str, path: Path | None) -> Iterator[Input | None]:
        """A pipe has no name to go by, so the first bytes say what it holds."""
        tape = Tape(iter(partial(file.read, _BLOCK_SIZE), b""))
        is_gzip = bool(GZIP_START.match(tape.peek(3)))
        if (inflated_start(tape, 5) if is_gzip else tape.peek(5)) != b"WARC/":
            if not path or _suffix(path) != ".warc":
                yield Input(name, self._page(tape, is_gzip, path), file=path)
                return
            is_gzip = is_gzip or path.suffix.lower() == ".gz"  # its start is damaged
        size = path.stat().st_size if path else 0
        for page in self._archive(Tape(inflated(tape)) if is_gzip else tape, name):
            yield page and replace(page, progress=tape.position / size if size else None)

    def _page(self, tape: Tape, is_gzip: bool, path: Path | None) -> Response:
        file = gzip.GzipFile(fileobj=cast("IO[bytes]", tape), mode="rb") if is_gzip else tape
        body = b""
        while block := file.read(max(len(body), _BLOCK_SIZE)):
            body += block
            check_size(body, self._max_size)
        is_xhtml = path and _suffix(path) == ".xhtml"
        headers = {"Content-Type": "application/xhtml+xml"} if is_xhtml else {}
        url = path.resolve().as_uri() if path else self._url or ""
        return HtmlResponse(url, body=body, headers=headers)

    def _archive(self, tape: Tape, name: str) -> Iterator[Input | None]:
        # warcio is loaded only for those who read archives.
        from scrapy_biu.cli.warc.records import DamageError, records
        from scrapy_biu.cli.warc.responses import Responses

        responses = Responses(self._crawler, self._max_size)
        for record in records(tape, responses.is_wanted):
            url = f" ({strip_unseen(record.url)})" if record.url else ""
            page = Input(f"{name}, record {record.number}{url}")
            try:
                page.response = responses.page(record)
            except DamageError as error:
                page.error = InputError(f"damaged record: {error}")
            except Exception as error:
                page.error = error
            yield page if page.response or page.error else None


def _open(path: Path) -> IO[bytes]:
    if path.is_dir():
        raise InputError(f"folder has no {', '.join(SUFFIXES)} files")
    try:
        return path.open("rb")
    except FileNotFoundError as error:
        raise InputError(f"{error.strerror}. A URL starts with http:// or https://") from None


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
