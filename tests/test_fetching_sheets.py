"""Linked sheets in real crawls. "Another host" is a second server, on 127.0.0.2."""

import asyncio
import gzip
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import scrapy
from scrapy import Request, signals
from scrapy.downloadermiddlewares import cookies
from scrapy.exceptions import DropItem
from tldextract import TLDExtract
from w3lib.http import basic_auth_header

from scrapy_biu.crawl.sheet_requests import DownloadCache
from scrapy_biu.css.limits import MAX_IMPORT_DEPTH, MAX_SHEET_SIZE, MAX_SHEETS
from tests.crawling import ADDON, PageSpider, Reply, crawl, texts

HIDE = ".old{display:none}"
SELECT_REACTOR = {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers))
        reply = self.server.replies.get(self.path, Reply(status=404))
        with suppress(OSError):  # the crawler hangs up on some replies
            if callable(reply):
                reply(self)
            else:
                self.send(reply)

    def send(self, reply):
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.type, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode() if isinstance(reply.body, str) else reply.body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, host):
        super().__init__((host, 0), Handler)
        self.replies, self.seen = {}, []
        self.url = f"http://{host}:{self.server_port}"

    @property
    def paths(self):
        return [path for path, _ in self.seen]

    def page(self, *hrefs, path="/"):
        links = "".join(f"<link rel=stylesheet href='{href}'>" for href in hrefs)
        self.replies[path] = Reply(f"{links}<p class=old>old<p>new")
        return self.url + path


@contextmanager
def serving(host):
    with Server(host) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def home():
    with serving("127.0.0.1") as server:
        yield server


@pytest.fixture
def other():
    with serving("127.0.0.2") as server:
        yield server


def css(text=HIDE, **headers):
    return Reply(text, "text/css", headers=headers)


def redirect(target):
    return Reply(status=302, headers={"Location": target})


def late(handler):
    time.sleep(0.3)
    handler.send(css())


def endless(handler, piece=b"a{}" * 50_000, pause=0):
    handler.send(css(""))
    for _ in range(200):
        handler.wfile.write(piece)
        time.sleep(pause)


def run(urls, settings=(), spider=PageSpider, **arguments):
    settings = {**ADDON, "BIU_STYLESHEETS": "linked", **dict(settings)}
    return crawl(urls, settings, spider, **arguments)


def outcomes(result):
    stats = result.own_stats.items()
    return {name.partition("/")[2]: n for name, n in stats if name.startswith("stylesheets/")}


@pytest.mark.parametrize(
    "settings", [{}, SELECT_REACTOR, {"CONCURRENT_REQUESTS": 1}, {"BIU_WORKERS": 1}]
)
def test_sixty_pages_fetch_their_sheet_once(home, settings):
    home.replies["/a.css"] = late
    result = run([home.page("/a.css", "/gone.css", path=f"/{n}") for n in range(60)], settings)
    assert [texts(item["bius"]) for item in result.items] == [["new"]] * 60
    assert home.paths.count("/a.css") == home.paths.count("/gone.css") == 1
    assert outcomes(result) == {"fetched": 1, "missing": 1}
    assert result.stats["finish_reason"] == "finished"
    assert not result.problems


def test_imports_are_relative_to_where_a_redirect_led_and_cycles_end(home):
    home.replies |= {
        "/a.css": redirect("/v2/a.css"),
        "/v2/a.css": css("@import 'b.css';"),
        "/v2/b.css": css(f"@import 'a.css'; @import '/loop.css'; {HIDE}"),
        "/loop.css": redirect("/loop.css"),
    }
    assert texts(run([home.page("a.css")]).item["bius"]) == ["new"]
    assert sorted(home.paths) == sorted(home.replies)


def test_the_number_of_sheets_and_the_depth_of_imports_are_limited(home):
    home.replies |= {f"/{n}.css": css(f"@import '{n + 1}.css';") for n in range(30)}
    home.replies["/many.css"] = css("".join(f"@import 'x{n}';" for n in range(300)))
    result = run([home.page("0.css"), home.page("many.css", path="/many")])
    assert outcomes(result) == {
        "fetched": MAX_IMPORT_DEPTH + 2,
        "missing": MAX_SHEETS - 1,
        "over_limit": 2,
    }


