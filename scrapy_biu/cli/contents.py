"""What each format holds of one page. This runs in a worker, if there are any."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from scrapy.utils.misc import load_object

from scrapy_biu.cli.formats import CHANGE_FORMATS, PAGE_METHODS, STANDARD_FEEDS
from scrapy_biu.crawl.comparison import Comparison, Past, compare
from scrapy_biu.crawl.documents import document_row
from scrapy_biu.crawl.duplicates import text_digest
from scrapy_biu.crawl.settings import Config
from scrapy_biu.crawl.values import field_values
from scrapy_biu.formats.inspector.document import article
from scrapy_biu.formats.listing import listing
from scrapy_biu.formats.markdown import feed_entry
from scrapy_biu.page import Page, report
from scrapy_biu.sources import Document, Markup, as_document
from scrapy_biu.units.unit import KEYS, main_units

Content = str | dict[str, Any]  # text to write as it is, or an item for an exporter
ROW_FORMATS = ("biu-documents", "biu-parquet", "parquet")  # a row for each page
DOCUMENT_FORMATS = (*ROW_FORMATS, "folder")  # all that are written from that row


class Contents(NamedTuple):
    by_format: dict[str, Content]
    failures: dict[str, str]  # the cause of each field that failed
    digest: bytes | None  # with BIU_DEDUPLICATE
    comparison: Comparison | None  # with a history
    next_url: str | None  # with --pages

    @property
    def status(self) -> str | None:
        return self.comparison.changes.status if self.comparison else None


@dataclass(frozen=True)
class Job:
    """What to make of every page."""

    config: Config
    formats: frozenset[str]
    main_only: bool
    links: bool
    images: bool
    count_tokens: str | None  # an import path, which each worker loads for itself
    chunk_options: Mapping[str, Any]  # other arguments of `Page.chunks`
    pages: int  # of each list, or 0 without --pages


def contents(
    source: Markup | Document,
    job: Job,
    sheets: Mapping[str, str] | None,
    capture: Mapping[str, str | None],
    past: Past | None,
) -> Contents:
    """Segment a page, and give its content in each of the job's formats.

    `capture` is what an archive says of the page's record.
    """
    config, url = job.config, source.url or None
    keys = {*KEYS, *config.unit_keys}
    document = as_document(source)
    page = Page(document, config.rules, config.main_content, keys, sheets)
    comparison = past and compare(past, document, page.units, config, config.rules, sheets)
    change = {config.change_field: comparison.item_value()} if comparison else {}
    # These need every key of the units, so they come before BIU_UNIT_FIELDS takes any away.
    found = {name: make(page, url, job) for name, make in _MAKERS.items() if name in job.formats}
    if documents := job.formats.intersection(DOCUMENT_FORMATS):
        row = document_row(url, _markdown(page, url, job), page.metadata(), capture)
        found |= dict.fromkeys(documents, row)
    main = main_units(page.units)
    digest = text_digest(page) if config.deduplicate else None

    feeds = job.formats.difference(found, PAGE_METHODS, CHANGE_FORMATS)
    methods = job.formats.intersection(PAGE_METHODS)
    names = methods.union(config.fields if feeds else ())
    values, failures = field_values(page, sorted(names), config.unit_keys)
    for name in feeds:  # the `biu-` exporters choose the main content themselves
        units = main if job.main_only and name in STANDARD_FEEDS else page.units
        found[name] = {"url": url, **config.item_values(units, values), **change}
    for name in methods:
        found[name] = {"url": url, name: values[name]}
    return Contents(found, failures, digest, comparison, page.next_url() if job.pages else None)


def _markdown(page: Page, url: str | None, job: Job) -> str:
    return page.markdown(links=job.links, images=job.images)


def _markdown_feed(page: Page, url: str | None, job: Job) -> str:
    """As the feed writes it, but with all its markup, whether or not the units have spans."""
    return feed_entry(_markdown(page, url, job), url) if page.units else ""


def _chunks(page: Page, url: str | None, job: Job) -> dict[str, Any]:
    """An item with chunks in place of its units, which `biu-jsonl` writes as the feed's rows."""
    chunks = page.chunks(
        **job.chunk_options,
        count_tokens=load_object(job.count_tokens) if job.count_tokens else None,
        links=job.links,
        images=job.images,
    )
    item: dict[str, Any] = {"url": url, job.config.field: chunks}
    if job.config.metadata_field:
        item[job.config.metadata_field] = page.metadata()
    return item


_MAKERS: dict[str, Callable[[Page, str | None, Job], Content]] = {
    "units": lambda page, url, job: listing(page.units, url or "standard input", job.main_only),
    "xhtml": lambda page, url, job: f"{page.xhtml()}\n",
    "inspector": lambda page, url, job: article(report(page)),
    "markdown": _markdown,
    "biu-markdown": _markdown_feed,
    "biu-chunks": _chunks,
}
