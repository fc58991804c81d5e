"""The reader's text, in the forms that common generators write."""

import pytest

from scrapy_biu import Rules, parse
from tests.crawling import texts
from tests.markup import repaired


def lines(html, **rules):
    return texts(parse(html, rules=Rules(**rules)).units)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("2<sup>31</sup>, 10<sup><i>−</i>3</sup>, 101<sub>2</sub>", "2³¹, 10⁻³, 101₂"),
        ("2<span style=vertical-align:super>8</span>", "2⁸"),
        ("H<sub>2</sub>O, 1<sup>st</sup>, 20<span>24</span>", "H2O, 1st, 2024"),
        ("$14<sup>75</sup>, $14<sup><a href=#n>12</a></sup>", "$14.75, $14¹²"),
        ("2<sup>31</sup> $9, 14<sup>75</sup> € 9", "2³¹ $9, 14.75 € 9"),
        ("<del>$12</del><ins><span>$</span>9</ins>", "$12 $9"),
        ("<sup>$</sup>14<sup>75</sup>, 14<sup>75</sup>", "$14.75, 14⁷⁵"),
        ("<span class=line-through>$49</span>$39 <s>$5</s>Save", "$49 $39 $5 Save"),
        ("<table><td><svg role=img aria-label=Yes></svg><td>a<i role=img aria-label=No>", "Yes|a"),
        ("59元<s>99元</s>", "59元 99元"),
        ("<span style='text-decoration:line-through'>5</span>4", "5 4"),
        ("colo<del>u</del>r, $<del>12</del>", "colour, $12"),
        ("<a href=/1>Plan 2024</a>2024-01-02", "Plan 2024 2024-01-02"),
        ("由于<a href=/a>一些</a><a href=/b>原因</a>，茶会苦。", "由于一些原因，茶会苦。"),
        ("当前位置：<a href=/a>首页</a><a href=/b>新闻</a>", "当前位置：首页 新闻"),
        ("Good <img alt=👍 src=a.png> <img alt=Cup src=b.png>", "Good 👍"),
        ("<table><td><a href=x><img alt=Yes src=a.png></a><td><img alt=A> b", "Yes|b"),
    ],
)
def test_numbers_links_and_images(html, text):
    assert "|".join(lines(html)) == text


MATHML = "<math><semantics><mi>x</mi><annotation encoding=application/x-tex>x_1</annotation></math>"


@pytest.mark.parametrize(
    "formula",
    [
        f"<span class=katex><span>{MATHML}</span><span aria-hidden=true>x1</span></span>",
        "<span class=MathJax_Preview>x1</span><span class=MathJax><math><mi>x</mi></math></span>"
        "<script type=math/tex>x_1</script>",
        "<mjx-container><mjx-math>x</mjx-math><math><msub><mi>x</mi><mn>1</mn></math></mjx-container>",
        f"<span class=mwe-math-element><span hidden>{MATHML}</span><img alt=x></span>",
        r"<span class='math notranslate'>\(x_1\)</span>",
        "<span class='math inline'>x_1</span>",
        "<span data-formula=x_1><svg></svg></span>",
        r"<img class=latex alt='{\displaystyle x_1}'>",
        "<img src='/equation?tex=x_%31' alt=[公式]>",
        "<img src=form_0.png alt=$x_1$>",
        "<code class='language-math math-inline'>x_1</code>",
        "<mml:math><mml:msub><mml:mi>x</mml:mi><mml:mn>1</mml:mn></mml:msub></mml:math>",
        "<script type=math/mml><math><msub><mi>x</mi><mn>1</mn></msub></math></script>",
        "<span class=mjpage><svg><title>x_1</title></svg></span>",
        "<span class=katex><span class=katex-mathml>x\n \n1\n \nx_1</span>x1</span>",
        r"\(x_1\)<script src=/mathjax/tex-chtml.js></script>",
    ],
)
def test_a_formula_is_there_once(formula):
    assert lines(f"a {formula} b")[0].replace("{1}", "1") == "a x_1 b"


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mfrac><mn>3</mn><mn>4</mn></mfrac>", r"\frac{3}{4}"),
        ("<msup><mrow><mi>a</mi><mi>b</mi></mrow><mn>2</mn></msup>", "{ab}^{2}"),
        ("<msqrt><mi>x</mi></msqrt><mroot><mi>y</mi><mn>3</mn></mroot>", r"\sqrt{x}\sqrt[3]{y}"),
        ("<mi>sin</mi><mover><mi>x</mi><mo>^</mo></mover><mo>%</mo>", r"\sin \hat{x}\%"),
        ("<mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr>", r"\begin{matrix}1 & 2\end{matrix}"),
    ],
)
def test_mathml_becomes_tex(mathml, tex):
    assert lines(f"<math>{mathml}</math>") == [tex]


