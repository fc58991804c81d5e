"""What the command tells its user on standard error: progress, and the summary of a crawl."""

import sys
from collections.abc import Mapping
from typing import NoReturn

from tqdm import tqdm

from scrapy_biu.markup.text import counted, strip_unseen

_SKIPPED = {
    "noindex": "marked noindex",
    "forbidden": "forbidden by robots.txt",
    "redirected_away": "redirected out of scope",
    "other_file": "not HTML",
}


class ProgressBar:
    """It shows on a terminal, when there is more than one page."""

    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None

    def count_page(self, share: float | None) -> None:
        """Count a page, given the share of the input that has been read, if that is known."""
        if self._bar is None:
            if share == 1:
                return
            self._bar = tqdm(unit="page", disable=None)
        # An archive does not say how many pages it holds, so the total is an estimate.
        self._bar.total = round((self._bar.n + 1) / share) if share else None
        self._bar.update()

    def close(self, is_finished: bool) -> None:
        if self._bar is not None:
            if is_finished:
                self._bar.total = self._bar.n
            self._bar.close()


def say(message: str) -> None:
    """Write one line above the progress bar. A server chose some of its words."""
    tqdm.write(strip_unseen(" ".join(message.split())), file=sys.stderr)


def summary(written: int, outcomes: Mapping[str, int]) -> str:
    """The line that ends a crawl.

    >>> summary(1200, {"duplicate": 1, "noindex": 2, "other_file": 5})
    'Wrote 1,200 pages. Duplicates: 1. Skipped: 7 (2 marked noindex, 5 not HTML). Failed: 0.'
    """
    skipped = {words: outcomes[name] for name, words in _SKIPPED.items() if outcomes.get(name)}
    reasons = ", ".join(f"{number:,} {words}" for words, number in skipped.items())
    return (
        f"Wrote {counted(written, 'page')}. "
        f"Duplicates: {outcomes.get('duplicate', 0):,}. "
        f"Skipped: {sum(skipped.values()):,}{f' ({reasons})' if reasons else ''}. "
        f"Failed: {outcomes.get('failed', 0):,}."
    )
