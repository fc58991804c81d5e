"""A page's text as a reader sees it: whole lines that know where they came from."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Addon",
    "BiuPipeline",
    "NormalizeMiddleware",
    "Page",
    "ParseError",
    "Rules",
    "Unit",
    "parse",
]

if TYPE_CHECKING:
    from scrapy_biu.crawl.addon import Addon
    from scrapy_biu.crawl.middleware import NormalizeMiddleware
    from scrapy_biu.crawl.pipeline import BiuPipeline
    from scrapy_biu.limits import ParseError
    from scrapy_biu.page import Page, parse
    from scrapy_biu.reading.rules import Rules
    from scrapy_biu.units.unit import Unit
else:
    _HOMES = {
        "Addon": "crawl.addon",
        "BiuPipeline": "crawl.pipeline",
        "NormalizeMiddleware": "crawl.middleware",
        "Page": "page",
        "ParseError": "limits",
        "Rules": "reading.rules",
        "Unit": "units.unit",
        "parse": "page",
    }

    # Every `scrapy` command imports this package to find `scrapy biu`, so names load on first use.
    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
