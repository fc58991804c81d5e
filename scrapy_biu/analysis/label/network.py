"""A small neural network that gives each line its chance of being main content.

The first layer reads each line's features. Some of its outputs are then averaged over the lines
of the same box, markup, section and page, so that the second layer sees a line in its context.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.features import line_features, page_features, vocabulary_features
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.wording import Vocabulary

WEIGHTS = Path(__file__).with_name("weights.npz")
POOLED = 6  # How many outputs of the first layer are averaged, for each way of grouping lines.
_BATCH = 4096  # Only this many lines have their inputs in memory at a time.
# Lines are multiplied in blocks of this many. For larger ones, NumPy's BLAS library starts threads
# that cost more than they save.
_BLOCK = 8


class Inputs:
    """A page's features, with their `names`. Those that depend on the vocabulary come first."""

    def __init__(self, layout: Layout, vocabulary: Vocabulary) -> None:
        of_lines = vocabulary_features(layout, vocabulary) | line_features(layout)
        of_page = page_features(layout)
        self.names = (*of_lines, *of_page)
        self._of_lines = [*of_lines.values()]
        self._of_page = np.array([*of_page.values()])

    def table(self, lines: slice = slice(None)) -> Array:
        """A row for each line, with a column for each feature on a logarithmic scale."""
        columns = [values[lines] for values in self._of_lines]
        table = np.empty((len(self.names), len(columns[0])), np.float32)
        np.concatenate(columns, out=table[: len(columns)].reshape(-1))
        table[len(columns) :] = self._of_page[:, None]
        return logarithmic(table).T


def logarithmic(values: Array) -> Array:
    """Shrink large counts and sizes, and keep their signs."""
    scaled = abs(values)
    np.log1p(scaled, out=scaled)
    result: Array = np.copysign(scaled, values, out=scaled)
    return result


class Pools:
    """Averages values over groups of lines, with each line weighted by its size.

    The values have `width` columns: `POOLED` for each way of grouping the lines.
    """

    def __init__(self, layout: Layout) -> None:
        whole_page = np.zeros_like(layout.position)
        groupings = (layout.parent, layout.passage, layout.style, layout.section, whole_page)
        self.width = len(groupings) * POOLED
        groups = np.stack(groupings, axis=1).repeat(POOLED, axis=1)
        self._slots = groups * self.width + np.arange(self.width)
        shares = [layout.size / np.bincount(group, layout.size)[group] for group in groupings]
        self.shares = np.stack(shares, axis=1).astype(np.float32).repeat(POOLED, axis=1)

    def total(self, values: Array) -> Array:
        """Replace each value by the sum of its column over its line's group."""
        totals = np.bincount(self._slots.ravel(), values.ravel()).astype(np.float32)
        result: Array = totals.take(self._slots)
        return result

    def with_means(self, first: Array) -> Array:
        """The first layer's outputs, followed by the averages of the first `width` of them."""
        return np.hstack((first, self.total(first[:, : self.width] * self.shares)))


@dataclass(frozen=True)
class Network:
    """The trained model: the weights and biases of three layers, and the vocabulary."""

    first: Array
    first_bias: Array
    second: Array
    second_bias: Array
    output: Array
    output_bias: Array

    features: tuple[str, ...]  # the names of the inputs, in the order that it learnt them
    vocabulary: Vocabulary

    @property
    def weights(self) -> list[Array]:
        """The arrays that gradient descent changes."""
        return [value for value in vars(self).values() if isinstance(value, np.ndarray)]

    @classmethod
    def load(cls, path: Path) -> "Network":
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        arrays["features"] = tuple(arrays["features"].tolist())
        arrays["vocabulary"] = Vocabulary(*arrays["vocabulary"].astype(np.float32))
        return cls(**arrays)

    def save(self, path: Path) -> None:
        """Write the file that `load` reads. Half precision is enough for the vocabulary."""
        arrays = dict(vars(self))
        arrays["vocabulary"] = np.array(self.vocabulary, np.float16)
        with path.open("wb") as file:
            np.savez_compressed(file, **arrays)

    def log_odds(self, layout: Layout) -> Array:
        """For each line, the log odds that it is main, and that its page is an article."""
        inputs = Inputs(layout, self.vocabulary)
        if inputs.names != self.features:
            raise RuntimeError("The weights were trained on other features: retrain them")
        batches = (slice(at, at + _BATCH) for at in range(0, len(layout.lines), _BATCH))
        first = np.concatenate([self.first_layer(inputs.table(batch)) for batch in batches])
        return self.output_layer(self.second_layer(Pools(layout).with_means(first)))

    def first_layer(self, table: Array) -> Array:
        return _rectified(_product(table, self.first) + self.first_bias)

    def second_layer(self, with_means: Array) -> Array:
        return _rectified(_product(with_means, self.second) + self.second_bias)

    def output_layer(self, second: Array) -> Array:
        return _product(second, self.output) + self.output_bias


def chance(log_odds: Array) -> Array:
    """The logistic function, from log odds to a probability."""
    result: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return result


def _rectified(values: Array) -> Array:
    np.maximum(values, 0, out=values)
    return values


def _product(rows: Array, weights: Array) -> Array:
    """The same as `rows @ weights`, but on one thread."""
    whole = len(rows) - len(rows) % _BLOCK
    blocks = rows[:whole].reshape(-1, _BLOCK, len(weights)) @ weights
    return np.concatenate((blocks.reshape(whole, weights.shape[1]), rows[whole:] @ weights))
