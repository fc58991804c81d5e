"""CPU time, feed size and memory of whole loopback crawls, with and without the add-on.

The spider runs one selector on each page, follows no link, and writes JSON Lines.
"""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ProcessPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread
from typing import Any, NamedTuple

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response

from benchmarks.pages import parser, read_pages

# The pages point at real hosts, so nothing may lead away from the server.
SETTINGS = {
    **dict.fromkeys(["REDIRECT_ENABLED", "METAREFRESH_ENABLED", "COOKIES_ENABLED"], False),
    **dict.fromkeys(["TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED"], False),
    "LOG_LEVEL": "WARNING",
}
ADDON = {"ADDONS": {"scrapy_biu.Addon": 500}}
MAIN = {**ADDON, "BIU_MAIN_CONTENT": True}
SET_UPS: dict[str, tuple[dict[str, Any], str]] = {
    "without": ({}, "jsonl"),
    "add-on": (ADDON, "jsonl"),
    "tree": ({**ADDON, "BIU_NORMALIZE": "tree"}, "jsonl"),
    "pipeline alone": ({**ADDON, "BIU_NORMALIZE": False}, "jsonl"),
    "text alone": ({**ADDON, "BIU_UNIT_FIELDS": ["text"]}, "jsonl"),
    "main content": (MAIN, "jsonl"),
    "main, biu-chunks": (MAIN, "biu-chunks"),
}


class Result(NamedTuple):
    seconds: float
    feed_bytes: int
    peak_memory: list[int]  # after each tenth of the pages


class TitleSpider(Spider):
    name = "titles"
    url: str
    count: int

    async def start(self) -> AsyncIterator[Request]:
        self.started, self.done, self.peaks = time.process_time(), 0, list[int]()
        for number in range(self.count):
            while self.crawler.engine.needs_backout():  # or the queue would count as memory
                await self.crawler.signals.wait_for(signals.scheduler_empty)
            yield Request(f"{self.url}/{number}", dont_filter=True)

    def parse(self, response: Response) -> Iterator[dict[str, Any]]:
        self.done += 1
        if self.done % max(self.count // 10, 1) == 0:
            self.peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        yield {"url": response.url, "title": response.css("title::text").get()}


def crawl(url: str, count: int, settings: dict[str, Any], format_: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        feed = Path(folder, "feed")
        feeds = {"FEEDS": {feed: {"format": format_, "encoding": "utf-8"}}}
        process = AsyncCrawlerProcess(SETTINGS | settings | feeds)
        crawler = process.create_crawler(TitleSpider)
        process.crawl(crawler, url=url, count=count)
        process.start()
        spider = crawler.spider
        assert spider.done == count
        return Result(time.process_time() - spider.started, feed.stat().st_size, spider.peaks)


def crawl_apart(url: str, count: int, name: str) -> Result:
    # A process that is spawned would start with this one's peak memory on its record.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(crawl, url, count, *SET_UPS[name]).result()


def serve(pages: list[bytes]) -> str:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self) -> None:
            body = pages[int(self.path[1:]) % len(pages)]
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def compare(url: str, count: int, rounds: int) -> None:
    runs = [{name: crawl_apart(url, count, name) for name in SET_UPS} for _ in range(rounds)]
    print(f"Medians of {rounds} rounds of {count} pages")
    print(
        f"{'':18} {'ms a page':>10} {'/ without':>10} {'pages a second':>15} {'feed kB a page':>15}"
    )
    for name in SET_UPS:
        seconds = median(run[name].seconds for run in runs) / count
        ratio = median(run[name].seconds / run["without"].seconds for run in runs)
        size = runs[0][name].feed_bytes / count / 1000
        print(f"{name:18} {seconds * 1000:10.1f} {ratio:10.2f} {1 / seconds:15.0f} {size:15.1f}")


def watch_memory(url: str, count: int) -> None:
    peaks = crawl_apart(url, count, "add-on").peak_memory
    print("Peak memory after each tenth, in MB:", *(peak // 1000 for peak in peaks))
    print(f"After {count:,} pages / after {count // 10:,}: {peaks[-1] / peaks[0]:.2f}")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pages", type=int, default=600, help="how many to crawl")
    options.add_argument("--rounds", type=int, default=3)
    options.add_argument("--memory", action="store_true", help="watch the memory of one crawl")
    arguments = options.parse_args()
    url = serve([page.encode() for page in read_pages(arguments.folder, arguments.sample)])
    if arguments.memory:
        watch_memory(url, arguments.pages)
    else:
        compare(url, arguments.pages, arguments.rounds)


if __name__ == "__main__":
    main()
