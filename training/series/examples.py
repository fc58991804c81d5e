"""From a page to its candidates, and which of them are right."""

from collections.abc import Iterator
from typing import NamedTuple

from scrapy_biu import parse
from scrapy_biu.analysis.records import own_lines, shortlist
from scrapy_biu.analysis.records.completion import completed
from scrapy_biu.analysis.records.evidence import Evidence, Run
from scrapy_biu.markup.urls import resolve
from scrapy_biu.units.paths import box_paths
from training.corpora import word_scores
from training.series.disguises import disguised
from training.series.made_up import MARK
from training.series.references import LISTS, Reference, address, post_f1

_LEAST_MATCH = 0.45  # A page is left out if no candidate matches its reference so well.
_FEWEST_ENTRIES = 4


class Example(NamedTuple):
    """A page's candidates, and for each whether it is right. On an article none is."""

    site: str
    kind: str
    features: list[dict[str, float]]
    right: list[bool]


class _Candidates:
    def __init__(self, html: str, url: str) -> None:
        page = parse(html, url or None)._analysis
        self.evidence = Evidence(page) if page.lines else None
        found = shortlist(self.evidence) if self.evidence else []
        self.series = [runs for runs, _ in found]
        self.features = [features for _, features in found]
        # What a series is known by, whatever its classes and dates.
        self.keys = [(*box_paths([runs[0].block.box]), len(runs)) for runs in self.series]


def real_examples(reference: Reference, with_disguise: bool) -> Iterator[Example]:
    """The page, and its disguised copy, unless it is a list whose records we cannot tell."""
    sample = reference.sample
    copies = [_Candidates(sample.html, sample.url)]
    if with_disguise:
        copies.append(_Candidates(disguised(sample.html), sample.url))
    is_list = sample.page_type in LISTS
    right = _right_keys(copies[0], reference) if is_list else []
    kind = "posts" if reference.posts else "entries" if reference.entries else sample.page_type
    for copy in copies:
        marks = [key in right for key in copy.keys]
        if marks and any(marks) == is_list:
            yield Example(sample.site, kind, copy.features, marks)


def made_up_examples(html: str) -> Iterator[Example]:
    """The page, if it has candidates. The right one is all of the marked elements."""
    page = _Candidates(html, "")
    marks = [
        all(run.block.box.element.attr(MARK) is not None for run in runs)
        and sum(run.end - run.start for run in runs) == _marked_lines(page)
        for runs in page.series
    ]
    if marks and any(marks) == (MARK in html):
        yield Example(str(len(html)), "made up", page.features, marks)


def _marked_lines(page: _Candidates) -> int:
    assert page.evidence
    blocks = page.evidence.blocks
    return sum(each.end - each.start for each in blocks if each.box.element.attr(MARK) is not None)


def _right_keys(page: _Candidates, reference: Reference) -> list[tuple[str, int]]:
    """The candidates that match the reference about as well as the best one does."""
    if not page.evidence:
        return []
    series = [completed(runs, page.evidence) for runs in page.series]
    margin = 0.97
    if reference.posts:
        matches = [post_f1(_texts(runs, page.evidence), reference.posts) for runs in series]
    elif reference.entries:
        matches = [_url_f1(runs, page.evidence, set(reference.entries)) for runs in series]
    else:
        margin = 0.85
        matches = [
            _rough_match(_texts(runs, page.evidence), features, reference)
            for runs, features in zip(series, page.features, strict=True)
        ]
    least = max(_LEAST_MATCH, margin * max(matches, default=0))
    return [key for key, match in zip(page.keys, matches, strict=True) if match >= least]


def _rough_match(texts: list[str], features: dict[str, float], reference: Reference) -> float:
    """How well some records match the main text, if they are the sort that the page should have."""
    sample = reference.sample
    match = word_scores(" ".join(texts), sample.reference)[2]
    if sample.page_type == "forum":
        is_signed = features["with bylines"] > 0.9 and features["plain"] > 0.4
        return match + features["weight"] / 2 if is_signed and match > 0.25 else 0
    if len(texts) < _FEWEST_ENTRIES or features["with targets"] < 0.7:
        return 0
    # The main text of a shop's page is often its introduction alone.
    is_grid = features["with prices"] > 0.7 and features["with images"] > 0.7
    return 1 + features["weight"] if is_grid and features["weight"] > 0.5 else match


def _texts(runs: list[Run], evidence: Evidence) -> list[str]:
    lines = evidence.page.lines
    return [" ".join(lines[number].text for number in own) for own in own_lines(runs)]


def _url_f1(runs: list[Run], evidence: Evidence, urls: set[str]) -> float:
    """F1 of the records that each lead to one more of the entries."""
    page, found = evidence.page, set[str]()
    for own in own_lines(runs):
        hrefs = (href for number in own for href, _, _ in page.lines[number].links)
        new = {address(resolve(page.base_url, href) or "") for href in hrefs} & urls - found
        if len(new) == 1:
            found |= new
    return 2 * len(found) / (len(urls) + len(runs))
