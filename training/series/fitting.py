"""Gradient descent on a network with one hidden layer."""

from collections import Counter

import numpy as np

from training.series.examples import Example

HIDDEN, STEPS, DECAY, NOISE = 32, 1000, 2e-4, 0.25
# The share of the loss that each kind of page has. Whoever asks for records expects a list.
SHARES = {"posts": 1, "entries": 1, "forum": 1, "listing": 1, "collection": 1, "made up": 8}
SHARES |= {"article": 2, "documentation": 0.5, "product": 0.5}


def fit(examples: list[Example], seed: int = 1) -> dict:
    """The network as `scrapy_biu.analysis.records` reads it.

    Each page's candidates compete with one another and with "none", whose score is zero.
    """
    names = list(examples[0].features[0])
    rows = np.array([[each[n] for n in names] for e in examples for each in e.features], "f")
    mean, spread = rows.mean(0), np.maximum(rows.std(0), 0.3)
    rows = (rows - mean) / spread
    page = np.repeat(np.arange(len(examples)), [len(e.features) for e in examples])
    right = np.concatenate([e.right for e in examples])
    has_none = np.bincount(page, right) == 0
    counts = Counter(e.kind for e in examples)
    shares = np.array([SHARES[e.kind] / counts[e.kind] for e in examples]) / sum(SHARES.values())

    random = np.random.default_rng(seed)
    first, first_bias = (
        random.normal(0, 0.1, (len(names), HIDDEN)).astype("f"),
        np.zeros(HIDDEN, "f"),
    )
    output, output_bias = random.normal(0, 0.1, HIDDEN).astype("f"), np.zeros(1, "f")
    weights = [first, first_bias, output, output_bias]
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in weights]
    # Noise on the inputs keeps the network from leaning on any one of them.
    noise = NOISE * random.standard_normal((2 * len(rows), len(names)), "f")
    for step in range(STEPS):
        inputs = rows + noise[random.integers(len(rows)) :][: len(rows)]
        hidden = np.maximum(inputs @ first + first_bias, 0)
        odds = np.exp(np.clip(hidden @ output + output_bias, -30, 30))
        of_all, of_right = 1 + np.bincount(page, odds), has_none + np.bincount(page, odds * right)
        error = (shares[page] * odds * (1 / of_all[page] - right / of_right[page])).astype("f")
        back = np.outer(error, output) * (hidden > 0)
        gradients = [inputs.T @ back + DECAY * first, back.sum(0)]
        gradients += [error @ hidden + DECAY * output, error.sum(keepdims=True)]
        for weight, gradient, (speed, scale) in zip(weights, gradients, moments, strict=True):
            speed += 0.1 * (gradient - speed)  # Adam
            scale += 0.01 * (gradient**2 - scale)
            weight -= 0.02 * (1 - step / STEPS) * speed / (np.sqrt(scale) + 1e-8)

    first = first / spread[:, None]
    layer = np.vstack([first_bias - mean @ first, first]).T.astype(float)
    is_used = abs(output) > 0.01
    return {
        "features": names,
        "hidden": layer[is_used].round(3).tolist(),
        "output": np.append(output_bias, output[is_used]).astype(float).round(3).tolist(),
    }
