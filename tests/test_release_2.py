"""Programs and feeds of the second release (commit 3f60167) keep working. Only add to this file.

It pins what that release added to the first. A later release may add names, flags, settings and
stats, and arguments that have a default. It may add a key only where the user asks for it.
"""

import csv
import inspect
import io
import json
from pathlib import Path

import pytest
import scrapy
from lxml import etree

from scrapy_biu import Page, Rules, Unit, parse
from scrapy_biu.crawl.settings import read_config
from tests.crawling import ADDON, PageSpider, Reply, crawl, run_scrapy, texts
from tests.test_release_1 import FORMATS, SETTINGS, UNIT_KEYS, URL, json_lines

REQUIRED = inspect.Parameter.empty
CARD = "<div class=card><h2><a href=/{0}>Tea number {0}</a></h2><p>Fresh leaves.<p>${0}.50</div>"
PAGE = f"""<title>Teas</title><link rel=stylesheet href=/a.css><h1>Teas</h1>
    <p>Origin: <b>China</b><p class=old>10<sup>3</sup> <a href=/g>grams</a><img src=/i.png alt=Cup>
    <table><tr><th>Tea<th>Price<th>Stock<tr><td>Green<td>9<td>2<tr><td>Black<td>4<td>3</table>
    <div>{"".join(map(CARD.format, range(1, 6)))}</div>"""
FIELDS = ["metadata", "tables", "pairs", "records"]
METADATA_KEYS = [
    *("title", "authors", "published", "modified", "language"),
    *("canonical_url", "site_name", "description", "image"),
]
NEW_SETTINGS = {
    **{f"BIU_{name.upper()}_FIELD": None for name in FIELDS},
    "BIU_ATTACH": "all",
    "BIU_LITERAL": False,
    "BIU_SPANS": False,
    "BIU_STYLESHEET_DOMAINS": [],
    "BIU_TIMEOUT": 30,
    "BIU_WORKERS": 0,
}
CHUNK_OPTIONS = {
    "max_tokens": None,
    "count_tokens": None,
    "markdown": False,
    "links": True,
    "images": True,
}
STORED = Path(__file__).parent / "data" / "release-2-pages.jsonl"


@pytest.mark.parametrize(
    ("function", "by_position", "by_name"),
    [
        (
            parse,
            {"source": REQUIRED, "url": None, "rules": Rules(), "main_content": False},
            {"spans": False, "sheets": None},
        ),
        (Rules, {}, {"literal": False}),
        (Page.markdown, {"self": REQUIRED}, {"links": True, "images": True}),
        (Page.chunks, {"self": REQUIRED, "max_chars": 2000}, CHUNK_OPTIONS),
        *((getattr(Page, name), {"self": REQUIRED}, {}) for name in ["xhtml", "tree", *FIELDS]),
    ],
)
def test_arguments_keep_their_names_places_and_defaults(function, by_position, by_name):
    signature = inspect.signature(function)
    defaults = {name: argument.default for name, argument in signature.parameters.items()}
    assert list(defaults.items())[: len(by_position)] == list(by_position.items())
    assert {name: defaults[name] for name in by_name} == by_name
    signature.bind(*by_position.values(), **by_name)  # raises if a new argument has no default
    signature.bind(**by_position, **by_name)


def test_the_keys_of_what_a_page_gives():
    page = parse(PAGE, URL, spans=True)
    assert {tuple(unit) for unit in page.units} == {(*UNIT_KEYS, "spans")}
    assert "spans" in Unit.__optional_keys__
    assert list(page.metadata()) == METADATA_KEYS
    assert {tuple(table) for table in page.tables()} == {("xpath", "caption", "header", "rows")}
    assert {tuple(pair) for pair in page.pairs()} == {("label", "value", "xpath")}
    assert {tuple(record) for record in page.records()} == {("xpath", "units")}
    assert all(unit in page.units for record in page.records() for unit in record["units"])
    chunks = page.chunks(max_tokens=40, count_tokens=len, markdown=True)
    assert {tuple(chunk) for chunk in chunks} == {("text", "headings", "url")}


def test_the_types_and_keys_of_spans():
    html = """<p><b>a</b> <i>b</i> <s>c</s> d<sup>e</sup> f<sub>g</sub> <code>h</code>
        <math><mi>x</mi></math> <img src=i.png alt=i> <time datetime=2024-03-05>j</time>
        <ul><li><input type=checkbox checked> k</ul>"""
    spans = [span for unit in parse(html, URL, spans=True).units for span in unit["spans"]]
    further_keys = {
        **{name: [] for name in ("strong", "emphasis", "struck", "sup", "sub")},
        "code": ["language"],
        "math": ["display"],
        "image": ["url", "alt"],
        "time": ["datetime"],
        "checkbox": ["checked"],
    }
    assert {span["type"]: set(span) for span in spans} == {
        name: {"type", "start", "end", *keys} for name, keys in further_keys.items()
    }


