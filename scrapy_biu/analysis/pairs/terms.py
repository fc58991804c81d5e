"""Pairs from description lists: each `dt` with the `dd` elements that follow it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from scrapy_biu.analysis.pairs.keys import COLONS, LONGEST_TERM, Found, joined, tidy_label
from scrapy_biu.analysis.pairs.splitting import starts_with_label
from scrapy_biu.model import Box, Line, Reading


def from_terms(reading: Reading) -> Iterator[Found]:
    """The pairs of all description lists."""
    parts = _parts(reading)
    by_list: defaultdict[Box | None, list[Box]] = defaultdict(list)
    for part in parts:
        by_list[part.parent].append(part)
    for siblings in by_list.values():
        terms: list[Box] = []
        for tag, group in groupby(siblings, lambda part: part.tag):
            boxes = [part for part in group if parts[part]]
            if tag == "dt":
                terms = boxes
            elif terms and boxes:
                lines = [line for box in boxes for line in parts[box]]
                yield from _pairs([parts[term] for term in terms], lines, boxes[0])


def _parts(reading: Reading) -> dict[Box, list[Line]]:
    """The lines of each `dt` and `dd`, without those of a list that is nested in it."""
    parts: dict[Box, list[Line]] = {
        box: [] for box in reading.structures if box.tag in ("dt", "dd")
    }
    for line in reading.lines:
        if line.place.entry in parts:
            parts[line.place.entry].append(line)
    return parts


def _pairs(terms: list[list[Line]], lines: list[Line], box: Box) -> Iterator[Found]:
    """Several terms may share a value, but one with a colon is a label whose value is missing."""
    if not joined(terms[-1]).endswith(COLONS) and _is_titled_box(lines):
        return
    value = joined(lines)
    for term in terms:
        label, is_last = joined(term), term is terms[-1]
        if len(label) <= LONGEST_TERM and (is_last or not label.endswith(COLONS)):
            yield Found(tidy_label(label), value, box, term + lines if is_last else term)


def _is_titled_box(lines: list[Line]) -> bool:
    """Whether the term only heads a menu, or lines with labels of their own, as in a profile."""
    links = sum(end - start == len(line.text) for line in lines for _, start, end in line.links)
    labelled = sum(starts_with_label(line.text) for line in lines)
    return len(lines) > 1 and (links == len(lines) or labelled >= len(lines) / 2)
