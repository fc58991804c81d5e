"""The downloader middleware, which hands spiders the repaired page."""

import weakref
from contextlib import suppress
from typing import Self

from scrapy import Request, Selector
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.response import get_base_url
from w3lib.encoding import read_bom

from scrapy_biu.crawl.failures import count, failed, report_failure
from scrapy_biu.crawl.settings import enabled_config
from scrapy_biu.markup import sniff
from scrapy_biu.markup.repair import parse_html
from scrapy_biu.markup.twins import SharedTree
from scrapy_biu.sources import check_size, is_xhtml, repaired_trees

_DIGEST_HEADERS = ("Content-MD5", "Content-Digest", "Repr-Digest", "Digest")


class NormalizeMiddleware:
    """Rewrites each HTML response as the tree that a browser would build. It deletes nothing."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._config = enabled_config(crawler.settings)
        if not self._config.normalize:
            raise NotConfigured

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        if not isinstance(response, HtmlResponse) or not _is_for_spider(request, response):
            return response
        try:
            check_size(response.body, self._config.max_size)
            sniff.refuse_binary(response.text)
            if not sniff.is_html(response.text) or is_xhtml(response, response.text):
                return response
            repaired = _repaired(response)
        except Exception as error:
            report_failure(self._crawler, response, error)
            return response
        count(self._crawler, "normalized")
        return repaired


def _is_for_spider(request: Request, response: Response) -> bool:
    """Whether this is a whole page on its way to a callback, and new to us."""
    return not (
        request.meta.get("biu") is False
        or request.callback is NO_CALLBACK  # robots.txt, files and images
        or request.method == "HEAD"
        or response.status in (206, 304)
        or not response.body
        or urlparse_cached(request).path == "/robots.txt"  # as SitemapSpider asks for it
        or response in repaired_trees
        or response in failed
    )


def _repaired(response: HtmlResponse) -> HtmlResponse:
    base_url = get_base_url(response)
    root = parse_html(response.text)
    tree = SharedTree(root, base_url)
    # Only broken markup can nest these, so the repaired markup would parse to another tree.
    text = None if root.select_one("form form, p > form, a a") else tree.markup
    body = response.body if text is None else _encoded(text, response)
    repaired = response.replace(body=body)
    if "Content-Length" in repaired.headers:
        repaired.headers["Content-Length"] = str(len(body))
    for name in _DIGEST_HEADERS:
        repaired.headers.pop(name, None)

    selector = Selector(root=tree.lxml_root, type="html")
    # Should Scrapy rename these caches, it will decode and parse the new body itself.
    with suppress(AttributeError):
        repaired._cached_ubody = text or response.text
    # Scrapy looks for <base> near the start only, and repair may have moved it across that line.
    if get_base_url(repaired) != base_url:
        repaired = response
    with suppress(AttributeError):
        repaired._cached_selector = selector
    selector.response = weakref.proxy(repaired)  # no cycle, so the tree goes with the response
    repaired_trees[repaired] = tree
    return repaired


def _encoded(text: str, original: HtmlResponse) -> bytes:
    """In the page's own encoding, which Scrapy also uses for the URLs and forms on it."""
    bom_encoding, bom = read_bom(original.body)
    encoding = bom_encoding or original.encoding
    if not text.isascii() and original.text.isascii():  # which need not declare an encoding
        text = text.encode("ascii", "xmlcharrefreplace").decode()
    return (bom or b"") + text.encode(encoding, "xmlcharrefreplace")
