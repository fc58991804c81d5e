import json
import os
import subprocess
import sys

import pytest

from scrapy_biu import BiuPipeline, NormalizeMiddleware
from tests.crawling import ADDON, EXAMPLE, PIPELINE, ROOT, PageSpider, crawl, run_scrapy, texts

PAGE = """<style>.s{display:none}</style><p class=c>one <a href=/x>link</a> <b>bold</b></p><p></p>
<script>source()</script><p hidden>secret</p><button>press</button><p class=s>styled"""
UNITS = ["one link bold", "styled"]


@pytest.mark.parametrize(
    ("rule", "markup", "unit"),
    [
        ("ATTRIBUTES", 'class="c"', None),
        ("SCRIPTS", "<script>source()</script>", None),
        ("EMPTY", "<p></p>", None),
        ("FORMS", "<button>press</button>", "press"),
        ("HIDDEN", "secret", "secret"),
        ("STYLES", "<b>bold</b>", None),
        ("LINKS", '<a href="/x">link</a>', None),
    ],
)
@pytest.mark.parametrize("on", [True, False])
def test_each_toggle(site, rule, markup, unit, on):
    site["/"] = PAGE
    item = crawl(site.urls, {**PIPELINE, f"BIU_DELETE_{rule}": on, "BIU_XHTML_FIELD": "x"}).item
    assert (markup in item["x"]) is not on
    assert set(texts(item["bius"])) == {*UNITS, *([unit] if unit and not on else [])}


@pytest.mark.parametrize(
    ("settings", "units"),
    [
        ({"BIU_DROP": ["a", "//b"]}, ["one", "styled"]),
        ({"BIU_UNWRAP": ["button"]}, ["one link bold", "press", "styled"]),
        ({"BIU_KEEP": "[hidden]"}, ["one link bold", "secret", "styled"]),
        ({"BIU_ROOT": ".c"}, ["one link bold"]),
        ({"BIU_STYLESHEETS": True}, ["one link bold"]),
        ({"BIU_MAX_SIZE": 0}, UNITS),
    ],
)
def test_rule_settings(site, settings, units):
    site["/"] = PAGE
    assert texts(crawl(site.urls, {**ADDON, **settings}).item["bius"]) == units


def test_field_settings(site):
    site["/"] = "<h1 lang=en>A</h1><p>b"
    names = {f"BIU_{name.upper()}_FIELD": name for name in ("xhtml", "tree", "markdown")}
    more = {"BIU_FIELD": "lines", "BIU_UNIT_FIELDS": ["text"], "BIU_KEEP_ATTRIBUTES": ["lang"]}
    item = crawl(site.urls, {**PIPELINE, **names, **more}).item
    assert '<body><h1 lang="en">A</h1><p>b</p></body>' in item.pop("xhtml")
    assert item == {
        "url": site.url(),
        "lines": [{"text": "A"}, {"text": "b"}],
        "tree": {"tag": "body", "children": [{"text": "A"}, {"text": "b"}]},
        "markdown": "# A\n\nb\n",
    }


class OwnSettingsSpider(PageSpider):
    custom_settings = {**ADDON, "BIU_DROP": ["a"]}


def test_a_spiders_settings(site):
    site["/"] = PAGE
    item = crawl(site.urls, {"BIU_DROP": ["b"]}, OwnSettingsSpider).item
    assert texts(item["bius"]) == ["one bold", "styled"]


def crawl_example(site, *settings):
    options = [f"-s{setting}" for setting in settings]
    return run_scrapy("crawl", "site", f"-aurl={site.url()}", "-o-:jsonl", *options, cwd=EXAMPLE)


