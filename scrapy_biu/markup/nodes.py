"""Going over the parser's tree: finding nodes, and their relatives, paths and text."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from typing import cast

from turbohtml import Element, Node, Text

from scrapy_biu.markup import tags

_MOST_ADJACENT = 5  # siblings to look at on one side
_LONGEST_SHORT_TEXT = 300  # characters. A longer text is more likely content than decoration.
_MOST_LEADING_NODES = 20  # before the first text of an element
_INLINE_WRAPPERS = 3


def nodes_under(top: Node, skipped_tags: Container[str]) -> Iterator[Node]:
    """A node and those inside it, in document order, without the elements of some tags."""
    unread: list[Iterator[Node]] = [iter([top])]  # in each open element
    while unread:
        for node in unread[-1]:
            if type(node) is not Element:
                yield node
            elif node.tag not in skipped_tags:
                yield node
                unread.append(iter(node))
                break
        else:
            unread.pop()


def select_each(root: Element, *selectors: str) -> list[Element]:
    """The matches of each selector in turn.

    The document has an index of tags, so a selector that names one tag costs no search of the tree.
    """
    document = root.parent or root
    return [element for selector in selectors for element in document.select(selector)]


def count(root: Element, xpath: str) -> float:
    """How many nodes an XPath finds."""
    return cast("float", root.xpath(f"count({xpath})"))


def class_names(element: Element) -> set[str]:
    """The classes of an element."""
    return set((element.attr("class") or "").split())


def child_elements(element: Element) -> list[Element]:
    """The children of an element, without texts and comments."""
    return [child for child in element if type(child) is Element]


def ancestors(element: Element, most: int) -> list[Element]:
    """The nearest few ancestors, from the parent up."""
    return [node for node in islice(element.ancestors, most) if type(node) is Element]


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


def neighbours(element: Element, forward: bool, most: int = _MOST_ADJACENT) -> list[Element]:
    """The next or previous few sibling elements, up to any text that stands between them."""
    found: list[Element] = []
    for sibling in element.next_siblings if forward else element.previous_siblings:
        if len(found) == most or (type(sibling) is Text and sibling.data.strip()):
            break
        if type(sibling) is Element:
            found.append(sibling)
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
                        name = tags.name_test(sibling.tag)
                        seen[name] += 1
                        steps[sibling] = f"/{name}[{seen[name]}]"
        paths.append("".join([steps[node] for node in reversed(path)]))
    return paths


def own_text(element: Element) -> str:
    """The text that stands directly in an element, and not in its children."""
    return "".join(node.data for node in element if type(node) is Text)


def short_text(element: Element) -> str | None:
    """An element's text, or `None` if it is long. It stops reading as soon as that is clear."""
    text = ""
    for part in element.stripped_strings:
        text = f"{text} {part}"
        if len(text) > _LONGEST_SHORT_TEXT:
            return None
    return text.lstrip()


def first_text(element: Element) -> Text | None:
    """The first text node in an element that is not blank, if it comes early."""
    leading = islice(element.descendants, _MOST_LEADING_NODES)
    return next((node for node in leading if type(node) is Text and node.data.strip()), None)


def text_beside(element: Element, forward: bool) -> str:
    """The text node that touches an element on one side, or "" at the edge of a block."""
    for wrapper in (element, *ancestors(element, _INLINE_WRAPPERS)):
        if wrapper is not element and wrapper.tag in tags.BREAKING:
            break
        siblings = wrapper.next_siblings if forward else wrapper.previous_siblings
        for node in islice(siblings, _MOST_ADJACENT):
            while type(node) is Element and node.tag not in tags.BREAKING and len(node):
                node = node[0 if forward else -1]
            if type(node) is Text or (type(node) is Element and node.tag in tags.BREAKING):
                return node.data if type(node) is Text else ""
    return ""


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
