"""Where a text that is too long can be cut."""

import re
from collections.abc import Iterator

_CLAUSE_END = re.compile(r"[;:,](?= )|[；：，、。！？]")
_WORD_END = re.compile(r"\S(?= )")
_ROW_END = re.compile(r"(?=\n)")
# Unicode's rules look ahead over such a run again from each of its characters.
_LONG_RUN = re.compile(r"(?<=[\W\d_]{40})[\W\d_]")
_LOOK_AHEAD = 40


def cuts(text: str, is_code: bool, reach: int) -> Iterator[list[int]]:
    """Where a text may end, up to `reach`: a list of offsets for each kind of place, best first."""
    text = text[: reach + _LOOK_AHEAD]
    yield [
        end
        for end in (_ends(_ROW_END, text) if is_code else _sentence_ends(text))
        if 0 < end <= reach
    ]
    for pattern in (_WORD_END,) if is_code else (_CLAUSE_END, _WORD_END):
        yield [end for end in _ends(pattern, text) if end <= reach]


def _ends(pattern: re.Pattern[str], text: str) -> list[int]:
    return [match.end() for match in pattern.finditer(text)]


def _sentence_ends(text: str) -> Iterator[int]:
    """As Unicode's UAX #29 says, in every script."""
    from unicode_segmentation_rs import unicode_sentences

    text = _LONG_RUN.sub("x", text)
    end = 0
    for sentence in unicode_sentences(text):
        end = text.index(sentence, end) + len(sentence)
        if end < len(text):
            yield end - (len(sentence) - len(sentence.rstrip()))