def test_another_host_is_never_asked_and_is_named_in_the_log(home, other, tmp_path):
    (tmp_path / "a.css").write_text(HIDE)
    other.replies["/a.css"] = css()
    home.replies |= {
        "/moved.css": redirect(f"{other.url}/a.css"),
        "/file.css": redirect((tmp_path / "a.css").as_uri()),
        "/imports.css": css(f"@import '{other.url}/a.css?2';"),
    }
    url = home.page(f"{other.url}/a.css?1", "moved.css", "imports.css", "file.css")
    result = run([url], {"ROBOTSTXT_OBEY": True})
    assert texts(result.item["bius"]) == ["old", "new"]
    assert other.seen == []
    assert outcomes(result)["not_allowed"] == 4
    assert "passed over: 127.0.0.2 (3)" in result.log


@pytest.mark.parametrize(
    ("extra", "allowed"),
    [(["127.0.0.2"], ["127.0.0.1"]), (["*"], []), ([], ["127.0.0.1", "127.0.0.2"])],
)
def test_robots_txt_holds_on_every_allowed_host(home, other, extra, allowed):
    for server in home, other:
        server.replies |= {
            "/robots.txt": Reply("User-agent: *\nDisallow: /no", "text/plain"),
            "/moved.css": redirect("/no-2.css"),
        }
    other.replies["/a.css"] = css()
    names = ["no.css", "moved.css", *(f"no{n}.css" for n in range(6))]
    url = home.page(*names, *(f"{other.url}/{name}" for name in [*names, "a.css"]))
    result = run(
        [url], {"ROBOTSTXT_OBEY": True, "BIU_STYLESHEET_DOMAINS": extra}, allowed_domains=allowed
    )
    assert texts(result.item["bius"]) == ["new"]
    assert sorted(home.paths) == ["/", "/moved.css", "/robots.txt"]
    assert sorted(other.paths) == ["/a.css", "/moved.css", "/robots.txt"]
    assert outcomes(result)["forbidden"] == 16


class InTurn(PageSpider):
    async def start(self):
        yield scrapy.Request(self.urls.pop(0))

    def parse(self, response):
        yield {"url": response.url}
        if self.urls:
            yield scrapy.Request(self.urls.pop(0))


def test_a_page_does_not_gain_a_sheet_that_another_page_was_allowed(home, other):
    other.replies["/a.css"] = css()
    result = run([other.page("a.css"), home.page(f"{other.url}/a.css")], spider=InTurn)
    assert texts(result.by_url[f"{other.url}/"]["bius"]) == ["new"]
    assert texts(result.by_url[f"{home.url}/"]["bius"]) == ["old", "new"]


def test_credentials_go_to_the_pages_own_host_alone(home, other):
    home.replies |= {"/a.css": redirect(f"{other.url}/a.css")}
    other.replies["/a.css"] = css()
    settings = {
        "BIU_STYLESHEET_DOMAINS": ["*"],
        "ROBOTSTXT_OBEY": True,
        "DEFAULT_REQUEST_HEADERS": {"Cookie": "id=secret", "x-api-key": "secret"},
    }
    login = {"http_user": "user", "http_pass": "secret", "http_auth_domain": None}
    assert texts(run([home.page("a.css")], settings, **login).item["bius"]) == ["new"]
    private = {"Cookie", "X-Api-Key", "Authorization"}
    assert private <= set(dict(home.seen)["/a.css"])
    assert other.paths == ["/robots.txt", "/a.css"]
    assert all(private.isdisjoint(headers) for _, headers in other.seen)


class TwoJars(PageSpider):
    async def start(self):
        # Scrapy would download the public suffix list to check the domain of a cookie.
        cookies._split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None)
        for jar, url in enumerate(self.urls):
            yield Request(url, meta={"cookiejar": jar})


def test_a_sheet_is_asked_for_with_the_cookie_jar_of_its_page(home, other):
    urls = []
    for name in "ab":
        urls.append(home.page(f"/{name}.css", f"{other.url}/{name}.css", path=f"/{name}"))
        home.replies[f"/{name}"].headers["Set-Cookie"] = f"user={name}"
        home.replies[f"/{name}.css"] = css()
    result = run(urls, {"COOKIES_ENABLED": True, "BIU_STYLESHEET_DOMAINS": ["*"]}, TwoJars)
    assert [texts(item["bius"]) for item in result.items] == [["new"]] * 2
    sent = {path: headers["Cookie"] for path, headers in home.seen}
    assert sent == {"/a": None, "/b": None, "/a.css": "user=a", "/b.css": "user=b"}
    assert [headers["Cookie"] for _, headers in other.seen] == [None, None]


