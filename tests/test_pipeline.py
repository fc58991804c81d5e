import asyncio
import copy
import gc
import random
import weakref
from dataclasses import dataclass, field

import attrs
import pydantic
import pytest
import scrapy
from itemadapter import ItemAdapter
from scrapy.core.downloader import Downloader
from scrapy.core.scraper import Scraper, Slot
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.exceptions import DropItem
from scrapy.utils.asyncio import is_asyncio_available
from twisted.internet.task import deferLater

from scrapy_biu import BiuPipeline, NormalizeMiddleware, Unit, parse
from scrapy_biu.crawl.attached import AttachedValues
from scrapy_biu.scrapy_internals import check_scrapy
from tests.crawling import ADDON, PIPELINE, PageSpider, Reply, crawl, run_scrapy, texts

ASYNCIO_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
EVENT_LOOPS = {
    "asyncio process": {},
    "asyncio reactor": {"TWISTED_REACTOR": ASYNCIO_REACTOR},
    "default reactor": {"TWISTED_REACTOR": None},
}
if "TWISTED_REACTOR_ENABLED" in scrapy.settings.Settings():
    EVENT_LOOPS["no reactor"] = {"TWISTED_REACTOR_ENABLED": False}


class Meddler:
    """Waits, drops and copies, as real pipelines do."""

    async def process_item(self, item):
        delay = random.Random(str(item)).random() / 20
        if is_asyncio_available():
            await asyncio.sleep(delay)
        else:
            from twisted.internet import reactor

            await deferLater(reactor, delay)
        if item["n"] == 0:
            raise DropItem("first", log_level="DEBUG")
        return copy.deepcopy(item)


class ThreeItemSpider(PageSpider):
    async def parse(self, response):
        for n in range(3):
            yield {"n": n, "expected": response.css("p::text").get()}


@pytest.mark.parametrize("loop", EVENT_LOOPS)
def test_each_item_gets_its_own_page_behind_a_meddling_pipeline(site, loop):
    site.update({f"/{n}": f"<p>page {n}" for n in range(20)})
    settings = {**ADDON, "ITEM_PIPELINES": {Meddler: 1}, **EVENT_LOOPS[loop]}
    result = crawl(site.urls, settings, ThreeItemSpider)
    assert len(result.items) == 40
    assert all(texts(item["bius"]) == [item["expected"]] for item in result.items)
    assert result.own_stats == {"normalized": 20, "pages": 20, "units": 20}


class Shouter:
    def process_item(self, item):
        item["bius"][0]["text"] += "!"
        return item


def test_items_of_one_page_do_not_share_their_units(site):
    site["/"] = "<p>a"
    settings = {"ITEM_PIPELINES": {"scrapy_biu.BiuPipeline": 100, Shouter: 200}}
    result = crawl(site.urls, settings, ThreeItemSpider)
    assert [texts(item["bius"]) for item in result.items] == [["a!"]] * 3


class ErrbackSpider(PageSpider):
    async def start(self):
        yield {"url": "start"}
        for url in self.urls:
            yield scrapy.Request(url, errback=self.failed)
        yield scrapy.Request("unknown://scheme", errback=self.failed)

    def failed(self, failure):
        yield {"url": failure.request.url}


def test_errbacks_and_start(site):
    items = crawl([site.url("/absent")], PIPELINE, ErrbackSpider).by_url
    assert texts(items[site.url("/absent")]["bius"]) == ["Not found"]
    assert (items["start"]["bius"], items["unknown://scheme"]["bius"]) == (None, None)


def test_scrapy_parse(site, tmp_path):
    site.update({"/": "<a href=/next>first</a>", "/next": "<p>second"})
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = project")
    (tmp_path / "project.py").write_text(
        "from tests.test_pipeline import FollowingSpider\n"
        "class Spider(FollowingSpider): name = 'follow'\n"
        "SPIDER_MODULES = ['project']\n"
        "ITEM_PIPELINES = {'scrapy_biu.BiuPipeline': 100}\n"
    )
    options = ["--spider=follow", "--pipelines", "--depth=2", "--verbose", "--nocolour"]
    printed = run_scrapy("parse", site.url(), *options, cwd=tmp_path).stdout
    first, second = printed.split("DEPTH LEVEL: 2")
    assert "'text': 'first'" in first
    assert "'text': 'second'" in second


class FollowingSpider(scrapy.Spider):
    def parse(self, response, item=None):
        yield (item := copy.copy(item) or FrozenData(response.url))
        yield from response.follow_all(css="a", cb_kwargs={"item": item})


