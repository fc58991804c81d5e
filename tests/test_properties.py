"""What must hold for every page."""

import json
import re
from collections import Counter
from dataclasses import replace
from unicodedata import normalize

from hypothesis import example, given
from hypothesis import strategies as st
from lxml import etree
from parsel import Selector

from scrapy_biu import ParseError, Rules, parse
from scrapy_biu.reading.rules import DELETE_RULES
from tests import papers
from tests.crawling import texts
from tests.markup import (
    BLOCKS,
    INLINES,
    ODD,
    TABLES,
    plain_pages,
    rearranged_pages,
    render,
    repaired,
    wild_pages,
)

URL = "https://example.com/a/b"

selectors = st.lists(
    st.sampled_from([*BLOCKS, *TABLES, "span", "a", "pre", "br", ".gone"]), max_size=2
)
toggles = st.builds(Rules, **dict.fromkeys(DELETE_RULES, st.booleans()))
any_rules = st.builds(
    replace,
    toggles,
    drop=selectors,
    unwrap=selectors,
    keep=selectors,
    root=st.none() | st.sampled_from(["div", "span", "td", "li"]),
    stylesheets=st.booleans(),
    literal=st.booleans(),
)


def visible(text):
    return "".join(text.split())


def leaves(node):
    return (
        [leaf for child in node["children"] for leaf in leaves(child)]
        if "children" in node
        else [node]
    )


@given(plain_pages)
@example("<table><p hidden><form>tea</form></p>")
def test_the_walk_equals_the_papers_passes(html):
    assert texts(parse(html).units) == papers.lines(html)


@given(plain_pages)
def test_no_visible_character_is_lost_repeated_or_reordered(html):
    shown = "//text()[not(ancestor::*[@hidden or self::script or self::style or self::select])]"
    assert visible("".join(texts(parse(html).units))) == visible(
        "".join(repaired(html).xpath(shown))
    )


@given(wild_pages, any_rules)
def test_the_xhtml_is_well_formed(html, rules):
    root = etree.fromstring(parse(html, rules=rules).xhtml())
    assert root.tag == "{http://www.w3.org/1999/xhtml}html"


@given(wild_pages, st.just(Rules()) | any_rules)
@example("<body>tea<title> </title>tea", Rules())
@example("<a'b></a'b><pre>tea<div>\x01</div>tea</pre>", Rules())
@example("<pre>tea<div>\u200b</div>tea</pre>", Rules())
@example("<pre>tea<pre><br>tea</pre>", Rules())
@example("<pre>tea<div><br></div><div>tea</div>", Rules())
@example("<dialog style=display:block>Hello</dialog>", Rules())
@example("文\n&#13;文", Rules())
def test_the_xhtml_has_the_same_units(html, rules):
    page = parse(html, rules=rules)
    # A style that is kept would reach the children of a tag that was unwrapped.
    tags_alone = re.sub(' style="[^"]*"', "", page.xhtml())
    hidden = rules.attributes and not rules.keep_attributes  # else `hidden` attributes are kept
    forms = rules.forms and not rules.keep
    again = parse(tags_alone, rules=Rules(forms=forms, hidden=hidden, literal=True))
    assert texts(again.units) == texts(page.units)


@given(wild_pages, any_rules)
def test_the_leaves_of_the_tree_are_the_units(html, rules):
    page = parse(html, rules=rules)
    assert leaves(page.tree()) == page.units


@given(
    wild_pages, st.sampled_from(["", "<style>.gone, b + *{display:none}</style>"]), st.booleans()
)
@example("<pre><div>tea</div>\x01<div>tea", "", False)
@example("<body><template><p id=a></template><p id=a>tea<h1 id=a>tea", "", False)
@example("<math><title><script>go()</script></title>", "", False)
@example("<div id=one></div>\x01<h1>tea", "", False)
@example("<a href=/a><pre><div> <img src=x>tea</div></pre></a>", "", False)
def test_every_source_gives_the_same_units(html, sheet, stylesheets):
    html = html.replace("<body>", f"{sheet}<body>", 1)
    rules = Rules(stylesheets=stylesheets)
    page = parse(html, URL, rules)
    assert parse(Selector(root=repaired(html), type="html"), URL, rules).units == page.units
    # A selector that matches nothing changes nothing.
    other = parse(html, URL, replace(rules, keep=["absent"]))
    assert (other.units, other.xhtml(), other.tree()) == (page.units, page.xhtml(), page.tree())


