"""Media queries, answered for a 1280 x 720 screen with a mouse. `None` means "cannot tell"."""

import operator
import re
from collections.abc import Iterable

_SIZES = {
    "width": 1280,
    "height": 720,
    "device-width": 1280,
    "device-height": 720,
    "aspect-ratio": 1280 / 720,
    "resolution": 1,
    "device-pixel-ratio": 1,
}
_STATES = {
    "orientation": "landscape",
    "hover": "hover",
    "any-hover": "hover",
    "pointer": "fine",
    "any-pointer": "fine",
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "prefers-contrast": "no-preference",
    "forced-colors": "none",
    "scripting": "none",
}
_UNITS = {"": 1, "px": 1, "em": 16, "rem": 16, "pt": 4 / 3, "dppx": 1, "x": 1, "dpi": 1 / 96}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_NUMBER = r"(?:[0-9]++(?:\.[0-9]++)?|\.[0-9]++)"
_AMOUNT = re.compile(rf"({_NUMBER})([a-z]*)(?: ?/ ?({_NUMBER}))?")
_LONGEST_QUERY = 1000


def holds(queries: str) -> bool | None:
    """Whether any query of a comma-separated list holds."""
    if len(queries) > _LONGEST_QUERY:
        return None
    tidied = " ".join(queries.lower().split())
    return _any(_query(query.strip()) for query in tidied.split(",")) if tidied else True


def _query(query: str) -> bool | None:
    if query.startswith("not "):
        answer = _query(query.removeprefix("not "))
        return None if answer is None else not answer
    alternatives = query.removeprefix("only ").split(" or ")
    return _any(_all(map(_term, re.split(r"(?: |(?<=\)))and ", terms))) for terms in alternatives)


def _term(term: str) -> bool | None:
    if not term.startswith("("):
        return term in ("all", "screen")
    feature = term.removeprefix("(").removesuffix(")").replace("-webkit-", "")
    name, colon, value = (part.strip() for part in feature.partition(":"))
    if name in _STATES:
        return value == _STATES[name] if colon else _STATES[name] not in ("none", "no-preference")
    if colon:
        sign = {"min-": ">=", "max-": "<="}.get(name[:4], "=")
        feature = f"{name.removeprefix('min-').removeprefix('max-')}{sign}{value}"
    parts = re.split(r"([<>]=?|=)", feature)
    amounts = [_amount(part.strip()) for part in parts[::2]]
    known = [amount for amount in amounts if amount is not None]
    if len(amounts) < 2 or len(known) < len(amounts):
        return None
    return all(_COMPARISONS[sign](*known[n : n + 2]) for n, sign in enumerate(parts[1::2]))


def _amount(text: str) -> float | None:
    if text in _SIZES:
        return _SIZES[text]
    match = _AMOUNT.fullmatch(text)
    if not match or match[2] not in _UNITS or float(match[3] or 1) == 0:
        return None
    return float(match[1]) * _UNITS[match[2]] / float(match[3] or 1)


def _any(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    return True if True in given else None if None in given else False


def _all(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    return False if False in given else None if None in given else True
