import gzip
import json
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
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.wording import Wording
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.class_names import LEARNT_HINTS, hint_mask, markup_hints
from scrapy_biu.markup.repair import parse_html
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.reading.walk import walk
from tests.markup import repaired
from training import corpora, fitting
from training.alignment import matched_shares
from training.examples import read_example
from training.vocabulary import Tally

# In these pages the lines inside data-expect="main" must be main, those inside "any" may be,
# and no others are.
PAGES = {path.stem: path for path in sorted(Path(__file__).with_name("content").glob("*.html"))}
YES, NO = 5, -5


def labelled(source, **rules):
    return scrapy_biu.parse(source, rules=scrapy_biu.Rules(**rules), main_content=True).units


def layout_of(html):
    page = parse_html(html)
    reading = walk(page, Verdicts(page, scrapy_biu.Rules()))
    return Layout(Analysis(reading))


def chosen(html, log_odds, article=NO):
    layout = layout_of(html)
    labels = choose(layout, np.array([[odds, article] for odds in log_odds], float))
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
    assert layout.declared_type == "article"
    assert layout.in_description.round().tolist() == [0, 1]


def test_weights_refuse_features_in_another_order():
    trained = network.Network.load(network.WEIGHTS)
    with pytest.raises(RuntimeError, match="retrain"):
        replace(trained, features=trained.features[::-1]).log_odds(layout_of("<p>One"))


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
def test_a_page_with_text_has_a_main_unit(html):
    labels = [unit["main"] for unit in labelled(html)]
    assert True in labels
    assert {type(label) for label in labels} == {bool}


def test_a_page_without_text_has_no_units():
    assert labelled("<img src=a.png>") == []


def test_part_of_a_page_is_labelled_on_its_own():
    html = "<nav><a href=/>Home</a></nav><div id=a><p>The ferry leaves at noon.</p></div>"
    for units in labelled(html, root="#a"), labelled(Selector(text=html).css("#a")[0]):
        assert [(u["text"], u["main"]) for u in units] == [("The ferry leaves at noon.", True)]


def test_batches_do_not_change_the_scores(monkeypatch):
    layout = layout_of(PAGES["news"].read_text("utf-8"))
    trained = network.Network.load(network.WEIGHTS)
    at_once = trained.log_odds(layout)
    monkeypatch.setattr(network, "_BATCH", 7)
    np.testing.assert_allclose(trained.log_odds(layout), at_once, atol=1e-4)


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


def test_a_gap_in_a_list_of_long_items_is_filled():
    html = "<p>intro<ol><li><p>first step<p>second step<p>x<p>third step<li>the last step</ol>"
    assert "x" in chosen(html, [YES, YES, YES, NO, YES, YES])


def test_a_gap_in_a_manual_is_filled_unless_it_is_marked():
    html = f"<div><p>{'word ' * 40}<p>f(x)<nav>Up</nav><p>{'more ' * 40}</div><p>Menu"
    log_odds = [YES, NO, NO, YES, NO]
    assert [line for line in chosen(html, log_odds) if len(line) < 5] == ["f(x)"]
    assert "f(x)" not in chosen(html, log_odds, article=YES)


def test_a_table_that_lays_out_the_page_is_not_one_whole():
    html = "<table><tr><td>Home<br>News<td>one<br>two<br>three<br>four</table>"
    assert chosen(html, [NO, NO, YES, YES, YES, YES]) == ["one", "two", "three", "four"]


def test_code_goes_with_the_text_beside_it():
    html = "<p>Run:</p><pre>a</pre><pre>b</pre><p>Menu</p><pre>c</pre>"
    assert chosen(html, [YES, NO, NO, NO, NO]) == ["Run:", "a", "b"]


def test_a_heading_goes_with_the_text_under_it():
    html = "<h1>Top</h1><p>one</p><h2>Part</h2><h3>Step</h3><p>two</p><h2>Related</h2><p>other</p>"
    log_odds = [NO, YES, NO, NO, YES, NO, NO]
    assert chosen(html, log_odds, article=YES) == ["one", "Part", "Step", "two"]
    assert chosen(html, log_odds, article=NO) == ["Top", "one", "Part", "Step", "two"]


