"""The few properties that hide text or break lines."""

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

    @property
    def hides(self) -> bool:
        return self.display == "none" or self.visible is False or self.zero_font


class StyleValue(NamedTuple):
    """One declaration, as a value for a field of `Style`."""

    field: str
    value: str | bool | None
    important: bool


PROPERTIES = frozenset(
    ["display", "float", "position", "visibility", "white-space", "font-size", "font"]
)
NO_STYLE = Style()

_MENTIONS_PROPERTY = re.compile("display|float|position|visibility|white-space|font(?!-[^s])")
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


def style_values(declarations: StyleDeclaration) -> list[StyleValue]:
    """What the declarations set. As in a browser, one with an unknown value sets nothing."""
    found = []
    for name in filter(PROPERTIES.__contains__, declarations):
        value = " ".join(declarations[name].lower().split())
        important = declarations.important(name)
        if name not in _KEYWORDS:
            found.append(StyleValue("zero_font", _ZERO_SIZE.match(value) is not None, important))
            continue
        field, effects = _KEYWORDS[name]
        if value in effects:
            found.append(StyleValue(field, effects[value], important))
        elif value in _RESETS or "var(" in value:
            found.append(StyleValue(field, getattr(NO_STYLE, field), important))
    return found


def inline_values(attribute: str) -> list[StyleValue]:
    """What a `style` attribute sets."""
    if not _MENTIONS_PROPERTY.search(attribute.lower()):
        return []
    return style_values(StyleDeclaration.parse(attribute))


def style_from(weakest_first: list[StyleValue]) -> Style:
    """The style that results when later values, and important ones, override the others."""
    ranked = sorted(weakest_first, key=lambda value: value.important)
    return Style(**{value.field: value.value for value in ranked})  # type: ignore[arg-type]
