"""Rows and cells that come without their table, as sites send them for "load more".

A script puts them into a table that is already on the page. Parsed alone, they would lose their
tags, and the text of all cells would run together.
"""

import re

import turbohtml
from turbohtml import Token, TokenType

from scrapy_biu.markup import sniff, tags
from scrapy_biu.markup.insertion import MissingTags, insert_tags

_TABLE_PART = re.compile(rf"<(?:{'|'.join(sorted(tags.TABLE_PARTS))})[\s/>]", re.IGNORECASE)
_HOLDS_CONTENT = tags.CELLS | {"tr", "caption"}
_PAGE_TAGS = ("html", "head", "body")


def with_missing_tables(html: str) -> str:
    """Put a `table` around each run of rows or cells that has none. A whole page stays as it is.

    >>> with_missing_tables("<tr><td>Tea</td></tr><a href=/2>More</a>")
    '<table><tr><td>Tea</td></tr></table><a href=/2>More</a>'
    """
    if sniff.is_document(html) or not _TABLE_PART.search(html):
        return html
    return insert_tags(html, _missing_tags)


def _missing_tags(html: str) -> MissingTags:
    """Each `<table>` or `</table>` that is missing."""
    own_tables = 0  # how many of the fragment's own tables are open
    in_added_table = in_row = in_content = False
    for token in turbohtml.tokenize(html):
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
            if in_added_table and not in_content and _is_content(token):
                in_added_table = False
                yield token, "</table>"
            if token.tag == "table":
                own_tables = 1


def _is_content(token: Token) -> bool:
    if token.type is TokenType.TEXT:
        return bool((token.data or "").strip())
    return token.tag is not None
