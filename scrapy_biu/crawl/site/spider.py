"""The spider behind `scrapy biu --crawl`."""

import math
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider, IgnoreRequest, StopDownload
from scrapy.http import Headers, Response, TextResponse
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure
from w3lib.url import canonicalize_url

from scrapy_biu.completeness import check_whole, watch_downloads
from scrapy_biu.crawl.logs import cause, count
from scrapy_biu.crawl.segmenter import tracker_of
from scrapy_biu.crawl.settings import read_config
from scrapy_biu.crawl.site import responses
from scrapy_biu.crawl.site.scope import Patterns, Scope, clean_url, folder_of, is_other_file
from scrapy_biu.crawl.tasks import digest
from scrapy_biu.crawl.tracking import NOT_FOUND, Tracker, job_state
from scrapy_biu.limits import ParseError
from scrapy_biu.scrapy_internals import FORBIDDEN_BY_ROBOTS, obey_robots_strictly
from scrapy_biu.sources import why_no_page

DEFAULT_LIMIT = 5_000
REQUESTS_PER_PAGE = 10
MAX_SITEMAPS = 100
_KNOWN_AT_ONCE = 1000

# A project's own settings win over these.
_DEFAULTS = {
    "USER_AGENT": "scrapy-biu (Scrapy; +https://scrapy.org)",
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 0.5,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 2,
    "CONCURRENT_REQUESTS": 8,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "COOKIES_ENABLED": False,  # Scrapy would fetch the public suffix list from another host
    "DOWNLOAD_MAXSIZE": responses.MAX_SITEMAP_SIZE,
    "DOWNLOAD_TIMEOUT": 60,
    "METAREFRESH_MAXDELAY": 10,  # a page that moves on later than that is meant to be read
    "REDIRECT_MAX_TIMES": 10,
    # Breadth first, so that the pages near the start come before those of an endless calendar.
    "SCHEDULER_DISK_QUEUE": "scrapy.squeues.PickleFifoDiskQueue",
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
}


@dataclass
class Progress:
    """How far a crawl is. `JOBDIR` keeps it from one run to the next."""

    pages: int = 0
    requests: int = 1  # that for robots.txt is not seen here
    outcomes: Counter[str] = field(default_factory=Counter)  # of the URLs that gave no page
    limits_reached: set[str] = field(default_factory=set)
    scraped: set[bytes] = field(default_factory=set)  # digests of URLs, as are the next two
    other_files: set[bytes] = field(default_factory=set)
    sitemaps: set[bytes] = field(default_factory=set)
    waiting: list[tuple[str, str]] = field(default_factory=list)  # URL and folder


