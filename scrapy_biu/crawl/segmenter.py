"""The steps that a response takes in a crawl, for the pipeline, `get_page` and the command."""

from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_biu.crawl.logs import count
from scrapy_biu.crawl.settings import Config, read_config
from scrapy_biu.crawl.tasks import Result, Task, sheet_urls
from scrapy_biu.crawl.tracking import Tracker, job_state
from scrapy_biu.crawl.workers import Workers
from scrapy_biu.page import Page, twin
from scrapy_biu.sources import Document, as_document, read_response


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
        self._crawler = crawler
        self._fetcher = None
        if config.linked_sheets:
            from scrapy_biu.crawl.sheets import SheetFetcher

            self._fetcher = SheetFetcher(crawler, config.stylesheet_domains)
        vars(crawler)["_biu_segmenter"] = self

    def task(self, response: Response, option: object = None) -> Task:
        """The task for a response, given its request's `meta["biu"]`. It has no sheets yet."""
        config, rules = self.config, self.config.rules_for(option)
        past = self.tracker.past(response) if self.tracker else None
        if page := self.parsed.pop(response, None):
            return Task(page._document, config, rules, past, segmented=page)
        source = read_response(response, config.max_size, rules.scripts_ran)
        return Task(source if config.workers else as_document(source), config, rules, past)

    async def fetch_sheets(self, task: Task, response: Response) -> None:
        """Give a task its page's linked sheets, if the settings and its rules ask for them."""
        if self._fetcher and task.rules.stylesheets and not task.segmented:
            if isinstance(task.source, Document):  # a worker would have to parse it once more
                urls = sheet_urls(task.source)
            else:
                urls = await self.workers.run(sheet_urls, task.source)
            task.sheets = await self._fetcher.sheets_for(response, urls)

    def is_duplicate(self, result: Result[Any]) -> bool:
        """Whether another page has this text. Ask once for each page, in their order.

        With a history a known URL wins, and no challenge is a duplicate.
        """
        if not result.digest or result.status == "doubtful":
            return False
        tracker, url = self.tracker, result.comparison.changes.url if result.comparison else ""
        is_new = result.status == "new"
        is_taken = tracker and is_new and tracker.is_copy_of_known(url, result.digest)
        if not is_taken and result.digest not in self._digests:
            self._digests.add(result.digest)
            return False
        count(self._crawler, "duplicates")
        if tracker and tracker.removes_duplicates:
            tracker.remove(url)
        return True

    def record(self, response: Response, result: Result[Any]) -> None:
        """Note a page in the history, if there is one."""
        if self.tracker:
            self.tracker.record(response, result)

    def close(self) -> None:
        """End the workers. The history stays open, for the feeds."""
        self.workers.close()
        if self._fetcher:
            self._fetcher.close()

    @cached_property
    def _digests(self) -> set[bytes]:
        return job_state(self._crawler, "biu_digests", set())


def tracker_of(crawler: Crawler) -> Tracker | None:
    """The tracker of a crawl that has a history, for its spider and its feeds."""
    segmenter: Segmenter | None = vars(crawler).get("_biu_segmenter")
    return segmenter.tracker if segmenter else None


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
    task = segmenter.task(response, None if option is False else option)
    task.source = as_document(task.source)
    await segmenter.fetch_sheets(task, response)
    page = task.page()
    if not config.workers and (config.item_fields or config.deduplicate):
        segmenter.parsed[response] = twin(page)  # so that neither sees what the other does to it
    return page
