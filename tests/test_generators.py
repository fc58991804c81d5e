"""Lists, layout and typography, as office programs, editors and manuals write them."""

import pytest

from scrapy_biu import Rules, parse
from tests.crawling import texts


def lines(html, **rules):
    return texts(parse(html, rules=Rules(**rules)).units)


def markdown(html):
    """With no blank lines, which only tell a loose list from a tight one."""
    return "|".join(filter(str.strip, parse(html).markdown().splitlines()))


SPACER = "<span style='font:7.0pt \"Times New Roman\"'>&nbsp;&nbsp; </span>"


def word(marker, text, level=1, font="Calibri"):
    return (
        f"<p class=MsoListParagraph style='mso-list:l0 level{level} lfo1'><![if !supportLists]>"
        f"<span style='font-family:{font}'><span style='mso-list:Ignore'>{marker}{SPACER}</span>"
        f"</span><![endif]>{text}<o:p></o:p></p>\n"
    )


def hanging(marker, text, margin="36pt"):
    """As Word's filtered HTML has it."""
    return f"<p style='margin-left:{margin};text-indent:-.25in'>{marker}{SPACER}{text}</p>"


@pytest.mark.parametrize(
    "html",
    [
        word("·", "a") + word("o", "b", 2) + word("§", "c", 3, "Wingdings") + word("·", "d"),
        word("l", "a", 1, "Wingdings")
        + word("n", "b", 2, "Wingdings")
        + word("&#61607;", "c", 3)
        + word("-", "d"),
        hanging("·", "a")
        + hanging("o", "b", "1.0in")
        + hanging("–", "c", "3.8cm")
        + hanging("·", "d"),
        "".join(
            f"<div style='padding-left:{left}pt;text-indent: -18pt'><span>•</span>{text}</div>"
            for left, text in ((36, "a"), (72, "b"), (108, "c"), (36, "d"))
        ),
        "<ul><li>a<li class=ql-indent-1>b<li class=ql-indent-2>c<li>d</ul>",
        "<ol><li data-list=bullet>a<li data-list=bullet class=ql-indent-1>b"
        "<li data-list=bullet class=ql-indent-2>c<li data-list=bullet>d</ol>",
        "".join(
            f"<ul class='c2 lst-kix_q7w-{n}'><li>{t}</ul>"
            for n, t in zip("0120", "abcd", strict=True)
        ),
        "".join(
            f"<div><ul><li data-aria-level={n}><p>{t}</ul></div>"
            for n, t in zip("1231", "abcd", strict=True)
        ),
        "<ul><li>a<li aria-level=2>b<li aria-level=3>c<li>d</ul>",
        "<ul><li aria-level=1>a</li><ul><li aria-level=2>b</li><ul><li>c</ul></ul><li>d</ul>",
        # LibreOffice's HTML, and its XHTML.
        "<ul><li><p>a</ul><ul><ul><li><p>b</ul></ul><ul><ul><ul><li>c</ul></ul></ul><ul><li>d</ul>",
        "<ul><li><p>{0}a</p><ul><li><p>{0}b</p><ul><li>{0}c</ul></ul><li>{0}d</ul>".format(
            "<span style='display:block;float:left'>••</span>"
        ),
    ],
)
def test_a_nested_list(html):
    assert markdown(html) == "- a|  - b|    - c|- d"
    found = [(unit["kind"], unit["level"], unit["marker"]) for unit in parse(html).units]
    assert found == [("list_item", level, "-") for level in (1, 2, 3, 1)]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (word("1.", "a") + word("a)", "b", 2) + word("2.", "c"), "1. a|   - a. b|2. c"),
        (f"<p class=MsoListBullet><span>·{SPACER}</span>a", "- a"),
        (word("7.", "a<br>b") + "<p>c", "7. a|   b|c"),
        (word("1.1", "a") + word("(b)", "c"), "- 1.1 a|- (b) c"),
        (word("一、", "总则") + word("（一）", "目的", 2), "- 一、 总则|  - （一） 目的"),
        (hanging("·", "a", "1in") + "<p>b" + hanging("·", "c", "2in"), "- a|b|- c"),
        ("<ol><li>a</li><ol><li>b<li>c</ol><li>d</ol>", "1. a|   1. b|   2. c|2. d"),
        (
            "<ol><li>a<li class=ql-indent-1>b<li>c<li class=ql-indent-1>d</ol>",
            "1. a|   1. b|2. c|   1. d",
        ),
        ("<div><ol><li>a</ol></div><div><ol start=2><li>b</ol></div>", "1. a|2. b"),
        ("<ol><li><p>a<p>b<li><p>c</p><blockquote>d</blockquote></ol>", "1. a|   b|2. c|   > d"),
        ("<ul><li>a<li class=ql-indent-1>b<pre>c</pre></ul>", "- a|  - b|    ```|    c|    ```"),
        ("<blockquote><ul><li>a<li class=ql-indent-1>b</ul></blockquote>", "> - a|>   - b"),
        ("<ul><li class=ql-indent-2>a<li class=ql-indent-2>b</ul>", "- a|- b"),
        ("<ol><li>a</ol><ol><li><ol><li>b</ol></ol>", "1. a|   1. b"),
        ("<ul><li><ul><li>a</ul>b</ul>", "- - a|  b"),
    ],
)
def test_numbers_and_blocks_of_items(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<p style='text-indent:-2em'>Smith, J. <i>Tea</i>",
        "<p style='text-indent:-2em'><b>Q</b> Why?",
        "<p style='text-indent:-2em'>1.",
        "<p><span>•</span> a",
        "<p style='text-indent:-2em'><sup>*</sup> Not audited",
        "<p style='text-indent:-2em'><font face=Wingdings>x</font> Annual report",
        "<div style='text-indent:-2em'><p>•<p>a</div>",
        f"<h2 style='mso-list:l0 level1'>1.{SPACER}Scope</h2>",
    ],
)
def test_what_only_looks_like_an_item(html):
    assert parse(html).units == parse(html, rules=Rules(literal=True)).units


