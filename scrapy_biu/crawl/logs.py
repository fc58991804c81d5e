"""Keeping hundreds of units out of the log line that Scrapy writes for each item."""

import logging
from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter, is_item


class BriefItems(logging.Filter):
    """A filter, unlike a log formatter, takes no setting and works beside the project's own."""

    def __init__(self, fields: list[str]) -> None:
        super().__init__()
        self._fields = fields

    def filter(self, record: logging.LogRecord) -> bool:
        if isinstance(record.args, dict) and is_item(item := record.args.get("item")):
            adapter = ItemAdapter(item)
            if any(adapter.get(name) is not None for name in self._fields):
                record.args = {**record.args, "item": _BriefItem(item, self._fields)}
        return True


class _BriefItem:
    """Worded only if a handler prints the record."""

    def __init__(self, item: Any, fields: list[str]) -> None:
        self._item = item
        self._fields = fields

    def __repr__(self) -> str:
        shown = {
            name: _summary(value) if name in self._fields else repr(value)
            for name, value in ItemAdapter(self._item).items()
        }
        if isinstance(self._item, Mapping):
            return "{" + ", ".join(f"{name!r}: {value}" for name, value in shown.items()) + "}"
        arguments = ", ".join(f"{name}={value}" for name, value in shown.items())
        return f"{type(self._item).__name__}({arguments})"


def _summary(value: object) -> str:
    if isinstance(value, list):
        return f"<{len(value)} unit{'s' * (len(value) != 1)}>"
    if isinstance(value, str):
        return f"<{len(value)} characters>"
    return "<tree>" if isinstance(value, dict) else repr(value)
