"""What a page declares about itself. No other part of `analysis` asks the parser's tree."""

from itertools import islice
from typing import NamedTuple, cast

from turbohtml import Element, Text

from scrapy_biu.model import Reading, SourceElement

_MAX_LENGTH = 300
_MAX_VALUE_LENGTH = 4000
_MAX_ELEMENTS = 1000  # of each sort: `meta` elements, scripts and microdata properties
_MICRODATA = ", ".join(
    f"[itemprop~={name}]"
    for name in ("author", "creator", "datePublished", "dateCreated", "dateModified")
)


class LabelMetadata(NamedTuple):
    """The little that the main-content label reads. `Page.metadata` uses `Declarations`."""

    title: str
    description: str  # often the first words of the main text
    type: str  # Open Graph's, such as "article"
    is_dated: bool


def read_metadata(reading: Reading) -> LabelMetadata:
    """The title, and the few `meta` elements that the label uses."""
    root = cast("Element", reading.root.element)
    said = {
        (meta.attr("name") or meta.attr("property") or "").lower(): meta.attr("content") or ""
        # A stray tag in the head sends the rest of the head to the body.
        for meta in root.select(":is(head, body) > meta")
    }
    description = said.get("og:description") or said.get("description", "")
    return LabelMetadata(
        reading.title.text[:_MAX_LENGTH] if reading.title else "",
        " ".join(description[:_MAX_LENGTH].split()),
        said.get("og:type", "").lower(),
        "article:published_time" in said,
    )


class Property(NamedTuple):
    """A microdata property."""

    name: str
    value: str
    item: SourceElement | None  # the element of the item that it describes
    item_type: str  # such as "NewsArticle", or "" if it has none


class Declarations(NamedTuple):
    """What a page's markup says for machines to read, not yet weighed or cleaned."""

    metas: dict[str, list[str]]  # the contents of `meta` elements, by name in lower case
    json_ld: list[str]  # the source of each script
    microdata: list[Property]  # authors and dates only
    language: str | None
    canonical: str | None


def read_declarations(reading: Reading) -> Declarations:
    """Everything that `Page.metadata` needs and no reader sees.

    turbohtml's `structured_data` does not serve here. It passes over JSON-LD that has a raw
    newline, and reads the text of every microdata property, however large or deeply nested.
    """
    root = cast("Element", reading.root.element)
    scripts = root.select('script[type*="ld+json" i]')[:_MAX_ELEMENTS]
    canonical = root.select_one("link[rel~=canonical i][href]")
    return Declarations(
        _metas(root),
        [script.text for script in scripts],
        [found for each in root.select(_MICRODATA)[:_MAX_ELEMENTS] for found in _properties(each)],
        root.attr("lang") or root.attr("xml:lang"),
        canonical.attr("href") if canonical is not None else None,
    )


def _metas(root: Element) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for meta in root.select("meta[content]")[:_MAX_ELEMENTS]:
        content = (meta.attr("content") or "").strip()
        names = {meta.attr(key) for key in ("name", "property", "http-equiv")}
        if 0 < len(content) <= _MAX_VALUE_LENGTH:
            for name in filter(None, names):
                metas.setdefault(name.strip().lower(), []).append(content)
    return metas


def _properties(element: Element) -> list[Property]:
    """One element may give several properties their value."""
    parent = element.parent
    item = parent.closest("[itemscope]") if isinstance(parent, Element) else None
    type_url = (item.attr("itemtype") or "") if item is not None else ""
    item_type = type_url[-_MAX_LENGTH:].strip(" /").rpartition("/")[2]
    value = _property_value(element)
    names = (element.attr("itemprop") or "")[:_MAX_LENGTH].split()
    return [Property(name, value, item, item_type) for name in names]


def _property_value(element: Element) -> str:
    """The start of a property's value. A person is given by name."""
    inside = islice(element.descendants, 50)
    names = (node for node in inside if type(node) is Element and node.attr("itemprop") == "name")
    element = next(names, element)
    value = element.attr("content") or element.attr("datetime")
    if value is None:
        nodes = islice(element.descendants, 50)
        value = "".join(node.data[:_MAX_LENGTH] for node in nodes if type(node) is Text)
    return value.strip()[:_MAX_LENGTH]
