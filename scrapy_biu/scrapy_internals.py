"""Every use of a part of Scrapy that it does not document, and a check that each is there."""

import inspect
import logging
import weakref
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple

import scrapy
from scrapy import Request, Selector
from scrapy.commands.parse import Command as ParseCommand
from scrapy.core.downloader import Downloader
from scrapy.core.scraper import Scraper, Slot
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.extensions.closespider import CloseSpider
from scrapy.extensions.feedexport import FeedExporter
from scrapy.http import Response, TextResponse
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.python.failure import Failure

logger = logging.getLogger(__name__)

FORBIDDEN_BY_ROBOTS = "Forbidden by robots.txt"  # only its message tells this `IgnoreRequest`
_PAGES_SINCE_ITEM = "pagecount_since_last_item"
_MIN_WAITING_BYTES = 50_000  # with Scrapy's defaults, about a hundred pages may wait

_ATTRIBUTES: list[tuple[Any, str]] = [
    (Scraper, "start_itemproc_async"),
    (Scraper, "call_spider_async"),
    (Slot, "MIN_RESPONSE_SIZE"),
    (Downloader, "fetch"),
    (RobotsTxtMiddleware, "robot_parser"),
    (TextResponse, "_cached_selector"),
    (TextResponse, "_cached_ubody"),
]
# Keys, messages and attributes of instances, each with the class whose methods use it.
_WORDS = [
    (ParseCommand, "_callback"),
    (HttpProxyMiddleware, "_scheme_proxy"),
    (CloseSpider, _PAGES_SINCE_ITEM),
    (CloseSpider, "itemcount"),
    (RobotsTxtMiddleware, FORBIDDEN_BY_ROBOTS),
    *((FeedExporter, name) for name in ("feeds", "exporters", "filters", "uri_template")),
]


def check_scrapy() -> None:
    """Raise `RuntimeError` if this Scrapy lacks an attribute that we use.

    Most crawls can do without one of the words, so that costs only a warning.
    """
    for owner, name in _ATTRIBUTES:
        if not hasattr(TextResponse("data:,") if owner is TextResponse else owner, name):
            raise RuntimeError(
                f"scrapy-biu cannot work with Scrapy {scrapy.__version__}, "
                f"whose {owner.__name__} has no {name}"
            )
    for owner, word in _WORDS:
        codes = (method.__code__ for method in filter(inspect.isfunction, vars(owner).values()))
        if not any(word in code.co_consts + code.co_names for code in codes):
            logger.warning("scrapy-biu expects %s to use %r", owner.__module__, word)


def cached_selector(response: Response) -> Selector | None:
    """The response's selector, if it has one yet. `response.selector` would parse the page."""
    return getattr(response, "_cached_selector", None)


def set_selector(response: TextResponse, selector: Selector) -> None:
    """Have `response.selector`, `css` and `xpath` use this selector."""
    response._cached_selector = selector


def set_text(response: TextResponse, text: str) -> None:
    """Tell a response what its body decodes to, which saves decoding it."""
    response._cached_ubody = text


def has_own_proxy(request: Request) -> bool:
    """Whether the project chose the request's proxy. Scrapy also takes one from the environment."""
    return "proxy" in request.meta and not request.meta.get("_scheme_proxy")


def limit_waiting_pages(crawler: Crawler) -> None:
    """Have Scrapy stop downloading while many pages wait for workers or sheets.

    It does so when the bodies that it holds are too large in all. But even a tiny page holds trees
    and tasks, so we raise the least that a response counts for. The pages that wait when a crawl
    closes still give items, so it gets no more than it wants.
    """
    wanted = crawler.settings.getint("CLOSESPIDER_ITEMCOUNT")
    share = crawler.settings.getint("SCRAPER_SLOT_MAX_ACTIVE_SIZE") // wanted if wanted > 0 else 0
    _engine(crawler).scraper.slot.MIN_RESPONSE_SIZE = max(_MIN_WAITING_BYTES, share)


def excuse_waiting_items(crawler: Crawler) -> None:
    """Keep `CLOSESPIDER_PAGECOUNT_NO_ITEM` from taking an item that waits for no item at all.

    An item that enters the pipelines resets the count of pages. If it is dropped, and no other has
    been scraped in the meantime, those pages count again.
    """
    counter = getattr(crawler.get_extension(CloseSpider), "counter", None)
    if counter is None:
        return
    scraper = _engine(crawler).scraper
    process_item = scraper.start_itemproc_async

    async def start_itemproc_async(item: Any, *, response: Response | Failure | None) -> None:
        pages, scraped = counter.pop(_PAGES_SINCE_ITEM, 0), counter["itemcount"]
        await process_item(item, response=response)
        if counter["itemcount"] == scraped:
            counter[_PAGES_SINCE_ITEM] += pages

    scraper.start_itemproc_async = start_itemproc_async


async def download_quietly(crawler: Crawler, request: Request) -> Response:
    """Send a request through the downloader and its middlewares.

    `engine.download_async` would announce the response as a page, and so use up the crawl's
    `CLOSESPIDER_PAGECOUNT`.
    """
    result: Request | Response = request
    while isinstance(result, Request):  # a middleware asks for another try
        result = await maybe_deferred_to_future(_engine(crawler).downloader.fetch(result))
    return result


class Origin(NamedTuple):
    """Where an item came from. Call `response` for the response, which may be gone."""

    response: Callable[[], Response | None] = lambda: None
    option: object = None  # its request's meta["biu"]
    in_parse_command: bool = False


_NOWHERE = Origin()
_origin = ContextVar("scrapy_biu.origin", default=_NOWHERE)


def current_origin() -> Origin:
    """The origin of the item that is now in the pipelines or an exporter."""
    return _origin.get()


def track_origins(crawler: Crawler) -> None:
    """Wrap two methods of the crawler's scraper, so that `current_origin` has an answer.

    Scrapy does not tell a pipeline which response an item came from. A context variable follows
    the item through any pipeline that waits or copies.
    """
    scraper = _engine(crawler).scraper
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


def _engine(crawler: Crawler) -> Any:
    return crawler.engine


class StrictRobotsTxtMiddleware(RobotsTxtMiddleware):
    """Of the requests that wait for robots.txt, Scrapy checks the first and lets the others by."""

    async def robot_parser(self, request: Request) -> Any:
        await super().robot_parser(request)
        return await super().robot_parser(request)


def obey_robots_strictly(crawler: Crawler) -> None:
    """Put that middleware in the place of Scrapy's, unless the project has made another choice."""
    middlewares = crawler.settings["DOWNLOADER_MIDDLEWARES"]
    path = "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware"
    if path not in middlewares and RobotsTxtMiddleware not in middlewares:
        priority = crawler.settings["DOWNLOADER_MIDDLEWARES_BASE"][path]
        middlewares.update({path: None, f"{__name__}.StrictRobotsTxtMiddleware": priority})
