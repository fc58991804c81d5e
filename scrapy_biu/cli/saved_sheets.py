"""The style sheets that were saved beside a page."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from scrapy_biu.css.gathering import Gathering, decode
from scrapy_biu.css.limits import MAX_SHEET_SIZE


def saved_sheets(page: Path, urls: Iterable[str], encoding: str = "utf-8") -> dict[str, str]:
    """The CSS of those `file:` URLs that are in or below the page's folder, imports included.

    `encoding` is the page's, for a sheet that names none and is not UTF-8.
    """
    folder = page.resolve().parent
    gathering = Gathering(urls)
    while wanted := gathering.take(1):
        if body := _read(wanted[0], folder):
            gathering.add(wanted[0], decode(body) or body.decode(encoding, "replace"))
    return gathering.sheets


def _read(url: str, folder: Path) -> bytes | None:
    try:
        parts = urlsplit(url)
        if parts.scheme != "file" or parts.netloc:
            return None
        path = Path(url2pathname(parts.path)).resolve()  # this follows symbolic links
        if not path.is_relative_to(folder) or not path.is_file():
            return None
        return path.read_bytes() if path.stat().st_size <= MAX_SHEET_SIZE else None
    except (OSError, ValueError, RuntimeError):  # the last is for a loop of symbolic links
        return None
