"""Which text of each record is its title, and which link is its own."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from scrapy_biu.analysis.dates import find_dates, first_mention
from scrapy_biu.analysis.entries.cards import Card, Part, is_rare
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


class Wording(NamedTuple):
    """What a text says. Cards repeat many of their texts, so each is read once."""

    words: set[str]
    has_price: bool
    repeats: int  # 0 if one card has it, 1 if a few do, and 2 if it is the template's
    is_date: bool


def choose_titles(cards: list[Card]) -> None:
    """Set the `title` of each card that has one. The place that wins on most is favoured on all."""
    said = Counter(text for card in cards for text in {part.text for part in card.parts})
    wordings = {
        text: _wording(text, repeats=(count > 1) + (not is_rare(count, cards)))
        for text, count in said.items()
        if len(text) <= _LONGEST_TITLE
    }
    scores = [_scores(card, wordings) for card in cards]
    votes = Counter(max(each, key=each.__getitem__).slot for each in scores if each)
    for each in scores:
        for part in each:
            each[part] += _SAME_SLOT * votes[part.slot] / len(cards)
    best = [max(each.values(), default=0) for each in scores]
    if sum(score >= _ENOUGH for score in best) > len(cards) / 2:
        for card, each, score in zip(cards, scores, best, strict=True):
            card.title = max(each, key=each.__getitem__) if score >= _LEAST else None


def whole_title(card: Card) -> str | None:
    """The title, from an attribute if it is shortened. Chinese ones are often cut without dots."""
    if card.title is None:
        return None
    start = _ELLIPSIS.sub("", card.title.text)
    for label in _labels(card):
        rest = label[len(start) :] if label.startswith(start) else ""
        if rest and (start != card.title.text or rest[0].isalnum()):
            return label
    return card.title.text


def own_url(card: Card) -> str | None:
    """The link that a card stands for. One without a title may be an image with a link."""
    if card.title is None:
        return _image_link(card)
    return card.url(card.title.box.href) or _main_link(card)


def _wording(text: str, repeats: int) -> Wording:
    said = set(words(text))
    count = sum(not word[0].isdigit() for word in said)
    is_date = not count or (count <= _WORDS_OF_A_DATE and first_mention(text) is not None)
    return Wording(said, has_price(text), repeats, is_date)


def _scores(card: Card, wordings: dict[str, Wording]) -> dict[Part, float]:
    """How much each part looks like a title."""
    parts = {part: wordings[part.text] for part in card.parts if part.text in wordings}
    main = _main_link(card) or ""
    slug = main.partition("?")[0].rstrip("/").rpartition("/")[2]
    labels = [set(words(label)) for label in {slug, *_labels(card)}]
    # A card whose link has no text of its own still has a title, unlike a post.
    is_card = _image_link(card) or any(each.has_price for each in parts.values())
    has_linked_text = any(part.box.href and not each.repeats for part, each in parts.items())
    needs_no_link = bool(is_card) and not has_linked_text
    scores = {}
    for part, (said, is_priced, repeats, is_date) in parts.items():
        text, line, href = part.text, card.page.lines[part.line], part.box.href or ""
        around = islice(ancestry(part.box, [card.run.block.box]), 3)
        links = 0 if href.startswith("#") else card.links.get(card.url(href) or "", 0)
        is_person = is_profile_link(href) or has_hint(part.box, "creator")
        is_mixed = is_priced or (len(line.pieces) > 1 and bool(find_dates(text, None)))
        scores[part] = (
            _HEADING * (line.place.kind == "heading" and len(text) > len(line.text) / 3)
            + _NAMED * any(has_hint(box, "title name") for box in around)
            + _LINKED * (links > 0 or needs_no_link)
            + _MAIN_LINK * (links == card.links.get(main) or needs_no_link)
            + _LIKE_LABEL * max(agreement(said, label) for label in labels) * min(1, len(said) / 3)
            + _LENGTH * min(1, width(text) / _FULL_WIDTH)
            + len(text) / len(line.text) / 2
            + _REPEATED * repeats
            + _OTHER_FIELD * (is_person + is_date + is_mixed / 2)
            + _PROSE * (is_prose(text) + is_sentence(text) / 3) * (line.place.kind != "heading")
            + _EACH_LINE_DOWN * min(10, part.line - card.run.start)
        )
    return scores


def _main_link(card: Card) -> str | None:
    return max(card.links, key=card.links.__getitem__, default=None)


def _image_link(card: Card) -> str | None:
    return next((url for image in card.images if (url := card.url(image.href)) in card.links), None)


def _labels(card: Card) -> list[str]:
    """What the card's images and links are called in their attributes."""
    names = ("title", "alt", "aria-label")
    values = (element.attr(name) for element in card.elements for name in names)
    return [line_text(value[:_LONGEST_TITLE]) for value in islice(filter(None, values), 10)]
