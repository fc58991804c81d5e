"""Two small neural networks that give each line its chances of being main content.

The first guesses from a line's features alone. The second also sees what the first made of the
lines and boxes around it, so that a short or odd line can go with its surroundings.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scrapy_biu.analysis.label.arrays import Array, chance
from scrapy_biu.analysis.label.context import context_features, page_types
from scrapy_biu.analysis.label.features import Features, line_features, vocabulary_features
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.wording import Vocabulary

WEIGHTS = Path(__file__).with_name("weights.npz")
# Lines are multiplied in blocks of this many. For larger ones, NumPy's BLAS library starts threads
# that cost more than they save.
_BLOCK = 8

Layers = list[Array]  # the weights of each layer, with its biases as their last row


class Chances(NamedTuple):
    """What the networks make of a page."""

    main: Array  # for each line, the chance that it is in the body of the text
    document: Array  # and that it is in the whole document
    page_type: dict[str, float]  # the chance of each of `context.PAGE_TYPES`


@dataclass(frozen=True)
class Model:
    """Both networks, and the vocabulary.

    Each gives a line's log odds of being main and in the document. The first goes on with those
    of each type of page.
    """

    first: Layers
    second: Layers
    features: tuple[str, ...]  # the names of the inputs, in the order that it learnt them
    vocabulary: Vocabulary

    @classmethod
    def load(cls, path: Path) -> "Model":
        with np.load(path, allow_pickle=False) as file:
            first, second = (
                [file[key] for key in sorted(file) if key.startswith(network)]
                for network in ("first", "second")
            )
            vocabulary = Vocabulary(*file["vocabulary"].astype(np.float32))
            return cls(first, second, tuple(file["features"].tolist()), vocabulary)

    def chances(self, layout: Layout) -> Chances:
        features = vocabulary_features(layout, self.vocabulary) | line_features(layout)
        if tuple(features) != self.features:
            raise RuntimeError("The weights were trained on other features: retrain them")
        inputs = table(features)
        del features  # On a long page, they take twice the memory of the table.
        return self.chances_from(layout, inputs)

    def chances_from(self, layout: Layout, inputs: Array) -> Chances:
        """The same as `chances`, given the table of the page's features."""
        guess = log_odds(self.first, inputs)
        inputs = np.hstack((inputs, table(context_features(layout, guess))))
        main, document = chance(log_odds(self.second, inputs)).T
        return Chances(main, document, page_types(layout, guess))


def table(features: Features) -> Array:
    """A row for each line, with a column for each feature on a logarithmic scale."""
    values = np.concatenate([*features.values()], dtype=np.float32).reshape(len(features), -1)
    scaled = abs(values)
    scaled += 1
    np.log(scaled, out=scaled)  # On most processors, `log1p` takes five times as long.
    result: Array = np.copysign(scaled, values, out=scaled).T
    return result


def log_odds(layers: Layers, rows: Array) -> Array:
    """A network's outputs for each row of inputs."""
    for layer in layers[:-1]:
        rows = np.maximum(_product(rows, layer[:-1]) + layer[-1], 0)
    result: Array = _product(rows, layers[-1][:-1]) + layers[-1][-1]
    return result


def _product(rows: Array, weights: Array) -> Array:
    """The same as `rows @ weights`, but on one thread."""
    whole = len(rows) - len(rows) % _BLOCK
    blocks = rows[:whole].reshape(-1, _BLOCK, len(weights)) @ weights
    return np.concatenate((blocks.reshape(whole, weights.shape[1]), rows[whole:] @ weights))
