"""What a page declares for machines to read: JSON-LD, microdata and `meta` elements.

No other part of `analysis` asks the parser's tree. turbohtml's `structured_data` does not serve:
it passes over JSON-LD that has a raw newline, and reads every microdata property, however large.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from html import unescape
from itertools import islice
from typing import NamedTuple, cast

from turbohtml import Element, Text

from scrapy_biu.analysis.json_ld import Graph, Thing
from scrapy_biu.analysis.phrases import agreement, words
from scrapy_biu.markup.nodes import select_each
from scrapy_biu.markup.text import line_text
from scrapy_biu.markup.urls import resolve
from scrapy_biu.model import Reading, SourceElement

# The names of `meta` elements, from Open Graph, Dublin Core, Google Scholar's tags, and China's
# guidelines for government websites.
_TITLE = "og:title twitter:title citation_title articletitle dc.title"
_SITE_NAME = "og:site_name sitename application-name"
_DESCRIPTION = "og:description description twitter:description dc.description"
_IMAGE = "og:image og:image:url og:image:secure_url twitter:image twitter:image:src"
_CURRENCY = "product:price:currency og:price:currency"
_LANGUAGE = "content-language og:locale dc.language language"

# The types of schema.org.
_WEBSITE = re.compile(r"^WebSite$", re.I)
_ARTICLE = re.compile(r"(?:Article|Posting|^BlogPost|^Report|^Recipe|^HowTo)$", re.I)
_OTHER_WORK = re.compile(r"^(?:Blog|CreativeWork|\w*Episode|Dataset|Thesis|ClaimReview)$", re.I)
_REVIEW = re.compile(r"^(?:Critic)?Review$", re.I)
_PAGE = re.compile(r"Page$|^Question$", re.I)
_PRODUCT = re.compile(r"^(?:Individual)?Product|^(?:Vehicle|Car)$", re.I)
_OFFER = re.compile(r"Offer$|^PriceSpecification$|^$")
_NOT_THE_PAGE = re.compile(r"Comment|Review|Rating|Answer|ImageObject|VideoObject|Product|ListItem")
_THREAD = ("DiscussionForumPosting", "Question")

_MAX_ELEMENTS = 1000  # of each sort: `meta` elements, scripts and microdata properties
_MAX_NODES = 50  # that are read inside a microdata property
_MAX_PROPERTY, _MAX_TITLE, _MAX_CONTENT = 300, 500, 4000  # characters
_MAX_ARTICLES = 50
_MAX_OWN_ITEMS = 2  # two plugins may each describe the page, but more items are a series

_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{2,8}\b){0,3})\b", re.I)
_TAG = re.compile(r"</?(?:a|b|br|em|i|p|span|strong)\b[^<>]*+>", re.I)
_LONG_NUMBER = re.compile(r"&#(?=\d{9})")  # `unescape` raises on thousands of digits


class Property(NamedTuple):
    """A microdata property."""

    value: str
    item: SourceElement | None  # the element of the item that it describes
    item_type: str  # such as "NewsArticle", or "" if it has none


class Declarations:
    """One view of all that a page declares. Each list has the most trusted value first.

    Attributes:
        metas: The contents of the `meta` elements, by name in lower case.
        graph: The JSON-LD.
        articles, products, pages: Its objects of these types that are about this page.
    """

    def __init__(self, reading: Reading, base_url: str) -> None:
        self._root = root = cast("Element", reading.root.element)
        self._base_url = base_url
        self.metas = _metas(root)
        scripts = select_each(root, 'script[type*="ld+json" i]')[:_MAX_ELEMENTS]
        self.graph = graph = Graph((script.text for script in scripts), base_url)

        titles = self.first_metas(_TITLE)
        titles += [reading.title.text[:_MAX_TITLE]] if reading.title else []
        self.products, self.pages = graph.of_type(_PRODUCT), graph.of_type(_PAGE)
        # Beside a product, a review is a customer's.
        reviews = [] if self.products else graph.of_type(_REVIEW)
        articles = graph.of_type(_ARTICLE) + graph.of_type(_OTHER_WORK) + reviews
        self.articles = _about_this_page(graph, articles, titles)
        self._works = self.articles + self.products + self.pages
        titles = graph.texts(self.articles, "headline")[:1] + titles
        self.titles = cleaned(title for title in titles if len(title) <= _MAX_TITLE)
        self.site_names = cleaned(
            self.first_metas(_SITE_NAME)
            + graph.texts(graph.of_type(_WEBSITE), "name")
            + graph.texts(self._works, "publisher")
        )

    @cached_property
    def description(self) -> str | None:
        """The page's summary of itself, which is often the first words of its text."""
        values = self.first_metas(_DESCRIPTION) + self.graph.texts(self._works, "description")
        return next(iter(cleaned(values)), None)

    @cached_property
    def language(self) -> str | None:
        """A BCP 47 tag, such as "zh-CN"."""
        values = [self._root.attr("lang") or self._root.attr("xml:lang") or ""]
        values += self.first_metas(_LANGUAGE)
        values += self.graph.texts(self._works, "inLanguage", inner="alternateName")
        return next(filter(None, map(_language_tag, values)), None)

    @cached_property
    def canonical_url(self) -> str | None:
        """The absolute URL that the page names as its own."""
        links = select_each(self._root, "link[rel~=canonical i][href]")
        hrefs = [link.attr("href") or "" for link in links[:1]]
        return _first_web_url(hrefs + self.first_metas("og:url"), self._base_url)

    @cached_property
    def image(self) -> str | None:
        """The absolute URL of the image that stands for the page."""
        hrefs = self.first_metas(_IMAGE) + self.graph.texts(self._works, "image", inner="url")
        return self.web_url(hrefs)

    def web_url(self, hrefs: list[str]) -> str | None:
        """The first of some links that leads to the web, as an absolute URL."""
        return _first_web_url(hrefs, self._base_url or self.canonical_url or "")

    @cached_property
    def currencies(self) -> list[str]:
        """The currencies of the page's offers, as ISO 4217 codes."""
        products = self.graph.offers(self.products[:1], ["priceCurrency"])
        values = [each.get("priceCurrency", "") for offers in products for each in offers]
        values += [each.value for each in self.microdata("priceCurrency")[:1]]
        codes = (value.upper() for value in values + self.first_metas(_CURRENCY))
        return [code.replace("RMB", "CNY") for code in codes if re.fullmatch("[A-Z]{3}", code)]

    def first_metas(self, names: str) -> list[str]:
        """The first content under each of some names, which are separated by spaces."""
        return [self.metas[name][0] for name in names.split() if name in self.metas]

    def all_metas(self, names: str) -> list[str]:
        """All the contents under the first of some names that the page has."""
        return next((self.metas[name] for name in names.split() if name in self.metas), [])

    def microdata(self, *names: str) -> list[Property]:
        """The microdata properties with any of these names, in document order."""
        selector = ", ".join(f"[itemprop~={name}]" for name in names)
        return [*map(_property, self._root.select(selector)[:_MAX_ELEMENTS])]

    def microdata_offers(self, names: list[str]) -> list[list[dict[str, str]]]:
        """As `Graph.offers`. Offers that are in no product's item count as one product's."""
        if self._root.select_one("[itemprop=price], [itemtype*=Product]") is None:
            return []
        items: dict[Element | None, dict[SourceElement | None, dict[str, str]]] = {}
        selector = ", ".join(f"[itemprop~={name}]" for name in names)
        for element in self._root.select(selector)[:_MAX_ELEMENTS]:
            value, item, item_type = _property(element)
            is_product = _PRODUCT.match(item_type)
            for name in (element.attr("itemprop") or "").split()[:3]:
                if is_product or (name not in ("name", "image") and _OFFER.search(item_type)):
                    owner = element.closest("[itemtype*=Product]")
                    found = items.setdefault(owner, {owner: {}}).setdefault(item, {})
                    link = element.attr("src") or element.attr("href")
                    is_link = name in ("image", "availability") and link
                    found.setdefault(name, (link or "")[:_MAX_CONTENT] if is_link else value)
        return [
            [own | offer for offer in offers or [{}]]
            for own, *offers in (each.values() for each in items.values())
        ]

    def own_microdata(self, *names: str) -> list[str]:
        """The values of the page's own item. Of a series, only a thread's first post is that."""
        found = [
            each for each in self.microdata(*names) if not _NOT_THE_PAGE.search(each.item_type)
        ]
        alike = [each for each in found if each.item_type == found[0].item_type]
        # Properties without an item cannot be told apart but by their values.
        series = {each.value if each.item is None else each.item for each in alike}
        if len(series) > _MAX_OWN_ITEMS and found[0].item_type not in _THREAD:
            return []
        return [each.value for each in alike if each.item == found[0].item]


