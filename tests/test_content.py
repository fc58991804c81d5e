import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from parsel import Selector

import scrapy_biu
from scrapy_biu.analysis.label import network
from scrapy_biu.analysis.label.choice import choose
from scrapy_biu.analysis.label.context import PAGE_TYPES
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.class_names import LEARNT_HINTS, hint_mask, markup_hints
from scrapy_biu.markup.repair import parse_html
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.reading.walk import walk
from tests.markup import repaired
from training import corpora

# In these pages the lines inside data-expect="main" must be main, those inside "any" may be,
# and no others are.
PAGES = {path.stem: path for path in sorted(Path(__file__).with_name("content").glob("*.html"))}
YES, MAYBE, NO = 0.99, 0.1, 0.01
TEXT = "The tide comes in twice a day, and the ferry waits for it. " * 3 + "Then it leaves."


def labelled(source, choice=True, **rules):
    return scrapy_biu.parse(source, rules=scrapy_biu.Rules(**rules), main_content=choice).units


def layout_of(html):
    page = parse_html(html)
    reading = walk(page, Verdicts(page, scrapy_biu.Rules()))
    return Layout(Analysis(reading))


def chosen(html, main, document=None, page_type="article", whole=False):
    """The lines that are labelled, had the networks given these chances."""
    layout = layout_of(html)
    types = {name: float(name == page_type) for name in PAGE_TYPES}
    chances = network.Chances(np.array(main), np.array(document or main), types)
    labels = choose(layout, chances, whole)
    return [line.text for line, label in zip(layout.lines, labels, strict=True) if label]


@pytest.mark.parametrize("name", PAGES)
def test_the_content_stays_and_the_rest_goes(name):
    html = PAGES[name].read_text("utf-8")
    tree = repaired(html)
    wrong = []
    for unit in labelled(html):
        expected = tree.xpath(
            f"string({unit['xpath']}/ancestor-or-self::*[@data-expect][1]/@data-expect)"
        )
        if expected != "any" and unit["main"] is not (expected == "main"):
            wrong.append((unit["text"], unit["main"]))
    assert wrong == []


@pytest.mark.parametrize("name", PAGES)
def test_labels_depend_on_the_page_alone(name):
    html = PAGES[name].read_text("utf-8")
    first = labelled(html)
    for other in PAGES.values():
        labelled(other.read_text("utf-8"))
    again = scrapy_biu.parse(html, url="https://example.com/forum/1", main_content=True).units
    assert [unit["main"] for unit in again] == [unit["main"] for unit in first]


def test_what_the_page_says_about_itself():
    html = """<meta name=Description content="The ferry\nleaves at noon"><meta property=og:type
    content=article><p>One"""
    layout = layout_of(f"{html}<p>The ferry leaves at noon")
    assert layout.in_description.round().tolist() == [0, 1]


def test_weights_refuse_features_in_another_order():
    trained = network.Model.load(network.WEIGHTS)
    with pytest.raises(RuntimeError, match="retrain"):
        replace(trained, features=trained.features[::-1]).chances(layout_of("<p>One"))


@pytest.mark.parametrize(
    "html",
    [
        "x",
        "<title>Only a title</title>",
        "<nav><a href=/>Home</a></nav><footer>© 2025</footer>",
        "<p>😀<p>\U0002000b<p>สวัสดีครับ",
        "<div>" * 400 + "deep<p>down",
        f"<div class='{'nav ' * 100_000}'>one<br>two</div>",
    ],
    ids=["word", "title", "boilerplate", "scripts", "deep", "long class"],
)
@pytest.mark.parametrize("choice", [True, "whole"])
def test_a_page_with_text_has_a_main_unit(html, choice):
    labels = [unit["main"] for unit in labelled(html, choice)]
    assert True in labels
    assert {type(label) for label in labels} == {bool}


def test_a_page_without_text_has_no_units():
    assert labelled("<img src=a.png>") == []


def test_part_of_a_page_is_labelled_on_its_own():
    html = "<nav><a href=/>Home</a></nav><div id=a><p>The ferry leaves at noon.</p></div>"
    for units in labelled(html, root="#a"), labelled(Selector(text=html).css("#a")[0]):
        assert [(u["text"], u["main"]) for u in units] == [("The ferry leaves at noon.", True)]


def test_the_weights_are_small():
    assert network.WEIGHTS.stat().st_size < 500_000


@pytest.mark.parametrize(
    ("name", "hints"),
    [
        ("siteFooter", "footer"),
        ("related-posts", "related post"),
        ("comments_area", "comment"),
        ("pinglun", "comment"),
        ("modal-content", "popup"),
        ("shadow", ""),
        ("UIFooter", "footer"),
        ("MAIN_NAV", "nav"),
        ("页脚|footer", ""),
        ("http.cookies.Morsel", ""),
        ("tag-social-media", ""),
    ],
)
def test_hints_in_a_class_name(name, hints):
    found = markup_hints("div", f"other\n{name} md:other")
    assert found & hint_mask(" ".join(LEARNT_HINTS)) == hint_mask(hints)


