"""`--diff`: the changes between two pages, or between two stored feeds."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from scrapy_biu.changes.diff import PageChanges, page_changes
from scrapy_biu.changes.stored import FEED_NAME, feed_changes
from scrapy_biu.cli.contents import Job
from scrapy_biu.cli.outputs import Destination, Outputs
from scrapy_biu.units.unit import KEYS


class Pair(Outputs):
    """Outputs that keep two pages, and write what differs. Raises `ValueError` for bad input."""

    def __init__(self, arguments: list[str], wanted: list[Destination], job: Job) -> None:
        super().__init__(wanted, job, append=False)
        self._config = replace(job.config, unit_fields=KEYS, deduplicate=False)
        self.job = replace(job, config=self._config, formats=frozenset(["jsonl"]), main_only=False)
        self._items: list[Any] = []
        self._paths = [
            Path(name) for name in arguments if FEED_NAME.search(name) and "://" not in name
        ]
        if len(arguments) != 2 or len(self._paths) == 1:
            raise ValueError("--diff needs two pages, or two feeds that are named .jsonl")
        self.is_of_feeds = bool(self._paths)

    def write(self, contents: dict[str, Any], status: str | None) -> None:
        self._items = [*self._items[:2], contents["jsonl"]]

    def changes(self) -> Iterable[PageChanges]:
        field, ignore = self._config.field, self._config.change_ignore
        if self.is_of_feeds:
            return feed_changes(self._paths[0], self._paths[1], field, ignore)
        if len(self._items) != 2:
            raise ValueError("--diff needs one page on each side")
        old, new = self._items
        page = page_changes(new["url"] or "", old[field], new[field], ignore)
        return [page] if page.lines else []
