"""From any markup to the lxml tree that a browser would have built."""

import re
from html import escape
from typing import NamedTuple

from scrapy_biu.core import crossing, html5, limits, sniff, tags
from scrapy_biu.core.crossing import Element
from scrapy_biu.core.depth import close_piled_tags

__all__ = ["Element", "normalize", "parse_html"]

_WITHOUT_EFFECT = (
    # Taking out any but the last of a tag would renumber the paths through its siblings.
    ":not([style]) > :is(img,script,link,svg,{more}input,style,source,"
    ":is(span,i,strong,b,em):last-of-type):not([style],[hidden],[id],:has(*))"
)
_WITH_IDLE_ATTRIBUTES = (
    "[class]:is(div,li,span,p,ul,button,code,h2,h3,section,label,article)"
    ":not([style],[hidden],[id],[value],[href],[src],[alt],[colspan],[rowspan])"
)
_FRAME_LEFT_OPEN = re.compile(r"<iframe\b[^<>]*+>(?=\s*+</noscript)", re.IGNORECASE)
_XML_ONLY_SYNTAX = re.compile(
    r"""<!\[CDATA\[(?P<data>.*?)(?:]]>|\Z)
    | <(?P<tag>[a-zA-Z][\w:.-]*+)(?P<attributes>(?:[^<>"'/]++|"[^<"]*+"|'[^<']*+')*+)/>""",
    re.DOTALL | re.VERBOSE,
)


def parse_html(
    html: str,
    *,
    xhtml: bool = False,
    lean: bool = False,
    styled: bool = False,
    labelled: bool = False,
) -> Element:
    """Repair a page.

    A `lean` tree is quicker to build and to read. It lacks what makes no difference to units or
    XHTML under the default rules, or, if it is `styled`, under the page's style sheets. One that
    is to be `labelled` keeps its classes and `meta` elements.
    """
    tree = _browser_tree(_xhtml_as_html(html) if xhtml else html)
    if lean and styled and tree.has("style"):
        lean = False  # as a selector may ask for any element or attribute
        tree.hollow_out(tags.OPAQUE - {"style"}, sparing="style")
    if lean:
        tree.hollow_out(tags.OPAQUE)
        tree.unwrap(_WITHOUT_EFFECT.format(more="" if labelled else "meta,"))
    if lean and not labelled:
        tree.strip_attributes(_WITH_IDLE_ATTRIBUTES)
    _check_attributes(tree)
    fits_xml = lean and "\x0b" not in html and "\x0c" not in html  # spaces that it would lose
    if fits_xml and (page := crossing.through_xml(tree, len(html))) is not None:
        return page
    shielded = crossing.shield(tree)
    return crossing.from_html(crossing.utf8(crossing.joined(tree.markup(), len(html))), shielded)


class Normalized(NamedTuple):
    markup: str | None  # None if no markup but the page's own gives its tree
    utf8: bytes
    page: Element  # can stand in for parsel's tree


def normalize(html: str, base_url: str) -> Normalized:
    tree = _browser_tree(html)
    _check_attributes(tree)
    is_writable = not tree.has("form form, p > form, a a")  # only broken markup can nest these
    markup = crossing.joined(tree.markup(), len(html))
    data = utf8 = crossing.utf8(markup)
    if shielded := crossing.shield(tree):
        data = crossing.utf8(crossing.joined(tree.markup(), len(html)))
    page = crossing.from_html(data, shielded, base_url, like_parsel=True)
    return Normalized(markup if is_writable else None, utf8, page)


def _browser_tree(html: str) -> html5.Tree:
    sniff.refuse_binary(html)
    html = html.lstrip("\ufeff")
    if len(html) > len("<p>") * limits.MAX_ELEMENTS and html.count("<") > limits.MAX_ELEMENTS:
        limits.check(html.count("<") - html.count("</"), limits.MAX_ELEMENTS, "elements")
    tree = _bounded_tree(html)
    # A browser that runs scripts never sees this frame, so it does not swallow the page.
    if any("</noscript" in text.lower() for text in tree.texts("iframe")):
        html = _FRAME_LEFT_OPEN.sub(r"\g<0></iframe>", html)
        tree = _bounded_tree(html)
    if deepest_path := tree.tags_down_to(limits.MAX_DEPTH + 1):
        tree = _bounded_tree(close_piled_tags(html, deepest_path))
        depth = len(tree.tags_down_to(limits.MAX_DEPTH + 1)) + 1
        limits.check(depth, limits.MAX_DEPTH, "levels of nesting")
    # Nothing closes <plaintext>, so it would swallow the end tags written after it.
    tree.rename("plaintext", "pre")
    # In MathML these can hold elements, whose markup lxml would read as text.
    if tree.has("math"):
        tree.rename("math :is(title, textarea, xmp):has(*)", "mrow")
    return tree


def _bounded_tree(html: str) -> html5.Tree:
    tree = html5.Tree(html)
    limits.check(tree.count("//*"), limits.MAX_ELEMENTS, "elements")
    return tree


def _check_attributes(tree: html5.Tree) -> None:
    crowded = limits.CROWDED_ATTRIBUTES
    if tree.count(f"/descendant::*/@*[{crowded}]"):
        limits.check(
            tree.count(f"//*[@*[{crowded}]]/@*"),
            limits.MAX_CROWDED_ATTRIBUTES,
            f"attributes on elements that have {crowded} or more",
        )


def _xhtml_as_html(xhtml: str) -> str:
    """Spell out `<script/>` and CDATA, after which an HTML parser would lose text."""

    def respell(match: re.Match[str]) -> str:
        tag = match["tag"]
        if tag is None:
            return escape(match["data"], quote=False)
        return match[0] if tag.lower() in tags.VOID else f"<{tag}{match['attributes']}></{tag}>"

    return _XML_ONLY_SYNTAX.sub(respell, xhtml)
