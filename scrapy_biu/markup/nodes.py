"""Going over the parser's tree, and counting its nodes."""

from collections.abc import Container, Iterable, Iterator
from typing import cast

from turbohtml import Element, Node


def nodes_under(top: Node, skipped_tags: Container[str]) -> Iterator[Node]:
    """A node and those inside it, in document order, without the elements of some tags."""
    stack = [iter((top,))]
    while stack:
        for node in stack[-1]:
            if type(node) is not Element:
                yield node
            elif node.tag not in skipped_tags:
                yield node
                stack.append(iter(node))
                break
        else:
            stack.pop()


def count(root: Element, xpath: str) -> float:
    """How many nodes an XPath finds."""
    return cast("float", root.xpath(f"count({xpath})"))


def all_ancestors(elements: Iterable[Element]) -> set[Element]:
    """The elements that hold any of these."""
    found: set[Element] = set()
    for element in elements:
        for ancestor in element.ancestors:
            if ancestor in found:
                break
            if isinstance(ancestor, Element):
                found.add(ancestor)
    return found
