"""Parsing a page, while keeping the content of a `noscript` from changing the tree around it.

To a parser that runs no scripts, a tracking pixel in `<head><noscript>` starts the body, and the
title and metas after it land there. So the content of such an element is parsed apart.
So is that of every `noscript` in a page whose scripts ran, since its browser took it for text.
"""

import re
from typing import cast

import turbohtml
from turbohtml import Element, Text

from scrapy_biu import limits
from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import nodes_under, select_each

_ATTRIBUTES = r"""(?=[\s/>])(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+>"""
# One thing that can stand in a head, or before it. Only names ignore case, which is slow.
_HEAD_PART = re.compile(
    rf"""\s*+(?:
        <!--.*?--> | <[!?](?!--)[^>]*+>
      | <(?i:html|head|meta|link|base){_ATTRIBUTES} | </(?i:meta|link|base)>
      | <(?P<tag>(?i:title|script|style|template|noscript)){_ATTRIBUTES}
        (?P<content>(?:[^<]++|<(?!/(?i:(?P=tag))[\s>]))*+) </[^>]*+>
      | (?P<end>(?i:</head\s*+>|(?=<body[\s>])))
    )""",
    re.DOTALL | re.VERBOSE | re.ASCII,
)
_NOSCRIPT_OR_BODY = re.compile(r"<(?:(?P<noscript>noscript)|/head>\s*+<body)", re.IGNORECASE)


def parse_document(html: str, scripts_ran: bool) -> Element:
    """The `html` element of a page, in which no `noscript` has changed the tree around it."""
    if scripts_ran:
        root = _parse(html, scripting=True)
        raw = (each for each in root.iter_elements("noscript") if len(each) == 1)
        _fill({each: each.text for each in raw if type(each[0]) is Text})
        return root
    emptied, contents = _without_head_noscripts(html)
    root = _parse(emptied)
    noscripts = select_each(root, ":root > head > noscript")
    if len(noscripts) < len(contents):  # the parser saw another head than we did
        return _parse(html)
    _fill(dict(zip(noscripts, contents, strict=False)))
    # Words for readers without scripts start the body, where a browser would show them.
    shown = [node for each in noscripts[: len(contents)] if _has_text(each) for node in each]
    for body in select_each(root, ":root > body"):
        for node in reversed(shown):
            body.insert(0, node)
    return root


def _parse(html: str, scripting: bool = False) -> Element:
    document = turbohtml.parse(
        html, scripting=scripting, positions=False, allow_declarative_shadow_roots=False
    )
    return cast("Element", document.root)


def _without_head_noscripts(html: str) -> tuple[str, list[str]]:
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


def _fill(markup: dict[Element, str]) -> None:
    """Give each `noscript` the elements of its markup, which a spider may want to select."""
    budget = limits.Budget(limits.MAX_ELEMENTS, "elements")
    for noscript, content in markup.items():
        fragment = turbohtml.parse_fragment(content, "div", positions=False)
        budget.spend(sum(1 for _ in fragment.iter_elements()))
        noscript.clear()
        noscript.extend(list(fragment))


def _has_text(noscript: Element) -> bool:
    return any(type(n) is Text and n.data.strip() for n in nodes_under(noscript, tags.NEVER_TEXT))
