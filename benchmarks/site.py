"""The memory of `scrapy biu --crawl` over a long loopback crawl, into a folder, rows and Parquet.

The pages are small, made up and all different. Each links ten more, so the queue grows long.
"""

import argparse
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

import psutil
import pyarrow.parquet

from benchmarks.server import serve

PAGE = """<!doctype html><title>Tea {n} - Shop</title><nav>{links}</nav>
<main><h1>Tea {n}</h1><p>Steep <b>{n} g</b> of leaves for three minutes. 产地：杭州 {n}</main>"""
OUTPUTS = ("docs/", "rows.jsonl:biu-documents", "rows.parquet")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--pages", type=int, default=100_000)
    pages = options.parse_args().pages
    served = count(1)

    def reply(path: str) -> tuple[str, bytes]:
        if not path[1:].isdigit():
            return "text/plain", b""
        if (done := next(served)) % max(pages // 10, 1) == 0:
            size = psutil.Process(crawl.pid).memory_info().rss
            print(f"{done:9,} pages: {size // 10**6} MB", flush=True)
        n = int(path[1:])
        children = range(10 * n + 1, min(10 * n + 11, pages))
        links = " ".join(f"<a href={child}>More</a>" for child in children)
        return "text/html; charset=utf-8", PAGE.format(n=n, links=links).encode()

    command = [sys.executable, "-m", "scrapy", "biu", f"{serve(reply)}/0", "--crawl"]
    command += [f"--limit={pages}", "-sAUTOTHROTTLE_ENABLED=0", *(f"-O{o}" for o in OUTPUTS)]
    with tempfile.TemporaryDirectory() as folder:
        crawl = subprocess.Popen(command, cwd=folder)
        crawl.wait()
        files = sum(1 for _ in Path(folder, "docs").rglob("*.md"))
        rows = pyarrow.parquet.read_metadata(Path(folder, "rows.parquet")).num_rows
        print(f"{files:,} files and {rows:,} rows of Parquet from {pages:,} pages")


if __name__ == "__main__":
    main()
