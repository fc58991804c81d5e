"""The words for "sold out", "former price" and the like, in the main languages of the web.

All languages are tried on every page, since many templates declare the wrong one.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

# Only in scripts that put spaces between words must a phrase start and end where a word does.
_LETTER = "[a-zß-ɏͰ-ԯא-ۿḀ-ỿ]"


@cache
def phrases(meaning: str) -> re.Pattern[str]:
    """A pattern of the phrases that have a meaning, longest first, for a text in lower case.

    >>> phrases("sold_out").findall("ausverkauft / 已售罄 / unsold outlet")
    ['ausverkauft', '售罄']
    """
    found = {each for listed in _vocabulary()[meaning].values() for each in listed.split(", ")}
    ordered = sorted(found, key=lambda phrase: (-len(phrase), phrase))
    edge = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    choices = "|".join(map(re.escape, ordered)).replace(r"\*", r"\w*+")
    return re.compile(f"{edge}(?:{choices}){edge}")


@cache
def _vocabulary() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
