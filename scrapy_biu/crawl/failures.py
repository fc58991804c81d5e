"""The stats and warnings of a crawl."""

import logging
from weakref import WeakKeyDictionary, WeakSet

from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_biu.limits import ParseError

logger = logging.getLogger(__name__)

# Responses that could not be parsed. Each is reported once, by whoever meets it first.
failed: WeakSet[Response] = WeakSet()
_warnings: WeakKeyDictionary[Crawler, set[str]] = WeakKeyDictionary()


def count(crawler: Crawler, name: str, amount: int = 1) -> None:
    """Add to a stat under `biu/`."""
    assert crawler.stats is not None
    crawler.stats.inc_value(f"biu/{name}", amount)


def has_warned(crawler: Crawler, message: str) -> bool:
    """Whether `warn_once` has logged this message in this crawl."""
    return message in _warnings.get(crawler, ())


def warn_once(crawler: Crawler, message: str, url: str) -> None:
    """Log a message, in which `%s` stands for the URL, unless this crawl has logged it before."""
    if not has_warned(crawler, message):
        _warnings.setdefault(crawler, set()).add(message)
        logger.warning(message, url, extra={"spider": crawler.spider})


def cause(error: Exception) -> str:
    """Why a page could not be parsed, in words."""
    return str(error) if isinstance(error, ParseError) else f"{type(error).__name__}: {error}"


def report_failure(crawler: Crawler, response: Response, error: Exception) -> None:
    """Give a page that cannot be parsed its stat and its warning."""
    failed.add(response)
    if isinstance(error, ParseError):
        count(crawler, f"skipped/{error._reason}")
    else:
        count(crawler, f"errors/{type(error).__name__}")
    logger.warning(
        "Cannot parse %s: %s", response.url, cause(error), extra={"spider": crawler.spider}
    )
