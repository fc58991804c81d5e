"""Taking pages from the inputs, through the steps of a crawl, to the outputs, in order."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from tqdm import tqdm
from twisted.internet.defer import Deferred
from w3lib.url import safe_url_string

from scrapy_biu.changes.diff import page_changes
from scrapy_biu.cli.contents import Contents, Job, contents
from scrapy_biu.cli.inputs import Input, InputError, Inputs, StoppedError, Target
from scrapy_biu.cli.outputs import Outputs
from scrapy_biu.cli.report import ProgressBar, say
from scrapy_biu.completeness import watch_downloads
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.segmenter import Segmenter
from scrapy_biu.crawl.tracking import cache_warning
from scrapy_biu.scrapy_internals import obey_robots_strictly
from scrapy_biu.sources import why_no_page

# Pages in flight. While a slow page holds up the output, the other workers go on with these.
_AHEAD_PER_WORKER = 8

Outcome = Contents | Exception


class Reader(Segmenter):
    """Makes the contents of pages, and writes them. One of the command's spiders brings the pages.

    Attributes:
        written: How many pages this run has put in the outputs.
        is_finished: Whether the spider got to its end.
        has_failed: Whether a page that the user named could not be read.
    """

    def __init__(self, crawler: Crawler, job: Job, outputs: Outputs) -> None:
        super().__init__(crawler, job.config)
        if self.tracker and (warning := cache_warning(crawler.settings)):
            say(warning)
        self.outputs = outputs
        self.progress = ProgressBar()
        self.written = 0
        self.is_finished = self.has_failed = False
        self._crawler = crawler
        self._job = job
        self._write_error: OSError | None = None
        self._to_compare: deque[Any] = deque(maxlen=3)  # a third page shows a mistake

    def begin(self, page: Input) -> Deferred[Outcome]:
        """Start on a page. The outcome is its contents, or what kept it from having any."""
        return deferred_from_coro(self._outcome(page))

    def write(self, page: Input, result: Contents) -> None:
        """Put a page in the outputs and the history. Raises `CloseSpider` once an output fails."""
        assert page.response is not None
        for field, why in result.failures.items():
            say(f"Skipped the {field} of {page.name}: {why}")
        if "diff" in result.content:
            self._to_compare.append(result.content["diff"])
        if self._write_error:
            raise CloseSpider("write_error")
        try:
            with tqdm.external_write_mode():
                self.outputs.write(result)
            self.written += self.outputs.takes(result)
            self.record(page.response, result)
        except OSError as error:
            self._write_error = error
            raise CloseSpider("write_error") from None

    def finish(self, is_job: bool) -> None:
        """Write what can be written only when all pages are read, and then save the history."""
        if self._write_error:
            raise self._write_error
        if self.is_finished and not self.has_failed:
            self.outputs.open()  # even without a page, since an earlier result must not stay
            if "diff" in self._job.formats:
                self._write_difference()
        if not self.tracker:
            return
        counts = self.tracker.history.counts()
        # The report names the failures, but an empty feed would say that nothing changed.
        has_no_news = self.has_failed and not counts
        self.outputs.write_changes(self.tracker.history.changes, reports_only=has_no_news)
        if not has_no_news:
            self.outputs.close()
            self.tracker.save(can_go_on=is_job)
            say(f"Pages: {', '.join(f'{n:,} {status}' for status, n in counts.items()) or 'none'}.")

    def close(self) -> None:
        if self.tracker:
            self.tracker.history.close()
        super().close()
        self.progress.close(self.is_finished)

    async def _outcome(self, page: Input) -> Outcome:
        if page.error:
            return page.error
        try:
            if page.response is None:
                assert self._crawler.engine is not None
                # The page is repaired when it is parsed, so the middleware need not.
                request = Request(page.name, meta={"biu": False})
                page.response = await self._crawler.engine.download_async(request)
            if not 200 <= page.response.status < 300:
                raise InputError(f"the server answered {page.response.status}")
            if why_no_page(page.response, self.config.max_size):
                raise InputError("it is not an HTML page")
            task = self.task(page.response)
            if page.is_live:
                await self.fetch_sheets(task, page.response)
            return await self.workers.run(contents, task, self._job, page.saved, page.capture)
        except Exception as error:
            return error

    def _write_difference(self) -> None:
        if len(self._to_compare) != 2:
            raise ValueError("--diff needs one page on each side")
        (_, old), (url, new) = self._to_compare
        page = page_changes(url, old, new, self.config.change_ignore)
        self.outputs.write_changes(lambda: [page] if page.lines else [])


class ReadingSpider(Spider):
    """Brings the pages that the command's arguments name, and no others."""

    name = "biu"
    reader: Reader
    targets: list[Target]
    served: tuple[str | None, Path | None]  # --url, and the folder that it is about
    pages: int | None  # the most of each list

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        obey_robots_strictly(crawler)
        watch_downloads(crawler)
        return super().from_crawler(crawler, *args, **kwargs)

    async def start(self) -> AsyncIterator[Any]:
        """Read and write all pages. Each `None` gives the engine a turn, to notice Ctrl-C."""
        config = self.reader.config
        self._in_flight: deque[tuple[Input, Deferred[Outcome]]] = deque()
        with suppress(StoppedError, CloseSpider):
            for page in Inputs(self.crawler, config.max_size, *self.served).of_all(self.targets):
                if page:
                    self._in_flight.append((page, self.reader.begin(page)))
                while len(self._in_flight) > _AHEAD_PER_WORKER * config.workers:
                    await self._finish_first()
                    yield
                yield
            while self._in_flight:
                await self._finish_first()
                yield
            self.reader.is_finished = True

    def summary(self) -> list[str]:
        """The lines to end with."""
        reader, stats = self.reader, self.crawler.stats
        if reader.is_finished and not (reader.written or reader.has_failed or reader.tracker):
            return ["Found no HTML page"]
        duplicates = stats and stats.get_value("biu/duplicates")
        return [f"Duplicates left out: {duplicates:,}"] if duplicates else []

    async def _finish_first(self) -> None:
        """Write the first page in flight. The next page of its list takes its place."""
        page, coming = self._in_flight.popleft()
        outcome = await maybe_deferred_to_future(coming)
        if isinstance(outcome, Exception):
            self._skip(page, cause(outcome))
        else:
            if not self.reader.is_duplicate(outcome):
                self.reader.has_failed |= bool(outcome.failures)
                self.reader.write(page, outcome)
                if page.earlier and self.reader.outputs.misses_entries(outcome):
                    say(f"Found no entries on {page.name}, to which the list led")
            if following := self._next_page(page, outcome.content.get("next_url")):
                self._in_flight.appendleft((following, self.reader.begin(following)))
        self.reader.progress.count_page(page.progress)

    def _skip(self, page: Input, reason: str) -> None:
        """Name a page that could not be read, unless the history reports it as removed."""
        if tracker := self.reader.tracker:
            if page.response and tracker.is_removal(page.response):
                return
            tracker.note_failure(page.name, reason)
        self.reader.has_failed = True
        say(f"Skipped {page.name}: {reason}")

    def _next_page(self, page: Input, next_url: str | None) -> Input | None:
        """The page that `--pages` goes on to, unless its list is at an end or runs in a circle."""
        if not (next_url and page.response and self.pages):
            return None
        # As `response.follow` does, since a site in GBK expects its queries in GBK.
        url = safe_url_string(next_url, getattr(page.response, "encoding", "utf-8"))
        earlier = (*page.earlier, page.response.url)
        if url in earlier:
            return None
        if len(earlier) >= self.pages:
            say(f"Stopped at --pages {self.pages}, but the list goes on at {url}")
            return None
        return Input(url, is_live=True, progress=None, earlier=earlier)
