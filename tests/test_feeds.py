import bz2
import csv
import gzip
import json
import lzma

import pytest
from lxml import etree

from scrapy_biu import parse
from scrapy_biu.exporters import FEED_EXPORTERS
from tests.crawling import ADDON, EXAMPLE, PageSpider, Reply, crawl, run_scrapy, texts

PAGE = "<h1 id=t>绿茶</h1><p>=1+1</p><pre>a\n b</pre><ul><li>x\x01 <a href=/y>y</a></ul>"
TEXTS = ["绿茶", "=1+1", "a\n b", "x y"]
ARTICLE = (EXAMPLE / "demo_site" / "green-tea.html").read_text("utf-8")


class ShopSpider(PageSpider):
    def parse(self, response):
        yield {"shop": "@home", "text": "own"}


@pytest.fixture
def export(site, tmp_path):
    site["/"] = PAGE
    site["/no-page"] = Reply("{}", "application/json")
    site["/no-text"] = "<br>"

    def run(format_, settings=(), spider=ShopSpider, **options):
        feed = tmp_path / "feed"
        feeds = {"FEEDS": {str(feed): {"format": format_, "overwrite": True, **options}}}
        assert crawl(site.urls, {**ADDON, **feeds, **dict(settings)}, spider).problems == []
        return feed.read_bytes()

    return run


def rows(feed):
    return [json.loads(line) for line in feed.splitlines()]


def test_the_standard_feeds_carry_the_nested_list(export):
    for items in (json.loads(export("json")), rows(export("jsonl"))):
        assert [texts(item["bius"]) for item in items if item["bius"]] == [TEXTS]
    assert etree.fromstring(export("xml")).xpath("item/bius/value/text/text()") == TEXTS


def test_jsonl(export):
    feed = export(
        "biu-jsonl", {"BIU_FIELD": "lines", "BIU_UNIT_FIELDS": "text", "BIU_TREE_FIELD": "t"}
    )
    assert "绿茶".encode() in feed
    assert rows(feed) == [
        {"shop": "@home", "item_text": "own", "position": position, "text": text}
        for position, text in enumerate(TEXTS)
    ]


def test_fields_choose_and_rename_columns(export):
    assert rows(export("biu-jsonl", fields={"text": "T", "shop": "S"}))[0] == {
        "T": "绿茶",
        "S": "@home",
    }
    assert list(rows(export("biu-jsonl", fields=["shop", "bius"]))[0])[:3] == [
        "shop",
        "position",
        "text",
    ]


def test_csv_opens_rightly_in_a_spreadsheet(export, site):
    feed = export("biu-csv")
    assert feed.startswith(b"\xef\xbb\xbfshop,")
    table = list(csv.DictReader(feed.decode("utf-8-sig").splitlines(keepends=True)))
    assert texts(table) == ["绿茶", "'=1+1", "a\n b", "x y"]
    last = table[-1]
    assert (last["shop"], last["marker"], last["headings"], last["cell"]) == (
        "'@home",
        "-",
        '["绿茶"]',
        "",
    )
    assert json.loads(last["links"]) == [{"url": site.url("/y"), "start": 2, "end": 3}]


def test_text(export):
    assert export("biu-text").decode() == "绿茶\n=1+1\na\\n b\nx y\n"


def test_markdown(export, site):
    assert export("biu-markdown").decode() == (
        f"Source: [{site.url()}]({site.url()})\n\n"
        f"# 绿茶\n\n\\=1+1\n\n```\na\n b\n```\n\n- x [y]({site.url('/y')})\n\n---\n\n"
    )


def test_chunks(export, site):
    found = rows(export("biu-chunks", item_export_kwargs={"max_chars": 10}))
    shared = {"shop": "@home", "item_text": "own", "headings": ["绿茶"], "url": site.url("/#t")}
    assert found == [
        {**shared, "position": 0, "text": "绿茶\n=1+1"},
        {**shared, "position": 1, "text": "a\n b\n- x y"},
    ]


def test_chunks_with_ids_and_a_least_size(export, site):
    site["/"] = html = "<h1>Tea</h1><h2>Green</h2>80<h2>Black</h2>95"
    options = {"min_chars": 50, "ids": True}
    (row,) = rows(export("biu-chunks", item_export_kwargs=options))
    (chunk,) = parse(html, site.url()).chunks(**options)
    assert (row["text"], row["id"]) == ("Tea\nGreen\n80\nBlack\n95", chunk["id"])


