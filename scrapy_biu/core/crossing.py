"""Carrying the browser's tree over to lxml, as markup."""

from collections.abc import Iterator

import lxml.html
from lxml import etree

from scrapy_biu.core import html5, limits, tags
from scrapy_biu.core.names import PLAIN_NAME

Element = etree._Element

# Where lxml's HTML parser would nest two elements differently, one of a name that it has no rule
# for stands in between, and is stripped afterwards.
_SHIELD = "biu-shield"


def joined(chunks: Iterator[str], source_size: int) -> str:
    budget = limits.Budget(
        limits.MARKUP_ALLOWANCE + limits.MARKUP_GROWTH * source_size,
        "characters of repaired markup",
    )
    taken = []
    for chunk in chunks:
        budget.spend(len(chunk))
        taken.append(chunk)
    return "".join(taken)


def shield(tree: html5.Tree) -> bool:
    """Prepare a tree for `from_html`. Says whether that changed it."""
    return tree.wrap(tags.MISNESTED_BY_LXML, tags.VOID_UNKNOWN_TO_LXML, _SHIELD)


def utf8(markup: str) -> bytes:
    return markup.encode("utf-8", "ignore")  # ignores lone surrogates


def from_html(
    data: bytes, shielded: bool, base_url: str | None = None, like_parsel: bool = False
) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    if like_parsel:
        parser.set_element_class_lookup(_HTML_CLASSES)
    root = etree.fromstring(data, parser, base_url=base_url)
    if shielded:
        etree.strip_tags(root, _SHIELD)
    return root


def through_xml(tree: html5.Tree, source_size: int) -> Element | None:
    """The quicker way, for a tree whose `svg` are empty. `None` if XML would change its names."""
    names = tree.uncommon_tags()
    if "math" in names or not all(map(PLAIN_NAME.fullmatch, names)):
        return None
    tree.remove_repeated_names()  # as only lxml's HTML parser can tell which came first
    # It recovers from the undeclared prefixes of attributes.
    parser = etree.XMLParser(recover=True, huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(joined(tree.xml(), source_size).encode(), parser)
    if parser.error_log.filter_from_fatals():
        return None
    for drawing in root.iter("{*}svg") if "svg" in names else ():
        drawing.tag = "svg"
    return root


def _html_classes() -> etree.ElementClassLookup:
    """The element classes of lxml.html, without its look-up in Python for every node."""
    lookup = etree.ElementNamespaceClassLookup(
        etree.ElementDefaultClassLookup(
            element=lxml.html.HtmlElement, comment=lxml.html.HtmlComment
        )
    )
    lookup.get_namespace(None).update(
        {
            "form": lxml.html.FormElement,
            "input": lxml.html.InputElement,
            "label": lxml.html.LabelElement,
            "select": lxml.html.SelectElement,
            "textarea": lxml.html.TextareaElement,
        }
    )
    return lookup


_HTML_CLASSES = _html_classes()
