"""Writing each page's contents to the command's files."""

import io
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from scrapy.exporters import JsonItemExporter, JsonLinesItemExporter, XmlItemExporter
from scrapy.utils.misc import load_object

from scrapy_biu.changes.diff import PageChanges
from scrapy_biu.cli.contents import ROW_FORMATS, Content, Job
from scrapy_biu.cli.folder import Folder
from scrapy_biu.cli.formats import CHANGE_FORMATS, PAGE_METHODS
from scrapy_biu.crawl import feeds
from scrapy_biu.crawl.documents import DocumentsExporter
from scrapy_biu.crawl.tracking import UNCHANGED
from scrapy_biu.exporters import FEED_EXPORTERS
from scrapy_biu.formats.inspector import document as inspector
from scrapy_biu.units.unit import KEYS

STANDARD_OUTPUT = "-"

_OF_SHOPS = ("product", "entries")
_SCRAPY_EXPORTERS: dict[str, Any] = {
    "json": JsonItemExporter,
    "xml": XmlItemExporter,
    **dict.fromkeys(("jsonl", *PAGE_METHODS), JsonLinesItemExporter),
}


class Destination(NamedTuple):
    path: str
    format: str


class Outputs:
    """All the files that the command writes.

    They are opened at the first page, so that a mistyped input empties no earlier result.
    Raises `ValueError` if a format needs what the settings leave out.
    """

    def __init__(self, wanted: list[Destination], job: Job, append: bool) -> None:
        self._wanted = [to for to in wanted if to.format not in CHANGE_FORMATS]
        self._of_changes = [to for to in wanted if to.format in CHANGE_FORMATS]
        # Of the formats whose rows a page may lack, those that have had none so far.
        self.without_rows = {to.format for to in wanted}.intersection(_OF_SHOPS)
        self._append = append
        self._job = job
        self._stack = ExitStack()
        self._writers: list[Callable[[Any], object]] = []
        for to in self._wanted:  # a trial, so that an exporter refuses before any page is read
            _exporter(to.format, io.BytesIO(), job)

    def open(self) -> None:
        if not self._writers:
            self._writers = [self._writer(to) for to in self._wanted]

    def takes(self, status: str | None) -> bool:
        """Whether any output gets a page with this status in the history."""
        return status not in UNCHANGED or any(self._takes(to, status) for to in self._wanted)

    def write(self, contents: dict[str, Content], status: str | None) -> None:
        self.open()
        for to, write in zip(self._wanted, self._writers, strict=True):
            if self._takes(to, status):
                content: Any = contents[to.format]
                write(content)
                if to.format in self.without_rows and content[to.format]:
                    self.without_rows.remove(to.format)
        sys.stdout.flush()

    def write_changes(
        self, changes: Callable[[], Iterable[PageChanges]], reports_only: bool = False
    ) -> None:
        """Write the feeds of changes, and delete the files of removed pages."""
        for to in self._of_changes:
            if reports_only and to.format == "biu-changes":
                continue
            pages = changes()  # first, since bad input must empty no earlier result
            file = sys.stdout.buffer if to.path == STANDARD_OUTPUT else self._create(Path(to.path))
            load_object(FEED_EXPORTERS[to.format])(file, pages).finish_exporting()
            file.flush()
        for folder in (Folder(Path(to.path)) for to in self._wanted if to.format == "folder"):
            for page in changes():
                if page.status == "removed" and (path := folder.file_of(page.url)):
                    path.unlink()

    def close(self) -> None:
        self._stack.close()

    def _takes(self, to: Destination, status: str | None) -> bool:
        if to.format == "folder":  # it holds every page, and no challenge replaces one
            return status != "doubtful"
        return not (self._job.config.only_changed and status in UNCHANGED)

    def _writer(self, to: Destination) -> Callable[[Any], object]:
        if to.format == "folder":
            return Folder(Path(to.path)).write
        file = sys.stdout.buffer if to.path == STANDARD_OUTPUT else self._create(Path(to.path))
        if to.format in _OF_SHOPS and Path(to.path).suffix.lower() == ".csv":
            table = feeds.CsvExporter(file, replace(self._job.config, has_units=False))
            table.start_exporting()
            return partial(_write_rows, table)
        if exporter := _exporter(to.format, file, self._job):
            exporter.start_exporting()
            self._stack.callback(exporter.finish_exporting)
            if isinstance(exporter, DocumentsExporter):
                return exporter.export_row
            return lambda item: exporter.export_item(item)
        if to.format == "inspector":
            file.write(inspector.opening().encode())
            self._stack.callback(file.write, inspector.CLOSING.encode())
        between = "\n" if to.format == "markdown" else ""
        return _TextWriter(file, between, is_continued=self._append).write

    def _create(self, path: Path) -> IO[bytes]:
        path.parent.mkdir(parents=True, exist_ok=True)
        return self._stack.enter_context(path.open("ab" if self._append else "wb"))


class _TextWriter:
    def __init__(self, file: IO[bytes], between: str, is_continued: bool) -> None:
        self._file = file
        self._between = between
        self._before = between if is_continued else ""

    def write(self, text: str) -> None:
        self._file.write((self._before + text).encode("utf-8", "backslashreplace"))
        self._before = self._between


def _write_rows(table: feeds.CsvExporter, content: dict[str, Any]) -> None:
    """Write a page's product, after the page's URL, or else each of its entries."""
    product = content.get("product")
    for row in [{"url": content["url"], **product}] if product else content.get("entries") or []:
        table.export_item(row)


def _exporter(format_: str, file: Any, job: Job) -> Any:
    """The exporter of a format whose content is an item, or `None` for one that is text."""
    if format_ in _SCRAPY_EXPORTERS:
        return _SCRAPY_EXPORTERS[format_](file, encoding="utf-8")
    if format_ == "biu-chunks":  # its item has the chunks already
        return feeds.JsonLinesExporter(file, job.config)
    if format_ in ROW_FORMATS:  # its rows are made of all the keys of the units
        return load_object(FEED_EXPORTERS[format_])(file, replace(job.config, unit_fields=KEYS))
    if format_ in FEED_EXPORTERS and format_ != "biu-markdown":
        return load_object(FEED_EXPORTERS[format_])(file, job.config, job.main_only or None)
    return None
