"""`@import` and the names of layers."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from scrapy_biu.css import media, supports
from scrapy_biu.css.conditions import all_of
from scrapy_biu.css.limits import MAX_NESTING, MAX_SHEETS
from scrapy_biu.css.syntax import STRING, closing_bracket, statements, unescape

# A layer's name, after those of the layers around it. An anonymous layer has a number.
Layer = tuple[str | int, ...]


class Import(NamedTuple):
    """An `@import` whose conditions may hold."""

    href: str
    layer: Layer
    certain: bool  # its conditions are known to hold


_IMPORT = re.compile(
    rf"""@import\s*+(?:url\(\s*+(?:({STRING})|([^\s()]*+))\s*+\)|({STRING}))\s*+
    (layer\b(?:\(([^()]*+)\))?)?\s*+""",
    re.IGNORECASE | re.VERBOSE,
)


def preamble(css: str) -> Iterator[Import | Layer]:
    """The imports at the start of a sheet, the only place where they count, and layers between."""
    for number, (text, _, end) in enumerate(islice(statements(css), 2 * MAX_SHEETS)):
        keyword = text[:8].lower()
        if end == "{" or not keyword.startswith(("@import", "@layer", "@charset")):
            return
        if keyword.startswith("@import"):
            # These numbers are negative, to differ from those of the sheet's own layers.
            if found := _import(text, anonymous=-1 - number):
                yield found
        elif not end:
            return
        elif keyword.startswith("@layer"):
            yield from map(layer_named, text[len("@layer") :].split(",")[:MAX_SHEETS])


def layer_named(name: str) -> Layer:
    """The layer that a dotted name stands for."""
    return tuple(name.strip().split(".", MAX_NESTING))


def _import(text: str, anonymous: int) -> Import | None:
    match = _IMPORT.match(text)
    if not match:
        return None
    quoted = match[1] or match[3]
    layer = layer_named(match[5]) if match[5] else (anonymous,) if match[4] else ()
    queries, answers = text[match.end() :], []
    if queries.lower().startswith("supports("):
        end = closing_bracket(queries, len("supports")) + 1
        answers.append(supports.holds(queries[len("supports") : end]))
        queries = queries[end:]
    applies = all_of([*answers, media.holds(queries)])
    if applies is False:
        return None
    return Import(unescape(quoted[1:-1] if quoted else match[2]), layer, applies is True)
