"""The few properties that hide text, break lines, or change what text means."""

import re
from typing import NamedTuple

from turbohtml.cssom import StyleDeclaration


class Style(NamedTuple):
    """An element's own values, reduced to their effect. `None` leaves the default."""

    display: str | None = None  # none, inline, block, flex, inline-flex or contents
    floats: bool = False
    positioned: bool = False
    visible: bool | None = None
    white_space: str | None = None  # normal, pre-line or pre
    zero_font: bool = False
    struck: bool = False
    shifted: str | None = None  # "sup" if it is raised, "sub" if it is lowered
    clipped: bool = False  # to nothing, as text for screen readers is
    list_style: str | None = None  # the numbering, as the `type` of a list says it: 1, a, A, i or I
    bold: bool | None = None
    italic: bool | None = None

    @property
    def hides(self) -> bool:
        return self.display == "none" or self.visible is False or self.zero_font


class StyleValue(NamedTuple):
    """One declaration, as a value for a field of `Style`."""

    field: str
    value: str | bool | None
    important: bool


# A caller asks only for the properties that it needs, since each makes more rules worth matching.
LAYOUT = frozenset(
    ["display", "float", "position", "visibility", "white-space", "font-size", "font"]
)
MEANING = LAYOUT | {
    *("text-decoration", "text-decoration-line", "vertical-align", "clip", "clip-path"),
    *("list-style", "list-style-type"),
}
EMPHASIS = MEANING | {"font-weight", "font-style"}
NO_STYLE = Style()

_MENTIONS_PROPERTY = re.compile(
    "display|float|position|visibility|white-space|font(?!-[^sw])|line-through|vertical|clip|list-"
)
_CLIPS_ALL = re.compile(r"rect\((?:[01](?:px)?[, ]*+){4}\)|inset\((?:50|100)%\)")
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


def _effects(groups: dict[str | bool | None, str]) -> dict[str, str | bool | None]:
    return {word.strip(): effect for effect, words in groups.items() for word in words.split(",")}


_KEYWORDS = {
    "display": (
        "display",
        _effects(
            {
                "none": "none",
                "contents": "contents",
                "inline": """inline, inline-block, inline-table, inline flow, inline flow-root,
                    ruby, math, -webkit-inline-box, initial, unset""",
                "block": """block, block flow, flow-root, list-item, table, table-row, table-cell,
                    table-caption, table-row-group, table-header-group, table-footer-group,
                    -webkit-box, inherit""",
                "flex": "flex, grid, block flex, block grid, -webkit-flex, -ms-flexbox, -ms-grid",
                "inline-flex": """inline-flex, inline-grid, inline flex, inline grid,
                    -webkit-inline-flex, -ms-inline-flexbox""",
            }
        ),
    ),
    "float": (
        "floats",
        _effects({True: "left, right, inline-start, inline-end", False: "none, initial"}),
    ),
    "position": (
        "positioned",
        _effects({True: "absolute, fixed", False: "static, relative, sticky, initial"}),
    ),
    "visibility": ("visible", _effects({True: "visible, initial", False: "hidden, collapse"})),
    "white-space": (
        "white_space",
        _effects(
            {
                "normal": "normal, nowrap, initial",
                "pre-line": "pre-line",
                "pre": "pre, pre-wrap, break-spaces, -moz-pre-wrap, -o-pre-wrap, -pre-wrap",
            }
        ),
    ),
}


def style_values(declarations: StyleDeclaration, properties: frozenset[str]) -> list[StyleValue]:
    """What the declarations set. As in a browser, one with an unknown value sets nothing."""
    found = []
    for name in filter(properties.__contains__, declarations):
        value = " ".join(declarations[name].lower().split())
        important = declarations.important(name)
        if name not in _KEYWORDS:
            found.append(StyleValue(*_free_form(name, value), important))
            continue
        field, effects = _KEYWORDS[name]
        if value in effects:
            found.append(StyleValue(field, effects[value], important))
        elif value in _RESETS or "var(" in value:
            found.append(StyleValue(field, getattr(NO_STYLE, field), important))
    return found


def _free_form(name: str, value: str) -> tuple[str, str | bool | None]:
    """The field that a property sets and its value, where the property takes more than keywords."""
    if name.startswith("text-decoration"):
        return "struck", "line-through" in value
    if name == "vertical-align":
        return "shifted", {"super": "sup", "sub": "sub"}.get(value)
    if name.startswith("clip"):
        return "clipped", _CLIPS_ALL.match(value) is not None
    if name.startswith("list-style"):
        return "list_style", next(filter(None, map(_NUMBERINGS.get, value.split())), None)
    if name == "font-weight":
        return "bold", None if value in _RESETS else _BOLD.fullmatch(value) is not None
    if name == "font-style":
        return "italic", None if value in _RESETS else value.startswith(("italic", "oblique"))
    return "zero_font", _ZERO_SIZE.match(value) is not None


def inline_values(attribute: str, properties: frozenset[str]) -> list[StyleValue]:
    """What a `style` attribute sets."""
    if not _MENTIONS_PROPERTY.search(attribute.lower()):
        return []
    return style_values(StyleDeclaration.parse(attribute), properties)


def style_from(weakest_first: list[StyleValue]) -> Style:
    """The style that results when later values, and important ones, override the others."""
    ranked = sorted(weakest_first, key=lambda value: value.important)
    return Style(**{value.field: value.value for value in ranked})  # type: ignore[arg-type]
