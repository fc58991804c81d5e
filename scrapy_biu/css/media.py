"""Media queries, answered for a 1280 x 720 screen with a mouse. `None` means "cannot tell"."""

import operator
import re

from scrapy_biu.css.conditions import Answer, any_of, evaluate
from scrapy_biu.css.limits import LONGEST_CONDITION

_SIZES = {
    "width": 1280,
    "height": 720,
    "device-width": 1280,
    "device-height": 720,
    "aspect-ratio": 1280 / 720,
    "device-aspect-ratio": 1280 / 720,
    "color": 8,
    "monochrome": 0,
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
    "display-mode": "browser",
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
_NEEDS_UNIT = re.compile("width|height|resolution")
_BARE_NUMBER = re.compile(r" ?[1-9][0-9.]*+ ?")
_SUM = re.compile(r"calc\( ?([^ ()]++)(?: ([+-]) ([^ ()]++))? ?\)")
_OTHER_BROWSER = re.compile(r"-(?:moz|ms|o)-|\\[09]")


def holds(queries: str) -> Answer:
    """Whether any query of a comma-separated list holds.

    >>> holds("print, (width >= 48rem)"), holds("(max-width: 600px)"), holds("(unheard-of)")
    (True, False, None)
    """
    if len(queries) > LONGEST_CONDITION:
        return None
    tidied = " ".join(queries.lower().split())
    if not tidied:
        return True
    return any_of(
        evaluate(query.strip().removeprefix("only "), _term) for query in tidied.split(",")
    )


def _term(term: str) -> Answer:
    """Whether a media type or one feature in brackets holds."""
    if _OTHER_BROWSER.search(term):
        return False
    if not term.startswith("("):
        return term in ("all", "screen")
    feature = term.removeprefix("(").removesuffix(")").replace("-webkit-", "")
    name, colon, value = (part.strip() for part in feature.partition(":"))
    if name in _STATES:
        return value == _STATES[name] if colon else _STATES[name] not in ("none", "no-preference")
    if name in _SIZES and not colon:
        return _SIZES[name] != 0
    if colon:
        sign = {"min-": ">=", "max-": "<="}.get(name[:4], "=")
        feature = f"{name.removeprefix('min-').removeprefix('max-')}{sign}{value}"
    parts = re.split(r"([<>]=?|=)", feature)
    amounts = [_amount(part.strip()) for part in parts[::2]]
    known = [amount for amount in amounts if amount is not None]
    lacks_unit = _NEEDS_UNIT.search(feature) and any(map(_BARE_NUMBER.fullmatch, parts))
    if lacks_unit or len(amounts) < 2 or len(known) < len(amounts):
        return None
    return all(_COMPARISONS[sign](*known[n : n + 2]) for n, sign in enumerate(parts[1::2]))


def _amount(text: str) -> float | None:
    if text in _SIZES:
        return _SIZES[text]
    if calc := _SUM.fullmatch(text):
        first, second = _amount(calc[1]), _amount(calc[3] or "0")
        if first is None or second is None:
            return None
        return first - second if calc[2] == "-" else first + second
    match = _AMOUNT.fullmatch(text)
    if not match or match[2] not in _UNITS or float(match[3] or 1) == 0:
        return None
    return float(match[1]) * _UNITS[match[2]] / float(match[3] or 1)
