"""Finding the elements that hold most of a page's text, which are never taken for hidden."""

from functools import cached_property

from lxml import etree

from scrapy_biu.core.repair import Element

_LEAST = 200
_MOST_ROUNDS = 3
_UNCOUNTED = (
    "head",
    "script",
    "style",
    "template",
    "svg",
    "select",
    "textarea",
    "datalist",
    "iframe",
)


class Bulk:
    def __init__(self, page: Element) -> None:
        self._page = page
        self._measured = 0

    def __contains__(self, element: Element) -> bool:
        # Rough sizes settle nearly every case, unless nested elements are measured over and over.
        if self._measured <= _LEAST or self._measured <= _MOST_ROUNDS * len(self._page_text):
            text = _text(element)
            if len(text) <= _LEAST:
                return False
            self._measured += len(text)
            if _size(text) <= max(_LEAST, self._half):
                return False
        return element in self._holders

    @cached_property
    def _page_text(self) -> str:
        return _text(self._page)

    @cached_property
    def _half(self) -> float:
        size = _size(self._page_text)
        inner: set[Element] = set()
        for element in self._page.iter(_UNCOUNTED):
            if element not in inner:
                size -= _size(_text(element))
                inner.update(element.iter(_UNCOUNTED) if len(element) else ())
        return size / 2

    @cached_property
    def _holders(self) -> set[Element]:
        sizes: dict[Element | None, int] = {}
        for node in reversed(list(self._page.iter())):
            if node.tag in _UNCOUNTED or not isinstance(node.tag, str):
                size = sizes[node] = 0
            else:
                size = sizes[node] = sizes.get(node, 0) + _size(node.text)
            if size := size + _size(node.tail):
                parent = node.getparent()
                sizes[parent] = sizes.get(parent, 0) + size
        most = max(_LEAST, sizes[self._page] / 2)
        return {node for node, size in sizes.items() if size > most and node is not None}


def _text(element: Element) -> str:
    if not len(element):
        return element.text or ""
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def _size(text: str | None) -> int:
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t") if text else 0
