"""Fits the model: the vocabulary, the first network, and the second on the first one's guesses."""

import zlib
from itertools import groupby
from pathlib import Path

import numpy as np

from scrapy_biu.analysis.label.arrays import Array, chance
from scrapy_biu.analysis.label.context import PAGE_TYPES, context_features
from scrapy_biu.analysis.label.features import vocabulary_features
from scrapy_biu.analysis.label.network import Model, log_odds, table
from training.descent import fit_layers
from training.examples import Example
from training.loss import line_weights
from training.vocabulary import Tally

_FIRST_WIDTHS, _SECOND_WIDTHS = [64], [64, 32]
_PARTS = 3
_TYPE_OF = {
    "article": "article",
    "forum": "thread",
    **dict.fromkeys(("documentation", "legal"), "reference"),
    **dict.fromkeys(("product", "collection", "listing"), "shop"),
}


def fit_model(examples: list[Example], seed: int = 0) -> Model:
    """Train a model. The same examples and seed give the same one."""
    random = np.random.default_rng(seed)
    examples = sorted((each for each in examples if each.is_sound), key=_site)
    tally = Tally([each for each in examples if not each.is_varied])
    lengths = [len(each.main) for each in examples]
    rows = _inputs(examples, tally)
    targets = np.concatenate([_targets(each) for each in examples], dtype=np.float32)
    weights = np.concatenate([line_weights(each) for each in examples], dtype=np.float32)
    weights = weights.repeat([1, 1, len(PAGE_TYPES)], axis=1)
    first = fit_layers(rows, targets, weights, _FIRST_WIDTHS, random)

    # The second network must learn from guesses that are no better than they will be on a new
    # site, so each comes from a network that has not seen the page's site.
    parts = np.repeat([zlib.crc32(_site(each).encode()) % _PARTS for each in examples], lengths)
    guesses = np.empty_like(targets)
    for part in np.unique(parts):
        inside = parts == part
        unaware = fit_layers(rows, targets, weights * ~inside[:, None], _FIRST_WIDTHS, random)
        guesses[inside] = log_odds(unaware, rows[inside])
    guessed = [*zip(examples, np.split(guesses, np.cumsum(lengths)[:-1]), strict=True)]
    contexts = [table(context_features(each.layout, guess)) for each, guess in guessed]
    rows = np.hstack((rows, np.ascontiguousarray(np.concatenate(contexts))))
    by_page = [line_weights(each, chance(guess[:, 0]))[:, :2] for each, guess in guessed]
    weights = np.concatenate(by_page, dtype=np.float32)
    second = fit_layers(rows, targets[:, :2], weights, _SECOND_WIDTHS, random)

    vocabulary = tally.vocabulary()
    features = (*vocabulary_features(examples[0].layout, vocabulary), *examples[0].features)
    return Model(first, second, features, vocabulary)


def save_model(model: Model, path: Path) -> None:
    """Write the file that `Model.load` reads. Half precision is enough for the vocabulary."""
    arrays = {f"first {number}": layer for number, layer in enumerate(model.first)}
    arrays |= {f"second {number}": layer for number, layer in enumerate(model.second)}
    arrays["features"] = np.array(model.features)
    arrays["vocabulary"] = np.array(model.vocabulary, np.float16)
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]


def _site(example: Example) -> str:
    return example.sample.site


def _inputs(examples: list[Example], tally: Tally) -> Array:
    """The rows of all examples, each with the vocabulary that the other sites give."""
    width = examples[0].inputs(tally.vocabulary()).shape[1]
    rows, start = np.empty((sum(len(each.main) for each in examples), width), np.float32), 0
    for site, pages in groupby(examples, _site):
        vocabulary = tally.vocabulary(without_site=site)
        for page in pages:
            rows[start : start + len(page.main)] = page.inputs(vocabulary)
            start += len(page.main)
    return rows


def _targets(example: Example) -> Array:
    is_type = [_TYPE_OF.get(example.sample.page_type) == name for name in PAGE_TYPES]
    return np.hstack((np.nan_to_num(example.targets), np.tile(is_type, (len(example.main), 1))))
