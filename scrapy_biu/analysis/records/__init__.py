"""`page.records()`: the page's main series of posts, cards or notices."""

from msgspec import to_builtins
from typing_extensions import TypedDict

from scrapy_biu.analysis.records.articles import are_incidental
from scrapy_biu.analysis.records.choice import best_series
from scrapy_biu.analysis.records.completion import completed
from scrapy_biu.analysis.records.evidence import Evidence
from scrapy_biu.analysis.records.groups import Run
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.units.paths import box_paths
from scrapy_biu.units.unit import Unit


class Record(TypedDict):
    """One post, card or notice: the path of the element that it starts with, and its units."""

    xpath: str
    units: list[Unit]


def page_records(page: Analysis, units: list[Unit]) -> list[Record]:
    """The records in document order, with copies of the units, which match the page's lines."""
    runs = _main_runs(page) if page.lines else []
    body = units[1:] if page.reading.title else units
    paths = box_paths(run.block.box for run in runs)
    # For plain data, `to_builtins` is a deep copy, and far quicker than `copy.deepcopy`.
    return [
        {"xpath": path, "units": to_builtins([body[number] for number in numbers])}
        for path, numbers in zip(paths, _own_lines(runs), strict=True)
    ]


def _main_runs(page: Analysis) -> list[Run]:
    evidence = Evidence(page)
    series = best_series(evidence)
    if series is None:
        return []
    runs = completed(series, evidence)
    return [] if are_incidental(runs, series.marked_by, evidence) else runs


def _own_lines(runs: list[Run]) -> list[list[int]]:
    """The numbers of each record's lines, without those of the replies that are nested in it."""
    found: list[list[int]] = []
    free = {number for run in runs for number in range(run.start, run.end)}
    for run in reversed(runs):
        found.append([number for number in range(run.start, run.end) if number in free])
        free.difference_update(found[-1])
    return found[::-1]
