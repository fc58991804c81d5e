import gzip
import json

import numpy as np
import pytest

from scrapy_biu.analysis.label.choice import choose
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import Chances, Model, log_odds
from scrapy_biu.analysis.label.wording import Wording
from scrapy_biu.analysis.shared import Analysis
from tests.test_content import layout_of
from training import corpora, descent, variations
from training.alignment import matched_shares
from training.examples import read_examples
from training.fitting import fit_model, save_model
from training.loss import line_weights
from training.scores import needed_lines, scores
from training.vocabulary import Tally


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
        return next(read_examples(sample))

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


def test_training_follows_the_true_gradient():
    random = np.random.default_rng(0)
    layers = [random.normal(size=shape) for shape in ((6, 4), (5, 3), (4, 2))]
    rows, (targets, weights) = random.normal(size=(20, 5)), random.random((2, 20, 2))

    def loss():
        odds = log_odds(layers, rows)
        return (weights * (np.logaddexp(0, odds) - targets * odds)).sum()

    for layer, slope in zip(layers, descent.gradients(layers, rows, targets, weights), strict=True):
        step, before = 1e-7 * random.normal(size=layer.shape), loss()
        layer += step
        assert loss() - before == pytest.approx((slope * step).sum(), rel=0.01)


def test_training_learns_what_the_references_say(tmp_path, monkeypatch):
    """The references here take the short lines, as no real one would."""
    monkeypatch.setattr(descent, "_STEPS", 60)
    examples = []
    for number in range(12):
        short = f"short line number {number} of the page"
        html = f"<p>{'A long and wordy sentence. ' * (5 + number % 7)}<li>{short}"
        examples += read_examples(corpora.Sample("WCXB", "listing", f"s{number}.com", short, html))
    save_model(fit_model(examples), tmp_path / "weights.npz")
    chances = Model.load(tmp_path / "weights.npz").chances(layout_of(html))
    assert (chances.main > 0.5).tolist() == [False, True]


def test_an_example_can_be_labelled_without_its_tree():
    html = "<h1>Tea</h1><p>Rinse the pot<p>Next: <a href=b>Cups</a>, Up: <a href=.>Tea</a>"
    example = next(read_examples(corpora.Sample("WCXB", "article", "", "Rinse the pot", html)))
    chances = Chances(np.ones(3), np.ones(3), {"article": 1, "thread": 0, "reference": 0})
    assert choose(example.layout, chances, whole=True).tolist() == [True, True, False]


def test_a_short_line_of_a_document_weighs_more_than_its_words():
    text = "word " * 500
    html = f"<p>Other words<p>{text}<p>The Netherlands"
    reference = f"{text}\nThe Netherlands"
    example = next(read_examples(corpora.Sample("legal", "legal", "A", reference, html, reference)))
    stray, _, address = line_weights(example)[:, 0]
    assert address > 10 * stray
    needed = needed_lines(example)
    assert scores(example.sample, needed, reference) == (1, 1, 1, True)
    assert scores(example.sample, needed, text)[2:] == (pytest.approx(1, abs=0.01), False)


def test_an_articles_document_has_its_headline_and_captions():
    body = ["The tide comes in twice a day.", "The ferry waits for it each time."]
    html = f"""<p>Home<div><h1>Tides</h1><p>{body[0]}<p>The quay<p class=share>Mail this
    <p>{body[1]}<p>Perhaps</div><p>Footer"""
    example = next(read_examples(corpora.Sample("WCXB", "article", "", " ".join(body), html)))
    np.testing.assert_array_equal(example.targets[:, 1], [0, 1, 1, 1, 0, 1, np.nan, 0])


def test_variations_change_what_the_markup_says_and_not_the_lines():
    layout = layout_of(
        "<div><main><p>One<p>Two</main><aside class=related>Side</aside></div><p>End"
    )
    order = variations.with_moved_sidebars(layout, np.array([True, True, False, False]))
    assert [layout.lines[number].text for number in order] == ["Side", "One", "Two", "End"]
    assert layout.hints.any()
    variations.rename_classes(layout.lines, np.random.default_rng(0))
    variations.drop_semantic_tags(layout.lines)
    assert not Layout(Analysis(layout.page.reading)).hints.any()
