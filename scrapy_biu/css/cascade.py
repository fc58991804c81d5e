"""The cascade: which style each element of a page ends up with."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from functools import partial
from typing import Any

from turbohtml import Element, Text

from scrapy_biu.css.matching import Match, Matcher, attribute_matches, weakest_first
from scrapy_biu.css.ordering import PageSheets
from scrapy_biu.css.style import (
    HIDING,
    LITERAL,
    NO_STYLE,
    Style,
    Unresolved,
    read_value,
    style_values,
)
from scrapy_biu.css.variables import Variables
from scrapy_biu.markup.nodes import all_ancestors, text_size, text_sizes

# A page is blank if it shows no more characters than this, and one rule hides this share of them.
_LEAST_TEXT = 200
_HIDDEN_SHARE = 0.9
_UNCOUNTED = frozenset(["head", "script", "style", "template", "svg", "select", "noscript"])


def page_styles(
    root: Element,
    properties: frozenset[str],
    with_sheets: bool,
    base_url: str = "",
    sheets: Mapping[str, str] | None = None,
    scripts_ran: bool = False,
) -> dict[Element, Style]:
    """The style of each element that has one.

    Args:
        root: The page's `html` element.
        properties: The CSS properties to read: `LITERAL` or `MEANING`.
        with_sheets: Whether sheets count, or only `style` attributes.
        base_url: What the page's links are relative to.
        sheets: The CSS of linked and imported sheets, by URL.
        scripts_ran: Whether the page comes from a browser that ran its scripts.
    """
    inline = attribute_matches(root, partial(style_values, properties=properties))
    if not with_sheets:
        return _styles(inline, None)
    if properties == LITERAL:
        # The literal text is a browser's `innerText`, which keeps text of font size zero. So a zero
        # size counts only in a `style` attribute, where it marks noise against copying.
        properties -= {"font", "font-size"}
    matcher = Matcher(root, PageSheets(root, properties, base_url, sheets or {}, scripts_ran))
    styles = _styles(matcher.style_matches() + inline, Variables(root, matcher))
    _reveal_blank_page(root, styles)
    _remove_closed_overlays(styles)
    return styles


def _styles(matches: list[Match], variables: Variables | None) -> dict[Element, Style]:
    winners: defaultdict[Element, dict[str, Match]] = defaultdict(dict)
    for match in weakest_first(matches):
        for element in match.elements:
            winners[element][match.field] = match
    # Elements with the same winners share a style, unless a `var()` makes it each one's own.
    shared: dict[tuple[Match, ...], Style] = {}
    styles = {}
    for element, won in winners.items():
        if (style := shared.get(key := tuple(won.values()))) is None:
            style = _style(won, element, variables)
            if not any(isinstance(match.value, Unresolved) for match in key):
                shared[key] = style
        if style != NO_STYLE:
            styles[element] = style
    return styles


def _style(winners: dict[str, Match], element: Element, variables: Variables | None) -> Style:
    """An element's style, from the declaration that wins each field."""
    effects: dict[str, Any] = {}
    for field, match in winners.items():
        if not isinstance(match.value, Unresolved):
            effects[field] = match.value
            continue
        text = variables.resolve(match.value.text, element) if variables else None
        if text and (parsed := read_value(match.value.name, text)):
            effects[field] = parsed[1]
    for field in ("display", "visible", "zero_font"):
        if effects.get(field) == HIDING[field]:
            return Style(**effects, hidden_by=winners[field].rule)
    return Style(**effects)


def _remove_closed_overlays(styles: dict[Element, Style]) -> None:
    """A positioned box with nothing visible in it, such as a shut menu, is as good as absent.

    It takes no room, so the line around it goes on, whatever blocks it holds.
    """
    shows_something = all_ancestors(element for element, style in styles.items() if style.visible)
    for element, style in styles.items():
        if style.positioned and style.visible is False and element not in shows_something:
            styles[element] = style._replace(display="none")


def _reveal_blank_page(root: Element, styles: dict[Element, Style]) -> None:
    """Undo a rule such as `.no-js section {display: none}`, which leaves the page blank.

    `reading/dominant_text.py` spares one element that holds most of the text. This is for a rule
    that hides the text in many parts, until a script runs.
    """
    if not _hidden_parts(root, styles, ()):  # a quick test: most pages show text early on
        return
    sizes = text_sizes(root, _UNCOUNTED)
    wrappers = {element for element, size in sizes.items() if size > sizes[root] / 2}
    by_rule: Counter[str | None] = Counter()
    for element in _hidden_parts(root, styles, wrappers):
        by_rule[styles[element].hidden_by] += sizes[element]
    least = max(_LEAST_TEXT, _HIDDEN_SHARE * sizes[root])
    for element, style in styles.items():
        if by_rule[style.hidden_by] > least:
            display = None if style.display == "none" else style.display
            styles[element] = style._replace(display=display, visible=None, hidden_by=None)


def _hidden_parts(
    root: Element, styles: dict[Element, Style], spared: Container[Element]
) -> list[Element]:
    """The outermost elements that rules hide, or none if the page shows enough text."""
    shown = 0
    hidden = []
    stack = [iter(root)]
    while stack and shown <= _LEAST_TEXT:
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
        elif type(node) is Text:
            shown += text_size(node.data)
        elif type(node) is Element and node.tag not in _UNCOUNTED:
            style = styles.get(node, NO_STYLE)
            if style.hidden_by and not style.zero_font and node not in spared:
                hidden.append(node)
            else:
                stack.append(iter(node))
    return hidden if shown <= _LEAST_TEXT else []
