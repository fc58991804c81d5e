"""Cutting a sheet at its at-rules, which the CSS parser would skip."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scrapy_biu import limits
from scrapy_biu.css import media

_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_OPAQUE = rf"""{_COMMENT}|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|\\.?|/"""
_UP_TO_STRUCTURE = re.compile(
    rf"""(?:[^@{{}}"'/\\]++|{_OPAQUE}|\{{(?:[^{{}}"'/\\]++|{_OPAQUE})*+\}})*+
    (?:(?P<at>@[\w-]*+)(?P<prelude>(?:[^{{}};"'/\\]++|{_OPAQUE})*+))?(?P<stop>.?)""",
    re.DOTALL | re.VERBOSE,
)
_STEP = 5


class Context(NamedTuple):
    """Under what terms some rules stand."""

    applies: bool | None  # None: cannot tell
    layer: str = ""


def rule_runs(sheet: str, outer: Context, budget: limits.Budget) -> Iterator[tuple[str, Context]]:
    """The runs of plain rules that may apply. A layer that is only named gets an empty run."""
    # None stands for the inside of a plain rule, which the CSS parser reads itself.
    contexts: list[Context | None] = [outer]
    start = 0
    for match in _UP_TO_STRUCTURE.finditer(sheet):
        budget.spend(_STEP)
        context, stop = contexts[-1], match["stop"]
        if context is None or (stop == "{" and not match["at"]):
            if stop == "{":
                contexts.append(None)
            elif stop == "}":
                contexts.pop()
            continue
        if stop == "}" and len(contexts) == 1:  # a stray one spoils the next rule
            continue
        if context.applies is not False:
            yield sheet[start : match.start("at" if match["at"] else "stop")], context
        start = match.end()
        name = (match["at"] or "").lower()
        prelude = re.sub(_COMMENT, " ", match["prelude"] or "").strip()
        if stop == "{":
            contexts.append(_enter(context, name, prelude))
        elif stop == "}":
            contexts.pop()
        elif name == "@layer":
            yield from (("", _enter(context, name, part.strip())) for part in prelude.split(","))


def _enter(outer: Context, name: str, prelude: str) -> Context:
    if name == "@layer":
        return outer._replace(layer=outer.layer or prelude.partition(".")[0] or "anonymous")
    answer: bool | None = False
    if name == "@media":
        answer = media.holds(prelude)
    elif name in ("@supports", "@container", "@scope"):
        answer = None
    if outer.applies is False or answer is True:
        return outer
    return outer._replace(applies=answer)
