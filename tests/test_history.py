"""A history in the crawls of a project, of a site that is edited between them."""

import json
import os
import shutil
import signal
import sqlite3
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from scrapy import signals
from scrapy.exceptions import CloseSpider
from scrapy.extensions.feedexport import FileFeedStorage

from scrapy_biu import SiteSpider
from scrapy_biu.changes.history import History
from tests.crawling import ADDON, PageSpider, Reply, Site, crawl
from tests.test_diff import OTHER, RULE, brief

SAMPLE = Path(__file__).parent / "data" / "history-1.db"
EDITED = RULE.replace("twice", "once")
EDIT = [f"{RULE} > {EDITED}"]
CHALLENGE = "<p>Just a moment..."


def page(name, rule=RULE, head=""):
    return f"<!doctype html>{head}<h1>{name}</h1><p>{rule}<p>{OTHER}"


def moved(to, status=301):
    return Reply(status=status, headers={"Location": to})


def read_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def statuses(rows):
    found = {row["url"].split("/", 3)[3]: row["status"] for row in rows}
    assert len(found) == len(rows)
    return found


def night(site, folder, paths=None, spider=PageSpider, feeds=(), **settings):
    """One crawl with a history. It gains `rows`, its feed of changes, and `changes`, its items'."""
    feed = folder / "changes.jsonl"
    feeds = {**dict(feeds), str(feed): {"format": "biu-changes", "overwrite": True}}
    settings = {**ADDON, "BIU_HISTORY": folder / "site.db", "FEEDS": feeds, **settings}
    result = crawl([site.url(path) for path in paths or site], settings, spider)
    result.rows = read_rows(feed)
    result.changes = {url.split("/", 3)[3]: item["change"] for url, item in result.by_url.items()}
    return result


class ManyItemsSpider(PageSpider):
    handle_httpstatus_list = [403]

    def parse(self, response):
        yield from ({"url": response.url, "number": number} for number in range(3))


@pytest.mark.parametrize("workers", [0, 1])
def test_each_page_gets_its_status(site, tmp_path, workers):
    names = ["same", "edited", "gone", "moved", "away", "unreached"]
    names += ["failing", "refused", "challenged", "shortened"]
    site.update({f"/{name}": page(name) for name in names})
    report = {str(tmp_path / "changes.html"): {"format": "biu-report", "overwrite": True}}
    options = {"spider": ManyItemsSpider, "feeds": report, "BIU_WORKERS": workers}
    first = night(site, tmp_path, **options)
    assert statuses(first.rows) == dict.fromkeys(names, "new")
    assert first.changes["same"]["since"] is None
    assert brief(first.changes["same"]["lines"]) == ["+same", f"+{RULE}", f"+{OTHER}"]

    site["/same"] = page("same", head="<script>token = 2</script>")
    site["/edited"] = page("edited", EDITED)
    site["/gone"] = Reply(status=410)
    site["/moved"], site["/away"] = moved("/same"), moved("/fresh", 302)
    site["/failing"], site["/refused"] = Reply(status=503), Reply(page("No"), status=403)
    site["/challenged"] = site["/shortened"] = CHALLENGE
    site["/fresh"] = page("fresh")
    second = night(site, tmp_path, set(site) - {"/unreached"}, **options)
    assert second.problems == []
    found = {"edited": "changed", "fresh": "new"}
    assert statuses(second.rows) == found | {"gone": "removed", "moved": "removed"}
    assert {name: change["status"] for name, change in second.changes.items()} == found | {
        "same": "same",
        **dict.fromkeys(["refused", "challenged", "shortened"], "doubtful"),
    }
    assert second.rows[0] == {"url": site.url("/edited"), **second.changes["edited"]}
    assert brief(second.rows[0]["lines"]) == EDIT
    assert datetime.fromisoformat(second.rows[0]["since"]).tzinfo
    assert brief(second.rows[2]["lines"]) == ["-gone", f"-{RULE}", f"-{OTHER}"]
    assert second.own_stats["changes/changed"] == 1
    assert "<ins>once</ins>" in (tmp_path / "changes.html").read_text("utf-8")

    site.update({f"/{name}": page(name) for name in ("failing", "refused", "challenged", "away")})
    third = night(site, tmp_path, BIU_ONLY_CHANGED=True, BIU_ATTACH="all", **options)
    assert statuses(third.rows) == {"shortened": "changed"}
    assert [item["url"] for item in third.items] == [site.url("/shortened")] * 3
    assert third.problems == []


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    with Site() as site:
        site.update({f"/{name}": page(name) for name in "abc"})
        night(site, folder)
        site.update({"/a": page("a", EDITED), "/b": Reply(status=404), "/c": page("c", EDITED)})
        yield site, folder / "site.db"


