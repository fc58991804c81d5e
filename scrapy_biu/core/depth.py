"""Closing the tags that a page leaves open, level upon level.

Past its depth cap the HTML5 parser empties every element and spills the content, script source
included. Real pages get there by forgetting one end tag in a loop, so writing that tag in keeps
them below the cap.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from scrapy_biu.core import html5, tags

_KEPT_LEVELS = 40
_PILE = 8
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
    for tag in html5.source_tags(html):
        same = opened[tag.name]
        missing = ""
        if not tag.opens:
            if same:
                # An end tag with nothing left to close gets an empty element, to break its line.
                missing = f"<{tag.name}>" if same[-1].closed else ""
                same.pop().closed = True
        elif tag.name not in tags.VOID:
            while concealing and concealing[-1].closed:
                concealing.pop()
            too_deep = tag.name in piled and len(same) > _KEPT_LEVELS and not same[-1].closed
            if too_deep and not (concealing and concealing[-1].offset >= same[-1].offset):
                missing = f"</{tag.name}>"
                same[-1].closed = True
            same.append(_Opened(tag.offset))
            if _conceals(tag):
                concealing.append(same[-1])
        if missing:
            parts += html[copied : tag.offset], missing
            copied = tag.offset
    return "".join([*parts, html[copied:]])


def _conceals(tag: html5.Tag) -> bool:
    """Whether closing this element early could bring hidden text to light."""
    return not tag.self_closing and (
        tag.name in _CONCEALING
        or "hidden" in tag.attributes
        or _HIDING_STYLE.search(tag.attributes.get("style", "")) is not None
    )