@given(wild_pages, any_rules)
def test_each_path_finds_one_element_of_the_repaired_page(html, rules):
    tree = repaired(html)
    for unit in parse(html, rules=rules).units:
        assert [element.tag for element in tree.xpath(unit["xpath"])] == [unit["tag"]]


@given(wild_pages, any_rules)
def test_units_are_trimmed_lines_with_links_inside_them(html, rules):
    for unit in parse(html, URL, rules).units:
        text = unit["text"]
        assert text.strip()
        assert unit["kind"] == "code" or text == " ".join(text.split())
        offsets = [offset for link in unit["links"] for offset in (link["start"], link["end"])]
        assert [0, *offsets, len(text)] == sorted([0, *offsets, len(text)])


@given(wild_pages)
def test_rendered_markdown_has_the_text_of_the_units(html):
    page = parse(html, URL)
    found = visible(normalize("NFKC", "".join(repaired(render(page.markdown())).itertext())))
    body = [unit for unit in page.units if unit["kind"] != "title"]
    expected = visible(normalize("NFKC", "".join(texts(body))))
    # The headline moves to the top, headers are repeated, and lettered markers are text.
    if any(u["cell"] or u["marker"] or u["kind"] in ("title", "heading") for u in page.units):
        assert not Counter(expected) - Counter(found)
    else:
        assert found == expected


@given(wild_pages | rearranged_pages, any_rules)
def test_spans_lie_in_their_units_and_change_nothing_else(html, rules):
    units = parse(html, URL, rules, spans=True).units
    for unit in units:
        for span in unit.pop("spans"):
            assert 0 <= span["start"] <= span["end"] <= len(unit["text"])
    assert units == parse(html, URL, rules).units


@given(rearranged_pages)
def test_text_that_moves_is_read_once_and_has_a_path(html):
    tree = repaired(html)
    units = parse(html).units
    assert all(len(tree.xpath(unit["xpath"])) == 1 for unit in units)
    assert not Counter(visible("".join(texts(units)))) - Counter("".join(tree.itertext()))


@given(wild_pages, st.integers(1, 40))
def test_chunks_fit_and_lose_no_text(html, limit):
    page = parse(html, URL)
    chunks = texts(page.chunks(limit))
    assert all(text.strip() and len(text) <= limit for text in chunks)
    assert not Counter(visible("".join(texts(page.units)))) - Counter(visible("".join(chunks)))


@given(wild_pages, st.integers(3, 60))
def test_markdown_chunks_fit_their_tokens_and_lose_no_text(html, limit):
    page = parse(html, URL)
    chunks = texts(page.chunks(max_tokens=limit, count_tokens=count_bytes, markdown=True))
    assert all(text.strip() and count_bytes(text) <= limit for text in chunks)
    found = "".join("".join(repaired(render(text)).itertext()) for text in chunks)
    expected = visible(normalize("NFKC", "".join(texts(page.units))))
    assert not Counter(expected) - Counter(normalize("NFKC", found))


def count_bytes(text):
    return len(text.encode())


scraps = st.one_of(
    st.text(st.characters(), max_size=5),
    st.sampled_from(
        [f"<{slash}{tag}" for slash in ("", "/") for tag in BLOCKS + TABLES + INLINES + ODD]
    ),
    st.sampled_from(
        [">", ">", "/>", " a='", "'", "<!--", "<![CDATA[", "<?xml ", "<frameset>", "&#"]
    ),
    st.sampled_from(
        ["<style>", "p{", "}", "@media ", "(", ":not(", "display:none", "<base href=//["]
    ),
    wild_pages,
)


@given(st.lists(scraps).map("".join) | st.binary(), any_rules, st.booleans())
def test_only_parse_errors_come_out(source, rules, main_content):
    try:
        page = parse(source, URL, rules, main_content)
    except ParseError:
        return
    etree.fromstring(page.xhtml())
    outputs = [page.units, page.tree(), page.markdown(), page.chunks(30)]
    assert json.loads(json.dumps(outputs, ensure_ascii=False).encode()) == outputs
