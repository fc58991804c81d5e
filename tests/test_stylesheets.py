import pytest

from scrapy_biu import Rules, parse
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