def count_words(text):
    return len(text.split())


def test_chunks_by_tokens_with_a_counter_named_by_its_path(export, site):
    site["/"] = "<p>Warm the pot. Add the leaves. Pour the water."
    options = {"max_tokens": 6, "count_tokens": "tests.test_feeds.count_words"}
    found = rows(export("biu-chunks", item_export_kwargs=options))
    assert texts(found) == ["Warm the pot. Add the leaves.", "Pour the water."]


def test_chunks_as_markdown_without_links(export, site):
    site["/"] = "<p>Call <code>steep()</code> on <a href=/tea>the <b>tea</b></a>"
    options = {"markdown": True, "links": False}
    found = rows(export("biu-chunks", {"BIU_SPANS": True}, item_export_kwargs=options))
    assert texts(found) == ["Call `steep()` on the **tea**"]


def test_a_feed_warns_when_the_add_on_is_missing(site, tmp_path):
    site["/"] = PAGE
    feeds = {str(tmp_path / "feed"): {"format": "biu-chunks"}}
    run = crawl(site.urls, {"FEED_EXPORTERS": FEED_EXPORTERS, "FEEDS": feeds}, ShopSpider)
    (problem,) = run.problems
    assert "biu-chunks feed is empty: no item had the field 'bius'" in problem


def test_post_processing(export):
    feed = export("biu-csv", postprocessing=["scrapy.extensions.postprocessing.GzipPlugin"])
    assert gzip.decompress(feed).startswith(b"\xef\xbb\xbfshop,")


@pytest.mark.parametrize(
    ("format_", "options", "has_footer"),
    [
        ("biu-text", {}, True),
        ("biu-text", {"main_only": True}, False),
        ("biu-jsonl", {"main_only": True}, False),
        ("biu-markdown", {}, False),
        ("biu-chunks", {}, False),
        ("biu-chunks", {"main_only": False}, True),
    ],
)
def test_main_only(export, site, format_, options, has_footer):
    site["/"] = ARTICLE
    feed = export(format_, {"BIU_MAIN_CONTENT": True}, item_export_kwargs=options)
    assert b"closed tin" in feed
    assert (b"made-up site" in feed) is has_footer


@pytest.mark.parametrize(
    ("format_", "options", "setting", "message"),
    [
        (
            "biu-chunks",
            {},
            "BIU_UNIT_FIELDS=text,kind,xpath,level,marker,cell,main",
            "headings, anchor in",
        ),
        ("biu-text", {"main_only": True}, "BIU_UNIT_FIELDS=text", "needs main in BIU_UNIT_FIELDS"),
        ("biu-csv", {"main_only": True}, "BIU_MAIN_CONTENT=0", "needs BIU_MAIN_CONTENT"),
        ("biu-markdown", {}, "BIU_FIELD=", "needs the units, but BIU_FIELD is None"),
        ("biu-chunks", {"max_chars": 0}, "BIU_ENABLED=1", "max_chars must be"),
        ("biu-chunks", {"size": 9}, "BIU_ENABLED=1", "Unexpected options: size"),
    ],
)
def test_a_feed_that_cannot_work_stops_the_crawl(
    site, tmp_path, format_, options, setting, message
):
    feeds = json.dumps({str(tmp_path / "feed"): {"format": format_, "item_export_kwargs": options}})
    run = run_scrapy(
        "crawl", "site", f"-aurl={site.url()}", f"-sFEEDS={feeds}", f"-s{setting}", cwd=EXAMPLE
    )
    assert message in run.stderr
    assert site.requests == []


class LargestWrite:
    """A post-processing plugin that writes only the size of the largest piece that it got."""

    def __init__(self, file, options):
        self.file, self.largest = file, 0

    def write(self, data):
        self.largest = max(self.largest, len(data))

    def close(self):
        self.file.write(b"%d" % self.largest)


class HtmlSpider(PageSpider):
    def parse(self, response):
        yield {"html": response.text}


@pytest.mark.parametrize("format_", ["biu-csv", "biu-jsonl", "biu-chunks"])
def test_rows_are_written_one_by_one(export, site, format_):
    site["/"] = "<h2>Tea</h2><p>A line" * 200
    largest = int(export(format_, spider=HtmlSpider, postprocessing=[LargestWrite]))
    assert len(site["/"]) < largest < 2 * len(site["/"])


