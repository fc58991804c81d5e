"""Taking a declared title apart: the headline, the names of sections, and the site's name."""

import re

from scrapy_biu.analysis.metadata.site import Site
from scrapy_biu.analysis.metadata.wording import width
from scrapy_biu.markup.text import UNSPACED

# A colon is no separator, and neither is a hyphen inside a word or between numbers.
_SEPARATOR = re.compile(
    rf" (?:[-–—·•»«>/~]++|::) | ?(?:[|｜丨]++|(?<= )_) ?"
    rf"|(?<=[{UNSPACED}”]) ?(?:_++|-++|–) ?| ?(?:_++|-++|–)(?=[{UNSPACED}])"
)
_CHINESE_SITE = re.compile(r"\w{2,9}(?:(?<!联|并)网|网站|人民政府)")


def title_parts(title: str) -> list[str]:
    """A title cut at its separators.

    >>> title_parts("3-5号烘房-通知_茶坊网")
    ['3-5号烘房', '通知', '茶坊网']
    """
    return [part for part in _SEPARATOR.split(title) if part] or [title]


def evident_site_names(titles: list[str]) -> list[str]:
    """Chinese sites seldom declare their names, but these end titles and have a form of their own.

    >>> evident_site_names(["春茶摊晾记_茶坊网", "茶坊接入互联网"])
    ['茶坊网']
    """
    ends = (title_parts(title)[-1] for title in titles)
    return [end for end in ends if _CHINESE_SITE.fullmatch(end)]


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


def main_part(title: str) -> str:
    """The part that is most likely the headline: the first, unless another is far longer."""
    first, *others = title_parts(title)
    longest = max(others, key=width, default=first)
    return longest if width(longest) > 1.5 * width(first) else first
