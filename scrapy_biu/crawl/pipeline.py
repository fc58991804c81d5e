"""The item pipeline, which gives each item the units of its page."""

import copy
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self
from weakref import WeakKeyDictionary

from itemadapter import ItemAdapter, is_item
from scrapy import Item
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future

from scrapy_biu.completeness import watch_downloads
from scrapy_biu.crawl.attached import AttachedValues
from scrapy_biu.crawl.change_feeds import FeedWatch
from scrapy_biu.crawl.feeds import check_feeds
from scrapy_biu.crawl.logs import count, failed, log, report_failure, shorten_item
from scrapy_biu.crawl.segmenter import Segmenter
from scrapy_biu.crawl.settings import enabled_config
from scrapy_biu.crawl.tasks import Packed, Result, packed_values
from scrapy_biu.crawl.tracking import UNCHANGED
from scrapy_biu.crawl.workers import Lock
from scrapy_biu.scrapy_internals import (
    Origin,
    check_scrapy,
    current_origin,
    excuse_waiting_items,
    limit_waiting_pages,
    track_origins,
)
from scrapy_biu.sources import why_no_page

_ITEM_LOGGER = logging.getLogger("scrapy.core.scraper")

# Warn once a page's units are on this many items, or their copies take this many bytes.
_MANY_ITEMS = 20
_MANY_BYTES = 1_000_000
_REPEATED = (
    "Many items come from %s, and each carries all of that page's units. "
    'Set BIU_ATTACH = "first" to give them to the first item alone.'
)
_UNDECLARED = "%s has no field for scrapy-biu to fill. Add to the class: %s"


@dataclass
class _Share:
    """What the items of one response share, so that it is segmented once."""

    packed: Packed = field(default_factory=Packed)
    items: int = 0  # that have had their values
    why_dropped: str | None = None
    turn: Lock = field(default_factory=Lock)  # keeps waiting items in order


