"""Which text of each record is its title, and which link is its own."""

import re
from collections import Counter
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from scrapy_biu.analysis.dates import find_dates, first_mention
from scrapy_biu.analysis.entries.cards import Card, Part
from scrapy_biu.analysis.phrases import agreement, is_prose, is_sentence, width, words
from scrapy_biu.analysis.prices import has_price
from scrapy_biu.markup.class_names import has_hint, is_profile_link
from scrapy_biu.markup.text import line_text
from scrapy_biu.model import ancestry

# What speaks for a title, and against one. Most cards must reach `_ENOUGH`, since posts have none.
_HEADING, _NAMED, _LINKED, _MAIN_LINK, _LIKE_LABEL, _LENGTH = 2.5, 1.5, 2, 1, 3, 2.5
_REPEATED, _OTHER_FIELD, _PROSE, _EACH_LINE_DOWN = -2, -3, -3, -0.1
_SAME_SLOT, _ENOUGH, _LEAST = 2.5, 5.6, 3

_FULL_WIDTH = 40
_WORDS_OF_A_DATE = 4  # beside its numbers
_LONGEST_TITLE = 400
_ELLIPSIS = re.compile(r"\s?(?:\.{2,6}|…{1,2}|。{3})$")


class Title(NamedTuple):
    """A record's title, the link that the record stands for, and the part that shows the title."""

    text: str | None
    url: str | None
    part: Part | None = None


class Wording(NamedTuple):
    """What a text says. Cards repeat many of their texts, so each is read once."""

    words: set[str]
    has_price: bool
    score: float


def titles(cards: list[Card]) -> list[Title]:
    """The title of each card. The place that wins on most cards is favoured on all."""
    said = Counter(text for card in cards for text in {part.text for part in card.parts})
    links = [_links(card) for card in cards]
    linked = Counter(url for urls in links for url in urls)
    # What a good part of the cards have is the template's: "Add to cart", or a link to a category.
    few = max(1, len(cards) / 3)
    own = [{url: n for url, n in urls.items() if url and linked[url] <= few} for urls in links]
    repeats = {text: (count > 1) + (count > few) for text, count in said.items()}
    wordings = {text: _wording(text) for text in said if len(text) <= _LONGEST_TITLE}
    scores = [_scores(card, urls, repeats, wordings) for card, urls in zip(cards, own, strict=True)]
    votes = Counter(max(each, key=each.__getitem__).slot for each in scores if each)
    best: list[tuple[float, Part | None]] = []
    for each in scores:
        totals = ((each[part] + _SAME_SLOT * votes[part.slot] / len(cards), part) for part in each)
        best.append(max(totals, key=itemgetter(0), default=(0, None)))
    are_titled = sum(total >= _ENOUGH for total, _ in best) > len(cards) / 2
    return [
        _title(card, part if are_titled and total >= _LEAST else None, urls)
        for card, urls, (total, part) in zip(cards, own, best, strict=True)
    ]


def _wording(text: str) -> Wording:
    """A text's words, and how much it reads like a title wherever it stands."""
    said = set(words(text))
    count = sum(not word[0].isdigit() for word in said)
    is_date = not count or (count <= _WORDS_OF_A_DATE and first_mention(text) is not None)
    score = _LENGTH * min(1, width(text) / _FULL_WIDTH) + _OTHER_FIELD * is_date
    return Wording(said, has_price(text), score)


def _scores(
    card: Card, links: dict[str, int], repeats: dict[str, int], wordings: dict[str, Wording]
) -> dict[Part, float]:
    """How much each part looks like a title. `links` counts the card's own links, by URL."""
    main = max(links, key=links.__getitem__, default="")
    slug = main.partition("?")[0].rstrip("/").rpartition("/")[2]
    labels = [set(words(label)) for label in (slug, *_labels(card))]
    parts = [part for part in card.parts if part.text in wordings]
    # A card whose link has no text of its own still has a title, unlike a post.
    is_card = _image_link(card, links) or any(wordings[part.text].has_price for part in parts)
    has_linked_text = any(part.box.href and not repeats[part.text] for part in card.parts)
    needs_no_link = bool(is_card) and not has_linked_text
    scores = {}
    for part in parts:
        text, line, url = part.text, card.page.lines[part.line], card.url(part.box.href)
        said, is_priced, score = wordings[text]
        around = islice(ancestry(part.box, [card.run.block.box]), 3)
        is_linked = url in links and not (part.box.href or "").startswith("#")
        is_person = is_profile_link(part.box.href or "") or has_hint(part.box, "creator")
        is_mixed = is_priced or (len(line.pieces) > 1 and bool(find_dates(text, None)))
        scores[part] = (
            score
            + _HEADING * (line.place.kind == "heading" and len(text) > len(line.text) / 3)
            + _NAMED * any(has_hint(box, "title name") for box in around)
            + _LINKED * (is_linked or needs_no_link)
            + _MAIN_LINK * ((is_linked and links[url or ""] == links[main]) or needs_no_link)
            + _LIKE_LABEL * max(agreement(said, label) for label in labels) * min(1, len(said) / 3)
            + len(text) / len(line.text) / 2
            + _REPEATED * repeats[text]
            + _OTHER_FIELD * (is_person + is_mixed / 2)
            + _PROSE * (is_prose(text) + is_sentence(text) / 3) * (line.place.kind != "heading")
            + _EACH_LINE_DOWN * min(10, part.line - card.run.start)
        )
    return scores


def _links(card: Card) -> Counter[str | None]:
    """How many links it has to each URL, less those to an author's page."""
    # In a record without a wrapper, a link may be in none of its elements.
    hrefs = card.values("href") or [part.box.href or "" for part in card.parts]
    return Counter(card.url(href) for href in hrefs if not is_profile_link(href))


def _image_link(card: Card, links: dict[str, int]) -> str | None:
    return next((url for image in card.images if (url := card.url(image.href)) in links), None)


def _labels(card: Card) -> list[str]:
    """What the card's images and links are called in their attributes."""
    values = card.values("title", "alt", "aria-label")
    return [line_text(value[:_LONGEST_TITLE]) for value in values[:10]]


def _title(card: Card, part: Part | None, links: dict[str, int]) -> Title:
    """The title that a part shows. Without one, a card may be an image with a link."""
    if part is None:
        return Title(None, _image_link(card, links))
    url = card.url(part.box.href) or max(links, key=links.__getitem__, default=None)
    return Title(_whole(part.text, _labels(card)), url, part)


def _whole(text: str, labels: list[str]) -> str:
    """A shortened title as an attribute has it. Chinese ones are often cut without any dots."""
    start = _ELLIPSIS.sub("", text)
    for label in labels:
        rest = label[len(start) :] if label.startswith(start) else ""
        if rest and (start != text or rest[0].isalnum()):
            return label
    return text
