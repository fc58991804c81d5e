"""Writing in the tags that markup lacks, where the parser would lose text or its structure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from turbohtml import Token, TokenType, tokenize

from scrapy_biu.markup import sniff, tags

_MissingTags = Iterator[tuple[Token, str]]  # each tag, with the token that it belongs before

_TABLE_PART = re.compile(rf"<(?:{'|'.join(sorted(tags.TABLE_PARTS))})[\s/>]", re.IGNORECASE)
_HOLDS_CONTENT = tags.CELLS | {"tr", "caption"}
_PAGE_TAGS = ("html", "head", "body")

_KEPT_LEVELS = 40  # how deep a tag that piles up may still nest
_PILE = 8  # a tag piles up if it is this often on the deepest path
_CLOSED_WITH_PARENT = tags.TABLE_PARTS | {"li", "dd", "dt"}
# Closing one of these early would show what it hides.
_CONCEALING = tags.NEVER_TEXT | tags.FORM_CONTROLS | {"dialog"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def with_missing_tables(html: str) -> str:
    """Put a `table` around each run of rows or cells that has none. A whole page stays as it is.

    Sites send such rows for "load more". Parsed alone, the text of their cells would run together.

    >>> with_missing_tables("<tr><td>Tea</td></tr><a href=/2>More</a>")
    '<table><tr><td>Tea</td></tr></table><a href=/2>More</a>'
    """
    if sniff.is_document(html) or not _TABLE_PART.search(html):
        return html
    return _with_tags(html, _table_tags(html))


def _table_tags(html: str) -> _MissingTags:
    """Each `<table>` or `</table>` that is missing."""
    own_tables = 0  # how many of the fragment's own tables are open
    in_added_table = in_row = in_content = False
    for token in tokenize(html):
        starts = token.type is TokenType.START_TAG
        if starts and token.tag in _PAGE_TAGS and not in_added_table:
            return  # a whole page after all, behind a server's error message
        if own_tables:
            if token.tag == "table":
                own_tables += 1 if starts else -1
        elif token.tag in tags.TABLE_PARTS:
            if starts and not in_added_table:
                in_added_table = True
                yield token, "<table>"
            if token.tag not in tags.CELLS:
                in_row = starts and token.tag == "tr"
            in_content = in_row or (starts and token.tag in _HOLDS_CONTENT)
        elif token.tag == "table" and not starts:
            in_added_table = in_row = in_content = False
        else:
            # Left in the table, what follows the last row would be moved in front of it.
            is_text = token.type is TokenType.TEXT and (token.data or "").strip()
            if in_added_table and not in_content and (is_text or token.tag):
                in_added_table = False
                yield token, "</table>"
            if token.tag == "table":
                own_tables = 1


@dataclass
class _Opened:
    number: int  # of its start tag, among the tokens
    closed: bool = False


def close_piled_tags(html: str, deepest_path: list[str]) -> str:
    """Make siblings of the elements that pile up on the page's deepest path.

    Real pages get too deep by forgetting one end tag in a loop. Past its depth cap the parser
    empties every element and spills the content, script source included.
    """
    piled = {tag for tag, count in Counter(deepest_path).items() if count >= _PILE}
    return _with_tags(html, _end_tags(html, piled - _CLOSED_WITH_PARENT))


def _end_tags(html: str, piled: set[str]) -> _MissingTags:
    opened: defaultdict[str, list[_Opened]] = defaultdict(list)
    concealing: list[_Opened] = []
    for number, token in enumerate(tokenize(html)):
        if token.tag is None:
            continue
        same = opened[token.tag]
        if token.type is TokenType.END_TAG:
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


def _conceals(start_tag: Token) -> bool:
    """Whether closing this element early could bring hidden text to light."""
    return not start_tag.self_closing and (
        start_tag.tag in _CONCEALING
        or start_tag.attr("hidden") is not None
        or _HIDING_STYLE.search(start_tag.attr("style") or "") is not None
    )


def _with_tags(html: str, missing: _MissingTags) -> str:
    """The markup with the missing tags, which must come in document order."""
    places = [(token.line - 1, token.col, tag) for token, tag in missing]
    if not places:
        return html
    # The tokenizer counts lines and columns after it has made all line ends alike.
    text = html.replace("\r\n", "\n").replace("\r", "\n")
    line_offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    parts, copied = [], 0
    for line, column, tag in places:
        offset = line_offsets[line] + column
        parts += [text[copied:offset], tag]
        copied = offset
    return "".join([*parts, text[copied:]])