def test_a_sheet_goes_through_the_proxy_of_its_page(home, other):
    # A proxy is asked for whole URLs, so the second server can play one.
    page = home.page("/a.css")
    other.replies |= {page: home.replies["/"], f"{home.url}/a.css": css()}
    proxy = other.url.replace("//", "//user:secret@")
    result = run([page], request_options={"meta": {"proxy": proxy}})
    assert texts(result.item["bius"]) == ["new"]
    assert (home.paths, other.paths) == ([], list(other.replies))
    logins = [headers["Proxy-Authorization"] for _, headers in other.seen]
    assert logins == [basic_auth_header("user", "secret").decode()] * 2


@pytest.mark.parametrize("reactor", [{}, SELECT_REACTOR])
def test_bad_sheets_cost_a_stat_and_no_item(home, reactor):
    bomb = gzip.compress(b" " * (MAX_SHEET_SIZE + 1))
    home.replies |= {
        "/endless": endless,
        "/slow": lambda handler: endless(handler, b" ", 0.1),
        "/bomb": css(bomb, **{"Content-Encoding": "gzip"}),
        "/html": Reply("<p>Not found"),
        "/mislabelled": css("<!DOCTYPE html><p>Not found"),
        "/hang-up": lambda handler: None,
        "/hostile": css("{" * 100_000),
        "/good": css(),
    }
    hrefs = [*home.replies, "http://[bad", "http://127.0.0.1:bad/"]
    urls = [home.page(*hrefs, path=f"/{n}") for n in range(3)]
    result = run(urls, {"DOWNLOAD_TIMEOUT": 2, **reactor})
    assert [texts(item["bius"]) for item in result.items] == [["new"]] * 3
    assert len(home.paths) == len(set(home.paths))
    expected = {"too_large": 2, "timed_out": 1, "not_css": 2, "failed": 1, "fetched": 2}
    assert outcomes(result) == {**expected, "not_allowed": 3}


@pytest.mark.parametrize(
    "sheet",
    [
        Reply(".旧{display:none}".encode("gbk"), "text/css; charset=gb2312"),
        css('@charset "big5";.舊{display:none}'.encode("big5")),
        css(".旧{display:none}".encode("utf-16")),
        css(".旧{display:none}".encode("gbk")),
    ],
)
def test_encodings(home, sheet):
    page = "<link rel=stylesheet href=a.css><p class='旧 舊'>旧<p>新".encode("gbk")
    home.replies |= {"/": Reply(page, "text/html; charset=gbk"), "/a.css": sheet}
    assert texts(run([home.url]).item["bius"]) == ["新"]


def test_sheets_do_not_use_up_the_page_count(home):
    hrefs = [f"/{n}.css" for n in range(12)]
    home.replies |= dict.fromkeys(hrefs, late)
    urls = [home.page(*hrefs, path=f"/{n}") for n in range(20)]
    result = run(urls, {"CLOSESPIDER_PAGECOUNT": 3, "CONCURRENT_REQUESTS": 1}, InTurn)
    assert [texts(item["bius"]) for item in result.items] == [["new"]] * 3
    assert result.stats["finish_reason"] == "closespider_pagecount"


def test_the_http_cache_has_the_sheets_too(home, tmp_path):
    home.replies |= {"/a.css": redirect("b.css"), "/b.css": css()}
    settings = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path)}
    for _ in range(2):
        assert texts(run([home.page("a.css")], settings).item["bius"]) == ["new"]
        assert home.paths == ["/", "/a.css", "/b.css"]


class FillsCache(PageSpider):
    async def parse(self, response):
        cache, self.notes = DownloadCache(100_000), []

        async def download():
            self.notes.append(url)
            return "sheet", 10_000

        for url in [*map(str, range(2000)), "1999", "0"]:
            await cache.get(url, download)


def test_the_cache_forgets_the_oldest_sheets(home):
    assert crawl([home.page()], {}, FillsCache).notes[-3:] == ["1998", "1999", "0"]


