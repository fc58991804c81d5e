"""The item pipeline, which gives each item the units of its page."""

import logging
import marshal
from typing import Any, Self
from weakref import WeakKeyDictionary

from itemadapter import is_item
from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_biu.crawl import items
from scrapy_biu.crawl.failures import count, failed, report_failure
from scrapy_biu.crawl.feeds import check_feeds
from scrapy_biu.crawl.logs import BriefItems
from scrapy_biu.crawl.origin import current_origin, track_origins
from scrapy_biu.crawl.settings import Config, enabled_config
from scrapy_biu.page import Page
from scrapy_biu.sources import load, why_no_page
from scrapy_biu.units.unit import KEYS, keep_keys

logger = logging.getLogger(__name__)
_ITEM_LOGGER = logging.getLogger("scrapy.core.scraper")


class BiuPipeline:
    """Attaches to each item the units of the response whose callback yielded it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._config = enabled_config(crawler.settings)
        check_feeds(crawler)
        # Packed, so that each item of a page gets a copy that later pipelines may change.
        self._segmented: WeakKeyDictionary[Response, bytes] = WeakKeyDictionary()
        self._warned: set[type] = set()
        self._brief_items = BriefItems(self._config.item_fields)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        track_origins(self._crawler)
        _ITEM_LOGGER.addFilter(self._brief_items)

    def close_spider(self) -> None:
        _ITEM_LOGGER.removeFilter(self._brief_items)

    def process_item(self, item: Any) -> Any:
        origin = current_origin()
        if origin.option is False or not is_item(item):
            return item
        names = [name for name in self._declared_fields(item) if items.is_unset(item, name)]
        if not names:
            return item
        values = self._values(origin.response(), origin.option)
        # `scrapy parse` prints the item that it gave us, not the one we return.
        return items.with_values(
            item, {name: values.get(name) for name in names}, not origin.in_parse_command
        )

    def _declared_fields(self, item: Any) -> list[str]:
        config = self._config
        missing = [name for name in config.item_fields if items.lacks_field(item, name)]
        if missing and type(item) not in self._warned:
            self._warned.add(type(item))
            types = {config.field: "list", config.tree_field: "dict"}
            logger.warning(
                "%s has no field for scrapy-biu to fill. Add to the class: %s",
                type(item).__qualname__,
                "; ".join(items.declaration(item, n, types.get(n, "str")) for n in missing),
                extra={"spider": self._crawler.spider},
            )
        return [name for name in config.item_fields if name not in missing]

    def _values(self, response: Response | None, option: object) -> dict[str, Any]:
        if response is None or response in failed:
            return {}
        if response in self._segmented:
            return dict(marshal.loads(self._segmented[response]))
        values = {}
        try:
            if reason := why_no_page(response, self._config.max_size):
                count(self._crawler, f"skipped/{reason}")
            else:
                values = field_values(_page(response, self._config, option), self._config)
                count(self._crawler, "pages")
                count(self._crawler, "units", len(values[self._config.field]))
            self._segmented[response] = marshal.dumps(values)
        except Exception as error:
            report_failure(self._crawler, response, error)
        return values


def _page(response: Response, config: Config, option: object) -> Page:
    rules = config.rules_for(option)
    document = load(response, None, config.max_size)
    keys = KEYS if config.markdown_field else config.unit_fields
    return Page(document, rules, config.main_content, keys)


def field_values(page: Page, config: Config) -> dict[str, Any]:
    """What goes on an item. The page's units are left with the chosen keys."""
    values: dict[str, Any] = {config.field: page.units}
    if config.xhtml_field:
        values[config.xhtml_field] = page.xhtml()
    if config.markdown_field:
        values[config.markdown_field] = page.markdown()
    keep_keys(page.units, config.unit_fields)
    if config.tree_field:
        values[config.tree_field] = page.tree()
    return values
