"""The selector that spiders get for a repaired page. It finds just what Scrapy's own does."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

import parsel
import scrapy

from scrapy_biu.markup.twins import SharedTree

_T = TypeVar("_T")


class Selector(scrapy.Selector):
    """Holds the page's `SharedTree`, and tells it when the spider may be about to change it.

    Every change starts from `root`, so any use of that counts, except by the methods that are
    known only to read.
    """

    __slots__ = ("_is_reading", "_root", "shared_tree")

    def __init__(self, *args: Any, shared_tree: SharedTree | None = None, **kwargs: Any) -> None:
        self.shared_tree = shared_tree
        self._read(super().__init__, *args, **kwargs)

    @property
    def root(self) -> Any:
        if self.shared_tree and not self._is_reading:
            self.shared_tree.expect_changes()
        return self._root

    @root.setter
    def root(self, value: Any) -> None:
        self._root = value

    def get(self) -> Any:
        return self._read(super().get)

    extract = get

    def xpath(self, *args: Any, **kwargs: Any) -> parsel.SelectorList[Self]:
        found = self._read(super().xpath, *args, **kwargs)
        for selector in found:
            selector.shared_tree = self.shared_tree
        return found

    def __reduce__(self) -> tuple[object, ...]:
        """A new response can be pickled, so this can too, as the markup of its unchanged page."""
        tree = self.shared_tree
        if tree and self._root is tree.lxml_root:
            tree.current()
            if tree.html is not None:
                return repaired_selector, (tree.html, tree.base_url, tree.scripts_ran)
        raise TypeError("can't pickle Selector objects")

    def _read(self, method: Callable[..., _T], /, *args: Any, **kwargs: Any) -> _T:
        self._is_reading = True
        try:
            return method(*args, **kwargs)
        finally:
            self._is_reading = False


def repaired_selector(html: str, base_url: str, scripts_ran: bool) -> Selector:
    """A selector of the whole page, as a browser would repair it."""
    tree = SharedTree(html, base_url, scripts_ran)
    return Selector(root=tree.lxml_root, type="html", shared_tree=tree)