@pytest.mark.parametrize(
    "html",
    [
        "<ul class=to-do-list><li><div class='checkbox checkbox-on'></div> a</ul>"
        "<ul class=to-do-list><li><div class='checkbox checkbox-off'></div> b</ul>",
        "<ul class=inline-task-list><li class=checked>a<li>b</ul>",
        "<ul data-checked=true><li>a</ul><ul data-checked=false><li>b</ul>",
        "<ol><li data-list=checked>a<li data-list=unchecked>b</ol>",
        "<ul><li role=checkbox aria-checked=true><p>a<li role=checkbox aria-checked=false>b</ul>",
        "<ul><li data-checked=true><input type=checkbox checked><p>a<li data-checked=false>b</ul>",
    ],
)
def test_tasks(html):
    assert markdown(html) == "- [x] a|- [ ] b"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<ul><li><h2>A</h2><ul><li><h3>f</h3><p>x<li><h3>g</h3>y</ul></ul>",
            "## A|### f|x|### g|y",
        ),
        ("<ul><li><section><h3>f</h3><ul><li>x<li>y</ul></section></ul>", "### f|- x|- y"),
        ("<ul><li><ul><li><a name=f></a><h4>f</h4><pre>x</pre></ul></ul>", "#### f|```|x|```"),
        ("<ul class=blockList><li class=blockList><p>x</ul>", "x"),
        ("<ol><li><h3>f</h3>x</ol>", "1. ### f|   x"),
        ("<ul><li><h3>f</h3><li>x</ul>", "- ### f|- x"),
        ("<ul><li><h3><a href=http://a.test/>f</a></h3></ul>", "- ### [f](http://a.test/)"),
    ],
)
def test_a_list_of_sections_is_no_list(html, expected):
    assert markdown(f"<h1>T</h1>{html}") == f"# T|{expected}"


SIGNATURE = "<table class=memname><tr><td>int f<td>(<td>int<td>x,<tr><td><td>int<td>y<td>)</table>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            f"<h2><span><a href=#a>◆&nbsp;</a></span>f()</h2>{SIGNATURE}",
            "f()|int f ( int x, int y )",
        ),
        (
            f"<table class=mlabels><td>{SIGNATURE}<td><b class=mlabel>a</b><b>b</table>",
            "int f ( int x, int y ) a b",
        ),
        ("<table class=funcprototype-table><td>int f(<td>int x);</table>", "int f( int x);"),
        (
            "<table class=memberdecls><tr><td>int<td>f()<tr><td><td>Does f.</table>",
            "int f()|Does f.",
        ),
        (
            "<div class=fragment><div class=line><span class=lineno>1</span>a {</div>\n"
            "<div class=foldopen>\n<div class=line><span class=lineno>2</span>  b;</div>\n</div>\n"
            "<div class=line>}</div>\n<div class=ttc><div>tip</div></div></div>",
            "a {\n  b;\n}",
        ),
        ("<pre>let <span><span class=twoslash-popup-container>a: 1</span>a</span></pre>", "let a"),
        ("<pre><code><span class=boring>fn main() {\n</span>let a;\n</code></pre>", "let a;"),
        ("<div class=ttc>Most popular</div>", "Most popular"),
    ],
)
def test_signatures_and_listings(html, expected):
    assert "|".join(lines(html)) == expected


