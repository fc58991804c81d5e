"""`page.entries()`: the page's records as flat rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from typing_extensions import TypedDict

from scrapy_biu.analysis.currencies import currency_of
from scrapy_biu.analysis.dates import find_dates, language_of_dates, leaf_date, read_date
from scrapy_biu.analysis.entries.cards import Card, Slot, read_cards
from scrapy_biu.analysis.entries.titles import choose_titles, own_url, whole_title
from scrapy_biu.analysis.metadata.authors import credited_names
from scrapy_biu.analysis.metadata.credits import Credit
from scrapy_biu.analysis.phrases import is_prose
from scrapy_biu.analysis.prices import Price, find_prices, has_price, price_and_regular
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.model import ancestry
from scrapy_biu.units.paths import box_paths
from scrapy_biu.units.span_details import image_source, picture_source

_LARGEST_ICON = 32  # pixels
_LONGEST_CARD = 100  # lines
_BACKGROUND = re.compile(r"""background[\w-]*:[^;(]{0,50}url\(\s*["']?([^"')]+)""")
_DATE_ATTRIBUTES = ("datetime", "data-time", "data-timestamp", "title")
_LONGEST_LEAF_PART = 10  # characters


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
    choose_titles(cards)
    columns = (_images(cards), _prices(cards), _dates(cards))
    paths = box_paths(card.run.block.box for card in cards)
    return [
        {
            "title": whole_title(card),
            "url": own_url(card),
            "image": image,
            "price": price and price.amount,
            "regular_price": regular and regular.amount,
            "currency": price and currency_of(page, price.sign),
            "date": date,
            "author": _author(card),
            "text": "\n".join(page.lines[number].text for number in card.lines),
            "xpath": path,
        }
        for card, image, (price, regular), date, path in zip(cards, *columns, paths, strict=True)
    ]


def _images(cards: list[Card]) -> list[str | None]:
    """Each card's first image. One that most cards have is a placeholder or an icon."""
    found = [dict.fromkeys(filter(None, map(card.url, _image_sources(card)))) for card in cards]
    counts = Counter(url for urls in found for url in urls)
    most = max(1, len(cards) / 2)
    return [next((url for url in urls if counts[url] <= most), None) for urls in found]


def _image_sources(card: Card) -> Iterator[str | None]:
    """The sources of its `img` elements and their `picture` elements, then of its backgrounds."""
    for image in card.images:
        if not 1 < image.integer("width", 0) <= _LARGEST_ICON:
            yield image_source(image)
            yield picture_source(image)
    for element in card.elements:
        if match := _BACKGROUND.search(element.attr("style") or "", 0, 2000):
            yield match[1]


def _prices(cards: list[Card]) -> list[tuple[Price | None, Price | None]]:
    """Each card's price and regular price. If few have one, they only tell of money."""
    found = [price_and_regular(_amounts(card)) for card in cards]
    are_priced = sum(price is not None for price, _ in found) >= len(cards) / 4
    return found if are_priced else [(None, None)] * len(cards)


def _amounts(card: Card) -> list[Price]:
    """The amounts outside its prose and its title, as in "Gifts under $50"."""
    title, start, end = card.title, card.run.start, card.run.end
    lines = {part.line for part in card.parts if not is_prose(card.page.lines[part.line].text)}
    found = find_prices(card.page.lines, start, min(end, start + _LONGEST_CARD))
    named = title.box if title and has_price(title.text) else None
    found = [each for each in found if each.line in lines and each.box is not named]
    # Above the title there may be a badge, such as "Free over $50".
    below = [each for each in found if title and each.line >= title.line]
    return below if any(each.role == "price" for each in below) else found


def _dates(cards: list[Card]) -> list[str | None]:
    """Each card's date, from the place in the template that best keeps the cards in order.

    A post also shows when its author joined, but a list is sorted by its own dates.
    """
    slots: dict[Slot, dict[int, str]] = defaultdict(dict)
    texts = "\n".join(part.text[:100] for card in cards for part in card.parts)
    language = language_of_dates(texts, cards[0].page.declarations.language) if cards else None
    for number, card in enumerate(cards):
        seen: Counter[Slot] = Counter()
        for slot, date in _card_dates(card, language):
            slots[*slot, str(seen[slot])][number] = date
            seen[slot] += 1
    ranked = sorted(slots.values(), key=_order, reverse=True)
    # Another place serves for the cards that are built otherwise, such as an opening post.
    usable = ranked[:1] + [each for each in ranked[1:20] if each.keys().isdisjoint(ranked[0])]
    return [next((each[n] for each in usable if n in each), None) for n in range(len(cards))]


def _order(dates: dict[int, str]) -> float:
    """How many cards have a date here, and how many of those dates run in one direction."""
    steps = list(pairwise(date[:10] for date in dates.values()))
    in_order = max(sum(a <= b for a, b in steps), sum(a >= b for a, b in steps))
    return len(dates) / 2 + in_order + sum("T" in date for date in dates.values()) / 2


def _card_dates(card: Card, language: str | None) -> Iterator[tuple[Slot, str]]:
    """The dates in its attributes and its short lines, each with its place in the template."""
    title = card.title
    for element in card.elements:
        for name in _DATE_ATTRIBUTES:
            value = element.attr(name) or ""
            is_title = name == "title" and (len(value) > 40 or (title and title.text[:8] in value))
            if value and not is_title and (date := read_date(value, language)):
                yield (element.tag, name), date
    for part in card.parts:
        line = card.page.lines[part.line]
        text = part.text.replace(title.text, "|") if title else part.text
        if part.text == line.text and not is_prose(text) and line.place.kind != "quote":
            yield from ((part.slot[:2], each.iso) for each in find_dates(text, language))
    short = [part.text for part in card.parts if len(part.text) <= _LONGEST_LEAF_PART]
    for count in (2, 3):
        for start in range(len(short) - count + 1):
            if date := leaf_date(short[start : start + count], language):
                yield ("leaf",), date


def _author(card: Card) -> str | None:
    """The first name that a label, a class or a link to a profile marks as the author's."""
    lines, around = card.page.lines, set(ancestry(card.run.block.box))
    for number in dict.fromkeys(part.line for part in card.parts):
        line = lines[number]
        is_title = card.title and card.title.text == line.text
        if not is_title and not is_prose(line.text) and line.place.kind != "quote":
            before = lines[number - 1].text[:100] if number > card.run.start else ""
            if names := credited_names(Credit(line, before, 1, around)):
                return ", ".join(names)
    return None
