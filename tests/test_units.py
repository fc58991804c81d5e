import gc
import pickle
import sys

import parsel
import pydantic
import pytest
from scrapy.http import HtmlResponse

import scrapy_biu
from scrapy_biu import Rules, Unit, parse
from scrapy_biu.markup import twins
from scrapy_biu.markup.twins import from_lxml
from scrapy_biu.model import Box
from tests.crawling import texts
from tests.markup import repaired

URL = "https://example.com/docs/page.html"
CARDS = "".join(f"<p>{number}<i>ad</i>" for number in range(50))


def column(html, key, **options):
    return [unit[key] for unit in parse(html, **options).units]


def test_the_public_names():
    names = {"Addon", "BiuPipeline", "NormalizeMiddleware", "Page", "ParseError", "Rules", "Unit"}
    names |= {"Chunk", "Metadata", "Pair", "Product", "Record", "SiteSpider", "Span", "Table"}
    names |= {"Change", "Entry", "ItemChange", "diff", "get_page"}
    assert {getattr(scrapy_biu, name).__name__ for name in dir(scrapy_biu)} == {*names, "parse"}


def test_a_whole_unit():
    html = '<h2 id="t">Tea</h2><ol start=3><li>See <a href="../x">this</a>.</ol>'
    assert parse(html, URL).units[1] == {
        "text": "See this.",
        "kind": "list_item",
        "tag": "li",
        "xpath": "/html[1]/body[1]/ol[1]/li[1]",
        "level": 1,
        "marker": "3.",
        "headings": ["Tea"],
        "anchor": "t",
        "links": [{"url": "https://example.com/x", "start": 4, "end": 8}],
        "cell": None,
        "main": None,
    }


def test_units_are_plain_data_that_pydantic_can_check():
    units = parse("<table><tr><th><a href=/a>a</a><tr><td>b</table>", URL).units
    assert pydantic.TypeAdapter(list[Unit]).validate_python(units, strict=True) == units
    assert b"lxml" not in pickle.dumps(units)


@pytest.mark.parametrize(
    ("html", "kind", "level"),
    [
        ("<title>x</title>", "title", None),
        ("<h2><p>x", "heading", 2),
        ("<ul><li><ul><li><p>x", "list_item", 2),
        ("<li><h3>x", "heading", 3),
        ("<blockquote><div>x", "quote", None),
        ("<li><pre>x", "code", None),
        ("<table><caption>x", "caption", None),
        ("<figure><figcaption>x", "caption", None),
        ("<li><table><td><p>x", "cell", None),
        ("<dl><dd>x", "paragraph", None),
    ],
)
def test_the_nearest_ancestor_gives_the_kind(html, kind, level):
    assert [(unit["kind"], unit["level"]) for unit in parse(html).units] == [(kind, level)]


def test_paths_count_deleted_and_inline_siblings():
    html = "<p hidden>a</p><p></p><p>b</p><span>c</span><span><div>d</div></span><o:p><p>e"
    assert column(html, "xpath") == [
        "/html[1]/body[1]/p[3]",
        "/html[1]/body[1]",
        "/html[1]/body[1]/span[2]/div[1]",
        "/html[1]/body[1]/*[name()='o:p'][1]/p[1]",
    ]


@pytest.mark.parametrize(
    ("html", "markers"),
    [
        ("<ul><li>a<br>b<li>c</ul>d", ["-", None, "-", None]),
        ("<ol start=9><li>a<li value=20>b<li>c", ["9.", "20.", "21."]),
        ("<ol reversed><li>a<li>b<li>c", ["3.", "2.", "1."]),
        ("<ol reversed start=1><li>a<li>b", ["1.", "0."]),
        ("<ol><li>a<ol><li>b</ol>c<li>d", ["1.", "1.", None, "2."]),
        ("<ol type=a start=26><li>a<li>b<li type=I>c", ["z.", "aa.", "XXVIII."]),
        ("<ul style=list-style-type:lower-roman><li>a<li value=4>b", ["i.", "iv."]),
        ("<ol><li></li><li hidden>a<li>b", ["2."]),
    ],
)
def test_markers(html, markers):
    assert column(html, "marker") == markers


def test_headings_nest_by_rank():
    html = "a<h1>A</h1><h3>B</h3>b<h2>C<br>c</h2>d<h1>D</h1>e"
    expected = [[], [], ["A"], ["A", "B"], ["A"], ["A"], ["A", "C c"], [], ["D"]]
    assert column(html, "headings") == expected


