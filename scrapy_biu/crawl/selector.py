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

    def _read(self, method: Callable[..., _T], /, *args: Any, **kwargs: Any) -> _T:
        self._is_reading = True
        try:
            return method(*args, **kwargs)
        finally:
            self._is_reading = False
