"""The array types, and the few operations that all features share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def running_total(values: Array) -> Array:
    """The sum of the values before each position, and last of all of them."""
    totals = np.zeros(len(values) + 1)
    np.add.accumulate(values, out=totals[1:], dtype=float)
    return totals


def ratio(part: Array, whole: Array | float) -> Array:
    return part / (whole + 1e-6)


def previous(values: Array) -> Array:
    return np.concatenate((values[:1], values[:-1]))


def following(values: Array) -> Array:
    return np.concatenate((values[1:], values[-1:]))


def last_where(condition: Array) -> Array:
    """The nearest position at or before each where the condition holds, or -1."""
    return np.maximum.accumulate(np.where(condition, np.arange(len(condition)), -1))


def next_where(condition: Array) -> Array:
    """The nearest position at or after each where the condition holds, or the length."""
    return len(condition) - 1 - last_where(condition[::-1])[::-1]


def numbered(keys: Sequence[Any]) -> Array:
    """Equal keys get equal numbers: the position of the first of them."""
    first: dict[Any, int] = {}
    return np.fromiter(map(first.setdefault, keys, range(len(keys))), np.intp, len(keys))


def paired(first: Array, second: Array) -> Array:
    """Equal pairs get equal numbers."""
    return numbered((first.astype(np.int64) << 32 | second).tolist())


def group_total(groups: Array, values: Array) -> Array:
    """For each value, the sum over its group."""
    return np.bincount(groups, values)[groups]
