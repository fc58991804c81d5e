"""Putting values on every type of item that Scrapy supports."""

import copy
from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Item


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