class SiteSpider(Spider):
    """Calls `parse` for each page at or below the folder of a start URL. See docs/site.rst.

    It follows links and sitemaps, obeys robots.txt and throttles itself. A subclass needs a `name`.
    Each of the attributes may also be a spider argument.

    Attributes:
        url: Where to start, in place of `start_urls`.
        include: Regular expressions. If there are any, they choose among the site's URLs, in place
            of the folder.
        exclude: Regular expressions for URLs not to ask for.
        limit: The most pages to give to `parse`. Ten times as many may be asked for.
    """

    url: str | None = None
    include: Patterns = ()
    exclude: Patterns = ()
    limit: int = DEFAULT_LIMIT

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.setdict(_DEFAULTS, priority="addon")
        settings.set("ROBOTSTXT_OBEY", True, priority="spider")
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider._read_arguments()
        obey_robots_strictly(crawler)
        watch_downloads(crawler)
        crawler.signals.connect(spider._count_request, signals.request_scheduled)
        crawler.signals.connect(spider._check_redirect, signals.request_scheduled)
        crawler.signals.connect(spider._uncount, signals.request_dropped)
        crawler.signals.connect(spider._stop_other_file, signals.headers_received)
        crawler.signals.connect(spider._note_scraped, signals.item_scraped)
        crawler.signals.connect(spider._ask_for_the_rest, signals.spider_idle)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        if self._tracker:
            self._tracker.removes_duplicates = True
        for url in self.start_urls:
            yield self._page_request(url, None, biu_share=math.inf)

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """Yields a page's items: by default one with its `url`, which the add-on fills."""
        yield {"url": response.url}

    def _read_arguments(self) -> None:
        given = [self.url] if self.url else self.start_urls
        if not given:
            raise ValueError("Name the site to crawl, as in: -a url=https://example.com/")
        self.start_urls = list(map(_start_url, given))
        if not str(self.limit).isdecimal() or not int(self.limit):
            raise ValueError(f"the limit must be a number above 0, not {self.limit}")
        self.limit = int(self.limit)
        self._scope = Scope(self.include, self.exclude)

    @cached_property
    def _progress(self) -> Progress:
        progress = Progress()
        # The job stores plain data, which a later release can load whatever its classes are.
        progress.__dict__ = job_state(self.crawler, "biu_site", vars(progress))
        return progress

    @cached_property
    def _max_size(self) -> int:
        return read_config(self.settings).max_size

    @cached_property
    def _tracker(self) -> Tracker | None:
        return tracker_of(self.crawler)

    # Pages

    def _page_request(self, url: str, folder: str | None, **meta: Any) -> Request:
        """A request for a page. A start URL has no folder yet, since it may be redirected.

        The folder goes with each request, so a resumed job or another machine knows it too.
        """
        meta |= {"biu_folder": folder, "biu_page": True, "download_maxsize": self._max_size}
        request = Request(url, self._on_page, errback=self._on_failure, meta=meta)
        # A page that the history knows goes first, and does not count towards the limit.
        if self._tracker and self._tracker.history.knows(url):
            request.priority = 1
            request.meta.pop("biu_share", None)
        return request

    async def _on_page(self, response: Response) -> AsyncIterator[Any]:
        try:
            if not responses.may_be_page(response.headers) or why_no_page(response, self._max_size):
                self._report(response, "other_file", "it is not an HTML page")
                return
            check_whole(response)
        except ParseError as error:
            self._report(response, "failed", cause(error))
            return
        assert isinstance(response, TextResponse)
        folder = _folder(response)
        self._scope.add(folder)
        canonical = responses.canonical_url(response)
        for request in self._follow(filter(None, [canonical, *responses.links(response)]), folder):
            yield request
        if _is_start(response):
            for request in self._follow_sitemaps(responses.usual_sitemaps(folder), folder):
                yield request
        if responses.is_noindex(response):
            self._report(response, "noindex", "it is marked noindex")
            if self._tracker:
                self._tracker.remove_noindex(response)
        elif not (self._is_behind(response, canonical) and self._put_off(response)):
            async for output in self._outputs(response):
                yield output

    async def _outputs(self, response: Response) -> AsyncIterator[Any]:
        """What `parse` makes of a page, whichever kind of callback it is."""
        self._count_page()
        outputs = await ensure_awaitable(iterate_spider_output(self.parse(response)))
        async for output in as_async_generator(outputs):
            yield output

    def _count_page(self) -> None:
        """Count one more page, or close the spider if that would be over the limit."""
        if self._progress.pages >= self.limit:
            self._reach_limit(f"{self.limit:,} pages")
            raise CloseSpider("limit")
        self._progress.pages += 1

    def _follow(self, urls: Iterable[str], folder: str, share: float = 1) -> Iterator[Request]:
        """Requests for the URLs in scope, until that share of the allowed requests is used."""
        for url in filter(self._scope.has_page, urls):
            if not self._may_ask(share):
                return
            if not is_other_file(url):
                yield self._page_request(url, folder, biu_share=share)
            elif _is_new(digest(url), self._progress.other_files):
                self._report(self._page_request(url, folder), "other_file", "it is not a page")

    # A page that names another as canonical lets that one go first, in case they are the same.

    def _is_behind(self, response: Response, canonical: str | None) -> bool:
        if not canonical or canonical == response.url:
            return False
        return self._scope.has_page(canonical) and digest(canonical) not in self._progress.scraped

    def _put_off(self, response: Response) -> bool:
        """Have a page wait until all others are done, unless it has. Returns whether it waits."""
        if "biu_has_waited" in response.meta:
            return False
        self._progress.waiting.append((response.url, _folder(response)))
        return True

    def _note_scraped(self, response: Response | Failure | None) -> None:
        if isinstance(response, Response):
            self._progress.scraped.add(digest(response.url))

    def _ask_for_the_rest(self) -> None:
        """Ask for the history's pages that no link has led to, and then for those that wait.

        Those are fetched again, since holding them would fill memory.
        """
        requests = [  # each as its own folder, so that the scope stays as it is
            self._page_request(url, f"{url.partition('?')[0]}/")
            for url in islice(self._known_urls, _KNOWN_AT_ONCE)
        ]
        if not requests:
            for url, folder in self._progress.waiting:
                request = self._page_request(url, folder, biu_has_waited=True)
                requests.append(request.replace(dont_filter=True))
            self._progress.waiting.clear()
        assert self.crawler.engine is not None
        for request in requests:
            self.crawler.engine.crawl(request)
        if requests:
            raise DontCloseSpider

    @cached_property
    def _known_urls(self) -> Iterator[str]:
        given = Scope(self.include, self.exclude)  # for a start URL that is itself gone
        for url in self.start_urls:
            given.add(url)
        urls = self._tracker.history.unvisited() if self._tracker else ()
        return (url for url in urls if self._scope.has_page(url) or given.has_page(url))

    # Sitemaps

    def _follow_sitemaps(self, urls: Iterable[str], folder: str) -> Iterator[Request]:
        """Each folder reads the sitemaps for itself, since start URLs answer in any order."""
        seen = self._progress.sitemaps
        for url in filter(self._scope.has_file, urls):
            if len(seen) >= MAX_SITEMAPS * len(self.start_urls):
                self._reach_limit(f"{MAX_SITEMAPS} sitemaps")
                return
            if _is_new(digest(folder, url), seen):
                meta = {"biu_folder": folder, "biu_share": 1, "biu": False}
                yield Request(
                    url, self._on_sitemap, errback=self._on_failure, meta=meta, dont_filter=True
                )

    def _on_sitemap(self, response: Response) -> Iterator[Request]:
        folder = response.meta["biu_folder"]
        self._scope.add(folder)
        urls, are_sitemaps = responses.listed_urls(response)
        if are_sitemaps:
            return self._follow_sitemaps(urls, folder)
        return self._follow(urls, folder, share=0.5)  # however long it is, links are followed too

    # Requests

    def _may_ask(self, share: float) -> bool:
        """Whether less than this share of the allowed requests is used."""
        most = share * REQUESTS_PER_PAGE * self.limit
        if self._progress.requests >= most:
            purpose = " for the pages in sitemaps" if share < 1 else ""
            self._reach_limit(f"{most:,.0f} requests{purpose}")
        return self._progress.requests < most

    def _count_request(self, request: Request) -> None:
        if _is_counted(request):
            if not self._may_ask(request.meta["biu_share"]):
                raise IgnoreRequest
            self._progress.requests += 1

    def _uncount(self, request: Request) -> None:
        """The scheduler drops a request that it has had before, right after it was counted."""
        self._progress.requests -= _is_counted(request)

    def _check_redirect(self, request: Request) -> None:
        """Keep a redirect within the scope, unless it leads on from a start URL."""
        meta = request.meta
        if "biu_folder" not in meta or meta.get("redirect_times") == meta.get("biu_checked"):
            return  # not ours, not redirected, or only tried again
        url = clean_url(request.url) or ""
        if not _is_start(request):
            self._scope.add(meta["biu_folder"])
            if not (self._scope.has_page if "biu_page" in meta else self._scope.has_file)(url):
                self._report(request, "redirected_away", f"it redirects to {request.url}")
                raise IgnoreRequest
        # The filter of duplicates would end a loop in silence. This way Scrapy reports it.
        is_loop = canonicalize_url(url) in map(canonicalize_url, meta["redirect_urls"])
        if url != request.url and not is_loop:
            assert self.crawler.engine is not None
            self.crawler.engine.crawl(request.replace(url=url))
            raise IgnoreRequest
        request.dont_filter = is_loop or "biu_page" not in meta
        meta["biu_checked"] = meta.get("redirect_times")

    def _stop_other_file(self, headers: Headers, request: Request) -> None:
        if "biu_page" in request.meta and not responses.may_be_page(headers):
            raise StopDownload(fail=False)  # a redirect or a retry still goes ahead

    def _on_failure(self, failure: Any) -> None:
        error, request = failure.value, failure.request
        if isinstance(error, HttpError):
            status = error.response.status
            is_removal = self._tracker and self._tracker.is_removal(error.response)
            if not is_removal or _is_start(request):
                reason = f"the server answered {status}"
                self._report(request, "failed", reason, is_dead_link=status in NOT_FOUND)
        elif str(error) == FORBIDDEN_BY_ROBOTS:
            self._report(request, "forbidden", "robots.txt forbids it")
        else:
            self._report(request, "failed", cause(error))

    # Reports

    def _report(
        self, source: Request | Response, outcome: str, reason: str, is_dead_link: bool = False
    ) -> None:
        """Count and log a URL that gives no page. A sitemap that is missing is no news."""
        if "biu_page" not in source.meta:
            return
        self._progress.outcomes[outcome] += 1
        count(self.crawler, f"site/{outcome}")
        url = source.meta.get("redirect_urls", [source.url])[0]
        was_read = outcome in ("noindex", "duplicate")
        if self._tracker and not was_read:
            is_expected = _is_start(source) or self._tracker.history.knows(url)
            if is_expected or (outcome == "failed" and not is_dead_link):
                self._tracker.note_failure(url, reason)
        self._tell(url, outcome, reason, _is_start(source) and not was_read)

    def _tell(self, url: str, outcome: str, reason: str, is_failed_start: bool) -> None:
        log = self.logger.error if is_failed_start else self.logger.info
        log("Skipped %s: %s", url, reason)

    def _reach_limit(self, what: str) -> None:
        if _is_new(what, self._progress.limits_reached):
            self.logger.warning("Reached the limit of %s, so pages are missing", what)


def _start_url(url: str) -> str:
    if cleaned := clean_url(url):
        return cleaned
    raise ValueError(f"a crawl starts at a URL such as https://example.com/, not at {url!r}")


def _folder(response: Response) -> str:
    return response.meta["biu_folder"] or folder_of(response.url)


def _is_start(source: Request | Response) -> bool:
    return source.meta["biu_folder"] is None


def _is_counted(request: Request) -> bool:
    """Whether it counts towards the limit. Its redirects and retries do not."""
    meta = request.meta
    return "biu_share" in meta and "redirect_times" not in meta and "retry_times" not in meta


def _is_new(key: Any, seen: set[Any]) -> bool:
    """Add a key to a set, and return whether it was missing."""
    is_new = key not in seen
    seen.add(key)
    return is_new
