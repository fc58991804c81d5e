"""Writing missing tags into markup, at the places where the tokenizer shows the need."""

from collections.abc import Callable, Iterator
from itertools import accumulate

from turbohtml import Token

MissingTags = Iterator[tuple[Token, str]]  # each tag, with the token that it belongs before


def insert_tags(html: str, find_missing: Callable[[str], MissingTags]) -> str:
    """The markup with the tags that `find_missing` yields for it, in document order."""
    # The tokenizer counts lines and columns after it has made all line ends alike.
    text = html.replace("\r\n", "\n").replace("\r", "\n")
    line_offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    parts: list[str] = []
    copied = 0
    for token, missing_tag in find_missing(text):
        offset = line_offsets[token.line - 1] + token.col
        parts += text[copied:offset], missing_tag
        copied = offset
    return "".join([*parts, text[copied:]]) if parts else html
