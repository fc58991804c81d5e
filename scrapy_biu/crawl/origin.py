"""Which response an item came from.

Scrapy does not tell a pipeline, so two methods of the crawler's scraper are wrapped to put the
answer in a context variable, which follows the item through any pipeline that waits or copies.
"""

import weakref
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple

import scrapy
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure


class Origin(NamedTuple):
    """Where an item came from. Call `response` for the response, which may be gone."""

    response: Callable[[], Response | None] = lambda: None
    option: object = None  # its request's meta["biu"]
    in_parse_command: bool = False


_origin: ContextVar[Origin] = ContextVar("scrapy_biu.crawl.origin")
_NOWHERE = Origin()


def current_origin() -> Origin:
    """The origin of the item that is now in the pipelines or an exporter."""
    return _origin.get(_NOWHERE)


def track_origins(crawler: Crawler) -> None:
    """Wrap the crawler's scraper, so that `current_origin` has an answer."""
    assert crawler.engine is not None
    scraper: Any = crawler.engine.scraper
    for name in ("start_itemproc_async", "call_spider_async"):
        if not hasattr(scraper, name):
            raise RuntimeError(
                f"scrapy-biu cannot work with Scrapy {scrapy.__version__}, "
                f"whose scraper has no {name}()"
            )
    process_item, call_spider = scraper.start_itemproc_async, scraper.call_spider_async

    async def start_itemproc_async(item: Any, *, response: Response | Failure | None) -> None:
        token = _origin.set(_origin_of(response))
        try:
            await process_item(item, response=response)
        finally:
            _origin.reset(token)

    async def call_spider_async(result: Response | Failure, request: Request) -> Any:
        # `scrapy parse` starts the pipelines from its callback, and lets go of the response.
        if not isinstance(result, Response) or "_callback" not in request.meta:
            return await call_spider(result, request)
        token = _origin.set(Origin(lambda: result, request.meta.get("biu"), in_parse_command=True))
        try:
            return await call_spider(result, request)
        finally:
            _origin.reset(token)

    scraper.start_itemproc_async = start_itemproc_async
    scraper.call_spider_async = call_spider_async


def _origin_of(source: Response | Failure | None) -> Origin:
    request = getattr(source, "request", None)
    option = request.meta.get("biu") if request else None
    response = getattr(source.value, "response", None) if isinstance(source, Failure) else source
    if not isinstance(response, Response):
        return Origin(option=option)
    # Weak, since a timer or connection that a pipeline starts keeps a copy of the context.
    return Origin(weakref.ref(response), option)
