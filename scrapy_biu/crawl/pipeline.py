"""The item pipeline, which gives each item the units of its page."""

import logging
from typing import Any, Self

from itemadapter import ItemAdapter, is_item
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response

from scrapy_biu.completeness import watch_downloads
from scrapy_biu.crawl import items
from scrapy_biu.crawl.feeds import check_feeds
from scrapy_biu.crawl.logs import BriefItems, warn
from scrapy_biu.crawl.segmenter import Segmenter
from scrapy_biu.crawl.settings import enabled_config
from scrapy_biu.scrapy_internals import Origin, check_scrapy, current_origin, track_origins

_ITEM_LOGGER = logging.getLogger("scrapy.core.scraper")


class BiuPipeline:
    """Attaches to each item the units of the response whose callback yielded it.

    `Addon` sets it up, and the `BIU_` settings say what it attaches. A page that cannot be parsed
    gives its items `None`, with a warning and a stat.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        config = enabled_config(crawler.settings)
        check_scrapy()
        check_feeds(crawler)
        watch_downloads(crawler)
        self._fields = config.item_fields
        self._sees_all_pages = config.deduplicate or config.history
        self._segmenter = Segmenter(crawler, config)
        self._attached = items.AttachedValues()
        self._warned: set[type] = set()
        self._brief_items = BriefItems(self._fields)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        track_origins(self._crawler)
        self._segmenter.open()
        _ITEM_LOGGER.addFilter(self._brief_items)

    def close_spider(self) -> None:
        _ITEM_LOGGER.removeFilter(self._brief_items)
        self._segmenter.close()

    def process_item(self, item: Any) -> Any:
        """Returns the item, or with workers or linked sheets, an awaitable that gives it."""
        origin = current_origin()
        if origin.option is False or not is_item(item):
            return item
        names = [name for name in self._declared_fields(item) if self._is_to_fill(item, name)]
        if not names and not self._sees_all_pages:
            return item
        response = origin.response()
        if response is not None and self._segmenter.waits:
            return self._fill_async(item, names, response, origin)
        values = {} if response is None else self._segmenter.values(response, origin.option)
        return self._fill(item, names, values, origin)

    async def _fill_async(
        self, item: Any, names: list[str], response: Response, origin: Origin
    ) -> Any:
        values = await self._segmenter.values_async(response, origin.option)
        return self._fill(item, names, values, origin)

    def _fill(self, item: Any, names: list[str], values: dict[str, Any], origin: Origin) -> Any:
        if reason := self._segmenter.why_dropped(origin.response()):
            raise DropItem(reason, log_level="DEBUG")
        values = {name: values.get(name) for name in names}
        for value in values.values():
            self._attached.add(value)
        # `scrapy parse` prints the item that it gave us, not the one we return.
        return items.with_values(item, values, copy_frozen=not origin.in_parse_command)

    def _is_to_fill(self, item: Any, name: str) -> bool:
        """Whether the field is empty, or holds what we gave an earlier item."""
        return items.is_unset(item, name) or ItemAdapter(item)[name] in self._attached

    def _declared_fields(self, item: Any) -> list[str]:
        """Those of our fields that the item's class has. A class that lacks any gets a warning."""
        missing = [name for name in self._fields if items.lacks_field(item, name)]
        if missing and type(item) not in self._warned:
            self._warned.add(type(item))
            lines = (items.declaration(item, name, self._fields[name].type) for name in missing)
            message = "%s has no field for scrapy-biu to fill. Add to the class: %s"
            warn(self._crawler, message, type(item).__qualname__, "; ".join(lines))
        return [name for name in self._fields if name not in missing]
