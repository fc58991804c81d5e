"""`parse` and `Page`: from a source to its units, and all else that can be had of it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from msgspec import to_builtins

from scrapy_biu import limits
from scrapy_biu.analysis.headline import Headline
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.fields import FIELDS
from scrapy_biu.formats.chunking.chunks import Chunk, chunks
from scrapy_biu.formats.chunking.packing import DEFAULT_MAX_CHARS, ChunkOptions
from scrapy_biu.formats.inspector.document import article
from scrapy_biu.formats.markdown import markdown
from scrapy_biu.formats.tree import build_tree
from scrapy_biu.formats.xhtml import XhtmlWriter
from scrapy_biu.model import Reading
from scrapy_biu.reading.rules import DEFAULT_RULES, Rules
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.reading.walk import walk
from scrapy_biu.sources import Document, load
from scrapy_biu.units.spans import Span, line_spans
from scrapy_biu.units.unit import KEYS, Unit, build_units

if TYPE_CHECKING:
    from parsel import Selector
    from scrapy.http import Response

    from scrapy_biu.analysis.entries import Entry
    from scrapy_biu.analysis.metadata import Metadata
    from scrapy_biu.analysis.pairs import Pair
    from scrapy_biu.analysis.product import Product
    from scrapy_biu.analysis.records import Record
    from scrapy_biu.analysis.tables import Table


class Page:
    """A segmented page. Get one from `parse`.

    Attributes:
        units: The page's lines, in order, as plain dicts. See `Unit`.

    A page holds on to its tree and cannot be pickled. Its units, and all that its methods
    return, are plain data that can.
    """

    def __init__(
        self,
        document: Document,
        rules: Rules,
        main_content: bool | Literal["whole"],
        keys: Collection[str] = KEYS,
        sheets: Mapping[str, str] | None = None,
    ) -> None:
        if document.scripts_ran and rules.scripts_ran is None:
            rules = replace(rules, scripts_ran=True)
        self._document = document
        self._url = document.url
        self._rules = rules
        self._main_content = main_content
        self._sheets = dict(sheets or {})
        self._verdicts = Verdicts(
            document.root, rules, document.only, document.base_url, self._sheets
        )
        self._reading = walk(document.root, self._verdicts)
        self._analysis = Analysis(self._reading, document.url, document.base_url)
        labels = None
        if main_content and "main" in keys:
            # Loading NumPy and the weights is left to those who ask for labels.
            from scrapy_biu.analysis.label.choice import main_labels

            labels = main_labels(self._analysis, whole=main_content == "whole")
        grids = self._analysis.tables if "cell" in keys else []
        self.units: list[Unit] = build_units(self._reading, document.base_url, keys, grids, labels)
        if "spans" in keys:
            for unit, spans in zip(self.units, self._spans, strict=True):
                unit["spans"] = spans
        self._all_units = tuple(self.units)  # one for each line, whatever the user does to the list

    def __repr__(self) -> str:
        return f"<Page {self._url or 'without a URL'}, {len(self.units)} units>"

    def __getstate__(self) -> NoReturn:
        raise TypeError("A Page cannot be pickled: pass page.units between processes instead")

    def xhtml(self) -> str:
        """The page after the DELETE rules, as well-formed XHTML. It is cleaned, not sanitised."""
        return XhtmlWriter(self._reading_with_nodes(), self._rules).markup

    def tree(self) -> dict[str, Any]:
        """The page's hierarchy: branches `{"tag", "children"}` whose leaves are the units."""
        return build_tree(self._reading, self._line_units)

    def metadata(self) -> "Metadata":
        """What the page says about itself, in its structured data and around its headline.

        Returns:
            A dict with `title`, `authors`, `published`, `modified`, `language`, `canonical_url`,
            `site_name`, `description` and `image`: `None` or `[]` where the page does not say.
        """
        from scrapy_biu.analysis.metadata import page_metadata

        return page_metadata(self._analysis)

    def tables(self) -> "list[Table]":
        """The data tables, as dicts with `xpath`, `caption`, `header` and `rows`."""
        from scrapy_biu.analysis.tables import page_tables

        return page_tables(self._analysis.tables)

    def pairs(self) -> "list[Pair]":
        """The labelled values, as dicts with `label`, `value` and `xpath`."""
        from scrapy_biu.analysis.pairs import page_pairs

        return page_pairs(self._reading, self._analysis.tables)

    def records(self) -> "list[Record]":
        """The main series of posts, cards or notices, as dicts with `xpath` and `units`."""
        from scrapy_biu.analysis.records import page_records

        return page_records(self._analysis, self._line_units)

    def product(self) -> "Product | None":
        """The one product that the page is about, or `None` if it is about none or lists many.

        Returns:
            A dict with `name`, `price`, `regular_price`, `currency`, `availability`, `sku`, `gtin`,
            `brand`, `image`, and the `xpath` of the price: `None` where the page does not say.
        """
        from scrapy_biu.analysis.product import page_product

        return page_product(self._analysis)

    def entries(self) -> "list[Entry]":
        """The records as flat rows.

        Returns:
            Dicts with `title`, `url`, `image`, `price`, `regular_price`, `currency`, `date`,
            `author`, `text` and `xpath`: `None` where the page does not say.
        """
        from scrapy_biu.analysis.entries import page_entries

        return page_entries(self._analysis)

    def next_url(self) -> str | None:
        """The absolute URL of the list's or thread's next page. A next article is none."""
        from scrapy_biu.analysis.paging import next_url

        return next_url(self._analysis)

    def markdown(self, *, links: bool = True, images: bool = True) -> str:
        """The page as Markdown, from its headline on: its main content, if that was labelled.

        It has emphasis, code, formulas, tables and task lists, whether or not the units have spans.

        Args:
            links: Whether to write links. Without, their text stays.
            images: Whether to write images.
        """
        units, grids = self._with_spans(), self._analysis.tables
        return markdown(units, links=links, images=images, grids=grids, headline=self._headline)

    def chunks(
        self,
        max_chars: int = DEFAULT_MAX_CHARS,
        *,
        max_tokens: int | None = None,
        count_tokens: Callable[[str], int] | None = None,
        markdown: bool = False,
        links: bool = True,
        images: bool = True,
        min_chars: int = 0,
        ids: bool = False,
    ) -> list[Chunk]:
        """Passages that follow the page's sections: of its main content, if that was labelled.

        Args:
            max_chars: No chunk is longer than this.
            max_tokens: No chunk has more tokens than this, as `count_tokens` counts them.
            count_tokens: Takes a string, and returns how many tokens it has.
            markdown: Whether to write each chunk as Markdown, and not as plain text.
            links: Whether that Markdown has links. Their URLs take many tokens.
            images: Whether it has images.
            min_chars: A shorter chunk joins a neighbour under the same parent heading, if both fit.
            ids: Whether to give each chunk an `id`, made of its page's URL, its headings and text.

        Returns:
            Dicts with the keys `text`, `headings`, and a `url` that leads to the section.
        """
        options = ChunkOptions(
            max_chars, max_tokens, count_tokens, markdown, links, images, min_chars, ids
        )
        units = self._with_spans() if markdown else self.units
        return chunks(
            units, self._url, options, grids=self._analysis.tables, headline=self._headline
        )

    @property
    def _line_units(self) -> list[Unit]:
        """One unit for each line: the user's, unless some were added to the list or taken away."""
        return self.units if len(self.units) == len(self._all_units) else list(self._all_units)

    @property
    def _headline(self) -> Headline | None:
        """The page's headline, unless the user has changed the units that it points to."""
        texts = [unit["text"] for unit in self.units]
        is_intact = texts == [line.text for line in self._reading.all_lines]
        return self._analysis.headline if is_intact else None

    def _reading_with_nodes(self) -> Reading:
        """The page with what no line shows. Few ask for that, so the first walk keeps none."""
        return walk(self._document.root, self._verdicts, keep_nodes=True)

    @cached_property
    def _spans(self) -> list[list[Span]]:
        return line_spans(self._reading, self._document.base_url)

    def _with_spans(self) -> list[Unit]:
        """The units as the user has left them, with their spans."""
        spans_of = {
            id(unit): spans
            for unit, line, spans in zip(
                self._all_units, self._reading.all_lines, self._spans, strict=True
            )
            # Offsets no longer fit a text that the user has changed.
            if spans and unit.get("text") == line.text
        }
        return [{**u, "spans": spans_of[id(u)]} if id(u) in spans_of else u for u in self.units]


