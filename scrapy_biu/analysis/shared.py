"""The one analysis of a page, which the main-content label, the formats and every field read."""

from functools import cached_property
from typing import TYPE_CHECKING

from scrapy_biu.analysis.blocks import Blocks
from scrapy_biu.analysis.declarations import Declarations
from scrapy_biu.analysis.headline import Headline, find_headline, plain_lines
from scrapy_biu.analysis.site import Site
from scrapy_biu.model import Reading
from scrapy_biu.units.grids import Grid, page_grids

if TYPE_CHECKING:
    from scrapy_biu.analysis.kind import PageKind
    from scrapy_biu.analysis.product.offer import Offer


class Analysis:
    """What is known of a page beyond its lines. Each part is worked out once, on first use."""

    def __init__(self, reading: Reading, url: str | None = None, base_url: str = "") -> None:
        self.reading = reading
        self.lines = reading.lines
        self.base_url = base_url
        self._url = url

    @cached_property
    def declarations(self) -> Declarations:
        """What the page says for machines to read."""
        return Declarations(self.reading, self.base_url)

    @property
    def url(self) -> str | None:
        """Where the page came from, or else where it says that it belongs."""
        return self._url or self.declarations.canonical_url

    @cached_property
    def site(self) -> Site:
        """The names of the site that the page is on."""
        return Site(self.declarations.site_names, self.declarations.titles, self.url, self.lines)

    @cached_property
    def headline(self) -> Headline:
        """The title of the page's own content, and the lines that show it."""
        return find_headline(plain_lines(self.lines), self.declarations.titles, self.site)

    @cached_property
    def blocks(self) -> Blocks:
        """The tree of the elements that hold lines."""
        return Blocks(self.lines)

    @cached_property
    def tables(self) -> list[Grid]:
        """Every table, with its header and whether it holds data."""
        return page_grids(self.reading)

    @cached_property
    def offer(self) -> "Offer":
        """The prices, buttons and declarations with which the page may offer a product."""
        from scrapy_biu.analysis.product.offer import Offer

        return Offer(self.reading, self.declarations, self.headline, self.blocks)

    def currency(self, sign: str) -> str | None:
        """The ISO 4217 code that the sign of a price stands for on this page, if that is clear."""
        from scrapy_biu.analysis.currencies import currency_of

        if not sign:
            return next(iter(self.declarations.currencies), None)
        return currency_of(sign, self._likely_currencies)

    @cached_property
    def _likely_currencies(self) -> list[str]:
        from scrapy_biu.analysis.currencies import likely_currencies

        declared, title = self.declarations, self.headline.text or ""
        return likely_currencies(
            declared.currencies, self.url or "", declared.language or "", title
        )

    @cached_property
    def kind(self) -> "PageKind | None":
        """What the page says that it is, if it does."""
        from scrapy_biu.analysis.kind import page_kind

        return page_kind(self.offer, self.blocks)