@pytest.mark.parametrize(
    "html",
    [
        "<ul><li>aa<li>bb<li>cc<li>dd</ul>",
        "<ul><li>aa<ol><li>bb</ol><li>cc<li>dd</ul>",
        "<table><tr><td>aa<td>bb<tr><td>cc<td>dd</table>",
        "<table><caption>aa</caption><tr><td>bb<td>cc<td>dd</table>",
        "<dl><dt>aa<dd>bb<dt>cc<dd>dd</dl>",
    ],
)
def test_a_list_or_table_is_kept_or_left_whole(html):
    html = f"<p>intro</p>{html}"
    assert chosen(html, [YES, YES, NO, YES, YES]) == ["intro", "aa", "bb", "cc", "dd"]
    assert chosen(html, [YES, NO, YES, NO, NO]) == ["intro"]


@pytest.mark.parametrize(
    ("sections", "is_hint"), [(["Cookies"], True), (["Cookies", "Tea", "Jam"], False)]
)
def test_ids_that_a_generator_made_from_headings_are_no_hints(sections, is_hint):
    html = "".join(f"<div id={name.lower()}><h2>1. {name}</h2>text</div>" for name in sections)
    assert (layout_of(f"<p>Top</p>{html}").boxes.hints & hint_mask("consent")).any() == is_hint


def test_a_table_that_lays_out_the_page_is_not_one_whole():
    html = "<table><tr><td>Home<br>News<td>one<br>two<br>three<br>four</table>"
    assert chosen(html, [NO, NO, YES, YES, YES, YES]) == ["one", "two", "three", "four"]


def test_inside_the_document_a_line_goes_only_on_strong_evidence():
    html = f"<p>Menu<div><p>First<p>{TEXT}<p>Share<p>Odd<p>{TEXT}!<p>Last</div><p>Footer"
    main = [NO, NO, YES, NO, NO, YES, NO, NO]
    document = [MAYBE, MAYBE, YES, NO, MAYBE, YES, MAYBE, MAYBE]
    assert chosen(html, main, document) == [TEXT, f"{TEXT}!"]
    assert chosen(html, main, document, whole=True) == ["First", TEXT, "Odd", f"{TEXT}!", "Last"]


@pytest.mark.parametrize(
    "footer",
    [
        "<div class=site-footer><p>Example<p>Tea<p>Pots<p>Jobs<p>Press</div>",
        f"<nav>{'<p><a href=/a>Jobs</a>' * 5}</nav>",
        f"<div>{'<p><a href=/a>Jobs</a>' * 4}<p>© 2024 Example</div>",
    ],
)
def test_a_menu_or_the_sites_footer_is_no_part_of_the_document(footer):
    html = f"<h1>Top</h1><p>{TEXT}<p>Last{footer}"
    kept = chosen(html, [NO, YES] + [NO] * 6, [YES] * 8, whole=True)
    assert kept == ["Top", TEXT, "Last"]


def test_the_links_to_the_neighbouring_articles_are_no_part_of_it():
    html = (
        f"<h1>Top</h1><p>{TEXT}<p>Next, rinse it.<p>上一篇：没有了<p>Next post: <a href=/>Tea</a>"
    )
    kept = chosen(html, [NO, YES, NO, NO, NO], [YES] * 5, whole=True)
    assert kept == ["Top", TEXT, "Next, rinse it."]


ARROWS = "<td>[<a href=a title='Previous section'>&lt;</a>]<td>[<a href=b title=Next>&gt;</a>]"


@pytest.mark.parametrize(
    ("bar", "kept"),
    [
        ("<p>Next: <a href=b>Kettles</a>, Up: <a href=.>Tea</a> [<a href=i>Index</a>]</p>", []),
        ("<p>上一节：<a href=a>茶壶</a> 下一节：<a href=b>茶杯</a></p>", []),
        (f"<table><tr>{ARROWS}<td>[<a href=i>Index</a>]</table>", []),
        (f"<div><table><tr>{ARROWS}</table><p><a href=c>Cups</a></div>", ["Cups"]),
        ("<p>Next, top up <a href=b>the pot</a></p>", ["Next, top up the pot"]),
        ("<p>Next: <a href=b>Kettles</a></p>", ["Next: Kettles"]),
    ],
)
def test_a_bar_that_turns_a_manuals_pages_is_no_part_of_it(bar, kept):
    html = f"<h1>Top</h1><p>{TEXT}</p>{bar}<p>Last"
    chances = [YES] * len(layout_of(html).lines)
    assert chosen(html, chances, page_type="reference", whole=True) == ["Top", TEXT, *kept, "Last"]


def test_a_document_may_be_a_run_of_siblings():
    html = f"<p>{'Menu ' * 300}<p>{TEXT}<p>Odd<p>{TEXT}!<p>{'Footer ' * 300}"
    main, document = [NO, YES, NO, YES, NO], [MAYBE, YES, MAYBE, YES, MAYBE]
    assert chosen(html, main, document, whole=True) == [TEXT, "Odd", f"{TEXT}!"]