@pytest.mark.parametrize("tag", ["nav", "aside", "footer"])
def test_a_heading_in_an_aside_ends_with_it(tag):
    last = parse(f"<h2 id=a>A</h2><{tag}><h2 id=b>B</h2>b</{tag}>c").units[-1]
    assert (last["headings"], last["anchor"]) == (["A"], "a")


@pytest.mark.parametrize(
    ("box", "headings"),
    [
        ("<div class='admonition note'><h3>B</h3>b</div>", ["A"]),
        ("<blockquote><div><h3>B</h3></div>b</blockquote>", ["A"]),
        ("<div><h3>B</h3><p>b</div>", ["A"]),
        ("<div><h3>B</h3></div>", ["A", "B"]),
        ("<div class=note><h3>B</h3></div>", ["A", "B"]),
        ("<div class=section-head><h3>B</h3><p>b</div>", ["A", "B"]),
    ],
)
def test_the_heading_of_an_inset_box_ends_with_it(box, headings):
    assert column(f"<h2>A</h2><p>a</p>{box}<p>c", "headings")[-1] == headings


def test_a_term_is_the_anchor_of_its_definition():
    html = "<h1 id=h>H</h1><dl><dt id=a>a<dt>b<dd>c<dl><dt>d<dt id=e>e<dd>f</dl>g<dt>i</dl>j"
    assert "".join(column(html, "anchor")) == "haaaaeeahh"


def test_a_long_heading_is_cut_in_the_path_only():
    heading, below = parse(f"<h1>{'茶' * 300}</h1>x").units
    assert (heading["text"], below["headings"]) == ("茶" * 300, ["茶" * 200])


@pytest.mark.parametrize(
    ("html", "anchor"),
    [
        ("<h2 id=a>T</h2>", "a"),
        ("<p id=a>x<h2 id='a b'>T</h2>", "a b"),
        ("<p id='a b'>x<h2 id='a b'>T</h2>", None),
        ("<h2><a name=a></a>T</h2>", "a"),
        ("<h2><span id=a>T</span></h2>", "a"),
        ("<p>x</p><a name=a></a><!-- c --><h2>T</h2>", "a"),
        ("<section id=a><span id=b></span><h2>T</h2>", "a"),
        ("<div id=a><div><h2>T</h2></div>", "a"),
        ("<div id=a><p>x</p><h2>T</h2>", None),
        ("<section id=a><h1>S</h1><h2>T</h2>", None),
        ("<p id=a>x</p><h2 id=a>T</h2>", None),
        ("<a name=a></a><h2>One</h2><h2 id=a>T</h2>", "a"),
        ("<h2 id=a>One</h2><a name=a></a><h2>T</h2>", None),
        ("<h1><b xml:id=a>t<p id=a>", "a"),
        ("<template><p id=a></template><h2 id=a>T</h2>", "a"),
        ("<h2><svg><path id=a /></svg>T</h2>", None),
    ],
)
def test_anchors(html, anchor):
    assert column(f"{html}text", "anchor")[-2:] == [anchor, anchor]
    assert parse(f"{html}text", rules=Rules(drop=["absent"])).units[-1]["anchor"] == anchor


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("next.html?q=茶", "https://example.com/docs/next.html?q=茶"),
        ("/a/../b", "https://example.com/b"),
        ("//other.example/", "https://other.example/"),
        ("#top", f"{URL}#top"),
        ("", URL),
        (" /a\n/b ", "https://example.com/a/b"),
        ("\\a", "https://example.com/a"),
        ("mailto:a@example.com", "mailto:a@example.com"),
        (" Java\tScript:go()", None),
        ("http://[bad", None),
    ],
)
def test_link_urls(href, url):
    (links,) = column(f'<a href="{href}">x</a>', "links", url=URL)
    assert [link["url"] for link in links] == ([url] if url else [])


