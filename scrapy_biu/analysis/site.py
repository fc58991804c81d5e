"""The names of a page's site, to cut them from its title and to tell a logo from the headline."""

import re
from collections.abc import Sequence
from typing import Protocol

from scrapy_biu.analysis.phrases import squeezed, width
from scrapy_biu.markup.text import UNSPACED
from scrapy_biu.model import LinkSpan

_MAX_LINES = 100  # a link to the home page is looked for among the first lines
_LAST_LINES = 10  # and a copyright line among the last
_MAX_LENGTH = 80
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#:]*+)[^/?#]*+", re.I)
_HOME = re.compile(rf"(?:{_HOST.pattern}/?|/)(?:(?:index|default)\.\w+)?", re.I)
_COPYRIGHT = re.compile(
    r"(?:©|版权所有[:：]?)[ ©\d,–-]*+(?P<after>[^.,|©]+?)(?: ?[.,|]| all rights|$)"
    r"|^(?P<before>\w+?) ?版权所有",
    re.I,
)
# A colon is no separator, and neither is a hyphen inside a word or between numbers.
_SEPARATOR = re.compile(
    rf" (?:[-–—·•»«>/~]++|::) | ?(?:[|｜丨]++|(?<= )_) ?"
    rf"|(?<=[{UNSPACED}”]) ?(?:_++|-++|[–<>]) ?| ?(?:_++|-++|[–<>])(?=[{UNSPACED}])"
)
# Chinese sites seldom declare their names, but those have a form of their own.
_CHINESE_SITE = re.compile(r"\w{2,9}(?:(?<!联|并)网|网站|人民政府)")
_WIDEST_NAME = 16  # a part that is no wider may well be the name of a site or a section
_LONGEST_LEADING_NAME = 5  # a longer start of a title is a headline, whatever it ends in


class LinkedText(Protocol):
    """A line of a page, or a stored unit."""

    text: str
    links: Sequence[LinkSpan]


class Site:
    """A site's names: those it declares, and those in its host, title, logo or copyright line."""

    def __init__(
        self, names: list[str], titles: list[str], url: str | None, lines: Sequence[LinkedText]
    ) -> None:
        self._host = host[1].lower() if (host := _HOST.match(url or "")) else ""
        names = [*names, self._host, *self._host.split(".")[-3:-1]]
        for parts in map(title_parts, titles):
            ends = [parts[-1], parts[0]] if len(parts[0]) <= _LONGEST_LEADING_NAME else parts[-1:]
            names += [*filter(_CHINESE_SITE.fullmatch, ends)][:1]
        names += [line.text for line in lines[:_MAX_LINES] if self.is_home_link(line)]
        for line in lines[-_LAST_LINES:]:
            if owner := _COPYRIGHT.search(line.text[:200]):
                names.append(owner["after"] or owner["before"])
        self._names = {_key(name) for name in names if len(name) <= _MAX_LENGTH} - {""}

    def is_named(self, text: str) -> bool:
        """Whether the text is one of the site's names, and no more."""
        return len(text) <= _MAX_LENGTH and _key(text) in self._names

    def is_home_link(self, line: LinkedText) -> bool:
        """Whether the whole line is a link to the home page."""
        if len(line.links) != 1:
            return False
        href, start, end = line.links[0]
        home = _HOME.fullmatch(href, 0, 2000) if end - start == len(line.text) else None
        return home is not None and self._host in ("", (home[1] or self._host).lower())

    def name_in(self, title: str) -> str | None:
        """The end of a title that is the site's name, if one is."""
        parts = title_parts(title)
        return next((part for part in (parts[-1], parts[0]) if self.is_named(part)), None)

    def cut_from(self, title: str) -> str:
        """A title without the site's name at either end. It is empty if that is all it has."""
        title = title.strip(" |_")
        if self.is_named(title):
            return ""
        separators = list(_SEPARATOR.finditer(title))
        for separator in separators:
            if self.is_named(title[separator.end() :]):
                return title[: separator.start()]
        for separator in separators:
            if self.is_named(title[: separator.start()]):
                return title[separator.end() :]
        return title


def title_parts(title: str) -> list[str]:
    """A title cut at its separators.

    >>> title_parts("3-5号烘房-通知_茶坊网")
    ['3-5号烘房', '通知', '茶坊网']
    """
    return [part for part in _SEPARATOR.split(title) if part] or [title]


def main_part(title: str) -> str:
    """The part that is most likely the headline: the first, unless another is far longer."""
    first, *others = title_parts(title)
    longest = max(others, key=width, default=first)
    return longest if width(longest) > max(1.5 * width(first), _WIDEST_NAME) else first


def _key(name: str) -> str:
    return squeezed(name.lower().replace("&", "and").removeprefix("the ").removeprefix("www."))