class TwoItemSpider(PageSpider):
    def parse(self, response):
        return [{"url": response.url, "body": response.text} for _ in range(2)]


def test_the_settings_have_their_defaults(site):
    site |= {"/": PAGE, "/a.css": Reply(".old{display:none}", "text/css")}
    settings = {**ADDON, **SETTINGS, **NEW_SETTINGS}
    given, unset = (crawl([site.url()], each, TwoItemSpider) for each in (settings, ADDON))
    assert (given.items, given.own_stats) == (unset.items, unset.own_stats)
    first, second = unset.items
    assert first == second
    assert list(first) == ["url", "body", "bius"]
    assert first["bius"] == parse(PAGE, site.url()).units
    assert "<tbody>" in first["body"]


def test_the_defaults_that_no_small_crawl_shows():
    given = scrapy.settings.Settings({**SETTINGS, **NEW_SETTINGS})
    assert read_config(given) == read_config(scrapy.settings.Settings())


def test_the_other_values_of_the_settings(site):
    site |= {"/": PAGE, "/a.css": Reply("b{display:none}", "text/css")}
    settings = {
        **{f"BIU_{name.upper()}_FIELD": f"my_{name}" for name in FIELDS},
        "BIU_ATTACH": "first",
        "BIU_LITERAL": True,
        "BIU_NORMALIZE": "tree",
        "BIU_SPANS": True,
        "BIU_STYLESHEETS": "linked",
        "BIU_STYLESHEET_DOMAINS": ["example.com"],
        "BIU_TIMEOUT": 0,
        "BIU_WORKERS": 1,
    }
    first, second = crawl([site.url()], {**ADDON, **settings}, TwoItemSpider).items
    rules, sheets = Rules(literal=True, stylesheets=True), {site.url("/a.css"): "b{display:none}"}
    page = parse(PAGE, site.url(), rules, spans=True, sheets=sheets)
    values = {"bius": page.units, **{f"my_{name}": getattr(page, name)() for name in FIELDS}}
    assert first == {"url": site.url(), "body": PAGE, **values}
    assert second == {"url": site.url(), "body": PAGE, **dict.fromkeys(values)}


def test_the_keys_of_a_requests_meta(site):
    site["/"] = PAGE
    options = {"meta": {"biu": {"normalize": "tree", "literal": True}}}
    item = crawl(site.urls, ADDON, TwoItemSpider, request_options=options).items[0]
    assert item["body"] == PAGE
    assert "103 grams" in texts(item["bius"])


def test_the_stats(site):
    """test_workers.py and test_fetching_sheets.py name those that take a failure to show."""
    hrefs = ["a.css", "moved.css", "gone.css", "html.css", "no.css", "http://127.0.0.2/a.css"]
    site |= {
        "/": "".join(f"<link rel=stylesheet href={href}>" for href in hrefs),
        "/not_html": "a < b",
        "/xhtml": Reply("<html><p>a</p></html>", "application/xhtml+xml"),
        "/fragment": "<tr><td>a",
        "/encoding": Reply("<p>绿茶".encode("gbk")),
        "/markup": "<p>a\0b",
    }
    urls = site.urls
    site |= {
        "/robots.txt": Reply("User-agent: *\nDisallow: /no.css", "text/plain"),
        "/a.css": Reply("a{}", "text/css"),
        "/moved.css": Reply(status=302, headers={"Location": "/a.css"}),
        "/html.css": "<p>a",
    }
    stats = crawl(urls, {**ADDON, "BIU_STYLESHEETS": "linked", "ROBOTSTXT_OBEY": True}).own_stats
    reasons = ("not_html", "xhtml", "fragment", "encoding", "markup")
    outcomes = ("fetched", "redirected", "missing", "not_css", "forbidden", "not_allowed")
    names = [*(f"unchanged/{r}" for r in reasons), *(f"stylesheets/{o}" for o in outcomes)]
    assert {name: stats.get(name) for name in names} == dict.fromkeys(names, 1)


