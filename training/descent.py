"""Fits one network to rows of inputs, by gradient descent on a weighted cross-entropy."""

from itertools import pairwise

import numpy as np

from scrapy_biu.analysis.label.arrays import Array, chance
from scrapy_biu.analysis.label.network import Layers

_STEPS, _BATCH = 1500, 512  # More only learns the references' quirks.
_LEARNING_RATE = 0.004
_WARM_UP_STEPS = 30
_WEIGHT_DECAY = 0.15
_DROPOUT = 0.4


def fit_layers(
    rows: Array, targets: Array, weights: Array, widths: list[int], random: np.random.Generator
) -> Layers:
    """A network with hidden layers of these widths. Each target has a weight of its own."""
    # Most lines are menus that weigh next to nothing, so rows are drawn by their weight.
    of_rows = weights.max(1)
    so_far = np.cumsum(of_rows, dtype=float)
    drawn = np.searchsorted(so_far, np.linspace(0, so_far[-1], _STEPS * _BATCH + 2)[1:-1])
    batches = random.permutation(drawn).reshape(_STEPS, _BATCH)
    typical = rows[batches[:30].ravel()]
    mean, scale = typical.mean(0), 1 / (typical.std(0) + 0.05)
    # Drawing a new dropout mask at each step would take half the time, so each is cut from this.
    masks = (random.random((4 * _BATCH, len(mean))) > _DROPOUT) * (scale / (1 - _DROPOUT))

    sizes = pairwise([len(mean), *widths, targets.shape[1]])
    layers = [random.normal(0, 0.7 / a**0.5, (a + 1, b)).astype(np.float32) for a, b in sizes]
    optimizer = _AdamW(layers)
    for step, batch in enumerate(batches):
        inputs = rows.take(batch, axis=0)
        inputs -= mean
        inputs *= masks[random.integers(3 * _BATCH) :][:_BATCH]
        shares = weights[batch] / (of_rows[batch, None] * _BATCH)
        rate = _LEARNING_RATE * min((step + 1) / _WARM_UP_STEPS, 1 - step / _STEPS)
        optimizer.step(gradients(layers, inputs, targets[batch], shares), rate)
    # With the scaling folded into the first layer, the package need not know of it.
    layers[0][:-1] *= scale[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return layers


def gradients(layers: Layers, inputs: Array, targets: Array, weights: Array) -> Layers:
    """The slope of the loss for each layer, by backpropagation."""
    of_layers = [inputs]
    for layer in layers[:-1]:
        of_layers.append(np.maximum(of_layers[-1] @ layer[:-1] + layer[-1], 0))
    errors = weights * (chance(of_layers[-1] @ layers[-1][:-1] + layers[-1][-1]) - targets)
    found = []
    for layer, rows in zip(reversed(layers), reversed(of_layers), strict=True):
        found.append(np.vstack((rows.T @ errors, errors.sum(0))))
        if rows is not inputs:
            errors = errors @ layer[:-1].T * (rows > 0)
    return found[::-1]


class _AdamW:
    """The Adam optimiser with decoupled weight decay. It changes its arrays in place."""

    def __init__(self, arrays: list[Array]) -> None:
        self._state = [(array, np.zeros_like(array), np.zeros_like(array)) for array in arrays]

    def step(self, slopes: list[Array], rate: float) -> None:
        for (array, mean, square), slope in zip(self._state, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            array -= rate * (mean / (np.sqrt(square) + 1e-7) + _WEIGHT_DECAY * array)