def test_a_term_goes_with_the_text_that_explains_it():
    html = "<p>one<dl><dt>SIZE<dt>WIDTH<dd></dl><p>two<dl><dt>Address</dl><p>other"
    assert chosen(html, [YES, NO, NO, YES, NO, NO]) == ["one", "SIZE", "WIDTH", "two"]


def test_footnotes_go_with_the_text_above_them():
    notes = "<aside class=footnote><p>[1]<p>note</aside>"
    assert chosen(f"<p>one</p>{notes}<p>Menu", [YES, NO, NO, NO]) == ["one", "[1]", "note"]
    assert chosen(f"<p>one<p>Menu</p>{notes}", [YES, NO, NO, NO]) == ["one"]


@pytest.mark.parametrize(
    ("below", "expected"),
    [
        ("<table><tr><th>Weight<td>1 kg</table>", ["Weight", "1 kg"]),
        ("<ul><li><a href=/a>Cups</a><li><a href=/b>Pots</a></ul>", []),
    ],
)
def test_a_main_heading_keeps_its_table_but_not_a_menu(below, expected):
    assert chosen(f"<p>one<h2>More</h2>{below}", [YES, YES, NO, NO]) == ["one", "More", *expected]


@pytest.mark.parametrize(
    "ending",
    [
        "<p>免责声明：本站内容仅供参考。",
        "<p>文章观点仅代表作者个人，请读者自行判断。",
        "<p>The views expressed here are those of the author.",
        "<div class=disclosure><p>We are paid for some links.<p>That costs you nothing.</div>",
        "<p>扫一扫，用手机阅读<p>【打印本页】【关闭窗口】",
    ],
)
def test_a_sign_off_after_the_text_is_left_out(ending):
    html = f"<h1>Top</h1><p>one<p>two</p>{ending}"
    log_odds = [NO] + [YES] * (len(layout_of(html).lines) - 1)
    assert chosen(html, log_odds, article=YES) == ["one", "two"]


def test_a_sign_off_does_not_share_the_label_of_a_layout_table():
    rows = ["<h1>通告</h1>", "新站牌已经启用，请各位乘客留意。", "【打印本页】"]
    html = "<table><tr><td>" + "<tr><td>".join(rows)
    assert chosen(html, [YES, YES, -3], article=YES) == ["通告", rows[1]]


@pytest.mark.parametrize(
    "lines",
    [
        ["未经许可不得转载本馆藏品的照片。", "特此通告。"],
        ["新站牌已经启用。", "乘客扫一扫二维码，就能查到下一班车。"],
        ["考试定于周六举行。", "特别提示：考生须携带身份证。"],
    ],
)
def test_text_that_only_resembles_a_sign_off_stays(lines):
    assert chosen("<h1>通告</h1><p>" + "<p>".join(lines), [NO, YES, YES], article=YES) == lines


@pytest.mark.parametrize("article", [YES, NO])
@pytest.mark.parametrize("note", ["[1] Dropped twice.", "Dropped twice. <a href=#r1>↩</a>"])
def test_a_line_marked_as_a_footnote_goes_with_the_text_above_it(note, article):
    html = f"<p>one<p>{note}<p>{note}<p>Menu<p>{note}"
    assert len(chosen(html, [YES, NO, NO, NO, NO], article)) == 3


@pytest.mark.parametrize("article", [YES, NO])
def test_a_last_warning_goes_with_its_section(article):
    warning = "<div class=warning><h3>Warning</h3><p>Hot</div>"
    inside = f"<div><p>one<p>two</p>{warning}</div><p>Menu"
    assert chosen(inside, [YES, YES, NO, NO, NO], article) == ["one", "two", "Warning", "Hot"]
    outside = f"<div><p>one<p>two</div><div>{warning}<p>Menu</div>"
    assert chosen(outside, [YES, YES, NO, NO, NO], article) == ["one", "two"]


