"""Telling a page of records from an article that has some beside it. Sizes are in bytes."""

from statistics import median

from scrapy_biu.analysis.series.blocks import Run, ancestors
from scrapy_biu.analysis.series.evidence import Evidence, FieldType, is_in_thread, names

# How much prose may come between the headline and the last record.
_BEFORE_A_GRID = 2500
_BEFORE_REPLIES = 5000
_BEFORE_A_LIST = 700
_BEFORE_SECTIONS_OR_COMMENTS = 250

_FEWEST_IN_A_GRID = 6
_SMALLEST_GRID = 400
_LONGEST_SUMMARY = 300


def is_article(runs: list[Run], marked_by: FieldType, evidence: Evidence) -> bool:
    """Whether the records are only the sections, comments or teasers of a page of prose."""
    size = sum(evidence.size(run.start, run.end) for run in runs)
    prose = [evidence.prose(run.start, run.end) for run in runs]
    start, end = runs[0].start, max(run.end for run in runs)
    before = evidence.prose(min(evidence.headline, start), end) - sum(prose)
    after = evidence.prose(end)

    if marked_by != "byline" and median(prose) > _LONGEST_SUMMARY:  # as in "The ten best teas"
        return before > _BEFORE_SECTIONS_OR_COMMENTS or after > size
    if marked_by == "price" and len(runs) >= _FEWEST_IN_A_GRID and size >= _SMALLEST_GRID:
        # A shop puts any amount of text below its grid.
        return before > min(_BEFORE_A_GRID, 2 * size)
    if start < evidence.headline and (end <= evidence.headline or marked_by == "title"):
        return before + after > size / 8
    are_posts = marked_by == "byline" and evidence.are_posts(runs)
    if are_posts and is_in_thread(evidence.owners[evidence.headline]):
        return before > min(_BEFORE_REPLIES, 4 * size)
    if after > (3 if marked_by == "byline" else 1.5) * size:
        return True
    if are_posts and _are_comments(runs):
        return before > min(_BEFORE_SECTIONS_OR_COMMENTS, size)
    if all(run.end - run.start == 1 for run in runs) and marked_by == "title":
        return before > _BEFORE_SECTIONS_OR_COMMENTS
    return before > min(_BEFORE_A_LIST, size / 2)


def _are_comments(runs: list[Run]) -> bool:
    block = runs[-1].block
    return any("comment" in names(above.box).lower() for above in [block, *ancestors([block])])
