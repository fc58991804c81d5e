"""Keeping hundreds of units out of the log line that Scrapy writes for each item."""

import logging
from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter, is_item

from scrapy_biu.crawl.settings import Config


class BriefItems(logging.Filter):
    """Shortens our fields in a logged item, as in `<120 units>`.

    A filter, unlike a log formatter, takes no setting and works beside the project's own.
    """

    def __init__(self, config: Config) -> None:
        super().__init__()
        self._config = config

    def filter(self, record: logging.LogRecord) -> bool:
        if isinstance(record.args, dict) and is_item(item := record.args.get("item")):
            adapter = ItemAdapter(item)
            if any(adapter.get(name) is not None for name in self._config.item_fields):
                record.args = {**record.args, "item": _BriefItem(item, self._config)}
        return True


class _BriefItem:
    """An item whose short form is worked out only if a handler prints the record."""

    def __init__(self, item: Any, config: Config) -> None:
        self._item = item
        self._config = config

    def __repr__(self) -> str:
        shown = {name: self._brief(name, value) for name, value in ItemAdapter(self._item).items()}
        if isinstance(self._item, Mapping):
            return "{" + ", ".join(f"{name!r}: {value}" for name, value in shown.items()) + "}"
        arguments = ", ".join(f"{name}={value}" for name, value in shown.items())
        return f"{type(self._item).__name__}({arguments})"

    def _brief(self, name: str, value: object) -> str:
        config = self._config
        if name not in config.item_fields or name == config.metadata_field:
            return repr(value)
        if isinstance(value, list):
            nouns = {
                config.tables_field: "table",
                config.pairs_field: "pair",
                config.records_field: "record",
            }
            return f"<{len(value)} {nouns.get(name, 'unit')}{'s' * (len(value) != 1)}>"
        if isinstance(value, str):
            return f"<{len(value)} characters>"
        return "<tree>" if isinstance(value, dict) else repr(value)
