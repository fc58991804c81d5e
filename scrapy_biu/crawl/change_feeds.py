"""The feeds of changes, and the watch on all feeds that decides whether a history is saved."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from typing import IO, Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.extensions.feedexport import FeedExporter
from scrapy.http import Response

from scrapy_biu.changes.diff import PageChanges
from scrapy_biu.changes.report import json_lines, report
from scrapy_biu.crawl.logs import log, logger
from scrapy_biu.crawl.segmenter import tracker_of
from scrapy_biu.crawl.tracking import Tracker, cache_warning, known_url


class ChangesExporter(BaseItemExporter):
    """A line of JSON for each page that is new, changed or removed.

    The rows come from the history when the crawl ends, so no filter or pipeline can lose one.
    """

    texts = staticmethod(json_lines)

    def __init__(self, file: IO[bytes], changes: Iterable[PageChanges]) -> None:
        super().__init__()
        self._file = file
        self._changes = changes

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **kwargs: Any) -> Self:
        if not (tracker := tracker_of(crawler)):
            raise ValueError("A feed of changes needs BIU_HISTORY")
        return cls(file, tracker.history.changes())

    def export_item(self, item: Any) -> None:
        pass

    def finish_exporting(self) -> None:
        for text in self.texts(self._changes):
            self._file.write(text.encode("utf-8", "backslashreplace"))


class ReportExporter(ChangesExporter):
    """The same as one HTML page."""

    texts = staticmethod(report)


class FeedWatch:
    """Closes a project's tracker once its feeds are stored, or have failed.

    Scrapy only logs an item that it could not export, so each feed's items are counted here too.
    """

    def __init__(self, crawler: Crawler, tracker: Tracker) -> None:
        self._crawler = crawler
        self._tracker = tracker
        self._exporter = exporter = crawler.get_extension(FeedExporter)
        self._unstored = Counter[str]()  # by feed
        for uri, options in exporter.feeds.items() if exporter else ():
            kind: Any = exporter and exporter.exporters[options["format"]]
            if isinstance(kind, type) and issubclass(kind, ChangesExporter):
                options.update(store_empty=True, batch_item_count=0)  # a removal is no item
                self._unstored[uri] += 1  # so it must be stored even without items
        if warning := cache_warning(crawler.settings):
            log(crawler, warning)
        crawler.signals.connect(self._count_item, signals.item_scraped)
        crawler.signals.connect(self._forget_page, signals.item_error)
        crawler.signals.connect(self._count_stored, signals.feed_slot_closed)
        # These come in either order. `engine_stopped` is too late: Scrapy then gives connections
        # a second to close, and logs an error if a large history takes that time to save.
        self._awaited = {signals.spider_closed}
        if exporter:
            self._awaited.add(signals.feed_exporter_closed)
        for signal in self._awaited:
            crawler.signals.connect(self._close, signal)

    def _count_item(self, item: Any) -> None:
        filters = self._exporter.filters if self._exporter else {}
        self._unstored.update(uri for uri, chosen in filters.items() if chosen.accepts(item))

    def _forget_page(self, response: object) -> None:
        """A page whose item failed in a pipeline stays as it was known."""
        if isinstance(response, Response):
            page = PageChanges(known_url(response.url), "failed", None, [])
            self._tracker.history.visit(page, None)

    def _count_stored(self, slot: Any) -> None:
        is_of_changes = isinstance(slot.exporter, ChangesExporter)
        self._unstored[slot.uri_template] -= slot.itemcount + is_of_changes

    def _close(self, signal: object) -> None:
        self._awaited.discard(signal)
        if self._awaited:
            return
        stats, settings = self._crawler.stats, self._crawler.settings
        assert stats is not None
        has_failed = (
            +self._unstored
            or any(name.startswith("feedexport/failed_count") for name in stats.get_stats())
            or (settings["FEEDS"] and not self._exporter)
        )
        with closing(self._tracker.history):
            if has_failed:
                logger.error("A feed failed, so the next crawl will report the same changes")
            else:
                self._tracker.save(can_go_on=bool(settings["JOBDIR"]))