class WatchingSpider(PageSpider):
    def parse(self, response):
        self.__dict__.setdefault("responses", []).append(weakref.ref(response))
        yield {}

    def closed(self, reason):
        gc.collect()
        self.notes = [response() is not None for response in self.responses]


class TimerStarter:
    def process_item(self, item):
        asyncio.get_running_loop().call_later(1000, print)  # holds on to the item's context
        return item


def test_no_response_outlives_its_items(site):
    site.update({f"/{n}": "<p>a" for n in range(10)})
    result = crawl(site.urls, {**ADDON, "ITEM_PIPELINES": {TimerStarter: 1}}, WatchingSpider)
    assert result.notes == [False] * 10


class ScrapyItem(scrapy.Item):
    url = scrapy.Field()
    bius = scrapy.Field()


@dataclass
class Data:
    url: str
    bius: list = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class FrozenData:
    url: str
    bius: list | None = None


@attrs.frozen
class FrozenAttrs:
    url: str
    bius: list | None = None


class Model(pydantic.BaseModel, validate_assignment=True):
    url: str
    bius: list[Unit] | None = None


class FrozenModel(Model, frozen=True):
    pass


class BareItem(scrapy.Item):
    url = scrapy.Field()


@dataclass
class BareData:
    url: str


class BareModel(pydantic.BaseModel):
    url: str


class TypesSpider(PageSpider):
    def parse(self, response):
        return [item_type(url=response.url) for item_type in self.types]


def test_every_type_of_item(site):
    site["/"] = "<p>a"
    types = [dict, ScrapyItem, Data, FrozenData, FrozenAttrs, Model, FrozenModel]
    result = crawl(site.urls, PIPELINE, TypesSpider, types=types)
    found = {type(item): texts(ItemAdapter(item)["bius"]) for item in result.items}
    assert found == {item_type: ["a"] for item_type in types}
    assert result.problems == []


@pytest.mark.parametrize(
    ("item_type", "line"),
    [
        (BareItem, "bius = scrapy.Field()"),
        (BareData, "bius: list | None = None"),
        (BareModel, "bius: list | None = None"),
    ],
)
def test_an_item_without_the_field_passes_with_one_warning(site, item_type, line):
    site["/"] = "<p>a"
    result = crawl(site.urls, PIPELINE, TypesSpider, types=[item_type] * 3)
    assert result.items == [item_type(url=site.url())] * 3
    (warning,) = result.problems
    assert item_type.__name__ in warning
    assert warning.endswith(line)
    assert result.own_stats == {}


class OwnValueSpider(PageSpider):
    def parse(self, response):
        return [{"bius": "mine"}, {"bius": []}]


def test_the_spiders_value_stays(site):
    site["/"] = "<p>a"
    assert crawl(site.urls, PIPELINE, OwnValueSpider).items == [{"bius": "mine"}, {"bius": []}]


def test_a_response_without_items_is_not_segmented(site):
    site["/"] = "<p>a"
    assert crawl(site.urls, ADDON, TypesSpider, types=[]).own_stats == {"normalized": 1}


def test_no_text_and_no_page(site):
    site["/blank"] = "<img src=x>"
    site["/json"] = Reply('{"a": "<p>b"}', "application/json")
    site["/mislabelled"] = '{"a": "<p>b"}'
    site["/image"] = Reply(b"\x89PNG\0", "image/png")
    result = crawl(site.urls, ADDON)
    assert [result.by_url[url]["bius"] for url in site.urls] == [[], None, None, None]
    assert result.own_stats["skipped/not_html"] == 3
    assert result.problems == []


@pytest.mark.parametrize("settings", [PIPELINE, ADDON])
@pytest.mark.parametrize(
    ("body", "stat", "cause"),
    [
        (bytes(range(256)) * 9, "skipped/binary", "binary"),
        (b"<p>" + b"x" * 9000, "skipped/too_large", "BIU_MAX_SIZE"),
        (b"".join(b"<x-%d>" % n for n in range(600)), "skipped/too_complex", "levels of nesting"),
    ],
    ids=["binary", "large", "deep"],
)
def test_a_bad_page_costs_one_warning_and_one_stat(site, settings, body, stat, cause):
    site.update({"/bad": Reply(body), "/good": "<p>a"})
    settings = {**settings, "BIU_MAX_SIZE": 8000}
    result = crawl(site.urls, settings, TypesSpider, types=[dict, dict])
    (warning,) = result.problems
    assert site.url("/bad") in warning
    assert cause in warning
    assert result.own_stats[stat] == 1
    assert len(result.items) == 4
    assert result.by_url[site.url("/bad")]["bius"] is None
    assert texts(result.by_url[site.url("/good")]["bius"]) == ["a"]


