"""The library's front door."""

from collections.abc import Collection
from typing import Any

from scrapy_biu.core import limits
from scrapy_biu.core.collector import collector_paused
from scrapy_biu.core.deletions import deletions
from scrapy_biu.core.rules import DEFAULT_RULES, Rules
from scrapy_biu.core.tree import build_tree
from scrapy_biu.core.units import KEYS, Unit, build_units, main_units
from scrapy_biu.core.verdicts import Verdicts
from scrapy_biu.core.walk import walk
from scrapy_biu.core.xhtml import XhtmlWriter
from scrapy_biu.formats.chunks import DEFAULT_MAX_CHARS, Chunk, chunks
from scrapy_biu.formats.inspector import Report
from scrapy_biu.formats.markdown import markdown
from scrapy_biu.sources import Document, Source, load


class Page:
    """A segmented page. Get one from `parse`."""

    @collector_paused
    def __init__(
        self, document: Document, rules: Rules, main_content: bool, keys: Collection[str] = KEYS
    ) -> None:
        self._document = document
        self._verdicts = Verdicts(document.page, rules, document.only)
        self._reading = walk(document.page, self._verdicts, with_paths="xpath" in keys)
        labels = None
        if main_content and "main" in keys:
            # Loading NumPy and the weights is left to those who ask for labels.
            from scrapy_biu.content.labels import main_labels

            labels = main_labels(document.page, self._reading)
        self.units: list[Unit] = build_units(self._reading, document.base_url, keys, labels)

    def __repr__(self) -> str:
        return f"<Page {self._document.url or 'without a URL'}, {len(self.units)} units>"

    @collector_paused
    def xhtml(self) -> str:
        """The cleaned page as well-formed XHTML."""
        return XhtmlWriter(self._document.page, self._verdicts).markup()

    @collector_paused
    def tree(self) -> dict[str, Any]:
        """Branches `{"tag", "children"}` whose leaves are the units."""
        return build_tree(self._document.page, self._reading, self.units)

    @collector_paused
    def markdown(self) -> str:
        """The units as Markdown: the main ones alone, where they were labelled."""
        return markdown(self.units)

    @collector_paused
    def chunks(self, max_chars: int = DEFAULT_MAX_CHARS) -> list[Chunk]:
        """Passages `{"text", "headings", "url"}`, of the main units where they were labelled."""
        return chunks(main_units(self.units), self._document.url, max_chars)


def parse(
    source: Source,
    url: str | None = None,
    rules: Rules = DEFAULT_RULES,
    main_content: bool = False,
) -> Page:
    """Repair a page, apply the DELETE rules and cut it into units.

    For a `Selector`, the units of that element come back. Raises `ParseError` if the page is
    binary or past a limit.
    """
    document = load(source, url, limits.MAX_SIZE, rules, main_content)
    return Page(document, rules, main_content)


def report(page: Page) -> Report:
    """What the inspector shows of a page, which must not come from a lean tree."""
    stripped = XhtmlWriter(page._document.page, page._verdicts).deletions
    return Report(page._document.url or "", page.units, list(deletions(page._reading)), stripped)
