"""Pages that come from a browser in which their scripts ran."""

import pytest
from parsel import Selector
from scrapy import Request

from scrapy_biu import Rules, parse
from tests.crawling import ADDON, PageSpider, Reply, crawl, texts

PAGE = """<!doctype html><head><noscript><style>.js{display:none}</style></noscript>
<noscript><link rel=stylesheet href=/no-js.css></noscript><noscript>Switch it on</noscript>
<style>@media (scripting: none) {.price {display: none}}</style></head>
<noscript><p>You need JavaScript</p></noscript>
<p>Green<noscript><div><img src=/a.png>Sorry</noscript> tea
<p class=js>In stock<p class=price></p><canvas>No chart</canvas>
<script>document.querySelector(".price").textContent = "$9"</script>"""
RENDERED = PAGE.replace("class=price>", "class=price>$9")
SHOWN = ["Green tea", "In stock", "$9"]
WITHOUT_SCRIPTS = ["Switch it on", "You need JavaScript", "Green", "Sorry tea No chart"]


@pytest.mark.parametrize("literal", [False, True])
def test_parse_can_be_told(literal):
    def lines(**rules):
        return texts(parse(RENDERED, rules=Rules(stylesheets=True, literal=literal, **rules)).units)

    assert lines(scripts_ran=True) == SHOWN
    assert lines() == lines(scripts_ran=False) == WITHOUT_SCRIPTS
    assert "You need JavaScript" in " ".join(lines(scripts_ran=True, keep=["noscript"]))


def test_a_selector_can_be_read_so():
    card = Selector("<div><noscript>Sorry</noscript>$9</div>").css("div")[0]
    assert texts(parse(card, rules=Rules(scripts_ran=True)).units) == ["$9"]


class OptionsSpider(PageSpider):
    async def start(self):
        for url, meta in zip(self.urls, self.metas, strict=True):
            yield Request(url, meta=meta)

    def parse(self, response):
        images = response.css("noscript img::attr(src)").getall()
        yield {"url": response.url, "images": images, "own": texts(parse(response).units)}


class NoscriptSpider(PageSpider):
    def parse(self, response):
        yield {"texts": response.css("noscript ::text").getall(), "html": response.text}


def test_text_in_noscript_stays_text(site):
    site["/"] = "<p>Tea<noscript>&lt;/noscript&gt;&lt;b&gt; &amp;lt;</noscript>"
    (item,) = crawl(site.urls, {**ADDON, "BIU_SCRIPTS_RAN": True}, NoscriptSpider).items
    assert item["texts"] == ["</noscript><b> &lt;"]
    assert "<b>" not in item["html"]


def test_a_crawl_can_be_told(site):
    site |= {"/": RENDERED, "/other": RENDERED}
    settings = {**ADDON, "BIU_STYLESHEETS": "linked", "BIU_SCRIPTS_RAN": True}
    metas = [{}, {"biu": {"scripts_ran": False}}]
    items = crawl(site.urls, settings, OptionsSpider, metas=metas).by_url
    assert [texts(items[url]["bius"]) for url in site.urls] == [SHOWN, WITHOUT_SCRIPTS]


def test_scrapy_playwright_gives_what_its_browser_shows(site, require, tmp_path):
    site |= {"/browser": PAGE, "/plain": PAGE, "/scripts-off": PAGE}
    urls = site.urls
    site["/no-js.css"] = Reply("", "text/css")
    scripts_off = {"java_script_enabled": False}
    metas = [
        {"playwright": True},
        {},
        {"playwright": True, "playwright_context": "off", "playwright_context_kwargs": scripts_off},
    ]
    settings = {
        **ADDON,
        "BIU_STYLESHEETS": "linked",
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": require("chromium")},
        "HTTPCACHE_ENABLED": True,
        "HTTPCACHE_DIR": str(tmp_path),
    }
    # The second crawl has its pages from the cache, and parses them in a worker.
    for more in ({}, {"BIU_WORKERS": 1, "BIU_NORMALIZE": False}):
        items = crawl(urls, settings | more, OptionsSpider, metas=metas).by_url
        assert [texts(items[url]["bius"]) for url in urls] == [SHOWN, *[WITHOUT_SCRIPTS] * 2]
        assert (items[urls[0]]["own"], items[urls[0]]["images"]) == (SHOWN, ["/a.png"])
