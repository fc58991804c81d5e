"""Parsing a sheet into the rules that matter. The result depends on no page, so it is cached."""

import re
import sys
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from scrapy_biu.css import limits, media, supports
from scrapy_biu.css.conditions import Answer
from scrapy_biu.css.imports import Import, Layer, layer_named, preamble
from scrapy_biu.css.selectors import Selector, nest, parse_selectors
from scrapy_biu.css.style import StyleValue, style_values
from scrapy_biu.css.syntax import closing_bracket, declarations, statements

_AT_RULE = re.compile(r"(@[\w-]*+)\s*+(.*)", re.DOTALL)
# What parsing costs, in the steps that `css/limits.py` describes.
_STATEMENT_STEPS = 10
_SELECTOR_STEPS = 25
_CONDITION_STEPS = 3  # for each character
_BYTES_PER_ENTRY = 600  # what a rule, a variable or a layer takes in memory, roughly


class Rule(NamedTuple):
    """One selector, with declarations that are either all important or all normal."""

    selector: Selector
    values: tuple[StyleValue, ...]
    position: int
    layer: Layer
    certain: bool  # the conditions around it are known to hold


@dataclass(eq=False)
class Sheet:
    """A parsed sheet. Pages share it, so nothing changes it after parsing."""

    preamble: list[Import | Layer] = field(default_factory=list)
    layers: dict[Layer, None] = field(default_factory=dict)  # in the order of first mention
    # Each rule is filed under a class or id that it requires, or under "".
    rules: dict[str, list[Rule]] = field(default_factory=dict)
    variables: dict[str, list[Rule]] = field(default_factory=dict)  # by the name that they set
    steps: int = 0  # what parsing took, which a page is charged even if the sheet was cached
    size: int = 0  # in bytes, with its text


class _Context(NamedTuple):
    """What the blocks around a statement say about it."""

    applies: Answer = True
    layer: Layer = ()
    selectors: str | None = None  # of the rule that it is nested in


_IGNORED = _Context(applies=False)


@cached(LRUCache(limits.PARSED_CACHE_BYTES, getsizeof=lambda sheet: sheet.size), lock=Lock())
def parse_sheet(css: str, properties: frozenset[str]) -> Sheet:
    """The rules that set these properties. A sheet past the limit has no rules, only `steps`."""
    parser = _Parser(properties)
    parser.read(css)
    sheet = parser.sheet
    if sheet.steps > limits.MAX_PARSE_STEPS:
        sheet = Sheet(steps=sheet.steps)
    sheet.size += sys.getsizeof(css) + 2 * _BYTES_PER_ENTRY
    return sheet


class _Parser:
    def __init__(self, properties: frozenset[str]) -> None:
        self.sheet = Sheet()
        self._properties = properties
        self._position = 0

    def read(self, css: str) -> None:
        sheet = self.sheet
        sheet.preamble = list(preamble(css))
        sheet.steps += _STATEMENT_STEPS * len(sheet.preamble)
        sheet.size += _BYTES_PER_ENTRY * len(sheet.preamble)
        stack = [_Context()]
        pending: list[str] = []  # the declarations since the last nested rule
        spoiled = False  # a stray `}` or `;` becomes part of the next selector
        for text, block, end in statements(css):
            self._position += 1
            sheet.steps += _STATEMENT_STEPS + text.count(",")
            if sheet.steps > limits.MAX_PARSE_STEPS:
                return
            context = stack[-1]
            opens = block is not None or end == "{"
            if not opens:
                if text.startswith("@"):
                    self._name_layers(text, context)
                elif context.selectors is not None:
                    pending.append(text)
                else:
                    spoiled = end == ";" or len(stack) == 1
            if pending and end != ";":
                self._add_rules(";".join(pending), context)
                pending.clear()
            if opens:
                ignored = spoiled or context.applies is False or len(stack) > limits.MAX_NESTING
                inner = _IGNORED if ignored else self._enter(text, context)
                spoiled = False
                if block is None:
                    stack.append(inner)
                else:
                    self._add_rules(block, inner)
            elif end == "}" and len(stack) > 1:
                stack.pop()

    def _enter(self, text: str, outer: _Context) -> _Context:
        """The context inside the block that follows this selector list or at-rule."""
        at_rule = _AT_RULE.match(text)
        if not at_rule:
            if outer.selectors is not None:
                text = nest(text, outer.selectors)
                self.sheet.steps += len(text)
            return _Context(outer.applies, outer.layer, text)
        name, prelude = at_rule[1].lower(), at_rule[2]
        answer: Answer = False
        if name == "@layer":
            layer = layer_named(prelude) if prelude else (self._position,)
            return outer._replace(layer=self._add_layer(outer.layer + layer))
        if name in ("@media", "@supports"):
            self.sheet.steps += _CONDITION_STEPS * len(prelude)
            answer = media.holds(prelude) if name == "@media" else supports.holds(prelude)
        elif name == "@container":  # it depends on the layout
            answer = None
        elif name == "@scope" and prelude.startswith("("):
            end = closing_bracket(prelude, 0)
            outer = self._enter(f":where({prelude[1:end]})", outer)
            answer = None if prelude[end + 1 :] else True  # its lower boundary is not followed
        return outer if answer else outer._replace(applies=answer)

    def _name_layers(self, text: str, context: _Context) -> None:
        if text.lower().startswith("@layer") and context.applies is not False:
            for name in text[len("@layer") :].split(","):
                if self.sheet.steps <= limits.MAX_PARSE_STEPS:
                    self._add_layer(context.layer + layer_named(name))

    def _add_layer(self, layer: Layer) -> Layer:
        layer = layer[: limits.MAX_NESTING]
        self.sheet.steps += _SELECTOR_STEPS * len(layer)
        self.sheet.size += _BYTES_PER_ENTRY
        self.sheet.layers[layer] = None
        return layer

    def _add_rules(self, block: str, context: _Context) -> None:
        if context.applies is False or not context.selectors:
            return
        sheet = self.sheet
        sheet.steps += 2 * block.count(";")
        values, variables = style_values(block, self._properties), variable_values(block)
        if not values and not variables:
            return
        # The declarations of one rule share a rank in the cascade, so important ones get their own.
        groups = [tuple(v for v in values if v.important is flag) for flag in (False, True)]
        groups = [group for group in groups if group] + [(value,) for value in variables]
        each = _SELECTOR_STEPS + _STATEMENT_STEPS * len(groups)
        sheet.steps += each * (context.selectors.count(",") + 1) + len(context.selectors) // 4
        if sheet.steps > limits.MAX_PARSE_STEPS:
            return
        for selector in parse_selectors(context.selectors) or ():
            sheet.size += _BYTES_PER_ENTRY * len(groups) + 2 * len(selector.text)
            key = selector.required[-1] if selector.required else ""
            for group in groups:
                rule = Rule(selector, group, self._position, context.layer, bool(context.applies))
                if group[0].field.startswith("--"):
                    sheet.variables.setdefault(group[0].field, []).append(rule)
                else:
                    sheet.rules.setdefault(key, []).append(rule)


def variable_values(block: str) -> list[StyleValue]:
    """The custom properties that a block sets. Their names stand in for fields."""
    return [
        StyleValue(name, text[: limits.LONGEST_VALUE], important)
        for name, text, important in (declarations(block) if "--" in block else ())
        if name.startswith("--")
    ]