def parse(
    source: "str | bytes | Response | Selector",
    url: str | None = None,
    rules: Rules = DEFAULT_RULES,
    main_content: bool | Literal["whole"] = False,
    *,
    spans: bool = False,
    sheets: Mapping[str, str] | None = None,
) -> Page:
    """Repair a page, apply the DELETE rules and cut it into units.

    Args:
        source: Markup as `str` or `bytes`, a Scrapy response, or a `Selector` of one element,
            which gives the units of that element alone.
        url: The page's URL, which links are resolved against. A response knows its own.
        rules: What to delete. See `Rules`.
        main_content: Whether to fill each unit's `main`. `True` marks the body of the text, and
            `"whole"` all of the page's document, with its headline, captions and odd lines.
        spans: Whether to give each unit `spans`: its emphasis, code, formulas and images.
        sheets: The CSS of linked style sheets, by absolute URL, for `Rules(stylesheets=True)`.
            One that is missing is passed over. Nothing is fetched.

    Raises:
        ParseError: The page is binary, cut short, or past a limit that the message names.

    >>> page = parse("<h1>Tea</h1><p>Pour <b>hot</b> water")
    >>> [(unit["kind"], unit["text"]) for unit in page.units]
    [('heading', 'Tea'), ('paragraph', 'Pour hot water')]
    """
    if isinstance(main_content, str) and main_content != "whole":
        raise ValueError(f'main_content must be True, False or "whole", not {main_content!r}')
    keys = (*KEYS, "spans") if spans else KEYS
    document = load(source, url, limits.MAX_SIZE, rules.scripts_ran)
    return Page(document, rules, main_content, keys, sheets)


def main_text(page: Page) -> tuple[str, list[str]]:
    """A page's headline and its other main lines, whether or not its units are labelled."""
    if not any(unit.get("main") is not None for unit in page._all_units):
        page = Page(page._document, page._rules, "whole", ("text", "main"), page._sheets)
    headline, lines = page._analysis.headline, page._reading.lines
    units = page._all_units[len(page._all_units) - len(lines) :]  # without the title
    others = (n for n, unit in enumerate(units) if unit["main"] and n not in headline.lines)
    return headline.text or "", [lines[number].text for number in others]


def twin(page: Page) -> Page:
    """A page that shares all with this one but its units, which are copies."""
    other = object.__new__(Page)
    units = to_builtins(page.units)
    vars(other).update(vars(page), units=units, _all_units=tuple(units))
    return other


def inspected(page: Page) -> str:
    """A page as the inspector shows it. It has the label, whether or not that was asked for."""
    page = Page(page._document, page._rules, page._main_content or True, KEYS, page._sheets)
    fields = {name: getattr(page, name) for name in FIELDS if not FIELDS[name].is_whole_page}
    return article(page._url or "", page.units, page._reading_with_nodes(), page._verdicts, fields)
