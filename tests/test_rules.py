import dataclasses
import re

import pytest

from scrapy_biu import Rules, parse
from tests.crawling import texts


def units(html, **rules):
    return texts(parse(html, rules=Rules(**rules)).units)


def body(html, **rules):
    return re.search("(?s)<body>(.*)</body>", parse(html, rules=Rules(**rules)).xhtml())[1]


@pytest.mark.parametrize(
    ("html", "cleaned"),
    [
        ("<div><div><p><img src=x></p></div></div><p>a</p>", "<p>a</p>"),
        ("<p>a<span> </span>b</p>", "<p>a b</p>"),
        ("<div>a<div></div>b<br><br></div>", "<div>a<br/>b</div>"),
        ("<p>a<o:p>b</o:p><!-- c --></p>", "<p>ab</p>"),
        ("<p><a href=/1>a</a><a href=/2>b</a></p>", "<p>a b</p>"),
        ("<p>1 &lt; 2 &amp;amp;</p>", "<p>1 &lt; 2 &amp;amp;</p>"),
        ("<table><td></td></table>", ""),
        (
            "<table><td class=x colspan=2></td><td>a</table>",
            '<table><tbody><tr><td colspan="2"></td><td>a</td></tr></tbody></table>',
        ),
    ],
)
def test_the_cleaned_page(html, cleaned):
    assert body(html) == cleaned


def test_scripts_go_from_attributes_too():
    html = '<p onclick="go()" title=t><a href="javascript:go()">a</a></p>'
    assert body(html, attributes=False, links=False) == '<p title="t"><a>a</a></p>'


def test_keep_attributes():
    assert body("<p id=a lang=en>x", keep_attributes=["LANG"]) == '<p lang="en">x</p>'


def test_a_kept_element_keeps_its_source_and_target():
    html = "<p><img src=a.png alt=A width=1><a href=/b class=c>b</a>"
    assert body(html, keep=["img", "a"]) == '<p><img src="a.png" alt="A"/><a href="/b">b</a></p>'


def test_dropping_keeps_the_text_that_follows():
    assert units("<p>a<sup>[1]</sup>b", drop=["sup"]) == ["ab"]


def test_a_dropped_block_breaks_the_line_and_a_hidden_one_does_not():
    assert units("a<div class=ad>x</div>b<div hidden>y</div>c", drop=[".ad"]) == ["a", "bc"]


def test_unwrapping_joins_lines():
    assert units("a <div>b</div> c", unwrap=["//div"]) == ["a b c"]


def test_keep_beats_drop_beats_unwrap_beats_the_seven_rules():
    html = "<p>a <button>b</button>"
    assert units(html) == ["a"]
    assert units(html, unwrap=["button"]) == ["a b"]
    assert units(html, unwrap=["button"], drop=["button"]) == ["a"]
    assert units(html, drop=["button"], keep=["button"]) == ["a b"]


def test_keep_reaches_into_what_is_dropped():
    assert units("<nav>a<p class=x>b</p>c</nav>", drop=["nav"], keep=[".x"]) == ["b"]


def test_root_limits_the_work_to_its_matches():
    html = "<title>T</title>a<span class=x>b</span>c<span class=x>d</span>"
    assert units(html, root=".x") == ["b", "d"]
    assert units(html, root=".absent") == []


def test_selectors_read_the_untouched_page():
    html = "<p><span class=ad><b>x</b></span>a"
    assert units(html, drop=["span.ad > b", "(//absent)[has-class('x')]"]) == ["a"]


@pytest.mark.parametrize(
    "html",
    [
        "<body hidden>x",
        "<div hidden id='S:0'>x</div>",
        "<p hidden=until-found>x",
        "<p aria-hidden=true class=hidden>x",
        "<div style=font-size:0><b>x</b></div>",
        "<div style=visibility:hidden>y<b style=visibility:visible>x</b></div>",
    ],
)
def test_not_hidden(html):
    assert units(html) == ["x"]


def test_what_holds_most_of_the_text_is_never_hidden():
    bulk = "word" * 60
    assert units(f"<p>a</p><div hidden>{bulk}</div>") == ["a", bulk]
    assert units(f"<p>a{bulk}</p><div hidden>{bulk}</div>") == [f"a{bulk}"]


def test_rules_are_frozen_and_take_keywords():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Rules().hidden = False
    with pytest.raises(TypeError):
        Rules(False)
    assert hash(Rules(drop=["a"])) == hash(Rules(drop=("a",)))


@pytest.mark.parametrize("selector", ["p[", "//p[", "p::text", "//a/@href", "", "(1 + 1)", "//f()"])
def test_a_bad_selector_is_named(selector):
    with pytest.raises(ValueError, match=f"drop .*{re.escape(repr(selector))}"):
        Rules(drop=[selector])