@pytest.fixture
def edited(first_night, tmp_path):
    """A site with three changes that the history in `tmp_path` has not seen."""
    shutil.copy(first_night[1], tmp_path)
    return first_night[0]


THREE = {"a": "changed", "b": "removed", "c": "changed"}


class KilledSpider(PageSpider):
    def closed(self, reason):
        os.kill(os.getpid(), signal.SIGKILL)


class InterruptedSpider(PageSpider):
    def parse(self, response):
        yield from super().parse(response)
        raise CloseSpider("shutdown")


class OddItemSpider(PageSpider):
    def parse(self, response):
        yield {"url": response.url, "odd": range(3)}


class FailingStorage(FileFeedStorage):
    def store(self, file):
        raise OSError("no space")


class FailingPipeline:
    def process_item(self, item):
        if item["url"].endswith("/a"):
            raise ConnectionError
        return item


def test_a_killed_crawl_loses_no_change(edited, tmp_path):
    with pytest.raises(BrokenProcessPool):
        night(edited, tmp_path, spider=KilledSpider)
    night(edited, tmp_path, spider=InterruptedSpider)
    assert statuses(night(edited, tmp_path).rows) == THREE


def test_a_feed_that_fails_loses_no_change(edited, tmp_path):
    items = {str(tmp_path / "items.jsonl"): {"format": "jsonl"}}
    for options in (
        {"spider": OddItemSpider, "feeds": items},
        {"FEED_STORAGES": {"": FailingStorage, "file": FailingStorage}},
        {
            "feeds": {str(tmp_path): {"format": "biu-report"}},
            "BIU_ONLY_CHANGED": True,
            "paths": ["/b"],
        },
    ):
        assert "the next crawl will report the same" in night(edited, tmp_path, **options).log
    assert statuses(night(edited, tmp_path, FEED_STORE_EMPTY=False).rows) == THREE


def test_a_page_whose_item_fails_is_reported_again(edited, tmp_path):
    night(edited, tmp_path, ITEM_PIPELINES={FailingPipeline: 900})
    assert statuses(night(edited, tmp_path).rows) == {"a": "changed"}


def test_a_paused_job_reports_each_change_once(edited, tmp_path):
    job = {"JOBDIR": str(tmp_path / "job")}
    paused = night(edited, tmp_path, ["/a"], InterruptedSpider, **job)
    assert statuses(paused.rows) == {"a": "changed"}
    abandoned = tmp_path / "abandoned"
    abandoned.mkdir()
    shutil.copy(tmp_path / "site.db", abandoned)
    assert statuses(night(edited, tmp_path, **job).rows) == {"b": "removed", "c": "changed"}
    assert night(edited, tmp_path).rows == []
    assert statuses(night(edited, abandoned).rows) == THREE


def test_another_setting_is_no_change_and_hides_none(site, tmp_path):
    site.update({f"/{name}": page(name) + "<aside>Call 12</aside><nav>Home</nav>" for name in "ab"})
    night(site, tmp_path, BIU_DROP=["aside"])
    site["/b"] = site["/b"].replace("12", "13").replace("twice", "daily")
    settings = {
        "BIU_DROP": ["nav"],
        "BIU_UNIT_FIELDS": ["text"],
        "BIU_CHANGE_IGNORE": "twice|daily",
    }
    second = night(site, tmp_path, **settings)
    assert statuses(second.rows) == {"b": "changed"}
    assert brief(second.rows[0]["lines"]) == ["Call 12 > Call 13"]
    assert list(second.items[0]["bius"][0]) == ["text"]


class DroppingSpider(PageSpider):
    def parse(self, response):
        response.css("aside").drop()
        yield from super().parse(response)


def test_sheets_and_the_spiders_own_deletions_are_kept(site, tmp_path):
    more = "<p class=old>Sold out<aside>Advert</aside>"
    for name in "ab":
        site[f"/{name}"] = page(name, head=f"<link rel=stylesheet href={name}.css>") + more
        site[f"/{name}.css"] = Reply(".old {display: none}", "text/css")
    options = {"paths": ["/a", "/b"], "spider": DroppingSpider, "BIU_STYLESHEETS": "linked"}
    night(site, tmp_path, **options)
    site["/a.css"], site["/b.css"] = Reply(status=404), Reply("p {}", "text/css")
    (row,) = night(site, tmp_path, **options).rows
    assert (row["url"], brief(row["lines"])) == (site.url("/b"), ["+Sold out"])


