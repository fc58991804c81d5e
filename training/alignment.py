"""Works out which lines of a page a reference text was taken from."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from scrapy_biu.analysis.label.arrays import Array

_SEED = 3  # words that must agree to start a match
_MAX_REPEATS = 50  # of a seed in the reference; more only costs time
_NEAR = 40  # words

Match = tuple[int, int, int]  # its length, its start in the page, its start in the reference


def matched_shares(lines: list[list[str]], reference: list[str]) -> Array:
    """The share of each line's words that the reference took.

    The longest common runs go first and each word of the reference is used once, so a line
    that the page repeats counts only where it stands among the right neighbours.
    """
    page = [word for line in lines for word in line]
    source = np.full(len(page), -1)  # where in the reference each word of the page went
    used = np.zeros(len(reference), bool)
    for length, at, origin in sorted(_runs(page, reference), key=lambda run: -run[0]):
        free = np.flatnonzero((source[at : at + length] < 0) & ~used[origin : origin + length])
        if len(free) >= _SEED:
            source[at + free] = origin + free
            used[origin + free] = True

    ends = np.cumsum([len(line) for line in lines])
    shares = np.zeros(len(lines))
    for number, (line, end) in enumerate(zip(lines, ends, strict=True)):
        start = end - len(line)
        if line and (source[start:end] < 0).all():
            _match_short_line(line, start, source, reference, used)
        if line:
            shares[number] = np.mean(source[start:end] >= 0)
    return shares


def _runs(page: list[str], reference: list[str]) -> Iterator[Match]:
    seeds = defaultdict(list)
    for origin in range(len(reference) - _SEED + 1):
        seeds[tuple(reference[origin : origin + _SEED])].append(origin)
    for at in range(len(page) - _SEED + 1):
        for origin in seeds.get(tuple(page[at : at + _SEED]), [])[:_MAX_REPEATS]:
            if at and origin and page[at - 1] == reference[origin - 1]:
                continue
            length, most = _SEED, min(len(page) - at, len(reference) - origin)
            while length < most and page[at + length] == reference[origin + length]:
                length += 1
            yield length, at, origin


def _match_short_line(
    line: list[str], start: int, source: Array, reference: list[str], used: Array
) -> None:
    """A line too short for a seed counts if it is unused close to where its neighbours went."""
    nearby = source[max(start - _NEAR, 0) : start + len(line) + _NEAR]
    if len(line) >= _SEED or nearby.max() < 0:
        return
    middle = int(np.median(nearby[nearby >= 0]))
    for origin in range(max(middle - 2 * _NEAR, 0), min(middle + 2 * _NEAR, len(reference))):
        span = slice(origin, origin + len(line))
        if reference[span] == line and not used[span].any():
            source[start : start + len(line)] = range(span.start, span.stop)
            used[span] = True
            return
