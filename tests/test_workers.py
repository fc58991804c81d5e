"""BIU_WORKERS and BIU_TIMEOUT in real crawls."""

import asyncio
import importlib
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import partial
from threading import Thread

import psutil
import pytest
from scrapy import Request, signals

from scrapy_biu.crawl import workers
from scrapy_biu.crawl.workers import Workers
from tests.crawling import ADDON, OFFLINE, ROOT, PageSpider, Reply, crawl, crawl_here, texts

WORKERS = {**ADDON, "BIU_WORKERS": 1}
FIELDS = ("xhtml", "tree", "markdown", "metadata", "tables", "pairs", "records", "product")
EVERYTHING = {
    **ADDON,
    **{f"BIU_{name.upper()}_FIELD": name for name in FIELDS},
    "BIU_SPANS": True,
    "BIU_MAIN_CONTENT": True,
    "BIU_STYLESHEETS": "linked",
    "BIU_DROP": ["//p[@class='odd  spaces ']"],
}
PAGE = """<title>绿茶</title><link rel=stylesheet href=/a.css><h1>绿茶</h1><p class=old>Old
    <p>产地：<b>杭州</b><p class="odd  spaces ">Dropped<aside>Advert</aside>
    <table><tr><th>Tea<th>Price<th>Stock<tr><td>Green<td>9<td>2<tr><td>Black<td>4<td>3</table>"""
# Each paragraph is compared with all before it, which would take minutes.
ENDLESS = {"BIU_DROP": ["//p[count(preceding::p[count(preceding::p) > 1]) < 0]"]}
LONG_PAGE = "<p>x" * 4000


def workers_of(process):
    found = []
    for child in process.children():
        with suppress(psutil.NoSuchProcess):  # libraries start short-lived children of their own
            found += [child] if Workers.__module__ in child.cmdline() else []
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class DroppingSpider(PageSpider):
    def parse(self, response):
        if response.url.endswith("/drop"):
            response.css("aside").drop()
        for number in range(2):
            yield {"url": f"{response.url}#{number}"}


@pytest.mark.parametrize(
    "settings",
    [
        {"BIU_NORMALIZE": True},
        {"BIU_NORMALIZE": "tree", "BIU_ATTACH": "first"},
        {"BIU_NORMALIZE": False, "TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"},
    ],
)
def test_items_are_the_same_as_without_workers(site, settings):
    site |= {
        "/": PAGE,
        "/drop": PAGE,
        "/deep": "<table><td>" * 600,
        "/json": Reply("{}", "text/json"),
    }
    site["/gbk"] = Reply(PAGE.encode("gbk"), "text/html; charset=gbk")
    urls = site.urls
    site["/a.css"] = Reply(".old {display: none}", "text/css")
    alone, apart = (
        crawl(urls, {**EVERYTHING, **settings, "BIU_WORKERS": count}, DroppingSpider)
        for count in (0, 2)
    )
    assert apart.by_url == alone.by_url
    assert (apart.own_stats, apart.problems) == (alone.own_stats, alone.problems)
    item = apart.by_url[site.url("/drop#0")]
    advert = [] if settings["BIU_NORMALIZE"] else ["Advert"]
    assert texts(item["bius"])[:-9] == ["绿茶", "绿茶", "产地：杭州", *advert]
    assert item["tables"][0]["header"] == ["Tea", "Price", "Stock"]


class CountsItems(PageSpider):
    def parse(self, response):
        yield from ({"n": n} for n in range(300))


@pytest.mark.parametrize("loop", [{}, {"TWISTED_REACTOR": None}])
def test_the_items_of_one_page_keep_their_order(site, loop):
    site["/"] = "<p>a"
    items = crawl(site.urls, {**WORKERS, **loop}, CountsItems).items
    assert [item["n"] for item in items] == list(range(300))


