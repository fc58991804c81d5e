"""Which group of similar blocks is the page's main series, if any is. Sizes are in bytes."""

from itertools import pairwise
from statistics import fmean, median

from scrapy_biu.analysis.blocks import Block
from scrapy_biu.analysis.records.candidates import Series, candidate
from scrapy_biu.analysis.records.evidence import Evidence
from scrapy_biu.analysis.records.groups import Run, groups, likeness

_LONGEST_CARD = 1000
_SHORTEST_BARE_TITLE = 30
_SHORTEST_DESCRIPTION = 15
_MOST_TITLES_IN_A_CARD = 3
_INTRODUCTION = 800  # this much prose before a series halves its score
_LONG_POST = 1500
_SAME_TEMPLATE = 0.5
_FEWEST_RECORDS = 0.6  # the share of a series' blocks that must look like records


def best_series(evidence: Evidence) -> Series | None:
    """The series that scores highest."""
    best, best_score = None, 0.0
    for group in groups(evidence.blocks):
        series = candidate(group, evidence)
        if series and (found := _score(series, evidence)) > best_score:
            best, best_score = series, found
    return best


def _score(series: Series, evidence: Evidence) -> float:
    """More text, in more records that are more like each other, scores higher."""
    runs = series.runs
    if _is_layout(series, evidence):
        return 0.0
    share = fmean(_could_be_record(run, series, evidence) for run in runs)
    if share < _FEWEST_RECORDS:
        return 0.0
    weight = sum(_weight(run, evidence) for run in runs)
    regularity = fmean(likeness(a.block.shape, b.block.shape) for a, b in pairwise(runs))
    return weight * share * series.strength * regularity * _prominence(runs, evidence)


def _is_layout(series: Series, evidence: Evidence) -> bool:
    """Whether these are the parts of a page or an article, which merely look alike."""
    sizes = [evidence.size(run.start, run.end) for run in series.runs]
    if series.marked_by != "byline":
        return len(sizes) < 3 or median(sizes) > _LONGEST_CARD or max(sizes) > 0.6 * sum(sizes)
    # One block that dwarfs the others is an article beside its side bar. A long post can too, so
    # the blocks still count if all have the same byline, a class, and a similar structure.
    is_lopsided = max(sizes) > max(0.7 * sum(sizes), _LONG_POST)
    first, last = series.runs[0].block, series.runs[-1].block
    is_columns = len(sizes) == 2 and likeness(first.shape, last.shape) < _SAME_TEMPLATE
    return is_lopsided and (series.strength < 1 or is_columns or not _is_named(first))


def _is_named(block: Block) -> bool:
    """Whether a block or one of its children has a class."""
    return any(part.markup.name for part in [block, *block.children])


def _could_be_record(run: Run, series: Series, evidence: Evidence) -> bool:
    _, start, end = run
    size, titles = evidence.size(start, end), evidence.titles(start, end)
    if series.marked_by != "title":
        return end - start > 1 or size > evidence.plain(start, end)  # more than a bare date
    if end - start == 1:  # a menu's entries are shorter than a notice's title
        return size >= _SHORTEST_BARE_TITLE and len(series.runs) > 4
    if titles > _MOST_TITLES_IN_A_CARD:  # a column of a menu
        return False
    is_described = evidence.plain(start, end) >= _SHORTEST_DESCRIPTION
    return is_described or size >= _SHORTEST_BARE_TITLE * (titles + 1)


def _weight(run: Run, evidence: Evidence) -> float:
    """The size of a record, in which links count half, and each further byte counts less.

    So the cards of a grid together outweigh the rows that hold them.
    """
    size = (evidence.size(run.start, run.end) + evidence.plain(run.start, run.end)) / 2
    return float(size**0.7)


def _prominence(runs: list[Run], evidence: Evidence) -> float:
    """The main series begins soon after the headline."""
    if runs[-1].end <= evidence.headline:
        return 0.2
    before = evidence.prose(min(evidence.headline, runs[0].start), runs[0].start)
    return 1 / (1 + before / _INTRODUCTION)