def test_the_http_cache(edited, tmp_path):
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path / "cache")}
    (warning,) = night(edited, tmp_path, ["/a"], **cache).problems
    assert "never asks the site again" in warning
    policy = "scrapy.extensions.httpcache.RFC2616Policy"
    second = night(edited, tmp_path, HTTPCACHE_POLICY=policy, **cache)
    assert (statuses(second.rows), second.problems) == ({"b": "removed", "c": "changed"}, [])


def test_among_duplicates_the_known_url_wins(site, tmp_path):
    site["/z"] = page("Tea")
    options = {"BIU_DEDUPLICATE": True, "CONCURRENT_REQUESTS": 1}
    night(site, tmp_path, **options)
    site["/a"] = page("Tea")
    second = night(site, tmp_path, ["/a", "/z"], **options)
    assert site.requests[1][0] == "/a"
    assert (second.rows, list(second.changes)) == ([], ["z"])


class OwnSiteSpider(SiteSpider):
    name = "own"

    def __init__(self, urls):
        super().__init__(start_urls=urls)


def test_a_site_spider_asks_for_known_pages_even_if_its_start_is_gone(edited, tmp_path):
    result = night(edited, tmp_path, ["/"], OwnSiteSpider, AUTOTHROTTLE_ENABLED=False)
    assert statuses(result.rows) == THREE


def change_file(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


SPOILERS = {
    "is no history": lambda path: path.write_text("url,price\n" * 100),
    "is damaged": lambda path: path.write_bytes(path.read_bytes()[:-4096]),
    "it is damaged": lambda path: change_file(path, "UPDATE texts SET data = x'00'"),
    "another program's": lambda path: change_file(path, "PRAGMA application_id = 0"),
    "needs a newer scrapy-biu": lambda path: change_file(path, "PRAGMA user_version = 2"),
    "in use": lambda path: History(str(path)),
}


@pytest.mark.parametrize("cause", SPOILERS)
def test_a_bad_file_is_refused_untouched(cause, tmp_path):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    user = SPOILERS[cause](path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"history-1.db cannot be used: .*{cause}"):
        History(str(path))
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
    if isinstance(user, History):
        user.close()


def test_a_history_of_version_1_opens(site, tmp_path):
    """The sample was written by the release that brought histories. Never write it again."""
    path = shutil.copy(SAMPLE, tmp_path / "site.db")
    hosts = f"'http://127.0.0.1:8000', '{site.url('')}'"
    for column in ("url", "sheets"):
        change_file(path, f"UPDATE pages SET {column} = replace({column}, {hosts})")
    hidden = "<link rel=stylesheet href=a.css><p class=old>Sold out"
    site.update({"/same": page("龙井"), "/edited": page("Kiln", EDITED, hidden)})
    site.update({"/a.css": Reply(".old {display: none}", "text/css"), "/doubtful": CHALLENGE})
    result = night(
        site, tmp_path, ["/same", "/edited", "/doubtful", "/gone"], BIU_STYLESHEETS="linked"
    )
    assert statuses(result.rows) == {"doubtful": "changed", "edited": "changed", "gone": "removed"}
    assert brief(result.changes["edited"]["lines"]) == EDIT
    assert result.changes["same"]["since"].startswith("2026-")


class LookingSpider(PageSpider):
    """Opens the history as soon as the engine stops, before any of the add-on's handlers run."""

    @classmethod
    def from_crawler(cls, crawler, **kwargs):
        spider = super().from_crawler(crawler, **kwargs)
        crawler.signals.connect(spider.look, signals.engine_stopped)
        return spider

    def look(self):
        with closing(History(self.settings["BIU_HISTORY"])) as history:
            self.notes = history.knows(self.urls[0])


@pytest.mark.parametrize("settings", [{}, {"FEEDS": {}}, {"TWISTED_REACTOR": None}])
def test_the_history_is_saved_before_scrapy_closes_its_connections(site, tmp_path, settings):
    site["/"] = page("a")
    (tmp_path / "changes.jsonl").touch()
    result = night(site, tmp_path, spider=LookingSpider, **settings)
    assert (result.notes, result.problems) == (True, [])
