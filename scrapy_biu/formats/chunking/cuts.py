"""Where a unit that is too long can be cut, and the shorter units that it is cut into."""

import re
from collections.abc import Iterator
from itertools import accumulate
from operator import itemgetter
from typing import Any

from scrapy_biu.units.unit import Unit

_CLAUSE_END = re.compile(r"[;:,](?= )|[；：，、。！？]")
_WORD_END = re.compile(r"\S(?= )")
_ROW_END = re.compile(r"(?=\n)")
# After a full stop, Unicode's rules look ahead over such a run again from each of its characters.
_LONG_RUN = re.compile(r"([^\w.]{40})([^\w.]+)")
# Scripts of South-East Asia put no spaces between words, and write a syllable in several clusters.
_SURE_SYLLABLE_START = re.compile(r"(?=[เ-ไເ-ໄ])|(?<=[\u0e33\u0e46\u0eb3\u0ec6\u0f0b])")
_INSIDE_SYLLABLE = re.compile(
    r"""(?<=[เ-ไເ-ໄ\u0e31\u0eb1\u17d2\u1039])  # after a vowel written first, or a sign that stacks
    | [\u0e2f-\u0e33\u0e45\u0e46\u0eaf-\u0eb3\u0ec6\u102b\u102c\u1038]  # a vowel written last
    | .\u1037?[\u0e4c\u1039\u103a]  # a consonant that ends a syllable""",
    re.VERBOSE,
)
_LOOK_AHEAD = 40


class Remainder:
    """What is left of a unit that is being cut into several, each with its links and spans."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self._start = 0
        # Links and spans that are passed or far ahead must not be looked at for each cut.
        ranges: list[Any] = [*unit.get("links", ()), *unit.get("spans", ())]
        self._ahead = sorted(ranges, key=itemgetter("start"))[::-1]
        self._near: list[Any] = []

    def __len__(self) -> int:
        return len(self.unit["text"]) - self._start

    def text(self, length: int) -> str:
        """The next so many characters."""
        return self.unit["text"][self._start : self._start + length]

    def cuts(self, reach: int) -> Iterator[list[int]]:
        """Where a head may end, up to `reach`: the offsets of each kind of place, best first."""
        text = self.text(reach + _LOOK_AHEAD)
        is_code = self.unit["kind"] == "code"
        if is_code or "\n" in text:
            yield _ends(_ROW_END, text, reach)
        if not is_code:
            yield [end for end in _sentence_ends(text) if 0 < end <= reach]
            yield _ends(_CLAUSE_END, text, reach)
        yield _ends(_WORD_END, text, reach)

    def syllable_ends(self, reach: int) -> list[int]:
        """The last places up to `reach` that part no letter from its marks, nor a syllable."""
        from unicode_segmentation_rs import graphemes

        start = max(reach - _LOOK_AHEAD, 0) // 2 * 2  # a flag is two characters
        text = self.text(reach + _LOOK_AHEAD)
        ends = [*accumulate(map(len, graphemes(text[start:], True)), initial=start)][1:]
        ends = [end for end in ends if end <= reach and not _INSIDE_SYLLABLE.match(text, end)]
        return [end for end in ends if _SURE_SYLLABLE_START.match(text, end)] or ends

    def head(self, length: int, plain: bool = False) -> Unit:
        """Those characters as a unit. A `plain` one has no marker, link, span or other markup."""
        text = self.text(length).rstrip()
        if plain:
            bare: Unit = {**self.unit, "text": text, "links": [], "spans": [], "marker": None}
            return {**bare, "kind": "paragraph", "xpath": ""}
        ranges = list(self._ranges(len(text), is_last=length >= len(self)))
        return {
            **self.unit,
            "text": text,
            "marker": None if self._start else self.unit["marker"],
            "links": [range_ for range_ in ranges if "type" not in range_],
            "spans": [range_ for range_ in ranges if "type" in range_],
        }

    def advance(self, length: int) -> None:
        """Pass over so many characters and the white space after them. Code keeps its indent."""
        text, gap = self.unit["text"], "\n" if self.unit["kind"] == "code" else " \n"
        self._start += length
        while self._start < len(text) and text[self._start] in gap:
            self._start += 1

    def _ranges(self, length: int, is_last: bool) -> Iterator[Any]:
        """The links and spans of the next so many characters, with their offsets in those."""
        while self._ahead and self._ahead[-1]["start"] <= self._start + length:
            self._near.append(self._ahead.pop())
        # An image covers no text, and may stand in the space where the last cut was.
        self._near = [
            r
            for r in self._near
            if r["end"] > self._start or self._start - 1 <= r["start"] == r["end"]
        ]
        for range_ in self._near:
            start, end = range_["start"] - self._start, range_["end"] - self._start
            if start < length or (is_last and start == end):
                yield {**range_, "start": max(start, 0), "end": max(min(end, length), 0)}


def _ends(pattern: re.Pattern[str], text: str, reach: int) -> list[int]:
    return [match.end() for match in pattern.finditer(text) if 0 < match.end() <= reach]


def _sentence_ends(text: str) -> Iterator[int]:
    """As Unicode's UAX #29 says, in every script."""
    from unicode_segmentation_rs import unicode_sentences

    text = _LONG_RUN.sub(lambda run: run[1] + "x" * len(run[2]), text)
    end = 0
    for sentence in unicode_sentences(text):
        end = text.index(sentence, end) + len(sentence)
        if end < len(text):
            yield end - (len(sentence) - len(sentence.rstrip()))
