"""Programs and feeds of the first release (commit 81c3b80) keep working. Only add to this file."""

import csv
import inspect
import io
import json
from pathlib import Path

import parsel
import pytest
import scrapy
from lxml import etree
from scrapy.http import HtmlResponse

import scrapy_biu
from scrapy_biu import ParseError, Rules, Unit, parse
from scrapy_biu.exporters import FEED_EXPORTERS
from tests.crawling import ADDON, PageSpider, Reply, crawl, run_scrapy, texts

URL = "https://example.com/a/"
PAGE = "<title>T</title><h1 id=t>Tea</h1><table><tr><th>A<th>B<tr><td><a href=x>a</a><td>b</table>"
UNIT_KEYS = [
    *("text", "kind", "tag", "xpath", "level", "marker"),
    *("headings", "anchor", "links", "cell", "main"),
]
RULES = {
    **dict.fromkeys(["attributes", "scripts", "empty", "forms", "hidden", "styles", "links"], True),
    **dict.fromkeys(["drop", "unwrap", "keep", "keep_attributes"], ()),
    "root": None,
    "stylesheets": False,
}
SETTINGS = {
    "BIU_ENABLED": True,
    "BIU_NORMALIZE": True,
    "BIU_FIELD": "bius",
    "BIU_UNIT_FIELDS": UNIT_KEYS,
    "BIU_XHTML_FIELD": None,
    "BIU_TREE_FIELD": None,
    "BIU_MARKDOWN_FIELD": None,
    "BIU_MAIN_CONTENT": False,
    "BIU_MAX_SIZE": 16 * 1024 * 1024,
    **{f"BIU_DELETE_{name.upper()}": True for name, default in RULES.items() if default is True},
    **{f"BIU_{name.upper()}": default for name, default in RULES.items() if default is not True},
}
FORMATS = ["biu-jsonl", "biu-csv", "biu-text", "biu-markdown", "biu-chunks"]
STORED = Path(__file__).parent / "data" / "release-1-pages.jsonl"


def test_the_names():
    names = ["Addon", "BiuPipeline", "NormalizeMiddleware", "Page", "ParseError", "Rules", "Unit"]
    for name in [*names, "parse"]:
        assert getattr(scrapy_biu, name).__name__ == name
    assert issubclass(ParseError, ValueError)
    assert set(FORMATS) <= set(FEED_EXPORTERS)


def test_arguments_keep_their_names_places_and_defaults():
    arguments = list(inspect.signature(parse).parameters.values())
    assert [(argument.name, argument.default) for argument in arguments[:4]] == [
        ("source", inspect.Parameter.empty),
        ("url", None),
        ("rules", Rules()),
        ("main_content", False),
    ]
    assert {name: getattr(Rules(), name) for name in RULES} == RULES
    assert Rules(**RULES) == Rules()
    page = parse("<p>" + "a " * 1500, URL, Rules(), True)
    assert page.chunks() == page.chunks(2000) == page.chunks(max_chars=2000) != page.chunks(3000)


def test_the_keys_of_what_a_page_gives():
    page = parse(PAGE, URL)
    assert all(list(unit) == UNIT_KEYS for unit in page.units)
    assert Unit.__required_keys__ == set(UNIT_KEYS)
    assert page.units[4]["links"] == [{"url": f"{URL}x", "start": 0, "end": 1}]
    assert page.units[4]["cell"] == {"table": 0, "row": 1, "column": 0, "header": "A"}
    assert [list(chunk) for chunk in page.chunks()] == [["text", "headings", "url"]]
    assert list(page.tree()) == ["tag", "children"]
    assert page.markdown().startswith("# Tea\n")
    assert page.xhtml().startswith('<html xmlns="http://www.w3.org/1999/xhtml">')


@pytest.mark.parametrize(
    "selector",
    [
        "//p[has-class('b', 'a')]",
        "//p[re:test(@class, '^A', 'i')]",
        r"//p[re:test(., '(?<=s)\w\w\b')]",
        r"//p[re:test(., '\w{4}$')]",
        "//p[re:match(., 'is')]",
        "//p[re:replace(., 'is', 'g', 'IS') = 'thIS绿茶']",
        "(set:difference(//p, //p[not(@class)]))",
        "p:contains('this')",
        "P.a",
        "[CLASS~=b]",
        "body > p:nth-child(2)",
        "p:has(b)",
        "./body/p[2]",
    ],
)
def test_a_selector_means_what_it_means_in_parsel(selector):
    html = "<p>one</p><p class='a\tb'>this<b>绿茶</b></p><p>two"
    assert texts(parse(html, rules=Rules(drop=[selector])).units) == ["one", "two"]


def test_a_selector_may_call_a_function_that_was_given_to_parsel():
    parsel.xpathfuncs.set_xpathfunc("is-loud", lambda context: context.context_node.text == "BUY")
    assert texts(parse("<p>BUY<p>tea", rules=Rules(drop=["//p[is-loud()]"])).units) == ["tea"]


CARDS = """<base href=/shop/><div class=card>one <i>ad</i></div><a"b><div class=card>
<a href=x>two</a> <i>ad</i></div></a"b><section hidden><div class=card>three</div></section>"""


