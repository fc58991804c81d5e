"""Fit the two models of `scrapy_biu.analysis.product.scoring`, and write their weights.

A page's label is its type in WCXB. A price's label costs nothing: a product page that declares its
price marks the one that it shows. Zyte's benchmark adds pages that declare none, or a wrong one.
"""

import argparse
import hashlib
import json
import lzma
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from scrapy_biu import parse
from scrapy_biu.analysis.product import scoring
from scrapy_biu.analysis.product.offer import page_offer
from scrapy_biu.analysis.product.scoring import Features, page_features, price_features
from scrapy_biu.analysis.shared import Analysis
from training import corpora

PENALTY = 0.5  # on the square of each weight
DECLARED = ("declares", "type")  # how the names of such features start
STEPS = 3000


class Choice(NamedTuple):
    """Some candidates, and which are right. If none is, the model should choose none."""

    candidates: list[Features]
    right: list[bool]
    weight: float = 1


class Example(NamedTuple):
    page: Analysis
    is_product: bool
    prices: set[Decimal] | None  # the right ones, if they are known


def is_held_out(url: str) -> bool:
    """Whether a page is on the third of the hosts that are kept for measuring."""
    host = (urlsplit(url).hostname or "").removeprefix("www.")
    return int(hashlib.sha256(host.encode()).hexdigest(), 16) % 3 == 0


def shops(path: Path) -> Iterator[dict]:
    """The pages of Zyte's benchmark, from JSON Lines with `url`, `html` and the `right` values."""
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as file:
        yield from (page for page in map(json.loads, file) if page["set"] == "products")


def examples(folder: Path, shops_file: Path, hold_out: bool) -> Iterator[Example]:
    for sample in corpora.samples(folder):
        if sample.corpus.startswith(("WCXB", "magic")) and not (
            hold_out and is_held_out(sample.url)
        ):
            page = parse(sample.html, sample.url or None)._analysis
            is_product = sample.page_type == "product"
            declared = set(map(Decimal, page_offer(page).declared.values("price")))
            yield Example(page, is_product, _shown(page, declared) if is_product else None)
    for shop in shops(shops_file):
        if not (hold_out and is_held_out(shop["url"])):
            page = parse(shop["html"], shop["url"])._analysis
            right = set(map(Decimal, shop["right"]["price"]))
            yield Example(page, True, _shown(page, right) if right else set())


def _shown(page: Analysis, amounts: set[Decimal]) -> set[Decimal] | None:
    return amounts & {Decimal(price.amount) for price in page_offer(page).candidates} or None


def price_choices(example: Example) -> Iterator[Choice]:
    """The page as it is, as if it declared nothing, and as if a script filled in its price."""
    offer, right = page_offer(example.page), example.prices
    if right is None:
        return
    found = [price for price in offer.candidates if Decimal(price.amount) in right]
    gone = {each for price in found for each in offer.beside(price)}
    others = [price for price in offer.candidates if price not in gone]
    for prices, declared, weight in (
        (offer.candidates, offer.declared.values("price"), 1),
        (offer.candidates, [], 1),
        (others, [], 0.25),
    ):
        if prices:
            labels = [Decimal(price.amount) in right for price in prices]
            yield Choice(price_features(offer, prices, declared), labels, weight)


def page_choices(example: Example) -> Iterator[Choice]:
    """The page as it is, and a product's also as if it showed nothing or declared nothing."""
    page, declared = example.page, page_offer(example.page).declared
    features = page_features(page)
    yield Choice([features], [example.is_product])
    if example.is_product and features["declares its product"] and features["declares a price"]:
        unshown = {name: value * name.startswith(DECLARED) for name, value in features.items()}
        yield Choice([unshown | {"bias": 1, "odds of a price": -3}], [True], 0.5)
    if example.is_product and example.prices:
        declared.offers, declared.is_named = [], False
        yield Choice([page_features(page) | {"type is product": 0}], [True], 0.5)


def fit(choices: list[Choice]) -> Features:
    """The weights of a softmax over the candidates and "none", whose score is zero."""
    names = list(choices[0].candidates[0])
    rows = np.array([[*each.values()] for choice in choices for each in choice.candidates], float)
    right = np.array([each for choice in choices for each in choice.right])
    group = np.repeat(np.arange(len(choices)), [len(choice.right) for choice in choices])
    share = np.array([choice.weight for choice in choices])[group]
    weights, squares = np.zeros(len(names)), np.full(len(names), 1e-8)
    penalty = np.array([0.01 if name == "bias" else PENALTY for name in names])
    for _ in range(STEPS):  # of Adagrad
        odds = np.exp(rows @ weights)
        chosen = odds / (1 + np.bincount(group, odds))[group]
        wanted = odds * right / (np.bincount(group, odds * right)[group] + 1e-300)
        gradient = rows.T @ (share * (chosen - wanted)) + penalty * weights
        squares += gradient**2
        weights -= 0.7 * gradient / np.sqrt(squares)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def train(found: list[Example]) -> None:
    """The model of pages reads that of prices, so that one is fitted first."""
    models = scoring.MODELS
    models["price"] = fit([choice for each in found for choice in price_choices(each)])
    models["page"] = fit([choice for each in found for choice in page_choices(each)])
    scoring.WEIGHTS.write_text(json.dumps(models, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds wcxb/ and magic-html/")
    parser.add_argument("shops", type=Path, help="the pages of Zyte's benchmark, as .jsonl.xz")
    parser.add_argument("--hold-out", action="store_true", help="leave out a third of the hosts")
    arguments = parser.parse_args()
    train(list(examples(arguments.folder, arguments.shops, arguments.hold_out)))


if __name__ == "__main__":
    main()
