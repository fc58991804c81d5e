"""Getting the sheets of a crawl's pages, each once."""

import logging
import math
import re
import sys
import time
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from scrapy import exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import CancelledError
from twisted.internet.error import TimeoutError as TwistedTimeoutError
from w3lib.url import safe_url_string

from scrapy_biu.completeness import why_incomplete
from scrapy_biu.crawl.logs import count, log
from scrapy_biu.crawl.sheet_requests import Client, DownloadCache, origin, redirect_target
from scrapy_biu.css.gathering import Gathering, decode
from scrapy_biu.css.limits import MAX_SHEET_SIZE
from scrapy_biu.sources import media_type

_CACHE_BYTES = 32 * 1024 * 1024
_AT_ONCE = 8  # downloads for one page
_HOSTS_NAMED = 10
_PAUSES = (2, 10, 60, 300)  # seconds until a sheet is asked for again, by its failures so far
_CSS_TYPES = ("text/css", "")
_VAGUE_TYPES = ("text/plain", "application/octet-stream")
_DOCTYPE = re.compile(rb"<!doctype\s", re.IGNORECASE)
_MARKUP = re.compile(rb"\s*+<(?!!--)")
# Scrapy 2.14 has no classes of its own for these, and raises Twisted's.
_TimedOut: type[Exception] = getattr(exceptions, "DownloadTimeoutError", TwistedTimeoutError)
_Cancelled: type[Exception] = getattr(exceptions, "DownloadCancelledError", CancelledError)
_FAILED = "Cannot fetch the style sheet %s (%s). Pages go without it until it is back."
_PASSED_OVER = (
    "Style sheets on other hosts were passed over: %s. "
    "To apply them, add their hosts to BIU_STYLESHEET_DOMAINS."
)


class _Fetched(NamedTuple):
    """What came of asking for a sheet."""

    outcome: str  # names its stat
    css: str | bytes | None = None  # bytes, if the page must say their encoding
    has_vague_type: bool = False
    failures: int = 0  # temporary ones, in a row
    expires: float = math.inf


class SheetFetcher:
    """Fetches linked style sheets, also from the given extra domains, and remembers them."""

    def __init__(self, crawler: Crawler, domains: Iterable[str]) -> None:
        self._crawler = crawler
        self._client = Client(crawler, domains)
        self._cache = DownloadCache[_Fetched](_CACHE_BYTES)

    async def sheets_for(self, page: Response, urls: Iterable[str]) -> dict[str, str]:
        """The CSS of a page's sheets and of their imports, by URL, as `parse` takes it.

        A sheet that cannot be had is left out and counted. It raises no error.
        """
        gathering = Gathering(urls)
        while batch := gathering.take(_AT_ONCE):
            started = [deferred_from_coro(self._sheet(url, page)) for url in batch]
            for url, coming in zip(batch, started, strict=True):
                if css := await maybe_deferred_to_future(coming):
                    gathering.add(url, css)
        if gathering.over_limit:
            self._count("over_limit")
        return gathering.sheets

    def close(self) -> None:
        """Log the hosts whose sheets were passed over most often, if any were."""
        if hosts := Counter(self._client.passed_over).most_common(_HOSTS_NAMED):
            named = ", ".join(f"{host} ({times})" for host, times in hosts)
            log(self._crawler, _PASSED_OVER, named, level=logging.INFO)

    async def _sheet(self, written_url: str, page: Response) -> str | None:
        try:
            url = safe_url_string(written_url)  # the host is checked as Scrapy will read it
            allowed = self._client.allows_host(url, page)
        except ValueError:
            allowed = False
        # This comes before the cache, so that a page never gains from another page's rights.
        if not allowed:
            self._count("not_allowed")
            return None
        stale = self._cache.pop_if(url, lambda sheet: sheet.expires < time.monotonic())
        failures = stale.failures if stale else 0
        sheet = await self._cache.get(url, lambda: self._fetch(url, page, failures))
        # Browsers take such a type only for a page in quirks mode, from its own origin.
        if sheet.has_vague_type and (
            _DOCTYPE.search(page.body, 0, 1024) or origin(url) != origin(page.url)
        ):
            self._count("not_css")
            return None
        if isinstance(sheet.css, bytes):
            return sheet.css.decode(getattr(page, "encoding", "utf-8"), "replace")
        return sheet.css

    async def _fetch(self, url: str, page: Response, failures: int) -> tuple[_Fetched, int]:
        """A sheet and its size, given how often it has failed in a row."""
        problem = None  # one that may pass
        try:
            response = await self._client.get(url, page)
            sheet = _read(response, url)
            if self._client.is_temporary(response):
                problem = f"status {response.status}"
        except Exception as error:
            sheet = _Fetched(_outcome_of(error))
        self._count(sheet.outcome)
        log(self._crawler, "Style sheet %s: %s", url, sheet.outcome, level=logging.DEBUG)
        if problem or sheet.outcome in ("timed_out", "failed"):
            if not failures:
                log(self._crawler, _FAILED, url, problem or sheet.outcome.replace("_", " "))
            pause = _PAUSES[min(failures, len(_PAUSES) - 1)]
            sheet = sheet._replace(failures=failures + 1, expires=time.monotonic() + pause)
        return sheet, sys.getsizeof(sheet.css)

    def _count(self, name: str) -> None:
        count(self._crawler, f"stylesheets/{name}")


def _read(response: Response, url: str) -> _Fetched:
    if target := redirect_target(response, url):
        # As an import, the target has its host checked, is fetched once, cannot loop, and is what
        # its own imports are relative to.
        escaped = re.sub(r'["\\]', r"\\\g<0>", target)
        return _Fetched("redirected", f'@import "{escaped}";')
    if not 200 <= response.status < 300:
        return _Fetched("missing")
    if len(response.body) > MAX_SHEET_SIZE:
        return _Fetched("too_large")
    if why_incomplete(response):  # the rule that shows something again may be in the lost part
        return _Fetched("failed")
    served_as = media_type(response.headers)
    if served_as not in (*_CSS_TYPES, *_VAGUE_TYPES) or _MARKUP.match(response.body):
        return _Fetched("not_css")
    content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
    css = decode(response.body, content_type) or response.body
    return _Fetched("fetched", css, served_as in _VAGUE_TYPES)


def _outcome_of(error: Exception) -> str:
    """The stat that a failed download counts under."""
    if isinstance(error, exceptions.IgnoreRequest):
        # With a cause, it comes from a body that grew too large as it was decompressed.
        return "too_large" if error.__cause__ else "forbidden"
    if isinstance(error, _Cancelled):
        return "too_large"
    return "timed_out" if isinstance(error, _TimedOut) else "failed"