@pytest.mark.parametrize(
    ("base", "href", "url"),
    [
        ("http://h/web/2020/https://e/a/", "b.html", "http://h/web/2020/https://e/a/b.html"),
        ("http://h/a//b/c", "../d", "http://h/a//d"),
        ("http://h/a?q=1", "?", "http://h/a?"),
        ("http://h/a?q=1#f", "", "http://h/a?q=1"),
        ("http://h/a/b", "c/%2E%2e/..", "http://h/"),
        ("http://h/a/b", "http://e/x/../y", "http://e/y"),
        ("http://h/a/b", "HTTP:c;d", "http://h/a/c;d"),
        ("http://h/a/b", "///e/x", "http://e/x"),
        ("http://h", "a", "http://h/a"),
        ("s3://bucket/a/b", "c", "s3://bucket/a/c"),
    ],
)
def test_urls_are_resolved_as_the_url_standard_says(base, href, url):
    assert column(f'<a href="{href}">x</a>', "links", url=base)[0][0]["url"] == url


@pytest.mark.parametrize("rules", [Rules(), Rules(links=False), Rules(drop=["absent"])])
@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("one&#12;two", [("one two", [])]),
        ("<p hidden><table><li>x", []),
        ("<a href=/x><table><a href=/y><p>t", [("t", ["/y"])]),
        ("<template><base href=http://t/></template><a href=x>x</a>", [("x", ["x"])]),
        ("<svg><base href=http://t/></svg><a href=x>x</a>", [("x", ["x"])]),
    ],
)
def test_broken_markup_is_read_as_a_browser_reads_it(html, expected, rules):
    units = parse(html, rules=rules).units
    assert [(unit["text"], [link["url"] for link in unit["links"]]) for unit in units] == expected


def test_a_link_that_is_left_open_goes_on_in_every_item():
    html = f"<ul><li><a href=/{'a' * 60}>x" + "<li>w" * 100
    assert all(column(html, "links"))
    assert len(repaired(html).xpath("//li/a/@href")) == 101


def test_a_page_says_how_to_pass_it_between_processes():
    with pytest.raises(TypeError, match=r"page\.units"):
        pickle.dumps(parse("a"))


def test_the_garbage_collector_is_left_alone_and_not_needed():
    def boxes_alive():
        return sys.getrefcount(Box)  # each instance refers to its class

    def read_page():
        parse("<h1>a</h1><table><td><ul><li><a href=b>c", main_content=True).xhtml()

    read_page()  # the modules that load on first use refer to the class too
    gc.disable()
    try:
        before = boxes_alive()
        read_page()
        assert (boxes_alive(), gc.isenabled()) == (before, False)
    finally:
        gc.enable()


def test_fifty_selectors_cost_one_copy_of_their_page(monkeypatch):
    copied = []
    monkeypatch.setattr(twins, "from_lxml", lambda e: copied.append(e.tag) or from_lxml(e))
    for number, card in enumerate(parsel.Selector(CARDS).css("p")):
        card.css("i").drop()
        assert column(card, "text") == [str(number)]
    assert copied.count("html") == 1


def test_links_honour_base():
    (links,) = column("<base href=/v2/><a href=x>x</a>", "links", url=URL)
    assert links[0]["url"] == "https://example.com/v2/x"


def test_link_offsets_follow_collapsed_space():
    (unit,) = parse(
        "<p> tea \n <a href=/1> tea <b>pot</b> </a><a href=/2>茶</a><a href=/3>壶</a>"
    ).units
    assert unit["text"] == "tea tea pot 茶 壶"
    assert [(link["start"], link["end"]) for link in unit["links"]] == [(4, 11), (12, 13), (14, 15)]


def cells(html):
    return {unit["text"]: tuple(unit["cell"].values()) for unit in parse(html).units}


def test_cells_honour_spans_and_empty_cells():
    found = cells(
        "<table><tr><th>A<th colspan=2>B<tr><td rowspan=2>a<td><td>b<tr><td>c<td>d<tr><td>e</table>"
    )
    assert found == {
        "A": (0, 0, 0, None),
        "B": (0, 0, 1, None),
        "a": (0, 1, 0, "A"),
        "b": (0, 1, 2, "B"),
        "c": (0, 2, 1, "B"),
        "d": (0, 2, 2, "B"),
        "e": (0, 3, 0, "A"),
    }


def test_a_nested_table_has_its_own_grid():
    found = cells("<table><td>a<td><table><td>b</table>c</table><table><td>d")
    assert found == {
        "a": (0, 0, 0, None),
        "b": (1, 0, 0, None),
        "c": (0, 0, 1, None),
        "d": (2, 0, 0, None),
    }


