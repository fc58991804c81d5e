"""Serve the demo site on loopback, crawl it, and say where the feeds are."""

import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

PROJECT = Path(__file__).resolve().parent
FEEDS = {"pages.jsonl": "jsonl", "pages.md": "biu-markdown", "chunks.jsonl": "biu-chunks"}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def main(folder: Path) -> None:
    handler = partial(QuietHandler, directory=PROJECT / "demo_site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/index.html"
        feeds = [f"-O{folder / name}:{format_}" for name, format_ in FEEDS.items()]
        command = [sys.executable, "-m", "scrapy", "crawl", "site", "-a", f"url={url}"]
        subprocess.run([*command, "-L", "WARNING", *feeds], cwd=PROJECT, check=True)
        server.shutdown()
    pages = (folder / "pages.jsonl").read_bytes().count(b"\n")
    print(f"Crawled {pages} pages. The warning is meant: one of them is a binary file.\nFeeds:")
    print(*(f"  {folder / name}" for name in FEEDS), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "demo-output").resolve())
