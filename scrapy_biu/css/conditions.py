"""`@media` and `@supports`, answered for a current Chromium on a 1280 x 720 screen with a mouse."""

import math
import operator
import re
from collections.abc import Callable

from scrapy_biu.css.limits import LONGEST_CONDITION, MAX_CONDITION_NESTING
from scrapy_biu.css.selectors import parse_selectors
from scrapy_biu.css.style import LAYOUT, read_value
from scrapy_biu.css.syntax import closing_bracket

# An answer is true, false, or half way between. So `min` is "and", and `max` is "or".
Answer = float
UNKNOWN = 0.5

# As in a browser, "and(" with no space is an unknown function.
_TOKEN = re.compile(r"[^\s(]*+\(|[^\s(]++")
_NESTED = re.compile(r"\(\s*+(?:\(|not[\s(]|selector\()")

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
_OTHER_BROWSERS_QUERY = re.compile(r"-(?:moz|ms|o)-|\\[09]")

# What sites test for to tell Firefox, Safari or an old browser.
_OTHER_BROWSERS_FEATURE = re.compile(
    r"-(?:moz|ms|o|apple)-|hanging-punctuation"
    r"|-webkit-(?:touch-callout|hyphens|overflow-scrolling|backdrop-filter|named-image|sticky)"
)
# The properties that sites test for. Any value of theirs is taken to be supported.
_PROPERTIES = re.compile(
    r"""--.+|(?:-webkit-)?(?:(?:min|max|row|column|object|backdrop|mix)-)?
    (?:align|anchor|animation|appearance|aspect-ratio|background|blend-mode|block-size|border|bottom
    |box|clip-path|color|contain|container|content|filter|fit|flex|font|gap|grid|height|hyphens
    |inline-size|inset|justify|left|line-clamp|margin|mask|opacity|outline|overflow|overscroll
    |padding|position|right|rotate|scale|scroll|scrollbar|shape|text|top|transform|transition
    |translate|user-select|view-transition|width)(?:-[a-z-]++)?""",
    re.VERBOSE,
)


def media_holds(queries: str) -> Answer:
    """Whether any media query of a comma-separated list holds.

    >>> [*map(media_holds, ["print, (width >= 48rem)", "(max-width: 600px)", "(unheard-of)"])]
    [True, False, 0.5]
    """
    if len(queries) > LONGEST_CONDITION:
        return UNKNOWN
    tidied = " ".join(queries.lower().split()) or "all"
    return max(_evaluate(each.strip().removeprefix("only "), _media) for each in tidied.split(","))


def is_supported(condition: str) -> Answer:
    """Whether the browser has what a condition of `@supports` asks for.

    >>> [*map(is_supported, ["(display: grid)", "not selector(:has(a))", "(unheard-of: 1)"])]
    [True, 0, 0.5]
    """
    return UNKNOWN if len(condition) > LONGEST_CONDITION else _evaluate(condition.lower(), _feature)


def _evaluate(condition: str, test: Callable[[str], Answer], depth: int = 0) -> Answer:
    """The answer to a condition. `test` answers for a term, such as `(hover)` or `print`."""
    if depth > MAX_CONDITION_NESTING:
        return UNKNOWN
    tokens = _tokens(condition)
    if tokens[:1] == ["not"]:
        return 1 - _evaluate(" ".join(tokens[1:]), test, depth + 1)
    if tokens[1:3] == ["and", "not"]:  # as in "screen and not (hover)"
        tokens[2:] = [f"({' '.join(tokens[2:])})"]
    operators = set(tokens[1::2])
    if len(tokens) % 2 == 0 or operators not in (set(), {"and"}, {"or"}):
        return False  # to a browser, a malformed condition is false
    answers = (
        _evaluate(term[1:-1], test, depth + 1) if _NESTED.match(term) else test(term)
        for term in tokens[::2]
    )
    return max(answers) if "or" in operators else min(answers)


def _tokens(condition: str) -> list[str]:
    """Words, and brackets with all that is in them."""
    tokens, end = [], 0
    while match := _TOKEN.search(condition, end):
        end = match.end()
        if match[0].endswith("("):
            end = closing_bracket(condition, end - 1) + 1
        tokens.append(condition[match.start() : end])
    return tokens


def _media(term: str) -> Answer:
    """Whether a media type or one feature in brackets holds."""
    if _OTHER_BROWSERS_QUERY.search(term):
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
    lacks_unit = _NEEDS_UNIT.search(feature) and any(map(_BARE_NUMBER.fullmatch, parts))
    if lacks_unit or len(amounts) < 2 or any(map(math.isnan, amounts)):
        return UNKNOWN
    return all(_COMPARISONS[sign](*amounts[n : n + 2]) for n, sign in enumerate(parts[1::2]))


def _amount(text: str) -> float:
    """A size of the screen, or a number in pixels or as a ratio. Not a number, if it is unknown."""
    if calc := _SUM.fullmatch(text):
        return _amount(calc[1]) + _amount(calc[3] or "0") * (-1 if calc[2] == "-" else 1)
    if match := _AMOUNT.fullmatch(text):
        return float(match[1]) * _UNITS.get(match[2], math.nan) / (float(match[3] or 1) or math.nan)
    return _SIZES.get(text, math.nan)


def _feature(term: str) -> Answer:
    """Whether the browser knows one selector, or one declaration in brackets."""
    if _OTHER_BROWSERS_FEATURE.search(term):
        return False
    function, _, inside = term.removesuffix(")").partition("(")
    if function == "selector":
        return UNKNOWN if parse_selectors(inside) is None else True
    name, colon, value = (part.strip() for part in inside.partition(":"))
    is_known = read_value(name, value) if name in LAYOUT else _PROPERTIES.fullmatch(name)
    return True if is_known and colon and not function else UNKNOWN
