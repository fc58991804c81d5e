"""A paged shop, read by a spider without selectors and by the command."""

import csv
import json

import pytest
import scrapy

import scrapy_biu
from scrapy_biu.page import Page
from tests.crawling import ADDON, PageSpider, Reply, Site, crawl, run_scrapy, texts

NAMES = ["=1+1 Blend", "Assam", "西湖龙井", *(f"Garden tea {letter}" for letter in "ABCDEFGHI")]
CARD = """<li><a href=/tea/{n}><img src=/{n}.jpg></a><h3><a href=/tea/{n}>{name}</a></h3>
<p><span class=x>£{n}9.00</span> <span class=y>£{n}.50</span></li>"""
PRODUCT = """<script type=application/ld+json>{"@type": "Product", "name": "=Assam",
"offers": {"price": "2.50", "priceCurrency": "GBP"}}</script>
<h1>=Assam</h1><p class=price>£2.50</p><button>Add to cart</button>"""
ROWS = {**ADDON, "BIU_FIELD": None}
LINKED = {"BIU_STYLESHEETS": "linked"}


@pytest.fixture(scope="module")
def shop():
    with Site() as site:
        for page in (1, 2, 3):
            numbered = list(enumerate(NAMES, 1))[4 * page - 4 : 4 * page]
            cards = "".join(CARD.format(n=n, name=name) for n, name in numbered)
            # As on many shops, the last page leads back to the first.
            pager = f"<a href=/teas?page={page % 3 + 1}>Next</a>"
            site[f"/teas?page={page}"] = (
                "<link rel=stylesheet href=/a.css><nav><a href=/>Home</a></nav>"
                f"<h1>Teas</h1><ul>{cards}</ul>{pager}"
            )
        site |= {"/a.css": Reply(".x{display:none}", "text/css"), "/tea/2": PRODUCT}
        yield site


class ShopSpider(scrapy.Spider):
    name = "shop"

    async def start(self):
        yield scrapy.Request(self.urls[0])

    async def parse(self, response):
        page = await scrapy_biu.get_page(response, self)
        for entry in page.entries():
            yield entry
        if url := page.next_url():
            yield response.follow(url)


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))


@pytest.mark.parametrize(
    "settings",
    [ROWS, ROWS | LINKED, ROWS | {"BIU_WORKERS": 1}, ROWS | LINKED | {"BIU_WORKERS": 1}, LINKED],
    ids=["plain", "sheets", "workers", "both", "no add-on"],
)
def test_a_spider_without_selectors(shop, settings):
    result = crawl([shop.url("/teas?page=1")], settings, ShopSpider)
    assert not result.problems
    assert [item["title"] for item in result.items] == NAMES
    has_sheets = "BIU_STYLESHEETS" in settings
    assert result.items[1] == {
        "title": "Assam",
        "url": shop.url("/tea/2"),
        "image": shop.url("/2.jpg"),
        "price": "2.50",
        "regular_price": None if has_sheets else "29.00",
        "currency": "GBP",
        "date": None,
        "author": None,
        "text": "Assam\n£2.50" if has_sheets else "Assam\n£29.00 £2.50",
        "xpath": "/html[1]/body[1]/ul[1]/li[2]",
    }


def test_the_command_and_the_spider_write_the_same_safe_csv(shop, tmp_path):
    start = shop.url("/teas?page=1")
    crawl([start], ROWS | {"FEEDS": {tmp_path / "spider.csv": {"format": "biu-csv"}}}, ShopSpider)
    run = run_scrapy("biu", start, "--pages", 9, "-f", "entries", "-O", "shop.csv", cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, "")
    rows = read_csv(tmp_path / "shop.csv")
    assert [row["title"] for row in rows] == ["'=1+1 Blend", *NAMES[1:]]
    assert rows == read_csv(tmp_path / "spider.csv")


def test_pages_is_a_limit_for_each_list_and_a_product_is_a_row(shop, tmp_path):
    urls = [shop.url("/teas?page=1"), shop.url("/tea/2")]
    outputs = ["-O", "products.csv:product", "-O", "pages.jsonl:entries"]
    run = run_scrapy("biu", *urls, "--pages", 2, "--workers", 1, *outputs, cwd=tmp_path)
    assert run.returncode == 0
    (said,) = run.stderr.splitlines()
    assert said == f"Stopped at --pages 2, but the list goes on at {shop.url('/teas?page=3')}"
    pages = map(json.loads, (tmp_path / "pages.jsonl").read_bytes().splitlines())
    assert [(page["url"], len(page["entries"])) for page in pages] == [
        (urls[0], 4),
        (shop.url("/teas?page=2"), 4),
        (urls[1], 0),
    ]
    (row,) = read_csv(tmp_path / "products.csv")
    assert (row["url"], row["name"], row["price"]) == (urls[1], "'=Assam", "2.50")


def test_the_command_says_when_it_finds_no_row(tmp_path):
    (tmp_path / "a.html").write_text("<p>Tea")
    run = run_scrapy("biu", "a.html", "-O", "a.csv:product", "-O", "a.jl:entries", cwd=tmp_path)
    assert run.returncode == 0
    assert run.stderr == "Found no entries on 1 page\nFound no product on 1 page\n"


def test_a_later_page_of_a_list_without_entries_is_named(shop, tmp_path):
    cards = "".join(CARD.format(n=n, name=name) for n, name in enumerate(NAMES[:4]))
    shop["/tins"] = f"<h1>Tins</h1><ul>{cards}</ul><a href=/tins?page=2>Next</a>"
    shop["/tins?page=2"] = "<h1>Tins</h1><p>Loading"
    run = run_scrapy("biu", shop.url("/tins"), "--pages", 9, "-O", "a.csv:entries", cwd=tmp_path)
    assert (run.returncode, len(read_csv(tmp_path / "a.csv"))) == (0, 4)
    assert run.stderr == f"Found no entries on {shop.url('/tins?page=2')}, to which the list led\n"


def test_pages_takes_no_files(tmp_path):
    (tmp_path / "a.html").write_text("<p>Tea")
    run = run_scrapy("biu", "a.html", "--pages", 2, cwd=tmp_path)
    assert run.returncode == 2
    assert "takes URLs" in run.stderr


class MeddlingSpider(PageSpider):
    """Counts the pages that are made, and spoils its own."""

    request_options = {"meta": {"biu": {"drop": ["nav", "ul"]}}}
    notes = 0

    async def parse(self, response):
        make = Page.__init__

        def counted(*arguments):
            self.notes += 1
            make(*arguments)

        Page.__init__ = counted
        page = await scrapy_biu.get_page(response, self)
        page.units[0]["text"] = "Spoilt"
        yield {}
        yield {"kind": page.units[0]["kind"]}


@pytest.mark.parametrize("sheets", [{}, LINKED])
def test_the_pipeline_reuses_the_page_but_not_its_units(shop, sheets):
    settings = {**ADDON, **sheets, "BIU_UNIT_FIELDS": ["text"]}
    result = crawl([shop.url("/teas?page=1")], settings, MeddlingSpider)
    assert result.notes == 1
    assert result.items[0] == {"bius": [{"text": "Teas"}, {"text": "Next"}]}
    assert (result.items[1]["kind"], texts(result.items[1]["bius"])) == (
        "heading",
        ["Teas", "Next"],
    )


def test_other_fields_without_the_units(shop):
    item = crawl([shop.url("/teas?page=1")], ROWS | {"BIU_ENTRIES_FIELD": "rows"}).item
    assert list(item) == ["url", "rows"]
    assert [row["title"] for row in item["rows"]] == NAMES[:4]
