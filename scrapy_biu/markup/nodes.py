"""Going over the parser's tree: finding and counting nodes, and their paths and sizes."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import cast

from turbohtml import Element, Node, Text

from scrapy_biu.markup.tags import name_test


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


def element_paths(elements: Iterable[Element]) -> list[str]:
    """The XPath of each element. The children of a parent are counted once for them all."""
    steps: dict[object, str] = {}
    paths = []
    for element in elements:
        path = [node for node in (element, *element.ancestors) if type(node) is Element]
        for node in path:
            if node not in steps:
                seen: Counter[str] = Counter()
                for sibling in node.parent or (node,):
                    if type(sibling) is Element:
                        name = name_test(sibling.tag)
                        seen[name] += 1
                        steps[sibling] = f"/{name}[{seen[name]}]"
        paths.append("".join([steps[node] for node in reversed(path)]))
    return paths


def text_size(text: str) -> int:
    """The number of characters that are not white space."""
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def text_sizes(root: Element, uncounted: Container[str]) -> dict[Element, int]:
    """How much text each element holds, not counting that in some tags."""
    sizes: dict[Element, int] = {}
    # In reverse, children come before their parents.
    for element in reversed([root, *root.iter_elements()]):
        size = 0
        for child in element if element.tag not in uncounted else ():
            if type(child) is Text:
                size += text_size(child.data)
            elif type(child) is Element:
                size += sizes[child]
        sizes[element] = size
    return sizes
