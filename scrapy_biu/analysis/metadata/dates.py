"""Finding dates in a short text, and writing them as ISO 8601.

The names of the months, and the order of day and month, come from Unicode's CLDR through Babel.
General date parsers do not serve here: they fill in what a text leaves out, and dateparser takes
seconds to give up on a text that is no date.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from babel import Locale

# Earlier years are the zero of some clock, or a date that a text tells of.
_YEARS = range(1971, 2100)
# Tried after the page's own language, which many templates leave out or get wrong.
_COMMON_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "ru")

_YEAR = r"(?P<year>\d{4})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°)?"
_MONTH_NAME = r"(?P<name>(?:[^\W\d_]|[\u0900-\u0dff]){3,15}+)\.?"  # with Indic vowel signs
_SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d(?!\d?:))", re.I)
    for pattern in (
        rf"{_YEAR} ?[-/.－／．年년] ?(?P<month>\d\d?) ?[-/.－／．月월] ?(?P<day>\d\d?)"
        r"(?: ?[日号일])?",
        rf"{_DAY}\.?[ /-]?(?:de |of )?{_MONTH_NAME},?[ /-]?(?:del? )?{_YEAR}",
        rf"\b{_MONTH_NAME} ?{_DAY}(?: ?, ?| ){_YEAR}",
        rf"{_YEAR}\.?[ -]{_MONTH_NAME}[ -]{_DAY}",
        rf"(?P<day>\d\d?) tháng (?P<month>\d\d?),? (?:năm )?{_YEAR}",
        rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?{_YEAR}",
    )
]
_HAS_YEAR = re.compile(r"\d{4}|年")
# Chinese official documents spell their dates out: 二〇二四年三月十五日.
_CHINESE_DIGITS = str.maketrans("〇○零Ｏ一二三四五六七八九", "0000123456789")
_IN_CHINESE = re.compile(
    "(?P<year>[一二][〇○零Ｏ一二三四五六七八九]{3})年"
    "(?P<month>十[一二]?|[一二三四五六七八九])月"
    "(?P<day>[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])日"
)
_TIME = re.compile(
    r"[ ,T]{0,3}(?:at |um |à |- )?(?P<half>上午|下午)? ?"
    r"(?P<hour>\d\d?)[:：时時](?P<minute>\d\d)(?:[:：分](?P<second>\d\d))?(?: ?(?P<m>[ap])\.?m\b)?",
    re.I,
)
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")
_ISO_START = re.compile(r"\d{4}-\d\d-\d\d|\d{8}(?!\d)")
_MAIL_DATE = re.compile(
    r"\w{3}, \d\d? \w{3} \d{4} [\d:]{8} (?:GMT|[+-]\d{4})|\w{3} \w{3} \d\d? [\d:]{8} [A-Z]+ \d{4}"
)


class FoundDate(NamedTuple):
    iso: str
    start: int
    end: int


def read_date(value: str, language: str | None) -> str | None:
    """The date in a value that is meant for machines, with its time and offset if it has them.

    >>> read_date("2024-03-05T09:40:00.000Z", None)
    '2024-03-05T09:40:00+00:00'
    """
    value = " ".join(value[:100].split())
    try:
        if _ISO_START.fullmatch(value):
            moment: date = date.fromisoformat(value)
        elif _ISO_START.match(value):
            moment = datetime.fromisoformat(value).replace(microsecond=0)
        elif _MAIL_DATE.fullmatch(value):
            moment = parsedate_to_datetime(value)
        elif _TIMESTAMP.fullmatch(value):
            moment = datetime.fromtimestamp(int(value[:10]), UTC)
        else:
            raise ValueError(value)
    except ValueError:
        return next((found.iso for found in find_dates(value, language)), None)
    return moment.isoformat() if moment.year in _YEARS else None


def find_dates(text: str, language: str | None) -> list[FoundDate]:
    """The dates in a line that have a year, a month and a day, in their order.

    >>> find_dates("Publié le 1er août 2024", "fr")
    [FoundDate(iso='2024-08-01', start=10, end=23)]
    """
    if not _HAS_YEAR.search(text):
        return []
    dates: list[FoundDate] = []
    for found in sorted(_candidates(text, language), key=lambda found: found.start):
        if not dates or found.start >= dates[-1].end:
            dates.append(found)
    return dates


def _candidates(text: str, language: str | None) -> Iterator[FoundDate]:
    for spelling in (*_SPELLINGS, _IN_CHINESE):
        for match in spelling.finditer(text):
            month, day = _month_and_day(match.groupdict(), language)
            try:
                moment = date(_number(match["year"]), month, day)
            except ValueError:
                continue
            end = match.end()
            clock = _TIME.match(text, end)
            if clock:
                with suppress(ValueError):
                    moment, end = datetime.combine(moment, _time(clock)), clock.end()
            if moment.year in _YEARS:
                yield FoundDate(moment.isoformat(), match.start(), end)


def _number(text: str) -> int:
    """Digits of any script, or Chinese numerals: 十五 is 15, and 二十 is 20."""
    tens, ten, ones = text.translate(_CHINESE_DIGITS).partition("十")
    return 10 * int(tens or 1) + int(ones or 0) if ten else int(tens)


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    half = (clock["m"] or clock["half"] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "下午") else 0)
    return time(hour, int(clock["minute"]), int(clock["second"] or 0))


def _month_and_day(parts: dict[str, str], language: str | None) -> tuple[int, int]:
    if "month" in parts:
        return _number(parts["month"]), _number(parts["day"])
    if "name" in parts:
        return _month_number(parts["name"], language), int(parts["day"])
    first, second = int(parts["first"]), int(parts["second"])
    if first > 12 or second > 12:
        return min(first, second), max(first, second)
    if parts["mark"] != "." and _puts_month_first(language or "en"):
        return first, second
    return second, first


def _month_number(name: str, language: str | None) -> int:
    """From 1 to 12, or 0 for a word that is no month."""
    name = _folded(name)
    for each in (language or "en", *_COMMON_LANGUAGES):
        if name in _months(each):
            return _months(each)[name]
    return 0


@lru_cache(maxsize=128)
def _months(language: str) -> dict[str, int]:
    """The months of a language: in full, abbreviated, and inflected as in a date."""
    locale = _locale(language)
    if locale is None:
        return {}
    months = {
        _folded(name): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in locale.months[context][width].items()
    }
    return {"sept": 9, **months}


def _puts_month_first(language: str) -> bool:
    locale = _locale(language)
    pattern = locale.date_formats["short"].pattern if locale else "d/M"
    return bool(pattern.find("M") < pattern.find("d"))


def _locale(language: str) -> "Locale | None":
    # Most pages declare their dates in digits, and never need Babel.
    from babel import Locale, UnknownLocaleError

    for tag in (language, language.partition("-")[0]):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(tag, sep="-")
    return None


def _folded(name: str) -> str:
    """Without case, accents or a final stop, which pages do not keep to."""
    letters = unicodedata.normalize("NFD", name.casefold().rstrip("."))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
