"""From whatever `parse` is given to a tree to read.

Scrapy takes longer to import than all the rest, so only the functions of a response import it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from parsel import Selector
from turbohtml import Element
from w3lib.encoding import html_to_unicode

from scrapy_biu import limits
from scrapy_biu.completeness import check_whole
from scrapy_biu.markup import sniff
from scrapy_biu.markup.repair import parse_html
from scrapy_biu.markup.twins import LxmlElement, SharedTree, twin_of
from scrapy_biu.markup.urls import base_url

if TYPE_CHECKING:
    from scrapy.http import Headers, Request, Response


class Markup(NamedTuple):
    """A page that is decoded, but not yet parsed."""

    text: str
    is_xhtml: bool
    url: str | None
    scripts_ran: bool = False


@dataclass(frozen=True)
class Document:
    """A page that is ready to be read."""

    root: Element
    url: str | None
    base_url: str
    scripts_ran: bool = False
    only: Element | None = None  # the one element to read, if the source was a `Selector`
    markup: Markup | None = None  # what the middleware parsed, unless the spider changed the tree

    def __reduce__(self) -> tuple[object, ...]:
        if self.markup:  # parsing again is quicker than pickling a tree
            return as_document, (self.markup,)
        # turbohtml's pickles tidy the spaces in `class`, which an XPath may be testing.
        classes = [element.attr("class") for element in self.root.select("[class]")]
        return _unpickled, (self.root.parent, classes, self.url, self.base_url, self.scripts_ran)


def load(
    source: str | bytes | Response | Selector,
    url: str | None,
    max_size: int,
    scripts_ran: bool | None = None,
) -> Document:
    """Parse a source, unless the middleware or parsel has already. See `Rules.scripts_ran`."""
    if isinstance(source, (str, bytes)):
        check_size(source, max_size)
        text = source if isinstance(source, str) else html_to_unicode(None, source)[1]
        return as_document(Markup(text, sniff.is_xhtml(text), url, bool(scripts_ran)))
    if isinstance(source, Selector):
        return _load_selector(source, url, bool(scripts_ran))
    from scrapy.http import Response

    if not isinstance(source, Response):
        kind = type(source).__name__
        raise TypeError(f"parse() takes a str, bytes, a response or one Selector, not {kind}")
    return as_document(read_response(source, max_size, scripts_ran, url))


def read_response(
    response: Response, max_size: int, scripts_ran: bool | None = None, url: str | None = None
) -> Markup | Document:
    """The tree that the middleware built for a response, or else its markup."""
    check_whole(response)
    url, scripts_ran = url or response.url, did_scripts_run(response, response.request, scripts_ran)
    if tree := repaired_tree(response):
        root = tree.current()
        markup = None if tree.html is None else Markup(tree.html, False, url, scripts_ran)
        return Document(root, url, base_url(root, url), scripts_ran, markup=markup)
    check_size(response.body, max_size)
    text = getattr(response, "text", None) or html_to_unicode(None, response.body)[1]
    return Markup(text, is_xhtml(response, text), url, scripts_ran)


def repaired_tree(response: Response) -> SharedTree | None:
    """The tree that the middleware built for a response. The response's selector holds it."""
    from scrapy_biu.scrapy_internals import cached_selector

    return getattr(cached_selector(response), "shared_tree", None)


def did_scripts_run(response: Response, request: Request | None, told: bool | None) -> bool:
    """What the user has told us, or else whether scrapy-playwright ran the page's scripts."""
    if told is not None:
        return told
    meta = request.meta if request else {}
    # The HTTP cache keeps no flags, but the request still asks for a browser.
    is_cached = "cached" in response.flags and bool(meta.get("playwright"))
    are_on = (meta.get("playwright_context_kwargs") or {}).get("java_script_enabled") is not False
    return ("playwright" in response.flags or is_cached) and are_on


def as_document(source: Markup | Document) -> Document:
    """Parse what is still markup."""
    if isinstance(source, Document):
        return source
    root = parse_html(source.text, xhtml=source.is_xhtml, scripts_ran=source.scripts_ran)
    return Document(root, source.url, base_url(root, source.url), source.scripts_ran)


def check_size(source: str | bytes, max_size: int) -> None:
    """Raise `ParseError` for a page that is too large."""
    limits.check(len(source), max_size, "bytes (BIU_MAX_SIZE)", "too_large")


def why_no_page(response: Response, max_size: int) -> str | None:
    """The name of the stat for a response that is no HTML page, or `None` for a page."""
    from scrapy.http import TextResponse

    if repaired_tree(response):
        return None
    if not isinstance(response, TextResponse):
        return "not_html"
    if not response.body and response.status != 200:
        return "no_body"
    if is_served_as_html(response):
        check_size(response.body, max_size)  # before decoding it
        return "not_html" if sniff.is_data(response.text) else None
    served_as_xml = media_type(response.headers).endswith("xml")
    return None if served_as_xml and sniff.is_html(response.text) else "not_html"


def is_served_as_html(response: Response) -> bool:
    """Whether the class or the headers say HTML. scrapy-splash gives a plain `TextResponse`."""
    from scrapy.http import HtmlResponse

    html_types = ("text/html", "application/xhtml+xml")
    return isinstance(response, HtmlResponse) or media_type(response.headers) in html_types


def is_xhtml(response: Response, text: str) -> bool:
    """Whether a browser would parse the response as XML."""
    served_as = media_type(response.headers)
    return served_as.endswith("xml") if served_as else sniff.is_xhtml(text)


def media_type(headers: Headers) -> str:
    """The type that a response is served as, such as `text/html`, or `""`."""
    return (headers.get("Content-Type") or b"").decode("latin-1").partition(";")[0].strip().lower()


def _unpickled(tree: Any, classes: list[str], *others: Any) -> Document:
    for element, value in zip(tree.root.select("[class]"), classes, strict=True):
        element.attrs["class"] = value
    return Document(tree.root, *others)


def _load_selector(selector: Selector, url: str | None, scripts_ran: bool) -> Document:
    element = selector.root
    if not isinstance(element, LxmlElement) or not isinstance(element.tag, str):
        raise TypeError("parse() needs a Selector of an element, not of a text or an attribute")
    tree = element.getroottree()
    top = [element, *element.iterancestors()][-1]  # not the root, if the element was dropped
    if selector.type == "html" and top.tag == "html":
        root, only = twin_of(element)
    else:
        root = only = parse_html(selector.get(), xhtml=True)
    known_url = tree.docinfo.URL if tree.docinfo.URL != "<string>" else None
    base = base_url(root, url or known_url)
    # Scrapy's trees know the URL that <base> leads to, and a relative one must not count twice.
    if known_url and not url and base_url(root, base) != base:
        base = known_url
    return Document(root, url or known_url, base, scripts_ran, only)