@pytest.mark.parametrize(
    ("offer", "expected"),
    [
        ("<div class=price><p>£24<p>was £30</div>", ["Kettle", "£24", "was £30"]),
        ("<p>In stock<p>售价：199元", ["Kettle", "售价：199元"]),
        ("<div class=related><p class=price>£3</div>", []),
    ],
)
def test_a_product_keeps_its_name_and_price(offer, expected):
    html = f"<p>Menu<div class=product><h1>Kettle</h1>{offer}<p>It boils.</div>"
    log_odds = [NO] * (len(layout_of(html).lines) - 1) + [YES]
    assert chosen(html, log_odds, article=YES) == [*expected, "It boils."]


def test_an_amount_of_money_does_not_make_a_product():
    html = "<h1>Budget</h1><p>Donate $5<p>It passed."
    assert chosen(html, [NO, NO, YES], article=YES) == ["It passed."]


def test_more_pages_are_read_from_the_folder_or_from_elsewhere(tmp_path):
    (tmp_path / "magic-html/article").mkdir(parents=True)
    base = {"a": {"url": "https://example.com/", "content": "One"}}
    (tmp_path / "magic-html/article/base.json").write_text(json.dumps(base))
    page = {"set": "forums", "url": "", "text": "Two", "html": "<a href='//www.example.org/'>Two"}
    elsewhere = tmp_path / "other.gz"
    elsewhere.write_bytes(gzip.compress(json.dumps(page).encode()))
    assert len(corpora.samples(tmp_path)) == 1
    more = corpora.samples(tmp_path, elsewhere)[1]
    assert (more.corpus, more.page_type, more.site) == ("forums", "forum", "example")
    elsewhere.rename(tmp_path / corpora.MORE_PAGES)
    assert corpora.samples(tmp_path)[1] == more


def test_a_site_has_no_say_in_the_vocabulary_that_its_pages_learn_from():
    def example(site, footer):
        html = f"<p>the tide comes in twice<p>{footer}"
        sample = corpora.Sample("WCXB", "article", site, "the tide comes in twice", html)
        return read_example(sample)

    examples = [example("one.com", "all about our big shop"), example("two.com", "zzzzz " * 4)]
    tally = Tally(examples)
    wording = Wording(["the tide comes in twice", "all about our big shop", "."])
    text, footer, _ = wording.mean(tally.vocabulary().text)
    assert text > 0 > footer
    text, footer, _ = wording.mean(tally.vocabulary(without_site="one").text)
    assert text > 0
    assert footer == pytest.approx(0, abs=1e-6)


def test_alignment_takes_a_repeated_line_only_among_its_neighbours():
    lines = ["Tides", "Home", "Log in", "潮水一天涨两次", "Tides", "They follow the moon", "Share"]
    reference = corpora.words("潮水一天涨两次\nTides\nThey follow the moon")
    shares = matched_shares([corpora.words(line) for line in lines], reference)
    assert shares.tolist() == [0, 0, 0, 1, 1, 1, 0]


def test_training_follows_the_true_gradient(monkeypatch):
    example = read_example(corpora.Sample("WCXB", "article", "", "", PAGES["news"]))
    trained = network.Network.load(network.WEIGHTS)
    # With these errors the loss is the sum of all log odds.
    monkeypatch.setattr(fitting, "_errors", lambda _, log_odds: np.ones_like(log_odds))
    table = network.Inputs(example.layout, trained.vocabulary).table()
    gradients = fitting._gradients(trained, example, table)
    for array, gradient in zip(trained.weights, gradients, strict=True):
        step = 1e-4 * gradient / np.linalg.norm(gradient)
        array += step
        above = trained.log_odds(example.layout).sum(dtype=float)
        array -= 2 * step
        below = trained.log_odds(example.layout).sum(dtype=float)
        array += step
        assert (above - below) / 2e-4 == pytest.approx(np.linalg.norm(gradient), rel=0.03)


def test_training_learns_what_the_references_say(tmp_path):
    """The references here take the short lines, as no real one would."""
    examples = []
    for number in range(60):
        short = f"short line number {number} of the page"
        path = tmp_path / f"{number}.html"
        path.write_text(f"<p>{'A long and wordy sentence. ' * (5 + number % 7)}<li>{short}")
        examples.append(read_example(corpora.Sample("WCXB", "listing", "", short, path)))
    log_odds = fitting.fit_network(examples[1:]).log_odds(examples[0].layout)
    assert (log_odds[:, 0] > 0).tolist() == [False, True]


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
