"""The cascade: which style each element of a page ends up with."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from operator import itemgetter

from turbohtml import Element, SelectorSyntaxError, cssom
from turbohtml.convert import css_specificity

from scrapy_biu import limits
from scrapy_biu.css import media
from scrapy_biu.css.at_rules import Context, rule_runs
from scrapy_biu.css.style import (
    NO_STYLE,
    Style,
    StyleValue,
    inline_values,
    style_from,
    style_values,
)
from scrapy_biu.markup.repair import count

_HIDING = {("display", "none"), ("visible", False), ("zero_font", True), ("clipped", True)}
# A browser ignores the whole rule for one selector meant for another browser.
_FOREIGN = re.compile(r":-(?:moz|ms|o)-")
_ONE_OF_LIST = re.compile(r"(?:[^,(\[\\]++|\\.|\[[^]]*+]?|\((?:[^()]++|\([^()]*+\))*+\)?)++")
_REQUIRED_NAME = re.compile(r"[.#](?:[\w-]|\\[^0-9a-fA-F])++(?!\\)")
_OPTIONAL_PART = re.compile(r"\[[^]]*+]?|\(.*", re.DOTALL)
# Old pages hide their sheets from older browsers in an HTML comment, whose marks CSS ignores.
_COMMENT_MARK = re.compile(r"<!--|-->")
_LONGEST_SELECTOR = 1000
_RULE_STEPS = 10
_ELEMENT_STEPS = 4
_NODES_A_STEP = 20  # the library matches this many nodes while Python takes one step


def page_styles(
    root: Element, properties: frozenset[str], with_sheets: bool
) -> dict[Element, Style]:
    """The style of each element that has one, from its attribute and, if asked, the sheets."""
    values = _sheet_values(root, properties) if with_sheets else {}
    parsed = cache(inline_values)  # a page repeats the same few attributes
    for element in [root, *root.select("[style]")]:
        if inline := parsed(element.attr("style") or "", properties):
            values[element] = values.get(element, []) + inline
    styles = {element: style_from(found) for element, found in values.items()}
    return {element: style for element, style in styles.items() if style != NO_STYLE}


def _sheet_values(root: Element, properties: frozenset[str]) -> dict[Element, list[StyleValue]]:
    """What the page's sheets set on each element, weakest first."""
    budget = limits.Budget(limits.MAX_CSS_STEPS, "steps to apply its style sheets")
    layers: dict[str, int] = {}
    rules = list(_rules(root, properties, layers, budget))
    if not rules:
        return {}
    layers[""] = len(layers)  # rules outside a layer beat all those inside
    names = _names_on(root)
    match_steps = _RULE_STEPS + int(count(root, "/descendant::node()")) // _NODES_A_STEP
    ranked: defaultdict[Element, list[tuple[object, StyleValue]]] = defaultdict(list)
    for selectors, values, context in rules:
        for selector in _ONE_OF_LIST.findall(selectors):
            if len(selector) > _LONGEST_SELECTOR or not _could_match(selector, names):
                continue
            if ":defined" in selector:  # it holds once a script has run
                continue
            budget.spend(match_steps)
            try:
                elements = (root.parent or root).select(selector)
                specificity = css_specificity(selector)[0]
            except SelectorSyntaxError:  # a pseudo-element, or what cannot be evaluated
                continue
            for value in values:
                # A rule that may or may not apply can show text, and never hides it.
                if context.applies or (value.field, value.value) not in _HIDING:
                    layer = layers[context.layer] * (-1 if value.important else 1)
                    budget.spend(_ELEMENT_STEPS * len(elements))
                    for element in elements:
                        ranked[element].append(((layer, specificity), value))
    return {
        element: [value for _, value in sorted(found, key=itemgetter(0))]
        for element, found in ranked.items()
    }


def _rules(
    root: Element, properties: frozenset[str], layers: dict[str, int], budget: limits.Budget
) -> Iterator[tuple[str, list[StyleValue], Context]]:
    for style in root.iter_elements("style"):
        applies = media.holds(style.attr("media") or "")
        is_css = (style.attr("type") or "").strip().lower() in ("", "text/css")
        if applies is False or not is_css or style.closest("template"):
            continue
        sheet = _COMMENT_MARK.sub(" ", style.text)
        for run, context in rule_runs(sheet, Context(applies), budget):
            if context.layer:
                layers.setdefault(context.layer, len(layers))
            budget.spend(_RULE_STEPS * run.count("{") + run.count(",") + run.count(";"))
            for rule in cssom.StyleSheet(run).rules:
                if not (properties.isdisjoint(rule.style) or _FOREIGN.search(rule.selector_text)):
                    yield rule.selector_text, style_values(rule.style, properties), context


def _names_on(root: Element) -> set[str]:
    """Each `.class` and `#id` that the page uses."""
    names: set[str] = set()
    for element in [root, *root.select("[class], [id]")]:
        names.update(f".{name}" for name in (element.attr("class") or "").split())
        names.add(f"#{element.attr('id')}")
    return names


def _could_match(selector: str, names: set[str]) -> bool:
    """A quick test, which spares matching the many selectors written for other pages."""
    required = _REQUIRED_NAME.findall(_OPTIONAL_PART.sub(" ", selector))
    return all(name.replace("\\", "") in names for name in required)
