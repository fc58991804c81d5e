"""The feeds with a row for each page: `biu-documents` and `biu-parquet`."""

import logging
from collections.abc import Mapping
from typing import IO, Any, get_type_hints
from weakref import WeakSet

from itemadapter import ItemAdapter
from scrapy.http import Response

from scrapy_biu.crawl.feeds import JsonLinesExporter, Row, page_url
from scrapy_biu.crawl.tasks import digest
from scrapy_biu.formats import markdown
from scrapy_biu.scrapy_internals import current_origin
from scrapy_biu.units.unit import Unit

logger = logging.getLogger(__name__)

_GROUP_SIZE = 8_000_000  # characters in a row group, which is held in memory until it is written
_ROW_SIZE = 2_000  # what a row takes besides its text, as characters


def document_row(
    url: str | None, text: str, metadata: Mapping[str, Any], capture: Mapping[str, str | None]
) -> Row:
    """A page's row. Its id stays while its URL does, and differs for each record of an archive."""
    row_id = digest(url or text, capture.get("warc_id") or "").hex()
    return {"id": row_id, "url": url, "text": text, "metadata": metadata, **capture}


class DocumentsExporter(JsonLinesExporter):
    """A line of JSON for each page, however many items come from it."""

    format = "biu-documents"
    needed_keys = markdown.NEEDED_KEYS
    main_by_default = True

    def __init__(self, *args: Any, links: bool = True, images: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._links, self._images = links, images
        self._written: WeakSet[Response] = WeakSet()

    def finish_exporting(self) -> None:
        super().finish_exporting()
        if self._has_field and not self._config.metadata_field:
            logger.warning("The %s feed has no metadata: set BIU_METADATA_FIELD", self.format)

    def _export(self, item: ItemAdapter, units: list[Unit]) -> None:
        response = current_origin().response()
        if response not in self._written:
            self._written.update([] if response is None else [response])
            headline = self._headline(item, units)
            text = markdown.markdown(
                units, self._main_only, links=self._links, images=self._images, headline=headline
            )
            metadata = item.get(self._config.metadata_field or "") or {}
            self.export_row(document_row(page_url(item), text, metadata, {}))


class ParquetExporter(DocumentsExporter):
    """The same rows as Parquet, written one row group at a time."""

    format = "biu-parquet"

    def __init__(self, file: IO[bytes], *args: Any, **kwargs: Any) -> None:
        super().__init__(file, *args, **kwargs)
        try:
            import pyarrow.parquet  # type: ignore[import-untyped]
        except ImportError:
            raise ValueError(
                "Parquet needs pyarrow: install scrapy-biu with the extra [parquet]"
            ) from None
        if not self._file.is_new:
            raise ValueError("A Parquet file cannot be added to: overwrite it, as with -O")
        self._arrow = pyarrow
        self._stream = file
        self._group: list[Row] = []
        self._group_size = 0

    def start_exporting(self) -> None:
        from scrapy_biu.analysis.metadata import Metadata

        arrow, text = self._arrow, self._arrow.string()
        metadata = {
            name: arrow.list_(text) if kind == list[str] else text
            for name, kind in get_type_hints(Metadata).items()
        }
        columns = {"id": text, "url": text, "text": text, "metadata": arrow.struct(metadata)}
        schema = arrow.schema(columns | {"warc_id": text, "warc_date": text})
        self._writer = arrow.parquet.ParquetWriter(self._stream, schema, compression="zstd")

    def export_row(self, row: Row) -> None:
        self._group.append(row)
        self._group_size += len(row["text"]) + _ROW_SIZE
        if self._group_size >= _GROUP_SIZE:
            self._write_group()

    def finish_exporting(self) -> None:
        super().finish_exporting()
        with self._writer:
            self._write_group()

    def _write_group(self) -> None:
        rows, self._group, self._group_size = self._group, [], 0
        if rows:
            self._writer.write_table(self._arrow.Table.from_pylist(rows, self._writer.schema))
