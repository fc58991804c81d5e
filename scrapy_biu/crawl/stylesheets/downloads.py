"""Requests on behalf of a page: what they carry, and a cache of what they gave."""

import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, TypeVar
from urllib.parse import urlsplit

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.spidermiddlewares.referer import RefererMiddleware
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from scrapy.utils.misc import load_object
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure
from w3lib.url import safe_url_string

from scrapy_biu.css.limits import MAX_SHEET_SIZE
from scrapy_biu.css.links import sheet_url
from scrapy_biu.scrapy_internals import download_quietly, has_own_proxy

T = TypeVar("T")

TIMEOUT = 15  # seconds

_BYTES_PER_ENTRY = 500
_HARMLESS_HEADERS = ("user-agent", "accept-language", "accept-encoding")
_SESSION_META = ("cookiejar", "dont_merge_cookies")


def request_for(url: str, page: Response, crawler: Crawler) -> Request:
    """A request that takes the page's route. Cookies and credentials go only to its origin."""
    settings = crawler.settings
    sent = page.request or Request(page.url)
    max_size = settings.getint("DOWNLOAD_MAXSIZE") or MAX_SHEET_SIZE
    meta: dict[str, Any] = {
        "biu": False,
        "allow_offsite": True,  # the caller has checked the host,
        "dont_redirect": True,  # and checks that of each redirect
        "download_maxsize": min(max_size, MAX_SHEET_SIZE),
        "download_timeout": min(settings.getfloat("DOWNLOAD_TIMEOUT") or TIMEOUT, TIMEOUT),
        "dont_retry": True,  # Scrapy 2.14 would log an error when it gives up
    }
    headers: dict[str, Any] = {}
    copied_meta = ["bindaddress"]
    copied_headers = ["User-Agent"]
    if origin(url) == origin(page.url) == origin(sent.url):
        copied_meta += _SESSION_META
        copied_headers.append("Authorization")
        if not settings.getbool("COOKIES_ENABLED") or sent.meta.get("dont_merge_cookies"):
            copied_headers.append("Cookie")
    else:
        # A header of None is not sent, and keeps Scrapy's middlewares from filling it in.
        names = ["Authorization", "Cookie", *settings.getdict("DEFAULT_REQUEST_HEADERS")]
        headers = {name.title(): None for name in names if name.lower() not in _HARMLESS_HEADERS}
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


async def download(request: Request, crawler: Crawler) -> Response:
    """The response, after a second try if Scrapy's settings would give the failure one."""
    settings = crawler.settings
    if settings.getbool("RETRY_ENABLED") and settings.getint("RETRY_TIMES") > 0:
        with suppress(*map(load_object, settings.getlist("RETRY_EXCEPTIONS"))):
            response = await download_quietly(crawler, request.copy())
            if not is_temporary(response, crawler):
                return response
    return await download_quietly(crawler, request)


def is_temporary(response: Response, crawler: Crawler) -> bool:
    """Whether the response's status is that of a temporary failure, such as 503."""
    return response.status in map(int, crawler.settings.getlist("RETRY_HTTP_CODES"))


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


class DownloadCache(Generic[T]):
    """Keeps the results that were used last. All who ask for one URL at once share a download."""

    def __init__(self, max_bytes: int, size_of: Callable[[T], int] = sys.getsizeof) -> None:
        self._size_of = size_of
        self._done: LRUCache[str, tuple[T, int]] = LRUCache(max_bytes, lambda entry: entry[1])
        self._waiting: dict[str, list[Deferred[T]]] = {}

    async def get(self, url: str, download: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """The result for the URL. `download` is called only if it is neither known nor coming."""
        if url in self._done:
            return self._done[url][0]
        waiter: Deferred[T] = Deferred()
        if url in self._waiting:
            self._waiting[url].append(waiter)
        else:
            self._waiting[url] = [waiter]
            deferred_from_coro(download()).addBoth(self._finish, url)
        return await maybe_deferred_to_future(waiter)

    def pop_if(self, url: str, is_stale: Callable[[T], bool]) -> T | None:
        """Forget the URL's result if it is stale, and return it if so."""
        entry = self._done.get(url)
        return self._done.pop(url)[0] if entry and is_stale(entry[0]) else None

    def _finish(self, result: T | Failure, url: str) -> None:
        if not isinstance(result, Failure):
            size = self._size_of(result) + len(url) + _BYTES_PER_ENTRY
            if size <= self._done.maxsize:
                self._done[url] = result, size
        for waiter in self._waiting.pop(url):
            waiter.callback(result)  # given a failure, this raises it in the waiter
