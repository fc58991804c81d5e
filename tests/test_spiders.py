"""Spiders as people write them give the same items with the add-on, or as the docs say."""

import json
import pickle
import re

import pytest
import scrapy
from itemloaders.processors import Join, MapCompose, TakeFirst
from scrapy.loader import ItemLoader

from scrapy_biu import parse
from tests.crawling import ADDON, PageSpider, crawl

TREE = {**ADDON, "BIU_NORMALIZE": "tree"}
BOTH_MODES = pytest.mark.parametrize("settings", [ADDON, TREE], ids=["body", "tree"])
SHOP = """<!doctype html><html><head><noscript><img src=/px.gif></noscript><title>Tea</title>
<meta name=description content='Green &amp; black'>
<script>window.state = {"name": "龙井 <b>&amp;</b>", "price": 9};</script></head>
<body><h1> Longjing </h1><p class=about>Flat <b>green</b> leaves<p class=price>&yen;9
<a href='/n?id=1&type=2' onclick="go('/n?id=1&type=2')">News</a>
<form action=/order method=post><input type=hidden name=token value=a&amp;b>
<select name=size><option>50<option selected>100</select><textarea name=note>Soon</textarea></form>
<table id=prices><tr><td>Tea<td>9</tr><tr><td>Rice<td>4</tr></table><a rel=next href=/rows>More</a>
"""
ROWS = "<tr><td>Salt</td><td>1</td></tr><tr><td>Oil</td><td>6</td></tr>"


@pytest.fixture
def compare(site):
    """Gives whether a spider's items and requests stay the same, and the crawl's warnings."""
    site.update({"/": SHOP, "/rows": ROWS, "/order": "<p>Thanks"})

    def run(spider, settings):
        plain = crawl([site.url()], {}, spider)
        assert plain.items
        plain_requests, site.requests = site.requests, []
        result = crawl([site.url()], settings, spider)
        items = [{k: v for k, v in item.items() if k != "bius"} for item in result.items]
        same = items == [dict(item) for item in plain.items] and site.requests == plain_requests
        return same, [
            line for line in result.problems if "Deprecat" not in line and ".py:" not in line
        ]

    return run


class RegexSpider(PageSpider):
    def parse(self, response):
        yield {"calls": re.findall(r"go\('(.*?)'\)", response.text)}


def test_a_regular_expression_on_the_text(compare, site):
    assert compare(RegexSpider, TREE) == (True, [])
    site.requests = []
    assert compare(RegexSpider, ADDON) == (False, [])


def test_one_line_names_the_choice_until_it_is_made():
    (line,) = (line for line in crawl([], ADDON).log.splitlines() if "pitfalls" in line)
    assert line.startswith("INFO")
    assert 'BIU_NORMALIZE to "tree"' in line
    assert "pitfalls" not in crawl([], {**ADDON, "BIU_NORMALIZE": True}).log


class StateSpider(PageSpider):
    def parse(self, response):
        yield json.loads(response.css("script::text").re_first(r"state = (.*);"))


class OrderSpider(PageSpider):
    def parse(self, response):
        yield scrapy.FormRequest.from_response(response, formid="order", callback=self.ordered)

    def ordered(self, response):
        yield {"answer": response.css("p::text").get()}


class Product(scrapy.Item):
    name = scrapy.Field(input_processor=MapCompose(str.strip), output_processor=TakeFirst())
    about = scrapy.Field(output_processor=Join(""))
    head = scrapy.Field()
    bius = scrapy.Field()


class LoaderSpider(PageSpider):
    def parse(self, response):
        loader = ItemLoader(Product(), response=response)
        loader.add_css("name", "h1::text")
        loader.nested_css(".about").add_xpath("about", ".//text()")
        loader.add_xpath(
            "head", "/html/head/title/text() | //head/meta/@content | //head//img/@src"
        )
        yield loader.load_item()


class PagedTableSpider(PageSpider):
    rows = "//tr"

    def parse(self, response):
        for row in response.xpath(self.rows):
            yield {"cells": row.css("td::text").getall()}
        yield from response.follow_all(css="a[rel=next]")


class CarryingSpider(PageSpider):
    def parse(self, response):
        item = {"title": response.css("title::text").get()}
        yield item
        yield response.follow("/rows", self.parse_rows, cb_kwargs={"item": item})

    def parse_rows(self, response, item):
        yield {**item, "first": response.css("td::text").get()}


@BOTH_MODES
@pytest.mark.parametrize(
    "spider", [StateSpider, OrderSpider, LoaderSpider, PagedTableSpider, CarryingSpider]
)
def test_the_items_stay_the_same(compare, spider, settings):
    assert compare(spider, settings) == (True, [])


class ChildRowsSpider(PagedTableSpider):
    rows = "//table[@id='prices']/tr"


def test_a_selector_that_skips_the_tbody_needs_repair_off(compare, site):
    assert compare(ChildRowsSpider, TREE) == (False, [])
    site.requests = []
    assert compare(ChildRowsSpider, {**ADDON, "BIU_NORMALIZE": False}) == (True, [])


@pytest.mark.parametrize(
    "page",
    [
        "<table><form action=/order method=post><tr><td><input name=token></form></table>",
        "<form action=/><div><form id=order action=/order method=post><input name=token>",
    ],
    ids=["in a table", "in a form"],
)
def test_a_form_that_repair_changes_needs_repair_off(compare, site, page):
    site["/"] = site["/order"] = f"{page}<p>Thanks"
    assert compare(OrderSpider, ADDON) == (False, [])
    site.requests = []
    assert compare(OrderSpider, {**ADDON, "BIU_NORMALIZE": False}) == (True, [])


def test_a_crawl_that_submits_no_form_hears_nothing_of_forms(site):
    site["/"] = "<table><form action=/order><tr><td><input name=token></form></table>"
    assert crawl(site.urls, ADDON).problems == []


class PathLoaderSpider(PageSpider):
    def parse(self, response):
        path = parse(response).units[-2]["xpath"]
        loaders = ItemLoader(response=response), ItemLoader(selector=response.selector)
        yield {"found": [loader.get_xpath(f"{path}/text()") for loader in loaders]}


def test_a_loader_finds_a_units_path_if_it_is_given_the_selector(site):
    site["/"] = SHOP
    assert crawl(site.urls, TREE, PathLoaderSpider).item["found"] == [[], ["4"]]


class PicklingSpider(PageSpider):
    def parse(self, response):
        copy = pickle.loads(pickle.dumps(response))
        response.css("h1").drop()
        for used in (response, response.css("p")[0]):
            with pytest.raises(TypeError):
                pickle.dumps(used)
        yield {"same": copy.body == response.body, "name": copy.css("h1::text").get()}


@BOTH_MODES
def test_a_response_can_be_pickled_as_without_the_add_on(compare, settings):
    assert compare(PicklingSpider, settings) == (True, [])
