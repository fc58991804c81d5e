"""The image, price, date and author of each record."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from scrapy_biu.analysis.dates import find_dates, read_date
from scrapy_biu.analysis.entries.cards import Card, Part, Slot
from scrapy_biu.analysis.entries.titles import Title
from scrapy_biu.analysis.metadata.authors import credited_names
from scrapy_biu.analysis.metadata.credits import Credit
from scrapy_biu.analysis.phrases import is_prose
from scrapy_biu.analysis.prices import Price, find_prices, has_price, price_and_regular
from scrapy_biu.model import ancestry
from scrapy_biu.units.span_details import image_source

_LARGEST_ICON = 32  # pixels
_LONGEST_CARD = 100  # lines
_BACKGROUND = re.compile(r"""background[\w-]*:[^;(]{0,50}url\(\s*["']?([^"')]+)""")
_DATE_ATTRIBUTES = ("datetime", "data-time", "data-timestamp", "title")
_NUMERIC_DATE = re.compile(r"\b\d\d?[-/]\d\d?[-/]\d{4}")
_ORDERS = {
    "en-GB": re.compile(r"\b(?:1[3-9]|[23]\d)[-/]\d\d?[-/]\d{4}"),
    "en-US": re.compile(r"\b\d\d?[-/](?:1[3-9]|[23]\d)[-/]\d{4}"),
}
# A calendar leaf shows the year and the month apart from the day, or the year apart from both.
_LEAF = re.compile(r"(\d\d?) (\d{4}[-/.]\d\d?)$|(\d\d?[-/.]\d\d?) (\d{4})$")


def images(cards: list[Card]) -> list[str | None]:
    """Each card's first image. One that most cards have is a placeholder or an icon."""
    found = [dict.fromkeys(filter(None, map(card.url, _images(card)))) for card in cards]
    counts = Counter(url for urls in found for url in urls)
    most = max(1, len(cards) / 2)
    return [next((url for url in urls if counts[url] <= most), None) for urls in found]


def _images(card: Card) -> Iterator[str | None]:
    """The sources of its `img` elements, then those that only a `picture` or a style has."""
    for box in card.boxes:
        if box.tag == "img" and not 1 < box.integer("width", 0) <= _LARGEST_ICON:
            yield image_source(box)
    for box in card.boxes:
        if box.tag == "source" and box.parent and box.parent.tag == "picture":
            yield image_source(box)
        elif match := _BACKGROUND.search(box.element.attr("style") or "", 0, 2000):
            yield match[1]


def prices(cards: list[Card], titles: list[Title]) -> list[tuple[Price | None, Price | None]]:
    """Each card's price and regular price. If few have one, they only tell of money."""
    found = [price_and_regular(_amounts(*each)) for each in zip(cards, titles, strict=True)]
    are_priced = sum(price is not None for price, _ in found) >= len(cards) / 4
    return found if are_priced else [(None, None)] * len(cards)


def _amounts(card: Card, title: Title) -> list[Price]:
    """The amounts outside its prose and its title, as in "Gifts under $50"."""
    _, start, end = card.run
    lines = {part.line for part in card.parts if not is_prose(card.page.lines[part.line].text)}
    found = find_prices(card.page.lines, start, min(end, start + _LONGEST_CARD))
    named = title.part.box if title.part and has_price(title.part.text) else None
    found = [each for each in found if each.line in lines and each.box is not named]
    # Above the title there may be a badge, such as "Free over $50".
    below = [each for each in found if title.part and each.line >= title.part.line]
    return below if any(each.role == "price" for each in below) else found


def dates(cards: list[Card], titles: list[Title]) -> list[str | None]:
    """Each card's date, from the place in the template that best keeps the cards in order.

    A post also shows when its author joined, but a list is sorted by its own dates.
    """
    slots: dict[Slot, dict[int, str]] = defaultdict(dict)
    # One date such as 25/03/2024 shows how to read the others, whatever language is declared.
    texts = "\n".join(part.text[:100] for card in cards for part in card.parts)
    ordered_as = next((tag for tag, form in _ORDERS.items() if form.search(texts)), None)
    for number, (card, title) in enumerate(zip(cards, titles, strict=True)):
        seen: Counter[Slot] = Counter()
        for slot, date in _dates(card, title.part, ordered_as):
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


def _dates(card: Card, title: Part | None, ordered_as: str | None) -> Iterator[tuple[Slot, str]]:
    """The dates in its attributes and its short lines, each with its place in the template."""
    lines, language = card.page.lines, card.page.declarations.language
    for box in card.boxes:
        for name in _DATE_ATTRIBUTES:
            value = box.element.attr(name) or ""
            is_title = name == "title" and (len(value) > 40 or (title and title.text[:8] in value))
            if value and not is_title and (date := read_date(value, language)):
                yield (box.tag, name), date
    shown = [part for part in card.parts if part.text == lines[part.line].text]
    for part in shown:
        text = part.text.replace(title.text, "|") if title else part.text
        if not is_prose(text) and lines[part.line].place.kind != "quote":
            is_numeric = ordered_as and _NUMERIC_DATE.search(text)
            found = find_dates(text, ordered_as if is_numeric else language)
            yield from ((part.slot[:2], each.iso) for each in found)
    fragments = [part.text for part in card.parts if len(part.text) <= 10]
    for count in (2, 3):
        for start in range(len(fragments) - count + 1):
            text = _LEAF.sub(r"\2\4-\1\3", " ".join(fragments[start : start + count]))
            text = re.sub(r"^([\d/.-]+) (?=[\d/.-]+$)", r"\1-", text)
            for each in find_dates(text, language):
                if each.end - each.start == len(text):
                    yield ("leaf",), each.iso


def author(card: Card, title: Title) -> str | None:
    """The first name that a label, a class or a link to a profile marks as the author's."""
    lines, around = card.page.lines, set(ancestry(card.run.block.box))
    for number in dict.fromkeys(part.line for part in card.parts):
        line = lines[number]
        if line.text != title.text and not is_prose(line.text) and line.place.kind != "quote":
            before = lines[number - 1].text[:100] if number > card.run.start else ""
            if names := credited_names(Credit(line, before, 1, around)):
                return ", ".join(names)
    return None
