"""The one reader of prices: the amounts of money in some lines, and what each is for."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, islice
from typing import Literal, NamedTuple

from scrapy_biu.analysis.currencies import SIGNS
from scrapy_biu.analysis.vocabulary import any_of, phrases
from scrapy_biu.markup.class_names import has_hint
from scrapy_biu.model import Box, Line, Piece, ancestry

# A "rate" is an instalment, the price of a measure or that before tax.
# "other" is a saving, a fee or a threshold.
Role = Literal["price", "former", "rate", "other"]

_LONGEST_LINE = 400  # Only this many characters of a line are read, and pieces of it.
_LONGEST_PIECE = 4000  # with the white space of its source
_MOST_FRAGMENTS = 6
_CONTEXT = 32  # characters around an amount that may say what it is for
_NAMING_BOXES = 3  # so many elements around an amount may name it

# A tab stands wherever an element starts or ends, so that "$12<b>99</b>" is not $1299.
_GAP = r"[ \t]{0,5}+"
_SIGN = any_of(SIGNS.keys() - {"R"}, letter="[A-Za-zÀ-ỿ]")
# The whole part may be grouped, as in India too. Its cents follow a mark, an element's edge or, in
# French, the euro sign. Chinese, Japanese and Korean count in tens of thousands.
_NUMBER = r"""(?=\d)(?<!\d) (?P<signed>(?<=€)|(?<=€[ \t]))?+ (?P<whole>
        \d{1,3} (?:,\d\d)* (?: (?:\t?[.,'’]\t?|[ ]) \d{3}(?!\d) ){1,4} | \d{1,12}+(?!\d) )
    (?: (?: [ ]?\t[ ]?[.,][ ]?\t?[ ]? | [.,](?:[ ]?\t[ ]?)? ) (?P<decimals>\d\d?)(?!\d) | [.,][-–]+
      | (?: [ ]?\t[ ]? | (?(signed)(?!)|\t?€\t?) ) (?P<cents>\d\d)
        (?=[ ]?(?:\t|$|€)) (?![ \t]*[%.,/]) )?
    (?:[ \t]?(?P<times>[万萬億亿만]))?"""
_AMOUNT = re.compile(_NUMBER, re.VERBOSE)
_SIGN_BEFORE = re.compile(rf"({_SIGN}|\bR(?= $))\.?{_GAP}(?:\${_GAP})?$")
_SIGN_AFTER = re.compile(rf"{_GAP}({_SIGN})")
# In "2 $9" the sign is the second number's, but not in "12 € 9 €".
_OWNS_SIGN = re.compile(rf"\d|{_GAP}\d[\d.,\t]*+(?: \d{{3}}[\d.,]*+)*+(?!{_GAP}(?:{_SIGN}|%))")
_HAS_PRICE = re.compile(rf"\d[万萬]? ?{_SIGN}|{_SIGN}\.? ?\d")
_FRAGMENT = re.compile(rf"(?:{_SIGN})? ?[\d., ]*+(?:{_SIGN})?")
_DIGIT = re.compile(r"[\d⁰¹²³⁴-⁹]")
_RAISED = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹])")
_PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹＄，．\xa0\u202f\u2009\t\r\n", "0123456789$,.      ")
_SPACED_DOLLAR = re.compile(r"\b(US|AU|CA|C|NZ|HK|NT) \$")
_TIMES = {"万": 10**4, "萬": 10**4, "만": 10**4, "亿": 10**8, "億": 10**8}
_SPACED_OUT = re.compile(r"(?<=[一-鿿]) (?=[价價])")  # as in "定 价", to align labels
_INSTALMENTS = re.compile(r"(?<!\w)\d\d? ?[x×](?: de| of)?$")
_TIMES_A_COUNT = re.compile(r"[x×](?= ?\d)")  # as in "￥108×12期"
_PUNCTUATION = " :：.*(（)）"


class Price(NamedTuple):
    """An amount of money on a page."""

    amount: str  # such as "1299.00"
    sign: str  # of its currency, as written. A number in an element named "price" needs none.
    role: Role
    line: int  # the index of its line
    box: Box  # the innermost element around its first digit


def has_price(text: str) -> bool:
    """Whether a text has an amount of money: a number with a currency before or after it.

    >>> has_price("30 CHF"), has_price("售价 30万元"), has_price("30 teas")
    (True, True, False)
    """
    return bool(_DIGIT.search(text) and _HAS_PRICE.search(text))


def find_prices(lines: Sequence[Line], start: int, end: int) -> list[Price]:
    """The amounts of money in the lines from `start` up to `end`, in order."""
    prices: list[Price] = []
    label = ""
    for number, run in _runs(lines, start, end):
        text = " ".join([line.text[:_LONGEST_LINE] for line in run])
        if _DIGIT.search(text):
            pieces = [piece for line in run for piece in line.pieces[:_LONGEST_LINE]]
            prices += _read(pieces, number, label)
            label = ""
        else:
            label = text if len(text) <= _CONTEXT else ""
    return prices


def price_and_regular(prices: Sequence[Price]) -> tuple[Price | None, Price | None]:
    """Of the amounts shown for one thing, what a buyer pays now, and the higher one before.

    A "regular price" that stands alone is the price, and so is a rent by the month.
    """
    ranked = (each for role in ("price", "former", "rate") for each in prices if each.role == role)
    price, second = next(ranked, None), next(ranked, None)
    # A style sheet that was not read may strike the first of two.
    if price and second and (second.role, second.sign) == ("price", price.sign):
        is_lower = Decimal(second.amount) < Decimal(price.amount)
        if is_lower and second.line <= price.line + 1 and not regular_price(price, prices):
            return second, price
    return price, price and regular_price(price, prices)


def regular_price(price: Price, prices: Sequence[Price]) -> Price | None:
    """The first of some amounts that is a former one, and higher than a price."""
    former = (each for each in prices if each.role == "former")
    return next((each for each in former if Decimal(each.amount) > Decimal(price.amount)), None)


def read_amount(text: str) -> str | None:
    """A number as a decimal string, whichever marks part its thousands and its decimals.

    >>> read_amount("1.299,00"), read_amount("1,299"), read_amount("call us")
    ('1299.00', '1299', None)
    """
    match = _AMOUNT.search(text[:_CONTEXT].translate(_PLAIN))
    return match and _amount(match)


def _runs(lines: Sequence[Line], start: int, end: int) -> Iterator[tuple[int, list[Line]]]:
    """Each line with its index. A price whose sign or cents are blocks is one run of lines."""
    while start < end:
        run = [lines[start]]
        if _is_fragment(run[0]):
            for line in lines[start + 1 : min(end, start + _MOST_FRAGMENTS)]:
                family = (run[0].box, run[0].box.parent)
                if not (_is_fragment(line) and (line.box in family or line.box.parent in family)):
                    break
                run.append(line)
        yield start, run
        start += len(run)


def _is_fragment(line: Line) -> bool:
    return len(line.text) < 12 and line.box.tag != "td" and bool(_FRAGMENT.fullmatch(line.text))


def _read(pieces: list[Piece], line: int, label: str) -> Iterator[Price]:
    """The amounts in a run of text. `label` is the line before, which may say what they are."""
    pieces = [piece for piece in pieces if piece.text.strip()]
    texts = [_plain(piece.text[:_LONGEST_PIECE]) for piece in pieces]
    text = "\t".join(texts)[:_LONGEST_LINE]
    ends = list(accumulate(len(each) + 1 for each in texts))
    numbers = list(_AMOUNT.finditer(text))
    taken = 0  # where the last amount ended
    for match in numbers:
        start, end = match.span()
        before = _SIGN_BEFORE.search(text, max(taken, start - 10), start)
        after = _SIGN_AFTER.match(text, end)
        # Only a code adds to a sign before the number, as in "$12 CAD".
        if after and (_OWNS_SIGN.match(text, after.end()) or (before and not after[1].isalpha())):
            after = None
        sign = after[1] if after else before[1] if before else "€" if "€" in match[0] else ""
        box = pieces[bisect_right(ends, start)].box
        is_bare = len(numbers) == 1 and not text[end:].strip(" \t*") and start <= _CONTEXT
        if sign or (is_bare and is_named(box, "price")):
            start, end = before.start() if before else start, after.end() if after else end
            lead = text[taken:start] if taken or text[:start].strip() else f"{label}\t"
            yield Price(_amount(match), sign, _role(box, lead, text[end:], not taken), line, box)
            taken = end


def _plain(text: str) -> str:
    """A text with plain digits and single spaces. Raised digits stay apart from the others."""
    text = "\t".join(part.translate(_PLAIN) for part in _RAISED.split(text))
    return _SPACED_DOLLAR.sub(r" \1$", re.sub(" +", " ", text))


def _amount(match: re.Match[str]) -> str:
    decimals = match["decimals"] or match["cents"]
    whole = re.sub(r"\D", "", match["whole"])
    amount = Decimal(f"{whole}.{decimals or ''}")
    if match["times"]:
        amount = (amount * _TIMES[match["times"]]).to_integral()
    return f"{amount:f}"


def _role(box: Box, before: str, after: str, is_first: bool) -> Role:
    """What an amount is for, by the words on both sides of it and by its element."""
    is_label = is_first or ":" in before  # and not the end of the amount before
    is_apart = before.rstrip(" ").endswith("\t")
    before = _SPACED_OUT.sub("", " ".join(before[-_CONTEXT:].lower().split())).rstrip(_PUNCTUATION)
    after = after[:_CONTEXT].lower().lstrip(" *")
    if "struck" in box.verdict.styles or _ends_in("former", before, 0):
        return "former"
    # "Free delivery" in an element of its own is a badge, and so are the words in the next one.
    is_badge = is_apart and _ends_in("free", before, 1)
    is_signed = is_first and before in ("-", "−", "+")
    is_fee = _ends_in("no_price_before", before, 2) and not is_badge
    if is_fee or is_signed or phrases("no_price_after").match(after):
        return "other"
    after = " ".join(after.split())
    per = phrases("per").match(after) or _TIMES_A_COUNT.match(after)
    is_measured = per and phrases("measure").match(after[per.end() :].lstrip(" 0123456789"))
    tax = phrases("before_tax").match(after.lstrip("(（"))
    is_net = (is_label and _ends_in("before_tax", before, 0)) or (
        tax and ":" not in after[: tax.end() + 3]
    )
    if is_measured or is_net or _ends_in("rate_before", before, 2) or _INSTALMENTS.search(before):
        return "rate"
    spoken = (box.element.attr("aria-label") or "")[:_CONTEXT].lower()  # such as "Was €98"
    is_said = phrases("former").match(spoken) and len(_AMOUNT.findall(spoken)) == 1
    return "former" if is_said or is_named(box, "former") else "price"


def _ends_in(meaning: str, text: str, words: int) -> bool:
    """Whether a text ends in a phrase with a meaning, or in one and at most so many more words."""
    rests = (text[match.end() :] for match in phrases(meaning).finditer(text))
    return any(re.fullmatch(rf"(?::? [^\W\d]{{1,9}}){{0,{words}}}", rest) for rest in rests)


def is_named(box: Box, hint: str) -> bool:
    """Whether the element of an amount, or one close around it, has a hint."""
    return any(has_hint(each, hint) for each in islice(ancestry(box), _NAMING_BOXES))
