"""Finding the elements that the rules of a page's sheets apply to."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from turbohtml import Element

from scrapy_biu.css.finder import Finder
from scrapy_biu.css.limits import MAX_SHEET_STEPS
from scrapy_biu.css.ordering import PageSheets, PlacedSheet
from scrapy_biu.css.sheet import Rule
from scrapy_biu.css.style import HIDING, StyleValue, Unresolved
from scrapy_biu.limits import Budget, ParseError

_ELEMENT_STEPS = 4


class Match(NamedTuple):
    """A rule that applies to some elements."""

    rank: tuple[object, ...]  # of two rules, the higher wins
    values: tuple[StyleValue, ...]
    elements: list[Element]
    selector: str
    url: str | None
    certain: bool


class Matcher:
    """Matches the rules of one page's sheets."""

    def __init__(self, root: Element, sheets: PageSheets) -> None:
        self._finder = Finder(root)
        self._sheets = sheets
        self._layer_ranks = sheets.layer_ranks()
        self._order = {placed.number: n for n, placed in enumerate(sheets.placed)}

    def style_matches(self) -> list[Match]:
        """The rules that set a style, weakest first."""
        matches: list[Match] = []
        for placed in self._sheets.placed:
            index = placed.sheet.rules
            if not index:
                continue
            keys = sorted(index.keys() & self._finder.by_name.keys())
            rules = [rule for key in ["", *keys] for rule in index.get(key, ())]
            if placed.url is None:
                matches += self._match(placed, rules, [self._sheets.own_budget])
                continue
            budgets = [Budget(MAX_SHEET_STEPS, "steps for a sheet"), self._sheets.linked_budget]
            with suppress(ParseError):  # a linked sheet that takes too long is passed over whole
                matches += self._match(placed, rules, budgets)
        return sorted(matches, key=lambda match: match.rank)

    def variable_matches(self, name: str, budget: Budget) -> list[Match]:
        """The rules that set a custom property, weakest first."""
        matches: list[Match] = []
        budget.spend(len(self._sheets.placed))
        for placed in self._sheets.placed:
            if rules := placed.sheet.variables.get(name):
                budget.spend(len(rules))
                matches += self._match(placed, rules, [budget])
        return sorted(matches, key=lambda match: match.rank)

    def _match(
        self, placed: PlacedSheet, rules: Iterable[Rule], budgets: list[Budget]
    ) -> list[Match]:
        rules = [rule for rule in rules if self._finder.could_match(rule.selector)]
        # The search is paid for first, so that a sheet with too many rules is refused at once.
        steps = sum(self._finder.steps(rule.selector) for rule in rules)
        for budget in budgets:
            budget.spend(steps)
        matches = []
        for rule in rules:
            elements = self._finder.find(rule.selector)
            if not elements:
                continue
            for budget in budgets:
                budget.spend(_ELEMENT_STEPS * len(elements) * len(rule.values))
            values, certain = rule.values, placed.certain and rule.certain
            important = values[0].important
            if not certain:
                values = tuple(filter(_cannot_hide, values))
            # Importance turns the order of the layers around.
            layer = self._layer_ranks[placed.full_name(rule.layer)] * (-1 if important else 1)
            order = self._order[placed.number]
            rank = important, layer, rule.selector.specificity, order, rule.position
            matches.append(Match(rank, values, elements, rule.selector.text, placed.url, certain))
        return matches


def _cannot_hide(value: StyleValue) -> bool:
    """A rule that may or may not apply can show text, and never hides it."""
    if value.field not in HIDING:
        return True
    return value.value != HIDING[value.field] and not isinstance(value.value, Unresolved)
