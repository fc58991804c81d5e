"""The downloader middleware, which hands spiders the repaired page."""

import logging
import weakref
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.response import get_base_url

from scrapy_biu.completeness import watch_downloads
from scrapy_biu.crawl.logs import count, failed, report_failure
from scrapy_biu.crawl.rewriting import UnsafeRewriteError, rewritten
from scrapy_biu.crawl.selector import repaired_selector
from scrapy_biu.crawl.settings import enabled_config
from scrapy_biu.markup import sniff
from scrapy_biu.scrapy_internals import check_scrapy, set_selector
from scrapy_biu.sources import (
    check_size,
    did_scripts_run,
    is_served_as_html,
    is_xhtml,
    repaired_tree,
)

logger = logging.getLogger(__name__)

_REPAIR_IS_ON = (
    "Spiders get each page as a browser would repair it: tables gain a tbody, forms may change, "
    'and response.text is rewritten. Set BIU_NORMALIZE to "tree" to keep the text, to False to '
    "keep everything, or to True to drop this line. See docs/pitfalls.rst of scrapy-biu."
)


class NormalizeMiddleware:
    """Gives the selectors of each HTML response the tree that a browser would build.

    With `BIU_NORMALIZE = True` the body is also rewritten as that tree, where this loses nothing.
    With `"tree"` the body and the headers stay as they came. Nothing is deleted either way.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._config = enabled_config(crawler.settings)
        check_scrapy()
        watch_downloads(crawler)
        if crawler.settings["BIU_NORMALIZE"] is None:
            logger.info(_REPAIR_IS_ON)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        if not isinstance(response, TextResponse) or not _is_for_spider(request, response):
            return response
        try:
            option = request.meta.get("biu")
            normalize = self._config.normalize_for(option)
            if normalize and self._is_html(response):
                ran = did_scripts_run(response, request, self._config.scripts_ran_for(option))
                return self._repaired(response, ran, rewrite=normalize is True)
        except Exception as error:
            report_failure(self._crawler, response, error)
        return response

    def _is_html(self, response: TextResponse) -> bool:
        check_size(response.body, self._config.max_size)
        sniff.refuse_binary(response.text)
        if not (sniff.is_html(response.text) or sniff.wraps_html(response.text)):
            count(self._crawler, "unchanged/not_html")
            return False
        if is_xhtml(response, response.text):
            count(self._crawler, "unchanged/xhtml")
            return False
        return True

    def _repaired(self, original: TextResponse, scripts_ran: bool, rewrite: bool) -> TextResponse:
        selector = repaired_selector(original.text, get_base_url(original), scripts_ran)
        response = original
        if rewrite and (tree := selector.shared_tree):
            try:
                response = rewritten(original, tree.root, tree.markup)
            except UnsafeRewriteError as reason:
                count(self._crawler, f"unchanged/{reason}")
        selector.response = weakref.proxy(response)  # no cycle, so the tree goes with the response
        set_selector(response, selector)
        count(self._crawler, "normalized")
        return response


def _is_for_spider(request: Request, response: Response) -> bool:
    """Whether this is served as a whole page, is on its way to a callback, and is new to us."""
    return is_served_as_html(response) and not (
        request.callback is NO_CALLBACK  # robots.txt, files and images
        or request.method == "HEAD"
        or response.status in (206, 304)
        or not response.body
        or urlparse_cached(request).path == "/robots.txt"  # as SitemapSpider asks for it
        or repaired_tree(response)
        or response in failed
    )
