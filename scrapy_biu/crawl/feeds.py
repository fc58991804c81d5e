"""The exporters behind the `biu-` feed formats."""

import csv
import io
import logging
from collections.abc import Mapping
from dataclasses import fields
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.utils.misc import load_object

from scrapy_biu.analysis.headline import Headline
from scrapy_biu.crawl.change_feeds import ChangesExporter, ReportExporter
from scrapy_biu.crawl.feed_files import FeedFile, csv_cell
from scrapy_biu.crawl.settings import Config, read_config
from scrapy_biu.formats import markdown
from scrapy_biu.formats.chunking import chunks
from scrapy_biu.formats.chunking.packing import ChunkOptions
from scrapy_biu.formats.headings import stored_headline
from scrapy_biu.scrapy_internals import current_origin
from scrapy_biu.units.unit import Unit, main_units

logger = logging.getLogger(__name__)

Row = dict[str, Any]


class _UnitExporter(BaseItemExporter):
    """Checks a feed's options, and writes what a subclass makes of each item's units."""

    format: str
    needed_keys: tuple[str, ...] = ()
    main_by_default = False
    needs_units = True  # or else, under BIU_FIELD = None, each item is one row

    def __init__(
        self, file: IO[bytes], config: Config, main_only: Any = None, **kwargs: Any
    ) -> None:
        try:
            super().__init__(**kwargs)
        except TypeError as error:
            raise self._error(f"has wrong item_export_kwargs. {error}") from None
        self._file = FeedFile(file, self.encoding or "utf-8")
        self._config = config
        self._has_field: set[bool] = set()  # whether each item so far had the units' field
        if self.needs_units and not config.has_units:
            raise self._error("needs the units, but BIU_FIELD is None")
        if main_only not in (None, True, False):
            raise ValueError(f"main_only must be True or False, not {main_only!r}")
        self._main_only = self.main_by_default if main_only is None else main_only
        if main_only and not config.main_content:
            raise self._error("needs BIU_MAIN_CONTENT = True for main_only")
        needed = [*self.needed_keys, *(["main"] if self._main_only and config.main_content else [])]
        if missing := [key for key in needed if key not in self._config.unit_fields]:
            raise self._error(f"needs {', '.join(missing)} in BIU_UNIT_FIELDS")

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **kwargs: Any) -> Self:
        return cls(file, read_config(crawler.settings), **kwargs)

    def export_item(self, item: Any) -> None:
        adapter, has_units = ItemAdapter(item), self._config.has_units
        self._has_field.add(self._config.field in adapter or not has_units)
        units: Any = adapter.get(self._config.field) if has_units else []
        if not has_units or (isinstance(units, list) and units and isinstance(units[0], dict)):
            self._export(adapter, units)

    def finish_exporting(self) -> None:
        if self._has_field == {False}:
            logger.warning(
                "The %s feed is empty: no item had the field %r. "
                "Is scrapy_biu.Addon in ADDONS, and has the item's class that field?",
                self.format,
                self._config.field,
            )

    def _export(self, item: ItemAdapter, units: list[Unit]) -> None:
        raise NotImplementedError

    def _error(self, problem: str) -> ValueError:
        return ValueError(f"The {self.format} feed {problem}")

    def _headline(self, item: ItemAdapter, units: list[Unit]) -> Headline:
        """The page's headline, which is the title in the item's metadata if it has that."""
        metadata = item.get(self._config.metadata_field or "")
        title = metadata.get("title") if isinstance(metadata, Mapping) else None
        return stored_headline(units, page_url(item), title if isinstance(title, str) else None)


class _RowExporter(_UnitExporter):
    """Writes each unit or chunk as a row, beside the other fields of its item."""

    needs_units = False

    def export_row(self, row: Row) -> None:
        raise NotImplementedError

    def _parts(self, item: ItemAdapter, units: list[Unit]) -> list[Row]:
        return [
            {"position": position, **unit}
            for position, unit in enumerate(units)
            if not self._main_only or unit.get("main") is not False
        ]

    def _export(self, item: ItemAdapter, units: list[Unit]) -> None:
        config = self._config
        parts = self._parts(item, units) if config.has_units else [{}]
        if not parts:
            return
        left_out = config.item_fields.keys() - {config.metadata_field} if config.has_units else ()
        shared = {
            f"item_{name}" if name in parts[0] else name: self._value(item, name)
            for name in item.field_names()
            if name not in left_out
        }
        columns = self._columns(list(parts[0]))
        for part in parts:
            row = shared | part
            self.export_row({title: row.get(name) for name, title in columns.items()} or row)

    def _value(self, item: ItemAdapter, name: str) -> Any:
        if name not in item:
            return None
        return self.serialize_field(item.get_field_meta(name), name, item[name])

    def _columns(self, part_keys: list[str]) -> dict[str, str]:
        """The feed's `fields`, in which the units' own field stands for all of a part's keys."""
        wanted = self.fields_to_export or ()
        columns: dict[str, str] = {}
        for name in wanted:
            if name == self._config.field:
                columns |= {key: key for key in part_keys}
            else:
                columns[name] = wanted[name] if isinstance(wanted, Mapping) else name
        return columns