@pytest.mark.parametrize("format_", ["biu-jsonl", "biu-chunks"])
@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "ascii", "utf-16"])
def test_json_is_valid_in_any_encoding(export, site, format_, encoding):
    site["/"] = "<p>茶 © 😀 ¥"
    feed = export(format_, {"FEED_EXPORT_ENCODING": encoding})
    assert texts(rows(feed.decode(encoding))) == ["茶 © 😀 ¥"]


@pytest.mark.parametrize(
    ("plugin", "decompress", "encoding"),
    [
        (None, bytes, "utf-8"),
        (None, bytes, "utf-8-sig"),
        (None, bytes, "utf-16"),
        ("GzipPlugin", gzip.decompress, "utf-8"),
        ("Bz2Plugin", bz2.decompress, "utf-8"),
        ("LZMAPlugin", lzma.decompress, "utf-8"),
    ],
)
def test_an_appended_csv_has_one_header_and_one_mark(export, site, plugin, decompress, encoding):
    options = {"overwrite": False, "encoding": encoding}
    if plugin:
        options["postprocessing"] = [f"scrapy.extensions.postprocessing.{plugin}"]
    # The first crawl finds nothing, and the last names the columns in another order.
    for page, fields in [("<br>", None), ("<p>a", ["kind", "text"]), ("<p>b", ["text", "kind"])]:
        site["/"] = page
        feed = export("biu-csv", fields=fields, **options)
    expected = "kind,text\r\nparagraph,a\r\nparagraph,b\r\n"
    assert decompress(feed) == expected.encode("utf-16" if encoding == "utf-16" else "utf-8-sig")


def test_a_csv_without_a_header(export):
    feed = export("biu-csv", fields=["text"], item_export_kwargs={"include_headers_line": False})
    assert feed.decode("utf-8-sig").startswith("绿茶\r\n")


def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_at(export, site):
    formulas = ["＝1+1", "＋1", "－A1", "＠a", "x;=1+1", 'x;"=1+1', "x,=1+1", "x\t@a", "x; -A1"]
    site["/"] = "".join(f"<pre>{formula}</pre>" for formula in formulas)
    lines = export("biu-csv", fields=["position", "text"]).decode("utf-8-sig").splitlines()
    assert [row["text"].replace("'", "") for row in csv.DictReader(lines)] == formulas
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(lines, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@＝＋－＠"))]


@pytest.mark.parametrize("format_", ["biu-jsonl", "biu-chunks"])
def test_rows_carry_the_metadata_but_no_other_field(site, tmp_path, format_):
    site["/"] = "<title>Tea</title><h1>Tea</h1><p>Origin: <b>Hangzhou</b>"
    names = ("metadata", "tables", "pairs", "records")
    settings = {f"BIU_{name.upper()}_FIELD": name for name in names}
    options = {"markdown": True} if format_ == "biu-chunks" else {}
    feed = {tmp_path / "feed": {"format": format_, "item_export_kwargs": options}}
    result = crawl(site.urls, {**ADDON, **settings, "BIU_SPANS": True, "FEEDS": feed})
    assert result.item["pairs"][0]["value"] == "Hangzhou"
    assert "'pairs': <1 pair>, 'records': <0 records>" in result.log
    row = json.loads((tmp_path / "feed").read_text().splitlines()[-1])
    assert row.keys() & names == {"metadata"}
    assert row["metadata"]["title"] == "Tea"
    if format_ == "biu-chunks":
        assert row["text"].endswith("Origin: **Hangzhou**")
    else:
        assert row["spans"] == [{"type": "strong", "start": 8, "end": 16}]


class TitledSpider(PageSpider):
    def parse(self, response):
        yield {"about": {"title": "Brewing sencha"}}


def test_markdown_and_chunks_start_with_the_title_of_the_items_metadata(site, tmp_path):
    site["/"] = "<title>The Tea Table</title><h1>The Tea Table</h1><h2>Brewing sencha</h2><p>Pour."
    feeds = {str(tmp_path / name): {"format": name} for name in ("biu-markdown", "biu-chunks")}
    crawl(site.urls, {**ADDON, "FEEDS": feeds, "BIU_METADATA_FIELD": "about"}, TitledSpider)
    assert (tmp_path / "biu-markdown").read_text().split("\n\n")[1] == "# Brewing sencha"
    assert rows((tmp_path / "biu-chunks").read_bytes())[-1]["headings"][0] == "Brewing sencha"
