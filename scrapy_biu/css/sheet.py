"""Parsing a sheet into the rules that matter. The result depends on no page, so it is cached."""

import re
import sys
from collections.abc import Iterator
from itertools import islice
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from scrapy_biu.css import limits
from scrapy_biu.css.conditions import UNKNOWN, Answer, is_supported, media_holds
from scrapy_biu.css.selectors import Selector, nest, parse_selectors
from scrapy_biu.css.style import StyleValue, style_values, variable_values
from scrapy_biu.css.syntax import STRING, closing_bracket, statements, unescape
from scrapy_biu.limits import ParseError

# A layer's name, after those of the layers around it. An anonymous layer has a number.
Layer = tuple[str | int, ...]

_IMPORT = re.compile(
    rf"""@import\s*+(?:url\(\s*+(?:({STRING})|([^\s()]*+))\s*+\)|({STRING}))\s*+
    (layer\b(?:\(([^()]*+)\))?)?\s*+""",
    re.IGNORECASE | re.VERBOSE,
)
_AT_RULE = re.compile(r"(@[\w-]*+)\s*+(.*)", re.DOTALL)
# What parsing costs, in the steps that `css/limits.py` describes.
_STATEMENT_STEPS = 10
_SELECTOR_STEPS = 25
_CONDITION_STEPS = 3  # for each character
_BYTES_PER_ENTRY = 600  # what a rule, a variable or a layer takes in memory, roughly


class Rule(NamedTuple):
    """One selector, with its declarations."""

    position: int
    selector: Selector
    values: list[StyleValue]
    layer: Layer
    applies: Answer  # whether the conditions around it hold


class Mention(NamedTuple):
    """A layer that a sheet names, and the sheet that it imports into that layer, if any."""

    layer: Layer
    href: str = ""
    applies: Answer = True


class _Context(NamedTuple):
    """What the blocks around a statement say about it."""

    applies: Answer = True
    layer: Layer = ()
    selectors: str | None = None  # of the rule that it is nested in


_IGNORED = _Context(applies=False)


