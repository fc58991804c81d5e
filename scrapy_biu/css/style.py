"""The few properties that hide text, break lines, or change what text means."""

import re
from typing import NamedTuple

from scrapy_biu.css.limits import LONGEST_VALUE
from scrapy_biu.css.syntax import declarations


class Style(NamedTuple):
    """An element's own values, reduced to their effect. `None` leaves the default."""

    display: str | None = None  # none, inline, block, flex, inline-flex or contents
    floats: bool = False
    positioned: bool = False
    visible: bool | None = None
    white_space: str | None = None  # normal, pre-line or pre
    zero_font: bool = False
    struck: bool = False
    shifted: str | None = None  # "sup", "sub", or "top" for any other lift, which makes no span
    clipped: bool = False  # to nothing, as text for screen readers is
    list_style: str | None = None  # the numbering, as the `type` of a list says it: 1, a, A, i or I
    bold: bool | None = None
    italic: bool | None = None
    hidden_by: str | None = None  # if a sheet hides it, which: ".old in https://example.com/a.css"

    @property
    def hides(self) -> bool:
        return self.display == "none" or self.visible is False or self.zero_font


class Unresolved(NamedTuple):
    """A declaration with `var()`, whose value depends on the element."""

    name: str
    text: str


Effect = str | bool | None


class StyleValue(NamedTuple):
    """One declaration, as a value for a field of `Style`."""

    field: str
    value: Effect | Unresolved
    important: bool


# A caller asks only for the properties that it needs, since each makes more rules worth matching.
LAYOUT = frozenset(
    [
        "display",
        "float",
        "position",
        "visibility",
        "white-space",
        "white-space-collapse",
        "font-size",
        "font",
    ]
)
LITERAL = LAYOUT | {
    *("font-weight", "font-style", "text-decoration", "text-decoration-line", "vertical-align")
}
MEANING = LITERAL | {"clip", "clip-path", "list-style", "list-style-type"}
NO_STYLE = Style()
# The fields that can take text away, and the values with which they do.
HIDING = {"display": "none", "visible": False, "zero_font": True, "clipped": True}

_MENTIONS_PROPERTY = re.compile(
    r"display|float|position|visibility|white-space|font(?!-[^sw])|text-dec|vertical|clip|list-"
    r"|all\s*+:"
)
_CLIPS_ALL = re.compile(r"rect\((?:[01](?:px)?[, ]*+){4}\)|inset\((?:50|100)%\)")
_LIFT = re.compile(r"(?:text-)?top|(?=[0.]*+[1-9])[0-9.]++(?:[a-z]++|%)")
_KEEPS_LAST_FRAME = re.compile(r"animation(?:-fill-mode)?\s*+:[^;]{0,200}?\b(?:forwards|both)\b")
_BOLD = re.compile(r"bold(?:er)?|[6-9]00")
_NUMBERINGS = {
    "decimal": "1",
    **dict.fromkeys(("lower-alpha", "lower-latin"), "a"),
    **dict.fromkeys(("upper-alpha", "upper-latin"), "A"),
    "lower-roman": "i",
    "upper-roman": "I",
}
_ZERO_SIZE = re.compile(
    r"(?:(?:normal|bold|italic|[1-9]00) )*[+-]?(?:0*\.)?0+(?:[a-z]+|%)?(?:$|[ /])"
)
_RESETS = ("inherit", "unset", "revert", "revert-layer")
# For each property that takes keywords: the field that it sets, and the keywords for each effect.
_KEYWORDS: dict[tuple[str, str], dict[Effect, str]] = {
    ("display", "display"): {
        "none": "none",
        "contents": "contents",
        "inline": """inline, inline-block, inline-table, inline flow, inline flow-root,
            inline table, inline list-item, ruby, math, -webkit-inline-box, initial, unset""",
        "block": """block, block flow, flow-root, block flow-root, list-item, table, block table,
            table-row, table-cell, table-caption, table-row-group, table-header-group,
            table-footer-group, -webkit-box, inherit""",
        "flex": "flex, grid, block flex, block grid, -webkit-flex",
        "inline-flex": "inline-flex, inline-grid, inline flex, inline grid, -webkit-inline-flex",
    },
    ("float", "floats"): {True: "left, right, inline-start, inline-end", False: "none, initial"},
    ("position", "positioned"): {
        True: "absolute, fixed",
        False: "static, relative, sticky, initial",
    },
    ("visibility", "visible"): {True: "visible, initial", False: "hidden, collapse"},
    ("white-space", "white_space"): {
        "normal": "normal, nowrap, initial",
        "pre-line": "pre-line",
        "pre": "pre, pre-wrap, break-spaces, -moz-pre-wrap, -o-pre-wrap, -pre-wrap",
    },
    ("white-space-collapse", "white_space"): {
        "normal": "collapse, initial",
        "pre-line": "preserve-breaks",
        "pre": "preserve, break-spaces",
    },
}
_FIELDS = dict(_KEYWORDS.keys())
_EFFECTS = {
    (name, keyword.strip()): effect
    for (name, _), effects in _KEYWORDS.items()
    for effect, keywords in effects.items()
    for keyword in keywords.split(",")
}


