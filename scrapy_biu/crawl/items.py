"""Putting values on every type of item that Scrapy supports."""

import copy
import sys
from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Item

_FIRST_SWEEP = 8


def lacks_field(item: Any, name: str) -> bool:
    """Whether the item's class declares no such field. A dict takes any."""
    return not isinstance(item, dict) and name not in ItemAdapter(item).field_names()


def is_unset(item: Any, name: str) -> bool:
    """Whether nothing has been put in the field yet."""
    value = ItemAdapter(item).get(name)
    # On a class, an empty value is the field's default.
    return value is None or (not isinstance(item, Mapping) and value in ([], (), {}, ""))


def declaration(item: Any, name: str, type_: type) -> str:
    """The line that would give the item's class this field."""
    if isinstance(item, Item):
        return f"{name} = scrapy.Field()"
    return f"{name}: {type_.__name__} | None = None"


def with_values(item: Any, values: dict[str, Any], copy_frozen: bool) -> Any:
    """Set the values, and return the item. A frozen one is copied first, if `copy_frozen`."""
    try:
        ItemAdapter(item).update(values)
    except (AttributeError, TypeError, ValueError):  # each library has its own error for "frozen"
        item = copy.copy(item) if copy_frozen else item
        for name, value in values.items():
            object.__setattr__(item, name, value)
    return item


class AttachedValues:
    """The values that the pipeline has put on items, and their copies.

    An item may be carried to the next page and yielded again. Our values on it must then give way,
    while those that the spider chose must stay, even if they are equal. Both are plain data, which
    takes no mark, so only identity tells them apart. Even a deep copy shares its strings.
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
