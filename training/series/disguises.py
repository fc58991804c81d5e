"""Real pages without the class names and the dates that we can read: a stand-in for other sites."""

import re
from hashlib import sha256
from string import ascii_lowercase

from scrapy_biu.analysis.dates import first_mention

_NAMES = re.compile(
    r"""(\s(?:class|id|itemprop|data-testid)\s*=\s*)("[^"]*"|'[^']*'|[^\s>]+)""", re.I
)
_SHORT_TEXT = re.compile(r"(?<=>)\s*+[^<>]{1,80}?\s*+(?=<)")
_UNKNOWN_TIMES = ("wiki iliyopita", "mwezi uliopita", "juzi", "mwaka jana")  # in Swahili


def with_other_names(html: str) -> str:
    """The page with every word of a class or an id replaced, as build tools do."""

    def renamed(word: re.Match[str]) -> str:
        return "q" + "".join(ascii_lowercase[n % 26] for n in sha256(word[0].encode()).digest()[:5])

    return _NAMES.sub(lambda match: match[1] + re.sub("[A-Za-z]+", renamed, match[2]), html)


def with_other_dates(html: str) -> str:
    """The page with every date and time replaced by a relative one, in a language that we lack."""

    def reworded(text: re.Match[str]) -> str:
        start = first_mention(text[0])
        if start is None or not re.search(r"\w", text[0]):
            return text[0]
        return text[0][:start] + _UNKNOWN_TIMES[sum(map(ord, text[0])) % len(_UNKNOWN_TIMES)]

    return _SHORT_TEXT.sub(reworded, html)


def disguised(html: str) -> str:
    """The page with other names and other dates."""
    return with_other_dates(with_other_names(html))
