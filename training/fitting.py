"""Fits the network by gradient descent, a few pages at a step."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.features import vocabulary_features
from scrapy_biu.analysis.label.network import Network, chance, logarithmic
from scrapy_biu.analysis.label.wording import Vocabulary
from training.examples import Example
from training.vocabulary import Tally

_FIRST_WIDTH, _SECOND_WIDTH = 96, 32
_EPOCHS = 7  # more only learns the references' quirks
_PAGES_A_STEP = 6
_LEARNING_RATE = 0.003
_WARM_UP_STEPS = 30
_WEIGHT_DECAY = 0.3
_DROPOUT = 0.3
_MAX_LINE_WEIGHT = 0.3
_CHINESE_WEIGHT = 2
_PAGE_TYPE_WEIGHT = 0.2


def fit_network(examples: list[Example], seed: int = 0) -> Network:
    """Train a network. The same examples and seed give the same one."""
    random = np.random.default_rng(seed)
    tally = Tally(examples)
    tables = _tables(examples, tally)
    typical = np.concatenate([table[::5] for table in tables])
    mean, scale = typical.mean(0), 1 / (typical.std(0) + 0.05)
    for table in tables:
        table -= mean
        table *= scale / (1 - _DROPOUT)
    network = _untrained(examples[0], tally.vocabulary(), random)
    optimizer = _AdamW(network.weights)
    steps = [
        step
        for _ in range(_EPOCHS)
        for step in np.array_split(
            random.permutation(len(examples)), len(examples) // _PAGES_A_STEP
        )
    ]
    # Drawing a new dropout mask at each step would take half the time, so each is cut from this.
    masks = random.random(2 * max(table.size for table in tables)) > _DROPOUT
    for number, step in enumerate(steps):
        of_pages = []
        for index in step:
            table, start = tables[index], random.integers(len(masks) // 2)
            kept = masks[start : start + table.size].reshape(table.shape)
            of_pages.append(_gradients(network, examples[index], table * kept))
        rate = _LEARNING_RATE * min((number + 1) / _WARM_UP_STEPS, 1 - number / len(steps))
        optimizer.step([sum(parts) for parts in zip(*of_pages, strict=True)], rate)
    # With the scaling folded into the first layer, the package need not know of it.
    first = network.first * scale[:, None]
    return replace(network, first=first, first_bias=network.first_bias - mean @ first)


def _tables(examples: list[Example], tally: Tally) -> list[Array]:
    """Each example's inputs, with the vocabulary that the other sites give."""
    tables = [example.table.copy() for example in examples]
    by_site = defaultdict(list)
    for example, table in zip(examples, tables, strict=True):
        by_site[example.sample.site].append((example, table))
    for site, pages in by_site.items():
        vocabulary = tally.vocabulary(without_site=site)
        for example, table in pages:
            columns = [*vocabulary_features(example.layout, vocabulary).values()]
            table[:, : len(columns)] = logarithmic(np.stack(columns, axis=1))
    return tables


def _untrained(example: Example, vocabulary: Vocabulary, random: np.random.Generator) -> Network:
    """A network with random weights, of the shape that an example needs."""
    arrays = []
    for inputs, outputs in (
        (len(example.features), _FIRST_WIDTH),
        (_FIRST_WIDTH + example.pools.width, _SECOND_WIDTH),
        (_SECOND_WIDTH, 2),
    ):
        arrays += [random.normal(0, 0.7 / inputs**0.5, (inputs, outputs)), np.zeros(outputs)]
    return Network(*(array.astype(np.float32) for array in arrays), example.features, vocabulary)


def _gradients(network: Network, example: Example, table: Array) -> list[Array]:
    """The gradients of the page's loss by backpropagation, in the order of `network.weights`."""
    pools = example.pools
    first = network.first_layer(table)
    with_means = pools.with_means(first)
    second = network.second_layer(with_means)
    at_output = _errors(example, network.output_layer(second))
    at_second = at_output @ network.output.T * (second > 0)
    at_first, at_means = np.hsplit(at_second @ network.second.T, [first.shape[1]])
    at_first[:, : pools.width] += pools.total(at_means) * pools.shares
    at_first *= first > 0
    layers = ((table, at_first), (with_means, at_second), (second, at_output))
    return [part for inputs, error in layers for part in (inputs.T @ error, error.sum(0))]


def _errors(example: Example, log_odds: Array) -> Array:
    """The slope of a cross-entropy loss in which a line weighs as it does in the page's F1."""
    main, article = chance(log_odds).T
    weight = 2 * example.words / (example.reference_words + main @ example.words + 50)
    # Many references stop short of the text's end, so the worst pages count for less.
    page_f1 = weight @ (main * example.target)
    weight = np.minimum(weight, _MAX_LINE_WEIGHT) * (page_f1 + 0.1)
    if example.sample.corpus in ("chinese", "magic-html Chinese", "magic-html other"):
        weight *= _CHINESE_WEIGHT
    type_miss = article - (example.sample.page_type == "article")
    errors = (weight * (main - example.target), weight * main * type_miss * _PAGE_TYPE_WEIGHT)
    return np.stack(errors, axis=1).astype(np.float32)


class _AdamW:
    """The Adam optimiser with decoupled weight decay. It changes its arrays in place."""

    def __init__(self, arrays: list[Array]) -> None:
        self._state = [(array, np.zeros_like(array), np.zeros_like(array)) for array in arrays]

    def step(self, gradients: list[Array], rate: float) -> None:
        for (array, mean, square), gradient in zip(self._state, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            array -= rate * (mean / (np.sqrt(square) + 1e-6) + _WEIGHT_DECAY * array)