def mjx(tag, *children):
    return f"<mjx-{tag}>{''.join(children)}</mjx-{tag.split()[0]}>"


def glyph(code):
    return mjx("mi", mjx(f"c class=mjx-c{code}"))


def svg(node, *children, y=0):
    return f"<g data-mml-node={node} transform='translate(9,{y})'>{''.join(children)}</g>"


def path(code, y=0):
    return svg("mi", f"<use data-c={code} />", y=y)


def vlist(name, *rows):
    rows = "".join(
        f"<span style=top:-{top}em><i class={c}>{text}</i></span>" for top, c, text in rows
    )
    return (
        f"<b class={name}><b class=vlist-t><b class=vlist-r><b class=vlist>{rows}</b></b></b></b>"
    )


X, ONE, TWO = "1D465", "31", "32"


@pytest.mark.parametrize(
    ("drawing", "tex"),
    [
        (mjx("msubsup", glyph(X), mjx("script", glyph(TWO), glyph(ONE))), "x_{1}^{2}"),
        (mjx("mfrac", mjx("frac", mjx("num", glyph(ONE)), mjx("den", glyph(X)))), r"\frac{1}{x}"),
        (
            mjx("mroot", glyph(TWO), mjx("surd", glyph("221A")), mjx("box", glyph(X), glyph(X))),
            r"\sqrt[2]{xx}",
        ),
        (mjx("munderover limits=false", glyph("2211"), glyph(X), glyph(ONE)), "∑_{1}^{x}"),
        (svg("munderover", path("2211"), path(ONE, -9), path(X, 9)), "∑_{1}^{x}"),
        (svg("msubsup", path(X), path(TWO, 9), path(ONE, -9)), "x_{1}^{2}"),
        (svg("mfrac", path(ONE), path(X), "<rect />"), r"\frac{1}{x}"),
        (svg("msqrt", f"<g>{path(X)}</g>", path("221A"), "<rect />"), r"\sqrt{x}"),
    ],
)
def test_mathjax_without_mathml_is_read_from_its_drawing(drawing, tex):
    drawing = f"<svg>{drawing}</svg>" if drawing.startswith("<g") else mjx("math", drawing)
    assert lines(f"a {mjx('container', drawing)} b") == [f"a {tex} b"]


@pytest.mark.parametrize(
    ("drawing", "tex"),
    [
        (vlist("msupsub", (3.06, "mord", 2)), "x^{2}"),
        (vlist("msupsub", (2.55, "mord", 1)), "x_{1}"),
        (vlist("msupsub", (2.45, "mord", 1), (3.06, "mord", 2)), "x_{1}^{2}"),
        (vlist("mfrac", (2, "mord", 4), (3, "frac-line", ""), (4, "mord", 3)), r"x\frac{3}{4}"),
        (vlist("sqrt", (3, "mord", 2)), r"x\sqrt{2}"),
    ],
)
def test_katex_without_mathml_is_read_from_its_drawing(drawing, tex):
    assert lines(f"<span class=katex><span class=katex-html><i>x</i>{drawing}") == [tex]


def test_delimiters_count_only_where_a_script_will_draw_them():
    prose = r"<p>a \(x\) $y$ $$z<br>w$$ <code>\(c\)</code> $5 or $6<p>b"
    assert lines(prose)[0] == r"a \(x\) $y$ $$z"
    html = f"<script src=katex.js></script>{prose}"
    assert lines(html) == ["a x $y$", "z w", r"\(c\) $5 or $6", "b"]
    html += "<script>MathJax = {tex: {inlineMath: [['$', '$']]}}</script>"
    assert parse(html).markdown().startswith("a $x$ $y$\n\n$$z w$$\n\n`\\(c\\)` \\$5 or \\$6")
    assert all(repaired(html).xpath(unit["xpath"]) for unit in parse(html).units)


def test_an_equation_keeps_its_number():
    html = r"<div class=math><span class=eqno>(1)</span>\[a=b\]</div>"
    assert parse(html).markdown() == "$$a=b$$ (1)\n"


def test_a_class_around_an_article_makes_no_formula_of_it():
    assert lines(f"<div class=katex><p>a {MATHML} b</div>") == ["a x_1 b"]


def test_what_only_looks_like_a_formula_stays():
    html = "<p class=math>Algebra</p><p data-formula='=SUM(A1)'>12<div class=math><p>Year 3</div>"
    assert lines(html) == ["Algebra", "12", "Year 3"]


CODE = "if a:\n\n    copy"
ROWS = ["if a:", "", "    copy"]


def each_row(markup):
    return "".join(markup.format(n=number, row=row) for number, row in enumerate(ROWS, 1))


