"""What a page declares about itself. No other module above `reading` asks the parser's tree."""

from typing import NamedTuple, cast

from turbohtml import Element

from scrapy_biu.model import Reading

_MAX_LENGTH = 300


class Metadata(NamedTuple):
    title: str
    description: str  # often the first words of the main text
    type: str
    is_dated: bool


def read_metadata(reading: Reading) -> Metadata:
    """The title, and the few `meta` elements that the label uses."""
    root = cast("Element", reading.root.element)
    said = {
        (meta.attr("name") or meta.attr("property") or "").lower(): meta.attr("content") or ""
        # A stray tag in the head sends the rest of the head to the body.
        for meta in root.select(":is(head, body) > meta")
    }
    description = said.get("og:description") or said.get("description", "")
    return Metadata(
        reading.title.text[:_MAX_LENGTH] if reading.title else "",
        " ".join(description[:_MAX_LENGTH].split()),
        said.get("og:type", "").lower(),
        "article:published_time" in said,
    )
