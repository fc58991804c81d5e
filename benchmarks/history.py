"""What a history costs a loopback crawl in which nothing changed: CPU time, disk and memory.

With `--soak N`, N small pages are crawled twice, with one in a hundred edited in between.
"""

import argparse
import itertools
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess

from benchmarks.crawl import ADDON, JSONL, MAIN, SETTINGS, crawl_apart
from benchmarks.pages import read_pages
from benchmarks.server import serve
from benchmarks.soak import SoakSpider
from scrapy_biu.changes.stored import feed_changes

HTML = "text/html; charset=utf-8"


def costs(pages: list[bytes], rounds: int, folder: Path) -> None:
    tokens = itertools.count()
    sites = {
        "the same bytes": serve(lambda path: (HTML, pages[int(path[1:])])),
        "a new token in each body": serve(
            lambda path: (HTML, pages[int(path[1:])] + b"<!-- %d -->" % next(tokens))
        ),
    }
    for name, url in sites.items():
        history = folder / f"{name}.db"
        settings = {**MAIN, "BIU_HISTORY": history}
        crawl_apart(url, len(pages), settings, JSONL)
        ratios = [
            crawl_apart(url, len(pages), settings, JSONL).cpu_seconds
            / crawl_apart(url, len(pages), MAIN, JSONL).cpu_seconds
            for _ in range(rounds)
        ]
        print(f"{name}: {median(ratios):.2f} of the CPU time without a history", end="")
        print(f" ({min(ratios):.2f} to {max(ratios):.2f})")
    sizes = (history.stat().st_size, sum(map(len, pages)))
    print(
        "{:.0f} kB on disk for a page of {:.0f} kB".format(*(n / len(pages) / 1000 for n in sizes))
    )


def soak(count: int, folder: Path) -> None:
    def reply(path: str) -> tuple[str, bytes]:
        number = int(path[1:])
        return HTML, f"<h1>Tea {number}</h1><p>A tin is ${night * (number % 100 == 0)}.".encode()

    url, feed, history = serve(reply), folder / "changes.jsonl", folder / "soak.db"
    items = {night: folder / f"items-{night}.jsonl" for night in (1, 2)}
    for night in items:
        feeds = {
            feed: {"format": "biu-changes", "overwrite": True},
            items[night]: JSONL,
        }
        peak = peak_of(soak_once, url, count, {**ADDON, "BIU_HISTORY": history, "FEEDS": feeds})
        with feed.open("rb") as lines:
            rows, size = sum(1 for _ in lines), history.stat().st_size / count
        print(f"Crawl {night}: {rows:,} rows, {peak} MB at most, {size:.0f} bytes a page on disk")
    print(f"--diff of the two feeds: {peak_of(compare_feeds, *items.values())} MB at most")


def soak_once(url: str, count: int, settings: dict[str, Any]) -> None:
    process = AsyncCrawlerProcess(SETTINGS | settings | {"CONCURRENT_ITEMS": 1})  # for speed
    process.crawl(SoakSpider, url=url, count=count)
    process.start()


def compare_feeds(old: Path, new: Path) -> None:
    print(f"{sum(1 for _ in feed_changes(old, new, 'bius', ())):,} pages differ")


def peak_of(*call: Any) -> int:
    """The most megabytes that a new process takes for a call."""
    import resource  # not on Windows

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(*call).result()
        usage = pool.submit(resource.getrusage, resource.RUSAGE_SELF).result()
    return usage.ru_maxrss * 1024 // 10**6


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    choice = options.add_mutually_exclusive_group(required=True)
    choice.add_argument("folder", type=Path, nargs="?", help="of .html and .html.gz files")
    choice.add_argument("--soak", type=int, metavar="N")
    options.add_argument("--sample", type=int, default=200, help="how many of the files to take")
    options.add_argument("--rounds", type=int, default=5)
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.soak:
            soak(arguments.soak, Path(folder))
        else:
            pages = [page.encode() for page in read_pages(arguments.folder, arguments.sample)]
            costs(pages, arguments.rounds, Path(folder))


if __name__ == "__main__":
    main()
