"""What a page declares of its own product, in JSON-LD, microdata and `meta` elements."""

import re
from decimal import Decimal

from scrapy_biu.analysis.declarations import Declarations, cleaned
from scrapy_biu.analysis.phrases import agreement, words
from scrapy_biu.analysis.prices import read_amount

GTINS = "gtin gtin13 gtin14 gtin12 gtin8 isbn"
_PROPERTIES = f"name price lowPrice availability sku productID mpn brand image {GTINS}"
# Open Graph's names for the same, after "product:" or "og:".
_METAS = {
    "price": "sale_price:amount price:amount",
    "availability": "availability",
    "brand": "brand",
    "productID": "retailer_item_id",
    "gtin": "ean upc isbn",
}
_SAME_NAME = 0.6  # the least agreement of a product's name with the headline
_PLAIN_NUMBER = re.compile(r"\d{1,12}(?:\.\d{1,20})?")


class Declared:
    """The offers of the product that a page is about, without those of products beside it.

    Attributes:
        offers: Each has schema.org's properties of one variant, with those of its product.
            Its "price" is a decimal string, or empty.
        is_named: Whether the product has the name of the page.
    """

    def __init__(self, declarations: Declarations, headline: str) -> None:
        names = _PROPERTIES.split()
        sources = [
            declarations.graph.offers(declarations.products, names),
            declarations.microdata_offers(names),
        ]
        self.offers: list[dict[str, str]] = []
        self.is_named = False
        for products in sources:
            fits = [_fit(offers[0].get("name", ""), headline) for offers in products]
            best = max(fits, default=0)
            is_alone = len({offers[0].get("name") for offers in products}) <= 1
            self.is_named |= best >= _SAME_NAME
            for offers, fit in zip(products, fits, strict=True):
                if fit == best and (is_alone or best >= _SAME_NAME):
                    self.offers += offers
        metas = {
            name: values[0]
            for name, keys in _METAS.items()
            if (values := declarations.first_metas(re.sub(r"(\S+)", r"product:\1 og:\1", keys)))
        }
        self.offers = [offer | {"price": _price(offer)} for offer in (*self.offers, metas)]

    def values(self, names: str) -> list[str]:
        """All values of some properties, whose names are separated by spaces, the first's first."""
        return cleaned(offer.get(name, "") for name in names.split() for offer in self.offers)

    def prefer(self, amount: str) -> None:
        """Put first the variants that cost so much, since one of them is the one shown."""
        self.offers.sort(key=lambda offer: Decimal(offer["price"] or 0) != Decimal(amount))


def _price(offer: dict[str, str]) -> str:
    """The price of an offer. Templates declare zero for a price that they do not have."""
    value = offer.get("price") or offer.get("lowPrice") or ""
    if not _PLAIN_NUMBER.fullmatch(value):
        value = read_amount(value) or "0"
    elif len(value.partition(".")[2]) > 3:
        # Databases pad the cents with zeros, and binary fractions with noise.
        value = f"{Decimal(value):.2f}"
    return value if Decimal(value) else ""


def _fit(name: str, headline: str) -> float:
    """How well two names agree. One may add to the other, a brand or a colour for instance."""
    one, other = set(words("".join(cleaned([name])))), set(words(headline))
    is_part = one and other and (one <= other or other <= one)
    return max(agreement(one, other), _SAME_NAME if is_part else 0)
