"""Putting a page's sheets and their layers in the order of the cascade."""

import math
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from turbohtml import Element
from w3lib.url import safe_url_string

from scrapy_biu.css import limits
from scrapy_biu.css.conditions import Answer
from scrapy_biu.css.links import for_scripts, sheet_url, sources
from scrapy_biu.css.sheet import Layer, Sheet, parse_sheet
from scrapy_biu.limits import MAX_CSS_STEPS, Budget, ParseError

_LAYER_STEPS = 10


class PlacedSheet(NamedTuple):
    """A sheet at one place in a page's cascade. One that is imported twice has two."""

    sheet: Sheet
    urls: tuple[str, ...]  # of the sheets that lead to it, then its own. A `<style>` has none.
    applies: Answer  # whether the conditions of its link or import hold
    layer: Layer  # that it was imported into
    number: int  # tells its anonymous layers from those of other sheets

    def full_name(self, layer: Layer) -> Layer:
        """The name that one of its layers has in the page."""
        own = (f"{self.number}.{part}" if isinstance(part, int) else part for part in layer)
        return (*self.layer, *own)[: limits.MAX_NESTING]


class PageSheets:
    """A page's sheets, weakest first: each comes after those that it imports.

    `own_budget` is for the `<style>` elements, and `linked_budget` for all other sheets.
    """

    def __init__(
        self,
        root: Element,
        properties: frozenset[str],
        base_url: str,
        texts: Mapping[str, str],
        scripts_ran: bool,
    ) -> None:
        self.placed: list[PlacedSheet] = []
        self.own_budget = Budget(MAX_CSS_STEPS, "steps to apply its style sheets")
        self.linked_budget = Budget(limits.MAX_LINKED_STEPS, "steps to apply its linked sheets")
        self._properties = properties
        self._base_url = base_url
        self._texts = texts
        self._scripts_ran = scripts_ran
        self._layers: dict[Layer, int] = {}  # numbered in the order of first mention
        self._counts: Counter[str] = Counter()
        self._known: set[str] = set()  # the text of each linked sheet so far
        self._numbers = count()
        for css, url, applies in sources(root, base_url, scripts_ran):
            if url:
                self._link((url,), applies, ())
            else:
                sheet = self._parse(css)
                self.own_budget.spend(sheet.steps)
                self._place(PlacedSheet(sheet, (), applies, (), next(self._numbers)))

    def layer_ranks(self) -> dict[Layer, int]:
        """A later layer beats an earlier one, and a layer's own rules beat its sub-layers."""

        def strength(layer: Layer) -> list[float]:
            return [*(self._layers[layer[: n + 1]] for n in range(len(layer))), math.inf]

        return {layer: n for n, layer in enumerate(sorted([*self._layers, ()], key=strength))}

    def _link(self, urls: tuple[str, ...], applies: Answer, layer: Layer) -> None:
        """Place the last of a chain of sheets, unless it is missing, in a cycle or past a limit."""
        *importers, url = urls
        if url in importers or len(importers) > limits.MAX_IMPORT_DEPTH:
            return
        # Imports are counted apart, so that those of one sheet cannot crowd out the page's links.
        kind = "import" if importers else "link"
        css = self._text(url) if self._counts[kind] < limits.MAX_SHEETS else None
        if css is None or len(css) > limits.MAX_SHEET_SIZE:
            return
        self._counts[kind] += 1
        if css not in self._known:
            if sum(map(len, self._known)) + len(css) > limits.MAX_TOTAL_SIZE:
                return
            self._known.add(css)
        with suppress(ParseError):
            self.linked_budget.spend(0)  # once it is used up, nothing more is parsed
            sheet = self._parse(css)
            self.linked_budget.spend(min(sheet.steps, limits.MAX_PARSE_STEPS))
            self._place(PlacedSheet(sheet, urls, applies, layer, next(self._numbers)))

    def _parse(self, css: str) -> Sheet:
        return parse_sheet(for_scripts(css) if self._scripts_ran else css, self._properties)

    def _text(self, url: str) -> str | None:
        if url in self._texts or not self._texts:
            return self._texts.get(url)
        try:  # a caller may have taken the URL from a response, where it is percent-encoded
            return self._texts.get(safe_url_string(url))
        except ValueError:
            return None

    def _place(self, placed: PlacedSheet) -> None:
        """Add a sheet after those that it imports, and number the layers that they name."""
        budget = self.linked_budget if placed.urls else self.own_budget
        for layer, href, applies in placed.sheet.mentions:
            name = placed.full_name(layer)
            budget.spend(_LAYER_STEPS * len(name))
            for length in range(1, len(name) + 1):
                self._layers.setdefault(name[:length], len(self._layers))
            if url := sheet_url(placed.urls[-1] if placed.urls else self._base_url, href):
                self._link((*placed.urls, url), min(placed.applies, applies), name)
        self.placed.append(placed)