def test_a_page_past_the_timeout_loses_only_its_units(site):
    site |= {"/long": LONG_PAGE, "/a": "<p>a", "/b": "<p>b"}
    result = crawl(site.urls, {**WORKERS, **ENDLESS, "BIU_TIMEOUT": 2})
    assert result.by_url[site.url("/long")]["bius"] is None
    assert (result.own_stats["skipped/timeout"], result.own_stats["pages"]) == (1, 2)
    assert result.problems == [
        f"WARNING Cannot parse {site.url('/long')}: page took more than 2 seconds (BIU_TIMEOUT)"
    ]


def test_the_imports_of_a_new_worker_are_not_on_the_first_pages_clock(tmp_path, monkeypatch):
    (tmp_path / "slow_import.py").write_text("import time; time.sleep(3)\ndef task(): return 1")
    monkeypatch.syspath_prepend(tmp_path)
    with closing(Workers(1, timeout=2)) as pool:
        assert pool._run_on_thread(importlib.import_module("slow_import").task, ()) == 1


class KillingSpider(PageSpider):
    """Takes its pages one by one, and kills the worker after the first."""

    async def start(self):
        for url in self.urls:
            yield Request(url)
            await self.crawler.signals.wait_for(signals.item_scraped)
            if url == self.urls[0]:
                (worker,) = workers_of(psutil.Process())
                self.kill(worker)

    def kill(self, worker):
        if self.when == "idle":
            worker.kill()
            os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)  # for all of its threads
            return

        def once_busy():
            spent = worker.cpu_times().user
            wait_until(lambda: worker.cpu_times().user > spent + 0.5)
            worker.kill()

        Thread(target=once_busy).start()


def test_a_worker_that_dies_costs_one_page_its_units(site):
    site |= {"/a": "<p>a", "/long": LONG_PAGE, "/b": "<p>b"}
    result = crawl(site.urls, WORKERS | ENDLESS, KillingSpider, when="busy")
    assert [item["bius"] and texts(item["bius"]) for item in result.items] == [["a"], None, ["b"]]
    assert result.own_stats["skipped/worker_died"] == len(result.problems) == 1


def test_a_worker_that_dies_while_idle_costs_nothing(site):
    site |= {"/a": "<p>a", "/b": "<p>b"}
    result = crawl(site.urls, WORKERS, KillingSpider, when="idle")
    assert [texts(item["bius"]) for item in result.items] == [["a"], ["b"]]
    assert not result.problems


class CountingSpider(PageSpider):
    notes = seen = 0

    def parse(self, response):
        self.seen += 1
        self.notes = max(self.notes, self.seen - self.crawler.stats.get_value("biu/pages", 0))
        yield {"url": response.url}


def test_downloads_pause_while_pages_wait_for_a_worker(site):
    site |= {f"/{number}": "<p>" + "some words " * 20_000 for number in range(80)}
    limits = {"SCRAPER_SLOT_MAX_ACTIVE_SIZE": 1_000_000, "CONCURRENT_REQUESTS": 4}
    result = crawl(site.urls, {**WORKERS, **limits, "BIU_NORMALIZE": False}, CountingSpider)
    assert result.own_stats["pages"] == 80
    assert 1 < result.notes <= 5 + 2 * 4


class SlowCountingSpider(CountingSpider):
    """Its pages wait before they reach the pipeline, as all do for a moment in Scrapy 2.14."""

    async def parse(self, response):
        (item,) = super().parse(response)
        await asyncio.sleep(0.5)
        yield item


