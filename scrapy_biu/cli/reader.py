"""Taking pages from the inputs, through the workers, to the outputs, in order."""

from collections import deque
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from tqdm import tqdm
from twisted.internet.defer import Deferred
from w3lib.url import safe_url_string

from scrapy_biu.cli.contents import Contents, Job, contents
from scrapy_biu.cli.inputs import Input, InputError, Inputs, Served, StoppedError, Target
from scrapy_biu.cli.outputs import Outputs
from scrapy_biu.cli.report import ProgressBar, say
from scrapy_biu.cli.saved import saved_sheets
from scrapy_biu.completeness import watch_downloads
from scrapy_biu.crawl.duplicates import Duplicates
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.stylesheets.fetcher import SheetFetcher
from scrapy_biu.crawl.tracking import Tracker, cache_warning, is_duplicate
from scrapy_biu.crawl.values import sheet_urls
from scrapy_biu.crawl.workers import Workers
from scrapy_biu.scrapy_internals import obey_robots_strictly
from scrapy_biu.sources import load, portable, why_no_page

# Pages in flight. While a slow page holds up the output, the other workers go on with these.
_AHEAD_PER_WORKER = 8

Result = Contents | Exception
_InFlight = deque[tuple[Input, Deferred[Result]]]


class Reader:
    """Makes the contents of pages, and writes them. One of the command's spiders brings the pages.

    Attributes:
        written: How many pages this run has put in the outputs.
        is_finished: Whether the spider got to its end.
        has_failed: Whether a page that the user named could not be read.
        write_error: What stopped it, if an output failed.
    """

    def __init__(self, crawler: Crawler, job: Job, outputs: Outputs) -> None:
        self.config = config = job.config
        self.written = 0
        self.is_finished = self.has_failed = False
        self.write_error: OSError | None = None
        self.duplicates = Duplicates(crawler)
        self.tracker = Tracker(crawler, config) if config.history else None
        if self.tracker and (warning := cache_warning(crawler.settings)):
            say(warning)
        self.progress = ProgressBar()
        self._crawler = crawler
        self._job = job
        self._outputs = outputs
        self._workers = Workers(config.workers, config.timeout)

    def begin(self, page: Input) -> Deferred[Result]:
        """Start on a page. The result is its contents, or what kept it from having any."""
        return deferred_from_coro(self._result(page))

    def is_duplicate(self, result: Contents) -> bool:
        return is_duplicate(self.duplicates, result.digest, self.tracker, result.comparison)

    def takes(self, result: Contents) -> bool:
        """Whether any output gets the page."""
        return self._outputs.takes(result.status)

    def write(self, page: Input, result: Contents) -> None:
        """Put a page in the outputs that take it, and in the history."""
        for field, why in result.failures.items():
            say(f"Skipped the {field} of {page.name}: {why}")
        try:
            with tqdm.external_write_mode():
                self._outputs.write(result.by_format, result.status)
            self.written += self.takes(result)
            if self.tracker and result.comparison and page.response:
                self.tracker.record(page.response, result.comparison, result.digest)
        except OSError as error:
            self.write_error = error

    def skip(self, page: Input, error: Exception) -> None:
        """Name a page that could not be read, unless the history reports it as removed."""
        if self.tracker and page.response and self.tracker.is_removal(page.response):
            return
        self.has_failed = True
        reason = str(error) if isinstance(error, InputError) else cause(error)
        say(f"Skipped {page.name}: {reason}")
        if self.tracker:
            self.tracker.note_failure(page.name, reason)

    def save_history(self, is_job: bool) -> None:
        """Write the changes, close the outputs, and only then save what the run has seen."""
        if not self.tracker:
            return
        if not (counts := self.tracker.history.counts()) and self.has_failed:
            # The report names the failures, but an empty feed would say that nothing changed.
            self._outputs.write_changes(self.tracker.history.changes, reports_only=True)
        else:
            self._outputs.write_changes(self.tracker.history.changes)
            self._outputs.close()
            self.tracker.save(can_go_on=is_job)
            say(f"Pages: {', '.join(f'{n:,} {status}' for status, n in counts.items()) or 'none'}.")

    def next_page(self, page: Input, result: Result) -> Input | None:
        """The page that `--pages` goes on to, unless its list is at an end or runs in a circle."""
        if isinstance(result, Exception) or not (result.next_url and page.response):
            return None
        # As `response.follow` does, since a site in GBK expects its queries in GBK.
        url = safe_url_string(result.next_url, getattr(page.response, "encoding", "utf-8"))
        earlier = (*page.earlier, page.response.url)
        if url in earlier:
            return None
        if len(earlier) >= self._job.pages:
            say(f"Stopped at --pages {self._job.pages}, but the list goes on at {url}")
            return None
        return Input(url, is_live=True, progress=None, earlier=earlier)

    def close(self) -> None:
        if self.tracker:
            self.tracker.history.close()
        self._workers.close()
        self.progress.close(self.is_finished)
        self._fetcher.close()

    async def _result(self, page: Input) -> Result:
        if page.error:
            return page.error
        config = self.config
        try:
            response = page.response = page.response or await _download(page, self._crawler)
            if why_no_page(response, config.max_size):
                raise InputError("it is not an HTML page")
            source = (
                portable(response, config.max_size, config.rules.scripts_ran)
                if config.workers
                else load(response, None, config.max_size, config.rules.scripts_ran)
            )
            sheets = None
            # A page from an archive or from standard input has no sheets within reach.
            if page.saved_sheet and config.rules.stylesheets:
                urls = await self._workers.run(sheet_urls, source)
                # Chrome saves a page's own `<style>` elements as links to `cid:` URLs.
                urls = [url for url in urls if config.linked_sheets or url.startswith("cid:")]
                sheets = saved_sheets(
                    page.saved_sheet, urls, getattr(response, "encoding", "utf-8")
                )
            elif page.is_live and config.linked_sheets:
                urls = await self._workers.run(sheet_urls, source)
                sheets = await self._fetcher.sheets_for(response, urls)
            past = self.tracker.past(response) if self.tracker else None
            return await self._workers.run(contents, source, self._job, sheets, page.capture, past)
        except Exception as error:
            return error

    @cached_property
    def _fetcher(self) -> SheetFetcher:
        return SheetFetcher(self._crawler, self.config.stylesheet_domains)


