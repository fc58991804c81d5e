import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from scrapy_biu import Rules, parse
from scrapy_biu.cli.saved import SavedSheets, sheet_in_folder
from scrapy_biu.css import limits
from scrapy_biu.css.cascade import page_styles
from scrapy_biu.css.links import linked_urls
from scrapy_biu.css.sheet import parse_sheet
from scrapy_biu.css.style import LAYOUT, MEANING
from scrapy_biu.sources import load
from tests.crawling import texts

BODY = '<div id=box><p>a</p><p id=it class="x y" data-k="one two" {}>b</p></div>end'


def shown(sheet, attribute="", rules=Rules(stylesheets=True)):  # noqa: B008
    html = f"<!DOCTYPE html><style>{sheet}</style>{BODY.format(attribute)}"
    found = texts(parse(html, rules=rules).units)
    assert found[-1] == "end"
    return "b" in found


@pytest.mark.parametrize(
    "sheet",
    [
        ".x{display:none}",
        ".x{visibility:hidden}",
        ".x{font-size:0}",
        "#it{display:none} p.x.y{display:block}",
        ".x{display:block} .y{display:none}",
        "p{display:none!important} #it{display:block}",
        "#box > p + p{display:none}",
        "body p:nth-child(2n):not(.z){display:none}",
        "p:not(.z, .w){display:none}",
        "#box p ~ *{display:none}",
        "#box > p ~ .x{display:none}",
        "[data-k~=two]{display:none}",
        ".absent, :is(.x){DISPLAY:None}",
        "@media screen and (min-width:1024px){.x{display:none}}",
        "@media (width >= 40em){@media not print{.x{display:none}}}",
        "@font-face{font-family:a} @import 'a.css'; /* } */ .x{display:none}",
        "@layer base{#it{display:block}} .x{display:none}",
        ".x{display:none} #it{display:nonsense}",
        "<!--\n.x{display:none}\n-->",
        "<!-- a{top:0} --> .x{display:none}",
        "#box{color:red; .x{display:none}}",
        "#box{> p + p{display:none}}",
        ".x{#box &{display:none}}",
        ".x{@media (width >= 48rem){display:none}}",
        ".x{display:block; @media screen{display:block} display:none}",
        ".x{a:hover{top:0} display:none",
        "#box:has(> .y) .x{display:none}",
        ".x{display:none} :where(#it){display:block}",
        ":is(.absent, .y){display:none}",
        ".x:not(:popover-open), .y::after, ::-webkit-scrollbar{display:none}",
        r".\78 {display:none}",
        "@supports (display:grid) and (not (-moz-appearance:none)){.x{display:none}}",
        "@supports selector(:has(a)){.x{display:none}}",
        "@media ((min-width:calc(40em + 1px)) and (hover)) or (color:1){.x{display:none}}",
        "@scope (#box){.x{display:none}}",
        "@layer a,b; @layer b{.x{display:none}} @layer a{#it{display:block}}",
        "@layer a{.x{display:none} @layer b{#it{display:block}}}",
        "@layer a.b{#it{display:block}} @layer a{.x{display:none}}",
        "@layer{#it{display:block}} @layer{.x{display:none}}",
        "@layer a{.x{display:none!important}} #it{display:block!important}",
        ":root{--d:none} .x{display:var(--d)}",
        ":root{--d:block} #box{--d:var(--e, none)} .x{display:var(--d)}",
        ".x{--a:var(--b); --b:var(--a); display:var(--a, none)}",
        ".x{--on: ; display:var(--on) none}",
        r".x{display:none; display:block\9; display:-ms-flexbox}",
        ".x{background:url(data:a;b/*{); content:'}'; display:/**/none}",
        r"""[x='.1'], .w-1\.5, .x{display:none}""",
        ":is([x=1], .x){display:none}",
        "@media (min-width:0) and (min-aspect-ratio:1){.x{display:none}}",
        ".b{content:'('; background:url(a(.png)} .x{display:none}",
        ".x{display:none} .b{width:calc(100% - 10px;}",
        ".x{visibility:hidden; animation:pulse 1s}",
    ],
)
def test_hides(sheet):
    assert not shown(sheet)


