"""The steps that a response takes in a crawl, for the pipeline, `get_page` and the command."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import DeferredLock

from scrapy_biu.crawl.duplicates import Duplicates
from scrapy_biu.crawl.settings import Config, read_config
from scrapy_biu.crawl.tasks import Result, Task
from scrapy_biu.crawl.tracking import Tracker, is_duplicate
from scrapy_biu.crawl.values import sheet_urls
from scrapy_biu.crawl.workers import Workers
from scrapy_biu.page import Page, twin
from scrapy_biu.sources import Document, load, portable, repaired_tree

MIN_WAITING_BYTES = 50_000  # with Scrapy's defaults, about a hundred pages may wait


class Lock:
    """A lock for `async with`, on any of the event loops that Scrapy runs on."""

    def __init__(self) -> None:
        self._lock = DeferredLock()

    async def __aenter__(self) -> None:
        await maybe_deferred_to_future(self._lock.acquire())

    async def __aexit__(self, *error: object) -> None:
        # Twisted would run the next in line inside `release`, and so overflow the stack.
        call_later(0, self._lock.release)


class Segmenter:
    """What the pages of one crawl share: its workers, style sheets, history and duplicates.

    Get a response's `task`, and `fetch_sheets` for it. Have the `workers` run a function that does
    its `Work`. Then ask whether the result `is_duplicate`, and `record` it if not.

    Attributes:
        parsed: The pages that callbacks have had from `get_page`, for the pipeline to take.
    """

    def __init__(self, crawler: Crawler, config: Config) -> None:
        self.config = config
        self.workers = Workers(config.workers, config.timeout)
        self.tracker = Tracker(crawler, config) if config.history else None
        self.parsed: WeakKeyDictionary[Response, Page] = WeakKeyDictionary()
        self._duplicates = Duplicates(crawler)
        self._fetcher = None
        if config.linked_sheets:
            from scrapy_biu.crawl.stylesheets.fetcher import SheetFetcher

            self._fetcher = SheetFetcher(crawler, config.stylesheet_domains)
        vars(crawler)["_biu_segmenter"] = self

    def task(self, response: Response, option: object = None) -> Task:
        """The task for a response, given its request's `meta["biu"]`. It has no sheets yet."""
        config, rules = self.config, self.config.rules_for(option)
        past = self.tracker.past(response) if self.tracker else None
        if page := self.parsed.pop(response, None):
            return Task(page._document, config, rules, past, segmented=page)
        if config.workers:
            return Task(portable(response, config.max_size, rules.scripts_ran), config, rules, past)
        return Task(load(response, None, config.max_size, rules.scripts_ran), config, rules, past)

    async def sheet_urls(self, task: Task, response: Response) -> list[str]:
        """The URLs of the style sheets that a task's page links."""
        if isinstance(task.source, Document):
            return sheet_urls(task.source)
        if repaired_tree(response):  # a worker would have to parse it once more
            return sheet_urls(load(response, None, self.config.max_size, task.rules.scripts_ran))
        return await self.workers.run(sheet_urls, task.source)

    async def fetch_sheets(self, task: Task, response: Response) -> None:
        """Give a task its page's linked sheets, if the settings and its rules ask for them."""
        if self._fetcher and task.rules.stylesheets and not task.segmented:
            urls = await self.sheet_urls(task, response)
            task.sheets = await self._fetcher.sheets_for(response, urls)

    def is_duplicate(self, result: Result[Any]) -> bool:
        """Whether another page has this text. Ask once for each page, in their order."""
        return is_duplicate(self._duplicates, result.digest, self.tracker, result.comparison)

    def record(self, response: Response, result: Result[Any]) -> None:
        """Note a page in the history, if there is one."""
        if self.tracker and result.comparison:
            self.tracker.record(response, result.comparison, result.digest)

    def close(self) -> None:
        """End the workers. The history stays open, for the feeds."""
        self.workers.close()
        if self._fetcher:
            self._fetcher.close()


async def get_page(response: Response, spider: Spider) -> Page:
    """The page as the crawl's settings, the request's `meta["biu"]` and its linked sheets make it.

    It is parsed in this process, and its units have all keys. Without workers, the pipeline does
    not parse the response again.

    Raises:
        ParseError: The response is binary, cut short, or past a limit.
    """
    crawler = spider.crawler
    segmenter = vars(crawler).get("_biu_segmenter")
    if not segmenter:  # there is no pipeline
        config = replace(read_config(crawler.settings), history=None, workers=0)
        segmenter = Segmenter(crawler, config)
    config, option = segmenter.config, response.request and response.request.meta.get("biu")
    rules = config.rules_for(None if option is False else option)
    task = Task(load(response, None, config.max_size, rules.scripts_ran), config, rules)
    await segmenter.fetch_sheets(task, response)
    page = task.page()
    if not config.workers and (config.item_fields or config.deduplicate):
        segmenter.parsed[response] = twin(page)  # so that neither sees what the other does to it
    return page