class MetaSpider(PageSpider):
    async def start(self):
        for url, option in zip(self.urls, self.options, strict=True):
            yield scrapy.Request(url, meta={"biu": option})


def test_meta_overrides_the_settings_for_one_request(site):
    site.update({f"/{n}": "<p>a<p class=b>b<p hidden>c" for n in range(4)})
    options = [False, {"hidden": False}, {"drop": []}, {"colour": 1}]
    result = crawl(site.urls, {**ADDON, "BIU_DROP": [".b"]}, MetaSpider, options=options)
    untouched, unhidden, undropped, wrong = (result.by_url[url] for url in site.urls)
    assert "bius" not in untouched
    assert (texts(unhidden["bius"]), texts(undropped["bius"])) == (["a", "c"], ["a", "b"])
    assert wrong["bius"] is None
    assert result.own_stats == {"normalized": 3, "pages": 2, "units": 4, "errors/TypeError": 1}
    (warning,) = result.problems
    assert 'meta["biu"]' in warning
    assert "colour" in warning


def test_the_debug_log_sums_up_the_units(site):
    site["/"] = "<p>a line" * 300
    settings = {**PIPELINE, "BIU_XHTML_FIELD": "xhtml"}
    result = crawl(site.urls, settings, TypesSpider, types=[dict, Data])
    assert f"{{'url': '{site.url()}', 'bius': <300 units>, 'xhtml': <" in result.log
    assert f"Data(url='{site.url()}', bius=<300 units>)" in result.log
    assert "a line" not in result.log


@pytest.mark.parametrize("component", [BiuPipeline, NormalizeMiddleware])
@pytest.mark.parametrize(
    ("owner", "name"),
    [(Scraper, "start_itemproc_async"), (Slot, "MIN_RESPONSE_SIZE"), (Downloader, "fetch")],
)
def test_what_scrapy_lacks_is_named_at_start_up(monkeypatch, component, owner, name):
    monkeypatch.delattr(owner, name)
    with pytest.raises(RuntimeError, match=f"{owner.__name__} has no {name}"):
        component.from_crawler(Crawler(PageSpider))


def test_a_key_of_meta_that_scrapy_no_longer_sets_costs_a_warning(monkeypatch, caplog):
    check_scrapy()
    assert caplog.messages == []
    monkeypatch.delattr(HttpProxyMiddleware, "_set_proxy_and_creds")
    check_scrapy()
    assert "_scheme_proxy" in caplog.text


@pytest.mark.parametrize("workers", [0, 1])
def test_a_field_past_its_limit_costs_that_field_alone(site, workers):
    site["/"] = "<title>Tea</title><p>" + "Origin: China, " * 50_001
    fields = {f"BIU_{name.upper()}_FIELD": name for name in ("metadata", "pairs", "tables")}
    result = crawl(site.urls, {**ADDON, **fields, "BIU_WORKERS": workers})
    item = result.item
    assert (len(item["bius"]), item["metadata"]["title"]) == (2, "Tea")
    assert (item["pairs"], item["tables"]) == (None, [])
    (warning,) = result.problems
    assert f"Cannot give the pairs of {site.url()}: page is over the limit" in warning
    assert (result.own_stats["failed_fields/pairs"], result.own_stats["pages"]) == (1, 1)


class RowSpider(PageSpider):
    def parse(self, response):
        for row in response.css("tr"):
            yield {"url": response.url, "name": row.css("td::text").get()}


def test_many_items_of_one_page_cost_one_warning(site):
    site["/a"] = site["/b"] = "<table>" + "<tr><td>Tea<td>9" * 40
    (warning,) = crawl(site.urls, ADDON, RowSpider).problems
    assert "BIU_ATTACH" in warning
    assert site.url() in warning


def test_attach_to_the_first_item_alone(site):
    site["/a"] = site["/b"] = "<table>" + "<tr><td>Tea<td>9" * 40
    settings = {**ADDON, "BIU_ATTACH": "first", "BIU_MARKDOWN_FIELD": "markdown"}
    result = crawl(site.urls, settings, RowSpider)
    for url in site.urls:
        first, *rest = (item for item in result.items if item["url"] == url)
        assert (len(first["bius"]), "Tea" in first["markdown"]) == (80, True)
        assert [(item["bius"], item["markdown"]) for item in rest] == [(None, None)] * 39
    assert result.problems == []


