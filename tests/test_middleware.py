import gzip
import json

import pytest
import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.pipelines.files import FilesPipeline
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider

from scrapy_biu import NormalizeMiddleware, parse
from tests.crawling import ADDON, PageSpider, Reply, crawl, texts

BROKEN = "<table><td>a<b>b<p>c</b>d</table></html><script>e</script><p hidden>f"
REPAIRED = (
    b"<html><head></head><body><table><tbody><tr><td>a<b>b</b><p><b>c</b>d</p></td></tr></tbody>"
    b'</table><script>e</script><p hidden="">f</p></body></html>'
)


class BodySpider(PageSpider):
    handle_httpstatus_list = [304]

    def parse(self, response):
        yield {"url": response.url, "body": response.body, "headers": dict(response.headers)}


def test_the_spider_gets_the_repaired_page_with_nothing_deleted(site):
    site["/"] = BROKEN
    assert crawl(site.urls, ADDON, BodySpider).item["body"] == REPAIRED


class SharingSpider(PageSpider):
    def parse(self, response):
        owners = [response.xpath(unit["xpath"]).getall() for unit in parse(response).units]
        response.css("h2")[0].root.text = "changed"
        yield {"owners": owners}


def test_spider_and_pipeline_share_one_tree(site):
    site["/"] = "<h2>a<p>b</p></h2><source><div>c</div>"
    item = crawl(site.urls, ADDON, SharingSpider).item
    assert item["owners"] == [["<h2>a<p>b</p></h2>"], ["<p>b</p>"], ["<div>c</div>"]]
    assert texts(item["bius"]) == ["changed", "b", "c"]


SITEMAP = (
    '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>{}</loc></url></urlset>'
)
UNTOUCHED = {
    "/json": Reply('{"html": "<p>a"}'),
    "/json-list": Reply('\ufeff [1, "<p>"]'),
    "/jsonp": Reply('done({"html": "<p>a"})'),
    "/xml": Reply('<?xml version="1.0"?><a><title/><B>c</B></a>'),
    "/xml-without-prologue": Reply("<catalog><title/></catalog>"),
    "/sitemap": Reply(SITEMAP.format("/a")),
    "/text": Reply("a < b"),
    "/pdf": Reply(b"%PDF-1.4\n<html>\xff\xfe"),
    "/image": Reply(b"\x89PNG\r\n\x1a\n" + bytes(range(256))),
    "/partial": Reply("<p>a", status=206),
    "/not-modified": Reply(status=304),
    "/empty": Reply(),
    "/plain": Reply("<p>a", "text/plain"),
}


def test_what_is_not_a_whole_page_arrives_byte_for_byte(site):
    site.update(UNTOUCHED)
    result = crawl(site.urls, ADDON, BodySpider)
    for path, reply in UNTOUCHED.items():
        sent = reply.body.encode() if isinstance(reply.body, str) else reply.body
        assert result.by_url[site.url(path)]["body"] == sent
    assert "normalized" not in result.own_stats


def test_head(site):
    site["/"] = BROKEN
    item = crawl(site.urls, ADDON, BodySpider, request_options={"method": "HEAD"}).item
    assert (item["body"], item["headers"][b"Content-Length"]) == (b"", [b"%d" % len(BROKEN)])


def test_xhtml_stays_as_it_is_and_keeps_its_text(site):
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><script/><p>a</p><iframe/>b</html>'
    site["/"] = Reply(page, "application/xhtml+xml")
    item = crawl(site.urls, ADDON, BodySpider).item
    assert (item["body"], texts(item["bius"])) == (page.encode(), ["a", "b"])


def test_robots_txt_served_as_html_is_obeyed(site):
    site.update({"/robots.txt": "User-agent: *\n# <b>\nDisallow: /no", "/no": "a", "/yes": "b"})
    result = crawl([site.url("/no"), site.url("/yes")], {**ADDON, "ROBOTSTXT_OBEY": True})
    assert list(result.by_url) == [site.url("/yes")]


class MapSpider(SitemapSpider):
    name = "map"

    def __init__(self, urls):
        super().__init__()
        self.sitemap_urls = urls

    def parse(self, response):
        yield {"url": response.url}


def test_a_sitemap_spider_finds_its_way_through_mislabelled_files(site):
    site["/robots.txt"] = f"# <b>\nSitemap: {site.url('/map.xml')}"
    site["/map.xml"] = SITEMAP.format(site.url("/a"))
    site["/a"] = "<p>a"
    assert texts(crawl([site.url("/robots.txt")], ADDON, MapSpider).item["bius"]) == ["a"]


class FileSpider(PageSpider):
    def parse(self, response):
        yield {"file_urls": [response.url]}


def test_files_are_stored_as_served(site, tmp_path):
    site["/a.html"] = BROKEN
    settings = {**ADDON, "ITEM_PIPELINES": {FilesPipeline: 1}, "FILES_STORE": str(tmp_path)}
    (stored,) = crawl(site.urls, settings, FileSpider).item["files"]
    assert (tmp_path / stored["path"]).read_text() == BROKEN


