"""The one reader of prices."""

import re

_SIGN = "[$€£¥￥₹₩₽₺₫฿₴₪₱₦]"
_CODES = """USD EUR GBP CHF JPY CNY RMB CAD AUD NZD HKD SGD TWD INR KRW RUB UAH PLN CZK HUF RON SEK
    NOK DKK BRL MXN ZAR AED THB IDR VND"""
_CODE = "|".join(_CODES.split())
_PRICE = re.compile(
    rf"(?:{_SIGN}|\b(?:{_CODE}|Rs)\.?)\s?\d"
    rf"|\d\s?(?:{_SIGN}|万?元|[円원]|(?:{_CODE}|kr|zł|Kč|руб)\b)"
)


def has_price(text: str) -> bool:
    """Whether a text has an amount of money: a number with a currency before or after it.

    >>> has_price("30 CHF"), has_price("售价 30万元"), has_price("30 teas")
    (True, True, False)
    """
    return _PRICE.search(text) is not None
