"""Pages that a rule such as `.no-js section {display: none}` leaves blank until a script runs.

`reading/dominant_text.py` spares one element that holds most of the text. This is for a rule that
hides the text in many parts.
"""

from collections import Counter

from turbohtml import Element, Text

from scrapy_biu.css.style import NO_STYLE, Style
from scrapy_biu.markup.nodes import nodes_under

_LEAST = 200  # characters
_SHARE = 0.9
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
    shown = 0
    hidden: list[tuple[str, Element]] = []
    stack = [iter(root)]
    while stack:
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
        elif type(node) is Text:
            shown += len(node.data.strip())
            if shown > _LEAST:
                return None
        elif type(node) is Element and node.tag not in _UNCOUNTED:
            style = styles.get(node, NO_STYLE)
            if style.hidden_by and not style.zero_font and node.tag != "body":
                hidden.append((style.hidden_by, node))
            else:
                stack.append(iter(node))
    sizes = [_size(element) for _, element in hidden]
    total = shown + sum(sizes)
    if total <= _LEAST or max(sizes) > max(_LEAST, total / 2):
        return None
    by_rule: Counter[str] = Counter()
    for (rule, _), size in zip(hidden, sizes, strict=True):
        by_rule[rule] += size
    ((rule, size),) = by_rule.most_common(1)
    return rule if size > _SHARE * total else None


def _size(element: Element) -> int:
    nodes = nodes_under(element, _UNCOUNTED)
    return sum(len(node.data.strip()) for node in nodes if type(node) is Text)
