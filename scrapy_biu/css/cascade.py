"""The cascade: which style each element of a page ends up with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from turbohtml import Element

from scrapy_biu.css.blank_pages import reveal_blank_page
from scrapy_biu.css.matching import Match, Matcher
from scrapy_biu.css.ordering import PageSheets
from scrapy_biu.css.style import (
    HIDING,
    NO_STYLE,
    Style,
    StyleValue,
    Unresolved,
    read_value,
    sheet_properties,
    style_values,
)
from scrapy_biu.css.variables import Variables
from scrapy_biu.markup.nodes import all_ancestors

# What decides an element's style: the numbers of its matching rules, weakest first, and then its
# `style` attribute, if it has one.
_Causes = tuple[int | str, ...]


class _Winner(NamedTuple):
    """The declaration that decides a field, and its rule unless it is in a `style` attribute."""

    value: StyleValue
    match: Match | None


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
    if not with_sheets:
        return _styles(root, properties, [], None)
    placed = PageSheets(root, sheet_properties(properties), base_url, sheets or {}, scripts_ran)
    matcher = Matcher(root, placed)
    styles = _styles(root, properties, matcher.style_matches(), Variables(root, matcher))
    reveal_blank_page(root, styles)
    _remove_closed_overlays(styles)
    return styles


def _remove_closed_overlays(styles: dict[Element, Style]) -> None:
    """A positioned box with nothing visible in it, such as a shut menu, is as good as absent.

    It takes no room, so the line around it goes on, whatever blocks it holds.
    """
    shows_something = all_ancestors(element for element, style in styles.items() if style.visible)
    for element, style in styles.items():
        if style.positioned and style.visible is False and element not in shows_something:
            styles[element] = style._replace(display="none")


def _styles(
    root: Element, properties: frozenset[str], matches: list[Match], variables: Variables | None
) -> dict[Element, Style]:
    styles: dict[Element, Style] = {}
    for causes, elements in _grouped_by_causes(root, matches).items():
        winners = _winners(causes, matches, properties)
        effects = {field: winner.value.value for field, winner in winners.items()}
        unresolved = {f: value for f, value in effects.items() if isinstance(value, Unresolved)}
        if not unresolved:
            if (style := _style(effects, winners)) != NO_STYLE:
                styles.update(dict.fromkeys(elements, style))
            continue
        for element in elements:
            for field, (name, text) in unresolved.items():
                resolved = variables.resolve(text, element) if variables else None
                parsed = read_value(name, resolved) if resolved else None
                effects[field] = parsed[1] if parsed else getattr(NO_STYLE, field)
            if (style := _style(effects, winners)) != NO_STYLE:
                styles[element] = style
    return styles


def _grouped_by_causes(root: Element, matches: list[Match]) -> dict[_Causes, list[Element]]:
    """The elements, grouped so that the cascade runs once for all that have the same rules."""
    causes: defaultdict[Element, list[int | str]] = defaultdict(list)
    for number, match in enumerate(matches):
        for element in match.elements:
            causes[element].append(number)
    for element in [root, *root.select("[style]")]:
        causes[element].append(element.attr("style") or "")
    groups: defaultdict[_Causes, list[Element]] = defaultdict(list)
    for element, found in causes.items():
        groups[tuple(found)].append(element)
    return groups


def _winners(
    causes: _Causes, matches: list[Match], properties: frozenset[str]
) -> dict[str, _Winner]:
    """For each field, the last important declaration, or else the last one."""
    winners: dict[str, _Winner] = {}
    for cause in causes:
        values: Iterable[StyleValue]
        if isinstance(cause, str):
            match, values = None, style_values(cause, properties)
        else:
            match, values = matches[cause], matches[cause].values
        for value in values:
            earlier = winners.get(value.field)
            if value.important or not (earlier and earlier.value.important):
                winners[value.field] = _Winner(value, match)
    return winners


def _style(effects: dict[str, Any], winners: dict[str, _Winner]) -> Style:
    style = Style(**effects)
    if style.hides:
        field = next(field for field, value in HIDING.items() if effects.get(field) == value)
        if match := winners[field].match:
            return style._replace(hidden_by=f"{match.selector} in {match.url or '<style>'}")
    return style
