"""The item pipeline, which gives each item the units of its page."""

import logging
import marshal
from dataclasses import dataclass
from typing import Any, Self
from weakref import WeakKeyDictionary

from itemadapter import ItemAdapter, is_item
from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_biu.crawl import items
from scrapy_biu.crawl.attached import AttachedValues
from scrapy_biu.crawl.failures import count, failed, report_failure, warn_once
from scrapy_biu.crawl.feeds import check_feeds
from scrapy_biu.crawl.logs import BriefItems
from scrapy_biu.crawl.origin import current_origin, track_origins
from scrapy_biu.crawl.settings import Config, enabled_config
from scrapy_biu.page import Page
from scrapy_biu.sources import load, why_no_page
from scrapy_biu.units.unit import KEYS, keep_keys

logger = logging.getLogger(__name__)
_ITEM_LOGGER = logging.getLogger("scrapy.core.scraper")

# A page's units are repeated enough for a warning on this many items, or in this many bytes.
_MANY_ITEMS = 20
_MANY_BYTES = 1_000_000
_REPEATED = (
    "Many items come from %s, and each carries all of that page's units. "
    'Set BIU_ATTACH = "first" to give them to the first item alone.'
)


@dataclass
class _Segmented:
    """What a page's further items get."""

    packed: bytes  # so that each item gets a copy, which later pipelines may change
    items: int = 1


class BiuPipeline:
    """Attaches to each item the units of the response whose callback yielded it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._config = enabled_config(crawler.settings)
        check_feeds(crawler)
        self._segmented: WeakKeyDictionary[Response, _Segmented] = WeakKeyDictionary()
        self._attached = AttachedValues()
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
        names = [name for name in self._declared_fields(item) if self._is_to_fill(item, name)]
        if not names:
            return item
        values = self._values(origin.response(), origin.option)
        values = {name: values.get(name) for name in names}
        for value in values.values():
            self._attached.add(value)
        # `scrapy parse` prints the item that it gave us, not the one we return.
        return items.with_values(item, values, copy_frozen=not origin.in_parse_command)

    def _is_to_fill(self, item: Any, name: str) -> bool:
        """Whether the field is empty, or holds what we gave an earlier item."""
        return items.is_unset(item, name) or ItemAdapter(item)[name] in self._attached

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
            return self._values_again(self._segmented[response], response.url)
        values = {}
        try:
            if reason := why_no_page(response, self._config.max_size):
                count(self._crawler, f"skipped/{reason}")
            else:
                values = field_values(_page(response, self._config, option), self._config)
                count(self._crawler, "pages")
                count(self._crawler, "units", len(values[self._config.field]))
            for_the_rest = values if self._config.attach == "all" else {}
            self._segmented[response] = _Segmented(marshal.dumps(for_the_rest))
        except Exception as error:
            report_failure(self._crawler, response, error)
        return values

    def _values_again(self, page: _Segmented, url: str) -> dict[str, Any]:
        values: dict[str, Any] = marshal.loads(page.packed)
        repeated_bytes = page.items * len(page.packed)
        page.items += 1
        if values.get(self._config.field) and (
            page.items >= _MANY_ITEMS or repeated_bytes > _MANY_BYTES
        ):
            warn_once(self._crawler, _REPEATED, url)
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