def test_stacked_headers_are_joined():
    found = cells("<table><tr><th colspan=2>Q1<tr><th>Jan<th>Feb<tr><td>1<td>2")
    assert [found["1"][3], found["2"][3]] == ["Jan", "Feb"]
    found = cells("<table><tr><th colspan=2>Q1<th>Q2<tr><th>Jan<th>Feb<th>Apr<tr><td>1<td>2")
    assert found["2"][3] == "Q1 / Feb"


PRODUCTS = """<title>Shop</title><base href=/shop/>before
<div class=p><h3>One</h3><a href=1>Buy</a><i hidden>old</i></div>between
<div class=p><h3>Two</h3></div>after"""


def test_a_selector_gives_the_units_of_its_element():
    response = HtmlResponse(URL, body=PRODUCTS, encoding="utf-8")
    first, second = (parse(product).units for product in response.css(".p"))
    assert (texts(first), texts(second)) == (["One", "Buy"], ["Two"])
    assert first[1]["links"][0]["url"] == "https://example.com/shop/1"
    assert response.xpath(second[0]["xpath"]).get() == "<h3>Two</h3>"


def test_a_selector_keeps_its_place_in_a_list():
    second = parsel.Selector("<ol><li>a</li><li>b</li></ol>").css("li")[1]
    assert column(second, "marker") == ["2."]


def test_parsing_leaves_the_selectors_tree_alone():
    selector = parsel.Selector(PRODUCTS)
    before = selector.get()
    parse(selector, rules=Rules(drop=["h3"])).xhtml()
    assert selector.get() == before


@pytest.mark.parametrize("source", [None, parsel.Selector("<p>x").css("p::text")[0]])
def test_other_sources_are_refused(source):
    with pytest.raises(TypeError, match="parse"):
        parse(source)


SAVED = (
    "<html><head><meta charset={}><title>绿茶</title></head>\n<body><p>龙井\n茶</p><pre>a\n b</pre>"
)


@pytest.mark.parametrize(
    "saved",
    [
        SAVED.format("gb2312").encode("gbk"),
        SAVED.format("utf-8").encode("utf-8-sig"),
        SAVED.format("utf-8").encode("utf-16"),
        SAVED.format("utf-8").replace("\n", "\r\n").encode(),
        SAVED.format("utf-8").replace("\n", "\r"),
        SAVED.format("utf-8").replace("<p>", "<P>").replace("pre>", "PRE>"),
        "\ufeff" + SAVED.format("utf-8"),
    ],
)
def test_the_way_a_page_is_saved_makes_no_difference(saved):
    assert texts(parse(saved).units) == ["绿茶", "龙井茶", "a\n b"]


@pytest.mark.parametrize("html", ["", b"", " \n", "<img src=x><script>a</script>"])
def test_a_page_without_text(html):
    page = parse(html)
    assert (page.units, page.markdown(), page.chunks()) == ([], "", [])
    assert page.tree() == {"tag": "html", "children": []}


def test_a_frame_left_open_in_noscript_does_not_swallow_the_page():
    assert column("<body><noscript><iframe src=a /></noscript><p>a", "text") == ["a"]


def test_a_zero_width_space_holds_an_empty_row_of_code():
    assert column("<pre><div>a</div><div>\u200b</div><div>b</div></pre>", "text") == ["a\n\nb"]


def test_text_between_the_blocks_of_an_inline_element_keeps_its_place_in_the_tree():
    link, after = parse("<a href=x><h2>a</h2>b<p>c</p></a>d").tree()["children"]
    assert (link["tag"], texts(link["children"]), after["text"]) == ("a", ["a", "b", "c"], "d")


def test_the_tree_is_pruned():
    tree = parse("<div><div><p>a</p></div><p></p><ul><li>b<li>c</ul></div>").tree()
    first, second = tree["children"]
    assert (tree["tag"], first["text"], second["tag"]) == ("div", "a", "ul")
    assert texts(second["children"]) == ["b", "c"]


@pytest.mark.parametrize(
    ("box", "anchor"),
    [
        ("div class=note", "s"),
        ("aside class=warning", "s"),
        ("details", "s"),
        ("div class=sidebar", None),
        ("footer", None),
    ],
)
def test_a_note_keeps_the_anchor_of_its_section(box, anchor):
    units = parse(f"<h1 id=s>Strings</h1><p>Text.<{box}><h3>Note</h3><p>Mind it.").units
    assert [unit["anchor"] for unit in units[2:]] == [anchor, anchor]
