"""From a page to the values of an item's fields. This runs in a worker, if there are any."""

from collections.abc import Collection, Iterable
from typing import Any

from scrapy_biu.crawl.logs import cause
from scrapy_biu.css.links import linked_urls
from scrapy_biu.fields import FIELDS
from scrapy_biu.page import Page
from scrapy_biu.sources import Document, Markup, as_document
from scrapy_biu.units.unit import keep_keys


def sheet_urls(source: Markup | Document) -> list[str]:
    """The URLs of the style sheets that a page links."""
    document = as_document(source)
    return linked_urls(document.root, document.base_url, document.scripts_ran)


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