def test_a_member_is_under_its_group():
    html = "<h2 class=groupheader>Functions</h2><h2 class=memtitle>f()</h2>Does f."
    assert parse(html).units[-1]["headings"] == ["Functions", "f()"]


def test_a_title_in_a_div_is_the_headline():
    title = "<div class=title>Kettles<div class=ingroups>Tools</div></div>"
    page = parse(
        f"<title>Tea: Kettles</title><div class=headertitle>{title}</div><h2>Use</h2>Boil."
    )
    assert page.markdown().split() == ["#", "Kettles", "Tools", "##", "Use", "Boil."]
    assert page.units[1]["xpath"] == "/html[1]/body[1]/div[1]/div[1]"


def test_the_name_of_a_manual_in_brackets_is_no_headline():
    html = "<title>Kettle (The Tea Room Library 3.1 API)</title><h1>Class Kettle</h1>Boils."
    assert parse(html).metadata()["title"] == "Class Kettle"


def test_a_short_line_above_the_headline_is_no_chunk_of_its_own():
    rest = "<h1>Class Kettle</h1><p>Boils."
    assert [c["text"] for c in parse(f"Package tea{rest}").chunks()] == [
        "Package tea\nClass Kettle\nBoils."
    ]
    assert len(parse(f"{'Tea is good. ' * 10}{rest}").chunks()) == 2


def test_a_grid_is_a_table():
    head = "<div class=table-header>Type</div><div class=table-header>Field</div>"
    cells = "".join(f"<div>{text}</div>" for text in ("int", "a", "char", "b"))
    page = parse(f"<div class=summary-table>{head}{cells}</div>")
    (table,) = page.tables()
    assert (table["header"], table["rows"]) == (["Type", "Field"], [["int", "a"], ["char", "b"]])
    assert page.units[-1]["xpath"] == "/html[1]/body[1]/div[1]/div[6]"
    assert "| char | b |" in page.markdown()


FLOAT = "<span style='float:left;font-size:300%'>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("He said <q>no <q>tea</q></q>.", "He said “no ‘tea’”."),
        ("<p lang=de-AT><q>Tee</q> <q lang=fr>thé</q>", "„Tee“ «thé»"),
        ("<p lang=zh-TW><q>茶</q><p lang=zh-CN><q>茶</q>", "「茶」|“茶”"),
        ('"<q>a</q>" <q>“b”</q> <q> </q>', '"a" “b”'),
        (f"<p>{FLOAT}T</span>he tea", "The tea"),
        (f"<p>\n{FLOAT}“T</span><span>HE TEA</span>", "“THE TEA"),
        (f"<p><b>{FLOAT}A</span></b> Tea<p>{FLOAT}茶</span>叶", "A Tea|茶叶"),
        ("<div><div style=float:left>Ч</div>ай</div>", "Чай"),
        (f"<p>{FLOAT}J</span>Jane<p>See {FLOAT}A</span>bove", "J|Jane|See|A|bove"),
        ("2<sup>1</sup>⁄<sub>2</sub>, 1<sup>3</sup>/<sub>4</sub>", "2 1⁄2, 1 3/4"),
        ("$5<sup>15</sup> / <sub>16</sub>, 2<sup>8</sup>/4", "$5 15 / 16, 2⁸/4"),
        ("2<span class=sr-only>+</span><span>1</span>⁄<span>2</span>", "2+1⁄2"),
        ("$<b>169</b><span style=vertical-align:.75ex>99</span>", "$169.99"),
        ("£8<small style=vertical-align:top>50</small>", "£8.50"),
        ("<span>$12</span><span class=price__cents>05</span>", "$12.05"),
        (
            "19<sup>99</sup> €, 1.299<sup>00 zł</sup>, CHF 4<sup>20</sup>",
            "19.99 €, 1.299,00 zł, CHF 4.20",
        ),
        (
            "12<sup>50</sup>元, 3×10<sup>12</sup> €, 2<sup>10</sup> krill",
            "12.50元, 3×10¹² €, 2¹⁰ krill",
        ),
        ("$1<span>00</span> <span style=vertical-align:top>12</span>", "$100 12"),
        ("<span>2024-03-01</span><a href=/1>2024年通知</a>", "2024-03-01 2024年通知"),
        ("<a href=/1>通知</a><span>2024-03-01</span>", "通知 2024-03-01"),
        (
            "<b>01.03.2024</b><b>Bericht</b><b>2024/03/01</b><b>10:30</b>",
            "01.03.2024 Bericht 2024/03/01 10:30",
        ),
        ("<time>March 1, 2024</time><a href=/1>10 teas</a>", "March 1, 2024 10 teas"),
        ("于<b>2024-03-01</b>发布, <b>2024-03-0</b><b>1</b>", "于2024-03-01发布, 2024-03-01"),
    ],
)
def test_typography(html, expected):
    assert "|".join(lines(html)) == expected