def cleaned(values: Iterable[str]) -> list[str]:
    """The distinct values, each as one line. Templates escape them twice, and leave tags in."""
    texts = (_TAG.sub(" ", unescape(_LONG_NUMBER.sub("&amp;#", value))) for value in values)
    return list(dict.fromkeys(filter(None, map(line_text, texts))))


def _metas(root: Element) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for meta in select_each(root, "meta[content]")[:_MAX_ELEMENTS]:
        content = (meta.attr("content") or "").strip()
        if 0 < len(content) <= _MAX_CONTENT:
            for name in {meta.attr("name"), meta.attr("property"), meta.attr("http-equiv")}:
                if name:
                    metas.setdefault(name.strip().lower(), []).append(content)
    return metas


def _item_of(element: Element) -> Element | None:
    parent = element.parent
    return parent.closest("[itemscope]") if isinstance(parent, Element) else None


def _property(element: Element) -> Property:
    item = _item_of(element)
    type_url = (item.attr("itemtype") or "") if item is not None else ""
    item_type = type_url[-_MAX_PROPERTY:].strip(" /").rpartition("/")[2]
    # A person is given by name: their own, and not that of an item inside, such as an employer.
    inside = (node for node in islice(element.descendants, _MAX_NODES) if type(node) is Element)
    names = [
        node
        for node in inside
        if node.attr("itemprop") in ("name", "givenName", "familyName")
        and _item_of(node) in (element, item)
    ]
    parts = [node for node in names if node.attr("itemprop") == "name"][:1] or names or [element]
    return Property(" ".join(map(_value, parts)), item, item_type)


