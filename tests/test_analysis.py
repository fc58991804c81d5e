"""The one analysis of a page: all outputs agree on what it finds."""

import json

import pytest

from scrapy_biu import parse
from scrapy_biu.analysis.dates import first_mention, relative_times
from scrapy_biu.formats.headings import stored_headline
from scrapy_biu.formats.markdown import markdown

TEXT = "<p>Each kiln is fired twice a week, and the keeper writes the temperature into the book."


def declared(**thing):
    source = json.dumps({"@type": "NewsArticle", **thing})
    return f'<script type="application/ld+json">{source}</script>'


@pytest.mark.parametrize(
    ("html", "headline"),
    [
        ("<title>Kilns - Pottery</title><h1>Pottery</h1><h2>Kilns</h2>", "Kilns"),
        ("<title>How to fire a kiln | Pots</title><h1>Clay is life</h1>", "How to fire a kiln"),
        ("<title>Reference</title><h1>Kilns</h1><p>One<h1>Glazes</h1>", "Reference"),
        ("<title>Kilns</title><h1>Kilns <button>Copy</button></h1>", "Kilns"),
        (f"<title>Pottery</title>{declared(headline='Kiln news')}<h3>Kiln news</h3>", "Kiln news"),
        ("<title>FIRE KILN</title><div>FIRE KILN</div><h1>1. Syntax</h1>", "FIRE KILN"),
        (
            "<title>A - Keywords - The Long Book of Tea</title><h1>The Long Book of Tea</h1>"
            "<h2>Appendix A: Keywords</h2>",
            "Appendix A: Keywords",
        ),
        ("<title>窑炉通知_陶艺网</title><p>菜单", "窑炉通知"),
        (
            "<title>陶艺网</title><h3>首页 - 通知</h3><h5>窑炉检修</h5><p>时间：2024-03-05",
            "窑炉检修",
        ),
    ],
)
def test_metadata_markdown_and_chunks_name_one_headline(html, headline):
    page = parse(html + TEXT)
    assert page.metadata()["title"] == headline
    assert page.markdown().startswith(f"# {headline}\n")
    assert {chunk["headings"][0] for chunk in page.chunks()} == {headline}


def test_a_heading_that_is_not_the_headline_stays_in_the_text():
    page = parse("<title>Reference</title><h1>Kilns</h1><p>One<h1>Glazes</h1><p>Two")
    assert page.markdown().split("\n\n") == ["# Reference", "# Kilns", "One", "# Glazes", "Two\n"]
    assert [chunk["headings"][1:] for chunk in page.chunks()] == [["Kilns"], ["Glazes"]]


def test_stored_units_get_their_headline_by_the_same_search():
    page = parse(f"<title>Kilns - Pottery</title><h1>Pottery</h1><h2>Kilns</h2>{TEXT}")
    assert markdown(json.loads(json.dumps(page.units))) == page.markdown()


def test_the_title_in_stored_metadata_picks_the_headline():
    units = parse(f"<title>Pottery</title><h1>Pottery</h1><h2>Kiln news</h2>{TEXT}").units
    assert stored_headline(units, title="Kiln news") == ("Kiln news", range(1, 2))


def test_the_headline_follows_units_that_the_user_has_changed():
    page = parse(f"<title>Kilns</title><p>Menu<h1>Kilns</h1>{TEXT}")
    del page.units[1]
    assert page.markdown().startswith("# Kilns\n\nEach kiln")


@pytest.mark.parametrize(
    ("language", "field"),
    [
        ("es", "{n} de marzo de 2024"),
        ("pl", "{n} marca"),
        ("ru", "{n} часа назад"),
        ("ko", "{n}시간 전"),
        ("de-CH", "{n}0 CHF"),
        ("cs", "{n}90 Kč"),
    ],
)
def test_records_know_every_date_and_price_that_the_readers_do(language, field):
    posts = (f"<div><p>{field.format(n=n)}<p>Mensaje {'x' * n}</div>" for n in range(1, 6))
    assert len(parse(f"<html lang={language}><h1>Hornos</h1>{''.join(posts)}").records()) == 5


@pytest.mark.parametrize("text", ["an hour ago", "5m ago", "vor 2 Tagen", "3小时前", "昨天"])
def test_a_relative_time_is_found_with_its_place(text):
    assert relative_times(f"Ann, {text}.") == [(5, 5 + len(text))]


@pytest.mark.parametrize("text", ["within 14 days", "vor 3 Personen", "Chicago", "version 1.5"])
def test_other_numbers_tell_no_time(text):
    assert first_mention(text) is None


@pytest.mark.parametrize(
    "head",
    [
        declared(author={"givenName": "Ann", "familyName": "Reed"}),
        declared(author={"name": {"@value": "Ann Reed"}}),
        declared(author={"@list": [{"name": "Ann Reed"}]}),
        declared(author={"@id": "#ann"})
        + declared(**{"@type": "Person", "@id": "https://e.com/a#ann", "name": "Ann Reed"}),
        "<data itemprop=author value='Ann Reed'></data>",
        """<div itemprop=author itemscope><div itemprop=affiliation itemscope>
        <meta itemprop=name content=Academy></div><meta itemprop=name content='Ann Reed'></div>""",
    ],
)
def test_ways_to_declare_an_author(head):
    assert parse(head + TEXT, "https://e.com/a").metadata()["authors"] == ["Ann Reed"]


def test_other_spellings_of_declared_values():
    head = declared(image={"contentUrl": "/k.png"}, datePublished={"@value": "2024-03-05"})
    found = parse(f"<html lang=de-DE-x-formal>{head}{TEXT}", "https://e.com/a").metadata()
    assert (found["image"], found["published"], found["language"]) == (
        "https://e.com/k.png",
        "2024-03-05",
        "de-DE",
    )
