"""The signs of currencies, and which currency a page means by one."""

import re
import tomllib
from pathlib import Path

from scrapy_biu.analysis.shared import Analysis, once_per_page

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_KANA, _HAN = re.compile("[ぁ-ヶ]"), re.compile("[一-鿿]")


def _codes_by_name(table: str) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for code, names in _DATA[table].items():
        for name in (code, *names.split()):
            codes.setdefault(name, []).append(code)
    return codes


SIGNS, _COUNTRIES, _LANGUAGES = map(_codes_by_name, ("signs", "countries", "languages"))


def currency_of(page: Analysis, sign: str) -> str | None:
    """The ISO 4217 code that the sign of a price stands for on a page, if that is clear."""
    if not sign:
        return next(iter(page.declarations.currencies), None)
    codes = SIGNS.get(sign, [])
    if len(codes) == 1:
        return codes[0]
    return next((code for code in _likely_currencies(page) if code in codes), None)


@once_per_page
def _likely_currencies(page: Analysis) -> list[str]:
    """The currencies that a page points to, the surest first.

    The domain beats the language, since many templates say "en-US" wherever they are used.
    """
    host = (page.url or "").partition("//")[2].partition("/")[0].partition(":")[0].lower()
    first, *subtags = (page.declarations.language or "").lower().split("-")
    title = page.headline.text or ""
    script = "ja" if _KANA.search(title) else "zh" if _HAN.search(title) else ""
    found = page.declarations.currencies[:]
    for country in (host.rpartition(".")[2], *subtags):
        found += _COUNTRIES.get(country, [])
    for name in ("-".join([first, *subtags[:1]]), first, script):
        found += _LANGUAGES.get(name, [])
    return found
