"""`page.records()`: the page's main series of posts, cards or notices, if it has one.

A small neural network scores each candidate, and the best wins if it scores above zero. So one
model both ranks the series and tells a list from an article. `training/series` fits it.
"""

import json
import re
from heapq import nlargest
from math import log1p
from operator import mul
from pathlib import Path

from msgspec import to_builtins
from typing_extensions import TypedDict

from scrapy_biu.analysis.blocks import ancestors, is_within
from scrapy_biu.analysis.margins import LARGEST_CARD
from scrapy_biu.analysis.records.candidates import candidates
from scrapy_biu.analysis.records.completion import completed
from scrapy_biu.analysis.records.evidence import Evidence, Run
from scrapy_biu.analysis.records.features import page_features, series_features, weight
from scrapy_biu.analysis.shared import Analysis, once_per_page
from scrapy_biu.units.paths import box_paths
from scrapy_biu.units.unit import Unit

WEIGHTS = Path(__file__).with_name("weights.json")

_NETWORK = json.loads(WEIGHTS.read_bytes())
_MOST_CANDIDATES = 16
_SHORTEST_NOTICE = 30  # bytes
_LINES_TO_THE_PAGER = 4  # such as "13 results" and "Previous"
_COUNTS_ON = re.compile(r"\b1(?:\W+2\b|\W*(?:…|\.\.\.))")  # "1 | 2" or "1 … 8"
_LANDMARKS = {"nav", "aside", "footer", "navigation", "complementary", "contentinfo"}


class Record(TypedDict):
    """One post, card or notice: the path of the element that it starts with, and its units."""

    xpath: str
    units: list[Unit]


def page_records(page: Analysis, units: list[Unit]) -> list[Record]:
    """The records in document order, with copies of the units, which match the page's lines."""
    runs = main_series(page)
    body = units[1:] if page.reading.title else units
    paths = box_paths(run.block.box for run in runs)
    # For plain data, `to_builtins` is a deep copy, and far quicker than `copy.deepcopy`.
    return [
        {"xpath": path, "units": to_builtins([body[number] for number in numbers])}
        for path, numbers in zip(paths, own_lines(runs), strict=True)
    ]


@once_per_page
def main_series(page: Analysis) -> list[Run]:
    """The page's records in document order. An article has none."""
    if not page.lines:
        return []
    evidence = Evidence(page)
    found = [each for each in shortlist(evidence) if not _is_beside_content(each[0], evidence)]
    scored = [(max(_score(each), _is_all_there_is(each)), runs) for runs, each in found]
    score, runs = max(scored, key=lambda each: each[0], default=(0, []))
    return completed(runs, evidence) if score > 0 else _lone_card(evidence)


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
    weighed = ((weight(runs, evidence), runs) for runs in candidates(evidence))
    heaviest = nlargest(_MOST_CANDIDATES, weighed, key=lambda each: each[0])
    of_page = page_features(evidence.page) if heaviest else {}
    return [
        (runs, of_page | series_features(runs, evidence, size / heaviest[0][0]))
        for size, runs in heaviest
    ]


def _is_beside_content(runs: list[Run], evidence: Evidence) -> bool:
    """Whether a series is in a sidebar, a footer or a menu, on a page that has more to it."""
    around = ancestors([runs[0].block]) & ancestors([runs[-1].block]) & evidence.in_margin
    names = {name for block in around for name in (block.box.tag, block.box.element.attr("role"))}
    # A class such as "content-sidebar-wrap" or "margin-bottom" proves nothing by itself.
    is_beside = names & _LANDMARKS or (around and evidence.margins.is_outside_main(runs[0].start))
    below = evidence.owners[evidence.headline + 1 :]
    return bool(is_beside) and not evidence.in_margin.issuperset(below)


def _score(features: dict[str, float]) -> float:
    """The log odds of a series against there being none."""
    inputs = [features[name] for name in _NETWORK["features"]]
    hidden = (max(0, bias + sum(map(mul, row, inputs))) for bias, *row in _NETWORK["hidden"])
    bias, *row = _NETWORK["output"]
    return float(bias + sum(map(mul, row, hidden)))


def _is_all_there_is(features: dict[str, float]) -> bool:
    """Whether linked titles fill the page. The network has seen too few pages so bare."""
    is_short = features["size"] < log1p(_SHORTEST_NOTICE) and not features["with prices"]
    against = ("in a margin", "prose", "prose before", "product page", "og product")
    fills_page = features["of the page"] > 0.5 and features["with titles"] == 1
    return (
        fills_page and features["titles"] < 1 and not (is_short or any(map(features.get, against)))
    )


def _lone_card(evidence: Evidence) -> list[Run]:
    """The card with all the prices between the headline and a pager that leads back.

    The last page of a shop's list may have just one, which no repetition gives away.
    """
    top, pager = evidence.headline + 1, _link_to_first_page(evidence)
    prices = evidence.counts["prices"]
    around = [
        block
        for block in evidence.blocks
        if top <= block.start < block.end <= min(pager, block.start + LARGEST_CARD)
        and block not in evidence.in_margin
        and prices.of(block) == prices(top, pager) > 0
        and all(evidence.counts[name].of(block) for name in ("titles", "images"))
    ]
    if not around or pager - around[0].end > _LINES_TO_THE_PAGER:
        return []
    card = next((each for each in around if each.box.tag in ("li", "article")), around[-1])
    return [Run.of(card)]


def _link_to_first_page(evidence: Evidence) -> int:
    """The last line with a link "1", if a name or the numbers after it show a pager. Else 0."""
    lines = evidence.page.lines
    for number, line in reversed(list(enumerate(lines))):
        if any(line.text[start:end] == "1" for _, start, end in line.links):
            counts_on = _COUNTS_ON.search(
                " ".join(each.text for each in lines[number : number + 2])
            )
            return number if counts_on or is_within(evidence.owners[number], "pager") else 0
    return 0
