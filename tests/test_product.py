"""`page.product()`: what a page declares, weighed against what it shows."""

import json

import pytest
from parsel import Selector

from scrapy_biu import Product, Rules, parse

URL = "https://shop.example/teas/assam"
BUY = "<button>Add to cart</button>"
TEASERS = "<h2>You may also like</h2><ul>" + "".join(
    f"<li><h3><a href=/{n}>Tin {n}</a></h3><p class=price>${n}.00<p>SKU: T-{n}00<p>Sold out"
    for n in range(5, 9)
)


def declared(**properties):
    thing = {"@type": "Product", "name": "Assam", **properties}
    return f"<script type=application/ld+json>{json.dumps(thing)}</script>"


def product(html, url=URL, **options):
    return parse(html, url, **options).product()


def values(html, keys, url=URL):
    found = product(html, url)
    return found and [found[key] for key in keys.split()]


def test_a_declared_product_is_read_whole():
    offer = {"price": 12.5, "priceCurrency": "CAD", "availability": "https://schema.org/InStock"}
    head = declared(
        sku=100, gtin13="4006381333931", brand={"name": "Leaf"}, image=["/a.jpg"], offers=offer
    )
    html = f"{head}<h1>Assam</h1><p><s>$15.00</s> <b>$12.50</b></p>"
    found = product(html)
    assert found == {
        "name": "Assam",
        "price": "12.50",
        "regular_price": "15.00",
        "currency": "CAD",
        "availability": "InStock",
        "sku": "100",
        "gtin": "4006381333931",
        "brand": "Leaf",
        "image": "https://shop.example/a.jpg",
        "xpath": "/html[1]/body[1]/p[1]/b[1]",
    }
    assert list(found) == list(Product.__annotations__)
    assert Selector(html).xpath(f"{found['xpath']}/text()").get() == "$12.50"


def test_what_the_page_does_not_say_is_none():
    found = product(f"<h1>Assam</h1><p>$12.00</p>{BUY}")
    said = {"name", "price", "availability", "xpath"}
    assert {key for key, value in found.items() if value is not None} == said


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("<p><del>$15.00</del> <ins>$12.00</ins>", ["12.00", "15.00"]),
        ("<p>RRP: $18.00<p>Was: $15.00<p>Now: $12.00", ["12.00", "15.00"]),
        ("<p class=price>$12.00", ["12.00", None]),
        ("<p>Free delivery over $50", ["15.00", None]),
        ("<p class=price></p>" + TEASERS, ["15.00", None]),
    ],
)
def test_the_price_shown_beats_the_one_declared(shown, expected):
    html = f"{declared(offers={'price': '15.00'})}<h1>Assam</h1>{shown}</p>{BUY}"
    assert values(html, "price regular_price") == expected


@pytest.mark.parametrize(
    ("offers", "price"),
    [
        ({"price": "1,299.00"}, "1299.00"),
        ({"price": "67.8400"}, "67.84"),
        ({"price": 0}, None),
        ({"price": "call us"}, None),
        ({"price": [], "sku": {}}, None),
        ("twelve", None),
        ({"@type": "AggregateOffer", "lowPrice": 9, "highPrice": 12}, "9"),
        ({"priceSpecification": [{"price": 15, "priceType": "ListPrice"}, {"price": 12}]}, "12"),
    ],
)
def test_a_price_that_is_only_declared_has_no_xpath(offers, price):
    html = f"{declared(sku='A-1', offers=offers)}<h1>Assam</h1>{BUY}"
    assert values(html, "price xpath") == [price, None]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h1>$50 Gift Card</h1><p>$45.00", ["45.00", None]),
        ("<h1>100元代金券</h1><p>￥88", ["88", None]),
        ("<h1>$50 Gift Card</h1><p>For any tea", ["50", None]),
        ("<h1>Assam <b>$12.00</b></h1><p>Gift wrap $13.00", ["12.00", None]),
    ],
)
def test_an_amount_in_the_name_yields_to_a_price_beside_it(html, expected):
    assert values(f"{html}</p>{BUY}", "price regular_price") == expected


