"""The work on one page, for the pipeline and the command. It runs in a worker, if there are any."""

import marshal
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from scrapy_biu.crawl.comparison import Comparison, Past, compare
from scrapy_biu.crawl.duplicates import text_digest
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.settings import Config
from scrapy_biu.fields import FIELDS
from scrapy_biu.page import Page
from scrapy_biu.reading.rules import Rules
from scrapy_biu.sources import Document, Markup, as_document
from scrapy_biu.units.unit import KEYS, Unit, keep_keys

T = TypeVar("T")


@dataclass
class Task:
    """A page, with all that a worker needs to segment it."""

    source: Markup | Document
    config: Config
    rules: Rules
    past: Past | None = None
    sheets: Mapping[str, str] | None = None
    segmented: Page | None = None  # if a callback has had it from `get_page`

    def page(self, all_keys: bool = True) -> Page:
        """The segmented page. Without `all_keys`, its units have only those that items get."""
        if self.segmented:
            return self.segmented
        config = self.config
        keys = {*config.unit_keys, *(KEYS if all_keys else ())}
        return Page(as_document(self.source), self.rules, config.main_content, keys, self.sheets)


@dataclass
class Result(Generic[T]):
    """What was made of a page, and what the crawl must know of it."""

    content: T
    failures: dict[str, str]  # the cause of each field that failed
    digest: bytes | None  # with BIU_DEDUPLICATE
    comparison: Comparison | None  # with BIU_HISTORY

    @property
    def status(self) -> str | None:
        """The page's status in the history, if there is one."""
        return self.comparison.changes.status if self.comparison else None


class Work:
    """The steps from a task's page to its `Result`."""

    def __init__(self, task: Task, page: Page) -> None:
        self._page = page
        self._config = config = task.config
        self._comparison = task.past and compare(
            task.past, page._document, page.units, config, task.rules, page._sheets
        )
        self._digest = text_digest(page) if config.deduplicate else None
        self._failures: dict[str, str] = {}

    def field_values(self, names: Collection[str]) -> dict[str, Any]:
        """The value of each named field, or `None` if it fails.

        This takes from the page's units the keys that items do not get. Fields that need those
        come first, and those that hold units, such as the records, have them as the item does.
        """
        early = [name for name in names if FIELDS[name].needs_all_keys]
        values = {name: self._value(name) for name in early}
        keep_keys(self._page.units, self._config.unit_keys)
        return values | {name: self._value(name) for name in names if name not in early}

    def item(self, units: list[Unit], values: Mapping[str, Any]) -> dict[str, Any]:
        """The units, the wanted fields and the page's change, by their names on an item."""
        config = self._config
        item = config.item_values(units, values)
        if self._comparison:
            item[config.change_field] = self._comparison.item_value()
        return item

    def result(self, content: T) -> Result[T]:
        return Result(content, self._failures, self._digest, self._comparison)

    def _value(self, name: str) -> Any:
        try:
            return getattr(self._page, name)()
        except Exception as error:
            self._failures[name] = cause(error)
            return None


@dataclass
class Packed:
    """A page's values as bytes, so that each item gets a copy, which later pipelines may change."""

    data: bytes = marshal.dumps({})
    units: int = 0
    originals: dict[str, Any] | None = None  # most pages have one item, which needs no copy

    def __reduce__(self) -> tuple[object, ...]:
        return Packed, (self.data, self.units)  # a worker sends no originals

    def unpack(self) -> dict[str, Any]:
        values, self.originals = self.originals, None
        return marshal.loads(self.data) if values is None else values


def packed_values(task: Task) -> Result[Packed]:
    """All that goes on a page's items."""
    names = task.config.fields
    page = task.page(bool(task.past) or any(FIELDS[name].needs_all_keys for name in names))
    work = Work(task, page)
    item = work.item(page.units, work.field_values(names))
    return work.result(Packed(marshal.dumps(item), len(page.units), item))
