"""Converting between the browser's tree and lxml's, which parsel and spiders use."""

from pickle import dumps, loads
from typing import NamedTuple, cast

import lxml.html
from lxml import etree
from turbohtml import Element
from turbohtml import etree as turbohtml_etree

from scrapy_biu import limits
from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import count

LxmlElement = etree._Element

# Where lxml's HTML parser would nest two elements differently, an element that it has no rule
# for stands between them, and is stripped afterwards.
_SHIELD = "biu-shield"


class LxmlCopy(NamedTuple):
    """A tree as lxml holds it, and as markup."""

    root: LxmlElement
    markup: str


def to_lxml(root: Element, base_url: str | None = None) -> LxmlCopy:
    """Copy a tree to lxml, by way of markup, which is several times quicker than node by node."""
    attributes = count(root, "/descendant::*/@*")
    limits.check(attributes, limits.MAX_ATTRIBUTES, "attributes")
    copy = _through_markup(root, base_url)
    if copy.root.xpath("count(/descendant::*/@*)") < attributes:
        copy = _through_markup(_with_own_attributes(root), base_url)
    return copy


def from_lxml(element: LxmlElement) -> Element:
    """Copy an lxml element and its content. Comments are left out."""
    copy = turbohtml_etree.from_lxml(element).node
    # turbohtml writes "_" for a quote in a tag's name, and a path with that would find nothing.
    if count(copy, "descendant-or-self::*[contains(name(), '_')]"):
        for old, new in zip(element.iter("*"), copy.iter_elements(None, True), strict=True):
            if new.tag != old.tag:
                new.tag = new.tag.replace("_", "\ufffd")
    return copy


def _through_markup(root: Element, base_url: str | None) -> LxmlCopy:
    document = root.parent or root
    markup = shielded = document.serialize()
    shields = [element.wrap(Element(_SHIELD)) for element in _misnested_by_lxml(root)]
    if shields:
        shielded = document.serialize()
        for shield in shields:
            shield.unwrap()
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    parser.set_element_class_lookup(_HTML_CLASSES)
    data = shielded.encode("utf-8", "ignore")  # ignores lone surrogates
    copy = etree.fromstring(data, parser, base_url=base_url)
    if shields:
        etree.strip_tags(copy, _SHIELD)
    return LxmlCopy(copy, markup)


def _misnested_by_lxml(root: Element) -> list[Element]:
    parents, anywhere = tags.MISNESTED_BY_LXML, tags.VOID_UNKNOWN_TO_LXML
    return [
        element
        for element in root.iter_elements([*parents, *anywhere])
        if element.tag in anywhere or getattr(element.parent, "tag", "") in parents[element.tag]
    ]


def _with_own_attributes(root: Element) -> Element:
    """A copy of the tree in which reopened tags have attributes of their own.

    They share those of the tag that the page left open, and turbohtml stops writing shared
    attributes after a few kilobytes. Links would lose their target, and hidden text would show.
    """
    budget = limits.Budget(
        limits.MAX_COPIED_ATTRIBUTES, "characters in the attributes of inline tags"
    )
    for element in root.iter_elements(tags.FORMATTING):
        budget.spend(sum(len(name) + len(element.attr(name) or "") for name in element.attrs))
    # A deep copy would share them still.
    return cast("Element", loads(dumps(root.parent)).root)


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
