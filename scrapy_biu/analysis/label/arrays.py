"""The array type, and the few operations that all features share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def running_total(values: Array) -> Array:
    """The sum of the values before each position. One more entry holds the sum of them all."""
    totals = np.zeros(len(values) + 1)
    np.add.accumulate(values, out=totals[1:], dtype=float)
    return totals


def ratio(part: Array, whole: Array | float) -> Array:
    """A quotient that is zero where both sides are."""
    return part / (whole + 1e-6)


def previous(values: Array) -> Array:
    """The value before each. The first has none, and keeps its own."""
    return np.concatenate((values[:1], values[:-1]))


def following(values: Array) -> Array:
    """The value after each. The last has none, and keeps its own."""
    return np.concatenate((values[1:], values[-1:]))


def last_where(condition: Array) -> Array:
    """The nearest position at or before each where the condition holds, or -1."""
    return np.maximum.accumulate(np.where(condition, np.arange(len(condition)), -1))


def next_where(condition: Array) -> Array:
    """The nearest position at or after each where the condition holds, or the length."""
    return len(condition) - 1 - last_where(condition[::-1])[::-1]


def numbered(keys: Sequence[Any]) -> Array:
    """Replace each key by the position where it first occurs, so equal keys get equal numbers."""
    first: dict[Any, int] = {}
    return np.fromiter(map(first.setdefault, keys, range(len(keys))), np.intp, len(keys))


def paired(first: Array, second: Array) -> Array:
    """Number the pairs of values that two arrays form, as `numbered` does."""
    return numbered((first.astype(np.int64) << 32 | second).tolist())


def group_total(groups: Array, values: Array) -> Array:
    """For each value, the sum over its group."""
    return np.bincount(groups, values)[groups]


def chance(log_odds: Array) -> Array:
    """The logistic function, from log odds to a probability."""
    result: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return result
