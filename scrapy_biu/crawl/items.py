"""Putting values on every type of item that Scrapy supports."""

import copy
from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Item

from scrapy_biu.scrapy_internals import copy_scrapy_item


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


def copy_of(item: Any) -> Any:
    """A shallow copy, of the same class, that can be filled without changing the item."""
    return copy_scrapy_item(item) if isinstance(item, Item) else copy.copy(item)


def fill(item: Any, values: dict[str, Any]) -> None:
    """Set the values, also on a frozen item."""
    try:
        ItemAdapter(item).update(values)
    except (AttributeError, TypeError, ValueError):  # each library has its own error for "frozen"
        for name, value in values.items():
            object.__setattr__(item, name, value)
