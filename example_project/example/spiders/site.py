from collections.abc import AsyncIterator, Iterator
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor


class SiteSpider(Spider):
    """Yields an item for each page of one site: `scrapy crawl site -a url=https://example.com/`."""

    name = "site"
    links = LinkExtractor()

    def __init__(self, url: str = "", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("Name the site to crawl, as in: -a url=https://example.com/")
        self.url = url
        self.allowed_domains = [parts.hostname.removeprefix("www.")]

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.url)

    def parse(self, response: Response) -> Iterator[dict[str, str] | Request]:
        if not isinstance(response, HtmlResponse) or site_of(response.url) != site_of(self.url):
            return
        yield {"url": response.url}  # the pipeline adds "bius"
        for link in self.links.extract_links(response):
            if site_of(link.url) == site_of(self.url):
                yield Request(link.url.partition("#")[0])


def site_of(url: str) -> str:
    return urlsplit(url).netloc.lower().removeprefix("www.")
