"""A cache of downloads, in which all who ask for one URL at a time wait for one download."""

import sys
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

from cachetools import LRUCache
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

T = TypeVar("T")

_BYTES_PER_ENTRY = 500


class DownloadCache(Generic[T]):
    """Keeps the results that were used last, up to a size. It works with any reactor."""

    def __init__(self, max_bytes: int, size_of: Callable[[T], int] = sys.getsizeof) -> None:
        self._size_of = size_of
        self._done: LRUCache[str, tuple[T, int]] = LRUCache(max_bytes, lambda entry: entry[1])
        self._waiting: dict[str, list[Deferred[T]]] = {}

    async def get(self, url: str, download: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """The result for the URL. `download` is called only if it is neither known nor coming."""
        if url in self._done:
            return self._done[url][0]
        waiter: Deferred[T] = Deferred()
        if url in self._waiting:
            self._waiting[url].append(waiter)
        else:
            self._waiting[url] = [waiter]
            deferred_from_coro(download()).addBoth(self._finish, url)
        return await maybe_deferred_to_future(waiter)

    def _finish(self, result: T | Failure, url: str) -> None:
        if not isinstance(result, Failure):
            size = self._size_of(result) + len(url) + _BYTES_PER_ENTRY
            if size <= self._done.maxsize:
                self._done[url] = result, size
        for waiter in self._waiting.pop(url):
            waiter.callback(result)  # given a failure, this raises it in the waiter