@pytest.mark.parametrize(
    "sheet",
    [
        ".x{display:none} #it{display:block}",
        ".x:hover{display:none}",
        ".x::before{display:none}",
        ".x:unheard-of{display:none}",
        "p:not(.z, .x){display:none}",
        ".x[{display:none}",
        "@media print{.x{display:none}}",
        "@media (max-width:768px){.x{display:none}}",
        "@media (unheard-of:1){.x{display:none}}",
        "@supports (a:b){.x{display:none}}",
        ".x{display:none} @media (min-width:768px){.x{display:block}}",
        ".x{display:var(--shown)}",
        "@keyframes k{.x{display:none}}",
        "body{display:none}",
        ".x, .y:bogus{display:none}",
        ".x, ::-moz-selection{display:none}",
        "a{top:0}} .x{display:none}",
        ".x:not(:defined){visibility:hidden}",
        ".absent{.x{display:none}}",
        "@supports not (display:grid){.x{display:none}}",
        "@container (width > 1px){.x{display:none}}",
        ".x{display:none} @container (width > 1px){.x{display:block}}",
        "@container (width > 1px){.x{--d:none}} .x{display:var(--d)}",
        ":root{--d:none} #box{--d:initial} .x{display:var(--d, block)}",
        ":root{--D:none} .x{display:var(--d)}",
        ".x{display:none} #it{all:unset}",
        "[x=1], .x{display:none}",
        ".w-1.5, .x{display:none}",
        "#1st, .x{display:none}",
        "@media (min-width:768){.x{display:none}}",
        "@media (width > 768){.x{display:none}}",
        "@media screen and(min-width:768px){.x{display:none}}",
        "@supports not(-moz-appearance:none){.x{display:none}}",
        ".b{width:calc(100% - 10px;} .x{display:none}",
        ".x{visibility:hidden; animation:show 0s 2s forwards}",
    ],
)
def test_hides_nothing(sheet):
    assert shown(sheet)


def test_the_style_attribute_beats_all_but_important_rules():
    assert shown("#it{display:none}", "style=display:block")
    assert not shown("p{display:none!important}", "style=display:block")


def test_sheets_are_off_by_default():
    assert shown(".x{display:none}", rules=Rules())


def test_sheets_make_and_unmake_breaks():
    html = "<style>b{display:block} li{display:inline}</style><b>a</b><b>b</b><ul><li>c <li>d"
    assert texts(parse(html, rules=Rules(stylesheets=True)).units) == ["a", "b", "c d"]


URL = "http://h/dir/page"
LINK = "<link rel=stylesheet href=a.css>"
HIDE, SHOW = ".x{display:none}", ".x{display:block}"


def lines(html, literal=False, **sheets):
    sheets = {f"http://h/dir/{name}.css": css for name, css in sheets.items()}
    rules = Rules(stylesheets=True, literal=literal)
    return texts(parse(html, URL, rules, sheets=sheets).units)


def linked_shown(head, **sheets):
    found = lines(head + BODY.format(""), **sheets)
    assert found in (["a", "b", "end"], ["a", "end"])
    return "b" in found


@pytest.mark.parametrize(
    ("head", "is_shown"),
    [
        (LINK, False),
        (f"<style>{SHOW}</style>{LINK}", False),
        (f"{LINK}<style>{SHOW}</style>", True),
        ("<link rel='StyleSheet' href=' ../dir/a.css#top' media='screen'>", False),
        ("<style>@import url(a.css);</style>", False),
        (f"<noscript>{LINK}</noscript>", False),
        (f"<base href=/>{LINK}", True),
        (f"<template>{LINK}</template>", True),
        ("<link rel=stylesheet href=missing.css>", True),
        ("<link rel=stylesheet href=a.css media=print>", True),
        ("<link rel=stylesheet href=a.css media='(unheard-of: 1)'>", True),
        ("<link rel=stylesheet href=a.css disabled>", True),
        ("<link rel='alternate stylesheet' href=a.css title=Dark>", True),
        ("<style title=Light></style><link rel=stylesheet href=a.css title=Dark>", True),
        ("<link rel=preload as=style href=a.css>", True),
    ],
)
def test_links(head, is_shown):
    assert linked_shown(head, a=HIDE) == is_shown


