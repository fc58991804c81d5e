"""Finding the elements that hold most of a page's text.

Some pages hide all their content until a script has run, so such an element never counts as hidden.
"""

from functools import cached_property

from turbohtml import Element, Text

from scrapy_biu.markup.nodes import nodes_under, text_size, text_sizes

_LEAST_TEXT = 200  # characters
_MOST_MEASURED = 1_000_000
_UNCOUNTED = frozenset(
    ["head", "script", "style", "template", "svg", "select", "textarea", "datalist", "iframe"]
)


class DominantText:
    """The set of elements that hold over half of the page's text, and over 200 characters."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._unread = (node.data for node in nodes_under(root, _UNCOUNTED) if type(node) is Text)
        self._read_size = 0
        self._measured = 0

    def __contains__(self, element: Element) -> bool:
        # The start of the page is usually enough to show that a hidden element is small beside it.
        # That stops paying when nested elements have the same text measured again and again.
        if self._measured < _MOST_MEASURED:
            text = element.text
            self._measured += len(text) + _LEAST_TEXT
            size = text_size(text)
            if size <= _LEAST_TEXT or self._page_has(2 * size):
                return False
        return element in self._holders

    def _page_has(self, size: int) -> bool:
        """Whether the page has so much text. It reads on only as far as it must."""
        while self._read_size < size and (text := next(self._unread, None)) is not None:
            self._read_size += 0 if text.isspace() else text_size(text)
        return self._read_size >= size

    @cached_property
    def _holders(self) -> set[Element]:
        sizes = text_sizes(self._root, _UNCOUNTED)
        most = max(_LEAST_TEXT, sizes[self._root] / 2)
        return {element for element, size in sizes.items() if size > most}