def test_a_request_that_switches_sheets_off_fetches_none(home):
    home.replies["/a.css"] = css()
    result = run([home.page("a.css")], request_options={"meta": {"biu": {"stylesheets": False}}})
    assert texts(result.item["bius"]) == ["old", "new"]
    assert "/a.css" not in home.paths


class WaitingSpider(PageSpider):
    """Asks for its page until that has its sheet."""

    async def start(self):
        self.crawler.signals.connect(self.note, signals.item_scraped)
        self.notes = []
        while ["new"] not in self.notes and len(self.notes) < 200:
            yield Request(self.urls[0], dont_filter=True)
            await self.crawler.signals.wait_for(signals.item_scraped)
            await asyncio.sleep(0.2)

    def note(self, item):
        self.notes.append(texts(item["bius"]))


def test_a_sheet_that_fails_for_a_while_costs_a_warning_and_is_asked_for_again(home):
    replies = [Reply(status=503), Reply(status=503), css()]
    home.replies["/a.css"] = lambda handler: handler.send(replies.pop(0))
    result = run([home.page("a.css", "gone.css")], {"RETRY_ENABLED": True}, WaitingSpider)
    assert (result.notes[0], result.notes[-1]) == (["old", "new"], ["new"])
    assert (home.paths.count("/a.css"), home.paths.count("/gone.css")) == (3, 1)
    (warning,) = result.problems
    assert warning.startswith(f"WARNING Cannot fetch the style sheet {home.url}/a.css (status 503)")


@pytest.mark.parametrize(
    ("settings", "has_referer"),
    [({}, True), ({"REFERER_ENABLED": False}, False), ({"REFERRER_POLICY": "no-referrer"}, False)],
)
def test_a_sheet_is_asked_for_from_its_pages_address_and_as_discreetly(home, settings, has_referer):
    clients = []
    home.replies["/a.css"] = lambda handler: clients.append(handler.client_address[0])
    options = {"meta": {"bindaddress": ("127.0.0.3", 0)}}
    run([home.page("a.css")], settings, request_options=options)
    assert clients == ["127.0.0.3"]
    assert dict(home.seen)["/a.css"]["Referer"] == (f"{home.url}/" if has_referer else None)


def test_a_cut_sheet_is_left_out_and_plain_text_counts_in_quirks_mode_alone(home):
    cut = gzip.compress(f"{HIDE} {list(range(999))} .old{{display:block}}".encode())[:-30]
    home.replies |= {
        "/cut.css": css(cut, **{"Content-Encoding": "gzip"}),
        "/plain.css": Reply(HIDE, "text/plain"),
        "/standard": Reply("<!DOCTYPE html><link rel=stylesheet href=plain.css><p class=old>old"),
    }
    urls = [home.page("cut.css"), home.page("plain.css", path="/quirks"), f"{home.url}/standard"]
    items = run(urls).by_url
    assert [texts(items[url]["bius"]) for url in urls] == [["old", "new"], ["new"], ["old"]]


class Dropper:
    def process_item(self, item):
        raise DropItem("all", log_level="DEBUG")


# Scrapy 2.14 counts a page 0.1 s before its callback runs. With no delay, a fast machine gets 30
# pages in that time, and the spider closes before any item exists.
CLOSE_WITHOUT_ITEMS = {"CLOSESPIDER_PAGECOUNT_NO_ITEM": 30, "DOWNLOAD_DELAY": 0.02}


def test_items_that_wait_count_as_items_for_closing_the_spider(home):
    def after_the_pages(handler):
        seen = 0
        while seen < (seen := len(home.seen)):
            time.sleep(0.5)
        handler.send(css())

    home.replies["/a.css"] = after_the_pages
    urls = [home.page("a.css", path=f"/{n}") for n in range(120)]
    result = run(urls, {**CLOSE_WITHOUT_ITEMS, "BIU_WORKERS": 1})
    assert (len(result.items), result.stats["finish_reason"]) == (120, "finished")
    assert len(run(urls, {"CLOSESPIDER_ITEMCOUNT": 10}).items) <= 2 * 10 + 2 * 16


def test_items_that_wait_and_are_dropped_do_not_keep_the_spider_open(home):
    urls = [home.page(path=f"/{n}") for n in range(300)]
    settings = {**CLOSE_WITHOUT_ITEMS, "ITEM_PIPELINES": {Dropper: 200}}
    assert run(urls, settings).stats["finish_reason"] == "closespider_pagecount_no_item"
