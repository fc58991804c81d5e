"""Learns which runs of characters go with main content, by counting them site by site."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.wording import SLOTS, Vocabulary, Wording
from training.examples import Example

# Each score starts with this many votes for zero, so that no single site's wording can move it far.
_NEUTRAL_VOTES = 8
_SIZE_CLASSES = 15
_FULL_VOTE_SIZE = 100  # The names of a box with less text than this count for less.


class _Votes(NamedTuple):
    """What one site says of the slots that it uses. It has at most one vote on each."""

    slots: Array
    scores: Array  # already multiplied by the weights
    weights: Array


class Tally:
    """The votes of all sites on the runs in lines of text, and in the names of elements.

    A run scores by how much more often its lines are main than other lines of their size.
    """

    def __init__(self, examples: list[Example]) -> None:
        classes = np.concatenate([_line_classes(example) for example in examples])
        targets = np.concatenate([example.main for example in examples])
        usual = np.bincount(classes, targets) / (np.bincount(classes) + 1)
        by_site = defaultdict(list)
        for example in examples:
            by_site[example.sample.site].append(example)
        self._votes: dict[str | None, list[_Votes]] = {
            site: _site_votes(pages, usual) for site, pages in by_site.items()
        }
        self._scores, self._weights = np.zeros((2, len(Vocabulary._fields), SLOTS), np.float32)
        for site_votes in self._votes.values():
            for kind, votes in enumerate(site_votes):
                self._scores[kind, votes.slots] += votes.scores
                self._weights[kind, votes.slots] += votes.weights

    def vocabulary(self, without_site: str | None = None) -> Vocabulary:
        """The scores, if need be as they would be had one site not voted.

        The network must learn from scores that a page's own site had no part in. Otherwise it
        would trust them more than they deserve on a new site.
        """
        tables = self._scores / (self._weights + _NEUTRAL_VOTES)
        for kind, votes in enumerate(self._votes.get(without_site, [])):
            scores = self._scores[kind, votes.slots] - votes.scores
            weights = self._weights[kind, votes.slots] - votes.weights
            tables[kind, votes.slots] = scores / (weights + _NEUTRAL_VOTES)
        return Vocabulary(*tables)


def _line_classes(example: Example) -> Array:
    """Lines of like size share a class, unless only one of them is mostly a link."""
    size = np.minimum(1.5 * np.log2(example.layout.size), _SIZE_CLASSES - 1).astype(int)
    result: Array = 2 * size + (example.layout.linked > 0.5)
    return result


def _site_votes(examples: list[Example], usual: Array) -> list[_Votes]:
    of_text, of_names = [], []
    for example in examples:
        layout, boxes = example.layout, example.layout.boxes
        surprise = example.main - usual[_line_classes(example)]
        of_text.append((layout.wording, surprise, np.ones(len(surprise))))
        # The names of a box around the whole page say nothing of which part is main.
        weight = np.minimum(layout.box_size / _FULL_VOTE_SIZE, 1) * (1.01 - layout.box_share)
        score = weight * boxes.total(surprise * layout.size) / layout.box_size
        by_markup = (np.bincount(boxes.markup, v[boxes.of_element]) for v in (score, weight))
        of_names.append((boxes.names, *by_markup))
    return [_votes(of_text), _votes(of_names)]


def _votes(pages: list[tuple[Wording, Array, Array]]) -> _Votes:
    """Merge pages, each with a weighted score and a weight for each text of its wording."""
    slots = np.concatenate([wording.slots for wording, _, _ in pages])
    scores = np.concatenate([score.repeat(wording.runs) for wording, score, _ in pages])
    weights = np.concatenate([weight.repeat(wording.runs) for wording, _, weight in pages])
    scores, weights = np.bincount(slots, scores), np.bincount(slots, weights)
    used = np.flatnonzero(weights > 0)
    vote = np.minimum(weights[used], 1)
    return _Votes(used, scores[used] / weights[used] * vote, vote)
