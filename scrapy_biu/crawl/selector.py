"""The selector that spiders get for a repaired page. It finds just what Scrapy's own does."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self, TypeVar
from weakref import WeakKeyDictionary, ref

import parsel
import scrapy

from scrapy_biu.markup.lxml_trees import LxmlElement
from scrapy_biu.markup.twins import SharedTree

_T = TypeVar("_T")
_CHILD_ROW_STEP = re.compile(r"(?<![\w:@-])(?<!//)tr(?![\w-])")


class _Page(NamedTuple):
    tree: ref[SharedTree]  # weak, since the tree holds the key that it is stored under
    on_missed_rows: Callable[[], None]


# parsel makes the selectors of a query's results itself, so they find their page by its root.
_pages: WeakKeyDictionary[LxmlElement, _Page] = WeakKeyDictionary()


def selector_of(tree: SharedTree, on_missed_rows: Callable[[], None]) -> "Selector":
    """A selector of the whole tree. It calls `on_missed_rows` if a `tbody` makes a query fail."""
    _pages[tree.lxml_root] = _Page(ref(tree), on_missed_rows)
    return Selector(root=tree.lxml_root, type="html")


class Selector(scrapy.Selector):
    """Notices when the spider may change the tree, and when a query fails only for a `tbody`.

    Every change starts from `root`, so any use of it counts, but for the methods that are known
    only to read.
    """

    __slots__ = ("_is_reading", "_root")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._read(super().__init__, *args, **kwargs)

    @property
    def root(self) -> Any:
        if not self._is_reading and (page := self._page()) and (tree := page.tree()):
            tree.expect_changes()
        return self._root

    @root.setter
    def root(self, value: Any) -> None:
        self._root = value

    def get(self) -> Any:
        return self._read(super().get)

    extract = get

    def xpath(self, query: str, *args: Any, **kwargs: Any) -> parsel.SelectorList[Self]:
        found = self._read(super().xpath, query, *args, **kwargs)
        if not found and _CHILD_ROW_STEP.search(query) and (page := self._page()):
            through_tbody = _CHILD_ROW_STEP.sub("tbody/tr", query)
            with suppress(ValueError):  # the changed query may be no XPath
                if self._read(super().xpath, through_tbody, *args, **kwargs):
                    page.on_missed_rows()
        return found

    def _read(self, method: Callable[..., _T], /, *args: Any, **kwargs: Any) -> _T:
        self._is_reading = True
        try:
            return method(*args, **kwargs)
        finally:
            self._is_reading = False

    def _page(self) -> _Page | None:
        if not isinstance(self._root, LxmlElement):
            return None
        top = self._root.getroottree().getroot()
        return _pages[top] if top in _pages else None  # noqa: SIM401 (`get` needs a weak key)
