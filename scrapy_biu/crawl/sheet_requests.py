"""Requests on behalf of a page: which are allowed, what they carry, and a cache for them."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any, Generic, TypeVar
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from cachetools import LFUCache, LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.spidermiddlewares.referer import RefererMiddleware
from scrapy.utils.misc import load_object
from w3lib.url import safe_url_string

from scrapy_biu.crawl.workers import Lock
from scrapy_biu.css.limits import MAX_SHEET_SIZE
from scrapy_biu.css.links import sheet_url
from scrapy_biu.scrapy_internals import download_quietly, has_own_proxy

T = TypeVar("T")

_TIMEOUT = 15  # seconds
_HARMLESS_HEADERS = ("user-agent", "accept-language", "accept-encoding")
_MOST_COUNTED = 1000  # hosts that were passed over
_BYTES_PER_ENTRY = 500  # of a cache, besides its URL and its result

_ROBOTS_CACHE_BYTES = 8 * 1024 * 1024
_MOST_READ = 500 * 1024  # bytes of robots.txt, the least that RFC 9309 asks for
_MOST_REDIRECTS = 5
_PARSED_GROWTH = 10  # bytes in memory for each byte of the file


class DownloadCache(Generic[T]):
    """Keeps the results that were used last. All who ask for one URL at once share a download."""

    def __init__(self, max_bytes: int) -> None:
        self._done: LRUCache[str, tuple[T, int]] = LRUCache(max_bytes, lambda entry: entry[1])
        self._locks: WeakValueDictionary[str, Lock] = WeakValueDictionary()

    async def get(self, url: str, download: Callable[[], Awaitable[tuple[T, int]]]) -> T:
        """The result for the URL. If it is not known, `download` gives it, and its size."""
        if url not in self._done:
            async with self._locks.setdefault(url, Lock()):
                if url not in self._done:
                    result, size = await download()
                    size = min(size + len(url) + _BYTES_PER_ENTRY, int(self._done.maxsize))
                    self._done[url] = result, size
        return self._done[url][0]

    def pop_if(self, url: str, is_stale: Callable[[T], bool]) -> T | None:
        """Forget the URL's result if it is stale, and return it if so."""
        entry = self._done.get(url)
        return self._done.pop(url)[0] if entry and is_stale(entry[0]) else None


