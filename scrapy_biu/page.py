"""`parse` and `Page`: the library's front door."""

from collections.abc import Collection
from typing import Any, NoReturn

from scrapy_biu import limits
from scrapy_biu.formats.chunks import DEFAULT_MAX_CHARS, Chunk, chunks
from scrapy_biu.formats.deletions import deletions
from scrapy_biu.formats.inspector import Report
from scrapy_biu.formats.markdown import markdown
from scrapy_biu.formats.tree import build_tree
from scrapy_biu.formats.xhtml import XhtmlWriter
from scrapy_biu.model import Reading
from scrapy_biu.reading.rules import DEFAULT_RULES, Rules
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.reading.walk import walk
from scrapy_biu.sources import Document, Source, load
from scrapy_biu.units.unit import KEYS, Unit, build_units, main_units


class Page:
    """A segmented page. Get one from `parse`.

    Attributes:
        units: The page's lines, in order, as plain dicts. See `Unit`.

    A page holds on to its tree and cannot be pickled. Its units, and all that its methods
    return, are plain data that can.
    """

    def __init__(
        self, document: Document, rules: Rules, main_content: bool, keys: Collection[str] = KEYS
    ) -> None:
        self._document = document
        self._url = document.url
        self._rules = rules
        self._verdicts = Verdicts(document.root, rules, document.only)
        self._reading = walk(document.root, self._verdicts)
        labels = None
        if main_content and "main" in keys:
            # Loading NumPy and the weights is left to those who ask for labels.
            from scrapy_biu.analysis.label.labels import main_labels

            labels = main_labels(self._reading)
        self.units: list[Unit] = build_units(self._reading, document.base_url, keys, labels)

    def __repr__(self) -> str:
        return f"<Page {self._url or 'without a URL'}, {len(self.units)} units>"

    def __getstate__(self) -> NoReturn:
        raise TypeError("A Page cannot be pickled: pass page.units between processes instead")

    def xhtml(self) -> str:
        """The page after the DELETE rules, as well-formed XHTML. It is cleaned, not sanitised."""
        return XhtmlWriter(self._read_nodes(), self._rules).markup

    def tree(self) -> dict[str, Any]:
        """The page's hierarchy: branches `{"tag", "children"}` whose leaves are the units."""
        return build_tree(self._reading, self.units)

    def markdown(self) -> str:
        """The page as CommonMark with pipe tables: its main content, if that was labelled."""
        return markdown(self.units)

    def chunks(self, max_chars: int = DEFAULT_MAX_CHARS) -> list[Chunk]:
        """Passages that follow the page's sections: of its main content, if that was labelled.

        Args:
            max_chars: No chunk is longer than this.

        Returns:
            Dicts with the keys `text`, `headings`, and a `url` that leads to the section.
        """
        return chunks(main_units(self.units), self._url, max_chars)

    def _read_nodes(self) -> Reading:
        # Keeping every node would slow down each page, so the outputs that need them walk again.
        return walk(self._document.root, self._verdicts, with_nodes=True)


def parse(
    source: Source,
    url: str | None = None,
    rules: Rules = DEFAULT_RULES,
    main_content: bool = False,
) -> Page:
    """Repair a page, apply the DELETE rules and cut it into units.

    Args:
        source: Markup as `str` or `bytes`, a Scrapy response, or a `Selector` of one element,
            which gives the units of that element alone.
        url: The page's URL, which links are resolved against. A response knows its own.
        rules: What to delete. See `Rules`.
        main_content: Whether to fill each unit's `main`.

    Raises:
        ParseError: The page is binary, or past a limit that the message names.

    >>> page = parse("<h1>Tea</h1><p>Pour <b>hot</b> water")
    >>> [(unit["kind"], unit["text"]) for unit in page.units]
    [('heading', 'Tea'), ('paragraph', 'Pour hot water')]
    """
    return Page(load(source, url, limits.MAX_SIZE), rules, main_content)


def report(page: Page) -> Report:
    """What the inspector shows of a page."""
    reading = page._read_nodes()
    stripped = XhtmlWriter(reading, page._rules).stripped
    return Report(page._url or "", page.units, list(deletions(reading)), stripped)
