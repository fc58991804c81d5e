import gzip
import json
from html import unescape

import pytest
import scrapy
from lxml import etree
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


TREE = {**ADDON, "BIU_NORMALIZE": "tree"}


class OwnersSpider(PageSpider):
    def parse(self, response):
        owners = [
            response.xpath(unit["xpath"]).xpath("name()").get() for unit in parse(response).units
        ]
        yield {
            "url": response.url,
            "body": response.body,
            "text": response.text,
            "headers": {name: value for name, value in response.headers.items() if name != b"Date"},
            "owners": owners,
            "cells": response.css("tr > td::text").getall(),
        }


def test_tree_repairs_for_selectors_alone(site):
    site["/"] = Reply(BROKEN, headers={"Content-MD5": "kept"})
    plain, item = (crawl(site.urls, settings, OwnersSpider).item for settings in ({}, TREE))
    assert [item[key] == plain[key] for key in ("body", "text", "headers")] == [True] * 3
    assert (plain["owners"], item["owners"]) == ([None, None], ["td", "p"])


@pytest.mark.parametrize("setting", [True, "tree", False])
def test_a_request_chooses_how_far_to_repair(site, setting):
    site["/"] = BROKEN
    found = []
    for choice in (True, "tree", False):
        options = {"meta": {"biu": {"normalize": choice, "hidden": False}}}
        settings = {**ADDON, "BIU_NORMALIZE": setting}
        item = crawl(site.urls, settings, OwnersSpider, request_options=options).item
        assert texts(item["bius"]) == ["ab", "cd", "f"]
        found.append((item["body"], item["owners"][0]))
    assert found == [(REPAIRED, "td"), (BROKEN.encode(), "td"), (BROKEN.encode(), None)]


def test_a_wrong_choice_is_reported(site):
    site["/"] = BROKEN
    options = {"meta": {"biu": {"normalize": "body"}}}
    result = crawl(site.urls, ADDON, BodySpider, request_options=options)
    (warning,) = result.problems
    assert 'meta["biu"]["normalize"] is wrong' in warning
    assert result.item["body"] == BROKEN.encode()


FRAGMENTS = {
    "<tr><td>Tea</td><td>9</td></tr><tr><td>Rice</td><td>4</td></tr>": "Tea 9 Rice 4",
    "\r\n<!-- page 2 -->\r\n<TR><TD>Tea<TD>9\r\n<TR><TD>Rice": "Tea 9 Rice",
    "<td>Tea</td><td>9</td>": "Tea 9",
    "<thead><tr><th>Name</thead><tbody><tr><td>Tea</tbody>": "Name Tea",
    "<script>'<table>'</script><input type=hidden><tr><td>Tea<td>9": "Tea 9",
    "<p>Page</p><div><tr><td>Tea<td>9</tr></div><a href=/3>More</a>": "Page Tea 9 More",
    "<tr><td>Tea<table><tr><td>9</table><tr><td>Rice</tr></table><p>End": "Tea 9 Rice End",
}


@pytest.mark.parametrize("settings", [ADDON, TREE])
def test_a_fragment_of_a_table_keeps_its_rows_and_cells(site, settings):
    site.update({f"/{n}": fragment for n, fragment in enumerate(FRAGMENTS)})
    items = crawl(site.urls, settings, OwnersSpider).by_url
    for url, (fragment, words) in zip(site.urls, FRAGMENTS.items(), strict=True):
        item = items[url]
        assert texts(item["bius"]) == texts(parse(fragment).units) == words.split()
        assert item["cells"][0] == "Tea"
        assert item["owners"] == [unit["tag"] for unit in item["bius"]]
        assert item["text"] == fragment


IN_DOUBT = {
    "not_html": [
        "cb('<div>x & y</div>')",
        "if (a<b && c) document.write('<p>x</p>');",
        "name,note\nTea,<b>hot</b> & green\n",
        "1|#||4|32|updatePanel|up1|<table><tr><td>a&b</td></tr></table>|",
    ],
    "fragment": [
        "<my-card><div>a",
        "<b>Tea</b>,9\nRice & salt,4\n",
        "<div>a</div>|2|5",
        "Notice: x<html><p>a",
    ],
    "markup": [
        "<p>a <b and c",
        "<p>a\0b",
        '<p>a<a href="x>b',
        "<frameset></frameset>a",
        "<form><div></form><form>",
    ],
}


