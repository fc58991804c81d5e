"""Going over a part of the tree."""

from collections.abc import Container, Iterator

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
