"""`page.next_url()`: the link to the next page of a list or a thread.

A link needs a sign that it leads onwards, such as "Next" or an arrow, and one that it stays in
this list, such as a page number in its URL. The link to a next article has only the first.

This reads the parser's tree, since a pager is often hidden for a script, or dropped by a rule.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import cast
from urllib.parse import unquote

from turbohtml import Element, Node, Text

from scrapy_biu.analysis.shared import Analysis, once_per_page
from scrapy_biu.analysis.vocabulary import phrases
from scrapy_biu.markup.class_names import MAX_NAME, hint_mask, markup_hints
from scrapy_biu.markup.nodes import ancestors
from scrapy_biu.markup.urls import resolve

# What each sign that a link leads onwards counts for. An arrow may also lead to the last page.
_ONWARDS = {"next page": 3, "next": 2, "rel": 2, "after current": 2, "one higher": 2}
_ONWARDS |= {"arrow": 1, "class": 1}

_LONGEST_URL, _LONGEST_LABEL = 2000, 100
_LINKS_AT_AN_END = 2500  # A pager is above or below its list, however long that is.
_NEAR = 4  # so many nodes are read beside, above or inside a link

_ARROW = re.compile(r"[>›»→⟩〉＞▶►▸❯⇒➔➜]{1,2}")
_NO_LETTERS = re.compile(r"[\s\d!-@\[-`{-~«»‹›←-⇿▶►▸❯➔➜…＞〉【】]+")
_NUMBER = re.compile(r"\W*(?:[^\W\d]+\W*)??(\d{1,6})\W*[页頁]?")  # "2", "[2]" or "Page 2"
_PAGE_IN_URL = re.compile(
    r"""(?<![a-z]) (?<!per[_-])
    (?: (?:cur|current)? page (?:[_-]?(?:d|n|no|nr|num|number|index|n_\d))?
      | pg | pn | pagina | seite | strona | sayfa | sida | trang
      | start (?:at|index)? | offset | skip
      | p (?=[=/_-]?\d\d?(?!\d))  # a longer number after it is a post's
    ) [=/_-]? (\d{1,6}) (?![a-z\d]|-[a-z])""",
    re.VERBOSE,
)
_ENDING = re.compile(r"(?:/(?:index|default))?(?:\.[a-z]{3,5})?/?$")
_NUMBERED_ENDING = re.compile(r"[/_-](?:index|list|default)?[_-]?(\d{1,3})(?:\.[a-z]{3,5})?/?")
_NAMES_AN_ARTICLE = re.compile(r"(?!max|since|last|after)(?:\w*id|p|post|article|slug|title)=")
_DIGITS = re.compile(r"\d+")
_MAY_STAY = re.compile(r"[\d?]")


@once_per_page
def next_url(page: Analysis) -> str | None:
    """The URL that has the most signs of being the next page."""
    base = page.base_url or page.url or ""
    here = _address(page.url or base)
    signs: dict[str, set[str]] = defaultdict(set)
    links = cast("Element", page.reading.root.element).select("a[href], link[rel~=next i]")
    del links[_LINKS_AT_AN_END:-_LINKS_AT_AN_END]
    for link in links:
        href, text = (link.attr("href") or "").strip(), _text(link)
        # Most links cannot be to another page of this list, which spares a closer look at them.
        may_stay = _MAY_STAY.search(href) or _NUMBER.fullmatch(text)
        is_usable = may_stay and 0 < len(href) <= _LONGEST_URL and href[0] != "#"
        if is_usable and (found := set(_signs(link, text))):
            url = (resolve(base, href) or "").partition("#")[0]
            if not _is_named(link, "disabled") and _is_other_page(_address(url), here):
                signs[url] |= found
    scores = {url: _score(found, _address(url), here) for url, found in signs.items()}
    return max(filter(scores.get, scores), key=scores.__getitem__, default=None)


def _signs(link: Element, text: str) -> Iterator[str]:
    """What a link's labels, names and neighbours say about it."""
    parts = [link, *islice(link.iter_elements(), _NEAR)]
    labels = [text, *(part.attr(name) for part in parts for name in ("aria-label", "title", "alt"))]
    for label in {label[:_LONGEST_LABEL].lower() for label in labels if label}:
        if phrases("next_page").search(label):
            yield "next page"
        if phrases("next").fullmatch(_NO_LETTERS.sub(" ", label).strip()):
            yield "next"
    if "next" in (link.attr("rel") or "").lower().split():
        yield "rel"
    if _ARROW.fullmatch(text.replace(" ", "")):
        yield "arrow"
    if number := _NUMBER.fullmatch(text):
        yield "numbered"
        yield f"number {int(number[1])}"
        if _current_number(link) == int(number[1]) - 1:
            yield "after current"
        if _is_named(link, "pager", _NEAR):
            yield "in a pager"
    elif _is_named(link, "next"):
        yield "class"