def test_a_selector_source_has_paths_from_the_top_and_respects_a_hidden_ancestor():
    response = HtmlResponse(URL, body=CARDS, encoding="utf-8")
    cards = response.css(".card")
    one, two, three = (parse(card).units for card in cards)
    assert (texts(one), texts(two), three) == (["one ad"], ["two ad"], [])
    assert two[0]["links"][0]["url"] == "https://example.com/shop/x"
    assert response.xpath(two[0]["xpath"])[0].root is cards[1].root


def test_a_selector_source_is_read_as_it_stands_now():
    one, two, _ = parsel.Selector(CARDS).css(".card")
    assert texts(parse(one).units) == ["one ad"]
    two.css("i").drop()
    two.css("a")[0].root.set("href", "/y")
    assert [(u["text"], u["links"][0]["url"]) for u in parse(two).units] == [("two", "/y")]
    one.drop()
    two.root.getparent().set("hidden", "")
    assert parse(two).units == []


class DroppingSpider(PageSpider):
    def parse(self, response):
        response.css(".ad").drop()
        response.css("a")[0].root.set("href", "/y")
        self.notes = [response.xpath(u["xpath"]).attrib["id"] for u in parse(response).units]
        yield {}


def test_what_the_spider_drops_is_gone_and_paths_find_their_elements(site):
    site["/"] = "<p class=ad>Buy<p id=a>Green<b class=ad>!</b> tea<table><td id=b><a href=/x>Pot"
    result = crawl(site.urls, ADDON, DroppingSpider)
    assert texts(result.item["bius"]) == ["Green tea", "Pot"]
    assert result.item["bius"][1]["links"][0]["url"] == site.url("/y")
    assert result.notes == ["a", "b"]


class TolerantSpider(PageSpider):
    handle_httpstatus_list = [204]


def test_the_settings_have_their_defaults(site):
    site["/"] = f"{PAGE}<style>b{{display:none}}</style><b>c</b><p hidden>d<button>e</button>"
    assert crawl(site.urls, {**ADDON, **SETTINGS}).item == crawl(site.urls, ADDON).item


def test_the_stats(site):
    site["/"] = "<p>a<p>b"
    site["/binary"] = Reply(bytes(range(256)) * 9)
    site["/large"] = "<p>" + "x" * 9000
    site["/deep"] = "<p>" + "".join(f"<x-{n}>" for n in range(600))
    site["/json"] = Reply("{}", "application/json")
    site["/empty"] = Reply(status=204)
    stats = crawl(site.urls, {**ADDON, "BIU_MAX_SIZE": 8000}, TolerantSpider).own_stats
    reasons = ("binary", "too_large", "too_complex", "not_html", "no_body")
    expected = {"normalized": 1, "pages": 1, "units": 2, **{f"skipped/{r}": 1 for r in reasons}}
    assert {name: stats.get(name) for name in expected} == expected


def test_the_flags_of_the_command(tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    formats = ["units", "json", "jsonl", "xml", *FORMATS]
    outputs = [f"-O{name}.out:{name}" for name in formats]
    flags = ["--main", "--max-chars", "50", "--inspect", "inspector.out", *outputs]
    assert run_scrapy("biu", "page.html", *flags, cwd=tmp_path).returncode == 0
    flags = ["--format", "xhtml", "--overwrite-output", "xhtml.out"]
    assert run_scrapy("biu", "page.html", *flags, cwd=tmp_path).returncode == 0
    for name in [*formats, "inspector", "xhtml"]:
        assert "Tea" in (tmp_path / f"{name}.out").read_text("utf-8")
    assert "Tea" in run_scrapy("biu", "page.html", "-f", "biu-text", cwd=tmp_path).stdout


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


class StoredItemsSpider(scrapy.Spider):
    name = "stored"

    async def start(self):
        for item in json_lines(STORED):
            yield item


def test_stored_units_go_through_every_feed_format(tmp_path):
    feeds = {str(tmp_path / name): {"format": name} for name in [*FORMATS, "jsonl", "xml"]}
    for name in ("biu-markdown", "biu-chunks"):
        feeds[str(tmp_path / name)]["item_export_kwargs"] = {"main_only": False}
    assert crawl([], {**ADDON, "FEEDS": feeds}, StoredItemsSpider).problems == []
    items = json_lines(STORED)
    rows = [
        {"url": item["url"], "position": position, **unit}
        for item in items
        for position, unit in enumerate(item["bius"] or ())
    ]
    assert json_lines(tmp_path / "jsonl") == items
    assert json_lines(tmp_path / "biu-jsonl") == rows
    assert etree.parse(tmp_path / "xml").xpath("item/bius/value/text/text()") == texts(rows)

    table = list(csv.DictReader(io.StringIO((tmp_path / "biu-csv").read_text("utf-8-sig"))))
    assert list(table[0]) == ["url", "position", *UNIT_KEYS]
    assert [text.removeprefix("'") for text in texts(table)] == texts(rows)
    lines = (tmp_path / "biu-text").read_text("utf-8").splitlines()
    assert [line.replace("\\n", "\n") for line in lines] == texts(rows)

    chunks = json_lines(tmp_path / "biu-chunks")
    assert {tuple(chunk) for chunk in chunks} == {
        ("item_url", "position", "text", "headings", "url")
    }
    assert all(any(text in chunk["text"] for chunk in chunks) for text in texts(rows))
    markdown = (tmp_path / "biu-markdown").read_text("utf-8")
    assert markdown.count("Source: ") == sum(bool(item["bius"]) for item in items)
    assert "| Japan | Sencha | 7.00 | 31.00 |" in markdown
