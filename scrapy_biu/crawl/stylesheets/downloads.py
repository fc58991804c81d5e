"""One request on behalf of a page: what it carries, and how it is sent."""

from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import maybe_deferred_to_future
from w3lib.url import safe_url_string

from scrapy_biu.crawl.stylesheets.hosts import origin, same_origin
from scrapy_biu.css.limits import MAX_SHEET_SIZE
from scrapy_biu.css.links import sheet_url

TIMEOUT = 15  # seconds
RETRIES = 1

_HARMLESS_HEADERS = ("user-agent", "accept-language", "accept-encoding")
_SESSION_META = ("cookiejar", "dont_merge_cookies")


def request_for(url: str, page: Response, crawler: Crawler) -> Request:
    """A request with the page's proxy. Cookies and credentials go only to the page's origin."""
    settings = crawler.settings
    sent = page.request or Request(page.url)
    max_size = settings.getint("DOWNLOAD_MAXSIZE") or MAX_SHEET_SIZE
    meta: dict[str, Any] = {
        "biu": False,
        "allow_offsite": True,  # the caller has checked the host,
        "dont_redirect": True,  # and checks that of each redirect
        "download_maxsize": min(max_size, MAX_SHEET_SIZE),
        "download_timeout": min(settings.getfloat("DOWNLOAD_TIMEOUT") or TIMEOUT, TIMEOUT),
        "max_retry_times": min(settings.getint("RETRY_TIMES"), RETRIES),
        "give_up_log_level": "DEBUG",  # a sheet that fails has its stat, and is no error
    }
    headers: dict[str, Any] = {}
    copied_meta: list[str] = []
    copied_headers = ["User-Agent"]
    if same_origin(url, page.url) and same_origin(url, sent.url):
        copied_meta += _SESSION_META
        copied_headers.append("Authorization")
        if not settings.getbool("COOKIES_ENABLED") or sent.meta.get("dont_merge_cookies"):
            copied_headers.append("Cookie")
    else:
        # A header of None is not sent, and keeps Scrapy's middlewares from filling it in.
        names = ["Authorization", "Cookie", *settings.getdict("DEFAULT_REQUEST_HEADERS")]
        headers = {name.title(): None for name in names if name.lower() not in _HARMLESS_HEADERS}
        meta["dont_merge_cookies"] = True
    if "proxy" in sent.meta and not sent.meta.get("_scheme_proxy"):  # the spider chose a proxy
        copied_meta += ["proxy", "_auth_proxy"]
        copied_headers.append("Proxy-Authorization")
    meta |= {key: sent.meta[key] for key in copied_meta if key in sent.meta}
    headers |= {name: sent.headers[name] for name in copied_headers if sent.headers.get(name)}
    headers |= {"Accept": "text/css,*/*;q=0.1", "Referer": f"{origin(page.url)}/"}
    return Request(url, NO_CALLBACK, headers=headers, meta=meta)


async def download(request: Request, crawler: Crawler) -> Response:
    """Send a request through the downloader and its middlewares.

    `engine.download_async` would announce the response as a page, and so use up the crawl's
    `CLOSESPIDER_PAGECOUNT`.
    """
    assert crawler.engine is not None
    result: Request | Response = request
    while isinstance(result, Request):  # a middleware asks for another try
        result = await maybe_deferred_to_future(crawler.engine.downloader.fetch(result))
    return result


def redirect_target(response: Response, url: str) -> str | None:
    """Where the response to a request for `url` redirects to, if it does."""
    location = response.headers.get("Location")
    if response.status not in (301, 302, 303, 307, 308) or not location:
        return None
    return sheet_url(url, safe_url_string(location))
