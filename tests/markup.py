"""Hypothesis strategies for pages, and a repaired tree to compare with."""

from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from scrapy_biu.markup.repair import parse_html
from scrapy_biu.markup.twins import to_lxml

BLOCKS = ["div", "p", "section", "h1", "h2", "ul", "ol", "li", "blockquote", "dl", "dd", "form"]
TABLES = ["table", "tr", "td", "th", "caption", "thead"]
INLINES = ["span", "b", "i", "font", "label", "code", "x-card", "o:p"]
SPANS = ["b", "strong", "em", "del", "sup", "sub", "code", "a", "time"]
ODD = [
    *("pre", "a", "button", "select", "option", "textarea", "script", "style", "template", "svg"),
    *("math", "noscript", "details", "summary", "dialog", "iframe", "video", "ruby", "rt", "nav"),
    *("title", "xmp", "center", "fieldset", "legend", "nobr", "body", "dt", "address", "a'b"),
]
ATTRIBUTES = [
    *("hidden", "id=one", "id=two", "name=two", "href=/a", "href=#b", "href=javascript:go()"),
    *("colspan=2", "rowspan=2", "start=3", "reversed", "class=gone", "onclick=go()", "@x=1"),
    *("role=table", "role=row", "role=cell", "role=heading", "role=listitem", "class=sr-only"),
    *("aria-hidden=true", "class=line", "class=linenos", "data-tex=x^2", "type=a"),
    *(
        f"style='{style}'"
        for style in (
            *("display:none", "display:inline", "display:block", "display:flex", "float:left"),
            *("display:contents", "visibility:hidden", "visibility:visible", "font-size:0"),
            *("white-space:pre", "white-space:pre-line", "white-space:normal"),
        )
    ),
]

WORDS = st.sampled_from(
    ["tea", "a b", "茶", "绿茶。", " ", "\n", "x ", " y", "1 &lt; 2", "\xa0", "3"]
)
ODD_WORDS = st.sampled_from(
    ["\x01", "\u200b", "\u200d", "\ufffe", "\t", "\r\n", "\x0c", "]]>", "--"]
)


def _element(tag, attribute, children, closed):
    return f"<{tag} {attribute}>{''.join(children)}{f'</{tag}>' if closed else ''}"


def _pages(tags, attributes, leaves):
    node = st.recursive(
        leaves,
        lambda child: st.builds(
            _element,
            st.sampled_from(tags),
            attributes,
            st.lists(child, max_size=4),
            st.sampled_from([True, True, True, False]),
        ),
        max_leaves=20,
    )
    return st.lists(node, max_size=5).map(lambda nodes: f"<!DOCTYPE html><body>{''.join(nodes)}")


_VOIDS = st.sampled_from(["<br>", "<hr>", "<img src=x>", "<!-- note -->", "<input>", "<wbr>"])

# Only what the papers speak of: tags, scripts, form controls and the hidden attribute.
plain_pages = _pages(
    [*BLOCKS, *TABLES, *INLINES, "script", "style", "select"],
    st.sampled_from(["", "", "", "class=x", "hidden"]),
    WORDS | _VOIDS,
)
wild_pages = _pages(
    [*BLOCKS, *TABLES, *INLINES, *ODD, *SPANS, "a", "span", "pre"],
    st.just("") | st.sampled_from(ATTRIBUTES),
    st.one_of(WORDS, WORDS.map(str.upper), ODD_WORDS, _VOIDS),
)


def render(markdown):
    """Markdown as HTML, with GitHub's extensions."""
    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return renderer.use(dollarmath_plugin, double_inline=True).render(markdown)


def repaired(html):
    """The lxml tree that a spider gets for a page."""
    return to_lxml(parse_html(html)).root


# With markup that moves text to another place than its own.
rearranged_pages = _pages(
    [*BLOCKS, *TABLES, "button", "template", "slot", "span", "pre", "a"],
    st.sampled_from(
        ["", "", "role=tab", "role=tabpanel", "shadowrootmode=open", "hidden", "slot=x"]
    ),
    WORDS | _VOIDS,
)
