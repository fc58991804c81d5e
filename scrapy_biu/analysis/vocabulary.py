"""The words for "sold out", "former price" and the like, in the main languages of the web.

All languages are tried on every page, since many templates declare the wrong one.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path

_PHRASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
# Only in scripts that put spaces between words must a phrase start and end where a word does.
_LETTER = "[a-zß-ɏͰ-ԯא-ۿḀ-ỿ]"


@cache
def phrases(meaning: str) -> re.Pattern[str]:
    """A pattern of the phrases that have a meaning, longest first, for a text in lower case.

    >>> phrases("sold_out").findall("ausverkauft / 已售罄 / unsold outlet")
    ['ausverkauft', '售罄']
    """
    found = {each for listed in _PHRASES[meaning].values() for each in listed.split(", ")}
    return re.compile(any_of(found, _LETTER).replace(r"\*", r"\w*+"))


def any_of(texts: Iterable[str], letter: str) -> str:
    """A pattern for the longest of some texts, which cannot start or end between two `letter`s.

    The texts are grouped by their first character, since `re` tries its choices one by one.
    """
    ordered = sorted(texts, key=lambda text: (text[0], -len(text), text))
    choices = {
        re.escape(first): "|".join(re.escape(text[1:]) for text in group)
        for first, group in groupby(ordered, lambda text: text[0])
    }
    edge = f"(?:(?<!{letter})|(?!{letter}))"
    grouped = "|".join(f"{first}(?:{rests})" for first, rests in choices.items())
    return f"(?=[{''.join(choices)}]){edge}(?:{grouped}){edge}"
