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


def warn(crawler: Crawler, message: str, *args: object) -> None:
    """Log a warning for the crawler's spider."""
    logger.warning(message, *args, extra={"spider": crawler.spider})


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
    warn(crawler, "Cannot parse %s: %s", response.url, cause(error))


class BriefItems(logging.Filter):
    """Shortens our fields in the line that Scrapy logs for an item, as in `<120 units>`.

    A filter, unlike a log formatter, takes no setting and works beside the project's own.
    """

    def __init__(self, fields: Mapping[str, Field]) -> None:
        super().__init__()
        self._nouns = {name: field.noun for name, field in fields.items() if field.noun}

    def filter(self, record: logging.LogRecord) -> bool:
        if isinstance(record.args, dict) and is_item(item := record.args.get("item")):
            adapter = ItemAdapter(item)
            if any(adapter.get(name) is not None for name in self._nouns):
                record.args = {**record.args, "item": _BriefItem(item, self._nouns)}
        return True


@dataclass(repr=False)
class _BriefItem:
    """An item whose short form is worked out only if a handler prints the record."""

    item: Any
    nouns: Mapping[str, str]

    def __repr__(self) -> str:
        values = ItemAdapter(self.item).items()
        shown = {name: _brief(value, self.nouns.get(name)) for name, value in values}
        if isinstance(self.item, Mapping):
            return "{" + ", ".join(f"{name!r}: {value}" for name, value in shown.items()) + "}"
        arguments = ", ".join(f"{name}={value}" for name, value in shown.items())
        return f"{type(self.item).__name__}({arguments})"


def _brief(value: object, noun: str | None) -> str:
    if noun and isinstance(value, (list, str)):
        return f"<{len(value)} {noun}{'s' * (len(value) != 1)}>"
    return f"<{noun}>" if noun and isinstance(value, dict) else repr(value)
