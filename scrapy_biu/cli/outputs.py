"""What the command writes about each page."""

import argparse
import io
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple

from scrapy.exporters import JsonItemExporter, JsonLinesItemExporter, XmlItemExporter
from scrapy.utils.misc import load_object

from scrapy_biu.cli.formats import FORMATS
from scrapy_biu.crawl.settings import Config
from scrapy_biu.crawl.values import field_values
from scrapy_biu.exporters import FEED_EXPORTERS
from scrapy_biu.formats.inspector import document as inspector
from scrapy_biu.formats.listing import listing
from scrapy_biu.page import Page, report
from scrapy_biu.units.unit import main_units

Output = Callable[[Page, str], object]

_STANDARD_FEEDS: dict[str, Any] = {
    "json": JsonItemExporter,
    "jsonl": JsonLinesItemExporter,
    "xml": XmlItemExporter,
}
_BY_SUFFIX = {"csv": "biu-csv", "md": "biu-markdown", "txt": "biu-text", "jl": "jsonl"}


class Destination(NamedTuple):
    path: str  # "-" for standard output
    format: str
    options: dict[str, Any]  # for its exporter


def destinations(opts: argparse.Namespace, config: Config) -> list[Destination]:
    """Raises `ValueError` for options that do not go together."""
    wanted = [_path_and_format(output, opts.format) for output in opts.outputs]
    if not wanted and (opts.format or not opts.inspect):
        wanted.append(("-", opts.format or "units"))
    if opts.inspect:
        wanted.append((opts.inspect, "inspector"))
    formats = {format_ for _, format_ in wanted}
    if opts.max_chars is not None and "biu-chunks" not in formats:
        raise ValueError("--max-chars needs --format biu-chunks")
    if opts.main and "xhtml" in formats:
        raise ValueError("--main chooses among units, so it does not go with the XHTML")
    found = []
    for path, format_ in wanted:
        options: dict[str, Any] = {}
        if format_ == "biu-chunks" and opts.max_chars is not None:
            options["max_chars"] = opts.max_chars
        if format_ in FEED_EXPORTERS:
            options |= {"config": config, "main_only": opts.main or None}
            load_object(FEED_EXPORTERS[format_])(io.BytesIO(), **options)
        found.append(Destination(path, format_, options))
    return found


def open_output(to: Destination, config: Config, main_only: bool, stack: ExitStack) -> Output:
    file = sys.stdout.buffer if to.path == "-" else _create(to.path, stack)
    if to.format == "inspector":
        return _inspector(file, config, stack)
    if to.format == "units":
        return lambda page, url: file.write(listing(page.units, url, main_only).encode())
    if to.format == "xhtml":
        return lambda page, url: file.write(f"{page.xhtml()}\n".encode())
    exporter = _STANDARD_FEEDS.get(to.format) or load_object(FEED_EXPORTERS[to.format])
    filters = main_only and to.format in _STANDARD_FEEDS
    return _feed(exporter(file, encoding="utf-8", **to.options), config, filters, stack)


def _path_and_format(output: str, chosen: str | None) -> tuple[str, str]:
    path, colon, format_ = output.rpartition(":")
    if colon and format_ in FORMATS:
        return path, format_
    suffix = Path(output).suffix.lower().removeprefix(".")
    format_ = chosen or _BY_SUFFIX.get(suffix, suffix)
    if format_ not in FORMATS:
        raise ValueError(f"cannot tell the format of {output}: give one of {', '.join(FORMATS)}")
    return output, format_


def _create(path: str, stack: ExitStack) -> IO[bytes]:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return stack.enter_context(Path(path).open("wb"))


def _inspector(file: IO[bytes], config: Config, stack: ExitStack) -> Output:
    file.write(inspector.opening().encode())
    stack.callback(file.write, inspector.CLOSING.encode())
    return lambda page, url: file.write(inspector.article(report(page)).encode())


def _feed(exporter: Any, config: Config, main_only: bool, stack: ExitStack) -> Output:
    exporter.start_exporting()
    stack.callback(exporter.finish_exporting)

    def export(page: Page, url: str) -> None:
        all_units = page.units
        page.units = [unit.copy() for unit in all_units]  # other outputs need every key
        main = main_units(page.units)
        item = {"url": url, **field_values(page, config)}
        page.units = all_units
        exporter.export_item(item | {config.field: main} if main_only else item)

    return export