def with_own_units(item):
    return {"bius": parse("<p>page 0").units}


class CarryingSpider(PageSpider):
    def parse(self, response, item=None):
        yield (item := {} if item is None else self.copy(item))
        yield from response.follow_all(css="a", cb_kwargs={"item": item})


@pytest.mark.parametrize("copier", [dict, copy.deepcopy])
def test_a_carried_item_gets_its_own_pages_fields(site, copier):
    site.update({f"/{n}": f"<p>page {n}<a href=/{n + 1}></a>" for n in range(20)})
    settings = {**ADDON, "BIU_MARKDOWN_FIELD": "markdown", "BIU_TREE_FIELD": "tree"}
    items = crawl([site.url("/0")], settings, CarryingSpider, copy=copier).items
    assert [(texts(i["bius"]), texts([i["tree"]]), i["markdown"]) for i in items] == [
        ([f"page {n}"], [f"page {n}"], f"page {n}\n") for n in range(20)
    ]


def test_units_that_the_spider_chose_stay_though_they_equal_an_earlier_pages(site):
    site.update({"/0": "<p>page 0<a href=/1></a>", "/1": "<p>page 1"})
    items = crawl([site.url("/0")], ADDON, CarryingSpider, copy=with_own_units).items
    assert [texts(item["bius"]) for item in items] == [["page 0"]] * 2


def test_attached_values_are_forgotten_with_their_items():
    class Units(list):  # which, unlike a list, takes a weak reference
        pass

    attached, kept, references = AttachedValues(), Units(), []
    attached.add(kept)
    texts_kept = [f"page {n}" for n in range(1000)]
    for text in texts_kept:
        units = Units([{"text": text}])
        attached.add(units)
        references.append(weakref.ref(units))
    assert kept in attached
    assert sum(reference() is not None for reference in references) < 20


class CollectingSpider(PageSpider):
    def parse(self, response):
        self.item = {"url": response.url}
        yield self.item

    def closed(self, reason):
        self.crawler.stats.set_value("own item", texts(self.item["bius"]))


def test_the_spiders_own_item_gets_the_units(site):
    site["/"] = "<p>Tea"
    assert crawl(site.urls, ADDON, CollectingSpider).stats["own item"] == ["Tea"]


class OwnDict(dict):
    pass


class NamedItem(ScrapyItem):
    def __init__(self, url):
        super().__init__(url=url)


class KeepingSpider(PageSpider):
    def parse(self, response):
        self.__dict__.setdefault("kept", [kind(url="first") for kind in self.types])
        yield from self.kept
        yield from response.follow_all(css="a")


class AsPlainData:
    def process_item(self, item):
        return {"type": type(item), **ItemAdapter(item)}


def test_every_type_of_item_can_be_yielded_again(site):
    site.update({"/": "<p>a<a href=/b></a>", "/b": "<p>b"})
    types = [OwnDict, NamedItem, Data, FrozenData, FrozenAttrs, Model, FrozenModel]
    settings = {**ADDON, "ITEM_PIPELINES": {AsPlainData: 200}}
    items = crawl([site.url()], settings, KeepingSpider, types=types).items
    assert [(item["type"], item["url"], texts(item["bius"])) for item in items] == [
        (kind, "first", [text]) for text in "ab" for kind in types
    ]


class AsTextResponse:
    def process_response(self, request, response):
        return response.replace(cls=scrapy.http.TextResponse)


@pytest.mark.parametrize("settings", [PIPELINE, ADDON])
def test_a_text_response_served_as_html_is_a_page(site, settings):
    site.update({"/": "<p>a", "/plain": Reply("<p>a", "text/plain")})
    items = crawl(site.urls, {**settings, "DOWNLOADER_MIDDLEWARES": {AsTextResponse: 725}}).by_url
    assert texts(items[site.url()]["bius"]) == ["a"]
    assert items[site.url("/plain")]["bius"] is None


def test_an_empty_answer_is_counted_without_a_warning(site):
    site["/"] = Reply(status=204)
    result = crawl(site.urls, ADDON)
    assert (result.item["bius"], result.own_stats) == (None, {"skipped/no_body": 1})
    assert result.problems == []
