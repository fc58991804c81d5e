"""Two small linear models: whether a page offers one product, and which amount is its price.

Each feature has a name and a weight in `weights.json`. Run `training/products.py` after a change.
"""

import json
from collections import Counter
from decimal import Decimal
from math import log1p
from pathlib import Path

from scrapy_biu.analysis.phrases import is_sentence, width
from scrapy_biu.analysis.prices import Price, is_named
from scrapy_biu.analysis.product.offer import NEAR, Offer, page_offer
from scrapy_biu.analysis.shared import Analysis, once_per_page
from scrapy_biu.analysis.vocabulary import phrases
from scrapy_biu.markup.class_names import hint_mask

Features = dict[str, float]

WEIGHTS = Path(__file__).with_name("weights.json")
MODELS: dict[str, Features] = json.loads(WEIGHTS.read_bytes())
_HINTS = ("price", "item", "slides", "popup", "description")


def score(model: str, features: Features) -> float:
    """The log of the odds that one of the models gives to some features."""
    return sum(MODELS[model][name] * value for name, value in features.items())


@once_per_page
def offers_product(page: Analysis) -> bool:
    """Whether the page is about one product."""
    return score("page", page_features(page)) > 0


def choose_price(offer: Offer) -> Price | None:
    """The amount shown that is most likely the price, unless it is likelier that none is."""
    features = price_features(offer, offer.candidates, offer.declared.values("price"))
    scores = [score("price", each) for each in features]
    best = max(scores, default=0)
    return offer.candidates[scores.index(best)] if best > 0 else None


def price_features(offer: Offer, prices: list[Price], declared: list[str]) -> list[Features]:
    """For each amount: what the page says of it, and where it stands."""
    declared_amounts = set(map(Decimal, declared))
    counts = Counter(Decimal(price.amount) for price in prices)
    buttons = [notice.line for notice in offer.notices if notice.meaning != "in_stock"]
    found: list[Features] = []
    earlier: set[Decimal] = set()
    for price in prices:
        amount, line = Decimal(price.amount), offer.lines[price.line]
        hints = offer.margins.hints[offer.owners[price.line]]
        shared = next(each for each in offer.margins.outer if each.start <= price.line < each.end)
        label = offer.lines[max(0, price.line - 1)].text[-20:] + " " + line.text[:20]
        between = offer.lines[offer.top + 1 : price.line]
        alike = {each.amount for each in prices if _look(offer, each) == _look(offer, price)}
        found.append(
            {
                "bias": 1,
                "declared": amount in declared_amounts,
                "no sign": not price.sign,
                "named a price": is_named(price.box, "price"),
                "called a price": bool(phrases("price").search(label.lower())),
                "repeats": log1p(counts[amount] - 1),
                "others alike": log1p(len(alike) - 1),
                "lines from the headline": log1p(abs(price.line - offer.top)),
                "headings between": log1p(sum(each.place.kind == "heading" for each in between)),
                "other prices before": log1p(len(earlier - {amount})),
                "lines in the shared block": log1p(shared.end - shared.start),
                "near a button": any(-3 <= each - price.line <= 12 for each in buttons),
                "length of the line": log1p(width(line.text[:400]) / 20),
                **{f"in {hint}": bool(hints & hint_mask(hint)) for hint in _HINTS},
            }
        )
        if price.role == "price" and price.line >= offer.top:
            earlier.add(amount)
    return found


def _look(offer: Offer, price: Price) -> tuple[object, ...]:
    """What the prices of all the cards in a grid have in common."""
    block = offer.owners[price.line]
    return price.role, block.kind, block.parent and block.parent.kind


def page_features(page: Analysis) -> Features:
    """What speaks for and against a page's being about one product."""
    offer, declarations = page_offer(page), page.declarations
    declared = offer.declared
    # Any article may name a price in a sentence.
    apart = [each for each in offer.candidates if not _is_told(offer.lines[each.line].text)]
    shown = price_features(offer, apart, declared.values("price"))
    best = max(shown, key=lambda each: score("price", each), default=None)
    meanings = {notice.meaning for notice in offer.notices}
    page_type = "".join(declarations.first_metas("og:type")).lower()
    headline = page.lines[offer.top].pieces[:3] if page.lines else []
    return {
        "bias": 1,
        "declares its product": declared.is_named,
        "declares a price": bool(declared.values("price")),
        "declares a number": bool(declared.values("sku productID mpn")),
        "declares an article": bool(declarations.articles),
        "type is product": page_type in ("product", "product.item", "og:product"),
        "odds of a price": max(-3, min(score("price", best), 3)) if best else -3,
        "others like that price": best["others alike"] if best else 0,
        "prices": log1p(len(offer.amounts)),
        "headline is named a product's": any(is_named(piece.box, "goods") for piece in headline),
        "labels a brand or number": any(
            any(offer.labelled(meaning, NEAR)) for meaning in ("brand", "article_number")
        ),
        "says buy": "buy" in meanings,
        "says stock": bool(meanings - {"buy"}),
    }


def _is_told(text: str) -> bool:
    return is_sentence(text) and width(text[:400]) > 40
