"""The work on one page, for the pipeline and the command. It runs in a worker, if there are any."""

import marshal
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from importlib.metadata import version
from typing import Any, Generic, NamedTuple, TypeVar

from scrapy_biu.changes.diff import PageChanges, page_changes
from scrapy_biu.changes.history import Known, unpacked
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.settings import Config
from scrapy_biu.css.links import linked_urls
from scrapy_biu.fields import FIELDS
from scrapy_biu.limits import ParseError
from scrapy_biu.page import Page, main_text
from scrapy_biu.reading.rules import Rules
from scrapy_biu.sources import Document, Markup, as_document
from scrapy_biu.units.unit import KEYS, Unit, keep_keys, main_units

T = TypeVar("T")

_RELEASE = version("scrapy-biu")
_SHRUNK = 1 / 3  # of its main text, below which a page is doubtful


class Past(NamedTuple):
    """What a page is compared with."""

    url: str
    known: Known | None
    is_error: bool  # the server did not answer with the page itself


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
        keys = {*self.config.unit_keys, *(KEYS if all_keys else ())}
        return self.segmented or Page(
            as_document(self.source), self.rules, self.config.main_content, keys, self.sheets
        )


class Comparison(NamedTuple):
    """What became of a page, and what the history keeps of it besides its body."""

    changes: PageChanges
    lines: str  # a digest of its main lines, and of how they were read
    sheets: Mapping[str, str]


@dataclass
class Result(Generic[T]):
    """What was made of a page, and what the crawl must know of it."""

    content: T
    failures: dict[str, str]  # the cause of each field that failed
    digest: bytes | None  # of its text, with BIU_DEDUPLICATE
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
        self._comparison = task.past and _compare(page, task.past, config)
        # A page with no main text is no duplicate: its scripts or images may differ.
        headline, lines = main_text(page) if config.deduplicate else ("", [])
        self._digest = digest(headline, *lines) if lines else None
        self._failures: dict[str, str] = {}

    def field_values(self, names: Collection[str]) -> dict[str, Any]:
        """The value of each named field, or `None` if it fails.

        This takes from the page's units the keys that items do not get. Fields that need those
        come first, and those that hold units, such as the records, have them as the item does.
        """
        values = {name: self._value(name) for name in names if FIELDS[name].needs_all_keys}
        keep_keys(self._page.units, self._config.unit_keys)
        return values | {name: self._value(name) for name in names if name not in values}

    def item(self, units: list[Unit], values: Mapping[str, Any]) -> dict[str, Any]:
        """The units, the wanted fields and the page's change, by their names on an item."""
        config = self._config
        item: dict[str, Any] = {config.field: units} if config.has_units else {}
        item |= {key: values[name] for name, key in config.fields.items()}
        if self._comparison:
            changes = self._comparison.changes._asdict()
            item[config.change_field] = {key: changes[key] for key in ("status", "since", "lines")}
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


def sheet_urls(source: Markup | Document) -> list[str]:
    """The URLs of the style sheets that a page links."""
    document = as_document(source)
    return linked_urls(document.root, document.base_url, document.scripts_ran)


def digest(*texts: str) -> bytes:
    """Sixteen bytes that stand for these texts."""
    return blake2b("\0".join(texts).encode("utf-8", "surrogatepass"), digest_size=16).digest()


def known_units(url: str, known: Known, config: Config, today: Page | None = None) -> list[Unit]:
    """The units of a page in the history, read as today's version was. Past a limit it has none."""
    rules, sheets = (today._rules, today._sheets) if today else (config.rules, {})
    if config.linked_sheets:
        # Both versions do without a sheet that one lacks, or what it hides would be a change.
        missing = {*sheet_urls(today._document)} - {*sheets} if today else ()
        own = {link: unpacked(css) for link, css in known.sheets.items() if link not in missing}
        sheets = sheets | own
    source = Markup(unpacked(known.body), known.is_xhtml, url, bool(rules.scripts_ran))
    try:
        return Task(source, config, rules, sheets=sheets).page().units
    except ParseError:
        return []


def _compare(page: Page, past: Past, config: Config) -> Comparison:
    """What became of a page. Its old body is read again, unless its main lines were these."""
    url, known, is_error = past
    lines = [(unit["text"], unit["cell"]) for unit in main_units(page.units)]
    read_as = digest(repr((_RELEASE, page._rules, config.main_content, lines))).hex()
    changes = PageChanges(url, "doubtful" if is_error else "same", None, [])
    if not (is_error or (known and known.lines == read_as)):
        old = known_units(url, known, config, page) if known else None
        if known and old and _size(page.units) < _SHRUNK * _size(old) and not known.is_doubtful:
            changes = changes._replace(status="doubtful")
        else:  # with copies, since the units of an item may lose keys
            changes = page_changes(url, old, [u.copy() for u in page.units], config.change_ignore)
    return Comparison(changes._replace(since=known.seen if known else None), read_as, page._sheets)


def _size(units: list[Unit]) -> int:
    return sum(len(unit["text"]) for unit in main_units(units))
