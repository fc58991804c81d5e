"""What a browser or a style draws within a line: quotation marks, drop caps and raised cents."""

import re
from collections.abc import Iterable

from turbohtml import Element, Text

from scrapy_biu.reading.meaning.elements import short_text, text_beside
from scrapy_biu.reading.meaning.marks import Marks

# The outer pair and the inner pair, by the start of a language tag.
_QUOTES = {
    **dict.fromkeys(("de", "cs", "sk", "sl", "bg", "hr", "et", "lt"), "„“‚‘"),
    **dict.fromkeys(("fr", "it", "el", "ca", "nb", "no", "pt-pt", "fa"), "«»“”"),
    **dict.fromkeys(("ru", "uk", "be"), "«»„“"),
    **dict.fromkeys(("pl", "ro", "hu"), "„”«»"),
    **dict.fromkeys(("sv", "fi", "he"), "””’’"),
    **dict.fromkeys(("ja", "zh-hant", "zh-tw", "zh-hk"), "「」『』"),
}
_ANY_QUOTE = frozenset("\"'“”„‘«»「『")
_INITIAL = re.compile(r"[\"'“„‘«¿¡「]?\s?[^\W\d_]['’]?")
_DIGITS = re.compile(r"[0-9]{1,3}")


def mark_quotations(quotations: list[Element], marks: Marks) -> None:
    """Give each `q` the quotation marks of its language, unless the author has typed some."""
    for quotation in quotations:
        first = next(quotation.stripped_strings, "")[:1]
        is_typed = not _ANY_QUOTE.isdisjoint([first, text_beside(quotation, forward=False)[-1:]])
        has_blocks = any(type(n) is Element and n.tag in ("p", "div") for n in quotation)
        if first and not is_typed and not has_blocks:
            declaring = quotation.closest("[lang]") or quotation
            parts = (declaring.attr("lang") or "").lower().split("-")
            signs = _QUOTES.get("-".join(parts[:2])) or _QUOTES.get(parts[0], "“”‘’")
            pair = signs[2:] if quotation.matches("q q") else signs[:2]
            marks.contents[quotation] = [Text(pair[0]), *marks.content(quotation), Text(pair[1])]


def mark_drop_caps(floats: Iterable[Element], marks: Marks) -> None:
    """Keep a floated first letter in the line of its word."""
    for letter in floats:
        if _INITIAL.fullmatch(short_text(letter) or "") and not text_beside(letter, False).strip():
            # An avatar's initial, or the "Q" before a question, touches a word that is whole.
            rest = text_beside(letter, forward=True)[:2]
            is_whole = rest[:1].isupper() and rest[1:].islower()
            if rest[:1].islower() or (letter.closest("p") and not is_whole):
                marks.inline.add(letter)


def mark_raised_digits(candidates: Iterable[Element], marks: Marks) -> None:
    """Read digits that a style or a class sets off from the number before them as `sup`."""
    for digits in candidates:
        is_run = digits.tag in ("span", "small", "font", "i", "em", "b")
        is_short = is_run and _DIGITS.fullmatch(short_text(digits) or "")
        if is_short and text_beside(digits, forward=False)[-1:].isdecimal():
            marks.tags.setdefault(digits, "sup")
