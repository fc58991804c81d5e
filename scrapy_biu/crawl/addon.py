"""The add-on, which sets up the middleware, the pipeline and the feed formats."""

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from scrapy_biu.crawl.settings import enabled_config
from scrapy_biu.exporters import FEED_EXPORTERS

# After redirects, retries and decompression, and after the cache has stored the original.
_MIDDLEWARE_PRIORITY = 530
_PIPELINE_PRIORITY = 100


class Addon:
    """Adds each part of scrapy-biu that the project does not list itself."""

    def update_settings(self, settings: BaseSettings) -> None:
        enabled_config(settings)
        _add(settings["ITEM_PIPELINES"], "scrapy_biu.BiuPipeline", _PIPELINE_PRIORITY)
        # Also if BIU_NORMALIZE is off, since a single request may ask for repair.
        add_middleware(settings)
        for name, path in FEED_EXPORTERS.items():
            # Another add-on may have its own exporter for plain `parquet`.
            if name.startswith("biu-") and name not in settings["FEED_EXPORTERS"]:
                settings["FEED_EXPORTERS"][name] = path


def add_middleware(settings: BaseSettings) -> None:
    _add(settings["DOWNLOADER_MIDDLEWARES"], "scrapy_biu.NormalizeMiddleware", _MIDDLEWARE_PRIORITY)


def _add(components: BaseSettings, path: str, priority: int) -> None:
    if not any(_is_kind_of(entry, load_object(path)) for entry in components):
        components[path] = priority


def _is_kind_of(entry: object, component: type) -> bool:
    try:
        return issubclass(load_object(entry), component)  # type: ignore[arg-type]
    except (ImportError, NameError, TypeError, ValueError):  # for Scrapy to report, if it is used
        return False
