"""Telling a page of records from an article that has some beside it. Sizes are in bytes."""

from statistics import median

from scrapy_biu.analysis.blocks import is_within
from scrapy_biu.analysis.records.evidence import Evidence, FieldType
from scrapy_biu.analysis.records.groups import Run

# How much prose may come between the headline and the last record.
_BEFORE_A_GRID = 2500
_BEFORE_REPLIES = 5000
_BEFORE_A_LIST = 700
_BEFORE_SECTIONS_OR_COMMENTS = 250

_MANY = 10
_FEWEST_IN_A_GRID = 6
_SMALLEST_GRID = 400
_LONGEST_SUMMARY = 300


def are_incidental(runs: list[Run], marked_by: FieldType, evidence: Evidence) -> bool:
    """Whether the records are only the sections, comments or teasers of a page of prose.

    It weighs their size against the prose outside them: that `before` the end of the last record,
    and that `after` it. How much is too much depends on the type of series.
    """
    are_posts = marked_by == "byline" and evidence.are_posts(runs)
    are_comments = are_posts and is_within(runs[-1].block, "comments")
    if (evidence.kind == "article" and are_comments) or (
        evidence.kind == "product" and not are_posts
    ):
        return True
    outer = _outermost(runs)
    size = sum(evidence.size(run.start, run.end) for run in outer)
    prose = [evidence.prose(run.start, run.end) for run in outer]
    start, end = outer[0].start, outer[-1].end
    before = evidence.prose(min(evidence.headline, start), end) - sum(prose)
    after = evidence.prose(end)

    if marked_by != "byline" and median(prose) > _LONGEST_SUMMARY:  # as in "The ten best teas"
        return before > _BEFORE_SECTIONS_OR_COMMENTS or after > size
    if marked_by == "price" and len(runs) >= _FEWEST_IN_A_GRID and size >= _SMALLEST_GRID:
        # A shop puts any amount of text below its grid.
        return before > min(_BEFORE_A_GRID, 2 * size)
    # A series that begins above the headline is most often a row of teasers.
    if start < evidence.headline and (end <= evidence.headline or marked_by == "title"):
        return before + after > size / 8
    if are_posts and evidence.kind == "thread":
        return before > min(_BEFORE_REPLIES, 4 * size)
    if after > (3 if marked_by == "byline" else 1.5) * size:
        return True
    if are_comments:
        return before > min(_BEFORE_SECTIONS_OR_COMMENTS, size)
    if all(run.end - run.start == 1 for run in runs) and marked_by == "title":
        return before > _BEFORE_SECTIONS_OR_COMMENTS
    if marked_by == "byline" and len(runs) >= _MANY and before < min(_BEFORE_REPLIES, size / 5):
        return False  # a thread's first post or a listing's introduction is a small part of it
    return before > min(_BEFORE_A_LIST, size / 2)


def _outermost(runs: list[Run]) -> list[Run]:
    """Without the replies that are nested in another record, whose text would count twice."""
    outer = runs[:1]
    for run in runs[1:]:
        if run.start >= outer[-1].end:
            outer.append(run)
    return outer
