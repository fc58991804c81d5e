"""Cutting a text that is too long at the best place within reach."""

import re
from collections.abc import Iterator

_CLOSERS = r"""["'”’»)\]）」』】》]*+"""
_UNSPACED_END = rf"[。！？｡](?![。！？｡]){_CLOSERS}"
_SPACED_END = rf"[.!?…।؟]{_CLOSERS}(?= )"


def _last(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?s:.*)(?:{pattern})")


# Best first. A full stop before a small letter may be an abbreviation's.
_IN_PROSE = [
    _last(rf"{_UNSPACED_END}(?=.)|{_SPACED_END}(?! [a-z])"),
    _last(_SPACED_END),
    _last(r"[;:,](?= )|[；：，、](?=.)"),
    _last(r"\S(?= )"),
]
_IN_CODE = [_last(r"(?=\n)"), _last(r"\S(?= )")]
_GAP_IN_PROSE = re.compile(" *")
_GAP_IN_CODE = re.compile("\n*")


def split(text: str, limit: int, is_code: bool, first_limit: int) -> Iterator[str]:
    """Parts of at most `limit` characters. The first keeps to `first_limit` if it can end well."""
    ends, gap = (_IN_CODE, _GAP_IN_CODE) if is_code else (_IN_PROSE, _GAP_IN_PROSE)
    start = 0
    end = _end(text, start, first_limit, ends[:1])
    while len(text) - start > limit:
        end = end or _end(text, start, limit, ends) or start + limit
        if part := text[start:end].rstrip():
            yield part
        skipped = gap.match(text, end)
        start, end = skipped.end() if skipped else end, None
    if start < len(text):
        yield text[start:]


def _end(text: str, start: int, limit: int, patterns: list[re.Pattern[str]]) -> int | None:
    for pattern in patterns:
        # Each pattern looks at the character after the cut.
        match = pattern.match(text, start, start + limit + 1)
        if match and match.end() > start:
            return match.end()
    return None