def _score(signs: set[str], there: str, here: str) -> int:
    """How surely a URL with these signs is the next page. Zero, if it is not."""
    number, current = _page_number(there, here), _page_number(here, here)
    is_same_list = _without_page(there) == _without_page(here)
    if number == (current or 1) + 1 and f"number {number}" in signs and is_same_list:
        signs = signs | {"one higher"}
    # A blog's "Newer posts" has the class "next". But some lists do count down.
    may_count_down = number not in (0, current) and signs & {"next page", "next"}
    if number is not None and number <= (current or 0) and not may_count_down:
        return 0
    score = sum(_ONWARDS.get(sign, 0) for sign in signs)
    stays = number is not None or _stays_in_list(signs, there, here)
    # A thread's page may also have the pager of its forum.
    return score + is_same_list if score and stays else 0


def _stays_in_list(signs: set[str], there: str, here: str) -> bool:
    """Whether a URL is another page of this list, although it names no page number."""
    # A day in a calendar is also numbered, and comes after the current one.
    if "numbered" in signs and signs & {*_ONWARDS, "in a pager"} - {"after current"}:
        return True
    is_twin = _DIGITS.sub("", there) == _DIGITS.sub("", here)
    if is_twin and signs & {"next page", "after current"}:
        return True
    path, _, query = there.partition("?")
    if path == here.partition("?")[0]:
        changed = set(query.split("&")).difference(re.split("[?&]", here))
        is_alike = not any(map(_NAMES_AN_ARTICLE.match, changed))
    else:
        is_alike = is_twin and len(_DIGITS.findall(f"0 {here}")[-1]) <= 2  # as "/news/2/" is
    return is_alike and bool(signs & {"next page", "next", "rel"})


def _address(url: str) -> str:
    """A URL without what does not tell pages apart: its scheme, "www", case and escapes."""
    url = unquote(url[:_LONGEST_URL].partition("#")[0]).lower()
    return re.sub(r"^https?://(?:www\.)?", "//", url).rstrip("/?&")


def _is_other_page(there: str, here: str) -> bool:
    """Whether an address is on this site, and not this page's. Nothing is known without a URL."""
    is_on_site = re.split("[/?]", there)[:3] == re.split("[/?]", here)[:3]
    return there not in ("", here) and (is_on_site or not here)


def _page_number(address: str, here: str) -> int | None:
    """The number in "?page=2" or "/p2", or in a "news_2.html" that continues "news.html"."""
    if numbers := _PAGE_IN_URL.findall(address):
        return int(numbers[-1])
    stem = _ENDING.sub("", here) if here.count("/") > 2 else here
    added = _NUMBERED_ENDING.fullmatch(address, len(stem)) if address.startswith(stem) else None
    return int(added[1]) if added else None


def _without_page(address: str) -> str:
    return re.sub(r"[/?&_-]+", "", _PAGE_IN_URL.sub("", address))


def _current_number(link: Element) -> int | None:
    """The number right before a link, if it is no link itself or is marked as the current one."""
    earlier = (
        node for box in (link, *ancestors(link, 2)) for node in islice(box.previous_siblings, _NEAR)
    )
    for node in earlier:
        if text := _text(node).strip(" |,·-[]()"):
            number = _NUMBER.fullmatch(text)
            if number and isinstance(node, Element):
                parts = [node, *islice(node.iter_elements(), _NEAR)]
                is_link = any((part.attr("href") or "#")[0] != "#" for part in parts)
                if is_link and not any(_is_named(part, "current", 1) for part in parts):
                    return None
            return int(number[1]) if number else None
    return None


def _text(node: Node) -> str:
    nodes = [node, *islice(node.descendants, 3 * _NEAR)]
    texts = [each.data.strip()[:_LONGEST_LABEL] for each in nodes if type(each) is Text]
    return " ".join(" ".join(texts).split())


def _is_named(element: Element, hint: str, levels: int = 2) -> bool:
    """Whether an element, or one near above it, has a hint in its names, or that ARIA state."""
    for each in (element, *ancestors(element, levels - 1)):
        names = f"{each.attr('class') or ''} {each.attr('id') or ''}"[:MAX_NAME]
        has_state = each.attr(f"aria-{hint}") in ("true", "page")
        if has_state or markup_hints("", names) & hint_mask(hint):
            return True
    return False
