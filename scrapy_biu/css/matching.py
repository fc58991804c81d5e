"""Finding the elements that a page's rules and `style` attributes apply to."""

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from operator import attrgetter

from msgspec import Struct
from turbohtml import Element

from scrapy_biu.css.conditions import UNKNOWN
from scrapy_biu.css.limits import MAX_SHEET_STEPS
from scrapy_biu.css.ordering import PageSheets, PlacedSheet
from scrapy_biu.css.selectors import Selector
from scrapy_biu.css.sheet import Rule
from scrapy_biu.css.style import HIDING, Effect, StyleValue, Unresolved
from scrapy_biu.limits import Budget, ParseError
from scrapy_biu.markup.nodes import count

# What matching costs, in the steps that `css/limits.py` describes.
_SELECTOR_STEPS = 10
_ELEMENT_STEPS = 4
_NODES_PER_STEP = 20  # turbohtml searches this many nodes while Python takes one step
_CHARACTERS_PER_PASS = 100  # a longer selector costs as much as several
_CLASS_CHARACTERS_PER_STEP = 200
_COMMENTS_PER_STEP = 100  # `:empty` and `:first-child` have to skip them
_USUAL_DEPTH = 64
_DEEP_PAGE_FACTOR = 8  # a test may climb through all of an element's ancestors


class Match(Struct, eq=False):
    """A declaration that applies to some elements."""

    rank: tuple[object, ...]  # of two, the higher wins, or else the later
    field: str
    value: Effect | Unresolved
    elements: list[Element]
    rule: str | None = None  # such as ".old in <style>". A `style` attribute is no rule.


def attribute_matches(root: Element, read: Callable[[str], list[StyleValue]]) -> list[Match]:
    """What `read` finds in the `style` attributes, which rank above every layer."""
    by_style = defaultdict(list)
    for element in [root, *root.select("[style]")]:
        by_style[element.attr("style") or ""].append(element)
    return [
        Match((important, math.inf), field, value, elements)
        for style, elements in by_style.items()
        for field, value, important in read(style)
    ]


def weakest_first(matches: list[Match]) -> list[Match]:
    """The matches in the order of the cascade."""
    return sorted(matches, key=attrgetter("rank"))


class Matcher:
    """Matches the rules of one page's sheets.

    turbohtml tests the selectors. An index spares it a search of the whole page for each class.
    """

    def __init__(self, root: Element, sheets: PageSheets) -> None:
        self._root = root
        self._top = root.parent or root
        self._sheets = sheets
        self._layer_ranks = sheets.layer_ranks()
        self._found: dict[str, list[Element]] = {}
        self._longest_class = 0

    def style_matches(self) -> list[Match]:
        """The declarations that set a style."""
        matches: list[Match] = []
        for placed in self._sheets.placed:
            index = placed.sheet.rules
            keys = ["", *sorted(index.keys() & self._by_name.keys())] if index else []
            rules = [rule for key in keys for rule in index.get(key, ())]
            if not placed.urls:
                matches += self._match(placed, rules, self._sheets.own_budget)
                continue
            budget = Budget(MAX_SHEET_STEPS, "steps for a sheet")
            with suppress(ParseError):  # a linked sheet that takes too long is passed over whole
                matches += self._match(placed, rules, budget, self._sheets.linked_budget)
        return matches

    def variable_matches(self, name: str, budget: Budget) -> list[Match]:
        """The declarations that set a custom property."""
        matches: list[Match] = []
        for placed in self._sheets.placed:
            rules = placed.sheet.variables.get(name, [])
            budget.spend(1 + len(rules))
            matches += self._match(placed, rules, budget) if rules else []
        return matches

    def _match(self, placed: PlacedSheet, rules: list[Rule], *budgets: Budget) -> list[Match]:
        """The declarations of some rules of a sheet, in the sheet's order."""
        # Most rules of a site's sheet are for its other pages.
        rules = [r for r in rules if all(map(self._by_name.__contains__, r.selector.required))]
        # The search is paid for first, so that a sheet with too many rules is refused at once.
        steps = sum(self._steps(rule.selector) for rule in rules)
        for budget in budgets:
            budget.spend(steps)
        matches = []
        for _, selector, values, layer, applies in sorted(rules, key=attrgetter("position")):
            if not (elements := self._find(selector)):
                continue
            for budget in budgets:
                budget.spend(_ELEMENT_STEPS * len(elements) * len(values))
            if UNKNOWN in (placed.applies, applies):
                # A rule that may or may not apply can show text, and never hides it.
                values = [value for value in values if not _may_hide(value)]
            layer_rank = self._layer_ranks[placed.full_name(layer)]
            rule = f"{selector.text} in {placed.urls[-1] if placed.urls else '<style>'}"
            for field, value, important in values:
                # Importance turns the order of the layers around.
                rank = important, -layer_rank if important else layer_rank, selector.specificity
                matches.append(Match(rank, field, value, elements, rule))
        return matches

    @cached_property
    def _by_name(self) -> dict[str, list[Element]]:
        """The elements of each `.class` and `#id`, in lower case, since old pages ignore case."""
        by_attribute = defaultdict(list)
        for element in self._top.select("[class]"):
            by_attribute[element.attr("class") or ""].append(element)
        self._longest_class = max(map(len, by_attribute), default=0)
        found: defaultdict[str, list[Element]] = defaultdict(list)
        for classes, elements in by_attribute.items():
            for name in set(classes.lower().split()):
                found[f".{name}"] += elements
        for element in self._top.select("[id]"):
            found[f"#{element.attr('id')}".lower()].append(element)
        return dict(found)

    def _steps(self, selector: Selector) -> int:
        """What `_find` costs."""
        if selector.subject:
            tests = len(self._by_name[selector.subject])
        else:
            tests = self._node_count // _NODES_PER_STEP
        tests *= _DEEP_PAGE_FACTOR if self._is_deep else 1
        tests += self._longest_class // _CLASS_CHARACTERS_PER_STEP
        tests += self._comment_count // _COMMENTS_PER_STEP
        return _SELECTOR_STEPS + tests * (1 + len(selector.text) // _CHARACTERS_PER_PASS)

    def _find(self, selector: Selector) -> list[Element]:
        """The elements that a selector matches, in no particular order."""
        text = selector.text
        if text not in self._found:
            try:
                if selector.subject:
                    found = [one for one in self._by_name[selector.subject] if one.matches(text)]
                else:
                    found = self._top.select(text)
            except (ValueError, RecursionError):
                found = []
            self._found[text] = found
        return self._found[text]

    @cached_property
    def _is_deep(self) -> bool:
        return count(self._root, "/*" * _USUAL_DEPTH) > 0

    @cached_property
    def _comment_count(self) -> int:
        return int(count(self._root, "/descendant::comment()"))

    @cached_property
    def _node_count(self) -> int:
        return int(count(self._root, "/descendant::node()"))


def _may_hide(declared: StyleValue) -> bool:
    field, value, _ = declared
    if field.startswith("--"):
        return value in ("none", "hidden", "collapse", "0", "0px")
    return field in HIDING and (value == HIDING[field] or isinstance(value, Unresolved))