def test_a_page_that_a_script_fills_in_has_what_it_declares():
    html = declared(offers={"price": "12", "priceCurrency": "EUR"}) + "<title>Assam</title><div>"
    assert values(html, "name price currency") == ["Assam", "12", "EUR"]


def test_the_variant_shown_gives_the_number():
    variants = [{"sku": f"A-{n}", "offers": {"price": n, "priceCurrency": "USD"}} for n in (9, 12)]
    html = f"{declared(hasVariant=variants)}<h1>Assam</h1><p>$12.00</p>{BUY}"
    assert values(html, "sku currency") == ["A-12", "USD"]


def test_microdata_of_other_products_is_passed_over():
    item = """<div itemscope itemtype=https://schema.org/Product><{0} itemprop=name>{1}</{0}>
        <p itemprop=brand itemscope itemtype=https://schema.org/Brand><b itemprop=name>{2}</b></p>
        <p itemprop=offers itemscope itemtype=https://schema.org/Offer>
        <meta itemprop=price content={3}><meta itemprop=sku content=A-{3}>
        <link itemprop=availability href=https://schema.org/{4}></p></div>"""
    html = item.format("h3", "Sencha", "Uji", 9, "InStock")
    html += item.format("h1", "Assam", "Leaf", 12, "SoldOut")
    expected = ["Assam", "Leaf", "12", "A-12", "OutOfStock"]
    assert values(html, "name brand price sku availability") == expected


def test_other_amounts_and_other_products_are_passed_over():
    html = f"""<p>Free delivery over $50<h1>Assam</h1><p>Save $3<p class=price>$12.00
        <p>or 4 payments of $3.00</p>{BUY}{TEASERS}"""
    assert values(html, "price sku availability") == ["12.00", None, "InStock"]


@pytest.mark.parametrize(
    ("state", "shown", "expected"),
    [
        (None, "<button disabled>Sold out</button>", "OutOfStock"),
        (None, "<input type=submit value=Ausverkauft>", "OutOfStock"),
        (None, "<p>Out of stock</p><button disabled>Add to cart</button>", "OutOfStock"),
        (None, f"<p class=stock>Out of stock</p>{BUY}", "OutOfStock"),
        (None, f"<p>Availability: Out of stock</p>{BUY}", "OutOfStock"),
        (None, f"<button hidden>Sold out</button>{BUY}", "InStock"),
        (None, f"<button>XL: sold out</button>{BUY}", "InStock"),
        (None, "<p>In stock", "InStock"),
        (None, "", None),
        ("InStock", "<button disabled>Sold out</button>", "OutOfStock"),
        ("InStock", f"<span class=badge>Sold out</span>{BUY}", "InStock"),
        ("PreOrder", "", "InStock"),
        ("OutOfStock", BUY, "OutOfStock"),
    ],
)
@pytest.mark.parametrize("rules", [Rules(), Rules(literal=True)])
def test_availability(state, shown, expected, rules):
    html = f"{declared(offers={'availability': state})}<h1>Assam</h1><p>$12.00</p>{shown}"
    assert product(html, rules=rules)["availability"] == expected


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("<p>SKU: A-100 | Brand: Leaf & Co", ["A-100", "Leaf & Co", None]),
        ("<p>Art.-Nr. 4711<p><b>Marke</b> <a href=/l>Leaf</a>", ["4711", "Leaf", None]),
        (
            "<table><tr><th>Артикул<td>77-12<tr><th>EAN<td>4006381333931",
            ["77-12", None, "4006381333931"],
        ),
        ("<p>EAN: 4006381333932<p>Use the code TEA10<p>Made by our brand: yes", [None] * 3),
        ("<input type=hidden name=p value=8812345>", ["8812345", None, None]),
    ],
)
def test_labelled_values(shown, expected):
    html = f"<h1>Assam</h1><p>$12.00</p>{BUY}{shown}"
    assert values(html, "sku brand gtin", "https://shop.example/p/8812345") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            """<title>西湖龙井 250g_绿茶_茶坊商城</title><div id=goodsInfo><p>西湖龙井 250g</p><ul>
            <li><b>商品货号：</b>LJ000009<li><b>商品品牌：</b><a href=/b>狮峰</a>
            <li><b>市场价格：</b><font>￥358元</font><li><b>本店售价：</b><font>￥298元</font>
            <li><a href=javascript:add(9)><img src=cart.gif></a></ul></div>""",
            ["西湖龙井 250g", "298", "358", "CNY", None, "LJ000009", "狮峰"],
        ),
        (
            """<h1>武夷大红袍 礼盒装</h1><div><div>定　　价</div><div>¥199.00</div></div>
            <div><div>促 销 价</div><div><span>￥</span><span>159.00</span></div></div>
            <p>满99元包邮，领券立减20元<p>运费：¥6<p><a href=#>加入购物车</a>""",
            ["武夷大红袍 礼盒装", "159.00", "199.00", "CNY", "InStock", None, None],
        ),
        (
            "<html lang=zh-TW><h1>凍頂烏龍茶</h1><p>網路價 $1,280<p>商品編號：7788123<p>已售完",
            ["凍頂烏龍茶", "1280", None, "TWD", "OutOfStock", "7788123", None],
        ),
        (
            "<h1>滚筒杀青机</h1><dl><dt>价格<dd>3.5万元<dt>品牌<dd>春江</dl><button>立即订购</button>",
            ["滚筒杀青机", "35000", None, "CNY", "InStock", None, "春江"],
        ),
        (
            "<h1>宇治の煎茶</h1><p>商品番号 uji-01<p>1,620円（税込）<p><button>売り切れ</button>",
            ["宇治の煎茶", "1620", None, "JPY", "OutOfStock", "uji-01", None],
        ),
        (
            "<h1>Thé vert</h1><p>7,90 € au lieu de 9,90 €<p>79 €/kg<p><a>Ajouter au panier</a>",
            ["Thé vert", "7.90", "9.90", "EUR", "InStock", None, None],
        ),
    ],
)
def test_shops_that_declare_nothing(html, expected):
    assert values(html, "name price regular_price currency availability sku brand") == expected


