"""The `BIU_` settings, read and checked once."""

import json
import re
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

Normalize = bool | Literal["tree"]

_DOMAIN = re.compile(r"\*|[\w.-]+")
# The options that name an item field, and the type of the value that goes in it.
_FIELD_TYPES = {
    "field": "list",
    "xhtml_field": "str",
    "tree_field": "dict",
    "markdown_field": "str",
    "metadata_field": "dict",
    "tables_field": "list",
    "pairs_field": "list",
    "records_field": "list",
}


@dataclass(frozen=True)
class Config:
    """The settings of one crawl. See docs/settings.rst."""

    rules: Rules
    enabled: bool = True
    normalize: Normalize = True
    attach: Literal["all", "first"] = "all"
    field: str = "bius"
    unit_fields: tuple[str, ...] = KEYS
    xhtml_field: str | None = None
    tree_field: str | None = None
    markdown_field: str | None = None
    metadata_field: str | None = None
    tables_field: str | None = None
    pairs_field: str | None = None
    records_field: str | None = None
    spans: bool = False
    main_content: bool = False
    linked_sheets: bool = False
    stylesheet_domains: tuple[str, ...] = ()
    max_size: int = limits.MAX_SIZE
    workers: int = 0
    timeout: float | None = 30

    @property
    def item_fields(self) -> dict[str, str]:
        """The name of each field to fill, and the name of its value's type."""
        names = {option: getattr(self, option) for option in _FIELD_TYPES}
        return {name: _FIELD_TYPES[option] for option, name in names.items() if name}

    @property
    def unit_keys(self) -> tuple[str, ...]:
        """The keys that each unit has."""
        return (*self.unit_fields, "spans") if self.spans else self.unit_fields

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
    """Read all `BIU_` settings. A mistake raises `ValueError`, with the setting's name."""
    rules = Rules()
    options: dict[str, Any] = {"linked_sheets": settings.get("BIU_STYLESHEETS") == "linked"}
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
    for name in config.item_fields:
        same = [
            f"BIU_{option.upper()}" for option in _FIELD_TYPES if getattr(config, option) == name
        ]
        if len(same) > 1:
            raise ValueError(f"{' and '.join(same)} must differ")
    return config


def enabled_config(settings: BaseSettings) -> Config:
    """The config for a component. Raises `NotConfigured` if `BIU_ENABLED` is off."""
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


def _stylesheets(value: Any) -> bool:
    try:
        return value == "linked" or _switch(value)
    except ValueError:
        raise ValueError(f'expected True, False or "linked", not {value!r}') from None


def _attach(value: Any) -> Any:
    if value not in ("all", "first"):
        raise ValueError(f'expected "all" or "first", not {value!r}')
    return value


def _size(value: Any) -> int:
    if not str(value).isdecimal():
        raise ValueError(f"expected a number of bytes, not {value!r}")
    return int(value) or sys.maxsize


def _workers(value: Any) -> int:
    if not str(value).isdecimal():
        raise ValueError(f"expected a number of processes, not {value!r}")
    return int(value)


def _seconds(value: Any) -> float | None:
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", str(value)):
        raise ValueError(f"expected a number of seconds, not {value!r}")
    return float(value) or None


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


def _domains(value: Any) -> tuple[str, ...]:
    names = _names(value)
    if not isinstance(names, Iterable) or not all(_DOMAIN.fullmatch(str(name)) for name in names):
        raise ValueError(f'expected domains such as "example.com", or "*", not {value!r}')
    return tuple(map(str, names))


def _unit_keys(value: Any) -> tuple[str, ...]:
    names = _names(value)
    if not isinstance(names, Iterable) or not names or any(name not in KEYS for name in names):
        hint = ". For spans, set BIU_SPANS" if "spans" in str(value) else ""
        raise ValueError(f"expected some of {', '.join(KEYS)}, not {value!r}{hint}")
    return tuple(key for key in KEYS if key in names)


# The function that checks and converts each setting.
_SETTINGS: dict[str, Callable[[Any], Any]] = {
    **{f"BIU_DELETE_{rule.upper()}": _switch for rule in DELETE_RULES},
    "BIU_DROP": _selectors,
    "BIU_UNWRAP": _selectors,
    "BIU_KEEP": _selectors,
    "BIU_KEEP_ATTRIBUTES": _names,
    "BIU_ROOT": lambda selector: None if selector == "" else selector,
    "BIU_STYLESHEETS": _stylesheets,
    "BIU_STYLESHEET_DOMAINS": _domains,
    "BIU_LITERAL": _switch,
    "BIU_ENABLED": _switch,
    "BIU_NORMALIZE": _normalize,
    "BIU_ATTACH": _attach,
    "BIU_FIELD": _field,
    "BIU_UNIT_FIELDS": _unit_keys,
    "BIU_XHTML_FIELD": _optional_field,
    "BIU_TREE_FIELD": _optional_field,
    "BIU_MARKDOWN_FIELD": _optional_field,
    "BIU_METADATA_FIELD": _optional_field,
    "BIU_TABLES_FIELD": _optional_field,
    "BIU_PAIRS_FIELD": _optional_field,
    "BIU_RECORDS_FIELD": _optional_field,
    "BIU_SPANS": _switch,
    "BIU_MAIN_CONTENT": _switch,
    "BIU_MAX_SIZE": _size,
    "BIU_WORKERS": _workers,
    "BIU_TIMEOUT": _seconds,
}
