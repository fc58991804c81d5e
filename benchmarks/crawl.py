"""CPU time, pages a second and feed size of whole loopback crawls, with and without the add-on.

The spider runs one selector on each page, follows no link, and writes JSON Lines. The CPU time is
that of the crawl's own process, without its workers.

The row "RAG" has the README's settings for a RAG corpus, and writes chunks of Markdown. Beside it,
"trafilatura" has no add-on, and a pipeline that extracts Markdown with metadata and cuts no chunks.
"""

import multiprocessing
import os
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response

from benchmarks.pages import parser, read_pages
from benchmarks.server import serve

# The pages point at real hosts, so nothing may lead away from the server.
SETTINGS = {
    **dict.fromkeys(["REDIRECT_ENABLED", "METAREFRESH_ENABLED", "COOKIES_ENABLED"], False),
    **dict.fromkeys(["TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED"], False),
    "LOG_LEVEL": "WARNING",
}
ADDON = {"ADDONS": {"scrapy_biu.Addon": 500}}
MAIN = {**ADDON, "BIU_MAIN_CONTENT": True}
RAG = {**ADDON, "BIU_MAIN_CONTENT": "whole", "BIU_SPANS": True, "BIU_METADATA_FIELD": "metadata"}
TRAFILATURA = {"ITEM_PIPELINES": {"benchmarks.crawl.TrafilaturaPipeline": 100}, "ITEM_HTML": True}
JSONL = {"format": "jsonl"}
SetUps = dict[str, tuple[dict[str, Any], dict[str, Any]]]  # settings and a feed's options, by name
SET_UPS: SetUps = {
    "without": ({}, JSONL),
    "add-on": (ADDON, JSONL),
    "tree": ({**ADDON, "BIU_NORMALIZE": "tree"}, JSONL),
    "pipeline alone": ({**ADDON, "BIU_NORMALIZE": False}, JSONL),
    "text alone": ({**ADDON, "BIU_UNIT_FIELDS": ["text"]}, JSONL),
    "main content": (MAIN, JSONL),
    "main, biu-chunks": (MAIN, {"format": "biu-chunks"}),
    "RAG": (RAG, {"format": "biu-chunks", "item_export_kwargs": {"markdown": True}}),
    "trafilatura": (TRAFILATURA, JSONL),
}
WORKER_SET_UPS: SetUps = {
    "without": ({}, JSONL),
    **{
        f"{mode}, {count} workers": ({**MAIN, "BIU_NORMALIZE": mode, "BIU_WORKERS": count}, JSONL)
        for mode in (False, "tree", True)
        for count in range((os.cpu_count() or 1) + 1)
    },
}


class Result(NamedTuple):
    cpu_seconds: float
    seconds: float
    feed_bytes: int


class TitleSpider(Spider):
    name = "titles"
    url: str
    count: int

    async def start(self) -> AsyncIterator[Request]:
        self.started, self.done = (time.process_time(), time.perf_counter()), 0
        for number in range(self.count):
            while self.crawler.engine.needs_backout():  # or the queue would count as memory
                await self.crawler.signals.wait_for(signals.scheduler_empty)
            yield Request(f"{self.url}/{number}", dont_filter=True)

    def parse(self, response: Response) -> Iterator[dict[str, Any]]:
        self.done += 1
        item = {"url": response.url, "title": response.css("title::text").get()}
        yield item | {"html": response.text} if self.settings["ITEM_HTML"] else item


class TrafilaturaPipeline:
    def __init__(self) -> None:
        import trafilatura  # here, so that the other crawls do not hold it in memory

        self._extract = trafilatura.extract

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        html, url = item.pop("html"), item["url"]
        item["text"] = self._extract(html, url, output_format="markdown", with_metadata=True)
        return item


def crawl(url: str, count: int, settings: dict[str, Any], feed_options: dict[str, Any]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        feed = Path(folder, "feed")
        feeds = {"FEEDS": {feed: {**feed_options, "encoding": "utf-8"}}}
        process = AsyncCrawlerProcess(SETTINGS | settings | feeds)
        crawler = process.create_crawler(TitleSpider)
        process.crawl(crawler, url=url, count=count)
        process.start()
        cpu, clock = crawler.spider.started
        assert crawler.stats.get_value("item_scraped_count") == count
        return Result(time.process_time() - cpu, time.perf_counter() - clock, feed.stat().st_size)


def crawl_apart(
    url: str, count: int, settings: dict[str, Any], feed_options: dict[str, Any]
) -> Result:
    # A reactor starts only once in a process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(crawl, url, count, settings, feed_options).result()


def compare(set_ups: SetUps, url: str, count: int, rounds: int) -> None:
    runs = [
        {name: crawl_apart(url, count, *set_up) for name, set_up in set_ups.items()}
        for _ in range(rounds)
    ]
    print(f"Medians of {rounds} rounds of {count} pages")
    print(
        f"{'':18} {'CPU ms a page':>14} {'/ without':>10} {'pages a second':>15} {'kB a page':>10}"
    )
    for name in set_ups:
        cpu = median(run[name].cpu_seconds for run in runs) / count * 1000
        ratio = median(run[name].cpu_seconds / run["without"].cpu_seconds for run in runs)
        rate = count / median(run[name].seconds for run in runs)
        size = runs[0][name].feed_bytes / count / 1000
        print(f"{name:18} {cpu:14.1f} {ratio:10.2f} {rate:15.0f} {size:10.1f}")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pages", type=int, default=600, help="how many to crawl")
    options.add_argument("--rounds", type=int, default=3)
    options.add_argument(
        "--workers", action="store_true", help="with main content, by BIU_NORMALIZE and BIU_WORKERS"
    )
    arguments = options.parse_args()
    pages = [page.encode() for page in read_pages(arguments.folder, arguments.sample)]
    url = serve(lambda path: ("text/html; charset=utf-8", pages[int(path[1:]) % len(pages)]))
    compare(
        WORKER_SET_UPS if arguments.workers else SET_UPS, url, arguments.pages, arguments.rounds
    )


if __name__ == "__main__":
    main()
