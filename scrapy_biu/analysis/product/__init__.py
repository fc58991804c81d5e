"""The one product that a page is about: what it declares, weighed against what it shows."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Literal

from typing_extensions import TypedDict

from scrapy_biu.analysis.currencies import currency_of
from scrapy_biu.analysis.phrases import squeezed
from scrapy_biu.analysis.prices import is_named, regular_price
from scrapy_biu.analysis.product.declared import GTINS
from scrapy_biu.analysis.product.offer import FAR, NEAR, Offer, page_offer
from scrapy_biu.analysis.product.scoring import choose_price, offers_product
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.analysis.vocabulary import phrases
from scrapy_biu.units.paths import box_paths
from scrapy_biu.units.span_details import image_source

Availability = Literal["InStock", "OutOfStock"]

# The ends of schema.org's and Open Graph's values, in lower case and without spaces.
_DECLARED_OUT = ("outofstock", "outstock", "soldout", "discontinued", "oos")
_DECLARED_IN = ("instock", "limitedavailability", "order", "presale", "only")
_NUMBER = re.compile(r"(?=[\w./-]*\d)[A-Za-z0-9][A-Za-z0-9_./-]{1,38}[A-Za-z0-9]")
_IN_URL = re.compile(r"(?=.*\d)[A-Z0-9]{6,20}")  # not a word, a year or a size
_LONGEST_URL = 2000
_GTIN = re.compile(r"\d{8}|\d{12,14}")
_LONGEST_VALUE = 50  # of a brand or an article number
_RIVAL_LINES = 10  # between "sold out" and an "in stock" that denies it
_NOTICE_LINES = 40  # Further below the price, "sold out" is in a review or about a branch.


class Product(TypedDict):
    """What a page says of its product. What it does not say is `None`."""

    name: str | None
    price: str | None
    regular_price: str | None
    currency: str | None
    availability: Availability | None
    sku: str | None
    gtin: str | None
    brand: str | None
    image: str | None
    xpath: str | None


def page_product(page: Analysis) -> Product | None:
    """The product, if the page is about one."""
    if not offers_product(page):
        return None
    offer = page_offer(page)
    declared, shown = offer.declared, choose_price(offer)
    if shown:
        declared.prefer(shown.amount)
    price = shown.amount if shown else next(iter(declared.values("price")), None)
    regular = shown and regular_price(shown, offer.beside(shown))
    # A microdata property may take in its label.
    brands = (each.split(": ")[-1] for each in declared.values("brand"))
    return {
        "name": _name(page, offer),
        "price": price,
        "regular_price": regular.amount if regular else None,
        "currency": price and currency_of(page, shown.sign if shown else ""),
        "availability": _availability(offer, price),
        "sku": _sku(offer, page.url or ""),
        "gtin": _gtin(offer),
        "brand": _first_short(chain(brands, offer.labelled("brand"))),
        "image": _image(page, offer),
        "xpath": box_paths([shown.box])[0] if shown else None,
    }


def _name(page: Analysis, offer: Offer) -> str | None:
    """The headline, or the declared name if the headline only adds to it or is not shown."""
    headline = page.headline
    for name in offer.declared.values("name")[:1]:
        if not headline.lines or squeezed(name) in squeezed(headline.text or ""):
            return name
    return headline.text


def _availability(offer: Offer, price: str | None) -> Availability | None:
    """Templates hold the words for both states, so "sold out" counts where nothing denies it."""
    first = next((each.line for each in offer.candidates if each.amount == price), offer.top)
    notices = [each for each in offer.notices if each.line <= first + _NOTICE_LINES]
    sold_out = [each for each in notices if each.meaning == "sold_out"]
    can_buy = any(
        each.meaning == "buy" and each.box.element.attr("disabled") is None for each in notices
    )
    in_stock = any(
        each.meaning == "in_stock" and abs(each.line - other.line) <= _RIVAL_LINES
        for each in notices
        for other in sold_out
    )
    states = [squeezed(value) for value in offer.declared.values("availability")]
    if sold_out and not (can_buy or in_stock):
        return "OutOfStock"
    if any(state.endswith(_DECLARED_IN) for state in states):
        return "InStock"
    is_stated = not in_stock and any(
        is_named(each.box, "stock") or phrases("availability").match(each.text) for each in sold_out
    )
    if is_stated or any(state.endswith(_DECLARED_OUT) for state in states):
        return "OutOfStock"
    return "InStock" if any(each.meaning != "sold_out" for each in offer.notices) else None


def _sku(offer: Offer, url: str) -> str | None:
    """The shop's number for the product: labelled, declared, or both in its URL and on its page."""
    near, far = (
        (match[0] for match in map(_NUMBER.match, offer.labelled("article_number", lines)) if match)
        for lines in (NEAR, FAR)
    )
    others = (value.removeprefix("sku:") for value in offer.declared.values("productID mpn"))
    in_url = filter(_IN_URL.fullmatch, re.split(r"[\W_]", url[:_LONGEST_URL]))
    repeated = filter(offer.mentions, [*in_url][:5])
    unsure = filter(_NUMBER.fullmatch, chain(others, repeated))
    return _first_short(chain(near, offer.declared.values("sku"), far, unsure))


def _first_short(values: Iterable[str]) -> str | None:
    return next((value for value in values if 0 < len(value) <= _LONGEST_VALUE), None)


def _gtin(offer: Offer) -> str | None:
    """The first barcode whose check digit is right."""
    for value in [*offer.declared.values(GTINS), *offer.labelled("barcode")]:
        digits = value.partition(" ")[0].replace("-", "")
        if _GTIN.fullmatch(digits) and int(digits):
            weighted = (int(each) * (3 if n % 2 else 1) for n, each in enumerate(digits[::-1]))
            if sum(weighted) % 10 == 0:
                return digits
    return None


def _image(page: Analysis, offer: Offer) -> str | None:
    """The declared image, or else one near the headline that has the product's name."""
    name = squeezed(page.headline.text or "")
    images = (each.box for each in offer.embeds if name and each.box.tag == "img")
    named = (box for box in images if name in squeezed((box.element.attr("alt") or "")[:300]))
    shown = [image_source(box) or "" for box in named]
    declarations = page.declarations
    return declarations.web_url([*offer.declared.values("image"), *shown, declarations.image or ""])
