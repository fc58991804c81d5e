"""What a page says about itself."""

from typing import NamedTuple

from lxml import etree

from scrapy_biu.core.lines import Reading
from scrapy_biu.core.repair import Element

_MAX_LENGTH = 300
_META = etree.XPath("*/meta")  # a stray tag in the head sends the rest of it to the body


class Metadata(NamedTuple):
    title: str
    description: str  # often the first words of the main text
    type: str
    is_dated: bool


def read_metadata(page: Element, reading: Reading) -> Metadata:
    said = {
        (meta.get("name") or meta.get("property", "")).lower(): meta.get("content", "")
        for meta in _META(page)
    }
    description = said.get("og:description") or said.get("description", "")
    return Metadata(
        reading.title.text[:_MAX_LENGTH] if reading.title else "",
        " ".join(description[:_MAX_LENGTH].split()),
        said.get("og:type", "").lower(),
        "article:published_time" in said,
    )
