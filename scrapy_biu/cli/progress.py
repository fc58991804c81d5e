"""The progress bar, which shows on a terminal when there is more than one page."""

from typing import NoReturn

from tqdm import tqdm


class Progress:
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
