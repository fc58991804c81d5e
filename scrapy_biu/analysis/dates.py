"""The one reader of dates: whole ones, as ISO 8601, and mere mentions, such as "3 hours ago".

General date parsers do not serve here: they fill in what a text leaves out, and dateparser takes
seconds to give up on a text that is no date.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

# The names of the months, the order of day and month, and how to say "ago", from Unicode's CLDR.
CALENDARS = Path(__file__).with_name("calendars.json")

# Earlier years are the zero of some clock, or a date that a text tells of.
_YEARS = range(1971, 2100)
# Tried after the page's own language, which many templates leave out or get wrong.
_COMMON_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "ru")

_YEAR = r"(?P<year>\d{4})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°)?"
# Indic and Thai vowel signs are no letters to `re`, and Thai abbreviates with inner stops.
_MONTH_NAME = r"(?P<name>[ก-๎]{1,3}\.[ก-๎]|(?:[^\W\d_]|[\u0900-\u0e4e]){3,15}+|دی)\.?"
# The year before the first of each era of Japan and Taiwan.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_BUDDHIST_YEARS, _BUDDHIST_LEAD = range(2514, 2643), 543
_PERSIAN_YEARS = range(1350, 1479)
_PERSIAN_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
_DAY_AND_MONTH = rf"{_DAY}\.?[ /-]?(?:de |of )?{_MONTH_NAME}"
# Chinese official documents spell their dates out: 二〇二四年三月十五日.
_CHINESE_DIGITS = str.maketrans("〇○零Ｏ一二三四五六七八九", "0000123456789")
_SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d(?!\d?:))", re.I)
    for pattern in (
        rf"{_YEAR} ?[-/.－／．年년] ?(?P<month>\d\d?) ?[-/.－／．月월] ?(?P<day>\d\d?)"
        r"(?: ?[日号일])?",
        rf"(?P<era>{'|'.join(_ERAS)}) ?(?P<year>\d{{1,3}}|元) ?年"
        rf" ?(?P<month>\d\d?) ?月 ?{_DAY} ?日",
        rf"{_DAY_AND_MONTH},?[ /-]?(?:del? |พ\.ศ\. ?)?{_YEAR}",
        rf"\b{_MONTH_NAME} ?{_DAY}(?: ?, ?| ){_YEAR}",
        rf"{_YEAR}\.?[ -]{_MONTH_NAME}[ -]{_DAY}",
        rf"(?P<day>\d\d?) tháng (?P<month>\d\d?),? (?:năm )?{_YEAR}",
        rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?{_YEAR}",
        "(?P<year>[一二][〇○零Ｏ一二三四五六七八九]{3})年"
        "(?P<month>十[一二]?|[一二三四五六七八九])月"
        "(?P<day>[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])日",
    )
]
_HAS_YEAR = re.compile(r"\d{4}|年")
_DAY_AND_MONTH_IN_DIGITS = re.compile(r"\b(\d\d?)[-/](\d\d?)[-/]\d{4}")
# A calendar leaf shows the year and the month apart from the day, or the year apart from both.
_LEAF = re.compile(r"(\d\d?) (\d{4}[-/.]\d\d?)$|(\d\d?[-/.]\d\d?) (\d{4})$")

_TIME = re.compile(
    r"""(?P<lead>[ ,T]{0,3}) (?:at\ |um\ |à\ |-\ )? (?P<half>上午|下午)?\ ?
    (?P<hour>\d\d?) [:：时時] (?P<minute>\d\d) (?:[:：分] (?P<second>\d\d) (?:\.\d+)?)?
    (?:\ ?(?P<m>[aApP])\.?[mM]\b\.?)?""",
    re.VERBOSE,
)
# Hours from UTC. Names that stand for several zones, such as IST and CST, are left out.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_ZONE = re.compile(
    rf"(?: ?(?P<name>{'|'.join(_ZONES)})\b)?"
    r"(?: ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[034][05]))?(?![\d:]))?"
)

_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-]?(\d\d)(?!\d)")
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")
# What turns other forms for machines into ones that `find_dates` reads.
_RESPELLINGS = {
    re.compile(r"^(\d{4})(\d\d)(\d\d)T?(\d\d)(\d\d)(\d\d)(?!\d)"): r"\1-\2-\3T\4:\5:\6",
    re.compile(r"^(\d{4})(\d\d)(\d\d)(?!\d)"): r"\1-\2-\3",
    re.compile(r"^\w{3} (\w{3} \d\d?) ([\d:]{8}(?: \S+)?) (\d{4})$"): r"\1 \3 \2",  # Unix's
}

_IN_DIGITS = re.compile(
    r"""(?<![\d.])(?: (?:19|20)\d\d[-/.年년]\ ?\d\d?(?!\d) | \d\d?[-/.]\d\d?[-/.]\d\d | \d\d?:\d\d
    | [01]\d[-/][0-3]\d(?!\d) | \d\d?[月월]\ ?\d | \d\d?\ tháng\ \d
    | \d\d?(?:[hdwy]|mo|\ yr)\b )""",
    re.VERBOSE,
)
_WITHOUT_YEAR = [
    re.compile(rf"(?<![\d.]){_DAY_AND_MONTH}", re.I),
    re.compile(rf"\b{_MONTH_NAME} '?\d", re.I),
]
_DIGIT = re.compile(r"\d")
# The relative times that CLDR's patterns do not have.
_RECENTLY = re.compile(
    r"""\b(?: (?:an?|one|a\ few|\d+)\ ?(?:[smhdwy]|(?:sec|second|min|minute|hr|hour|day|wk|week|mo
        |month|yr|year|moment)s?)\ ago | just\ now | yesterday | gestern | ayer | ontem | ieri
    | gisteren | wczoraj | вчера | kemarin | dün ) \b | 刚刚 | 昨天 | 前天 | 半小时前 | 어제""",
    re.VERBOSE,
)
COPYRIGHT_YEAR = r"(?:©|\(c\)|copyright)[ ©]*+(?:\d{4} ?[-–] ?)?\d{4}\b"  # in lower case
WEEKDAY = re.compile(
    r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun),?\s(?=(?:\w{3,9}\s)?\d)|星期[一二三四五六日天]",
    re.I,
)


class FoundDate(NamedTuple):
    """A date as ISO 8601, with a time and an offset if the text has them, and where it stands."""

    iso: str
    start: int
    end: int


def read_date(value: str, language: str | None) -> str | None:
    """The date in a value that is meant for machines, with its time and offset if it has them.

    >>> read_date("2024-03-05T09:40:00.000Z", None)
    '2024-03-05T09:40:00+00:00'
    """
    value = " ".join(value[:100].split())
    if timestamp := _TIMESTAMP.fullmatch(value):
        return datetime.fromtimestamp(int(timestamp[1]), UTC).isoformat()
    for form, respelling in _RESPELLINGS.items():
        value = form.sub(respelling, value)
    return next((found.iso for found in find_dates(value, language)), None)


def find_dates(text: str, language: str | None) -> list[FoundDate]:
    """The dates in a line that have a year, a month and a day, in their order.

    >>> find_dates("Publié le 1er août 2024", "fr")
    [FoundDate(iso='2024-08-01', start=10, end=23)]
    """
    if not _HAS_YEAR.search(text):
        return []
    dates: list[FoundDate] = []
    for found in sorted(_candidates(text, language or "en"), key=lambda found: found.start):
        if not dates or found.start >= dates[-1].end:
            dates.append(found)
    return dates


def leaf_date(parts: list[str], language: str | None) -> str | None:
    """The date that some short texts make together, as on the leaf of a calendar.

    >>> leaf_date(["05", "2024-03"], None), leaf_date(["Mar", "5", "2024"], None)
    ('2024-03-05', '2024-03-05')
    """
    text = " ".join(parts)
    if not _HAS_YEAR.search(text):
        return None
    text = re.sub(r"^([\d/.-]+) (?=[\d/.-]+$)", r"\1-", _LEAF.sub(r"\2\4-\1\3", text))
    whole = (each for each in find_dates(text, language) if each.end - each.start == len(text))
    return next((each.iso for each in whole), None)


def language_of_dates(text: str, declared: str | None) -> str | None:
    """The language to read a text's dates in. One such as 25/03/2024 may refute that declared."""
    is_month_first = _of_language("month_first", declared or "en")
    for first, second in _DAY_AND_MONTH_IN_DIGITS.findall(text):
        if int(first if is_month_first else second) > 12:
            return "en-GB" if is_month_first else "en-US"
    return declared


