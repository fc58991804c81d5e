"""Write the table behind `analysis/dates.py` from Unicode's CLDR: `python -m training.cldr`.

Babel has the same data, but weighs 36 MB, and is slow to load.
"""

import json

from babel import Locale, localedata

from scrapy_biu.analysis.dates import CALENDARS, folded

# Relative times are looked for in all of these, since stored units do not name their language.
_MAIN_LANGUAGES = """ar bg cs da de el en es fa fi fr he hi hu id it ja ko nb nl pl pt ro ru sk sv
    th tr uk vi zh zh_Hant"""
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")


def month_names(locale: Locale) -> list[str]:
    """For each month its names, joined by spaces: in full, abbreviated, and inflected."""
    forms = [
        locale.months[context][width]
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
    ]
    names = ({folded(form[month]) for form in forms} for month in range(1, 13))
    return [" ".join(sorted(filter(_is_one_word, of_month))) for of_month in names]


def _is_one_word(name: str) -> bool:
    return len(name.split()) == 1 and not any(map(str.isdigit, name))


def puts_month_first(locale: Locale) -> bool:
    """Whether 05/03/2024 is in May. A short form that starts with the year does not tell."""
    short, long = (locale.date_formats[width].pattern for width in ("short", "long"))
    pattern = long if short.lstrip("G").startswith("y") else short
    return bool(pattern.find("M") < pattern.find("d"))


def past_patterns(locale: Locale) -> set[str]:
    """Such as "{0} hours ago". Babel has no public way to list them."""
    fields = locale._data["date_fields"]
    patterns = (
        pattern
        for unit in _UNITS
        for width in ("", "-short")
        for pattern in fields.get(unit + width, {}).get("past", {}).values()
    )
    return {" ".join(pattern.split()) for pattern in patterns if not pattern.startswith(("-", "−"))}


def main() -> None:
    locales = [Locale.parse(name) for name in sorted(localedata.locale_identifiers())]
    locales = [locale for locale in locales if not (locale.script and locale.territory)]
    months: dict[str, list[str]] = {}
    order: dict[str, bool] = {}
    for locale in locales:  # A language comes before its variants, which only need to differ.
        tag = str(locale).replace("_", "-")
        if any(names := month_names(locale)) and names != months.get(locale.language):
            months[tag] = names
        if puts_month_first(locale) != order.get(locale.language, False):
            order[tag] = puts_month_first(locale)
    past = set().union(*(past_patterns(Locale.parse(name)) for name in _MAIN_LANGUAGES.split()))
    table = {
        "source": "Unicode CLDR, copyright Unicode, Inc., under the Unicode License v3",
        "months": {tag: "|".join(names) for tag, names in months.items()},
        "month_first": order,
        "past": sorted(past),
    }
    CALENDARS.write_text(json.dumps(table, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
