"""Real crawls of a loopback server, each in a process of its own, since a reactor starts once."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import scrapy
from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.cmdline import execute
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "example_project"
PIPELINE = {"ITEM_PIPELINES": {"scrapy_biu.BiuPipeline": 100}}
ADDON = {"ADDONS": {"scrapy_biu.Addon": 500}}
# The first two open ports, and the third may fetch the public suffix list.
OFFLINE = {
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "COOKIES_ENABLED": False,
}

# Imports take longer than most crawls here, so each process is forked from one that has them.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        *("aiohttp.web", "numpy", "pytest", "tldextract", "tests.crawling"),
        *("scrapy.cmdline", "scrapy.commands.parse", "scrapy.core.downloader.handlers.http11"),
        *("scrapy.core.engine", "scrapy.extensions.feedexport", "scrapy.extensions.telnet"),
        *("scrapy_biu.cli.run", "scrapy_biu.crawl.middleware", "scrapy_biu.crawl.pipeline"),
    ]
)


@dataclass
class Reply:
    body: bytes | str = b""
    type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)


class Site(dict):
    """Serves what is put in it, by path: markup, or a `Reply`."""

    def __enter__(self):
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/"):
        return f"http://127.0.0.1:{self._server.server_port}{path}"

    @property
    def urls(self):
        return [self.url(path) for path in self]


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        site = self.server.site
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append((self.path, sent))
        reply = site.get(self.path, Reply("<h1>Not found</h1>", status=404))
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = _answer  # noqa: N815

    def log_message(self, *_):
        pass


class PageSpider(scrapy.Spider):
    name = "pages"
    request_options = {}

    async def start(self):
        for url in self.urls:
            yield scrapy.Request(url, **self.request_options)

    def parse(self, response):
        yield {"url": response.url}


@dataclass
class Crawl:
    items: list
    stats: dict
    log: str
    notes: object  # whatever the spider left in its attribute of that name

    @property
    def item(self):
        (only,) = self.items
        return only

    @property
    def by_url(self):
        return {ItemAdapter(item)["url"]: item for item in self.items}

    @property
    def problems(self):
        lines = self.log.splitlines()
        return [line for line in lines if line.startswith(("WARNING", "ERROR", "CRITICAL"))]

    @property
    def own_stats(self):
        return {name[4:]: value for name, value in self.stats.items() if name.startswith("biu/")}


def crawl(urls, settings, spider=PageSpider, **arguments):
    with ProcessPoolExecutor(1, _PROCESSES) as pool:
        return pool.submit(crawl_here, spider, settings, {"urls": urls, **arguments}).result(100)


def crawl_here(spider, settings, arguments):
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        defaults = {"LOG_FILE": str(log), "LOG_FORMAT": "%(levelname)s %(message)s"}
        settings = {**OFFLINE, **defaults, "RETRY_ENABLED": False, **settings}
        process = (CrawlerProcess if "TWISTED_REACTOR" in settings else AsyncCrawlerProcess)(
            settings
        )
        crawler = process.create_crawler(spider)
        items = []

        def collect(item):
            items.append(item)

        crawler.signals.connect(collect, signals.item_scraped)
        process.crawl(crawler, **arguments)
        process.start()
        notes = getattr(crawler.spider, "notes", None)
        return Crawl(items, crawler.stats.get_stats(), log.read_text("utf-8"), notes)


def scrapy_command(*words):
    offline = [f"-s{name}={value}" for name, value in OFFLINE.items()]
    return [sys.executable, "-m", "scrapy", *map(str, words), *offline]


def run_scrapy(*words, cwd, input=None):
    """Run a `scrapy` command as `subprocess.run` would, without the cost of a new interpreter."""
    command = scrapy_command(*words)
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(input or "", "utf-8")
        environment = os.environ | {"PYTHONUTF8": "1", "PYTHONPATH": str(ROOT)}
        process = _PROCESSES.Process(target=_run, args=(command, cwd, environment, streams))
        process.start()
        process.join(100)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(command, 100)
        output, errors = (stream.read_text("utf-8") for stream in streams[1:])
    return subprocess.CompletedProcess(command, process.exitcode, output, errors)


def _run(command, cwd, environment, streams):
    os.chdir(cwd)
    os.environ.update(environment)
    sys.path.insert(0, str(cwd))
    for number, (name, path) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
        mode = "w" if number else "r"
        with path.open(mode) as file:
            os.dup2(file.fileno(), number)
        errors = "backslashreplace" if name == "stderr" else "surrogateescape"
        setattr(sys, name, os.fdopen(number, mode, encoding="utf-8", errors=errors, closefd=False))
    sys.argv = command[2:]
    execute()


def texts(units):
    return [unit["text"] for unit in units]