def url_date(url: str) -> str | None:
    """The date in a URL's path, as in "/2024/03/05/tea"."""
    match = _IN_PATH.search(url.partition("?")[0])
    return read_date("-".join(match.groups()), None) if match else None


def first_mention(text: str, language: str | None = None) -> int | None:
    """Where a line first tells when: by a date or a part of one, a time, or a relative time.

    >>> first_mention("Ana, 5 de marzo"), first_mention("vor 3 Stunden"), first_mention("5 teas")
    (5, 0, None)
    """
    starts = [start for start, _ in relative_times(text)]
    if _DIGIT.search(text):
        starts += (match.start() for match in _IN_DIGITS.finditer(text))
        months = _months(language or "en")
        for spelling in _WITHOUT_YEAR:
            starts += (m.start() for m in spelling.finditer(text) if folded(m["name"]) in months)
    return min(starts, default=None)


def relative_times(text: str) -> list[tuple[int, int]]:
    """The start and end of each time such as "3 hours ago" or "昨天", in any main language."""
    patterns = (_RECENTLY, _past()) if _DIGIT.search(text) else (_RECENTLY,)
    # This is far quicker than patterns that ignore case. Only "İ" would become two characters.
    text = text.replace("İ", "I").lower()
    return sorted({match.span() for pattern in patterns for match in pattern.finditer(text)})


