"""`page.pairs()`: the labelled values of a page, from its terms, tables and lines."""

from itertools import chain

from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.analysis.pairs.keys import Found
from scrapy_biu.analysis.pairs.lines import from_lines
from scrapy_biu.analysis.pairs.structures import from_table, from_terms
from scrapy_biu.model import Line, Reading
from scrapy_biu.units.grids import Grid
from scrapy_biu.units.paths import box_paths

# Paths and shared values are repeated from pair to pair, so the output has a limit of its own.
MAX_CHARACTERS = 50_000_000


class Pair(TypedDict):
    """A label, its value, and the path of the element that holds the value."""

    label: str
    value: str
    xpath: str


def page_pairs(reading: Reading, grids: list[Grid]) -> list[Pair]:
    """The pairs in document order."""
    budget = limits.Budget(MAX_CHARACTERS, "characters in its pairs")
    found: list[Found] = []
    taken: set[Line] = set()
    # The sources are generators, so `taken` is complete by the time that the lines are read.
    for pair in chain(from_terms(reading), *map(from_table, grids), from_lines(reading, taken)):
        taken.update(pair.lines)
        if pair.label and pair.value:
            budget.spend(len(pair.label) + len(pair.value))
            found.append(pair)
    order = {line: number for number, line in enumerate(reading.lines)}
    found.sort(key=lambda pair: order[pair.lines[0]])
    paths = box_paths(pair.box for pair in found)
    budget.spend(sum(map(len, paths)))
    return [
        {"label": pair.label, "value": pair.value, "xpath": path}
        for pair, path in zip(found, paths, strict=True)
    ]
