"""Writing each page's contents to the command's files."""

import io
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from scrapy.exporters import JsonItemExporter, JsonLinesItemExporter, XmlItemExporter
from scrapy.utils.misc import load_object

from scrapy_biu.changes.diff import PageChanges
from scrapy_biu.cli.contents import Contents, Job
from scrapy_biu.cli.folder import Folder
from scrapy_biu.cli.formats import CHANGE_FORMATS, DOCUMENT_FORMATS, PAGE_METHODS
from scrapy_biu.crawl import feeds
from scrapy_biu.crawl.tracking import UNCHANGED
from scrapy_biu.exporters import FEED_EXPORTERS
from scrapy_biu.formats.html_page import CLOSING
from scrapy_biu.formats.inspector import document as inspector
from scrapy_biu.units.unit import KEYS

STANDARD_OUTPUT = "-"

_OF_SHOPS = ("product", "entries")
_SCRAPY_EXPORTERS: dict[str, Any] = {
    "json": JsonItemExporter,
    "xml": XmlItemExporter,
    **dict.fromkeys(("jsonl", *PAGE_METHODS), JsonLinesItemExporter),
}

Writer = Callable[[Any], object]  # it takes a page's content


class Destination(NamedTuple):
    path: str
    format: str


class Outputs(ExitStack):
    """All the files that the command writes, until it is closed.

    They are opened at the first page, so that a mistyped input empties no earlier result.
    Raises `ValueError` if a format needs what the settings leave out.
    """

    def __init__(self, wanted: list[Destination], job: Job, append: bool) -> None:
        super().__init__()
        self._of_pages = [to for to in wanted if to.format not in CHANGE_FORMATS]
        self._of_changes = [to for to in wanted if to.format in CHANGE_FORMATS]
        # Of the formats whose rows a page may lack, those that have had none so far.
        self.without_rows = set(job.formats.intersection(_OF_SHOPS))
        self._append = append
        self._job = job
        self._writers: dict[Destination, Writer] = {}
        for to in self._of_pages:  # a trial, so that an exporter refuses before any page is read
            _exporter(to.format, io.BytesIO(), job)

    def open(self) -> None:
        self._writers = self._writers or {to: self._writer(to) for to in self._of_pages}

    def takes(self, page: Contents) -> bool:
        """Whether any output gets the page, given its status in the history."""
        return page.status not in UNCHANGED or any(self._takes(to, page) for to in self._of_pages)

    def write(self, page: Contents) -> None:
        self.open()
        for to, write in self._writers.items():
            if self._takes(to, page):
                write(content := page.content[to.format])
                if to.format in self.without_rows and content[to.format]:
                    self.without_rows.remove(to.format)
        sys.stdout.flush()

    def misses_entries(self, page: Contents) -> bool:
        """Whether a page has no entries, although some page before it had."""
        content = page.content.get("entries")
        return bool(content and not content["entries"] and "entries" not in self.without_rows)

    def write_changes(
        self, changes: Callable[[], Iterable[PageChanges]], reports_only: bool = False
    ) -> None:
        """Write the feeds of changes, and delete the files of removed pages."""
        for to in self._of_changes:
            if not (reports_only and to.format == "biu-changes"):
                pages = changes()  # first, since bad input must empty no earlier result
                file = self._file(to)
                load_object(FEED_EXPORTERS[to.format])(file, pages).finish_exporting()
                file.flush()
        for folder in (Folder(Path(to.path)) for to in self._of_pages if to.format == "folder"):
            for page in changes():
                if page.status == "removed" and (path := folder.file_of(page.url)):
                    path.unlink()

    def _takes(self, to: Destination, page: Contents) -> bool:
        if to.format == "folder":  # it holds every page, and no challenge replaces one
            return page.status != "doubtful"
        return not (self._job.config.only_changed and page.status in UNCHANGED)

    def _writer(self, to: Destination) -> Writer:
        """Start an output."""
        if to.format == "folder":
            return Folder(Path(to.path)).write
        file = self._file(to)
        if to.format in _OF_SHOPS and to.path.lower().endswith(".csv"):
            table = feeds.CsvExporter(file, replace(self._job.config, has_units=False))
            table.start_exporting()
            return partial(_write_rows, table)
        if exporter := _exporter(to.format, file, self._job):
            exporter.start_exporting()
            self.callback(exporter.finish_exporting)
            write = exporter.export_row if to.format in DOCUMENT_FORMATS else exporter.export_item
            return cast("Writer", write)
        if to.format == "inspector":
            file.write(inspector.opening().encode())
            self.callback(file.write, CLOSING.encode())
        between = "\n" if to.format == "markdown" else ""
        gaps = chain([between if self._append else ""], repeat(between))
        return lambda text: file.write((next(gaps) + text).encode("utf-8", "backslashreplace"))

    def _file(self, to: Destination) -> IO[bytes]:
        if to.path == STANDARD_OUTPUT:
            return sys.stdout.buffer
        Path(to.path).parent.mkdir(parents=True, exist_ok=True)
        return self.enter_context(Path(to.path).open("ab" if self._append else "wb"))


def _write_rows(table: feeds.CsvExporter, content: dict[str, Any]) -> None:
    """Write a page's product, after the page's URL, or else each of its entries."""
    product = content.get("product")
    for row in [{"url": content["url"], **product}] if product else content.get("entries") or []:
        table.export_item(row)


def _exporter(format_: str, file: Any, job: Job) -> Any:
    """The exporter of a format whose content is an item or a row, or `None` for any other."""
    if format_ in _SCRAPY_EXPORTERS:
        return _SCRAPY_EXPORTERS[format_](file, encoding="utf-8")
    if format_ == "biu-chunks":  # its item has the chunks already
        return feeds.JsonLinesExporter(file, job.config)
    if format_ not in FEED_EXPORTERS or format_ == "biu-markdown":
        return None
    if format_ in DOCUMENT_FORMATS:  # its rows are made of all the keys of the units
        return load_object(FEED_EXPORTERS[format_])(file, replace(job.config, unit_fields=KEYS))
    return load_object(FEED_EXPORTERS[format_])(file, job.config, job.main_only or None)
