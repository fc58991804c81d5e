"""The one analysis of a page, which the main-content label, the formats and every field read."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar

from scrapy_biu.analysis.blocks import Blocks
from scrapy_biu.analysis.declarations import Declarations
from scrapy_biu.analysis.headline import Headline, find_headline, plain_lines
from scrapy_biu.analysis.site import Site
from scrapy_biu.model import Reading
from scrapy_biu.units.grids import Grid, page_grids

_Part = TypeVar("_Part")


class Analysis:
    """What is known of a page beyond its lines. Each part is worked out once, on first use."""

    def __init__(self, reading: Reading, url: str | None = None, base_url: str = "") -> None:
        self.reading = reading
        self.lines = reading.lines
        self.base_url = base_url
        self._url = url
        self.parts: dict[object, Any] = {}  # the results of `once_per_page`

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


def once_per_page(work: Callable[[Analysis], _Part]) -> Callable[[Analysis], _Part]:
    """Keep a function's result on the analysis. It is for the parts whose modules load on use.

    The result must not refer to the analysis, or the page would stay until a garbage collection.
    """

    @wraps(work)
    def part(page: Analysis) -> Any:
        if work not in page.parts:
            page.parts[work] = work(page)
        return page.parts[work]

    return part
