"""Hostile pages. What they cost in time and memory is measured by benchmarks/hostile.py."""

import json
import tracemalloc

import pytest
from lxml import etree

from scrapy_biu import ParseError, Rules, parse
from scrapy_biu.markup.repair import parse_html
from scrapy_biu.markup.twins import to_lxml
from tests.crawling import texts

TAIL = "<script>LEAK</script><p>END</p>"
ATTRIBUTES = " ".join(f"a{n}" for n in range(150))
ODD = {
    "unclosed blocks": ("<div>x" * 2000, 2000),
    "unclosed fonts": ("<font size=2>x<br>" * 2000, 2000),
    "unclosed pairs": ("<div><span>x" * 1000, 1000),
    "just below the depth limit": ("<div>" * 505 + "x", 1),
    "nested quotes": ("<blockquote>x" * 400, 400),
    "spans": ("<table>" + "<tr><td rowspan=99999 colspan=99999>x" * 300 + "</table>", 300),
    "long heading": ("<h1>" + "word " * 20_000 + "</h1>" + "<p>x" * 1000, 1000),
    "names": ("<p @a=1 \ud800=1 :b \"c=d><o:p>x\x01\ufffe\ud800</o:p><a'b>x</a'b><!-- - -- -->", 2),
    "urls": ('<base href="http://[x"><a href="http://[::1">x</a><a href="//:bad">x</a>', 2),
}
HURTFUL = {
    "16,777,216 bytes": lambda: "x" * (2**24 + 1),
    "binary": lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9,
    "400,000 elements": lambda: "<p>" * 400_001,
    "510 levels": lambda: "".join(f"<x-{n}>" for n in range(600)),
    "10,000 attributes": lambda: "<p " + " ".join(f"a{n}" for n in range(20_000)) + ">",
    "48th or later": lambda: f"<p><b hidden {ATTRIBUTES}>" + "<p>LEAK" * 1000,
    "paths, headings and URLs": lambda: f"<a href=/{'a' * 100_000}>" + "<p>x</p>" * 100,
    "cells that span rows": lambda: "<table>" + "<tr><td rowspan=2000>x" * 5000,
}


@pytest.mark.parametrize("name", ODD)
def test_an_odd_page_gives_its_whole_text_in_every_output(name):
    html, count = ODD[name]
    page = parse(html + TAIL, "https://example.com/")
    assert "".join(texts(page.units)).count("x") == count
    outputs = [
        "\n".join(texts(page.units)),
        "".join(etree.fromstring(page.xhtml(), etree.XMLParser(huge_tree=True)).itertext()),
        json.dumps(page.tree()),
        page.markdown(),
        "".join(texts(page.chunks())),
        "".join(texts(parse(to_lxml(parse_html(html + TAIL)).markup).units)),
    ]
    for output in outputs:
        assert "END" in output
        assert "LEAK" not in output
        assert output.count("x") >= count


def test_hidden_text_stays_hidden_at_any_depth():
    html = "<div>" * 900 + "<div hidden><div>LEAK</div></div><svg><text>LEAK</text></svg>END"
    assert texts(parse(html).units) == ["END"]


@pytest.mark.parametrize("limit", HURTFUL)
def test_a_refusal_names_the_limit(limit):
    with pytest.raises(ParseError, match=limit):
        parse(HURTFUL[limit]())


@pytest.mark.parametrize(
    ("html", "limit"),
    [
        (f"<p {ATTRIBUTES[:150]}>" * 30_000, "1,000,000 attributes"),
        (f"<p><a href=/{'a' * 100_000}>" + "<p>x" * 100, "attributes of inline tags"),
    ],
    ids=["many", "copied"],
)
def test_a_tree_that_would_swell_in_lxml_is_refused(html, limit):
    with pytest.raises(ParseError, match=limit):
        to_lxml(parse_html(html))


def test_the_label_does_not_copy_a_url_for_each_line():
    parse("<p>Load the label.", main_content=True)
    tracemalloc.start()
    try:
        with pytest.raises(ParseError, match="URLs"):
            parse(f"<a href=/{'a' * 200_000}>" + "<p>x</p>" * 1000, main_content=True)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 50_000_000  # the copies would take 200 MB


def test_only_real_tags_count_as_elements():
    (unit,) = parse("<pre>" + "if a < b: x <- y\n" * 200_001).units
    assert unit["text"].count("\n") == 200_000


def test_a_hostile_sheet_is_refused():
    html = f"<style>{'div *{display:block}' * 5000}</style><div>{'<b>x</b>' * 5000}"
    with pytest.raises(ParseError, match="style sheets"):
        parse(html, rules=Rules(stylesheets=True))


def test_a_sparse_table_does_not_fill_the_markdown_with_empty_cells():
    html = "<table><tr>" + "<th>h" * 500 + "<tr><td>x" * 500
    page = parse(html)
    assert len(page.markdown()) + len(str(page.chunks())) < 2 * len(html)