class JsonLinesExporter(_RowExporter):
    """A line of JSON for each unit."""

    format = "biu-jsonl"

    def export_row(self, row: Row) -> None:
        self._file.write_json(row)


class CsvExporter(_RowExporter):
    """A row of CSV for each unit, safe to open in a spreadsheet."""

    format = "biu-csv"

    def __init__(self, *args: Any, include_headers_line: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._writes_header = include_headers_line and not self._file.old_start
        self._header: list[str] = []
        self._left_out: set[str] = set()

    def start_exporting(self) -> None:
        # Without the mark, spreadsheets read UTF-8 as the local code page.
        if self._file.is_new and self._file.encoding == "utf-8":
            self._file.write("\ufeff")

    def export_row(self, row: Row) -> None:
        if not self._header:
            self._header = self._old_header(list(row)) or list(row)
            if self._writes_header:
                self._file.write_csv(self._header)
        if left_out := row.keys() - self._header - self._left_out:
            self._left_out |= left_out
            logger.warning(
                "The biu-csv feed has no column for %s: name all columns in the feed's fields",
                ", ".join(sorted(left_out)),
            )
        self._file.write_csv(map(row.get, self._header))

    def _old_header(self, names: list[str]) -> list[str]:
        """The columns of the file that is being appended to, if its first line names any."""
        titles = next(csv.reader(self._file.old_start.splitlines()[:1]), [])
        by_title = {csv_cell(name): name for name in names}
        # A first line of data may hold a word such as "text" too, but hardly half of the names.
        is_header = 2 * len(by_title.keys() & titles) >= min(len(names), len(titles))
        return [by_title.get(title, title) for title in titles] if is_header else []


class ChunksExporter(JsonLinesExporter):
    """A line of JSON for each chunk. It takes the arguments of `Page.chunks`."""

    format = "biu-chunks"
    needs_units = True
    needed_keys = chunks.NEEDED_KEYS
    main_by_default = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        names = [option.name for option in fields(ChunkOptions)]
        options = {name: kwargs.pop(name) for name in names if name in kwargs}
        super().__init__(*args, **kwargs)
        if isinstance(options.get("count_tokens"), str):
            try:
                options["count_tokens"] = load_object(options["count_tokens"])
            except (ImportError, NameError, ValueError) as error:
                raise ValueError(f"count_tokens cannot be imported: {error}") from None
        self._options = ChunkOptions(**options)

    def _parts(self, item: ItemAdapter, units: list[Unit]) -> list[Row]:
        url, headline = page_url(item), self._headline(item, units)
        found = chunks.chunks(units, url, self._options, self._main_only, headline=headline)
        return [{"position": position, **chunk} for position, chunk in enumerate(found)]


class TextExporter(_UnitExporter):
    """A line of plain text for each unit."""

    format = "biu-text"
    needed_keys = ("text",)

    def _export(self, item: ItemAdapter, units: list[Unit]) -> None:
        for unit in main_units(units) if self._main_only else units:
            self._file.write(unit["text"].replace("\n", "\\n") + "\n")


class MarkdownExporter(_UnitExporter):
    """Each page as Markdown."""

    format = "biu-markdown"
    needed_keys = markdown.NEEDED_KEYS
    main_by_default = True

    def _export(self, item: ItemAdapter, units: list[Unit]) -> None:
        text = markdown.markdown(units, self._main_only, headline=self._headline(item, units))
        self._file.write(markdown.feed_entry(text, page_url(item)))


def page_url(item: ItemAdapter) -> str | None:
    response = current_origin().response()
    url = item.get("url") if response is None else response.url
    return url if isinstance(url, str) else None


def check_feeds(crawler: Crawler) -> None:
    """Raise now what an exporter would raise at its first item, where Scrapy only logs it."""
    exporters = crawler.settings.getwithbase("FEED_EXPORTERS")
    for options in crawler.settings.getdict("FEEDS").values():
        exporter = load_object(exporters.get(options.get("format")) or object)
        if isinstance(exporter, type) and issubclass(exporter, _UnitExporter):
            exporter.from_crawler(crawler, io.BytesIO(), **options.get("item_export_kwargs", {}))
        elif exporter in (ChangesExporter, ReportExporter) and not crawler.settings["BIU_HISTORY"]:
            raise ValueError(f"The {options['format']} feed needs BIU_HISTORY")
