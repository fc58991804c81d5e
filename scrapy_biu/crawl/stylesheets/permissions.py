"""Which sheets may be asked for: by their host, and by its robots.txt."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import load_object

from scrapy_biu.crawl.stylesheets.downloads import (
    DownloadCache,
    download,
    origin,
    redirect_target,
    request_for,
)

_MOST_COUNTED = 1000  # hosts
_CACHE_BYTES = 8 * 1024 * 1024
_MOST_READ = 500 * 1024  # bytes of robots.txt, the least that RFC 9309 asks for
_MOST_REDIRECTS = 5
_PARSED_BYTES_PER_BYTE = 10


class _RobotsFile(NamedTuple):
    parser: RobotParser | None = None
    size: int = 0


class Permissions:
    """Decides which URLs a page may have fetched.

    Attributes:
        passed_over: How often each host was not allowed.
    """

    def __init__(self, crawler: Crawler, domains: Iterable[str]) -> None:
        self._crawler = crawler
        self._domains = list(domains)
        self._files = DownloadCache[_RobotsFile](_CACHE_BYTES, lambda file: file.size)
        self.passed_over: Counter[str] = Counter()

    def host_allows(self, url: str, page_url: str) -> bool:
        """Whether the URL is on the page's own host, in `allowed_domains` or in an extra domain."""
        parts = urlsplit(url)
        host = parts.hostname
        if parts.scheme not in ("http", "https") or not host:
            return False
        if host == urlsplit(page_url).hostname or "*" in self._domains:
            return True
        if _is_within(url, [*self._domains, *self._spider_domains()]):
            return True
        self.passed_over[host] += 1
        if len(self.passed_over) > _MOST_COUNTED:
            self.passed_over = Counter(dict(self.passed_over.most_common(_MOST_COUNTED // 2)))
        return False

    async def robots_allow(self, request: Request, page: Response) -> bool:
        """Whether to send the request. One that is checked here is marked so, for Scrapy.

        Scrapy's own middleware is left only the file that it has read for the page. To another
        host, its request would carry the crawl's credentials. And outside `allowed_domains` the
        offsite filter would drop that request, after which everything counts as allowed.
        """
        settings = self._crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY") or self._scrapy_has_file(request.url, page):
            return True
        request.meta["dont_obey_robotstxt"] = True
        url = f"{origin(request.url)}/robots.txt"
        parser = (await self._files.get(url, lambda: self._fetch_file(url, page))).parser
        agent = settings["ROBOTSTXT_USER_AGENT"] or request.headers.get("User-Agent")
        return parser is None or parser.allowed(request.url, agent or settings["USER_AGENT"] or "")

    def _scrapy_has_file(self, url: str, page: Response) -> bool:
        skipped = page.request is not None and page.request.meta.get("dont_obey_robotstxt")
        domains = self._spider_domains()
        is_offsite = domains and not _is_within(url, domains)
        return origin(url) == origin(page.url) and not skipped and not is_offsite

    async def _fetch_file(self, url: str, page: Response) -> _RobotsFile:
        """A parsed robots.txt. As in Scrapy, a file that cannot be had forbids nothing."""
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                request = request_for(url, page, self._crawler)
                request.meta["dont_obey_robotstxt"] = True
                response = await download(request, self._crawler)
                target = redirect_target(response, url)
                if target is None or not self.host_allows(target, page.url):
                    break
                url = target
            body = response.body[:_MOST_READ] if response.status == 200 else b""
            parser_class = load_object(self._crawler.settings["ROBOTSTXT_PARSER"])
            parser = parser_class.from_crawler(self._crawler, body)
        except Exception:
            return _RobotsFile()
        return _RobotsFile(parser, _PARSED_BYTES_PER_BYTE * len(body))

    def _spider_domains(self) -> Iterable[str | None]:
        return getattr(self._crawler.spider, "allowed_domains", None) or ()


def _is_within(url: str, domains: Iterable[str | None]) -> bool:
    dotted = f".{urlsplit(url).hostname}"
    return any(dotted.endswith(f".{domain.lower().lstrip('.')}") for domain in domains if domain)
