"""What a crawl puts in its log and its stats."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakSet

from itemadapter import ItemAdapter, is_item
from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_biu.fields import Field
from scrapy_biu.limits import ParseError

logger = logging.getLogger(__name__)

# Responses that could not be parsed. Each is reported once, by the middleware or the pipeline.
failed: WeakSet[Response] = WeakSet()


def count(crawler: Crawler, name: str, amount: int = 1) -> None:
    """Add to a stat under `biu/`."""
    assert crawler.stats is not None
    crawler.stats.inc_value(f"biu/{name}", amount)


def log(crawler: Crawler, message: str, *args: object, level: int = logging.WARNING) -> None:
    """Log a line for the crawler's spider."""
    logger.log(level, message, *args, extra={"spider": crawler.spider})


def cause(error: Exception) -> str:
    """Why a page or a field failed, in words."""
    return str(error) if isinstance(error, ParseError) else f"{type(error).__name__}: {error}"


def report_failure(crawler: Crawler, response: Response, error: Exception) -> None:
    """Give a page that cannot be parsed its stat and its warning."""
    failed.add(response)
    if isinstance(error, ParseError):
        count(crawler, f"skipped/{error._reason}")
    else:
        count(crawler, f"errors/{type(error).__name__}")
    log(crawler, "Cannot parse %s: %s", response.url, cause(error))


def shorten_item(fields: Mapping[str, Field], record: logging.LogRecord) -> bool:
    """A log filter that shortens our fields in Scrapy's line for an item, as in `<120 units>`.

    A filter, unlike a log formatter, takes no setting and works beside the project's own.
    """
    if isinstance(record.args, dict) and is_item(item := record.args.get("item")):
        adapter = ItemAdapter(item)
        if any(field.noun and adapter.get(name) is not None for name, field in fields.items()):
            record.args = {**record.args, "item": _BriefItem(item, fields)}
    return True


@dataclass(repr=False)
class _BriefItem:
    """An item whose short form is worked out only if a handler prints the record."""

    item: Any
    fields: Mapping[str, Field]

    def __repr__(self) -> str:
        values = ItemAdapter(self.item).items()
        shown = {name: _brief(value, self.fields.get(name)) for name, value in values}
        if isinstance(self.item, Mapping):
            return "{" + ", ".join(f"{name!r}: {value}" for name, value in shown.items()) + "}"
        arguments = ", ".join(f"{name}={value}" for name, value in shown.items())
        return f"{type(self.item).__name__}({arguments})"


def _brief(value: object, field: Field | None) -> str:
    noun = field and field.noun
    if noun and isinstance(value, (list, str)):
        return f"<{len(value)} {noun}{'s' * (len(value) != 1)}>"
    return f"<{noun}>" if noun and isinstance(value, dict) else repr(value)
