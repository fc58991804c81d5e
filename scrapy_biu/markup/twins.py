"""Keeping the browser's tree in step with an lxml tree, which a spider may change at any time.

The twin of an lxml element is the same element in the browser's tree, which turbohtml holds.
"""

from functools import lru_cache
from pickle import dumps, loads
from typing import NamedTuple, cast

import lxml.html
from lxml import etree
from turbohtml import Element
from turbohtml import etree as turbohtml_etree

from scrapy_biu import limits
from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import count
from scrapy_biu.markup.repair import parse_html

LxmlElement = etree._Element

# Where lxml's HTML parser would nest two elements differently, an element that it has no rule
# for stands between them, and is stripped afterwards.
_SHIELD = "biu-shield"
# The element classes of lxml.html, without its look-up in Python for every node.
_HTML_CLASSES = etree.ElementNamespaceClassLookup(
    etree.ElementDefaultClassLookup(element=lxml.html.HtmlElement, comment=lxml.html.HtmlComment)
)
_HTML_CLASSES.get_namespace(None).update(
    {
        "form": lxml.html.FormElement,
        "input": lxml.html.InputElement,
        "label": lxml.html.LabelElement,
        "select": lxml.html.SelectElement,
        "textarea": lxml.html.TextareaElement,
    }
)


class LxmlCopy(NamedTuple):
    """A tree as lxml holds it, and as markup."""

    root: LxmlElement
    markup: str


class SharedTree:
    """One parse of a response, as the spider's lxml tree and as the tree that the walk reads."""

    def __init__(self, html: str, base_url: str, scripts_ran: bool) -> None:
        self.html: str | None = html  # what the tree was parsed from, until it is changed
        self.base_url, self.scripts_ran = base_url, scripts_ran
        self.root = parse_html(html, scripts_ran=scripts_ran)
        self.lxml_root, self.markup = to_lxml(self.root, base_url)
        self._fingerprint: int | None = None

    def expect_changes(self) -> None:
        """Call this before `lxml_root` goes to code that may change it.

        Finding changes means writing the tree out twice, which most spiders need not pay for.
        """
        if self._fingerprint is None:
            self._fingerprint = _fingerprint(self.lxml_root)

    def current(self) -> Element:
        """The tree to read, with whatever the spider has dropped or changed."""
        if self._fingerprint is None:
            return self.root
        fingerprint = _fingerprint(self.lxml_root)
        if fingerprint != self._fingerprint:
            self.root, self._fingerprint = from_lxml(self.lxml_root), fingerprint
            self.html = None
        return self.root


def twin_of(element: LxmlElement) -> tuple[Element, Element]:
    """A copy of the page that an lxml element is in, and that element within the copy.

    Spiders call `parse` for each card or comment of a page in turn, so the last copy is reused.
    The element itself is copied anew each time. The page is copied anew if one of the element's
    ancestors has changed, or the number of elements outside it.
    """
    top, *below = [element, *element.iterancestors()][::-1]
    fresh = from_lxml(element)
    if not below:
        return fresh, fresh
    positions = (step.xpath("count(preceding-sibling::*) + 1") for step in below)
    path = "/".join(f"*[{position}]" for position in positions)
    twin = _last_copy(top).xpath_one(path)
    if not isinstance(twin, Element) or _has_other_surroundings(twin, element):
        _last_copy.cache_clear()
        twin = cast("Element", _last_copy(top).xpath_one(path))
    if not twin.equals(fresh):
        twin.replace_with(fresh)
        twin = fresh
    return _last_copy(top), twin


@lru_cache(maxsize=1)
def _last_copy(lxml_root: LxmlElement) -> Element:
    return from_lxml(lxml_root)


def _has_other_surroundings(twin: Element, element: LxmlElement) -> bool:
    questions = ("count(/descendant::*) - count(descendant::*)", "ancestor::*/@*")
    return any(twin.xpath(xpath) != element.xpath(xpath) for xpath in questions)


def _fingerprint(root: LxmlElement) -> int:
    return hash(etree.tostring(root, encoding="utf-8"))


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
