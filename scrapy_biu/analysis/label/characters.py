"""Counts over the characters of all lines at once, in any script."""

import unicodedata
from functools import cache

import numpy as np

from scrapy_biu.analysis.label.arrays import Array

_MARKS = {
    "stop": ".!。！।۔։።",
    "ellipsis": "…",
    "question": "?？؟",
    "comma": ",;，、；،؛",
    "colon": ":：",
    "separator": "|/»«›‹·•><→←｜",
    "quote": '"“”„「」『』',
    "bracket": "()[]（）【】",
    "copyright": "©",
}
CLASSES = ["other", "letter", "capital", "wide", "digit", "space", "currency", *_MARKS]
_WIDE_SIZE = 3  # A Chinese, Japanese or Korean character says as much as this many Latin ones.


class Characters:
    """How many characters of each class each text has. No text may be empty.

    Attributes:
        count: The counts, by the names in `CLASSES`.
        size: Each text's length plus one, with a wide character counted as several.
    """

    def __init__(self, texts: list[str]) -> None:
        length = np.fromiter(map(len, texts), np.intp, len(texts))
        end = np.cumsum(length)
        classes = _class_table().take(code_points("".join(texts)), mode="clip")
        slots = np.repeat(np.arange(len(texts)) * len(CLASSES), length) + classes
        counts = np.bincount(slots, minlength=len(texts) * len(CLASSES)).reshape(len(texts), -1)
        self.count: dict[str, Array] = dict(zip(CLASSES, counts.T, strict=True))
        self.size: Array = length + 1.0 + (_WIDE_SIZE - 1) * self.count["wide"]
        self._last: Array = classes[end - 1]

    def ends_in(self, name: str) -> Array:
        """Whether each text's last character is of a class."""
        result: Array = self._last == CLASSES.index(name)
        return result


def code_points(text: str) -> Array:
    """The text as an array of Unicode code points."""
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


@cache
def _class_table() -> Array:
    """The class of each code point up to U+FFFF. Higher ones are given the last entry, "other"."""
    by_category = {"Lu": "capital", "Nd": "digit", "Zs": "space", "Sc": "currency"}
    by_category |= dict.fromkeys(("Ll", "Lo", "Lm", "Lt", "Mn", "Mc"), "letter")
    numbers = {category: CLASSES.index(name) for category, name in by_category.items()}
    table = np.zeros(0x10000, np.uint8)
    for block in (range(0x3040), range(0xFF00, 0xFFF0)):
        table[block] = [numbers.get(unicodedata.category(chr(code)), 0) for code in block]
    table[0x3040:0xD7B0] = CLASSES.index("wide")
    for name, marks in _MARKS.items():
        table[code_points(marks)] = CLASSES.index(name)
    return table
