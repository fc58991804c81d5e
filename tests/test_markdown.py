from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from parsel import Selector

from scrapy_biu import parse
from scrapy_biu.formats.markdown import markdown as markdown_of
from tests.markup import render


def markdown(html):
    return parse(html, "https://example.com/").markdown()


def rendered(html):
    return Selector(render(markdown(html)))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<title>T</title><h2>A<br>a</h2>b", "# T\n\n## A a\n\nb\n"),
        ("<h2><div>A</div><div>a</div></h2><h2>B</h2>", "## A a\n\n## B\n"),
        ("<title>A - Site</title><h1>A</h1>", "# A\n"),
        ("<ol start=9><li>a<li>b<ul><li>c</ul></ol>", "9. a\n10. b\n    - c\n"),
        ("<ul><li>a</li><ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c\n"),
        ("<ul><li>a<ol start=2><li>b</ol><p>c</ul>", "- a\n\n  2. b\n\n  c\n"),
        ("<ol><li>a<pre>b\n\n c</pre><li>d", "1. a\n\n   ```\n   b\n\n    c\n   ```\n\n2. d\n"),
        ("<blockquote>a<blockquote>b</blockquote><ul><li>c", "> a\n>\n> > b\n>\n> - c\n"),
        ("<pre>```\na</pre>", "````\n```\na\n````\n"),
        ("See <a href='/a (b)'>it</a>", "See [it](https://example.com/a%20\\(b\\))\n"),
        ("<a href='data:text/html,x'>it</a>", "it\n"),
        ("snake_case, R&amp;D, 1 &lt; 2!", "snake_case, R&D, 1 < 2!\n"),
    ],
)
def test_blocks(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<tr><th>A<th>B<tr><td><td>b<br>|",
            "| A | B |\n| --- | --- |\n|  | b \\| |\n",
        ),
        (
            "<tr><td>a<td>b<tr><td>c<td>d",
            "|  |  |\n| --- | --- |\n| a | b |\n| c | d |\n",
        ),
        (
            "<tr><th colspan=2>T<tr><th>A<th>B<tr><td>a<td>b",
            "T\n\n| A | B |\n| --- | --- |\n| a | b |\n",
        ),
        (
            "<tr><th colspan=2>Q<th>R<tr><th>A<th>B<th>C<tr><td>a<td>b<td>c",
            "| Q / A | Q / B | R / C |\n| --- | --- | --- |\n| a | b | c |\n",
        ),
    ],
)
def test_data_tables(html, expected):
    assert markdown(f"<table>{html}") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<tr><td>a<tr><td>b", "a\n\nb\n"),
        ("<tr><th>Note<tr><td>a", "Note\n\na\n"),
        ("<tr><td>a<td>b", "a\n\nb\n"),
        ("<tr><td>a<td><h2>b</h2><tr><td>c<td>d", "a\n\n## b\n\nc\n\nd\n"),
        ("<tr><th>A<th>B<tr><td><pre>a\nb</pre>", "A\n\nB\n\n```\na\nb\n```\n"),
        ("<tr><td>a<td><table><td>b</table><tr><td>c<td>d", "a\n\nb\n\nc\n\nd\n"),
    ],
)
def test_layout_tables_become_paragraphs(html, expected):
    assert markdown(f"<table>{html}") == expected


def test_numbered_lists_that_touch_keep_their_numbers():
    page = rendered("<ol><li>a<li>b</ol><ol><li>c<li>d</ol><ol start=3><li>e</ol><ol><li>f</ol>")
    assert ["".join(ol.xpath("string()").get().split()) for ol in page.css("ol")] == [
        "ab",
        "cde",
        "f",
    ]


def test_a_step_that_begins_with_a_table_keeps_its_number():
    page = rendered("<ol><li>a<li><table><tr><th>A<th>B<tr><td>1<td>2</table><li>c</ol>")
    assert page.xpath("//ol/li[2]/table//td/text()").getall() == ["1", "2"]
    assert len(page.css("ol, ul")) == 1


def test_deep_lists_keep_their_text():
    assert rendered("<ul><li>a" * 40).xpath("string()").get().count("a") == 40


LOOKALIKES = [
    *"\\`*_~[]()<>!#+-=|:&;.$ a茶1",
    *("1. ", "2) ", "---", "```", "<b>", "<!--", "&amp;", "&#35;", "[a]: b", "<a@b.c>", "![a](b)"),
]
lookalikes = st.lists(st.sampled_from(LOOKALIKES), min_size=1, max_size=6).map("".join)


@given(lookalikes, lookalikes)
@pytest.mark.parametrize(
    ("around", "path"),
    [
        ("<p>{}", "/html/body/p"),
        ("<h2>{}", "/html/body/h2"),
        ("<ul><li>{}", "/html/body/ul/li"),
        ("<table><tr><th>A<th>B<tr><td>a<td>{}", "//td[2]"),
    ],
)
def test_text_that_looks_like_markup_stays_text(around, path, text, linked):
    html = around.format(f"{escape(text)}<a href=/x>{escape(linked)}x</a>{escape(text)}")
    (element,) = rendered(html).xpath(path)
    assert element.xpath("string()").get() == parse(html).units[-1]["text"]
    assert [child.root.tag for child in element.xpath(".//*")] == ["a"]


