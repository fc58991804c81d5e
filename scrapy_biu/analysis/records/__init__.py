"""`page.records()`: the page's main series of posts, cards or notices."""

from msgspec import to_builtins
from typing_extensions import TypedDict

from scrapy_biu.analysis.records.choice import main_series, own_lines
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.units.paths import box_paths
from scrapy_biu.units.unit import Unit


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
