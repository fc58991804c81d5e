"""Reading schema.org's JSON-LD: its objects by type, and their properties as text."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any

from scrapy_biu.markup.urls import resolve

Thing = dict[str, Any]

_MAX_CHARACTERS = 5_000_000  # of all scripts together
_MAX_THINGS = 2000
_MAX_VALUES = 100  # of one property
_MAX_OFFERS = 100
_MAX_TEXT_LENGTH = 4000
_INNER = {"image": "url", "availability": "@id"}  # what stands for an object, if not its name

# Other properties lead to comments, reviews and related articles, which are not the page.
_LEADS_TO_THE_PAGE = ("@graph", "mainEntity", "mainEntityOfPage")
_WRAPPING = re.compile(r"\A(?:\s|<!--|//|/\*|\*/|<!\[CDATA\[)*+")


class Graph:
    """The objects of all of a page's scripts."""

    def __init__(self, scripts: Iterable[str], base_url: str) -> None:
        self._things = [(thing, _type_names(thing)) for thing in _top_things(_decode(scripts))]
        self._base_url = base_url

    def of_type(self, pattern: re.Pattern[str]) -> list[Thing]:
        """The objects that have a type whose name matches."""
        return [thing for thing, types in self._things if any(map(pattern.search, types))]

    def texts(self, things: list[Thing], key: str, inner: str = "name") -> list[str]:
        """A property's values, from the first object that has any.

        A value that is an object, or refers to one, is given by its `inner` property.
        """
        for thing in things[:_MAX_VALUES]:
            texts = [self._text(value, inner) for value in _values(thing.get(key))]
            if any(texts):
                return list(filter(None, texts))
        return []

    def offers(self, products: list[Thing], keys: list[str]) -> list[list[dict[str, str]]]:
        """For each product, some properties of each offer of it or of its variants.

        What an offer does not say, it takes from its variant, and that from its product.
        """
        found = []
        for product in products[:_MAX_OFFERS]:
            own = self._properties(product, keys)
            named = {"name": own["name"]} if "name" in own else {}
            offers = (
                own | self._properties(variant, keys) | self._properties(offer, keys) | named
                for variant in [product, *_things(product, "hasVariant")]
                for outer in _things(variant, "offers")
                for offer in [outer, *_things(outer, "offers")]
            )
            found.append([*islice(offers, _MAX_OFFERS // len(products) + 1)] or [own])
        return found

    def _properties(self, thing: Thing, keys: list[str]) -> dict[str, str]:
        """The first value of each, numbers too. A list price is not what a buyer pays."""
        prices = [each for each in _things(thing, "priceSpecification") if "priceType" not in each]
        thing = {**prices[0], **thing} if prices else thing
        found = {}
        for key in filter(thing.get, keys):
            for value in _values(thing[key])[:1]:
                plain = str(value) if type(value) in (int, float) else value
                found[key] = self._text(plain, _INNER.get(key, "name"))
        return {key: text for key, text in found.items() if text}

    def _text(self, value: object, inner: str) -> str:
        if isinstance(value, str):
            value = self._by_id.get(self._absolute(value), value)
        if isinstance(value, dict):
            if inner not in value and isinstance(value.get("@id"), str):
                value = self._by_id.get(self._absolute(value["@id"]), value)
            value = value.get(inner)
        if isinstance(value, list) and inner == "name":
            value = ", ".join(name[:100] for name in _values(value) if isinstance(name, str))
        return value.strip() if isinstance(value, str) and len(value) <= _MAX_TEXT_LENGTH else ""

    @cached_property
    def _by_id(self) -> dict[str, Thing]:
        """The fullest object with each id."""
        found: dict[str, Thing] = {}
        for thing, _ in self._things:
            for each in (thing, *_values(thing.get("author")), *_values(thing.get("publisher"))):
                if isinstance(each, dict) and isinstance(each.get("@id"), str):
                    key = self._absolute(each["@id"])
                    found[key] = max(found.get(key, {}), each, key=len)
        return found

    def _absolute(self, reference: str) -> str:
        is_relative = reference.startswith(("#", "/")) and len(self._base_url) < _MAX_TEXT_LENGTH
        return (is_relative and resolve(self._base_url, reference)) or reference


def _plain(thing: Thing) -> object:
    """An object in the one spelling that `Graph` reads, of the several that JSON-LD has."""
    for key in ("@value", "@list", "@set"):
        if key in thing:
            return thing[key]
    if "familyName" in thing and not thing.get("name"):
        parts = (thing.get("givenName"), thing["familyName"])
        thing["name"] = " ".join(part for part in parts if isinstance(part, str))
    if "contentUrl" in thing and not thing.get("url"):
        thing["url"] = thing["contentUrl"]
    return thing


def _decode(scripts: Iterable[str]) -> list[object]:
    """Raw newlines and tabs in strings are let through. A script that is worse is passed over."""
    decoder = json.JSONDecoder(object_hook=_plain, strict=False)
    documents, room = [], _MAX_CHARACTERS
    for script in scripts:
        if len(script) <= room:
            room -= len(script)
            try:
                documents.append(decoder.raw_decode(_WRAPPING.sub("", script))[0])
            except (ValueError, RecursionError):
                continue
    return documents


def _top_things(documents: list[object]) -> list[Thing]:
    """The objects that stand for themselves, breadth first."""
    queue = documents[:]
    for value in queue:
        room = max(0, _MAX_THINGS - len(queue))
        if isinstance(value, list):
            queue += value[:room]
        elif isinstance(value, dict):
            queue += [value[key] for key in _LEADS_TO_THE_PAGE if key in value][:room]
    return [value for value in queue if isinstance(value, dict)]


def _type_names(thing: Thing) -> list[str]:
    """A type may be written "Article", "schema:Article" or as a URL."""
    types = [each for each in _values(thing.get("@type"))[:5] if isinstance(each, str)]
    return [each[-60:].replace(":", "/").rpartition("/")[2] for each in types]


def _things(thing: Thing, key: str) -> list[Thing]:
    return [value for value in _values(thing.get(key)) if isinstance(value, dict)]


def _values(value: object) -> list[Any]:
    """Any property may have one value or a list of them."""
    return value[:_MAX_VALUES] if isinstance(value, list) else [value]
