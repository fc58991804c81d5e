"""Serve the demo site on loopback, crawl it, and show what the feeds hold and what changed."""

import json
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from threading import Thread
from typing import Any

PROJECT = Path(__file__).resolve().parent
FEEDS = {"pages.jsonl": "jsonl", "pages.md": "biu-markdown", "chunks.jsonl": "biu-chunks"}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def show(pages: dict[str, Any]) -> None:
    timer, longjing = pages["timer.html"], pages["longjing.html"]
    print("\nThe main content of timer.html, with its code, formula and power:")
    print(*(indent(unit["text"], "  ") for unit in timer["bius"] if unit["main"]), sep="\n")
    print("\nFrom the metadata of longjing.html:")
    print(" ", {key: longjing["metadata"][key] for key in ("title", "published", "language")})
    print("\nThe table of prices.html:")
    (table,) = pages["prices.html"]["tables"]
    print(*(f"  {row}" for row in [table["header"], *table["rows"]]), sep="\n")
    print("\nThe records of shop.html, without the old prices that its style sheet hides:")
    for record in pages["shop.html"]["records"]:
        print(" ", " | ".join(unit["text"] for unit in record["units"]))


def watch(url: str, site: Path, folder: Path) -> list[dict[str, Any]]:
    """Crawl with a history, edit a price and the footer, and crawl again. Returns the changes."""
    outputs = [f"-O{folder / 'changes.html'}", "-O-:biu-changes", "-sAUTOTHROTTLE_ENABLED=0"]
    command = [sys.executable, "-m", "scrapy", "biu", url, "--crawl", "--history", "../site.db"]
    crawl = partial(subprocess.run, command + outputs, cwd=site, check=True, capture_output=True)
    crawl()
    prices = site / "prices.html"
    prices.write_bytes(prices.read_bytes().replace(b"7.00", b"9.50").replace(b"made-up", b"small"))
    return list(map(json.loads, crawl().stdout.splitlines()))


def main(folder: Path, site: Path) -> None:
    handler = partial(QuietHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/index.html"
        feeds = [f"-O{folder / name}:{format_}" for name, format_ in FEEDS.items()]
        command = [sys.executable, "-m", "scrapy", "crawl", "site", "-a", f"url={url}"]
        subprocess.run([*command, "-L", "WARNING", *feeds], cwd=PROJECT, check=True)
        changes = watch(url, site, folder)
        server.shutdown()
    items = list(map(json.loads, (folder / "pages.jsonl").read_bytes().splitlines()))
    print(f"Crawled {len(items)} pages. The warning is meant: one of them is a binary file.")
    show({item["url"].rpartition("/")[2]: item for item in items})
    print("\nWhat a history reports after a price and a footer were edited:")
    for row in changes:
        for line in row["lines"]:
            texts = " -> ".join(line[side]["text"] for side in ("old", "new") if line[side])
            print(f"  {row['url'].rpartition('/')[2]}, {line['type']}: {texts}")
    print("\nFeeds:", *(f"  {folder / name}" for name in [*FEEDS, "changes.html"]), sep="\n")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(PROJECT / "demo_site", Path(scratch, "site"))
        main(Path(sys.argv[1] if len(sys.argv) > 1 else "demo-output").resolve(), copy)