@pytest.mark.parametrize(
    "html",
    [
        "<pre>" + each_row("<span class=linenos>{n}</span>{row}\n"),
        "<pre>"
        + each_row(
            "<span style=display:flex><i style=user-select:none>{n}</i><i>{row}\n</i></span>"
        ),
        "<pre>" + each_row("<code>{row}</code>"),
        "<pre><code>" + each_row("<span class=line>{row}</span>"),
        "<pre><code>" + each_row("<span class=line style=display:block>{row}</span>\n"),
        f"<table><td><pre>1\n2\n3</pre><td><pre>{CODE}</pre></table>",
        "<table>" + each_row("<tr>\n<td class=blob-num>{n}</td>\n<td>{row}</td></tr>\n"),
        "<table><td class=gutter>1<br>2<td><div>\n" + each_row("<div>{row}</div>\n"),
        "<pre>" + each_row("<span class=n>{n}</span>{row}\n"),
        "<pre>" + each_row("<span style=user-select:none><a href=#l>{n}</a></span>{row}\n"),
        "<pre>" + each_row("<div><div class=select-none>{n}</div><div>{row}</div></div>"),
        "<pre>" + each_row("<div><span>{n}</span><div>{row}\n</div></div>"),
        "<pre><table>" + each_row("<tr><td>{n}<td>{row}\n"),
        "<pre><code>" + each_row("<span class=token-line>{row}<br></span>"),
        "<pre><ol>" + each_row("<li><code>{row}</code></li>"),
        "<div class=cnblogs_code><pre>" + each_row("<span style=color:teal>{n}</span>{row}\n"),
        "<div class=blockcode><div><ol>" + each_row("<li>{row}<br>\n") + "</ol></div><em>复制代码",
        "<div class=fragment>" + each_row("<div class=line><i class=lineno>{n}</i>{row}</div>\n"),
        f"<div><ul><li>1<li>2<li>3</ul><pre>{CODE}</pre></div>",
        f"<pre><div><b>py</b><button>Copy</button></div><div><code class=lang-py>{CODE}</code>",
        f"<div><p>Code: <a href=#>Select all</a></p><pre>{CODE}</pre></div>",
        "<div class=cm-content>" + each_row("<div>{row}</div>\n"),
        f"<pre><code>{CODE}</code><ul class=pre-numbering><li>1<li>2<li>3</ul></pre>",
        f"<pre><code>{CODE}<span class=copy-code-btn>复制代码</span></code></pre>",
        f"<div><div><i class=lang>py</i><a>Copy code</a></div><div><pre>{CODE}</pre></div></div>",
    ],
)
def test_a_code_block_is_one_unit_with_its_lines(html):
    assert [(u["text"], u["kind"], u["cell"]) for u in parse(html).units] == [(CODE, "code", None)]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<pre><span class=mi>1</span> a\n<span class=mi>2</span> b</pre>", ["1 a\n2 b"]),
        ("<table><tr><td>1<td><pre>a</pre><tr><td>2<td><pre>b</pre>", ["1", "a", "2", "b"]),
        ("<pre><b>1</b>px\n<b>2</b>px</pre>", ["1px\n2px"]),
        ("<pre>1\n2</pre><pre>a\nb</pre>", ["1\n2", "a\nb"]),
        ("<div class=fragment><p>One<p>Two</div>", ["One", "Two"]),
        ("<div>setup.py</div><pre>a</pre><p>Copy", ["setup.py", "a", "Copy"]),
        ("<p><span class=line-number>7</span> Sing, Muse", ["7 Sing, Muse"]),
        ("<h2>C#</h2><h2><a class=anchor href=#a>Tea</a></h2>", ["C#", "Tea"]),
        ("<p><i class=iconfont>Share</i> <b class='sr-only md:not-sr-only'>it</b>", ["Share it"]),
    ],
)
def test_in_doubt_the_text_stays(html, expected):
    assert lines(html) == expected


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<h2>Tea<a href=#tea>¶</a></h2>", "Tea"),
        ("<h2>Tea <a href='/w?action=edit'>[编辑]</a></h2>", "Tea"),
        ("<h2>Tea</h2><span class=mw-editsection>[<a href=x>edit</a>]</span>", "Tea"),
        ("<h2>Tea <span>[<a href='/w?action=edit'>edit</a>]</span></h2>", "Tea"),
        ("<h2><a href=#tea>##</a>Tea<span class=anchor>#</span></h2>", "Tea"),
        ("<del aria-hidden=true>$9</del><b class=sr-only>Was $9.</b>$7", "Was $9. $7"),
        ("<i class=material-icons>local_cafe</i> Tea", "Tea"),
        ("Te<span style='position:absolute;clip:rect(0,0,0,0)'>, new window</span>a", "Tea"),
        ("<table><td><i></i><span class=sr-only>Yes</span>", "Yes"),
        ("<b class=a-offscreen>$9.50</b><b aria-hidden=true>$<i>9</i><i>50</i></b>", "$9.50"),
        ("<b class=sr-only>Sale price</b><b aria-hidden=true>$9</b>", "$9"),
    ],
)
def test_decoration(html, text):
    assert lines(html) == [text]


