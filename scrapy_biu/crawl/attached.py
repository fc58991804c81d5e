"""Telling the values that the pipeline put on an item from those that the spider chose."""

import sys

_FIRST_SWEEP = 8


class AttachedValues:
    """The values that the pipeline has put on items, and their copies.

    An item may be carried to the next page and yielded again. Our values on it must then give way,
    while those that the spider chose must stay, even if they are equal. Only identity tells them
    apart, and even a deep copy shares its strings.

    The simpler ways each break programs. Scrapy's marshal feed refuses a subclass of `list` as a
    mark, and pydantic drops it. If we filled a copy of each item, a spider that keeps its own
    items would find them empty.
    """

    def __init__(self) -> None:
        self._values, self._strings = _IdentitySet(), _IdentitySet()

    def __contains__(self, value: object) -> bool:
        return id(value) in self._values or any(id(s) in self._strings for s in _strings(value))

    def add(self, value: object) -> None:
        self._values.add(value)
        for string in _strings(value):
            self._strings.add(string)


class _IdentitySet(dict[int, object]):
    """Objects by their id, for as long as anything else refers to them.

    Lists and strings take no weak references, so reference counts tell which to forget.
    """

    _sweep_at = _FIRST_SWEEP

    def add(self, value: object) -> None:
        self[id(value)] = value
        if len(self) >= self._sweep_at:
            self[0] = object()  # shows the count of an object that only this dict refers to
            unused = sys.getrefcount(self[0])
            for key in list(self):
                if sys.getrefcount(self[key]) <= unused:
                    del self[key]
            self._sweep_at = max(_FIRST_SWEEP, 2 * len(self))


def _strings(value: object) -> list[str]:
    """The text and the path of the first unit, table, pair or record, or the metadata's title."""
    while isinstance(value, dict) and "children" in value:  # the tree of units
        value = next(iter(value["children"]), None)
    first = value[0] if isinstance(value, list) and value else value
    strings = map(first.get, ("text", "xpath", "title")) if isinstance(first, dict) else ()
    # Python shares strings of one character among all who use them.
    return [string for string in strings if isinstance(string, str) and len(string) > 1]
