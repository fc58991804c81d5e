"""The `BIU_` settings, read and checked once."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Literal

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from scrapy_biu import limits
from scrapy_biu.reading.rules import DELETE_RULES, Rules
from scrapy_biu.units.unit import KEYS

DEFAULT_FIELD = "bius"

Normalize = bool | Literal["tree"]


@dataclass(frozen=True)
class Config:
    """The settings of one crawl. See docs/settings.rst."""

    rules: Rules
    enabled: bool = True
    normalize: Normalize = True
    attach: Literal["all", "first"] = "all"
    field: str = DEFAULT_FIELD
    unit_fields: tuple[str, ...] = KEYS
    xhtml_field: str | None = None
    tree_field: str | None = None
    markdown_field: str | None = None
    main_content: bool = False
    max_size: int = limits.MAX_SIZE

    @property
    def item_fields(self) -> list[str]:
        names = (self.field, self.xhtml_field, self.tree_field, self.markdown_field)
        return [name for name in names if name]

    def normalize_for(self, overrides: object) -> Normalize:
        """How far to repair a request's response, given its `meta["biu"]`."""
        if overrides is False:
            return False
        if not isinstance(overrides, Mapping) or overrides.get("normalize") is None:
            return self.normalize
        try:
            return _normalize(overrides["normalize"])
        except ValueError as error:
            raise ValueError(f'meta["biu"]["normalize"] is wrong: {error}') from None

    def rules_for(self, overrides: object) -> Rules:
        """The rules for a request, given its `meta["biu"]`."""
        if overrides is None or overrides is True:
            return self.rules
        if not isinstance(overrides, Mapping):
            raise TypeError(f'meta["biu"] must be False or a dict, not {overrides!r}')
        changes = {name: value for name, value in overrides.items() if name != "normalize"}
        try:
            return replace(self.rules, **changes)
        except (TypeError, ValueError) as error:
            raise type(error)(f'meta["biu"] is wrong: {error}') from None


def read_config(settings: BaseSettings) -> Config:
    """Raises `ValueError`, with the setting's name, for any mistake."""
    rules = Rules()
    options = {}
    for name in settings:
        if not (isinstance(name, str) and name.upper().startswith("BIU_")):
            continue
        if name not in _SETTINGS:
            alike = get_close_matches(name.upper(), _SETTINGS, n=1)
            hint = f" Did you mean {alike[0]}?" if alike else ""
            raise ValueError(f"{name} is not a setting of scrapy-biu.{hint}")
        if settings[name] is None:
            continue
        option = name.removeprefix("BIU_").removeprefix("DELETE_").lower()
        try:
            value = _SETTINGS[name](settings[name])
            if hasattr(rules, option):
                rules = replace(rules, **{option: value})
            else:
                options[option] = value
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name} is wrong: {error}") from None
    config = Config(rules, **options)
    if len(set(config.item_fields)) < len(config.item_fields):
        raise ValueError(
            "BIU_FIELD, BIU_XHTML_FIELD, BIU_TREE_FIELD and BIU_MARKDOWN_FIELD must differ"
        )
    return config


def enabled_config(settings: BaseSettings) -> Config:
    config = read_config(settings)
    if not config.enabled:
        raise NotConfigured
    return config


def _switch(value: Any) -> bool:
    if value in (True, "1", "True", "true"):
        return True
    if value in (False, "0", "False", "false"):
        return False
    raise ValueError(f"expected True or False, not {value!r}")


def _normalize(value: Any) -> Normalize:
    try:
        return "tree" if value == "tree" else _switch(value)
    except ValueError:
        raise ValueError(f'expected True, False or "tree", not {value!r}') from None


def _attach(value: Any) -> Any:
    if value not in ("all", "first"):
        raise ValueError(f'expected "all" or "first", not {value!r}')
    return value


def _size(value: Any) -> int:
    if not str(value).isdecimal():
        raise ValueError(f"expected a number of bytes, not {value!r}")
    return int(value) or sys.maxsize


def _field(value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError(f"expected the name of an item field, not {value!r}")
    return value


def _optional_field(value: Any) -> str | None:
    return None if value == "" else _field(value)


def _selectors(value: Any) -> Any:
    """From the command line, a JSON list or one selector: selectors have commas of their own."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        if value.lstrip().startswith("["):
            return json.loads(value)
    return [value] if value else []


def _names(value: Any) -> Any:
    listed = _selectors(value)
    return [name.strip() for name in value.split(",")] if listed == [value] else listed


def _unit_keys(value: Any) -> tuple[str, ...]:
    names = _names(value)
    if not isinstance(names, Iterable) or not names or any(name not in KEYS for name in names):
        raise ValueError(f"expected some of {', '.join(KEYS)}, not {value!r}")
    return tuple(key for key in KEYS if key in names)


_SETTINGS: dict[str, Callable[[Any], Any]] = {
    **{f"BIU_DELETE_{rule.upper()}": _switch for rule in DELETE_RULES},
    "BIU_DROP": _selectors,
    "BIU_UNWRAP": _selectors,
    "BIU_KEEP": _selectors,
    "BIU_KEEP_ATTRIBUTES": _names,
    "BIU_ROOT": lambda selector: None if selector == "" else selector,
    "BIU_STYLESHEETS": _switch,
    "BIU_LITERAL": _switch,
    "BIU_ENABLED": _switch,
    "BIU_NORMALIZE": _normalize,
    "BIU_ATTACH": _attach,
    "BIU_FIELD": _field,
    "BIU_UNIT_FIELDS": _unit_keys,
    "BIU_XHTML_FIELD": _optional_field,
    "BIU_TREE_FIELD": _optional_field,
    "BIU_MARKDOWN_FIELD": _optional_field,
    "BIU_MAIN_CONTENT": _switch,
    "BIU_MAX_SIZE": _size,
}
