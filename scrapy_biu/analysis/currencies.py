"""The signs of currencies, and which currency a page means by one."""

import re
import tomllib
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_KANA, _HAN = re.compile("[ぁ-ヶ]"), re.compile("[一-鿿]")


def _codes_by_name(table: str) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for code, names in _DATA[table].items():
        for name in (code, *names.split()):
            codes.setdefault(name, []).append(code)
    return codes


SIGNS, _COUNTRIES, _LANGUAGES = map(_codes_by_name, ("signs", "countries", "languages"))


def likely_currencies(declared: list[str], url: str, language: str, title: str) -> list[str]:
    """The currencies that a page points to, the surest first.

    The domain beats the language, since many templates say "en-US" wherever they are used.
    """
    host = url.partition("//")[2].partition("/")[0].partition(":")[0].lower()
    first, *subtags = language.lower().split("-")
    script = "ja" if _KANA.search(title) else "zh" if _HAN.search(title) else ""
    found = declared[:]
    for country in (host.rpartition(".")[2], *subtags):
        found += _COUNTRIES.get(country, [])
    for name in ("-".join([first, *subtags[:1]]), first, script):
        found += _LANGUAGES.get(name, [])
    return found


def currency_of(sign: str, likely: list[str]) -> str | None:
    """The ISO 4217 code for a sign, or `None` if several share it and none of them is likely.

    >>> currency_of("£", []), currency_of("$", ["EUR", "CAD"]), currency_of("$", ["EUR"])
    ('GBP', 'CAD', None)
    """
    codes = SIGNS.get(sign, [])
    return codes[0] if len(codes) == 1 else next((code for code in likely if code in codes), None)
