"""Keeping the browser's tree in step with an lxml tree, which a spider may change at any time.

The twin of an lxml element is the same element in the browser's tree, which turbohtml holds.
"""

from functools import lru_cache

from lxml import etree
from turbohtml import Element

from scrapy_biu.markup.lxml_trees import LxmlElement, from_lxml, to_lxml
from scrapy_biu.markup.repair import parse_html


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
    path = [element, *element.iterancestors()][::-1]
    fresh = from_lxml(element)
    if len(path) == 1:
        return fresh, fresh
    root = _last_copy(path[0])
    twin = _follow(path, root)
    if twin is None or _has_other_surroundings(twin, element):
        _last_copy.cache_clear()
        root = _last_copy(path[0])
        twin = _follow(path, root)
        assert twin is not None
    if not twin.equals(fresh):
        twin.replace_with(fresh)
        twin = fresh
    return root, twin


@lru_cache(maxsize=1)
def _last_copy(lxml_root: LxmlElement) -> Element:
    return from_lxml(lxml_root)


def _follow(path: list[LxmlElement], root: Element) -> Element | None:
    """The element at the same place in the copy, if there is one."""
    twin: object = root
    for step in path[1:]:
        if isinstance(twin, Element):
            twin = twin.xpath_one("*[$n]", n=step.xpath("count(preceding-sibling::*) + 1"))
    return twin if isinstance(twin, Element) else None


def _has_other_surroundings(twin: Element, element: LxmlElement) -> bool:
    questions = ("count(/descendant::*) - count(descendant::*)", "ancestor::*/@*")
    return any(twin.xpath(xpath) != element.xpath(xpath) for xpath in questions)


def _fingerprint(root: LxmlElement) -> int:
    return hash(etree.tostring(root, encoding="utf-8"))