def test_decoration_can_be_kept():
    html = "<h2>Tea<a class=headerlink href=#tea>¶</a></h2>"
    assert lines(html) == ["Tea"]
    assert lines(html, keep=[".headerlink"]) == lines(html, literal=True) == ["Tea¶"]


TABS = [
    "<div><button role=tab>A</button><button role=tab>B</button></div>"
    "<div><p role=tabpanel>a<p role=tabpanel hidden>b</div>",
    "<ul class=nav-tabs><li><a href=#b role=tab>B</a><li><a href=#a role=tab>A</a></ul>"
    "<p class=tab-pane id=a>a<p class=tab-pane id=b style=display:none>b",
    "<div><div class=tabbed-labels><label>A</label><label>B</label></div>"
    "<div><p class=tabbed-block>a<p class=tabbed-block>b</div></div>",
    "<button aria-expanded=false aria-controls=a>A</button><p id=a hidden>a</p>"
    "<h3><button aria-expanded=false aria-controls=b>B</button></h3><p id=b hidden>b",
    "<ul class=tabs><li><a href=#a>A</a><li><a href=#b>B</a></ul><p id=a>a<p id=b hidden>b",
    "<b role=tab aria-controls=a>A</b><b role=tab aria-controls=b>B</b><p id=a>a<p id=b hidden>b",
    "<label>A</label><p class=tab-content>a</p><label>B</label><p class=tab-content hidden>b",
    "<button class=accordion>A</button><p hidden>a</p><h3>B</h3><p class=faq-answer hidden>b",
]


@pytest.mark.parametrize("html", TABS)
def test_every_panel_follows_its_label(html):
    units = parse(html).units
    assert texts(units) == ["A", "a", "B", "b"]
    for unit in units:
        assert unit["text"] in repaired(html).xpath(f"string({unit['xpath']})")


def test_nested_tabs_keep_their_own_labels():
    def tabs(first, second, content):
        labels = f"<div class=tabbed-labels><label>{first}</label><label>{second}</label></div>"
        panels = f"<div class=tabbed-block>x</div><div class=tabbed-block>{content}</div>"
        return f"<div>{labels}<div>{panels}</div></div>"

    assert lines(tabs("A", "B", tabs("C", "D", "y"))) == ["A", "x", "B", "C", "x", "D", "y"]


def test_rules_still_reach_a_label_that_moves():
    assert lines(TABS[0], drop=["button"]) == ["a", "b"]


@pytest.mark.parametrize(
    "html",
    [
        "<nav><button aria-expanded=false aria-controls=m>Menu</button><p id=m hidden>Shop</nav>",
        "<button aria-expanded=false aria-controls=m>Menu</button><p id=m hidden><a href=x>Shop",
        "<button aria-expanded=false aria-controls=m>Open</button><p id=m role=dialog hidden>Hi",
    ],
)
def test_menus_and_dialogs_stay_shut(html):
    assert lines(html) == []


def test_aria_roles_count_as_tags():
    html = """<span role=heading aria-level=3>A</span><div role=list><b role=listitem>b</b></div>
        <div role=grid><div role=row><i role=columnheader>H</i></div>
        <div role=row><div><i role=gridcell>c</i></div></div></div><p role=cell>d"""
    units = parse(html).units
    assert [unit["kind"] for unit in units] == ["heading", "list_item", "cell", "cell", "paragraph"]
    assert (units[0]["level"], units[1]["marker"]) == (3, "-")
    assert units[3]["cell"] == {"table": 0, "row": 1, "column": 0, "header": "H"}


def test_a_shadow_root_is_shown_with_its_slots_filled():
    html = """<x-card><template shadowrootmode=open><h2><slot name=t>None</slot></h2><slot></slot>
        <p><slot name=n>Fallback</slot></template><p>Body</p><b slot=t>Tea</b><b slot=x>No</b>"""
    units = parse(html).units
    assert texts(units) == ["Tea", "Body", "Fallback"]
    assert {unit["xpath"] for unit in units} == {"/html[1]/body[1]/x-card[1]"}


def test_the_literal_text_is_a_browsers():
    html = f"2<sup>31</sup> <del>1</del>2 {MATHML}{TABS[0]}"
    assert lines(html, literal=True) == ["231 12 x", "a"]
