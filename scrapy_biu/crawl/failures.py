"""One warning and one stat for a page that cannot be parsed, whoever meets it first."""

import logging
from weakref import WeakSet

from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_biu.limits import ParseError

logger = logging.getLogger(__name__)

failed: WeakSet[Response] = WeakSet()


def count(crawler: Crawler, name: str, amount: int = 1) -> None:
    assert crawler.stats is not None
    crawler.stats.inc_value(f"biu/{name}", amount)


def cause(error: Exception) -> str:
    return str(error) if isinstance(error, ParseError) else f"{type(error).__name__}: {error}"


def report_failure(crawler: Crawler, response: Response, error: Exception) -> None:
    failed.add(response)
    if isinstance(error, ParseError):
        count(crawler, f"skipped/{error._reason}")
    else:
        count(crawler, f"errors/{type(error).__name__}")
    logger.warning(
        "Cannot parse %s: %s", response.url, cause(error), extra={"spider": crawler.spider}
    )