class Sheet:
    """A parsed sheet. Pages share it, so nothing changes it after `read`.

    Attributes:
        mentions: Its imports and layers, in their order.
        rules: Each is filed under a class or id that it requires, or under "".
        variables: The rules that set custom properties, by the name of each.
        steps: What parsing took, which a page is charged even if the sheet was cached.
        size: What it takes in memory, in bytes.
    """

    def __init__(self, properties: frozenset[str], steps: int = 0) -> None:
        self.mentions: list[Mention] = []
        self.rules: dict[str, list[Rule]] = {}
        self.variables: dict[str, list[Rule]] = {}
        self.steps = steps
        self.size = 2 * _BYTES_PER_ENTRY
        self._properties = properties
        self._position = 0

    def read(self, css: str) -> None:
        """Add the rules of some CSS. Raises `ParseError` if that takes too many steps."""
        for mention in preamble(css):
            self._mention(mention)
        stack = [_Context()]
        pending: list[str] = []  # the declarations since the last nested rule
        spoiled = False  # a stray `}` or `;` becomes part of the next selector
        for text, block, end in statements(css):
            self._position += 1
            self._spend(_STATEMENT_STEPS + text.count(","))
            context = stack[-1]
            opens = block is not None or end == "{"
            if not opens:
                if text.startswith("@"):
                    for layer in _named_layers(text) if context.applies else ():
                        self._mention(Mention(context.layer + layer))
                elif context.selectors is not None:
                    pending.append(text)
                else:
                    spoiled = end == ";" or len(stack) == 1
            if pending and end != ";":
                self._add_rules(";".join(pending), context)
                pending.clear()
            if opens:
                ignored = spoiled or not context.applies or len(stack) > limits.MAX_NESTING
                inner = _IGNORED if ignored else self._enter(text, context)
                spoiled = False
                if block is None:
                    stack.append(inner)
                else:
                    self._add_rules(block, inner)
            elif end == "}" and len(stack) > 1:
                stack.pop()

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > limits.MAX_PARSE_STEPS:
            raise ParseError("the sheet takes too many steps to parse")

    def _mention(self, mention: Mention) -> None:
        self._spend(_STATEMENT_STEPS + _SELECTOR_STEPS * len(mention.layer))
        self.size += _BYTES_PER_ENTRY
        self.mentions.append(mention)

    def _enter(self, text: str, outer: _Context) -> _Context:
        """The context inside the block that follows this selector list or at-rule."""
        at_rule = _AT_RULE.match(text)
        if not at_rule:
            if outer.selectors is not None:
                text = nest(text, outer.selectors)
                self._spend(len(text))
            return _Context(outer.applies, outer.layer, text)
        name, prelude = at_rule[1].lower(), at_rule[2]
        answer: Answer = False
        if name == "@layer":
            layer = outer.layer + (_layer(prelude) if prelude else (self._position,))
            self._mention(Mention(layer := layer[: limits.MAX_NESTING]))
            return outer._replace(layer=layer)
        if name in ("@media", "@supports"):
            self._spend(_CONDITION_STEPS * len(prelude))
            answer = media_holds(prelude) if name == "@media" else is_supported(prelude)
        elif name == "@container":  # it depends on the layout
            answer = UNKNOWN
        elif name == "@scope" and prelude.startswith("("):
            end = closing_bracket(prelude, 0)
            outer = self._enter(f":where({prelude[1:end]})", outer)
            answer = UNKNOWN if prelude[end + 1 :] else True  # its lower boundary is not followed
        return outer._replace(applies=min(outer.applies, answer))

    def _add_rules(self, block: str, context: _Context) -> None:
        applies, layer, selectors = context
        if not applies or not selectors:
            return
        self._spend(2 * block.count(";"))
        values, variables = style_values(block, self._properties), variable_values(block)
        if not (count := bool(values) + len(variables)):
            return
        steps_each = _SELECTOR_STEPS + _STATEMENT_STEPS * count
        self._spend(steps_each * (selectors.count(",") + 1) + len(selectors) // 4)
        for selector in parse_selectors(selectors) or ():
            self.size += _BYTES_PER_ENTRY * count + 2 * len(selector.text)
            if values:
                rule = Rule(self._position, selector, values, layer, applies)
                key = selector.required[-1] if selector.required else ""
                self.rules.setdefault(key, []).append(rule)
            for variable in variables:
                rule = Rule(self._position, selector, [variable], layer, applies)
                self.variables.setdefault(variable.field, []).append(rule)


@cached(LRUCache(limits.PARSED_CACHE_BYTES, getsizeof=lambda sheet: sheet.size), lock=Lock())
def parse_sheet(css: str, properties: frozenset[str]) -> Sheet:
    """The rules that set these properties. A sheet past the limit has no rules, only `steps`."""
    sheet = Sheet(properties)
    try:
        sheet.read(css)
    except ParseError:
        sheet = Sheet(properties, sheet.steps)
    sheet.size += sys.getsizeof(css)
    return sheet


def preamble(css: str) -> Iterator[Mention]:
    """The imports at the start of a sheet, the only place where they count, and layers between."""
    for number, (text, _, end) in enumerate(islice(statements(css), 2 * limits.MAX_SHEETS)):
        if match := _IMPORT.match(text) if end != "{" else None:
            # These numbers are negative, to differ from those of the sheet's own layers.
            found = _import(match, anonymous=-1 - number)
            if found.applies:
                yield found
        elif end == ";" and text[:8].lower().startswith(("@import", "@layer", "@charset")):
            yield from map(Mention, islice(_named_layers(text), limits.MAX_SHEETS))
        else:
            return


def _import(match: re.Match[str], anonymous: int) -> Mention:
    quoted = match[1] or match[3]
    href = unescape(quoted[1:-1] if quoted else match[2])
    layer = _layer(match[5]) if match[5] else (anonymous,) if match[4] else ()
    queries = match.string[match.end() :]
    if not queries.lower().startswith("supports("):
        return Mention(layer, href, media_holds(queries))
    end = closing_bracket(queries, len("supports")) + 1
    applies = min(is_supported(queries[len("supports") : end]), media_holds(queries[end:]))
    return Mention(layer, href, applies)


def _named_layers(statement: str) -> Iterator[Layer]:
    """The layers in a statement such as `@layer a, b.c`. Other statements have none."""
    if statement[: len("@layer")].lower() == "@layer":
        yield from map(_layer, statement[len("@layer") :].split(","))


def _layer(dotted_name: str) -> Layer:
    return tuple(dotted_name.strip().split(".", limits.MAX_NESTING))
