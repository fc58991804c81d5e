"""A page as training sees it: the network's inputs, and a target for each line."""

from dataclasses import dataclass, replace

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import Inputs, Pools
from scrapy_biu.analysis.label.wording import SLOTS, Vocabulary
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.repair import parse_html
from scrapy_biu.reading.rules import Rules
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.reading.walk import walk
from training.alignment import matched_shares
from training.corpora import Sample, words

_NO_VOCABULARY = Vocabulary(*np.zeros((2, SLOTS), np.float32))
_SHORTENED_TO = (0.04, 0.6)  # the least and the most of the main text that is left
_FEWEST_WORDS = 30


@dataclass
class Example:
    """A page's features and targets. Training fills in the features that need a vocabulary."""

    sample: Sample
    layout: Layout
    words: Array  # in each line
    target: Array  # the share of them that the reference has
    reference_words: int

    def __post_init__(self) -> None:
        inputs = Inputs(self.layout, _NO_VOCABULARY)
        self.features = inputs.names
        self.table = np.ascontiguousarray(inputs.table())
        self.pools = Pools(self.layout)

    @property
    def is_sound(self) -> bool:
        """With half of its reference missing, a page would teach the wrong thing."""
        return bool(self.target @ self.words > self.reference_words / 2)


def read_example(sample: Sample) -> Example | None:
    """Parse a page and align it with its reference. A page without lines gives `None`."""
    page = parse_html(sample.html)
    reading = walk(page, Verdicts(page, Rules()))
    if not reading.lines:
        return None
    lines, reference = [words(line.text) for line in reading.lines], words(sample.reference)
    return Example(
        sample,
        Layout(Analysis(reading, sample.url or None)),
        np.array([len(line) for line in lines]),
        matched_shares(lines, reference),
        len(reference),
    )


def with_short_copies(examples: list[Example]) -> list[Example]:
    """The examples that are fit to learn from, and a shortened copy of each that allows one."""
    sound = [example for example in examples if example.is_sound]
    random = np.random.default_rng(0)
    return sound + [copy for example in sound if (copy := _shortened(example, random))]


def _shortened(example: Example, random: np.random.Generator) -> Example | None:
    """An article or thread with its middle cut out, if it is long enough.

    Those of the corpora are nearly all long, which would teach that the most prose always wins.
    """
    if example.sample.page_type not in ("article", "forum"):
        return None
    main_words = example.words * example.target
    so_far = np.cumsum(main_words)
    left = max(_FEWEST_WORDS, so_far[-1] * np.exp(random.uniform(*np.log(_SHORTENED_TO))))
    before = left * random.uniform(0.3, 0.9)
    start, end = np.searchsorted(so_far, (before, so_far[-1] - (left - before)))
    if left > 0.8 * so_far[-1] or end <= start + 1:
        return None
    kept = np.r_[: start + 1, end : len(so_far)]
    page = example.layout.page
    shortened = replace(page.reading, lines=[page.lines[number] for number in kept])
    layout = Layout(Analysis(shortened, page.url))
    return Example(
        example.sample,
        layout,
        example.words[kept],
        example.target[kept],
        int(main_words[kept].sum()),
    )