def test_a_manual_keeps_its_short_lines_and_an_article_need_not():
    html = f"<div><p>{TEXT}<p>f(x)<p><a href=/>Up</a><p>{TEXT}!</div>"
    chances = [YES, NO, NO, YES], [YES] * 4
    assert chosen(html, *chances, page_type="reference") == [TEXT, "f(x)", f"{TEXT}!"]
    assert chosen(html, *chances) == [TEXT, f"{TEXT}!"]


@pytest.mark.parametrize(
    "part",
    [
        "<aside class=footnote>Part</aside>",
        "<div class=warning>Part</div>",
        "<ul class=recipe-ingredients><li>Part</ul>",
        "<div class=tweet><a href=/1>Part</a></div>",
        "<p><a href=/files/1.DOCX>Part</a>",
    ],
)
def test_a_documents_own_parts_stay_and_those_of_the_site_do_not(part):
    main, document = [YES, YES, NO, NO], [YES, YES, MAYBE, MAYBE]
    text = f"<p>{TEXT}<p>{TEXT}!</p>"
    assert chosen(f"<div>{text}{part}</div><p>Menu", main, document)[2:] == ["Part"]
    assert chosen(f"<div>{text}</div><p>Menu</p>{part}", main, document)[2:] == []


@pytest.mark.parametrize(
    ("line", "stays"),
    [
        ("A ferry will link the two quays while the bridge is rebuilt", True),
        ("渡轮将在大桥重建期间往返两岸，每二十分钟一班", True),
        ("Published on 5 March 2024 at 09:40, and updated an hour later", False),
    ],
)
def test_the_summary_under_a_headline_stays(line, stays):
    html = f"<h1>Bridge</h1><p>{line}<p>{TEXT}"
    assert (line in chosen(html, [NO, NO, YES], [YES] * 3)) == stays


@pytest.mark.parametrize("whole", [False, True])
def test_the_next_story_goes_and_a_section_with_an_h1_stays(whole):
    def kept(tag, page_type="article"):
        first = f"<{tag}><h1>One</h1><p>{TEXT}<p>{TEXT}!<p>{TEXT}?</{tag}>"
        html = f"<title>One</title>{first}<{tag}><h1>Two</h1><p>More</{tag}>"
        return chosen(html, [YES] * 6, page_type=page_type, whole=whole)[4:]

    assert kept("article") == []
    assert kept("section") == kept("article", "reference") == ["Two", "More"]


def test_a_disclaimer_is_no_part_of_an_articles_body():
    html = f"<h1>Top</h1><p>{TEXT}<p>Then.<div class=disclosure>We are paid for some links.</div>"
    assert chosen(html, [NO, YES, YES, YES]) == [TEXT, "Then."]
    assert len(chosen(html, [YES] * 4, page_type="reference")) == 4


@pytest.mark.parametrize("whole", [False, True])
def test_comments_go_from_an_article_and_stay_in_a_thread(whole):
    html = f"<h1>Top</h1><p>{TEXT}<p>{TEXT}!<div class=comment>I think so. {TEXT}</div>"
    assert chosen(html, [YES] * 4, whole=whole) == ["Top", TEXT, f"{TEXT}!"]
    assert len(chosen(html, [YES] * 4, page_type="thread", whole=whole)) == 4


def test_a_pull_quote_goes_and_a_quoted_post_stays():
    html = f"<p>{TEXT}<p>So it does.<blockquote>{TEXT}</blockquote>"
    assert chosen(html, [YES] * 3) == [TEXT, "So it does."]
    assert chosen(html, [YES] * 3, page_type="thread") == [TEXT, "So it does.", TEXT]


def test_quality_floor_on_the_corpora():
    """The weights have seen these pages: this catches drift, and measures nothing."""
    if not (folder := os.environ.get("BIU_CORPORA")):
        pytest.skip("BIU_CORPORA does not name a folder with WCXB and magic-html")
    floors = {"WCXB": 0.87, "magic-html Chinese": 0.93, "magic-html other": 0.89}
    samples = [sample for sample in corpora.samples(Path(folder)) if sample.corpus in floors]
    wcxb = [sample for sample in samples if sample.corpus == "WCXB"]
    scores = defaultdict(list)
    for sample in wcxb[::5] + samples[len(wcxb) :]:
        text = "\n".join(unit["text"] for unit in labelled(sample.html) if unit["main"])
        scores[sample.corpus].append(corpora.word_scores(text, sample.reference)[2])
    means = {corpus: fmean(values) for corpus, values in scores.items()}
    assert all(means[corpus] >= floor for corpus, floor in floors.items()), means


@pytest.mark.parametrize("name", PAGES)
def test_the_whole_document_has_every_main_line_and_the_headline(name):
    html = PAGES[name].read_text("utf-8")
    page = scrapy_biu.parse(html, main_content="whole")
    pairs = zip(labelled(html), page.units, strict=True)
    assert all(whole["main"] for tight, whole in pairs if tight["main"])
    assert any(unit["main"] and unit["text"] == page.metadata()["title"] for unit in page.units)


def test_an_unknown_choice_is_refused():
    with pytest.raises(ValueError, match='True, False or "whole"'):
        scrapy_biu.parse("<p>One", main_content="all")