@pytest.mark.parametrize(
    ("above", "start"),
    [
        ("<h1>Tides<br>today</h1><p>By the harbour", "# Tides today"),
        ("<title>Tides - News</title><h1>Tides</h1><h4>Share</h4>", "# Tides"),
        ("<title>Tides - News</title><h1>News</h1><h2>Tides</h2>", "# Tides"),
        ("<title>涨潮时间_某网</title><p>某网<div>涨潮时间</div>", "# 涨潮时间"),
        ("<title>Tides</title><p>Menu", "# Tides"),
        ("<h1><a href=/>News</a></h1>", "Body"),
    ],
)
def test_main_text_gets_its_headline_and_not_the_sites_name(above, start):
    units = [{**unit, "main": unit["text"] == "Body"} for unit in parse(f"{above}<p>Body").units]
    assert markdown_of(units).splitlines()[0] == start


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("a <b>b <i>c</i> d</b> <s>e</s>", "a **b *c* d** ~~e~~"),
        ("<b><i>a</i></b>", "*<strong>a</strong>*"),
        ("<b>重要：</b>内容<b>很多</b>字", "<strong>重要：</strong>内容**很多**字"),
        ("2<sup>31</sup> H<sub>2</sub>O", "2<sup>31</sup> H<sub>2</sub>O"),
        ("<code>a_*b</code> <kbd>`</kbd>", "`a_*b` `` ` ``"),
        ("<b>a <a href=/x>b</b> c</a>", "**a** [**b** c](https://example.com/x)"),
        ("<pre><code class=language-c>a</code></pre>", "```c\na\n```"),
        ("<span data-tex='a_1*b_2'></span> for $5", "$a_1*b_2$ for \\$5"),
        ("<div class=math>\\[a\\]</div>", "$$a$$"),
        ("<p><img src=a.png alt='[A]'><p>b", "![\\[A\\]](https://example.com/a.png)\n\nb"),
        ("<ul><li><input type=checkbox checked> a<li><input type=checkbox>b", "- [x] a\n- [ ] b"),
        ("<ol type=a><li>x<li>y", "- a. x\n- b. y"),
        ("<div role=list><p role=listitem>a<p role=listitem>b", "- a\n- b"),
        ("$9 at example.edu/~tea", "$9 at example.edu/~tea"),
    ],
)
def test_spans(html, expected):
    assert markdown(html) == f"{expected}\n"


def test_links_and_images_can_be_left_out():
    page = parse("<a href=/a>a</a> <img src=b.png> <img src=c.png alt=👍> <b>d</b>")
    assert page.markdown(links=False, images=False) == "a 👍 **d**\n"


def test_markdown_follows_changes_to_the_list_of_units():
    page = parse("<p><b>a</b><p><b>b</b><p><b>c</b>")
    del page.units[0]
    page.units[0]["text"] = "new"
    assert page.markdown() == "new\n\n**c**\n"


@given(lookalikes)
@pytest.mark.parametrize("plugins", [render, MarkdownIt().render], ids=["formulas", "plain"])
def test_page_text_makes_no_markup_inside_a_span(plugins, text):
    text = escape(text)
    html = (
        f'a <code>x{text}</code> <span data-tex="x{text}"></span> <img src="/x{text}" alt="{text}">'
    )
    tags = {element.root.tag for element in Selector(plugins(markdown(html))).xpath("//body//*")}
    assert tags - {"em", "strong", "span"} == {"p", "code", "img"}


nested_spans = st.recursive(
    st.sampled_from(["a", "茶", "：", "b c", " ", "*", "(", "_"]),
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag} href=/x>{''.join(parts)}</{tag}>",
        st.sampled_from(["b", "i", "s", "sup", "code", "a"]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=8,
)


@given(st.lists(nested_spans, min_size=1, max_size=4).map("".join))
def test_every_character_keeps_its_styles(html):
    def styled(source):
        return [
            (character, {s["type"] for s in unit["spans"] if s["start"] <= offset < s["end"]})
            for unit in parse(source, spans=True).units
            for offset, character in enumerate(unit["text"])
            if character != " "
        ]

    assert styled(render(markdown(html))) == styled(html)


@pytest.mark.parametrize("end", ["x", "5"])
def test_a_raised_start_of_a_line_does_not_depend_on_its_end(end):
    assert parse(f"<p><sup>²</sup> See {end}").markdown() == f"<sup>²</sup> See {end}\n"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("See https://a.example/_next/a_.html.", "See <https://a.example/_next/a_.html>."),
        ("见https://a.example/~ann/*/x_/。", "见<https://a.example/~ann/*/x_/>。"),
        ("<b>(http://a.example/_b)</b>", "**(<http://a.example/_b>)**"),
        ("See https://a.example/a_b", "See https://a.example/a_b"),
        ("a <a href=/x>https://a.example/_b</a>", r"a [https://a.example/\_b](/x)"),
        ("<h2 id=茶><a href=#%E8%8C%B6>Tea</a></h2>", "## Tea"),
        ("<h2><b>Winter<i><br></i></b>storage</h2>", "## **Winter** storage"),
        ("<b>می</b>&zwnj;شوند <a href=/a>قفسه</a>&zwnj;ها", "**می\u200c**شوند [قفسه](/a)\u200cها"),
    ],
)
def test_urls_headings_and_joiners_come_out_whole(html, expected):
    assert parse(html).markdown() == f"{expected}\n"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ul><li>a</li><ul><li><blockquote>b</ul></ul>", "- a\n  - > b"),
        ("<div role=list><div role=listitem><img src=/a><h3>b</h3>", "- ![](/a)\n\n  ### b"),
        ("<ol type=a><li><img src=/a>$5<img src=/b>", "- a. ![](/a) $5 ![](/b)"),
    ],
)
def test_an_item_keeps_its_depth_and_its_images(html, expected):
    assert parse(html).markdown() == f"{expected}\n"
