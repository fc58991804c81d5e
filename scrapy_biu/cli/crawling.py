"""`--crawl`: the site spider with the command's outputs, and its job in `JOBDIR`."""

import json
import logging
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future

from scrapy_biu.cli.inputs import Input
from scrapy_biu.cli.outputs import Destination
from scrapy_biu.cli.reader import Outcome, Reader
from scrapy_biu.cli.report import say, summary
from scrapy_biu.crawl.addon import add_middleware
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.site.spider import SiteSpider
from scrapy_biu.crawl.workers import Lock
from scrapy_biu.scrapy_internals import limit_waiting_pages

# These log an error for what `_tell` says in one line.
_NOISY_LOGGERS = ("scrapy.downloadermiddlewares.retry", "scrapy.downloadermiddlewares.robotstxt")
_SCRAPYS_FILES = ("requests.queue", "requests.seen", "spider.state")
# These have an end, after which nothing can be added.
_CLOSED_FORMATS = ("json", "xml", "biu-parquet", "parquet", "inspector", "biu-report", "html")


class CrawlingSpider(SiteSpider):
    """Hands each page to the reader, and has them written in the order in which they came."""

    name = "biu"
    reader: Reader
    is_stopped = False  # in good order, so that it can go on

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._turn = Lock()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        settings = crawler.settings
        # Links are then found in the tree that a browser builds, which the reader uses too.
        add_middleware(settings)
        settings.set("BIU_NORMALIZE", "tree", priority="spider")
        # Scrapy starts so many tasks for each response, and ours gives one item at most.
        settings.set("CONCURRENT_ITEMS", 1, priority="spider")
        if settings["LOG_LEVEL"] == "ERROR":
            for name in _NOISY_LOGGERS:
                logging.getLogger(name).disabled = True
        return super().from_crawler(crawler, *args, **kwargs)

    async def start(self) -> AsyncIterator[Any]:
        limit_waiting_pages(self.crawler)
        async for request in super().start():
            yield request

    def closed(self, reason: str) -> None:
        self.reader.is_finished = reason in ("finished", "limit")
        self.is_stopped = not self.reader.is_finished

    def summary(self) -> list[str]:
        """The lines to end with. They are about the whole job, with its earlier runs."""
        progress = self._progress
        if self.reader.has_failed and not progress.scraped and progress.outcomes.total() == 1:
            return []  # its one line has been said
        lines = [summary(progress.pages, progress.outcomes)]
        if limits := " and of ".join(sorted(progress.limits_reached)):
            lines.append(f"Reached the limit of {limits}, so pages may be missing. See --limit.")
        return lines

    async def _outputs(self, response: Response) -> AsyncIterator[Any]:
        page = Input(response.url, response, is_live=True)
        coming = self.reader.begin(page)
        async with self._turn:
            is_written = self._finish(page, response, await maybe_deferred_to_future(coming))
        if is_written:
            yield {"url": response.url}  # for the stats, and for the pages that wait for this one

    def _finish(self, page: Input, response: Response, outcome: Outcome) -> bool:
        """Write a page, report it or put it off. Returns whether it was written."""
        reader, tracker = self.reader, self.reader.tracker
        if isinstance(outcome, Exception):
            self._report(response, "failed", cause(outcome))
            return False
        is_copy = tracker and tracker.is_copy_of_known(response.url, outcome.digest)
        if is_copy and self._put_off(response):  # the known page may be gone
            return False
        if reader.is_duplicate(outcome):
            self._report(response, "duplicate", "an earlier page has the same text")
            return False
        if reader.outputs.takes(outcome):
            self._count_page()
        reader.write(page, outcome)
        reader.progress.count_page(None)
        return True

    def _tell(self, url: str, outcome: str, reason: str, is_failed_start: bool) -> None:
        self.reader.has_failed |= is_failed_start
        if is_failed_start:
            say(f"Cannot start at {url}: {reason}")
        elif outcome == "failed":
            say(f"Failed {url}: {reason}")
        else:
            super()._tell(url, outcome, reason, is_failed_start)


class JobFolder:
    """`JOBDIR`, with a note of which crawl it holds and whether that was stopped in good order.

    After a kill or a failed write, Scrapy's files and the outputs no longer agree. Such a job
    starts afresh, as a finished one does. Raises `ValueError` if the folder holds another crawl,
    or if an output cannot be added to.
    """

    def __init__(self, path: Path, urls: list[str], wanted: list[Destination]) -> None:
        if closed := [to.path for to in wanted if to.format in _CLOSED_FORMATS]:
            raise ValueError(
                f"with JOBDIR a crawl adds to its outputs, and {closed[0]} cannot be added to: "
                "write a folder, or lines such as biu-documents"
            )
        self._path = path
        self._urls = sorted(urls)
        self._note = path / "biu-job.json"
        try:
            note = json.loads(self._note.read_bytes())
        except (OSError, ValueError):
            note = None
        self.is_resumed = bool(note and note["stopped"])
        is_foreign = note is None and any((path / name).exists() for name in _SCRAPYS_FILES)
        if is_foreign or (self.is_resumed and note["urls"] != self._urls):
            raise ValueError(f"JOBDIR holds another crawl: choose another folder than {path}")

    def start(self) -> None:
        self._path.mkdir(parents=True, exist_ok=True)
        self.note(is_stopped=False)
        for path in () if self.is_resumed else map(self._path.joinpath, _SCRAPYS_FILES):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)

    def note(self, is_stopped: bool) -> None:
        self._note.write_text(json.dumps({"urls": self._urls, "stopped": is_stopped}))