def folded(name: str) -> str:
    """A month's name without case, accents or stops, which pages do not keep to."""
    if name.isascii():
        return name.lower().replace(".", "")
    letters = unicodedata.normalize("NFD", name.casefold().replace(".", ""))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _candidates(text: str, language: str) -> Iterator[FoundDate]:
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text):
            try:
                moment = _date(match.groupdict(), language)
            except ValueError:
                continue
            end = match.end()
            if clock := _TIME.match(text, end):
                with suppress(ValueError):
                    zone, zone_end = _zone(clock)
                    moment, end = datetime.combine(moment, _time(clock), zone), zone_end
            if moment.year in _YEARS:
                yield FoundDate(moment.isoformat(), match.start(), end)


def _date(parts: dict[str, str], language: str) -> date:
    """The Gregorian date. A year of another calendar counts where the script or language fits."""
    year = _number(parts["year"].replace("元", "1")) + _ERAS.get(parts.get("era", ""), 0)
    name = parts.get("name", "").replace("ي", "ی")
    if year in _BUDDHIST_YEARS and (language.startswith("th") or "ก" <= name[:1] <= "๎"):
        return date(year - _BUDDHIST_LEAD, *_month_and_day(parts, "th"))
    if year in _PERSIAN_YEARS and name in (months := _PERSIAN_MONTHS.split()):
        return _from_persian(year, months.index(name) + 1, int(parts["day"]))
    if year in _PERSIAN_YEARS and language.startswith("fa") and not name:
        return _from_persian(year, *_month_and_day(parts, language))
    return date(year, *_month_and_day(parts, language))


def _from_persian(year: int, month: int, day: int) -> date:
    """A date of the solar calendar: six months of 31 days first, and 8 leap years in every 33."""
    if not (1 <= month <= 12 and 1 <= day <= 31):
        raise ValueError("no such day")
    new_year = date(622, 3, 21) + timedelta(365 * (year - 1) + (8 * year + 21) // 33)
    return new_year + timedelta(30 * (month - 1) + min(month - 1, 6) + day - 1)


def _number(text: str) -> int:
    """Digits of any script, or Chinese numerals: 十五 is 15, and 二十 is 20."""
    tens, ten, ones = text.translate(_CHINESE_DIGITS).partition("十")
    return 10 * int(tens or 1) + int(ones or 0) if ten else int(tens)


def _month_and_day(parts: dict[str, str], language: str) -> tuple[int, int]:
    if "month" in parts:
        return _number(parts["month"]), _number(parts["day"])
    if "name" in parts:
        return _months(language).get(folded(parts["name"]), 0), int(parts["day"])
    first, second = int(parts["first"]), int(parts["second"])
    if first > 12 or second > 12:
        return min(first, second), max(first, second)
    if parts["mark"] != "." and _of_language("month_first", language):
        return first, second
    return second, first


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    half = (clock["m"] or clock["half"] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "下午") else 0)
    return time(hour, int(clock["minute"]), int(clock["second"] or 0))


def _zone(clock: re.Match[str]) -> tuple[timezone | None, int]:
    """The time zone after a time, if it has one, and where they end."""
    zone = _ZONE.match(clock.string, clock.end())
    assert zone  # every part is optional
    # In "09:40-11:00" the second time is no offset.
    is_for_machines = clock["second"] or clock["lead"] == "T"
    if zone["sign"] and (is_for_machines or zone["name"] in ("UTC", "GMT")):
        offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
        return timezone(-offset if zone["sign"] == "-" else offset), zone.end()
    if zone["name"]:
        return timezone(timedelta(hours=_ZONES[zone["name"]])), zone.end("name")
    return None, clock.end()


@cache
def _calendars() -> Any:
    return json.loads(CALENDARS.read_bytes())


def _of_language(table: str, language: str) -> Any:
    """The entry for a tag such as "en-GB", else for its language, else `None`."""
    entries = _calendars()[table]
    return entries.get("-".join(language.split("-")[:2]), entries.get(language.partition("-")[0]))


@lru_cache(maxsize=128)
def _months(language: str) -> dict[str, int]:
    """The number of each month by its names, in this language before the common ones."""
    months = {"sept": 9}
    for each in reversed((language, *_COMMON_LANGUAGES)):
        for number, names in enumerate((_of_language("months", each) or "").split("|"), 1):
            months.update(dict.fromkeys(names.split(), number))
    return months


@cache
def _past() -> re.Pattern[str]:
    """One pattern for all of CLDR's, such as "vor {0} Stunden", grouped by how they start."""
    endings = defaultdict(list)
    for pattern in sorted(_calendars()["past"], key=len, reverse=True):
        before, number, after = pattern.lower().partition("{0}")
        if number:
            endings[before].append(re.escape(after.strip()).replace(r"\.", r"\.?"))
    forms = (rf"{re.escape(start)}\d+ ?(?:{'|'.join(ends)})" for start, ends in endings.items())
    return re.compile(rf"(?<![a-z\d])(?:{'|'.join(forms)})(?![a-z])")
