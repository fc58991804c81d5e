"""The `BIU_` settings, read and checked once."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Literal, cast

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from scrapy_biu import limits
from scrapy_biu.fields import FIELDS, Field
from scrapy_biu.reading.rules import DELETE_RULES, Rules
from scrapy_biu.units.unit import KEYS

Normalize = bool | Literal["tree"]

_DOMAIN = re.compile(r"\*|[\w.-]+")
_UNITS = Field(list, "unit")
_CHANGE = Field(dict, "change")


@dataclass(frozen=True)
class Config:
    """The settings of one crawl. See docs/settings.rst."""

    rules: Rules
    fields: Mapping[str, str]  # those of `FIELDS` that are wanted, and their names on an item
    enabled: bool = True
    normalize: Normalize = True
    attach: Literal["all", "first"] = "all"
    field: str = "bius"
    has_units: bool = True  # whether items get that field
    unit_fields: tuple[str, ...] = KEYS
    spans: bool = False
    main_content: bool | Literal["whole"] = False
    deduplicate: bool = False
    history: str | None = None
    change_field: str = "change"
    only_changed: bool = False
    change_ignore: tuple[str | re.Pattern[str], ...] = ()
    linked_sheets: bool = False
    stylesheet_domains: tuple[str, ...] = ()
    max_size: int = limits.MAX_SIZE
    workers: int = 0
    timeout: float | None = 30

    @property
    def item_fields(self) -> dict[str, Field]:
        """All that is to be filled, the units included, by its name on an item."""
        fields = {self.field: _UNITS} if self.has_units else {}
        fields |= {key: FIELDS[name] for name, key in self.fields.items()}
        return fields | ({self.change_field: _CHANGE} if self.history else {})

    @property
    def metadata_field(self) -> str | None:
        """The one field that also goes with each row of a feed."""
        return self.fields.get("metadata")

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
            return cast("Normalize", _switch(overrides["normalize"], "tree"))
        except ValueError as error:
            raise ValueError(f'meta["biu"]["normalize"] is wrong: {error}') from None

    def scripts_ran_for(self, overrides: object) -> bool | None:
        """That one rule for a request, which repair needs too. `rules_for` reports mistakes."""
        told = self.rules.scripts_ran
        return overrides.get("scripts_ran", told) if isinstance(overrides, Mapping) else told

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
        if name == "BIU_FIELD" and settings[name] in (None, ""):  # "" is for the command line
            options["has_units"] = False
            continue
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
    fields = {name: key for name in FIELDS if (key := options.pop(f"{name}_field", None))}
    config = Config(rules, fields, **options)
    taken = {config.field: "BIU_FIELD"} if config.has_units else {}
    if config.only_changed and not config.history:
        raise ValueError("BIU_ONLY_CHANGED needs BIU_HISTORY")
    for name, key in (fields | ({"change": config.change_field} if config.history else {})).items():
        setting = f"BIU_{name.upper()}_FIELD"
        if taken.setdefault(key, setting) != setting:
            raise ValueError(f"{taken[key]} and {setting} must differ")
    return config


def enabled_config(settings: BaseSettings) -> Config:
    """The config for a component. Raises `NotConfigured` if `BIU_ENABLED` is off."""
    config = read_config(settings)
    if not config.enabled:
        raise NotConfigured
    return config


def _switch(value: Any, word: str | None = None) -> Any:
    """True or False, however it is written, or the one other word that the setting takes."""
    if word and value == word:
        return word
    if value in (True, "1", "True", "true"):
        return True
    if value in (False, "0", "False", "false"):
        return False
    choices = f'True, False or "{word}"' if word else "True or False"
    raise ValueError(f"expected {choices}, not {value!r}")


def _attach(value: Any) -> Any:
    if value not in ("all", "first"):
        raise ValueError(f'expected "all" or "first", not {value!r}')
    return value


def _number(value: Any, of: str) -> int:
    if not str(value).isdecimal():
        raise ValueError(f"expected a number of {of}, not {value!r}")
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
    """A list of selectors. A string is a JSON list or one selector, which may have commas."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        if value.lstrip().startswith("["):
            return json.loads(value)
    return [value] if value else []


def _names(value: Any) -> Any:
    """A list of names. A string is a JSON list, or names with commas between them."""
    listed = _selectors(value)
    return [name.strip() for name in value.split(",")] if listed == [value] else listed


def _patterns(value: Any) -> tuple[re.Pattern[str], ...]:
    try:
        return tuple(
            map(re.compile, [value] if isinstance(value, re.Pattern) else _selectors(value))
        )
    except re.error as error:
        raise ValueError(f"{error.pattern!r}: {error}") from None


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
    **{f"BIU_{name.upper()}_FIELD": _optional_field for name in FIELDS},
    "BIU_DROP": _selectors,
    "BIU_UNWRAP": _selectors,
    "BIU_KEEP": _selectors,
    "BIU_KEEP_ATTRIBUTES": _names,
    "BIU_ROOT": lambda selector: None if selector == "" else selector,
    "BIU_STYLESHEETS": lambda value: bool(_switch(value, "linked")),
    "BIU_STYLESHEET_DOMAINS": _domains,
    "BIU_LITERAL": _switch,
    "BIU_SCRIPTS_RAN": _switch,
    "BIU_ENABLED": _switch,
    "BIU_NORMALIZE": lambda value: _switch(value, "tree"),
    "BIU_ATTACH": _attach,
    "BIU_FIELD": _field,
    "BIU_UNIT_FIELDS": _unit_keys,
    "BIU_SPANS": _switch,
    "BIU_MAIN_CONTENT": lambda value: _switch(value, "whole"),
    "BIU_DEDUPLICATE": _switch,
    "BIU_HISTORY": lambda path: os.fspath(path) or None,
    "BIU_CHANGE_FIELD": _field,
    "BIU_ONLY_CHANGED": _switch,
    "BIU_CHANGE_IGNORE": _patterns,
    "BIU_MAX_SIZE": lambda value: _number(value, "bytes") or sys.maxsize,
    "BIU_WORKERS": lambda value: _number(value, "processes"),
    "BIU_TIMEOUT": _seconds,
}
