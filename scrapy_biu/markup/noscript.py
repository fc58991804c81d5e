"""Keeping the content of a `noscript` from changing the tree around it.

To a parser that runs no scripts, a tracking pixel in `<head><noscript>` starts the body, and the
title and metas after it land there. So the content of such an element is parsed apart.
So is that of every `noscript` in a page whose scripts ran, since its browser took it for text.
"""

import re

import turbohtml
from turbohtml import Element, Node, Text

from scrapy_biu import limits
from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import nodes_under

_ATTRIBUTES = r"""(?=[\s/>])(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+>"""
# One thing that can stand in a head, or before it.
_HEAD_PART = re.compile(
    rf"""\s*+(?:
        <!--.*?--> | <[!?](?!--)[^>]*+>
      | <(?:html|head|meta|link|base){_ATTRIBUTES} | </(?:meta|link|base)>
      | <(?P<tag>title|script|style|template|noscript){_ATTRIBUTES}
        (?P<content>(?:[^<]++|<(?!/(?P=tag)[\s>]))*+) </[^>]*+>
      | (?P<end></head\s*+>|(?=<body[\s>]))
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII,
)
_NOSCRIPT_OR_BODY = re.compile(r"<(?:(?P<noscript>noscript)|/head>\s*+<body)", re.IGNORECASE)


def empty_head_noscripts(html: str) -> tuple[str, list[str]]:
    """The page without the content of the `noscript` elements in its head, and those contents."""
    spans: list[tuple[int, int]] = []
    in_head = 0  # a noscript that no part of the head follows may be the start of the body
    position = 0
    # Reading the head costs time, and most have no such element.
    first = _NOSCRIPT_OR_BODY.search(html)
    while first and first["noscript"] and (part := _HEAD_PART.match(html, position)):
        position = part.end()
        if (part["tag"] or "").lower() == "noscript":
            spans.append(part.span("content"))
        else:
            in_head = len(spans)
        if part["end"] is not None:
            break
    kept, contents, copied = [], [], 0
    for start, end in spans[:in_head]:
        kept.append(html[copied:start])
        contents.append(html[start:end])
        copied = end
    return "".join([*kept, html[copied:]]), contents


def refill_head_noscripts(root: Element, contents: list[str]) -> bool:
    """Put back what `empty_head_noscripts` took out. Returns whether each element was found."""
    noscripts = root.select(":root > head > noscript")
    if len(noscripts) < len(contents):
        return False
    body = root.select_one(":root > body")
    budget = limits.Budget(limits.MAX_ELEMENTS, "elements")
    shown: list[Node] = []
    for noscript, content in zip(noscripts, contents, strict=False):
        fragment = _fragment(content, budget)
        if _has_text(fragment):
            shown += fragment.children
        else:
            noscript.extend(list(fragment.children))
    # Words for readers without scripts start the body, where a browser would show them.
    if body is not None:
        for node in reversed(shown):
            body.insert(0, node)
    return True


def parse_raw_noscripts(root: Element) -> None:
    """Turn the raw text in each `noscript` into elements, which a spider may want to select."""
    budget = limits.Budget(limits.MAX_ELEMENTS, "elements")
    for noscript in list(root.iter_elements("noscript")):
        if len(noscript) == 1 and isinstance(text := noscript[0], Text):
            noscript.clear()
            noscript.extend(list(_fragment(text.data, budget).children))


def _fragment(html: str, budget: limits.Budget) -> Element:
    fragment = turbohtml.parse_fragment(html, "div", positions=False)
    budget.spend(sum(1 for _ in fragment.iter_elements()))
    return fragment


def _has_text(fragment: Element) -> bool:
    nodes = nodes_under(fragment, tags.NEVER_TEXT)
    return any(isinstance(node, Text) and node.data.strip() for node in nodes)
