"""The inspector's content. tests/test_command.py looks at it in a browser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from scrapy_biu import Rules, parse
from scrapy_biu.analysis import pairs
from scrapy_biu.page import inspected
from tests.crawling import EXAMPLE, texts

URL = "https://example.com/page"


def inspect(html, sheets=None, **rules):
    return Selector(inspected(parse(html, URL, Rules(**rules), sheets=sheets)))


def strings(found):
    return [each.xpath("string()").get() for each in found]


def test_each_box_is_named_once_with_the_units_that_it_holds():
    shown = inspect(
        """<div id=page class="wide dark"><div><nav><p>one<p>two <b class=new>now</b> <i>x</i></nav>
        <section class=box><p class=last>three</section></div></div>"""
    )
    assert strings(shown.css(".opening")) == ["div#page.wide.dark\xa00–2 › nav\xa00–1"]
    assert strings(shown.css(".boxes")) == ["p", "p holds b.new", "section.box › p.last"]


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ("<p class='md:w-1/2 top-[3px]'>", r"p.md\:w-1\/2.top-\[3px\]"),
        ("<p id=1st class='2xl -3 --x - -a'>", r"p#\31 st.\32 xl.\-3.\--x.\-.-a"),
        ("<p id='a b ' class=\"it's\">", r"p#a\20 b\20 .it\27 s"),
        ("<p class='广告 广告 a,b'>", r"p.广告.a\,b"),
        ("<p class='a\\b x\xa0y \x01 ok'>", "p.ok"),
        (f"<p class='{'a' * 200} ok'>", "p.ok"),
        ("<o:p style=display:block class=word>", r"o\:p.word"),
    ],
)
def test_odd_names_are_escaped_or_left_out(markup, selector):
    html = f"<div>stays</div>{markup}goes"
    assert strings(inspect(html).css(".boxes .selector")) == ["div", selector]
    assert texts(parse(html, rules=Rules(drop=[selector])).units) == ["stays"]


NAMES = st.text(st.sampled_from("a1-_ \t\f\\'\":.#,[(/茶\xa0\u3000\x7f😀"), max_size=8)


@given(NAMES, NAMES)
def test_a_shown_selector_drops_its_element(id_, classes):
    id_, classes = (name.replace('"', "&quot;") for name in (id_, classes))
    html = f'<div>stays</div><p id="{id_}" class="{classes}">goes'
    selector = strings(inspect(html).css(".boxes .selector"))[-1]
    assert texts(parse(html, rules=Rules(drop=[selector])).units) == ["stays"]


def test_a_tabs_label_is_named_as_it_is_on_the_page():
    html = """<div role=tablist><button role=tab class=tab aria-controls=a>One</button>
    <button role=tab class=tab aria-controls=b>Two</button></div>
    <div role=tabpanel id=a>first</div><div role=tabpanel id=b hidden>second</div>"""
    assert strings(inspect(html).css(".boxes"))[0] == "button.tab"
    assert texts(parse(html, rules=Rules(drop=["button.tab"])).units) == ["first", "second"]


def test_what_each_selector_matched():
    shown = inspect(
        "<nav>menu</nav><main><p class=ad>buy <b>now</b><p class=ad>sell<p hidden>note</main>",
        drop=[".ad, .advert", "//p[contains(., 'none')]"],
        unwrap=["b"],
        keep=["[hidden]"],
        root="main",
    )
    assert strings(shown.css("summary, .summary"))[:6] == [
        "root main matched 1 element",
        "drop .ad matched 2 elements",
        "drop .advert matched nothing",
        "drop //p[contains(., 'none')] matched nothing",
        "unwrap b matched 1 element",
        "keep [hidden] matched 1 element",
    ]
    assert strings(shown.css("details.match")[1].css("p")) == ["p.ad buy now", "p.ad sell"]
    assert strings(shown.css(".cause")) == ["by .ad", "by .ad"]


def test_a_long_list_of_matches_is_cut_short():
    listed = strings(inspect("<p>x" * 60, drop=["p"]).css(".match p"))
    assert listed == ["p x"] * 50 + ["and 10 more"]


def test_what_hid_each_text():
    shown = inspect(
        """<link rel=stylesheet href=a.css><style>.faint { visibility: hidden }</style>
        <h2 id=t>A page with a long heading<a class=headerlink href=#t>¶</a></h2><p class=old>1</p>
        <div class=faint><p><b>2</b></div><p style=display:none>3<p hidden>4</p>
        <dialog>5</dialog>""",
        sheets={"https://example.com/a.css": "p.old { display: none }"},
        stylesheets=True,
    )
    rows = [strings(row.css(".rule, del, .cause")) for row in shown.css(".deleted")]
    assert rows == [
        ["decoration", "¶"],
        ["hidden", "1", "by p.old in https://example.com/a.css"],
        ["hidden", "2", "by .faint in <style>"],
        ["hidden", "3", "by a style attribute"],
        ["hidden", "4", "by a hidden attribute"],
        ["hidden", "5", "by being a closed dialog or popover"],
    ]


def test_the_label_shows_without_being_asked_for():
    shown = inspect((EXAMPLE / "demo_site" / "green-tea.html").read_bytes())
    assert "closed tin" in " ".join(strings(shown.css(".main p")))
    assert "made-up site" in " ".join(strings(shown.css(".other p")))


FIELDS = """<html lang=en><h1>Tea &lt;i></h1><dl><dt>Origin<dd>Hangzhou &lt;i></dl>
<table><caption>&lt;i></caption><tr><th>Tea<th>Price<th>&lt;i><tr><td>Sencha<td>7<td>&lt;i></table>"""


def test_the_fields():
    shown = inspect(FIELDS)
    assert strings(shown.css(".metadata dl > *")) == ["title", "Tea <i>", "language", "en"]
    assert strings(shown.css(".tables th")) == ["Tea", "Price", "<i>"]
    assert strings(shown.css(".tables td")) == ["Sencha", "7", "<i>"]
    assert strings(shown.css(".pairs dl > *"))[:2] == ["Origin", "Hangzhou <i>"]
    assert not shown.css("i")


def test_records():
    post = (
        "<div class=post><b>user{0}</b><p>2024-05-0{0}<p>My post &lt;i> about tea, part {0}.</div>"
    )
    shown = inspect("".join(map(post.format, range(1, 5))))
    assert strings(shown.css(".records p"))[:2] == [
        "user1 · 2024-05-01 · My post <i> about tea, part 1.",
        "3 units at /html[1]/body[1]/div[1]",
    ]


def test_runs_of_other_lines_are_folded():
    shown = inspect((EXAMPLE / "demo_site" / "green-tea.html").read_bytes())
    assert shown.css(".fold .other")
    assert not shown.css(".fold .main")
    assert "lines not main" in strings(shown.css(".fold summary"))[0]


@pytest.mark.parametrize(
    ("card", "selector"), [("<li class='card n{0}'>", "li.card"), ("<li>", "ul#teas > li")]
)
def test_records_are_marked_with_the_selector_of_their_cards(card, selector):
    card += "<h3><a href=/{0}>Tea number {0}</a></h3><p>${0}.50"
    shown = inspect(f"<h1>Teas</h1><ul id=teas>{''.join(map(card.format, range(1, 5)))}</ul>")
    assert strings(shown.css(".mark")) == [f"Record {n} of 4 {selector}" for n in range(1, 5)]
    assert (len(shown.css(".marked")), shown.css(".fold .marked")) == (8, [])


def test_the_product_is_marked_at_its_price():
    shown = inspect(
        """<script type=application/ld+json>{"@type": "Product", "name": "Tea <i>",
        "offers": {"price": "7.50", "priceCurrency": "EUR"}}</script><title>Tea &lt;i></title>
        <h1>Tea &lt;i></h1><p><span class=price>€7.50</span><p><button>Add to cart</button>"""
    )
    (note,) = strings(shown.css(".mark"))
    assert note.startswith("Product: Tea")
    assert note.endswith("7.50 EUR span.price")
    assert strings(shown.css(".marked p")) == ["€7.50"]
    assert not shown.css("i")


def test_a_field_past_its_limit_costs_only_itself(monkeypatch):
    monkeypatch.setattr(pairs, "MAX_CHARACTERS", 5)
    shown = inspect(FIELDS)
    assert "over the limit of 5" in strings(shown.css(".pairs"))[0]
    assert strings(shown.css(".tables td"))[0] == "Sencha"
