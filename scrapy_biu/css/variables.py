"""`var()`. A custom property is looked up only when a winning declaration needs it."""

import re
from functools import cached_property

from turbohtml import Element

from scrapy_biu.css.limits import LONGEST_VALUE, MAX_NESTING, MAX_VARIABLE_STEPS
from scrapy_biu.css.matching import Match, Matcher, attribute_matches, weakest_first
from scrapy_biu.css.style import variable_values
from scrapy_biu.css.syntax import closing_bracket
from scrapy_biu.limits import Budget, ParseError

_VAR = re.compile(r"var\(", re.IGNORECASE)
_LOOKUP_STEPS = 10


class Variables:
    """The custom properties of one page."""

    def __init__(self, root: Element, matcher: Matcher) -> None:
        self._root = root
        self._matcher = matcher
        self._budget = Budget(MAX_VARIABLE_STEPS, "steps to resolve variables")
        self._declared: dict[str, dict[Element, str]] = {}
        self._computed: dict[str, dict[Element, str | None]] = {}

    def resolve(self, text: str, element: Element) -> str | None:
        """The text with each `var()` replaced, or `None` if one has no value or takes too long."""
        try:
            return self._substitute(text, element, 0)
        except ParseError:
            return None

    def _substitute(self, text: str, element: Element, depth: int) -> str | None:
        result, start = "", 0
        while match := _VAR.search(text, start):
            self._budget.spend(_LOOKUP_STEPS + len(text))
            if depth > MAX_NESTING:
                return None
            end = closing_bracket(text, match.end() - 1)
            name, comma, fallback = text[match.end() : end].partition(",")
            value = self._value(name.strip(), element, depth + 1)
            if value is None and comma:
                value = self._substitute(fallback, element, depth + 1)
            if value is None or len(result) > LONGEST_VALUE:
                return None
            result += text[start : match.start()] + value
            start = end + 1
        return (result + text[start:])[:LONGEST_VALUE]

    def _value(self, name: str, element: Element, depth: int) -> str | None:
        """The value that the element has or inherits."""
        if name not in self._declared:
            self._declared[name], self._computed[name] = self._declarations(name), {}
        declared, computed = self._declared[name], self._computed[name]
        heirs, value = [], None
        node = element if declared else None
        while isinstance(node, Element):
            if node in computed:
                value = computed[node]
                break
            heirs.append(node)
            text = declared.get(node, "inherit")
            if text not in ("inherit", "unset"):
                computed[node] = None  # so that a variable which refers to itself has no value
                value = None if text == "initial" else self._substitute(text, node, depth)
                break
            node = node.parent  # type: ignore[assignment]
        computed.update(dict.fromkeys(heirs, value))
        self._budget.spend(len(heirs))
        return value

    def _declarations(self, name: str) -> dict[Element, str]:
        """The winning declaration on each element that has one."""
        matches = self._matcher.variable_matches(name, self._budget) + self._inline.get(name, [])
        return {
            each: str(match.value) for match in weakest_first(matches) for each in match.elements
        }

    @cached_property
    def _inline(self) -> dict[str, list[Match]]:
        """What `style` attributes declare, by name."""
        found: dict[str, list[Match]] = {}
        for match in attribute_matches(self._root, variable_values):
            found.setdefault(match.field, []).append(match)
        return found
