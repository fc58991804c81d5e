"""Telling the values that the pipeline put on an item from those that the spider did.

A spider may yield an item, carry it to the next page and yield it, or a copy, again. The units on
it are then the last page's, and must give way. Units that the spider chose itself must stay.
"""

import sys

_FIRST_SWEEP = 8


class AttachedValues:
    """The values that the pipeline has put on items, and their copies, but not equal values."""

    def __init__(self) -> None:
        self._values = _IdentitySet()
        # Even a deep copy of the units shares their strings with the original.
        self._strings = _IdentitySet()

    def __contains__(self, value: object) -> bool:
        return value in self._values or any(s in self._strings for s in _first_strings(value))

    def add(self, value: object) -> None:
        """Remember a value that was put on an item."""
        self._values.add(value)
        for string in _first_strings(value):
            self._strings.add(string)


class _IdentitySet:
    """Remembers objects for as long as anything else refers to them.

    Lists and strings take no weak references, so reference counts tell which to forget.
    """

    def __init__(self) -> None:
        self._objects: dict[int, object] = {}
        self._sweep_at = _FIRST_SWEEP

    def __contains__(self, value: object) -> bool:
        return id(value) in self._objects

    def add(self, value: object) -> None:
        self._objects[id(value)] = value
        if len(self._objects) >= self._sweep_at:
            self._forget_unused()

    def _forget_unused(self) -> None:
        objects = self._objects
        objects[0] = object()  # shows the count of an object that only this dict refers to
        unused = sys.getrefcount(objects[0])
        for key in list(objects):
            if sys.getrefcount(objects[key]) <= unused:
                del objects[key]
        self._sweep_at = max(_FIRST_SWEEP, 2 * len(objects))


def _first_strings(value: object) -> list[str]:
    """The text and the path of the first unit, table, pair or record, or the metadata's title."""
    unit = value
    while isinstance(unit, dict) and "children" in unit:  # the tree of units
        unit = next(iter(unit["children"]), None)
    if isinstance(unit, list) and unit:
        unit = unit[0]
    strings = map(unit.get, ("text", "xpath", "title")) if isinstance(unit, dict) else ()
    # Python shares strings of one character among all who use them.
    return [string for string in strings if isinstance(string, str) and len(string) > 1]
