"""A page's text as a reader sees it: whole lines that know where they came from."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy_biu.analysis.entries import Entry as Entry
    from scrapy_biu.analysis.metadata import Metadata as Metadata
    from scrapy_biu.analysis.pairs import Pair as Pair
    from scrapy_biu.analysis.product import Product as Product
    from scrapy_biu.analysis.records import Record as Record
    from scrapy_biu.analysis.tables import Table as Table
    from scrapy_biu.changes.diff import Change as Change
    from scrapy_biu.changes.diff import ItemChange as ItemChange
    from scrapy_biu.changes.diff import diff as diff
    from scrapy_biu.crawl.addon import Addon as Addon
    from scrapy_biu.crawl.middleware import NormalizeMiddleware as NormalizeMiddleware
    from scrapy_biu.crawl.pipeline import BiuPipeline as BiuPipeline
    from scrapy_biu.crawl.segmenter import get_page as get_page
    from scrapy_biu.crawl.site.spider import SiteSpider as SiteSpider
    from scrapy_biu.formats.chunking.chunks import Chunk as Chunk
    from scrapy_biu.limits import ParseError as ParseError
    from scrapy_biu.page import Page as Page
    from scrapy_biu.page import parse as parse
    from scrapy_biu.reading.rules import Rules as Rules
    from scrapy_biu.units.spans import Span as Span
    from scrapy_biu.units.unit import Unit as Unit
else:
    _HOMES = {
        "Addon": "crawl.addon",
        "BiuPipeline": "crawl.pipeline",
        "Change": "changes.diff",
        "Chunk": "formats.chunking.chunks",
        "Entry": "analysis.entries",
        "ItemChange": "changes.diff",
        "Metadata": "analysis.metadata",
        "NormalizeMiddleware": "crawl.middleware",
        "Page": "page",
        "Pair": "analysis.pairs",
        "ParseError": "limits",
        "Product": "analysis.product",
        "Record": "analysis.records",
        "Rules": "reading.rules",
        "SiteSpider": "crawl.site.spider",
        "Span": "units.spans",
        "Table": "analysis.tables",
        "Unit": "units.unit",
        "diff": "changes.diff",
        "get_page": "crawl.segmenter",
        "parse": "page",
    }
    __all__ = list(_HOMES)

    # Every `scrapy` command imports this package to find `scrapy biu`, so names load on first use.
    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