def test_a_style_can_undo_a_bold_tag():
    html = "<b style=font-weight:normal><p>a <span style=font-weight:700>b</span></p></b>"
    assert markdown(html) == "a **b**"


def test_a_lift_alone_makes_no_span():
    assert markdown("<p>a <span style=vertical-align:4px>b</span>") == "a b"


STREAMED = (
    "<main><p>a</p><!--$?--><template id=B:0></template>Wait<!--$--><p>more</p><!--/$--><p>…</p>"
    "<!--/$--><p>d</p></main><footer>e</footer>"
    "<div hidden id=S:0><article><p>b</p><template id=P:1></template></article></div>"
    "<div hidden id=S:1><p id=c>c</p></div>"
)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({}, "abcde"),
        ({"root": "main"}, "abcd"),
        ({"root": "article"}, "bc"),
        ({"root": "#c"}, "c"),
        ({"root": "body > div"}, "bc"),
        ({"drop": ["main"], "keep": ["#c"]}, "ec"),
        ({"drop": ["#c", "template"]}, "abde"),
    ],
)
def test_a_streamed_part_is_read_at_its_placeholder(rules, expected):
    assert "".join(lines(STREAMED, **rules)) == expected


def test_a_streamed_part_keeps_its_own_path():
    paths = [unit["xpath"].removeprefix("/html[1]/body[1]/") for unit in parse(STREAMED).units]
    assert paths[1:4] == ["div[1]/article[1]/p[1]", "div[2]/p[1]", "main[1]/p[4]"]


def test_streamed_rows_join_their_table():
    html = (
        "<table><tr><th>a<th>b</tr><template id=x-P:1></template></table>"
        "<table hidden><tbody id=x-S:1><tr><td>1<td>2</table>"
    )
    assert parse(html).tables()[0]["rows"] == [["1", "2"]]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<!--$?--><template id=B:0></template>a<!--/$-->", "a"),
        ("<div hidden id=S:0>a<template id=B:0></template></div>", "a"),
        ("<div><!--$?--><template id=B:0></template>b</div><div hidden id=S:0>a</div>", "ab"),
        (
            "<template id=P:0></template>"
            + "".join(
                f"<div hidden id=S:{n}>a<template id=P:{n + 1}></template></div>"
                for n in range(300)
            ),
            "a" * 300,
        ),
    ],
    ids=["never sent", "inside itself", "fallback with no end", "nested without end"],
)
def test_broken_streaming_loses_nothing(html, expected):
    assert "".join(lines(html)) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (word("·", "a"), "· a"),
        (f"<p>{FLOAT}T</span>he <q>tea</q>", "T|he tea"),
        ("<b>2024-03-01</b><a href=/1>2</a><sup>1</sup>/<sub>2</sub>", "2024-03-0121/2"),
        (SIGNATURE, "int f|(|int|x,|int|y|)"),
        (STREAMED, "a|Wait|more|…|d|e|b|c"),
    ],
)
def test_the_literal_text_stays(html, expected):
    assert "|".join(lines(html, literal=True)) == expected
