"""Taking a declared title apart: the headline, the names of sections, and the site's name."""

import re

from scrapy_biu.analysis.metadata.site import Site
from scrapy_biu.analysis.metadata.structured import StructuredData
from scrapy_biu.analysis.metadata.wording import width
from scrapy_biu.markup.text import UNSPACED
from scrapy_biu.model import Line

# A colon is no separator, and neither is a hyphen inside a word or between numbers.
_SEPARATOR = re.compile(
    rf" (?:[-–—·•»«>/~]++|::) | ?(?:[|｜丨]++|(?<= )_) ?"
    rf"|(?<=[{UNSPACED}”]) ?(?:_++|-++|[–<>]) ?| ?(?:_++|-++|[–<>])(?=[{UNSPACED}])"
)
_CHINESE_SITE = re.compile(r"\w{2,9}(?:(?<!联|并)网|网站|人民政府)")
_WIDEST_NAME = 16  # a part that is no wider may well be the name of a site or a section
_LONGEST_LEADING_NAME = 5  # a longer start of a title is a headline, whatever it ends in


def title_parts(title: str) -> list[str]:
    """A title cut at its separators.

    >>> title_parts("3-5号烘房-通知_茶坊网")
    ['3-5号烘房', '通知', '茶坊网']
    """
    return [part for part in _SEPARATOR.split(title) if part] or [title]


def find_site(data: StructuredData, url: str | None, lines: list[Line]) -> Site:
    """The site that a page is on, with the names that it declares or that its titles give away."""
    return Site(data.site_names + _evident_site_names(data.titles), url, lines)


def _evident_site_names(titles: list[str]) -> list[str]:
    """Chinese sites seldom declare their names, but these have a form of their own.

    >>> _evident_site_names(["春茶摊晾记_茶坊网", "茶坊接入互联网"])
    ['茶坊网']
    """
    names = []
    for parts in map(title_parts, titles):
        if _CHINESE_SITE.fullmatch(parts[-1]):
            names.append(parts[-1])
        elif len(parts[0]) <= _LONGEST_LEADING_NAME and _CHINESE_SITE.fullmatch(parts[0]):
            names.append(parts[0])
    return names


def without_site(title: str, site: Site) -> str:
    """A title without the site's name at either end. It is empty if that is all it has."""
    title = title.strip(" |_")
    if site.is_named(title):
        return ""
    separators = list(_SEPARATOR.finditer(title))
    for separator in separators:
        if site.is_named(title[separator.end() :]):
            return title[: separator.start()]
    for separator in separators:
        if site.is_named(title[: separator.start()]):
            return title[separator.end() :]
    return title


def site_part(title: str, site: Site) -> str | None:
    """The end of a title that is the site's name, if one is."""
    parts = title_parts(title)
    return next((part for part in (parts[-1], parts[0]) if site.is_named(part)), None)


def declared_headline(titles: list[str]) -> str:
    """The headline of a page that does not show one.

    A title that another merely extends has lost its section and site already.
    """
    if any(other.startswith(titles[0]) for other in titles if other != titles[0]):
        return titles[0]
    return main_part(titles[0])


def main_part(title: str) -> str:
    """The part that is most likely the headline: the first, unless another is far longer."""
    first, *others = title_parts(title)
    longest = max(others, key=width, default=first)
    return longest if width(longest) > max(1.5 * width(first), _WIDEST_NAME) else first
