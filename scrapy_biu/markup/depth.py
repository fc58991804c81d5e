"""Closing the tags that a page leaves open, level upon level.

Past its depth cap the HTML5 parser empties every element and spills the content, script source
included. Real pages get there by forgetting one end tag in a loop, so writing that tag in keeps
them below the cap.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate

import turbohtml

from scrapy_biu.markup import tags

_KEPT_LEVELS = 40  # how deep a tag that piles up may still nest
_PILE = 8  # a tag piles up if it is this often on the deepest path
_CLOSED_WITH_PARENT = tags.TABLE_PARTS | {"li", "dd", "dt"}
_CONCEALING = tags.NEVER_TEXT | tags.FORM_CONTROLS | {"dialog"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


@dataclass
class _Opened:
    offset: int
    closed: bool = False


def close_piled_tags(html: str, deepest_path: list[str]) -> str:
    """Make siblings of the elements that pile up on the page's deepest path."""
    piled = {tag for tag, count in Counter(deepest_path).items() if count >= _PILE}
    piled -= _CLOSED_WITH_PARENT
    html = html.replace("\r\n", "\n").replace("\r", "\n")
    opened: defaultdict[str, list[_Opened]] = defaultdict(list)
    concealing: list[_Opened] = []
    parts: list[str] = []
    copied = 0
    line_offsets = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]
    for token in turbohtml.tokenize(html):
        if token.tag is None:
            continue
        offset = line_offsets[token.line - 1] + token.col
        same = opened[token.tag]
        missing = ""
        if token.type is turbohtml.TokenType.END_TAG:
            if same:
                # An end tag with nothing left to close gets an empty element, to break its line.
                missing = f"<{token.tag}>" if same[-1].closed else ""
                same.pop().closed = True
        elif token.tag not in tags.VOID:
            while concealing and concealing[-1].closed:
                concealing.pop()
            too_deep = token.tag in piled and len(same) > _KEPT_LEVELS and not same[-1].closed
            if too_deep and not (concealing and concealing[-1].offset >= same[-1].offset):
                missing = f"</{token.tag}>"
                same[-1].closed = True
            same.append(_Opened(offset))
            if _conceals(token):
                concealing.append(same[-1])
        if missing:
            parts += html[copied:offset], missing
            copied = offset
    return "".join([*parts, html[copied:]])


def _conceals(start_tag: turbohtml.Token) -> bool:
    """Whether closing this element early could bring hidden text to light."""
    attributes = dict(start_tag.attrs or ())
    return not start_tag.self_closing and (
        start_tag.tag in _CONCEALING
        or "hidden" in attributes
        or _HIDING_STYLE.search(attributes.get("style", "")) is not None
    )
