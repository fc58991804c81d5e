"""The reader of prices: amounts, currencies, and what each amount is for."""

import pytest

from scrapy_biu import parse
from scrapy_biu.analysis.currencies import currency_of
from scrapy_biu.analysis.prices import find_prices, price_and_regular


def prices_in(html):
    lines = parse(html)._analysis.lines
    return find_prices(lines, 0, len(lines))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("$1,299.00", "1299.00 $"),
        ("1.299,00 €", "1299.00 €"),
        ("1&nbsp;299,5 zł", "1299.5 zł"),
        ("CHF 1'299.–", "1299 CHF"),
        ("Rs. 1,29,999", "129999 Rs"),
        ("129.000₫", "129000 ₫"),
        ("售价30万元", "300000 元"),
        ("1.5万円", "15000 円"),
        ("￥１２８", "128 ￥"),
        ("12,900원", "12900 원"),
        ("1 990 руб.", "1990 руб"),
        ("35€99", "35.99 €"),
        ("$12 CAD", "12 CAD"),
        ("US $12.50", "12.50 US$"),
        ("AUD $12.50", "12.50 AUD"),
        ("R$ 59,90", "59.90 R$"),
        ("$12<sup>99</sup>", "12.99 $"),
        ("12⁹⁹ €", "12.99 €"),
        ("$12.99¹", "12.99 $"),
        ("12<sup>99</sup> €", "12.99 €"),
        ("<i>$</i><b>12</b><i>.</i><i>99</i>", "12.99 $"),
        ("<div><div>$</div><div>12</div><div>99</div></div>", "12.99 $"),
        ("<b>$12.99</b><i>20% off</i>", "12.99 $"),
        ("<b>$12</b> <i>20</i>%", "12 $"),
        ("<table><tr><td>$12<td>10</table>", "12 $"),
        ("Pack of 2 $9", "9 $"),
        ("12 € 9 €", "12 €, 9 €"),
        ("<b>€89</b><b>€98</b>", "89 €, 98 €"),
        ("$12 $9", "12 $, 9 $"),
        ("<span class=price>12.50</span>", "12.50 "),
        ("4.8 (120 reviews), 30 teas, 2 EURASIAN, 12 Friends", ""),
    ],
)
def test_amounts_and_signs(html, expected):
    assert ", ".join(f"{each.amount} {each.sign}" for each in prices_in(html)) == expected


@pytest.mark.parametrize(
    ("html", "roles"),
    [
        ("<s>$15</s> $12", "former price"),
        ("Was $15, now $12", "former price"),
        ("<p>UVP:<p>15 €<p>12 €", "former price"),
        ("原价：¥15 现价：¥12", "former price"),
        ("<span class=old-price><b>$15</b></span> $12", "former price"),
        ("$12 You save: $3", "price other"),
        ("$3 off", "other"),
        ("-$3", "other"),
        ("$9 - $12", "price price"),
        ("Free delivery over $50", "other"),
        ("Free delivery! $12", "price"),
        ("<b>$12</b> <i>Shipping is free</i>", "price"),
        ("<p>Free shipping<p>$12", "price"),
        ("<p>Shipping:<p>$5", "other"),
        ("Over-ear headphones $59", "price"),
        ("减肥茶 ¥12", "price"),
        ("满99元包邮", "other"),
        ("or 4 payments of $3.00", "rate"),
        ("£12.00 Ex Tax: £10.00", "price rate"),
        ("10,00 € HT 12,00 € TTC", "rate price"),
        ("10x de R$ 5,99", "rate"),
        ("￥1299 ￥108.25×12期", "price rate"),
        ("$30 or $10 x 3 months", "price rate"),
        ("$10 x 3 tins", "price"),
        ("2,49 € (4,98 € / 1 kg)", "price rate"),
    ],
)
def test_what_an_amount_is_for(html, roles):
    assert " ".join(each.role for each in prices_in(html)) == roles


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("Save $3 <s>$15</s> $12", ["12", "15"]),
        ("<p>$15<p>$12", ["12", "15"]),
        ("<b class=compare-price>€89</b><b aria-label='Was €98'>€98</b>", ["89", "98"]),
        ("<s>€98</s> <b aria-label='Was €98, now €89'>€89</b>", ["89", "98"]),
        ("$9 - $12", ["9", None]),
        ("Regular price $12", ["12", None]),
        ("<s>$12</s> $12", ["12", None]),
        ("3000元/月", ["3000", None]),
        ("Save $3", [None, None]),
    ],
)
def test_the_price_and_the_regular_one(html, expected):
    assert [each and each.amount for each in price_and_regular(prices_in(html))] == expected


@pytest.mark.parametrize(
    ("sign", "html", "host", "code"),
    [
        ("$", "<html lang=en>", "example.com", None),
        ("$", "<html lang=en-US>", "example.com", "USD"),
        ("$", "<html lang=en-US>", "example.com.au", "AUD"),
        ("$", "<meta property=og:price:currency content=cad>", "example.us", "CAD"),
        ("$", "<meta property=og:price:currency content=EUR>", "example.com", None),
        ("¥", "", "example.com", None),
        ("¥", "<html lang=ja>", "example.com", "JPY"),
        ("¥", "<html lang=en><h1>西湖龙井</h1>", "example.com", "CNY"),
        ("元", "<html lang=zh-TW>", "example.com", "TWD"),
        ("kr", "", "example.dk", "DKK"),
        ("€", "<html lang=en-US>", "example.com", "EUR"),
        ("", "<html lang=en-US>", "example.com", None),
        ("", "<meta property=og:price:currency content=RMB>", "example.com", "CNY"),
    ],
)
def test_a_shared_sign_is_settled_by_the_page(sign, html, host, code):
    assert currency_of(parse(f"{html}<p>Tea", f"https://{host}/")._analysis, sign) == code