def style_values(block: str, properties: frozenset[str]) -> list[StyleValue]:
    """What a block of declarations or a `style` attribute sets, in order."""
    if not _MENTIONS_PROPERTY.search(block.lower()):
        return []
    found: dict[tuple[str, bool], Effect | Unresolved] = {}
    for name, text, important in declarations(block):
        names = [name] if name in properties else []
        if name == "all" and text.lower() in (*_RESETS, "initial"):
            names = sorted(properties)
        for name in names:
            if parsed := read_value(name, text):
                found[parsed[0], important] = parsed[1]
    if found.get(("visible", False)) is False and _KEEPS_LAST_FRAME.search(block):
        del found["visible", False]  # it is hidden only until its animation shows it
    return [StyleValue(field, value, important) for (field, important), value in found.items()]


def variable_values(block: str) -> list[StyleValue]:
    """The custom properties that a block sets. Their names stand in for fields."""
    return [
        StyleValue(name, text[:LONGEST_VALUE], important)
        for name, text, important in (declarations(block) if "--" in block else ())
        if name.startswith("--")
    ]


def read_value(name: str, text: str) -> tuple[str, Effect | Unresolved] | None:
    """The field that a declaration sets, and its value.

    As in a browser, an unknown keyword sets nothing, so an earlier declaration stands.
    """
    value = " ".join(text[:LONGEST_VALUE].lower().split())
    if field := _FIELDS.get(name):
        effect = _EFFECTS.get((name, value), getattr(NO_STYLE, field))
        is_known = (name, value) in _EFFECTS or value in _RESETS
    else:
        field, effect = _free_form(name, value)
        is_known = bool(value) and not value.endswith("\\9")  # a hack for Internet Explorer
    if "var(" in value:
        return field, Unresolved(name, text[:LONGEST_VALUE])
    return (field, effect) if is_known else None


def _free_form(name: str, value: str) -> tuple[str, Effect]:
    """The field that a property sets and its value, where the property takes more than keywords."""
    if name.startswith("text-decoration"):
        return "struck", "line-through" in value
    if name == "vertical-align":
        lift = "top" if _LIFT.fullmatch(value) else None
        return "shifted", {"super": "sup", "sub": "sub"}.get(value, lift)
    if name.startswith("clip"):
        return "clipped", _CLIPS_ALL.match(value) is not None
    if name.startswith("list-style"):
        return "list_style", next(filter(None, map(_NUMBERINGS.get, value.split())), None)
    if name == "font-weight":
        return "bold", None if value in _RESETS else _BOLD.fullmatch(value) is not None
    if name == "font-style":
        return "italic", None if value in _RESETS else value.startswith(("italic", "oblique"))
    return "zero_font", _ZERO_SIZE.match(value) is not None
