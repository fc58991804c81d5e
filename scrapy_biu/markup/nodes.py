"""Going over the parser's tree, and counting its nodes."""

from collections.abc import Container, Iterable, Iterator
from typing import cast

from turbohtml import Element, Node


def nodes_under(top: Node, skipped_tags: Container[str]) -> Iterator[Node]:
    """A node and those inside it, in document order, without the elements of some tags."""
    # Stepping from node to node is much quicker than starting one of the parser's iterators.
    ahead: list[Node | None] = [top]
    while ahead:
        node = ahead.pop()
        if node is None:
            continue
        if node is not top:
            ahead.append(node.next_sibling)
        if type(node) is not Element:
            yield node
        elif node.tag not in skipped_tags:
            yield node
            ahead.append(node[0] if len(node) else None)


def select_each(root: Element, *selectors: str) -> list[Element]:
    """The matches of each selector in turn.

    The document has an index of tags, so a selector that names one tag costs no search of the tree.
    """
    document = root.parent or root
    return [element for selector in selectors for element in document.select(selector)]


def count(root: Element, xpath: str) -> float:
    """How many nodes an XPath finds."""
    return cast("float", root.xpath(f"count({xpath})"))


def all_ancestors(elements: Iterable[Element]) -> set[Element]:
    """The elements that hold any of these."""
    found: set[Element] = set()
    for element in elements:
        ancestor = element.parent
        while ancestor is not None and ancestor not in found:
            if isinstance(ancestor, Element):
                found.add(ancestor)
            ancestor = ancestor.parent
    return found
