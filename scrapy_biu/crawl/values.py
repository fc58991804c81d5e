"""From a page to the values of an item's fields. This runs in a worker, if there are any."""

import marshal
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scrapy_biu.crawl.settings import Config
from scrapy_biu.css.links import linked_urls
from scrapy_biu.page import Page
from scrapy_biu.reading.rules import Rules
from scrapy_biu.sources import Document, Markup, as_document
from scrapy_biu.units.unit import KEYS, keep_keys


@dataclass
class Packed:
    """A page's values as bytes, so that each item gets a copy, which later pipelines may change."""

    data: bytes = marshal.dumps({})
    units: int = 0
    # Most pages have one item, and that can have the originals.
    originals: dict[str, Any] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Packed, (self.data, self.units)  # a worker sends the bytes alone

    def unpack(self) -> dict[str, Any]:
        values, self.originals = self.originals, None
        return marshal.loads(self.data) if values is None else values


def sheet_urls(source: Markup | Document) -> list[str]:
    """The URLs of the style sheets that a page links."""
    document = as_document(source)
    return linked_urls(document.root, document.base_url)


def packed_values(
    source: Markup | Document, config: Config, rules: Rules, sheets: Mapping[str, str] | None = None
) -> Packed:
    """Segment a page, and work out all that goes on its items."""
    keys = {*config.unit_keys, *(KEYS if config.markdown_field else ())}
    page = Page(as_document(source), rules, config.main_content, keys, sheets)
    values = field_values(page, config)
    return Packed(marshal.dumps(values), len(page.units), values)


def field_values(page: Page, config: Config) -> dict[str, Any]:
    """What goes on an item. The page's units are left with the chosen keys."""
    # Markdown needs every key, while the tree and the records hold units as the item does.
    markdown = page.markdown() if config.markdown_field else None
    keep_keys(page.units, config.unit_keys)
    makers = {
        config.field: lambda: page.units,
        config.xhtml_field: page.xhtml,
        config.tree_field: page.tree,
        config.markdown_field: lambda: markdown,
        config.metadata_field: page.metadata,
        config.tables_field: page.tables,
        config.pairs_field: page.pairs,
        config.records_field: page.records,
    }
    return {name: make() for name, make in makers.items() if name}
