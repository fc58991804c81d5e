"""Keeping numbers apart where markup alone parts them, as in `2<sup>31</sup>` or a struck price."""

import re
from itertools import groupby, pairwise

from scrapy_biu.model import Piece

NUMBER_STYLES = frozenset(["struck", "sup", "sub"])  # a line without these stays as it is

_SHIFTED = {
    "sup": str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ"),
    "sub": str.maketrans("0123456789+-−–=()n", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₙ"),
}
_SIGNED_NUMBER = re.compile(r"[-+−–]?[0-9]")
_CURRENCY = "$¢£¤¥\u20a0-\u20c0￥＄元円원"
_STARTS_WITH_NUMBER = re.compile(rf"(?:[A-Z]{{0,3}}[{_CURRENCY}]\s?|[A-Z]{{3}}\s?|[-−])?\d")
_ENDS_IN_NUMBER = re.compile(rf"[\d⁰¹²³⁴-⁹](?:\s?[%{_CURRENCY}])?\Z")
_SIGN = rf"(?:[{_CURRENCY}]|(?<![^\W\d])(?:EUR|USD|GBP|CHF|PLN|zł|Kč|[kK]r|[lL]ei|руб|грн|лв|TL)\b)"
_ENDS_IN_WHOLE_NUMBER = re.compile(
    rf"(?:(?P<sign>{_SIGN})\s?|(?P<factor>[×·]\s?)|(?<![0-9.,]))[0-9]+(?:[,.'’\s][0-9]{{3}})*\Z"
)
# A sign that stands apart from this number and touches the next belongs to that one.
_STARTS_WITH_SIGN = re.compile(rf"{_SIGN}|\s+{_SIGN}(?![0-9])")
_CENTS = re.compile(rf"[0-9]{{2}}(\s*+{_SIGN}?\s*)")
_DOTTED_THOUSANDS = re.compile(r"\.[0-9]{3}\Z")
_OVER = re.compile(r"\s?[/⁄∕]\s?[0-9]")
# Word processors split a number anywhere, so a date that ends in one digit may go on.
_DATE = re.compile(
    r"\s*+(?:\d{4}[-/.]\d\d?[-/.]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4})(?: \d\d?:\d\d(?::\d\d)?)?\s*"
)
_ENDS_IN_PRICE = re.compile(r"[$£€]\s?[0-9][0-9.,]*\Z")
_CONTEXT = 8  # characters, enough for a currency and a digit


def keep_numbers_apart(pieces: list[Piece]) -> None:
    """Change the text of a line's pieces so that no two numbers run into one."""
    _write_shifted(pieces)
    _part_struck(pieces)


def part_dates(pieces: list[Piece]) -> None:
    """Put a space where an element that is a date touches a title, a time or another number."""
    for before, piece in pairwise(pieces):
        left, right = before.text[-1:], piece.text[:1]
        # In a sentence, Chinese or a Korean ending may touch a date.
        is_other_item = before.box.href != piece.box.href or (
            (left.isdecimal() or left.islower()) and (right.isdecimal() or right.isupper())
        )
        has_date = _DATE.fullmatch(before.text) or _DATE.fullmatch(piece.text)
        if has_date and is_other_item and left.isalnum() and right.isalnum():
            piece.text = f" {piece.text}"


def _write_shifted(pieces: list[Piece]) -> None:
    """Write the raised or lowered digits after a number as a fraction, as cents or as a power."""
    runs = [(shift, list(run)) for shift, run in groupby(pieces, _shift)]
    tail = ""  # the end of the text so far. The sign of a price is often raised as well.
    for number, ((shift_before, before), (shift, run)) in enumerate(pairwise(runs), 1):
        tail = (tail + _text(before))[-2 * _CONTEXT :]
        follows_digit = not shift_before and before[-1].text[-1:].isdecimal()
        if not (shift and follows_digit and _SIGNED_NUMBER.match(_text(run))):
            continue
        after = [(kind, _text(following)) for kind, following in runs[number + 1 : number + 3]]
        rest = "".join(text for _, text in after)
        if shift == "sup" and after and after[-1][0] == "sub" and _OVER.match(rest):
            run[0].text = f" {run[0].text}"
        elif shift == "sup" and _are_cents(run, before, tail, rest):
            run[0].text = f"{',' if _DOTTED_THOUSANDS.search(tail) else '.'}{run[0].text}"
        else:
            for piece in run:
                piece.text = piece.text.translate(_SHIFTED[shift])


def _part_struck(pieces: list[Piece]) -> None:
    struck_runs = [(struck, list(run)) for struck, run in groupby(pieces, _is_struck)]
    for (was_struck, before), (_, run) in pairwise(struck_runs):
        if was_struck:
            touches_number = _STARTS_WITH_NUMBER.match(_text(run)) or (
                _ENDS_IN_PRICE.search(_text(before)[-2 * _CONTEXT :]) and run[0].text[:1].isalpha()
            )
        else:
            touches_number = _ENDS_IN_NUMBER.search(_text(before)[-_CONTEXT:])
        if touches_number:
            run[0].text = f" {run[0].text}"


def _are_cents(raised: list[Piece], before: list[Piece], tail: str, rest: str) -> bool:
    """Shops raise the two digits of a price's cents. A footnote's number is most often a link."""
    is_linked = raised[0].box.href != before[-1].box.href
    whole, cents = _ENDS_IN_WHOLE_NUMBER.search(tail), _CENTS.fullmatch(_text(raised))
    if is_linked or not whole or not cents or whole["factor"]:
        return False
    return bool(whole["sign"] or _STARTS_WITH_SIGN.match(cents[1] + rest))


def _shift(piece: Piece) -> str | None:
    styles = piece.box.verdict.styles
    return "sup" if "sup" in styles else "sub" if "sub" in styles else None


def _is_struck(piece: Piece) -> bool:
    return "struck" in piece.box.verdict.styles


def _text(pieces: list[Piece]) -> str:
    return "".join([piece.text for piece in pieces])
