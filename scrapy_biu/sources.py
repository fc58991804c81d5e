"""From whatever `parse` is given to a tree to read."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from parsel import Selector
from scrapy.http import HtmlResponse, Response, TextResponse
from w3lib.encoding import html_to_unicode

from scrapy_biu.core import limits, sniff
from scrapy_biu.core.links import base_url
from scrapy_biu.core.repair import Element, parse_html
from scrapy_biu.core.rules import DEFAULT_RULES, Rules

Source = str | bytes | Response | Selector

_STYLED_RULES = Rules(stylesheets=True)

# The trees that the middleware built, for as long as their responses live.
repaired_trees: WeakKeyDictionary[Response, Element] = WeakKeyDictionary()


@dataclass(frozen=True)
class Document:
    page: Element
    url: str | None
    base_url: str
    only: Element | None = None


def load(
    source: Source, url: str | None, max_size: int, only_for: Rules | None, labelled: bool
) -> Document:
    """With `only_for`, the tree may lack whatever those rules, and any label, do not need."""
    if isinstance(source, Selector):
        return _load_selector(source, url)
    if isinstance(source, Response):
        url = url or source.url
        page = repaired_trees.get(source)
        if page is None:
            check_size(source.body, max_size)
            text = source.text if isinstance(source, TextResponse) else _decode(source.body)
            page = _repair(text, is_xhtml(source, text), only_for, labelled)
    elif isinstance(source, (str, bytes)):
        check_size(source, max_size)
        text = source if isinstance(source, str) else _decode(source)
        page = _repair(text, sniff.is_xhtml(text), only_for, labelled)
    else:
        kind = type(source).__name__
        raise TypeError(f"parse() takes a str, bytes, a response or one Selector, not {kind}")
    return Document(page, url, base_url(page, url))


def check_size(source: str | bytes, max_size: int) -> None:
    limits.check(len(source), max_size, "bytes (BIU_MAX_SIZE)", "too_large")


def why_no_page(response: Response, max_size: int) -> str | None:
    """Why a response was never meant to be read as a page, if it was not."""
    if response in repaired_trees:
        return None
    if not isinstance(response, TextResponse):
        return "not_html"
    if not response.body and response.status != 200:
        return "no_body"
    if isinstance(response, HtmlResponse):
        check_size(response.body, max_size)  # before decoding it
        return "not_html" if sniff.is_data(response.text) else None
    return (
        None
        if media_type(response).endswith("xml") and sniff.is_html(response.text)
        else "not_html"
    )


def media_type(response: Response) -> str:
    header = response.headers.get("Content-Type") or b""
    return header.decode("latin-1").partition(";")[0].strip().lower()


def is_xhtml(response: Response, text: str) -> bool:
    served_as = media_type(response)
    return served_as.endswith("xml") if served_as else sniff.is_xhtml(text)


def _decode(body: bytes) -> str:
    return html_to_unicode(None, body)[1]


def _repair(text: str, xhtml: bool, only_for: Rules | None, labelled: bool) -> Element:
    styled = only_for == _STYLED_RULES
    lean = styled or only_for == DEFAULT_RULES
    return parse_html(text, xhtml=xhtml, lean=lean, styled=styled, labelled=labelled)


def _load_selector(selector: Selector, url: str | None) -> Document:
    element = selector.root
    if not isinstance(element, Element) or not isinstance(element.tag, str):
        raise TypeError("parse() needs a Selector of an element, not of a text or an attribute")
    tree = element.getroottree()
    page = tree.getroot()
    known_url = tree.docinfo.URL if tree.docinfo.URL != "<string>" else None
    if selector.type != "html" or page.tag != "html":
        page = parse_html(selector.get(), xhtml=True)
        element = page
    base = base_url(page, url or known_url)
    # Scrapy's trees know the URL that <base> leads to, and a relative one must not count twice.
    if known_url and not url and base_url(page, base) != base:
        base = known_url
    return Document(page, url or known_url, base, element)
