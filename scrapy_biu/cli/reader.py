"""Taking pages from the inputs, through the workers, to the outputs, in order."""

import sys
from collections import deque
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from tqdm import tqdm
from twisted.internet.defer import Deferred

from scrapy_biu.cli.contents import Content, Job, contents
from scrapy_biu.cli.inputs import Input, InputError, Inputs, Target
from scrapy_biu.cli.outputs import Outputs
from scrapy_biu.cli.progress import Progress
from scrapy_biu.cli.saved_sheets import saved_sheets
from scrapy_biu.completeness import watch_downloads
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.stylesheets.fetcher import SheetFetcher
from scrapy_biu.crawl.values import sheet_urls
from scrapy_biu.crawl.workers import Workers
from scrapy_biu.sources import as_document, portable, why_no_page

# Pages in flight. While a slow page holds up the output, the other workers go on with these.
_AHEAD_PER_WORKER = 8

_Result = tuple[dict[str, Content], dict[str, str]] | Exception


class Reader:
    """Reads all targets once.

    Attributes:
        written: How many pages are in the outputs.
        skipped: How many could not be read, and how many fields of the others.
        is_finished: Whether it got to the end.
        write_error: What stopped it, if an output failed.
    """

    def __init__(self, targets: list[Target], url: str | None, job: Job, outputs: Outputs) -> None:
        self.written = self.skipped = 0
        self.is_finished = False
        self.write_error: OSError | None = None
        self._targets = targets
        self._url = url
        self._job = job
        self._outputs = outputs
        self._workers = Workers(job.config.workers, job.config.timeout)
        self._progress = Progress()

    async def read(self, crawler: Crawler) -> AsyncIterator[None]:
        """Read and write all pages. Each `None` gives the engine a turn, to notice Ctrl-C."""
        config = self._job.config
        fetcher = SheetFetcher(crawler, config.stylesheet_domains)
        watch_downloads(crawler)
        in_flight: deque[tuple[Input, Deferred[_Result]]] = deque()
        for page in self._inputs(crawler):
            if page:
                in_flight.append((page, deferred_from_coro(self._result(page, crawler, fetcher))))
            if len(in_flight) > _AHEAD_PER_WORKER * config.workers:
                await self._finish(*in_flight.popleft())
            if self.write_error:
                return
            yield
        while in_flight and not self.write_error:
            await self._finish(*in_flight.popleft())
            yield
        fetcher.close()
        self.is_finished = True

    def close(self) -> None:
        self._workers.close()
        self._progress.close(self.is_finished)

    def _inputs(self, crawler: Crawler) -> Iterator[Input | None]:
        """The pages of all targets, each with the share of the whole that it completes."""
        inputs = Inputs(crawler, self._job.config.max_size, self._url)
        for number, target in enumerate(self._targets):
            for page in inputs.of(target):
                if page and page.progress is not None:
                    page = replace(page, progress=(number + page.progress) / len(self._targets))
                yield page

    async def _result(self, page: Input, crawler: Crawler, fetcher: SheetFetcher) -> _Result:
        if page.error:
            return page.error
        config = self._job.config
        try:
            response = page.response or await _download(page.name, crawler)
            if why_no_page(response, config.max_size):
                raise InputError("it is not an HTML page")
            source = portable(response, config.max_size, config.rules.scripts_ran)
            sheets = None
            # A page from an archive or from standard input has no sheets within reach.
            if config.linked_sheets and (page.file or not page.response):
                source = source if config.workers else as_document(source)
                urls = await self._workers.run(sheet_urls, source)
                if page.file:
                    sheets = saved_sheets(page.file, urls, getattr(response, "encoding", "utf-8"))
                else:
                    sheets = await fetcher.sheets_for(response, urls)
            return await self._workers.run(contents, source, self._job, sheets)
        except Exception as error:
            return error

    async def _finish(self, page: Input, coming: Deferred[_Result]) -> None:
        result = await maybe_deferred_to_future(coming)
        if isinstance(result, Exception):
            self.skipped += 1
            reason = result if isinstance(result, InputError) else cause(result)
            tqdm.write(f"Skipped {page.name}: {reason}", file=sys.stderr)
        else:
            found, failures = result
            for name, why in failures.items():
                self.skipped += 1
                tqdm.write(f"Skipped the {name} of {page.name}: {why}", file=sys.stderr)
            try:
                with tqdm.external_write_mode():
                    self._outputs.write(found)
                self.written += 1
            except OSError as error:
                self.write_error = error
        self._progress.count_page(page.progress)


async def _download(url: str, crawler: Crawler) -> Response:
    assert crawler.engine is not None
    # The page is repaired when it is parsed, so the middleware need not.
    response = await crawler.engine.download_async(Request(url, meta={"biu": False}))
    if not 200 <= response.status < 300:
        raise InputError(f"the server answered {response.status}")
    return response
