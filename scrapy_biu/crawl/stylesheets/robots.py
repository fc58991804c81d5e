"""robots.txt, for the hosts where Scrapy's own middleware will not do.

Its request for the file would carry the crawl's credentials to another host. And for a host outside
`allowed_domains` the offsite filter drops that request, after which everything counts as allowed.
"""

from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import load_object

from scrapy_biu.crawl.stylesheets.cache import DownloadCache
from scrapy_biu.crawl.stylesheets.downloads import download, redirect_target, request_for
from scrapy_biu.crawl.stylesheets.hosts import Hosts, origin, same_origin

_CACHE_BYTES = 8 * 1024 * 1024
_MOST_READ = 500 * 1024  # bytes, the least that RFC 9309 asks for
_MOST_REDIRECTS = 5
_PARSED_BYTES_PER_BYTE = 10


class _RobotsFile(NamedTuple):
    parser: RobotParser | None = None
    size: int = 0


class Robots:
    """Decides whether robots.txt lets a sheet be fetched."""

    def __init__(self, crawler: Crawler, hosts: Hosts) -> None:
        self._crawler = crawler
        self._hosts = hosts
        self._files = DownloadCache[_RobotsFile](_CACHE_BYTES, lambda file: file.size)

    async def allow(self, request: Request, page: Response) -> bool:
        """Whether to send the request. One that is checked here is marked so, for Scrapy."""
        settings = self._crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY") or self._scrapy_has_file(request.url, page):
            return True
        request.meta["dont_obey_robotstxt"] = True
        url = f"{origin(request.url)}/robots.txt"
        parser = (await self._files.get(url, lambda: self._fetch(url, page))).parser
        agent = settings["ROBOTSTXT_USER_AGENT"] or request.headers.get("User-Agent")
        return parser is None or parser.allowed(request.url, agent or settings["USER_AGENT"] or "")

    def _scrapy_has_file(self, url: str, page: Response) -> bool:
        """Whether Scrapy's middleware read this host's file for the page."""
        skipped = page.request is not None and page.request.meta.get("dont_obey_robotstxt")
        return same_origin(url, page.url) and not skipped and not self._hosts.is_offsite(url)

    async def _fetch(self, url: str, page: Response) -> _RobotsFile:
        """As in Scrapy, a file that cannot be had forbids nothing."""
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                request = request_for(url, page, self._crawler)
                request.meta["dont_obey_robotstxt"] = True
                response = await download(request, self._crawler)
                target = redirect_target(response, url)
                if target is None or not self._hosts.allow(target, page.url):
                    break
                url = target
            body = response.body[:_MOST_READ] if response.status == 200 else b""
            parser_class = load_object(self._crawler.settings["ROBOTSTXT_PARSER"])
            parser = parser_class.from_crawler(self._crawler, body)
        except Exception:
            return _RobotsFile()
        return _RobotsFile(parser, _PARSED_BYTES_PER_BYTE * len(body))
