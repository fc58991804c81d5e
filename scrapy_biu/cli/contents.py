"""What each format holds of one page. This runs in a worker, if there are any."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from scrapy.utils.misc import load_object

from scrapy_biu.cli.formats import DOCUMENT_FORMATS, PAGE_METHODS, STANDARD_FEEDS
from scrapy_biu.cli.saved import SavedSheets
from scrapy_biu.crawl.documents import document_row
from scrapy_biu.crawl.settings import Config
from scrapy_biu.crawl.tasks import Result, Task, Work
from scrapy_biu.formats.listing import listing
from scrapy_biu.formats.markdown import feed_entry
from scrapy_biu.page import Page, inspected
from scrapy_biu.sources import as_document
from scrapy_biu.units.unit import main_units

# By format: text to write as it is, or an item for an exporter.
Contents = Result[dict[str, Any]]


@dataclass(frozen=True)
class Job:
    """What to make of every page."""

    config: Config
    formats: frozenset[str]  # and "diff" or "next_url", which are not written
    main_only: bool
    markdown_options: Mapping[str, bool]
    chunk_options: Mapping[str, Any]
    count_tokens: str | None  # an import path, which each worker loads for itself


def contents(
    task: Task, job: Job, saved: SavedSheets | None, capture: Mapping[str, str | None]
) -> Contents:
    """A page's content in each of the job's formats. `capture` is what an archive says of it."""
    config, url = job.config, task.source.url or None
    if saved and config.rules.stylesheets:
        task.source = as_document(task.source)
        task.sheets = saved.sheets_for(task.source, config.linked_sheets)
    page = task.page()
    work = Work(task, page)

    # These need every key of the units, so they come before BIU_UNIT_FIELDS takes any away.
    found = {name: make(page, url, job) for name, make in _MAKERS.items() if name in job.formats}
    if documents := job.formats.intersection(DOCUMENT_FORMATS):
        row = document_row(url, _markdown(page, url, job), page.metadata(), capture)
        found |= dict.fromkeys(documents, row)
    main = main_units(page.units)

    feeds = job.formats.difference(found, PAGE_METHODS)
    methods = job.formats.intersection(PAGE_METHODS)
    values = work.field_values(sorted(methods.union(config.fields if feeds else ())))
    for name in feeds:  # the `biu-` exporters choose the main content themselves
        units = main if job.main_only and name in STANDARD_FEEDS else page.units
        found[name] = {"url": url, **work.item(units, values)}
    for name in methods:
        found[name] = {"url": url, name: values[name]}
    return work.result(found)


def _markdown(page: Page, url: str | None, job: Job) -> str:
    return page.markdown(**job.markdown_options)


def _markdown_feed(page: Page, url: str | None, job: Job) -> str:
    """As the feed writes it, but with all its markup, whether or not the units have spans."""
    return feed_entry(_markdown(page, url, job), url) if page.units else ""


def _chunks(page: Page, url: str | None, job: Job) -> dict[str, Any]:
    """An item with chunks in place of its units, which `biu-jsonl` writes as the feed's rows."""
    count_tokens = load_object(job.count_tokens) if job.count_tokens else None
    chunks = page.chunks(count_tokens=count_tokens, **job.chunk_options, **job.markdown_options)
    item: dict[str, Any] = {"url": url, job.config.field: chunks}
    if job.config.metadata_field:
        item[job.config.metadata_field] = page.metadata()
    return item


_MAKERS: dict[str, Callable[[Page, str | None, Job], object]] = {
    "units": lambda page, url, job: listing(page.units, url or "standard input", job.main_only),
    "xhtml": lambda page, url, job: f"{page.xhtml()}\n",
    "inspector": lambda page, url, job: inspected(page),
    "markdown": _markdown,
    "biu-markdown": _markdown_feed,
    "biu-chunks": _chunks,
    "diff": lambda page, url, job: (url or "", [unit.copy() for unit in page.units]),
    "next_url": lambda page, url, job: page.next_url(),
}
