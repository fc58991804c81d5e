"""Closing the tags that a page leaves open so often that its tree gets too deep.

Past its depth cap the HTML5 parser empties every element and spills the content, script source
included. Real pages get there by forgetting one end tag in a loop, so writing that tag in keeps
them below the cap.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import turbohtml

from scrapy_biu.markup import tags
from scrapy_biu.markup.insertion import MissingTags, insert_tags

_KEPT_LEVELS = 40  # how deep a tag that piles up may still nest
_PILE = 8  # a tag piles up if it is this often on the deepest path
_CLOSED_WITH_PARENT = tags.TABLE_PARTS | {"li", "dd", "dt"}
# Closing one of these early would show what it hides.
_CONCEALING = tags.NEVER_TEXT | tags.FORM_CONTROLS | {"dialog"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


@dataclass
class _Opened:
    number: int  # of its start tag, among the tokens
    closed: bool = False


def close_piled_tags(html: str, deepest_path: list[str]) -> str:
    """Make siblings of the elements that pile up on the page's deepest path."""
    piled = {tag for tag, count in Counter(deepest_path).items() if count >= _PILE}
    piled -= _CLOSED_WITH_PARENT
    return insert_tags(html, lambda text: _missing_tags(text, piled))


def _missing_tags(html: str, piled: set[str]) -> MissingTags:
    opened: defaultdict[str, list[_Opened]] = defaultdict(list)
    concealing: list[_Opened] = []
    for number, token in enumerate(turbohtml.tokenize(html)):
        if token.tag is None:
            continue
        same = opened[token.tag]
        if token.type is turbohtml.TokenType.END_TAG:
            if same:
                # An end tag with nothing left to close gets an empty element, to break its line.
                if same[-1].closed:
                    yield token, f"<{token.tag}>"
                same.pop().closed = True
        elif token.tag not in tags.VOID:
            while concealing and concealing[-1].closed:
                concealing.pop()
            too_deep = token.tag in piled and len(same) > _KEPT_LEVELS and not same[-1].closed
            if too_deep and not (concealing and concealing[-1].number >= same[-1].number):
                yield token, f"</{token.tag}>"
                same[-1].closed = True
            same.append(_Opened(number))
            if _conceals(token):
                concealing.append(same[-1])


def _conceals(start_tag: turbohtml.Token) -> bool:
    """Whether closing this element early could bring hidden text to light."""
    attributes = dict(start_tag.attrs or ())
    return not start_tag.self_closing and (
        start_tag.tag in _CONCEALING
        or "hidden" in attributes
        or _HIDING_STYLE.search(attributes.get("style", "")) is not None
    )
