"""A small neural network that gives each line its chance of being main content.

The first layer reads each line's features. Some of its outputs are then averaged over the lines
of the same box, markup, section and page, so that the second layer sees a line in its context.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.features import line_features, page_features
from scrapy_biu.analysis.label.layout import Layout

WEIGHTS = Path(__file__).with_name("weights.npz")
POOLED = 6  # outputs of the first layer that are averaged, for each way of grouping lines
_BATCH = 4096  # lines whose inputs are in memory at a time
_BLOCK = 8  # lines to a matrix product. For more, BLAS wakes threads that cost more than they save


class Inputs:
    """A page's features, on a logarithmic scale."""

    def __init__(self, layout: Layout) -> None:
        of_lines, of_page = line_features(layout), page_features(layout)
        self.names = (*of_lines, *of_page)
        self._of_lines = [*of_lines.values()]
        self._of_page = np.array([*of_page.values()])

    def table(self, lines: slice = slice(None)) -> Array:
        """A row for each line."""
        columns = [values[lines] for values in self._of_lines]
        table = np.empty((len(self.names), len(columns[0])), np.float32)
        table[: len(columns)] = columns
        table[len(columns) :] = self._of_page[:, None]
        scaled = abs(table)
        np.log1p(scaled, out=scaled)
        result: Array = np.copysign(scaled, table, out=scaled).T
        return result


class Pools:
    """Averages over the lines of each group, weighted by their size."""

    def __init__(self, layout: Layout) -> None:
        whole_page = np.zeros_like(layout.position)
        groupings = (layout.parent, layout.passage, layout.style, layout.section, whole_page)
        self.width = len(groupings) * POOLED
        groups = np.stack(groupings, axis=1).repeat(POOLED, axis=1)
        self._slots = groups * self.width + np.arange(self.width)
        shares = [layout.size / np.bincount(group, layout.size)[group] for group in groupings]
        self.shares = np.stack(shares, axis=1).astype(np.float32).repeat(POOLED, axis=1)

    def total(self, values: Array) -> Array:
        totals = np.bincount(self._slots.ravel(), values.ravel()).astype(np.float32)
        result: Array = totals.take(self._slots)
        return result

    def with_means(self, first: Array) -> Array:
        return np.hstack((first, self.total(first[:, : self.width] * self.shares)))


@dataclass(frozen=True)
class Network:
    first: Array
    first_bias: Array
    second: Array
    second_bias: Array
    output: Array  # gives two log odds: that the line is main, and that its page is an article
    output_bias: Array

    features: tuple[str, ...]  # the names of the inputs, in the order that it learnt them

    @property
    def weights(self) -> list[Array]:
        """The arrays that training changes."""
        return [value for value in vars(self).values() if isinstance(value, np.ndarray)]

    @classmethod
    def load(cls, path: Path) -> "Network":
        with np.load(path, allow_pickle=False) as arrays:
            return cls(**{**arrays, "features": tuple(arrays["features"].tolist())})

    def log_odds(self, layout: Layout) -> Array:
        """For each line, the log odds that it is main, and that its page is an article."""
        inputs = Inputs(layout)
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
    result: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return result


def _rectified(values: Array) -> Array:
    np.maximum(values, 0, out=values)
    return values


def _product(rows: Array, weights: Array) -> Array:
    whole = len(rows) - len(rows) % _BLOCK
    blocks = rows[:whole].reshape(-1, _BLOCK, len(weights)) @ weights
    return np.concatenate((blocks.reshape(whole, weights.shape[1]), rows[whole:] @ weights))