def test_the_flags_and_formats_of_the_command(tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    methods = ["tree", *FIELDS]
    names = [*methods, "markdown", "biu-markdown", "biu-chunks"]
    outputs = [f"-O{name}.out:{name}" for name in names]
    endings = [f"-Oby-ending.{ending}" for ending in ("md", "csv", "txt", "jl", "json", "xml")]
    flags = ["--no-links", "--no-images", "--markdown", "--workers", "0"]
    flags += ["--max-tokens", "60", "--count-tokens", "builtins.len"]
    run = run_scrapy("biu", "page.html", *flags, *outputs, *endings, cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, "")

    for name in methods:
        (line,) = json_lines(tmp_path / f"{name}.out")
        assert list(line) == ["url", name]
    chunks = json_lines(tmp_path / "biu-chunks.out")
    assert {tuple(row) for row in chunks} == {("item_url", "position", "text", "headings", "url")}
    assert max(map(len, texts(chunks))) <= 60
    assert any("**China**" in text for text in texts(chunks))
    markdown = (tmp_path / "markdown.out").read_text("utf-8")
    assert markdown == parse(PAGE).markdown(links=False, images=False)
    written = {path.suffix: path.read_text("utf-8-sig") for path in tmp_path.glob("by-ending.*")}
    assert written[".md"] == (tmp_path / "biu-markdown.out").read_text("utf-8")
    assert written[".csv"].startswith("url,position,text,")
    assert written[".txt"].startswith("Teas\n")
    assert json.loads(written[".json"]) == [json.loads(written[".jl"])]
    assert written[".xml"].startswith("<?xml")


def test_the_command_reads_standard_input(tmp_path):
    run = run_scrapy("biu", "-", "--url", URL, "-f", "jsonl", cwd=tmp_path, input=PAGE)
    assert json.loads(run.stdout) == {"url": URL, "bius": parse(PAGE, URL).units}


class StoredItemsSpider(scrapy.Spider):
    name = "stored"

    async def start(self):
        for item in json_lines(STORED):
            yield item


@pytest.fixture(scope="module")
def feeds(tmp_path_factory):
    """A folder with the stored items in each format, and in some once more with options."""
    folder = tmp_path_factory.mktemp("feeds")
    everything = {"main_only": False}
    tokens = {"max_tokens": 300, "count_tokens": "builtins.len", "markdown": True}
    options = {
        **{name: {} for name in [*FORMATS, "jsonl", "json", "xml"]},
        "biu-markdown all": everything,
        "biu-chunks all": {**everything, **CHUNK_OPTIONS, "max_chars": 2000},
        "biu-chunks markdown": {**everything, **tokens, "links": False, "images": False},
        "biu-text main": {"main_only": True},
        "biu-csv bare": {"include_headers_line": False},
    }
    settings = {
        **{f"BIU_{name.upper()}_FIELD": name for name in FIELDS},
        "BIU_MAIN_CONTENT": True,
        "BIU_SPANS": True,
        "FEEDS": {
            str(folder / name): {"format": name.split()[0], "item_export_kwargs": kwargs}
            for name, kwargs in options.items()
        },
    }
    assert crawl([], {**ADDON, **settings}, StoredItemsSpider).problems == []
    return folder


def stored_rows():
    return [
        {"url": item["url"], "metadata": item["metadata"], "position": position, **unit}
        for item in json_lines(STORED)
        for position, unit in enumerate(item["bius"] or ())
    ]


def test_stored_items_go_through_scrapys_formats(feeds):
    items = json_lines(STORED)
    assert json_lines(feeds / "jsonl") == json.loads((feeds / "json").read_bytes()) == items
    assert etree.parse(feeds / "xml").xpath("item/bius/value/text/text()") == texts(stored_rows())


def test_stored_units_go_through_the_formats_of_rows(feeds):
    rows = stored_rows()
    assert json_lines(feeds / "biu-jsonl") == rows

    written = (feeds / "biu-csv").read_text("utf-8-sig")
    table = list(csv.DictReader(io.StringIO(written)))
    assert list(table[0]) == ["url", "metadata", "position", *UNIT_KEYS, "spans"]
    assert [text.removeprefix("'") for text in texts(table)] == texts(rows)
    assert [json.loads(row["spans"] or "[]") for row in table] == [row["spans"] for row in rows]
    assert (feeds / "biu-csv bare").read_text("utf-8-sig") == written.partition("\n")[2]

    for name, chosen in [("biu-text", rows), ("biu-text main", [r for r in rows if r["main"]])]:
        lines = (feeds / name).read_text("utf-8").splitlines()
        assert [line.replace("\\n", "\n") for line in lines] == texts(chosen)


def test_stored_units_go_through_markdown_and_chunks(feeds):
    rows = stored_rows()
    keys = {("item_url", "metadata", "position", "text", "headings", "url")}
    main, everything, as_markdown = (
        json_lines(feeds / f"biu-chunks{name}") for name in ("", " all", " markdown")
    )
    assert {tuple(chunk) for chunk in main + everything + as_markdown} == keys
    for chunks, chosen in [(main, [row for row in rows if row["main"]]), (everything, rows)]:
        assert all(any(text in chunk["text"] for chunk in chunks) for text in texts(chosen))
    assert max(map(len, texts(as_markdown))) <= 300

    main, everything = ((feeds / f"biu-markdown{name}").read_text("utf-8") for name in ("", " all"))
    assert everything.count("Source: ") == len({row["url"] for row in rows})
    assert ("[Home](" in everything, "[Home](" in main) == (True, False)
    assert "| Japan | Sencha | 7.00 | 31.00 |" in main
    for markup in ("```python", "**", "~~"):  # these come from the spans
        assert markup in everything
        assert any(markup in text for text in texts(as_markdown))