class FormSpider(PageSpider):
    def parse(self, response):
        yield {"data": json.loads(response.css("script::text").get()), "body": response.body}
        yield response.follow(response.css("a")[0], self.ignore)
        yield scrapy.FormRequest.from_response(response, callback=self.ignore)
        yield scrapy.FormRequest.from_response(response, formnumber=1, callback=self.ignore)
        for link in LinkExtractor().extract_links(response):
            yield scrapy.Request(link.url + "&extracted", self.ignore)

    def ignore(self, response):
        pass


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("gbk", "镕基"), ("big5", "綠茶"), ("shift_jis", "表示"), ("windows-1251", "чай")],
)
def test_legacy_encodings_change_no_url_and_lose_no_character(site, encoding, word):
    page = f"""<meta charset={encoding}>
        <script type=application/ld+json>{{"name": "{word}"}}</script>
        <p>{word} &euro;&#x1F375;<p><a href="/find?q={word}">x</a>
        <form action=/get><input name=q value={word}></form>
        <form action=/post method=post><input name=q value={word}></form>"""
    site["/"] = Reply(page.encode(encoding), "text/html")
    crawl([site.url()], {}, FormSpider)
    without, site.requests = sorted(site.requests), []
    item = crawl([site.url()], ADDON, FormSpider).item
    assert len(without) == 5
    assert sorted(site.requests) == without
    assert item["data"] == {"name": word}
    assert texts(item["bius"]) == texts(parse(item["body"]).units) == [f"{word} €🍵", "x"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_bom_stays(site, encoding):
    site["/"] = Reply("<p>茶".encode(encoding), "text/html; charset=latin-1")
    body = crawl(site.urls, ADDON, BodySpider).item["body"]
    assert body == "<html><head></head><body><p>茶</p></body></html>".encode(encoding)


class JoiningSpider(PageSpider):
    def parse(self, response):
        yield {"joined": response.urljoin("a")}


def test_a_base_at_the_edge_of_scrapys_reach_still_counts(site):
    site["/"] = "<meta name=a content=b>" * 170 + "<base href=/sub/><p>a"
    assert crawl(site.urls, ADDON, JoiningSpider).item["joined"] == site.url("/sub/a")


class OwnResponse(scrapy.http.HtmlResponse):
    pass


class Marker:
    def process_response(self, request, response):
        return response.replace(cls=OwnResponse, flags=["marked"])


class TraitsSpider(PageSpider):
    def parse(self, response):
        self.notes = type(response), response.flags, response.request.url, response.status
        yield {"body": response.body, "headers": dict(response.headers)}


def test_the_response_keeps_its_traits_and_its_headers_stay_true(site):
    headers = {"Content-Encoding": "gzip", "Content-MD5": "stale", "X-Own": "kept"}
    site["/"] = Reply(gzip.compress(BROKEN.encode()), status=203, headers=headers)
    result = crawl(site.urls, {**ADDON, "DOWNLOADER_MIDDLEWARES": {Marker: 540}}, TraitsSpider)
    assert result.notes == (OwnResponse, ["marked"], site.url(), 203)
    assert result.item["body"] == REPAIRED
    headers = result.item["headers"]
    assert headers[b"Content-Length"] == [b"%d" % len(REPAIRED)]
    assert headers[b"X-Own"] == [b"kept"]
    assert b"Content-Md5" not in headers


def test_the_cache_holds_the_original(site, tmp_path):
    site["/"] = BROKEN
    settings = {**ADDON, "HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path)}
    bodies = [crawl(site.urls, settings, BodySpider).item["body"] for _ in range(2)]
    assert (bodies, len(site.requests)) == ([REPAIRED, REPAIRED], 1)
    assert [path.read_text() for path in tmp_path.rglob("response_body")] == [BROKEN]


class SecondMiddleware(NormalizeMiddleware):
    pass


@pytest.mark.parametrize(
    "page",
    [
        BROKEN,
        "<pre>\n\na</pre><textarea>\n\nb</textarea>",
        "<plaintext>a<b>",
        "<form><div></form><form hidden>a",
    ],
)
def test_normalising_twice_changes_nothing_more(site, page):
    site["/"] = page
    once = crawl(site.urls, ADDON, BodySpider).item
    twice = {NormalizeMiddleware: 530, Marker: 520, SecondMiddleware: 510}
    result = crawl(site.urls, {**ADDON, "DOWNLOADER_MIDDLEWARES": twice}, BodySpider)
    assert result.own_stats["normalized"] == 2
    assert (result.item["body"], result.item["bius"]) == (once["body"], once["bius"])


class RulesSpider(CrawlSpider):
    name = "rules"
    rules = [Rule(callback="parse_page", follow=True)]

    def __init__(self, urls):
        super().__init__()
        self.start_urls = urls

    def parse_page(self, response):
        yield {"url": response.url}


def test_a_crawl_spider_pauses_and_resumes(site, tmp_path):
    site.update({f"/{n}": f"<p>page {n}<p><a href=/{n + 1}>next</a>" for n in range(13)})
    settings = {**ADDON, "JOBDIR": str(tmp_path), "DOWNLOAD_DELAY": 0.02}
    first = crawl([site.url("/0")], {**settings, "CLOSESPIDER_ITEMCOUNT": 3}, RulesSpider).items
    second = crawl([], settings, RulesSpider).items
    assert first
    assert second
    assert [item["bius"][0]["text"] for item in first + second] == [
        f"page {n}" for n in range(1, 13)
    ]
