"""A page as training sees it: the network's inputs, and the targets for each line."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.features import line_features, vocabulary_features
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import table
from scrapy_biu.analysis.label.wording import Vocabulary
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.repair import parse_html
from scrapy_biu.reading.rules import Rules
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.reading.walk import walk
from training import variations
from training.corpora import Sample, words
from training.targets import line_targets

_TEXTS = ("article", "forum", "documentation", "legal")  # the types of page that can be shortened
_SCARCE = ("legal", "chinese", "magic-html Chinese")  # the corpora that get more variations


class Example:
    """The measurements of a page, or of a variation of it. It does not keep the page's tree.

    Attributes:
        targets: A row for each line, as `line_targets` gives. `main` has no unknown values.
        words: How many each line has.
    """

    def __init__(self, sample: Sample, layout: Layout, targets: Array, is_varied: bool) -> None:
        self.sample, self.layout, self.targets, self.is_varied = sample, layout, targets, is_varied
        self.main: Array = np.nan_to_num(targets[:, 0])
        self.title = title.text if (title := layout.page.reading.title) else ""
        self.words = np.array([len(words(text)) for text in layout.texts])
        found = float(self.main @ self.words)
        self.reference_words = found if is_varied else len(words(sample.reference))
        # With half of its reference missing, a page would teach the wrong thing.
        self.is_sound = found > self.reference_words / 2
        features = line_features(layout)
        self.features, self._table = tuple(features), table(features)
        del layout.page, layout.lines

    def inputs(self, vocabulary: Vocabulary) -> Array:
        """The table that the first network reads."""
        return np.hstack((table(vocabulary_features(self.layout, vocabulary)), self._table))


def read_examples(sample: Sample) -> Iterator[Example]:
    """A page, aligned with its reference, and then its variations. One without lines has none."""
    root = parse_html(sample.html)
    reading = walk(root, Verdicts(root, Rules()))
    if not reading.lines:
        return
    url = sample.url if "://" in sample.url else None
    layout = Layout(Analysis(reading, url))
    targets = line_targets(sample, layout)
    yield (original := Example(sample, layout, targets, is_varied=False))
    if not original.is_sound:
        return
    random = np.random.default_rng(zlib.crc32(sample.reference.encode("utf-8", "replace")))

    def varied(numbers: Array) -> Example:
        page = Analysis(replace(reading, lines=[reading.lines[n] for n in numbers]), url)
        return Example(sample, Layout(page), targets[numbers], is_varied=True)

    if random.random() < 1 / 2:
        variations.drop_declarations(root)
    for _ in range(3 if sample.corpus in _SCARCE else 1):
        if not (kept := _smaller(original, random)).all():
            yield varied(np.flatnonzero(kept))
    numbers = variations.with_moved_sidebars(layout, targets[:, 1] == 1)
    if random.random() < 1 / 2:
        numbers = numbers[_smaller(original, random)[numbers]]
    # These two change the tree, so they come last. A third of the pages get both.
    draw = random.random()
    if draw < 2 / 3:
        variations.rename_classes(reading.lines, random)
    if draw > 1 / 3:
        variations.drop_semantic_tags(reading.lines)
    yield varied(numbers)


def _smaller(example: Example, random: np.random.Generator) -> Array:
    """Which lines a smaller page keeps: less of the text, and at times less of the site."""
    kept = np.ones(len(example.main), bool)
    if example.sample.page_type in _TEXTS:
        kept &= variations.shortened(example.layout, example.main > 0.5, random)
    if random.random() < 0.6:
        kept &= variations.thinned(example.layout, example.targets[:, 1] != 0, random)
    return kept