class Client:
    """Downloads for a page, through the crawler's downloader.

    Attributes:
        passed_over: How often each host was not allowed.
    """

    def __init__(self, crawler: Crawler, domains: Iterable[str]) -> None:
        self.passed_over: LFUCache[str, int] = LFUCache(_MOST_COUNTED)
        self._crawler = crawler
        self._settings = crawler.settings
        self._domains = list(domains)
        self._robots = DownloadCache[RobotParser | None](_ROBOTS_CACHE_BYTES)

    def allows_host(self, url: str, page: Response) -> bool:
        """Whether the URL is on the page's own host, in `allowed_domains` or in an extra domain."""
        parts = urlsplit(url)
        host = parts.hostname
        if parts.scheme not in ("http", "https") or not host:
            return False
        if host == urlsplit(page.url).hostname or "*" in self._domains:
            return True
        if _is_within(url, [*self._domains, *self._spider_domains()]):
            return True
        self.passed_over[host] = self.passed_over.get(host, 0) + 1
        return False

    async def get(self, url: str, page: Response) -> Response:
        """The response from an allowed host. Raises `IgnoreRequest` if robots.txt forbids it.

        Scrapy's own middleware is left only the robots.txt that it has read for the page. To
        another host, its request would carry the crawl's credentials. And outside `allowed_domains`
        the offsite filter would drop that request, after which everything counts as allowed.
        """
        settings, request = self._settings, self._request(url, page)
        if settings.getbool("ROBOTSTXT_OBEY") and not self._scrapy_has_robots(url, page):
            request.meta["dont_obey_robotstxt"] = True
            file = f"{origin(url)}/robots.txt"
            parser = await self._robots.get(file, lambda: self._fetch_robots(file, page))
            agent = settings["ROBOTSTXT_USER_AGENT"] or request.headers.get("User-Agent")
            if parser and not parser.allowed(request.url, agent or settings["USER_AGENT"] or ""):
                raise IgnoreRequest
        return await self._download(request)

    def is_temporary(self, response: Response) -> bool:
        """Whether the response's status is that of a temporary failure, such as 503."""
        return response.status in map(int, self._settings.getlist("RETRY_HTTP_CODES"))

    def _request(self, url: str, page: Response) -> Request:
        """A request that takes the page's route. Cookies and credentials go only to its origin."""
        settings = self._settings
        sent = page.request or Request(page.url)
        max_size = settings.getint("DOWNLOAD_MAXSIZE") or MAX_SHEET_SIZE
        meta: dict[str, Any] = {
            "biu": False,
            "allow_offsite": True,  # the caller has checked the host,
            "dont_redirect": True,  # and checks that of each redirect
            "download_maxsize": min(max_size, MAX_SHEET_SIZE),
            "download_timeout": min(settings.getfloat("DOWNLOAD_TIMEOUT") or _TIMEOUT, _TIMEOUT),
            "dont_retry": True,  # Scrapy 2.14 would log an error when it gives up
        }
        headers: dict[str, Any] = {}
        copied_meta = ["bindaddress"]
        copied_headers = ["User-Agent"]
        if origin(url) == origin(page.url) == origin(sent.url):
            copied_meta += ["cookiejar", "dont_merge_cookies"]
            copied_headers.append("Authorization")
            if not settings.getbool("COOKIES_ENABLED") or sent.meta.get("dont_merge_cookies"):
                copied_headers.append("Cookie")
        else:
            # A header of None is not sent, and keeps Scrapy's middlewares from filling it in.
            names = ["Authorization", "Cookie", *settings.getdict("DEFAULT_REQUEST_HEADERS")]
            private = (name for name in names if name.lower() not in _HARMLESS_HEADERS)
            headers = dict.fromkeys(map(str.title, private))
            meta["dont_merge_cookies"] = True
        if has_own_proxy(sent):
            copied_meta.append("proxy")
            copied_headers.append("Proxy-Authorization")
        meta |= {key: sent.meta[key] for key in copied_meta if key in sent.meta}
        headers |= {name: sent.headers[name] for name in copied_headers if sent.headers.get(name)}
        headers["Accept"] = "text/css,*/*;q=0.1"
        if settings.getbool("REFERER_ENABLED"):
            policy = RefererMiddleware(settings).policy(Response(page.url), sent)
            if policy.referrer(page.url, url):
                headers["Referer"] = f"{origin(page.url)}/"
        return Request(url, NO_CALLBACK, headers=headers, meta=meta)

    async def _download(self, request: Request) -> Response:
        """The response, after a second try if Scrapy's settings would give the failure one."""
        settings = self._settings
        if settings.getbool("RETRY_ENABLED") and settings.getint("RETRY_TIMES") > 0:
            with suppress(*map(load_object, settings.getlist("RETRY_EXCEPTIONS"))):
                response = await download_quietly(self._crawler, request.copy())
                if not self.is_temporary(response):
                    return response
        return await download_quietly(self._crawler, request)

    def _scrapy_has_robots(self, url: str, page: Response) -> bool:
        skipped = page.request and page.request.meta.get("dont_obey_robotstxt")
        domains = self._spider_domains()
        is_offsite = domains and not _is_within(url, domains)
        return origin(url) == origin(page.url) and not skipped and not is_offsite

    async def _fetch_robots(self, url: str, page: Response) -> tuple[RobotParser | None, int]:
        """A parsed robots.txt and its size. As in Scrapy, a missing one forbids nothing."""
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                request = self._request(url, page)
                request.meta["dont_obey_robotstxt"] = True
                response = await self._download(request)
                target = redirect_target(response, url)
                if target is None or not self.allows_host(target, page):
                    break
                url = target
            body = response.body[:_MOST_READ] if response.status == 200 else b""
            parser_class = load_object(self._settings["ROBOTSTXT_PARSER"])
            return parser_class.from_crawler(self._crawler, body), _PARSED_GROWTH * len(body)
        except Exception:
            return None, 0

    def _spider_domains(self) -> Iterable[str | None]:
        return getattr(self._crawler.spider, "allowed_domains", None) or ()


def origin(url: str) -> str:
    """The URL's scheme, host and port, without any user name and password."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def redirect_target(response: Response, url: str) -> str | None:
    """Where the response to a request for `url` redirects to, if it does."""
    location = response.headers.get("Location")
    if response.status not in (301, 302, 303, 307, 308) or not location:
        return None
    return sheet_url(url, safe_url_string(location))


def _is_within(url: str, domains: Iterable[str | None]) -> bool:
    dotted = f".{urlsplit(url).hostname}"
    return any(dotted.endswith(f".{domain.lower().lstrip('.')}") for domain in domains if domain)
