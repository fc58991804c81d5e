"""The site's names, to cut them from a title and to tell a logo from the headline."""

import re
from itertools import islice

from scrapy_biu.analysis.metadata.wording import squeezed
from scrapy_biu.model import Line

_MAX_LINES = 100  # a link to the home page is looked for among the first lines
_LAST_LINES = 10  # and a copyright line among the last
_MAX_LENGTH = 80
_URL = re.compile(r"(?:https?:)?(?://(?:www\.)?([^/?#:]*+)[^/?#]*+)?(.*+)", re.I | re.S)
_HOME_PATH = re.compile(r"/(?:(?:index|default)\.\w+)?", re.I)
_COPYRIGHT = re.compile(
    r"(?:©|版权所有[:：]?)[ ©\d,–-]*+(?P<after>[^.,|©]+?)(?: ?[.,|]| all rights|$)"
    r"|^(?P<before>\w+?) ?版权所有",
    re.I,
)


class Site:
    """All the names that a site goes by: declared, in its host, its logo or its copyright line."""

    def __init__(self, declared_names: list[str], url: str | None, lines: list[Line]) -> None:
        self._host = _host_and_path(url or "")[0]
        labels = self._host.split(".")
        names = [*declared_names, self._host, *labels[-3:-1]]
        names += [line.text for line in islice(lines, _MAX_LINES) if self.is_home_link(line)]
        for line in lines[-_LAST_LINES:]:
            owner = _COPYRIGHT.search(line.text[:200])
            if owner:
                names.append(owner["after"] or owner["before"])
        self._names = {_key(name) for name in names if len(name) <= _MAX_LENGTH} - {""}

    def is_named(self, text: str) -> bool:
        """Whether the text is one of the site's names, and no more."""
        return len(text) <= _MAX_LENGTH and _key(text) in self._names

    def is_home_link(self, line: Line) -> bool:
        """Whether the whole line is a link to the home page."""
        if len(line.links) != 1:
            return False
        href, start, end = line.links[0]
        return end - start == len(line.text) and self._is_home(href)

    def _is_home(self, href: str) -> bool:
        host, path = _host_and_path(href)
        if host:
            return host == self._host and bool(_HOME_PATH.fullmatch(path or "/"))
        return bool(_HOME_PATH.fullmatch(path))


def _host_and_path(url: str) -> tuple[str, str]:
    match = _URL.fullmatch(url[:2000])
    assert match  # every part is optional
    return (match[1] or "").lower(), match[2]


def _key(name: str) -> str:
    return squeezed(name.lower().replace("&", "and").removeprefix("the ").removeprefix("www."))