def _value(element: Element) -> str:
    """The start of a microdata property's value."""
    value = element.attr("content") or element.attr("datetime") or element.attr("value")
    if value is None:
        nodes = islice(element.descendants, _MAX_NODES)
        value = "".join(node.data[:_MAX_PROPERTY] for node in nodes if type(node) is Text)
    return value.strip()[:_MAX_PROPERTY]


def _about_this_page(graph: Graph, articles: list[Thing], titles: list[str]) -> list[Thing]:
    """Of several articles, those with the page's title. A listing has none that is its own."""
    headlines = [" ".join(graph.texts([each], "headline")[:1]) for each in articles[:_MAX_ARTICLES]]
    if len(set(headlines) - {""}) < 2:
        return articles
    wanted = [set(words(title)) for title in titles]
    scores = [
        max((agreement(set(words(headline)), title) for title in wanted), default=0)
        for headline in headlines
    ]
    if max(scores) < 0.5:
        return articles if len(headlines) <= _MAX_OWN_ITEMS else []
    least = max(scores) - 0.2
    return [each for each, score in zip(articles, scores, strict=False) if score >= least]


def _language_tag(value: str) -> str | None:
    """A language in BCP 47's usual spelling: "zh_cn" becomes "zh-CN"."""
    match = _LANGUAGE_TAG.match(value.strip().replace("_", "-"))
    if not match or match[1].lower() in ("und", "zxx"):
        return None
    subtags = match[2].lower().split("-")[1:]
    cased = [
        tag.upper() if len(tag) == 2 else tag.title() if len(tag) == 4 else tag for tag in subtags
    ]
    return "-".join([match[1].lower(), *cased])


def _first_web_url(hrefs: list[str], base_url: str) -> str | None:
    """The first that is, or can be made, an absolute `http` or `https` URL."""
    urls = (resolve(base_url, href) or "" for href in hrefs if href.strip())
    return next((url for url in urls if url.lower().startswith(("http://", "https://"))), None)
