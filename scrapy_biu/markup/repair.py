"""From any markup, however broken, to the tree that a browser would build."""

import re
from copy import deepcopy
from html import escape
from itertools import islice
from typing import cast

import turbohtml
from turbohtml import Document, Element, Text

from scrapy_biu import limits
from scrapy_biu.markup import sniff, tags
from scrapy_biu.markup.missing_tags import close_piled_tags, with_missing_tables
from scrapy_biu.markup.nodes import count, nodes_under, select_each

_TOO_DEEP = turbohtml.XPath("/*" * (limits.MAX_DEPTH + 1))
_READ_DIFFERENTLY = ("plaintext", "title", "textarea", "xmp", "input")
_FRAME_LEFT_OPEN = re.compile(r"<iframe\b[^<>]*+>(?=\s*+</noscript)", re.IGNORECASE)
_XML_ONLY_SYNTAX = re.compile(
    r"""<!\[CDATA\[(?P<data>.*?)(?:]]>|\Z)
    | <(?P<tag>[a-zA-Z][\w:.-]*+)(?P<attributes>(?:[^<>"'/]++|"[^<"]*+"|'[^<']*+')*+)/>""",
    re.DOTALL | re.VERBOSE,
)

_ATTRIBUTES = r"""(?=[\s/>])(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+>"""
# One thing that can stand in a head, or before it. Ignoring case is slow, so only names do.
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


def parse_html(html: str, *, xhtml: bool = False, scripts_ran: bool = False) -> Element:
    """Parse a page as a browser does, and return its `html` element.

    Raises `ParseError` if the page is binary or past a limit.
    """
    sniff.refuse_binary(html)
    html = html.lstrip("\ufeff")
    if xhtml:
        html = _xhtml_as_html(html)
    _check_start_tags(html)
    html = with_missing_tables(html)
    root = _parse(html, scripts_ran)
    # A browser that runs scripts never sees this frame, so it must not swallow the page.
    if any("</noscript" in frame.text.lower() for frame in select_each(root, "iframe")):
        html = _FRAME_LEFT_OPEN.sub(r"\g<0></iframe>", html)
        root = _parse(html, scripts_ran)
    if deepest_path := _path_past_the_depth_limit(root):
        root = _parse(close_piled_tags(html, deepest_path), scripts_ran)
        depth = len(_path_past_the_depth_limit(root)) + 1
        limits.check(depth, limits.MAX_DEPTH, "levels of nesting")
    _check_attributes(root)
    _rename_unwritable(root)
    return root


def _parse(html: str, scripts_ran: bool) -> Element:
    if scripts_ran:  # that browser took the content of each `noscript` for text
        root = _tree(html, scripting=True)
        raw = (each for each in root.iter_elements("noscript") if len(each) == 1)
        _fill_noscripts({each: each.text for each in raw if type(each[0]) is Text})
        if select_each(root, "noscript"):  # Unlike this tree, a copy escapes their text as markup.
            root = cast("Element", deepcopy(cast("Document", root.parent)).root)
    else:
        root = _tree_with_whole_head(html)
    limits.check(count(root, "/descendant::*"), limits.MAX_ELEMENTS, "elements")
    return root


def _tree(html: str, scripting: bool = False) -> Element:
    document = turbohtml.parse(
        html, scripting=scripting, positions=False, allow_declarative_shadow_roots=False
    )
    return cast("Element", document.root)


def _tree_with_whole_head(html: str) -> Element:
    """The tree of a page, with each `noscript` in its head parsed apart.

    Otherwise a tracking pixel there starts the body, and the title and metas after it land there.
    """
    emptied, contents = _without_head_noscripts(html)
    root = _tree(emptied)
    if not contents:
        return root
    noscripts = select_each(root, ":root > head > noscript")
    if len(noscripts) < len(contents):  # the parser saw another head than we did
        return _tree(html)
    _fill_noscripts(dict(zip(noscripts, contents, strict=False)))
    # Words for readers without scripts start the body, where a browser would show them.
    shown = [node for each in noscripts[: len(contents)] if _has_text(each) for node in each]
    for body in select_each(root, ":root > body"):
        for node in reversed(shown):
            body.insert(0, node)
    return root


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


def _fill_noscripts(markup: dict[Element, str]) -> None:
    """Give each `noscript` the elements of its markup, which a spider may want to select."""
    budget = limits.Budget(limits.MAX_ELEMENTS, "elements")
    for noscript, content in markup.items():
        fragment = turbohtml.parse_fragment(content, "div", positions=False)
        budget.spend(sum(1 for _ in fragment.iter_elements()))
        noscript.clear()
        noscript.extend(list(fragment))


def _has_text(noscript: Element) -> bool:
    return any(type(n) is Text and n.data.strip() for n in nodes_under(noscript, tags.NEVER_TEXT))


def _check_start_tags(html: str) -> None:
    """Refuse a page of millions of tags before its tree fills the memory."""
    most = limits.MAX_ELEMENTS
    if len(html) > len("<p>") * most and html.count("<") > most:
        tokens = turbohtml.tokenize(html)
        starts = (1 for token in tokens if token.type is turbohtml.TokenType.START_TAG)
        limits.check(sum(islice(starts, most + 1)), most, "elements")


def _path_past_the_depth_limit(root: Element) -> list[str]:
    """The tags above the first element that lies too deep, or none if no element does."""
    found = cast("list[Element]", _TOO_DEEP(root))
    ancestors = found[0].ancestors if found else ()
    return [node.tag for node in ancestors if isinstance(node, Element)]


def _check_attributes(root: Element) -> None:
    many, crowded = limits.MANY_ATTRIBUTES, limits.CROWDED_ATTRIBUTES
    if not count(root, f"/descendant::*/@*[{many}]"):
        return
    sizes = [len(element.attrs) for element in root.iter_elements(include_self=True)]
    limits.check(
        sum(size for size in sizes if size >= crowded),
        limits.MAX_CROWDED_ATTRIBUTES,
        f"attributes on elements that have {crowded} or more",
    )
    limits.check(
        sum(size - many + 1 for size in sizes if size >= many),
        limits.MAX_LATE_ATTRIBUTES,
        f"attributes that are an element's {many}th or later",
    )


def _rename_unwritable(root: Element) -> None:
    """Rename the elements that would parse differently once the tree is written as markup."""
    for element in select_each(root, *_READ_DIFFERENTLY):
        if element.tag == "plaintext":
            element.tag = "pre"  # nothing closes <plaintext>, so it would swallow the end tags
        elif element.namespace is turbohtml.Namespace.MATHML and len(element):
            element.tag = "mrow"  # here it can hold elements, but not for lxml


def _xhtml_as_html(xhtml: str) -> str:
    """Spell out `<script/>` and CDATA, after which an HTML parser would lose text."""

    def respell(match: re.Match[str]) -> str:
        tag = match["tag"]
        if tag is None:
            return escape(match["data"], quote=False)
        return match[0] if tag.lower() in tags.VOID else f"<{tag}{match['attributes']}></{tag}>"

    return _XML_ONLY_SYNTAX.sub(respell, xhtml)
