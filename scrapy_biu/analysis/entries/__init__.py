"""`page.entries()`: the page's records as flat rows."""

from typing_extensions import TypedDict

from scrapy_biu.analysis.currencies import currency_of
from scrapy_biu.analysis.entries.cards import read_cards
from scrapy_biu.analysis.entries.details import author, dates, images, prices
from scrapy_biu.analysis.entries.titles import titles
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.units.paths import box_paths


class Entry(TypedDict):
    """One card, notice or post. What the page does not say is `None`."""

    title: str | None
    url: str | None
    image: str | None
    price: str | None  # a decimal string, such as "1299.00"
    regular_price: str | None  # the struck or former one
    currency: str | None  # ISO 4217
    date: str | None  # ISO 8601
    author: str | None
    text: str  # all its lines
    xpath: str


def page_entries(page: Analysis) -> list[Entry]:
    """One entry for each record. A field is read for all at once, since they share a template."""
    cards = read_cards(page)
    found = titles(cards)
    columns = (images(cards), prices(cards, found), dates(cards, found))
    paths = box_paths(card.run.block.box for card in cards)
    return [
        {
            "title": title.text,
            "url": title.url,
            "image": image,
            "price": price and price.amount,
            "regular_price": regular and regular.amount,
            "currency": price and currency_of(page, price.sign),
            "date": date,
            "author": author(card, title),
            "text": "\n".join(page.lines[number].text for number in card.lines),
            "xpath": path,
        }
        for card, title, image, (price, regular), date, path in zip(
            cards, found, *columns, paths, strict=True
        )
    ]
