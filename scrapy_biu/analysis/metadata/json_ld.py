"""Reading schema.org's JSON-LD: its objects by type, and their properties as text."""

import json
import re
from collections.abc import Iterable
from typing import Any

Thing = dict[str, Any]

_MAX_CHARACTERS = 5_000_000  # of all scripts together
_MAX_THINGS = 2000
_MAX_VALUES = 100  # of one property
_MAX_TEXT_LENGTH = 4000

# Other properties lead to comments, reviews and related articles, which are not the page.
_LEADS_TO_THE_PAGE = ("@graph", "mainEntity", "mainEntityOfPage")
_WRAPPING = re.compile(r"\A(?:\s|<!--|//|/\*|\*/|<!\[CDATA\[)*+")


class Graph:
    """The objects of all of a page's scripts."""

    def __init__(self, scripts: Iterable[str]) -> None:
        self._things = _top_things(_decode(scripts))
        self._by_id: dict[str, Thing] = {}  # the fullest object with each id
        for thing in self._things:
            for each in (thing, *_values(thing.get("author")), *_values(thing.get("publisher"))):
                if isinstance(each, dict) and isinstance(each.get("@id"), str):
                    self._by_id[each["@id"]] = max(self._by_id.get(each["@id"], {}), each, key=len)

    def of_type(self, pattern: re.Pattern[str]) -> list[Thing]:
        """The objects that have a type whose name matches."""
        return [thing for thing in self._things if any(map(pattern.search, _type_names(thing)))]

    def texts(self, things: list[Thing], key: str, inner: str = "name") -> list[str]:
        """A property's values, from the first object that has any.

        A value that is an object, or refers to one, is given by its `inner` property.
        """
        for thing in things[:_MAX_VALUES]:
            texts = [self._text(value, inner) for value in _values(thing.get(key))]
            if any(texts):
                return list(filter(None, texts))
        return []

    def _text(self, value: object, inner: str) -> str:
        if isinstance(value, str):
            value = self._by_id.get(value, value)
        if isinstance(value, dict):
            reference = value.get("@id")
            if inner not in value and isinstance(reference, str):
                value = self._by_id.get(reference, value)
            value = value.get(inner) or value.get("@value")
        if isinstance(value, list) and inner == "name":
            value = ", ".join(name[:100] for name in _values(value) if isinstance(name, str))
        return value.strip() if isinstance(value, str) and len(value) <= _MAX_TEXT_LENGTH else ""


def _decode(scripts: Iterable[str]) -> list[object]:
    """Raw newlines and tabs in strings are let through. A script that is worse is passed over."""
    decoder = json.JSONDecoder(strict=False)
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


def _values(value: object) -> list[Any]:
    """Any property may have one value or a list of them."""
    return value[:_MAX_VALUES] if isinstance(value, list) else [value]
