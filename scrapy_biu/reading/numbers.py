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
_ENDS_IN_WHOLE_PRICE = re.compile(r"[$£€¥￥]\s?[0-9]+(?:,[0-9]{3})*\Z")
_ENDS_IN_PRICE = re.compile(r"[$£€]\s?[0-9][0-9.,]*\Z")
_CONTEXT = 8  # characters, enough for a currency and a digit


def keep_numbers_apart(pieces: list[Piece]) -> None:
    """Change the text of a line's pieces so that no two numbers run into one."""
    runs = [(shift, list(run)) for shift, run in groupby(pieces, _shift)]
    tail = ""  # the end of the text so far. The sign of a price is often raised as well.
    for (shift_before, before), (shift, run) in pairwise(runs):
        tail = (tail + _text(before))[-2 * _CONTEXT :]
        follows_digit = not shift_before and before[-1].text[-1:].isdecimal()
        if not (shift and follows_digit and _SIGNED_NUMBER.match(_text(run))):
            continue
        if shift == "sup" and _are_cents(run, before, tail):
            run[0].text = f".{run[0].text}"
        else:
            for piece in run:
                piece.text = piece.text.translate(_SHIFTED[shift])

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


def _are_cents(raised: list[Piece], before: list[Piece], tail: str) -> bool:
    """Shops raise the two digits of a price's cents. A footnote's number is most often a link."""
    is_linked = raised[0].box.href != before[-1].box.href
    price = _ENDS_IN_WHOLE_PRICE.search(tail)
    return bool(price and not is_linked and re.fullmatch(r"[0-9]{2}\s*", _text(raised)))


def _shift(piece: Piece) -> str | None:
    styles = piece.box.verdict.styles
    return "sup" if "sup" in styles else "sub" if "sub" in styles else None


def _is_struck(piece: Piece) -> bool:
    return "struck" in piece.box.verdict.styles


def _text(pieces: list[Piece]) -> str:
    return "".join([piece.text for piece in pieces])
