"""Measuring how much text the elements of a page hold."""

from collections.abc import Container

from turbohtml import Element, Text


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
