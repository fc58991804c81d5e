"""Pages as people save them: with their style sheets in a folder, or all in one MHTML file."""

import re
from collections.abc import Callable
from email import message_from_bytes
from email.message import Message
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from scrapy.http import HtmlResponse

from scrapy_biu.css.gathering import Gathering, decode
from scrapy_biu.css.limits import MAX_SHEET_SIZE
from scrapy_biu.css.links import linked_urls
from scrapy_biu.limits import ParseError
from scrapy_biu.sources import Document

SheetReader = Callable[[str], bytes | None]  # gives the sheet that was saved for a URL

# Lines of headers, up to the one that says MHTML.
MHTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:(?:[\w-]+:|[ \t])[^\r\n]*+(?>\r\n|\r|\n))*?"
    rb"content-type:\s*multipart/related",
    re.IGNORECASE,
)
# Mail and editors may add them, and MIME says to ignore them, which the email module does not.
_TRAILING_SPACES = re.compile(rb"(?<![ \t])[ \t]++(?=[\r\n])")


class SavedSheets(NamedTuple):
    """The style sheets that were saved with a page."""

    read: SheetReader
    encoding: str  # the page's, for a sheet that names none and is not UTF-8

    def sheets_for(self, page: Document, linked: bool) -> dict[str, str]:
        """The CSS by URL, imports included. Without `linked`, only that of the page itself."""
        urls = linked_urls(page.root, page.base_url, page.scripts_ran)
        # Chrome saves a page's own `<style>` elements as links to `cid:` URLs.
        gathering = Gathering(url for url in urls if linked or url.startswith("cid:"))
        while wanted := gathering.take(1):
            if (body := self.read(wanted[0])) and len(body) <= MAX_SHEET_SIZE:
                gathering.add(wanted[0], decode(body) or body.decode(self.encoding, "replace"))
        return gathering.sheets


def sheet_in_folder(folder: Path, folder_url: str, url: str) -> bytes | None:
    """The file that a URL stands for, if it is in or below the folder."""
    try:
        wanted, base = unquote(url.partition("?")[0]), unquote(folder_url)
        if not wanted.startswith(base):
            return None
        path = (folder / wanted.removeprefix(base)).resolve()  # this follows symbolic links
        if not path.is_relative_to(folder.resolve()) or not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(MAX_SHEET_SIZE + 1)
    except (OSError, ValueError, RuntimeError):  # the last is for a loop of symbolic links
        return None


def read_mhtml(data: bytes, url: str) -> tuple[HtmlResponse, SheetReader]:
    """The page in an MHTML file, and its sheets. `url` is for a page that names none."""
    message = message_from_bytes(_TRAILING_SPACES.sub(b"", data.removeprefix(b"\xef\xbb\xbf")))
    if message.defects:
        raise ParseError("the MHTML file is cut short or corrupt")
    parts = list(message.walk())
    pages = [part for part in parts if part.get_content_type().endswith(("/html", "/xhtml+xml"))]
    if not pages:
        raise ParseError("the MHTML file holds no HTML page")
    # The others are its frames.
    page = next(
        (p for p in pages if p.get("Content-ID", "") == message.get_param("start")), pages[0]
    )
    sheets = {_location(p): _content(p) for p in parts if p.get_content_type() == "text/css"}
    headers = {"Content-Type": str(page["Content-Type"])}
    location = _location(page)
    response = HtmlResponse(location if "://" in location else url, 200, headers, _content(page))
    return response, sheets.get


def _location(part: Message) -> str:
    return "".join(str(part.get("Content-Location", "")).split())  # a long one is folded


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
