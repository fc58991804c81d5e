"""The cascade of a page's own `<style>` rules."""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

import cssselect

from scrapy_biu.core import html5, limits
from scrapy_biu.core.css import media
from scrapy_biu.core.css.at_rules import Context, rule_runs
from scrapy_biu.core.css.matching import Matcher, UnsupportedError
from scrapy_biu.core.css.style import PROPERTIES, Setting, settings
from scrapy_biu.core.repair import Element

_HIDING = {("display", "none"), ("visible", False), ("zero_font", True)}
# A browser ignores the whole rule for one selector meant for another browser.
_FOREIGN = re.compile(r":-(?:moz|ms|o)-")
_PSEUDO_ELEMENT = re.compile(r"::|:(?:before|after)\b")
_ONE_OF_LIST = re.compile(r"(?:[^,(\[\\]++|\\.|\[[^]]*+]?|\((?:[^()]++|\([^()]*+\))*+\)?)++")
_NOT_ANY = re.compile(r":not\(([^(),]*+,[^()]*+)\)")  # cssselect takes no list there
# Old pages hide their sheets from older browsers in an HTML comment, whose marks CSS ignores.
_COMMENT_MARK = re.compile(r"<!--|-->")
_LONGEST_SELECTOR = 1000
_RULE_STEPS = 10


def sheet_settings(page: Element) -> dict[Element, list[Setting]]:
    """What the page's sheets set on each element, weakest first."""
    budget = limits.Budget(limits.MAX_CSS_STEPS, "steps to apply its style sheets")
    layers: dict[str, int] = {}
    rules = list(_rules(page, layers, budget))
    if not rules:
        return {}
    layers[""] = len(layers)  # rules outside a layer beat all those inside
    matcher = Matcher(page, budget)
    ranked: defaultdict[Element, list[tuple[object, Setting]]] = defaultdict(list)
    for selectors, declarations, context in rules:
        for selector in _ONE_OF_LIST.findall(selectors):
            if not matcher.could_match(selector) or _PSEUDO_ELEMENT.search(selector):
                continue
            specificity, elements = _match(selector, matcher, budget)
            for setting in settings(declarations) if elements else ():
                # A rule that may or may not apply can show text, and never hides it.
                if context.applies or (setting.field, setting.value) not in _HIDING:
                    layer = layers[context.layer] * (-1 if setting.important else 1)
                    budget.spend(len(elements))
                    for element in elements:
                        ranked[element].append(((layer, specificity), setting))
    return {
        element: [setting for _, setting in sorted(found, key=itemgetter(0))]
        for element, found in ranked.items()
    }


def _rules(
    page: Element, layers: dict[str, int], budget: limits.Budget
) -> Iterator[tuple[str, list[html5.Declaration], Context]]:
    for style in page.iter("style"):
        applies = media.holds(style.get("media", ""))
        is_css = style.get("type", "").strip().lower() in ("", "text/css")
        if (
            applies is False
            or not is_css
            or next(style.iterancestors("template"), None) is not None
        ):
            continue
        sheet = _COMMENT_MARK.sub(" ", style.text or "")
        for run, context in rule_runs(sheet, Context(applies), budget):
            if context.layer:
                layers.setdefault(context.layer, len(layers))
            budget.spend(_RULE_STEPS * run.count("{") + run.count(",") + run.count(";"))
            for selectors, declarations in html5.css_rules(run, PROPERTIES):
                if not _FOREIGN.search(selectors):
                    yield selectors, declarations, context


def _match(
    selector: str, matcher: Matcher, budget: limits.Budget
) -> tuple[tuple[int, int, int], set[Element]]:
    """A selector's specificity and matches; no matches for one that cannot be evaluated."""
    if len(selector) <= _LONGEST_SELECTOR:
        budget.spend(_RULE_STEPS + 3 * len(selector))
        try:
            (parsed,) = cssselect.parse(_NOT_ANY.sub(r":not(:is(\1))", selector))
            if not parsed.pseudo_element:
                return parsed.specificity(), matcher.matches(parsed.parsed_tree)
        except limits.ParseError:
            raise
        except (cssselect.SelectorError, UnsupportedError, ValueError, RecursionError):
            pass
    return (0, 0, 0), set()