@pytest.mark.parametrize("drop", ["//p[contains(@class,'s')]", '[".s", "q"]', "q, .s"])
def test_settings_on_the_command_line(site, drop):
    site["/"] = PAGE
    others = ("BIU_DELETE_FORMS=0", "BIU_UNIT_FIELDS=text,tag", "BIU_SPANS=0")
    run = crawl_example(site, f"BIU_DROP={drop}", *others)
    assert json.loads(run.stdout)["bius"] == [
        {"text": "one link bold", "tag": "p"},
        {"text": "press", "tag": "body"},
    ]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("BIU_DELETE_HIDEN=0", "BIU_DELETE_HIDEN is not a setting of scrapy-biu. Did you mean"),
        ("BIU_DELETE_HIDDEN=maybe", "BIU_DELETE_HIDDEN is wrong: expected True or False"),
        ("BIU_DROP=p[", "BIU_DROP is wrong: drop has a bad selector, 'p['"),
        ("BIU_UNIT_FIELDS=text,colour", "BIU_UNIT_FIELDS is wrong"),
        ("BIU_NORMALIZE=body", 'BIU_NORMALIZE is wrong: expected True, False or "tree"'),
        ("BIU_ATTACH=last", 'BIU_ATTACH is wrong: expected "all" or "first"'),
        ("BIU_MAX_SIZE=-1", "BIU_MAX_SIZE is wrong"),
        ("BIU_TREE_FIELD=bius", "BIU_FIELD and BIU_TREE_FIELD must differ"),
        ("BIU_STYLESHEETS=all", 'BIU_STYLESHEETS is wrong: expected True, False or "linked"'),
        ("BIU_STYLESHEET_DOMAINS=http://a.test/", "BIU_STYLESHEET_DOMAINS is wrong"),
        ("BIU_WORKERS=-1", "BIU_WORKERS is wrong: expected a number of processes"),
        ("BIU_TIMEOUT=soon", "BIU_TIMEOUT is wrong: expected a number of seconds"),
    ],
)
def test_a_wrong_setting_stops_the_crawl_at_start_up(site, setting, message):
    run = crawl_example(site, setting)
    assert message in run.stderr
    assert site.requests == []


MANUAL = {**PIPELINE, "DOWNLOADER_MIDDLEWARES": {"scrapy_biu.NormalizeMiddleware": 530}}


class OwnPipeline(BiuPipeline):
    pass


class OwnMiddleware(NormalizeMiddleware):
    pass


class ComponentsSpider(PageSpider):
    def closed(self, reason):
        engine = self.crawler.engine
        parts = [*engine.downloader.middleware.middlewares, *engine.scraper.itemproc.middlewares]
        ours = (BiuPipeline, NormalizeMiddleware)
        self.notes = [type(part) for part in parts if isinstance(part, ours)]


@pytest.mark.parametrize(
    ("settings", "components"),
    [
        (ADDON, [NormalizeMiddleware, BiuPipeline]),
        (MANUAL, [NormalizeMiddleware, BiuPipeline]),
        ({**ADDON, **MANUAL}, [NormalizeMiddleware, BiuPipeline]),
        ({**ADDON, "BIU_NORMALIZE": False}, [NormalizeMiddleware, BiuPipeline]),
        ({**ADDON, "BIU_ENABLED": False}, []),
        ({**MANUAL, "BIU_ENABLED": False}, []),
        ({**ADDON, "ITEM_PIPELINES": {BiuPipeline: None}}, [NormalizeMiddleware]),
        ({**ADDON, "ITEM_PIPELINES": {OwnPipeline: 7}}, [NormalizeMiddleware, OwnPipeline]),
        ({**ADDON, "DOWNLOADER_MIDDLEWARES": {OwnMiddleware: 7}}, [OwnMiddleware, BiuPipeline]),
    ],
)
def test_the_add_on_respects_the_projects_entries(settings, components):
    assert crawl([], settings, ComponentsSpider).notes == components


def test_the_command_opens_no_port(tmp_path):
    (tmp_path / "page.html").write_text("<p>a")
    words = [sys.executable, "-m", "scrapy", "biu", "page.html", "-L", "INFO"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    run = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "Enabled extensions" in run.stderr
    assert "TelnetConsole'" not in run.stderr
    assert "RemoteControl'" not in run.stderr
