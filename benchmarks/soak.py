"""A long loopback crawl with everything on, to see that no item is lost and memory stays flat.

The pages are made up, and all differ. Fifty share a style sheet. One in a hundred is hostile.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response

from benchmarks.crawl import MAIN, SETTINGS, TitleSpider
from benchmarks.server import serve
from scrapy_biu.fields import FIELDS

EVERYTHING = {
    **MAIN,
    **{f"BIU_{name.upper()}_FIELD": name for name in FIELDS},
    "BIU_SPANS": True,
    "BIU_STYLESHEETS": "linked",
    "BIU_TIMEOUT": 5,
    # This takes minutes on the page that is meant to pass the timeout, and no time on others.
    "BIU_DROP": ["//q[count(preceding::q[count(preceding::q) > 1]) < 0]"],
    "LOG_LEVEL": "ERROR",
}
PAGE = """<!doctype html><title>Tea {n} - Shop</title><link rel=stylesheet href=/{sheet}.css>
<nav><a href=/>Home</a> <a href=/c/{n}>茶叶</a></nav><h1>Tea {n}</h1><p>By Ann Lee, 5 March 2024
<p class=c{n}>Steep <b>{n} g</b> for 2<sup>3</sup> minutes. <span class=old>Sold out.</span>
<p>产地：杭州 {n}<x-{n}>custom</x-{n}><pre><code class=language-py>steep({n})</code></pre>
<table><tr><th>Size<th>Price<tr><td>Small<td><s>$12</s>${n}<tr><td>Large<td>$20</table>"""
HOSTILE = (
    "\x00\x01\x02" * 10_000,
    "<div>x" * 3000,
    "<table><tr><td>x" * 1000,
    "<p " + " ".join(f"a{k}" for k in range(20_000)) + ">x",
    "".join(f"<p><u id={k}>x" for k in range(100)),
    "<table>" + "<tr><td rowspan=0 colspan=999>x" * 150,
    "<link rel=stylesheet href=/loop.css>" + "。" * 20_000,
)
ENDLESS = "<q>x</q>" * 4000


def reply(path: str) -> tuple[str, bytes]:
    if path.endswith(".css"):
        return "text/css", b"@import 'loop.css'; .old {display: none}"
    number = int(path[1:])
    page = PAGE.format(n=number, sheet=number // 50)
    if number % 100 == 50:
        page = HOSTILE[number // 100 % len(HOSTILE)]
    elif number % 10_000 == 2001:
        page = ENDLESS
    return "text/html; charset=utf-8", page.encode()


class SoakSpider(TitleSpider):
    def parse(self, response: Response) -> Iterator[dict[str, Any]]:
        yield from super().parse(response)
        if self.done % max(self.count // 10, 1) == 0:
            processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
            sizes = [process.memory_info().rss // 10**6 for process in processes]
            print(f"{self.done:9,} pages: {sum(sizes)} MB, by process {sizes}", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--pages", type=int, default=100_000)
    options.add_argument("--workers", type=int, default=2)
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        feed = Path(folder, "feed")
        more = {"FEEDS": {feed: {"format": "jsonl"}}, "BIU_WORKERS": arguments.workers}
        more["BIU_HISTORY"] = Path(folder, "history.db")
        process = AsyncCrawlerProcess(SETTINGS | EVERYTHING | more)
        crawler = process.create_crawler(SoakSpider)
        process.crawl(crawler, url=serve(reply), count=arguments.pages)
        process.start()
        with feed.open("rb") as lines:
            print(f"{sum(1 for _ in lines):,} items from {arguments.pages:,} pages")
    stats = crawler.stats.get_stats()
    print(
        *(f"{name}: {stats[name]:,}" for name in sorted(stats) if name.startswith("biu/")), sep="\n"
    )


if __name__ == "__main__":
    main()
