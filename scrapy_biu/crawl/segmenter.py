"""Segmenting each response of a crawl once, however many items come from it."""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import DeferredLock

from scrapy_biu.crawl.change_feeds import FeedWatch
from scrapy_biu.crawl.duplicates import Duplicates
from scrapy_biu.crawl.logs import count, failed, report_failure, warn
from scrapy_biu.crawl.pages import pages_of
from scrapy_biu.crawl.settings import Config
from scrapy_biu.crawl.tracking import UNCHANGED, Tracker, is_duplicate
from scrapy_biu.crawl.values import Packed, packed_values, sheet_urls
from scrapy_biu.crawl.workers import Workers
from scrapy_biu.scrapy_internals import excuse_waiting_items, set_min_response_size
from scrapy_biu.sources import load, portable, repaired_tree, why_no_page

# Warn once a page's units are on this many items, or their copies take this many bytes.
_MANY_ITEMS = 20
_MANY_BYTES = 1_000_000
_REPEATED = (
    "Many items come from %s, and each carries all of that page's units. "
    'Set BIU_ATTACH = "first" to give them to the first item alone.'
)
MIN_WAITING_BYTES = 50_000  # with Scrapy's defaults, about a hundred pages may wait


@dataclass
class _Result:
    """What is known of one response."""

    packed: Packed = field(default_factory=Packed)
    items: int = 0  # that have had their values
    why_dropped: str | None = None
    turn: DeferredLock = field(default_factory=DeferredLock)  # keeps waiting items in order


class Segmenter:
    """Gives each item the field values of its response. A failure gives none, and a warning."""

    def __init__(self, crawler: Crawler, config: Config) -> None:
        self._crawler = crawler
        self._config = config
        self._results: WeakKeyDictionary[Response, _Result] = WeakKeyDictionary()
        self._workers = Workers(config.workers, config.timeout)
        self._duplicates = Duplicates(crawler)
        self._tracker = Tracker(crawler, config) if config.history else None
        self._watch = self._tracker and FeedWatch(crawler, self._tracker)
        self._page_order = DeferredLock()
        self._has_warned_of_repeats = False
        pages = pages_of(crawler)
        self._fetcher, self._parsed = pages.fetcher, pages.parsed

    @property
    def waits(self) -> bool:
        """Whether pages wait for workers or for sheets, so that they need `values_async`."""
        return bool(self._config.workers or self._fetcher)

    def open(self) -> None:
        """Prepare Scrapy for pages that wait, if any will.

        Scrapy stops downloading when the bodies that it holds are too large in all. But even a
        tiny page holds trees and tasks, so we raise the least that a response counts for. The
        pages that wait when a crawl closes still give items, so it gets no more than it wants.
        """
        if self.waits:
            settings = self._crawler.settings
            wanted = settings.getint("CLOSESPIDER_ITEMCOUNT")
            share = settings.getint("SCRAPER_SLOT_MAX_ACTIVE_SIZE") // wanted if wanted > 0 else 0
            set_min_response_size(self._crawler, max(MIN_WAITING_BYTES, share))
            excuse_waiting_items(self._crawler)

    def values(self, response: Response, option: object) -> dict[str, Any]:
        """The values by field, given the request's `meta["biu"]`."""
        config, result = self._config, self._results.setdefault(response, _Result())
        try:
            if self._is_to_segment(response, result):
                rules = config.rules_for(option)
                page = self._parsed.pop(response, None)
                source = page or load(response, None, config.max_size, rules.scripts_ran)
                past = self._tracker.past(response) if self._tracker else None
                self._store(response, result, packed_values(source, config, rules, None, past))
        except Exception as error:
            report_failure(self._crawler, response, error)
        return self._next_values(result, response.url)

    async def values_async(self, response: Response, option: object) -> dict[str, Any]:
        """The same, once the page's sheets have come and a worker has done its part."""
        result = self._results.setdefault(response, _Result())
        await maybe_deferred_to_future(result.turn.acquire())
        try:
            if self._is_to_segment(response, result):
                await self._store_async(response, result, option)
        except Exception as error:
            report_failure(self._crawler, response, error)
        finally:
            # Before the next item's turn, which under Twisted starts at once.
            values = self._next_values(result, response.url)
            result.turn.release()
        return values

    def why_dropped(self, response: Response | None) -> str | None:
        """Why `BIU_DEDUPLICATE` or `BIU_ONLY_CHANGED` drops its items. Ask after its values."""
        return None if response is None else self._results[response].why_dropped

    def close(self) -> None:
        self._workers.close()
        if self._fetcher:
            self._fetcher.close()

    async def _store_async(self, response: Response, result: _Result, option: object) -> None:
        """Among duplicates the page that came first is kept, not the one that is done first."""
        coming = deferred_from_coro(self._segment_async(response, option))
        order = self._page_order if self._config.deduplicate else DeferredLock()
        await maybe_deferred_to_future(order.acquire())
        try:
            self._store(response, result, await maybe_deferred_to_future(coming))
        finally:
            order.release()

    async def _segment_async(self, response: Response, option: object) -> Packed:
        config, rules = self._config, self._config.rules_for(option)
        past = self._tracker.past(response) if self._tracker else None
        if page := self._parsed.pop(response, None):
            return packed_values(page, config, rules, None, past)
        source = (
            portable(response, config.max_size, rules.scripts_ran)
            if config.workers
            else load(response, None, config.max_size, rules.scripts_ran)
        )
        sheets = None
        if self._fetcher and rules.stylesheets:
            if repaired_tree(response):  # a worker would have to parse it once more
                urls = sheet_urls(load(response, None, config.max_size, rules.scripts_ran))
            else:
                urls = await self._workers.run(sheet_urls, source)
            sheets = await self._fetcher.sheets_for(response, urls)
        return await self._workers.run(packed_values, source, config, rules, sheets, past)

    def _is_to_segment(self, response: Response, result: _Result) -> bool:
        if result.items or response in failed:
            return False
        if reason := why_no_page(response, self._config.max_size):
            count(self._crawler, f"skipped/{reason}")
        return not reason

    def _store(self, response: Response, result: _Result, packed: Packed) -> None:
        result.packed = packed
        comparison, tracker = packed.comparison, self._tracker
        if is_duplicate(self._duplicates, packed.digest, tracker, comparison):
            result.why_dropped = "An earlier page had the same text"
        elif tracker and comparison:
            tracker.record(response, comparison, packed.digest)
            if self._config.only_changed and comparison.changes.status in UNCHANGED:
                result.why_dropped = "The page has not changed"
        count(self._crawler, "pages")
        count(self._crawler, "units", packed.units)
        for name, cause in packed.failures.items():
            count(self._crawler, f"failed_fields/{name}")
            warn(self._crawler, "Cannot give the %s of %s: %s", name, response.url, cause)

    def _next_values(self, result: _Result, url: str) -> dict[str, Any]:
        packed = result.packed
        repeated_bytes = result.items * len(packed.data)
        result.items += 1
        has_units = self._config.has_units and packed.units
        is_wasteful = has_units and (result.items >= _MANY_ITEMS or repeated_bytes > _MANY_BYTES)
        if is_wasteful and not self._has_warned_of_repeats:
            self._has_warned_of_repeats = True
            warn(self._crawler, _REPEATED, url)
        if self._config.attach == "first":
            result.packed = Packed()
        return packed.unpack()