@pytest.mark.parametrize(
    ("sheet", "is_shown"),
    [
        ("@charset 'utf-8'; @layer a; @import 'b.css';", False),
        ("@import url( 'b.css' ) supports(display: grid) screen and (min-width: 1px)", False),
        ("@import 'a.css'; @import 'b.css';", False),
        (f"@import 'b.css'; {SHOW}", True),
        ("@import 'b.css' layer; p{display:block}", True),
        ("@layer z, y; @import 'b.css' layer(y); @layer z{#it{display:block}}", False),
        ("@import 'b.css' layer(y); @layer z{p{display:block}}", True),
        ("@import 'b.css' print;", True),
        ("@import 'b.css' supports(not (display: grid));", True),
        ("p{top:0} @import 'b.css';", True),
    ],
)
def test_imports(sheet, is_shown):
    assert linked_shown(LINK, a=sheet, b=f"@import 'a.css'; {HIDE}") == is_shown


def test_a_sheet_is_found_under_its_percent_encoded_url():
    assert not linked_shown("<link rel=stylesheet href=茶.css>", **{"%E8%8C%B6": HIDE})


def test_a_style_attribute_sets_and_reads_variables():
    assert not shown(".x{display:var(--d, block)}", "style=--d:none")
    assert not shown("#box{--d:none}", "style=display:var(--d)")


def test_the_literal_text_has_what_a_sheet_shrinks_to_nothing():
    html = f"{LINK}<p>a<i>b</i><b style=font-size:0>c</b>"
    assert lines(html, a="i{font-size:0}") == ["a"]
    assert lines(html, literal=True, a="i{font-size:0}") == ["ab"]


def test_a_shut_menu_does_not_break_the_line():
    html = f"{LINK}Tea <nav><p>Green<p class=open>Black</nav> Rice"
    menu = "nav{position:absolute; visibility:hidden}"
    assert lines(html, a=menu) == ["Tea Rice"]
    assert lines(html, a=menu + ".open{visibility:visible}") == ["Tea", "Black", "Rice"]


@pytest.mark.parametrize(
    "sheet",
    [
        ".no-js{display:none}",
        ".no-js main{display:none}",
        ".no-js section{display:none}",
        "body *{visibility:hidden}",
        "x-app:not(:defined){display:none}",
    ],
)
def test_a_page_that_waits_for_a_script_keeps_its_text(sheet):
    text = "Pour the water over the leaves and wait. " * 4
    sections = f"<section>{text}<s class=x>old</s></section>" * 4
    html = f"<html class=no-js>{LINK}<x-app><main>{sections}</main></x-app>"
    assert lines(html, a=sheet + HIDE) == [text.strip()] * 4


def test_a_style_names_the_rule_that_hid_it():
    body = "<p class=x><i></i><b></b><u style=display:none>"
    html = f"{LINK}<style>i{{visibility:hidden}}</style>{body}"
    sheets = {"http://h/dir/a.css": "a, .x{display:none} b{display:block}"}
    styles = page_styles(load(html, URL, 1000).root, MEANING, True, URL, sheets)
    assert {element.tag: style.hidden_by for element, style in styles.items()} == {
        "p": ".x in http://h/dir/a.css",
        "i": "i in <style>",
        "b": None,
        "u": None,
    }


@pytest.mark.parametrize(
    "hostile",
    [
        lambda: "b{display:none}" + " " * limits.MAX_SHEET_SIZE,
        lambda: "b{display:none}" + "p," * 300_000 + "p{display:none}",
        lambda: "b{display:none}" * 5000,
        lambda: "b{" + "& &, &{" * 1000,
        lambda: "@import 'a.css?'; @import 'a.css';" * 1000,
        lambda: "b{--a:var(--a) var(--a); display:var(--a)}",
        lambda: "@media " + "(" * 900 + "{b{display:none}}",
    ],
)
def test_a_hostile_sheet_is_passed_over_and_the_next_applies(hostile):
    html = f"{LINK}<link rel=stylesheet href=b.css><p class=x>old<p>{'<b>x</b>' * 5000}"
    assert lines(html, a=hostile(), b=HIDE) == ["x" * 5000]