class ReadingSpider(Spider):
    """Brings the pages that the command's arguments name, and no others."""

    name = "biu"
    reader: Reader
    targets: list[Target]
    served: Served | None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        obey_robots_strictly(crawler)
        watch_downloads(crawler)
        return super().from_crawler(crawler, *args, **kwargs)

    async def start(self) -> AsyncIterator[Any]:
        """Read and write all pages. Each `None` gives the engine a turn, to notice Ctrl-C."""
        reader, ahead = self.reader, _AHEAD_PER_WORKER * self.reader.config.workers
        in_flight: _InFlight = deque()
        try:
            for page in self._inputs():
                if page:
                    in_flight.append((page, reader.begin(page)))
                async for _ in self._finish_down_to(ahead, in_flight):
                    yield
                if reader.write_error:
                    return
                yield
        except StoppedError:
            return
        async for _ in self._finish_down_to(0, in_flight):
            yield
        reader.is_finished = True

    def summary(self) -> list[str]:
        """The lines to end with."""
        duplicates = self.reader.duplicates.count
        return [f"Duplicates left out: {duplicates:,}"] if duplicates else []

    def _inputs(self) -> Iterator[Input | None]:
        """The pages of all targets, each with the share of the whole that it completes."""
        inputs = Inputs(self.crawler, self.reader.config.max_size, self.served)
        for number, target in enumerate(self.targets):
            for page in inputs.of(target):
                if page and page.progress is not None:
                    page = replace(page, progress=(number + page.progress) / len(self.targets))
                yield page

    async def _finish_down_to(self, most: int, in_flight: _InFlight) -> AsyncIterator[None]:
        """Write pages until only so many are in flight. A list's next page goes before the rest."""
        while len(in_flight) > most and not self.reader.write_error:
            page, coming = in_flight.popleft()
            result = await maybe_deferred_to_future(coming)
            self._finish(page, result)
            if following := self.reader.next_page(page, result):
                in_flight.appendleft((following, self.reader.begin(following)))
            yield

    def _finish(self, page: Input, result: Result) -> None:
        if isinstance(result, Exception):
            self.reader.skip(page, result)
        elif not self.reader.is_duplicate(result):
            self.reader.has_failed |= bool(result.failures)
            self.reader.write(page, result)
        self.reader.progress.count_page(page.progress)


async def _download(page: Input, crawler: Crawler) -> Response:
    assert crawler.engine is not None
    # The page is repaired when it is parsed, so the middleware need not.
    request = Request(page.name, meta={"biu": False})
    response = page.response = await crawler.engine.download_async(request)
    if not 200 <= response.status < 300:
        raise InputError(f"the server answered {response.status}")
    return response