class BiuPipeline:
    """Attaches to each item the units of the response whose callback yielded it.

    `Addon` sets it up, and the `BIU_` settings say what it attaches. A page that cannot be parsed
    gives its items `None`, with a warning and a stat.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._config = config = enabled_config(crawler.settings)
        check_scrapy()
        check_feeds(crawler)
        watch_downloads(crawler)
        self._fields = config.item_fields
        self._waits = config.workers or config.linked_sheets
        self._segmenter = Segmenter(crawler, config)
        self._watch = self._segmenter.tracker and FeedWatch(crawler, self._segmenter.tracker)
        self._shares: WeakKeyDictionary[Response, _Share] = WeakKeyDictionary()
        self._page_order = Lock()
        self._attached = AttachedValues()
        self._warned: set[object] = set()
        self._brief_items = partial(shorten_item, self._fields)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        track_origins(self._crawler)
        if self._waits:
            limit_waiting_pages(self._crawler)
            excuse_waiting_items(self._crawler)
        _ITEM_LOGGER.addFilter(self._brief_items)

    def close_spider(self) -> None:
        _ITEM_LOGGER.removeFilter(self._brief_items)
        self._segmenter.close()

    def process_item(self, item: Any) -> Any:
        """Returns the item, or with workers or linked sheets, an awaitable that gives it."""
        origin = current_origin()
        if origin.option is False or not is_item(item):
            return item
        names = self._fields_to_fill(item)
        if not (names or self._config.deduplicate or self._config.history):
            return item
        response = origin.response()
        if response is None:
            return self._fill(item, names, {}, origin)
        share = self._shares.setdefault(response, _Share())
        if self._waits:
            return self._process_later(item, names, response, origin)
        try:
            if self._is_to_segment(response):
                task = self._segmenter.task(response, origin.option)
                self._store(response, packed_values(task))
        except Exception as error:
            report_failure(self._crawler, response, error)
        return self._fill(item, names, self._next_values(share, response.url), origin)

    async def _process_later(
        self, item: Any, names: list[str], response: Response, origin: Origin
    ) -> Any:
        share = self._shares[response]
        async with share.turn:
            try:
                if self._is_to_segment(response):
                    coming = deferred_from_coro(self._segment(response, origin.option))
                    # Of duplicates we keep the page that came first, not the one done first.
                    async with self._page_order if self._config.deduplicate else Lock():
                        self._store(response, await maybe_deferred_to_future(coming))
            except Exception as error:
                report_failure(self._crawler, response, error)
            return self._fill(item, names, self._next_values(share, response.url), origin)

    async def _segment(self, response: Response, option: object) -> Result[Packed]:
        task = self._segmenter.task(response, option)
        await self._segmenter.fetch_sheets(task, response)
        return await self._segmenter.workers.run(packed_values, task)

    def _is_to_segment(self, response: Response) -> bool:
        if self._shares[response].items or response in failed:
            return False
        if reason := why_no_page(response, self._config.max_size):
            count(self._crawler, f"skipped/{reason}")
        return not reason

    def _store(self, response: Response, result: Result[Packed]) -> None:
        share = self._shares[response]
        share.packed = result.content
        if self._segmenter.is_duplicate(result):
            share.why_dropped = "An earlier page had the same text"
        else:
            self._segmenter.record(response, result)
            if self._config.only_changed and result.status in UNCHANGED:
                share.why_dropped = "The page has not changed"
        count(self._crawler, "pages")
        count(self._crawler, "units", share.packed.units)
        for name, cause in result.failures.items():
            count(self._crawler, f"failed_fields/{name}")
            log(self._crawler, "Cannot give the %s of %s: %s", name, response.url, cause)

    def _next_values(self, share: _Share, url: str) -> dict[str, Any]:
        """The values for a page's next item. Raises `DropItem` if its items are not wanted."""
        packed = share.packed
        repeated_bytes = share.items * len(packed.data)
        share.items += 1
        if share.why_dropped:
            raise DropItem(share.why_dropped, log_level="DEBUG")
        is_wasteful = share.items >= _MANY_ITEMS or repeated_bytes > _MANY_BYTES
        if is_wasteful and self._config.has_units and packed.units:
            self._warn_once(_REPEATED, _REPEATED, url)
        if self._config.attach == "first":
            share.packed = Packed()
        return packed.unpack()

    def _fill(self, item: Any, names: list[str], values: dict[str, Any], origin: Origin) -> Any:
        """The item with the values. A frozen one is copied."""
        values = {name: values.get(name) for name in names}
        for value in values.values():
            self._attached.add(value)
        try:
            ItemAdapter(item).update(values)
        except (AttributeError, TypeError, ValueError):  # each library's own error for "frozen"
            # `scrapy parse` prints the item that it gave us, not the one we return.
            item = item if origin.in_parse_command else copy.copy(item)
            for name, value in values.items():
                object.__setattr__(item, name, value)
        return item

    def _fields_to_fill(self, item: Any) -> list[str]:
        """Our fields that are empty, or that we filled. A class that lacks any gets a warning."""
        adapter = ItemAdapter(item)
        declared = self._fields if isinstance(item, dict) else adapter.field_names()
        if missing := [name for name in self._fields if name not in declared]:
            line = "{0} = scrapy.Field()" if isinstance(item, Item) else "{0}: {1} | None = None"
            lines = (line.format(name, self._fields[name].type.__name__) for name in missing)
            self._warn_once(type(item), _UNDECLARED, type(item).__qualname__, "; ".join(lines))
        values = {name: adapter.get(name) for name in self._fields if name in declared}
        # On a class, an empty value is the field's default.
        empty: list[object] = [None] if isinstance(item, Mapping) else [None, [], (), {}, ""]
        return [name for name, value in values.items() if value in empty or value in self._attached]

    def _warn_once(self, topic: object, message: str, *args: object) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            log(self._crawler, message, *args)
