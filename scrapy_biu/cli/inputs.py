"""From the command's arguments to responses."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from w3lib.url import file_uri_to_path

from scrapy_biu.sources import check_size

SUFFIXES = (".html", ".htm", ".shtml", ".xhtml")


class InputError(Exception):
    """What is wrong with an argument, in words for the user."""


def targets(arguments: list[str]) -> Iterator[str | Path]:
    """URLs and files. A folder stands for its pages, or for itself if it has none."""
    for argument in arguments:
        is_file_url = argument.lower().startswith("file://")
        if "://" in argument and not is_file_url:
            yield argument
            continue
        path = Path(file_uri_to_path(argument) if is_file_url else argument)
        found = path.rglob("*") if path.is_dir() else ()
        yield from sorted(f for f in found if _suffix(f) in SUFFIXES and not f.is_dir()) or [path]


async def response_for(target: str | Path, crawler: Crawler, max_size: int) -> Response:
    if isinstance(target, Path):
        return _read(target, max_size)
    assert crawler.engine is not None
    # The page is repaired when it is parsed, so the middleware need not.
    response = await crawler.engine.download_async(Request(target, meta={"biu": False}))
    if not 200 <= response.status < 300:
        raise InputError(f"the server answered {response.status}")
    return response


def _read(path: Path, max_size: int) -> Response:
    if path.is_dir():
        raise InputError(f"folder has no {', '.join(SUFFIXES)} files")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            body = b""
            while block := file.read(max(len(body), 1 << 20)):
                body += block
                check_size(body, max_size)
    except FileNotFoundError as error:
        raise InputError(f"{error.strerror}. A URL starts with http:// or https://") from None
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    headers = {"Content-Type": "application/xhtml+xml"} if _suffix(path) == ".xhtml" else {}
    return HtmlResponse(path.resolve().as_uri(), body=body, headers=headers)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
