"""`page.records()`: the page's main series of posts, cards or notices."""

from msgspec import to_builtins
from typing_extensions import TypedDict

from scrapy_biu.analysis.series.articles import is_article
from scrapy_biu.analysis.series.blocks import Run
from scrapy_biu.analysis.series.choice import best_series
from scrapy_biu.analysis.series.completion import completed
from scrapy_biu.analysis.series.evidence import Evidence
from scrapy_biu.model import Reading
from scrapy_biu.units.paths import box_paths
from scrapy_biu.units.unit import Unit


class Record(TypedDict):
    """One post, card or notice: the path of the element that it starts with, and its units."""

    xpath: str
    units: list[Unit]


def page_records(reading: Reading, units: list[Unit]) -> list[Record]:
    """The records in document order, with copies of the units, which match `reading.all_lines`."""
    if not reading.lines:
        return []
    runs = _main_runs(reading)
    body = units[1:] if reading.title else units
    paths = box_paths(run.block.box for run in runs)
    # For plain data, `to_builtins` is a deep copy, and far quicker than `copy.deepcopy`.
    return [
        {"xpath": path, "units": to_builtins([body[number] for number in numbers])}
        for path, numbers in zip(paths, _own_lines(runs), strict=True)
    ]


def _main_runs(reading: Reading) -> list[Run]:
    evidence = Evidence(reading)
    series = best_series(evidence)
    runs = completed(series, evidence) if series else []
    if series and is_article(runs, series.marked_by, evidence):
        runs = []
    # Parents and children refer to each other, and would keep the page alive until a collection.
    for block in evidence.blocks:
        block.children.clear()
    return runs


def _own_lines(runs: list[Run]) -> list[list[int]]:
    """The numbers of each record's lines, without those of the replies that are nested in it."""
    found: list[list[int]] = []
    free = {number for run in runs for number in range(run.start, run.end)}
    for run in reversed(runs):
        found.append([number for number in range(run.start, run.end) if number in free])
        free.difference_update(found[-1])
    return found[::-1]
