"""What the crawl and the command share in gathering a page's sheets: order, limits, encodings."""

import re
from collections import deque
from collections.abc import Iterable

from w3lib.encoding import http_content_type_encoding, read_bom, resolve_encoding

from scrapy_biu.css import limits
from scrapy_biu.css.links import imported_urls

_CHARSET_RULE = re.compile(rb'@charset "([\w-]{1,40})";')


class Gathering:
    """The sheets of one page, as far as they are known, and the URLs that are still wanted."""

    def __init__(self, urls: Iterable[str]) -> None:
        self.sheets: dict[str, str] = {}
        self.over_limit = False  # a sheet was left out for the page's limits
        self._depths: dict[str, int] = {}
        self._wanted: deque[str] = deque()
        self._size = 0
        self._want(urls, 0)

    def take(self, count: int) -> list[str]:
        """The next URLs to read. None are left when the gathering is complete."""
        return [self._wanted.popleft() for _ in range(min(count, len(self._wanted)))]

    def add(self, url: str, css: str) -> None:
        """Keep a sheet, and queue the URLs of those that it imports."""
        self._size += len(css)
        if self._size > limits.MAX_TOTAL_SIZE:
            self.over_limit = True
            self._wanted.clear()
        else:
            self.sheets[url] = css
            self._want(imported_urls(css, url), self._depths[url] + 1)

    def _want(self, urls: Iterable[str], depth: int) -> None:
        for url in urls:
            if url in self._depths:
                continue
            if depth > limits.MAX_IMPORT_DEPTH or len(self._depths) >= limits.MAX_SHEETS:
                self.over_limit = True
                return
            self._depths[url] = depth
            self._wanted.append(url)


def decode(body: bytes, content_type: str = "") -> str | None:
    """A sheet's text by its byte order mark, its header or its `@charset`, else as UTF-8.

    `None` means that it names no encoding and is not UTF-8, so the page's encoding applies.
    """
    encoding, mark = read_bom(body)
    encoding = encoding or http_content_type_encoding(content_type)
    if not encoding and (rule := _CHARSET_RULE.match(body)):
        encoding = resolve_encoding(rule[1].decode())
        if encoding and encoding.startswith(("utf-16", "utf-32")):  # the rule was read as ASCII
            encoding = "utf-8"
    try:
        return body[len(mark or b"") :].decode(encoding, "replace") if encoding else body.decode()
    except (LookupError, ValueError):  # the name of a codec that is not for text, or no UTF-8
        return None
