"""Getting the sheets of a crawl's pages, each once."""

import logging
import re
from collections.abc import Iterable

from scrapy import exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import CancelledError
from twisted.internet.error import TimeoutError as TwistedTimeoutError
from w3lib.url import safe_url_string

from scrapy_biu.crawl.logs import count
from scrapy_biu.crawl.stylesheets.downloads import DownloadCache, redirect_target, request_for
from scrapy_biu.crawl.stylesheets.permissions import Permissions
from scrapy_biu.css.gathering import Gathering, decode
from scrapy_biu.css.limits import MAX_SHEET_SIZE
from scrapy_biu.scrapy_internals import download_quietly

logger = logging.getLogger(__name__)

CACHE_BYTES = 32 * 1024 * 1024
_AT_ONCE = 8  # downloads for one page
_HOSTS_NAMED = 10
_CSS_TYPES = ("text/css", "text/plain", "application/octet-stream", "")
_MARKUP = re.compile(rb"\s*+<(?!!--)")
# Scrapy 2.14 has no classes of its own for these, and raises Twisted's.
_TimedOut: type[Exception] = getattr(exceptions, "DownloadTimeoutError", TwistedTimeoutError)
_Cancelled: type[Exception] = getattr(exceptions, "DownloadCancelledError", CancelledError)

# A sheet's text, its bytes if the page must say their encoding, or None if it cannot be had.
_Fetched = str | bytes | None


class SheetFetcher:
    """Fetches linked style sheets through the crawler's downloader, and remembers them.

    Args:
        crawler: The running crawl.
        domains: Where sheets may come from, besides a page's own host and the spider's
            `allowed_domains`. Each includes its subdomains, and `"*"` allows any.
    """

    def __init__(self, crawler: Crawler, domains: Iterable[str] = ()) -> None:
        self._crawler = crawler
        self._permissions = Permissions(crawler, domains)
        self._cache = DownloadCache[_Fetched](CACHE_BYTES)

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
        if hosts := self._permissions.passed_over.most_common(_HOSTS_NAMED):
            logger.info(
                "Style sheets on other hosts were passed over: %s. "
                "To apply them, add their hosts to BIU_STYLESHEET_DOMAINS.",
                ", ".join(f"{host} ({times})" for host, times in hosts),
                extra={"spider": self._crawler.spider},
            )

    async def _sheet(self, written_url: str, page: Response) -> str | None:
        try:
            url = safe_url_string(written_url)  # the host is checked as Scrapy will read it
            allowed = self._permissions.host_allows(url, page.url)
        except ValueError:
            allowed = False
        # This comes before the cache, so that a page never gains from another page's rights.
        if not allowed:
            self._count("not_allowed")
            return None
        sheet = await self._cache.get(url, lambda: self._fetch(url, page))
        if isinstance(sheet, bytes):
            return sheet.decode(getattr(page, "encoding", "utf-8"), "replace")
        return sheet

    async def _fetch(self, url: str, page: Response) -> _Fetched:
        sheet: _Fetched = None
        try:
            request = request_for(url, page, self._crawler)
            if await self._permissions.robots_allow(request, page):
                outcome, sheet = _read(await download_quietly(self._crawler, request), url)
            else:
                outcome = "forbidden"
        except Exception as error:
            outcome = _outcome_of(error)
        self._count(outcome)
        logger.debug("Style sheet %s: %s", url, outcome, extra={"spider": self._crawler.spider})
        return sheet

    def _count(self, name: str) -> None:
        count(self._crawler, f"stylesheets/{name}")


def _read(response: Response, url: str) -> tuple[str, _Fetched]:
    """The stat that a response counts under, and its sheet."""
    if target := redirect_target(response, url):
        # As an import, the target has its host checked, is fetched once, cannot loop, and is what
        # its own imports are relative to.
        escaped = re.sub(r'["\\]', r"\\\g<0>", target)
        return "redirected", f'@import "{escaped}";'
    if not 200 <= response.status < 300:
        return "missing", None
    if len(response.body) > MAX_SHEET_SIZE:
        return "too_large", None
    content_type = (response.headers.get("Content-Type") or b"").decode("latin-1").lower()
    if content_type.partition(";")[0].strip() not in _CSS_TYPES or _MARKUP.match(response.body):
        return "not_css", None
    return "fetched", decode(response.body, content_type) or response.body


def _outcome_of(error: Exception) -> str:
    """The stat that a failed download counts under."""
    if isinstance(error, exceptions.IgnoreRequest):
        # With a cause, it comes from a body that grew too large as it was decompressed.
        return "too_large" if error.__cause__ else "forbidden"
    if isinstance(error, _Cancelled):
        return "too_large"
    return "timed_out" if isinstance(error, _TimedOut) else "failed"