def test_a_sheet_that_would_skip_comments_again_and_again_is_passed_over():
    sheet = "".join(f".x:empty:not(.n{n}){{top:0;float:left}}" for n in range(6000))
    html = f"{LINK}<p class=x>{'<!---->' * 100_000}kept"
    assert lines(html, a=sheet + HIDE) == ["kept"]


def test_imports_that_multiply_end():
    sheets = {f"s{n}": f"@import 's{n + 1}.css';" * 50 for n in range(20)}
    assert not linked_shown(LINK, a=f"@import 's0.css'; {HIDE}", **sheets)


def test_the_cache_is_bounded_and_changes_no_result():
    def hidden(n):
        return not linked_shown(LINK, a=f"/* {n % 80} {' ' * 500_000} */{HIDE if n % 2 else SHOW}")

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(hidden, range(160))) == [False, True] * 80
    assert limits.PARSED_CACHE_BYTES / 2 < parse_sheet.cache.currsize <= limits.PARSED_CACHE_BYTES
    assert parse_sheet(HIDE, LAYOUT) is parse_sheet(HIDE, LAYOUT)


def test_the_urls_of_a_pages_sheets():
    html = f"{LINK}{LINK}<link rel=stylesheet href=p.css media=print><style>@import '/b.css';"
    root = load(html, URL, 1000).root
    assert linked_urls(root, URL) == ["http://h/dir/a.css", "http://h/b.css"]


def test_saved_sheets_come_from_the_pages_folder_alone(tmp_path):
    folder = tmp_path / "saved"
    (folder / "页 files").mkdir(parents=True)
    (folder / "页 files/a.css").write_text("@import '../b.css'; @import '../../outside.css';")
    (folder / "b.css").write_bytes(".旧{display:none}".encode("gbk"))
    (tmp_path / "outside.css").write_text(HIDE)
    (folder / "link.css").symlink_to(tmp_path / "outside.css")
    (folder / "up").symlink_to(tmp_path)
    (folder / "loop.css").symlink_to(folder / "loop.css")
    os.mkfifo(folder / "pipe.css")
    names = ["页 files/a.css?v=1", "link.css", "up/outside.css", "%2e%2e%2foutside.css"]
    names += ["loop.css", "pipe.css", "gone.css", "a%00.css", ""]
    urls = [f"{folder.as_uri()}/{name}" for name in names]
    read = partial(sheet_in_folder, folder, f"{folder.as_uri()}/")
    links = (f"<link rel=stylesheet href='{url}'>" for url in [*urls, f"http://h{folder}/b.css"])
    page = load("".join(links), f"{folder.as_uri()}/", 10_000)
    sheets = SavedSheets(read, "gbk").sheets_for(page, linked=True)
    assert list(sheets) == [urls[0], (folder / "b.css").as_uri()]
    assert sheets[(folder / "b.css").as_uri()] == ".旧{display:none}"


def test_a_sheet_that_repeats_costs_once():
    rules = (
        ".card .old{display:none} .card span{display:block} .card b{display:block} i{float:left}"
    )
    card = (
        f"<div class=card><style>{rules}</style><span>Tea</span><s class=old>$12</s><b>$9</b></div>"
    )
    assert texts(parse(card * 2000, rules=Rules(stylesheets=True)).units) == ["Tea", "$9"] * 2000


@pytest.mark.parametrize(
    ("repeated", "between", "shown"),
    [
        (".a{display:none}", ".a{display:block}", ["b"]),
        ("@layer x{.a{display:none}}", "@layer y{.a{display:block}}", ["a", "b"]),
        ("@layer{.a{display:none}}", "@layer y{.a{display:block}}", ["b"]),
    ],
)
def test_a_sheet_that_repeats_keeps_its_place_in_the_cascade(repeated, between, shown):
    styles = "".join(f"<style>{css}</style>" for css in (repeated, between, repeated, repeated))
    assert texts(parse(f"{styles}<p class=a>a<p>b", rules=Rules(stylesheets=True)).units) == shown
