"""From a page to the values of an item's fields. This runs in a worker, if there are any."""

import marshal
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapy_biu.crawl.comparison import Comparison, Past, compare
from scrapy_biu.crawl.duplicates import text_digest
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.settings import Config
from scrapy_biu.css.links import linked_urls
from scrapy_biu.fields import FIELDS
from scrapy_biu.page import Page
from scrapy_biu.reading.rules import Rules
from scrapy_biu.sources import Document, Markup, as_document
from scrapy_biu.units.unit import KEYS, keep_keys


@dataclass
class Packed:
    """A page's values as bytes, so that each item gets a copy, which later pipelines may change."""

    data: bytes = marshal.dumps({})
    units: int = 0
    failures: dict[str, str] = field(default_factory=dict)  # the cause, by the field's name
    digest: bytes | None = None  # with BIU_DEDUPLICATE
    comparison: Comparison | None = None  # with BIU_HISTORY
    originals: dict[str, Any] | None = None  # most pages have one item, which needs no copy

    def __reduce__(self) -> tuple[object, ...]:
        # A worker sends no originals.
        return Packed, (self.data, self.units, self.failures, self.digest, self.comparison)

    def unpack(self) -> dict[str, Any]:
        values, self.originals = self.originals, None
        return marshal.loads(self.data) if values is None else values


def sheet_urls(source: Markup | Document) -> list[str]:
    """The URLs of the style sheets that a page links."""
    document = as_document(source)
    return linked_urls(document.root, document.base_url, document.scripts_ran)


def packed_values(
    source: Markup | Document | Page,
    config: Config,
    rules: Rules,
    sheets: Mapping[str, str] | None,
    past: Past | None,
) -> Packed:
    """Segment a page, and work out all that goes on its items."""
    needs_all_keys = past or any(FIELDS[name].needs_all_keys for name in config.fields)
    keys = {*config.unit_keys, *(KEYS if needs_all_keys else ())}
    if isinstance(source, Page):
        page, sheets = source, source._sheets
    else:
        page = Page(as_document(source), rules, config.main_content, keys, sheets)
    comparison = past and compare(past, page._document, page.units, config, rules, sheets)
    digest = text_digest(page) if config.deduplicate else None
    values, failures = field_values(page, config.fields, config.unit_keys)
    item = config.item_values(page.units, values)
    if comparison:
        item[config.change_field] = comparison.item_value()
    return Packed(marshal.dumps(item), len(page.units), failures, digest, comparison, item)


def field_values(
    page: Page, names: Iterable[str], unit_keys: Collection[str]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The value of each named field, and the causes of those that failed and are `None`.

    The page's units are left with `unit_keys` alone. Fields that need more keys come first, and
    those that hold units, such as the records, have them as the item does.
    """
    values: dict[str, Any] = {}
    failures = {}
    for name in sorted(names, key=lambda name: not FIELDS[name].needs_all_keys):
        if not FIELDS[name].needs_all_keys:
            keep_keys(page.units, unit_keys)
        try:
            values[name] = getattr(page, name)()
        except Exception as error:
            values[name], failures[name] = None, cause(error)
    keep_keys(page.units, unit_keys)
    return values, failures