@pytest.mark.parametrize("spider", [CountingSpider, SlowCountingSpider])
def test_small_pages_do_not_pile_up(site, spider):
    site |= {f"/{number}": "<p>tea" for number in range(120)}
    result = crawl(site.urls, {**WORKERS, "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 500_000}, spider)
    assert result.own_stats["pages"] == 120
    assert 1 < result.notes <= 10 + 2 * 16


# It has no `if __name__ == "__main__"`, as many scripts do not.
SCRIPT = """
import json, sys
from scrapy.crawler import CrawlerProcess
from tests.crawling import PageSpider

process = CrawlerProcess(json.loads(sys.argv[1]))
process.crawl(PageSpider, urls=sys.argv[2:])
process.start()
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "temporary").mkdir()
    started = []

    def start(urls, settings):
        feed = {"FEEDS": {"items.jsonl": {"format": "jsonl"}}, "LOG_FILE": "log"}
        words = [sys.executable, "script.py", json.dumps(OFFLINE | feed | settings), *urls]
        env = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(tmp_path / "temporary")}
        started.append(psutil.Popen(words, cwd=tmp_path, env=env, start_new_session=True))
        return started[0]

    yield start
    if started[0].poll() is None:
        started[0].kill()


@pytest.mark.parametrize("ending", ["by itself", "Ctrl-C", "SIGTERM", "kill"])
def test_no_process_outlives_a_script(site, script, tmp_path, ending):
    site |= {f"/{number}": f"<p>{number}" * 3000 for number in range(30)}
    process = script(site.urls, {**ADDON, "BIU_WORKERS": 2, "CONCURRENT_REQUESTS": 2})
    feed = tmp_path / "items.jsonl"
    wait_until(lambda: len(workers_of(process)) == 2 and feed.exists() and feed.stat().st_size)
    children = process.children(recursive=True)
    if ending == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
    elif ending == "SIGTERM":  # a service manager sends it to every process
        os.killpg(process.pid, signal.SIGTERM)
        for child in children:
            child.terminate()
    elif ending == "kill":
        process.kill()
    process.wait(60)
    wait_until(lambda: all(map(has_ended, children)))
    assert not list((tmp_path / "temporary").iterdir())
    if ending != "kill":
        items = [json.loads(line) for line in feed.read_text().splitlines()]
        assert {len(item["bius"]) for item in items} == {3000}
        assert len(items) == 30 or ending != "by itself"


def test_ctrl_c_while_a_worker_starts_costs_no_page(site, script, tmp_path):
    site["/"] = "<p>a"
    process = script(site.urls, WORKERS)
    wait_until(lambda: workers_of(process))
    os.killpg(process.pid, signal.SIGINT)
    process.wait(60)
    assert texts(json.loads((tmp_path / "items.jsonl").read_text())["bius"]) == ["a"]


class SetUpSpider(PageSpider):
    """Runs `set_up` in the crawl's process, before any worker starts."""

    async def start(self):
        self.set_up()
        async for request in super().start():
            yield request


def hang_the_first_worker(folder):
    (folder / "sitecustomize.py").write_text(
        "import os, time\n"
        "print('a greeting, which is no result', end='', flush=True)\n"
        f"if not os.path.exists(mark := {str(folder / 'hung')!r}):\n"
        "    os.mkdir(mark)\n"
        "    time.sleep(1000)\n"
    )
    sys.path.insert(0, str(folder))
    workers._START_TIMEOUTS = (2, 60)


def test_a_worker_that_hangs_while_it_starts_is_replaced(site, tmp_path):
    site["/"] = "<p>a"
    result = crawl(site.urls, WORKERS, SetUpSpider, set_up=partial(hang_the_first_worker, tmp_path))
    assert (tmp_path / "hung").exists()
    assert (texts(result.item["bius"]), result.problems) == (["a"], [])


def use_temporary_folder(folder):
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder)


def test_workers_need_no_temporary_files_and_run_inside_a_pool(site, tmp_path):
    site["/"] = "<p>a"
    set_up = partial(use_temporary_folder, tmp_path / "deleted")
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        arguments = {"urls": site.urls, "set_up": set_up}
        result = pool.apply(crawl_here, (SetUpSpider, WORKERS, arguments))
        # Leaving the block would send SIGTERM and wait, but Scrapy's handler swallows that signal.
        pool.close()
        pool.join()
    assert (texts(result.item["bius"]), result.problems) == (["a"], [])
