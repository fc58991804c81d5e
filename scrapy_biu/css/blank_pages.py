"""Pages that a rule such as `.no-js section {display: none}` leaves blank until a script runs.

`reading/dominant_text.py` spares one element that holds most of the text. This is for a rule that
hides the text in many parts.
"""

from collections import Counter
from collections.abc import Container

from turbohtml import Element, Text

from scrapy_biu.css.style import NO_STYLE, Style
from scrapy_biu.markup.nodes import text_size, text_sizes

_LEAST_TEXT = 200  # characters
_HIDDEN_SHARE = 0.9
_UNCOUNTED = frozenset(["head", "script", "style", "template", "svg", "select", "noscript"])


def reveal_blank_page(root: Element, styles: dict[Element, Style]) -> None:
    """If one rule leaves the page blank, undo its hiding in `styles`."""
    rule = _blanking_rule(root, styles)
    for element, style in styles.items() if rule else ():
        if style.hidden_by == rule:
            display = None if style.display == "none" else style.display
            styles[element] = style._replace(display=display, visible=None, hidden_by=None)


def _blanking_rule(root: Element, styles: dict[Element, Style]) -> str | None:
    """The `hidden_by` of a rule that hides nine tenths of the text, and leaves next to none."""
    if not _hidden_parts(root, styles, ()):  # a quick test: most pages show text early on
        return None
    sizes = text_sizes(root, _UNCOUNTED)
    wrappers = {element for element, size in sizes.items() if size > sizes[root] / 2}
    by_rule: Counter[str | None] = Counter()
    for element in _hidden_parts(root, styles, wrappers):
        by_rule[styles[element].hidden_by] += sizes[element]
    least = max(_LEAST_TEXT, _HIDDEN_SHARE * sizes[root])
    return next((rule for rule, size in by_rule.items() if size > least), None)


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