def test_an_image_with_the_name_of_the_product_is_its_own():
    images = "<img src=/logo.png alt=Shop><img src=/wait.gif data-src=/a.jpg alt='Assam, front'>"
    html = f"{images}<h1>Assam</h1><p>$12.00</p>{BUY}"
    assert values(html, "image") == ["https://shop.example/a.jpg"]


@pytest.mark.parametrize(
    "html",
    [
        "",
        BUY,
        "<h1>Tea prices rise</h1><p>A kilo now costs $12.00, traders said, up from $9.00.",
        "<h1>茶价上涨</h1><p>记者昨日获悉，今年明前龙井的收购价为每斤1200元，比去年高出不少。",
        "<h1>Teas</h1>" + TEASERS.replace("<p>Sold out", BUY),
        "<h1>Teas</h1>" + TEASERS.partition("</h2>")[2].replace("<p>Sold out", BUY),
        declared(offers={"price": 5}).replace("Assam", "Tin 5") + "<h1>Teas</h1>" + TEASERS,
    ],
)
def test_articles_and_lists_have_no_product(html):
    assert product(html) is None


OTHER = "<li><a href=/{0}>Tin {0}</a> <span class=price>${0}.00</span>"


@pytest.mark.parametrize(
    "others",
    [
        f"</main><div role=complementary><ul>{OTHER.format(5)}",
        f"<div class=sidebar><ul>{OTHER.format(5)}{OTHER.format(6)}",
    ],
)
def test_a_product_without_a_price_does_not_take_another_products(others):
    html = f"{declared(sku=100)}<main><h1>Assam</h1><p>Please call for a quote.</p>{others}"
    assert values(html, "name price") == ["Assam", None]


def test_a_sidebar_in_the_content_may_hold_the_price():
    html = f"{declared()}<main><h1>Assam</h1><aside><p class=price>$12.50</p>{BUY}</aside></main>"
    assert values(html, "price") == ["12.50"]