@pytest.mark.parametrize("reason", IN_DOUBT)
def test_in_doubt_the_body_stays_and_a_stat_says_why(site, reason):
    site.update({f"/{n}": body for n, body in enumerate(IN_DOUBT[reason])})
    result = crawl(site.urls, ADDON, BodySpider)
    assert [result.by_url[url]["body"].decode() for url in site.urls] == IN_DOUBT[reason]
    assert result.own_stats[f"unchanged/{reason}"] == len(site)


class MendingSpider(PageSpider):
    def parse(self, response):
        yield {"text": response.replace(encoding=self.encoding).css("p::text").get()}


@pytest.mark.parametrize(
    ("markup", "encoding", "label"),
    [
        ("绿茶 &copy;", "gbk", "utf-8"),
        ("绿茶 &copy;", "gbk", "iso-8859-1"),
        ("名字 voilà", "utf-8", "iso-8859-1"),
        ("é &eacute; &Atilde;", "utf-8", "iso-8859-1"),
        ("绿茶好", "utf-8", "gbk"),
        ("чай &raquo;", "cp1251", "iso-8859-1"),
        ("実は表示", "iso2022_jp", "utf-8"),
    ],
)
def test_a_wrong_charset_can_still_be_mended(site, markup, encoding, label):
    site["/"] = Reply(f"<p>{markup}</p>".encode(encoding), f"text/html; charset={label}")
    assert crawl(site.urls, ADDON, MendingSpider, encoding=encoding).item["text"] == unescape(
        markup
    )


class DecodingSpider(PageSpider):
    def parse(self, response):
        again = response.replace(body=response.body)
        yield {"agree": again.text == response.text, "text": again.xpath("string()").get()}


@pytest.mark.parametrize(
    ("body", "label", "text"),
    [
        ("<script>刘䶮</script>".encode("gb18030"), "gb2312", "刘䶮"),
        ("<p>茶 &yen;".encode("euc-jp"), "euc-jp", "茶 ¥"),
        ("<p>茶 &#x1F375;".encode("gbk"), "gbk", "茶 🍵"),
        (b"<p>&copy;", "utf-8", "©"),
    ],
)
def test_body_and_text_agree(site, body, label, text):
    site["/"] = Reply(body, f"text/html; charset={label}")
    item = crawl(site.urls, ADDON, DecodingSpider).item
    assert (item["agree"], item["text"]) == (True, text)


class HeadSpider(PageSpider):
    def parse(self, response):
        yield {"head": response.xpath("/html/head//*").xpath("name()").getall()}


@pytest.mark.parametrize("settings", [ADDON, TREE])
def test_a_noscript_does_not_end_the_head(site, settings):
    site["/"] = (
        "<head><script>'<noscript>'</script><noscript><img src=/px.gif></noscript><title>T</title>"
        "<NOSCRIPT>Needs scripts</NOSCRIPT><meta name=a content='>'></head>"
        "<noscript><p>Text</noscript>"
    )
    item = crawl(site.urls, settings, HeadSpider).item
    assert item["head"] == ["script", "noscript", "img", "title", "noscript", "meta"]
    assert texts(item["bius"]) == ["T", "Needs scripts", "Text"]


class ChangingSpider(PageSpider):
    def parse(self, response):
        response.css("p::text").getall()
        way = response.url.rpartition("/")[2]
        if way == "drop":
            response.css("div").css("b").drop()
        elif way == "strip":
            etree.strip_elements(response.selector.root, "b")
        elif way == "attribute":
            response.xpath("//div")[0].xpath("b")[0].root.attrib["hidden"] = ""
        yield {"url": response.url}


@pytest.mark.parametrize("settings", [ADDON, TREE])
def test_every_way_of_changing_the_tree_reaches_the_units(site, settings):
    site.update(dict.fromkeys(["/drop", "/strip", "/attribute", "/none"], "<div>a<b>b</b></div>"))
    items = crawl(site.urls, settings, ChangingSpider).by_url
    assert [texts(items[url]["bius"]) for url in site.urls] == [["a"], ["a"], ["a"], ["ab"]]
