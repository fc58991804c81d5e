"""Which group of similar blocks is the page's main series, if any is.

A small neural network scores each candidate, and the best wins if it scores above zero. So one
model both ranks the series and tells a list from an article. `training/series` fits it.
"""

import json
from functools import cache
from heapq import nlargest
from math import log1p
from operator import mul
from pathlib import Path
from typing import Any

from scrapy_biu.analysis.records.candidates import candidate
from scrapy_biu.analysis.records.completion import completed
from scrapy_biu.analysis.records.evidence import Evidence
from scrapy_biu.analysis.records.features import page_features, series_features, weight
from scrapy_biu.analysis.records.groups import Run, groups
from scrapy_biu.analysis.records.lone_card import lone_card
from scrapy_biu.analysis.shared import Analysis

WEIGHTS = Path(__file__).with_name("weights.json")
_MOST_CANDIDATES = 16
_SHORTEST_NOTICE = 30  # bytes


def main_series(page: Analysis) -> list[Run]:
    """The page's records in document order. An article has none."""
    if not page.lines:
        return []
    evidence = Evidence(page)
    found = [each for each in shortlist(evidence) if not evidence.is_beside_content(each[0])]
    scored = [(max(_score(each), _is_all_there_is(each)), runs) for runs, each in found]
    score, runs = max(scored, key=lambda each: each[0], default=(0, []))
    return completed(runs, evidence) if score > 0 else lone_card(evidence)


def own_lines(runs: list[Run]) -> list[list[int]]:
    """The numbers of each record's lines, without those of the replies that are nested in it."""
    found: list[list[int]] = []
    free = {number for run in runs for number in range(run.start, run.end)}
    for run in reversed(runs):
        found.append([number for number in range(run.start, run.end) if number in free])
        free.difference_update(found[-1])
    return found[::-1]


def shortlist(evidence: Evidence) -> list[tuple[list[Run], dict[str, float]]]:
    """The heaviest series, each with its features."""
    found: dict[tuple[Run, ...], float] = {}
    seen: set[Run] = set()
    for group in groups(evidence.blocks):
        # The prices of a grid lead to its cards again, less those that are sold out.
        if not seen.issuperset(runs := candidate(group, evidence)):
            found[tuple(runs)] = weight(runs, evidence)
            seen.update(runs)
    heaviest = nlargest(_MOST_CANDIDATES, found, key=found.__getitem__)
    of_page = page_features(evidence.page) if heaviest else {}
    return [
        (list(runs), of_page | series_features(runs, evidence, found[runs] / found[heaviest[0]]))
        for runs in heaviest
    ]


def _score(features: dict[str, float]) -> float:
    """The log odds of a series against there being none."""
    network = _network()
    inputs = [features[name] for name in network["features"]]
    hidden = (max(0, bias + sum(map(mul, row, inputs))) for bias, *row in network["hidden"])
    bias, *row = network["output"]
    return float(bias + sum(map(mul, row, hidden)))


def _is_all_there_is(features: dict[str, float]) -> bool:
    """Whether linked titles fill the page. The network has seen too few pages so bare."""
    is_short = features["size"] < log1p(_SHORTEST_NOTICE) and not features["with prices"]
    against = ("in a margin", "prose", "prose before", "product page", "og product")
    fills_page = features["of the page"] > 0.5 and features["with titles"] == 1
    return (
        fills_page and features["titles"] < 1 and not (is_short or any(map(features.get, against)))
    )


@cache
def _network() -> Any:
    return json.loads(WEIGHTS.read_bytes())
