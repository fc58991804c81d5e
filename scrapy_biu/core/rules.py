"""The DELETE set, as users configure it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from cssselect import SelectorError
from lxml import etree
from parsel import Selector
from parsel.csstranslator import HTMLTranslator

from scrapy_biu.core.repair import Element

DELETE_RULES = ("attributes", "scripts", "empty", "forms", "hidden", "styles", "links")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What to delete from a page: the seven rules, and selectors that add to or spare from them.

    `keep` beats `drop`, which beats `unwrap`, which beats the seven rules. A selector is XPath
    if it starts with `/`, `./` or `(`, and CSS otherwise.
    """

    attributes: bool = True
    scripts: bool = True
    empty: bool = True
    forms: bool = True
    hidden: bool = True
    styles: bool = True
    links: bool = True
    drop: Sequence[str] = ()
    unwrap: Sequence[str] = ()
    keep: Sequence[str] = ()
    keep_attributes: Sequence[str] = ()
    root: str | None = None
    stylesheets: bool = False

    def __post_init__(self) -> None:
        for name in (*DELETE_RULES, "stylesheets"):
            if getattr(self, name) not in (True, False):
                raise TypeError(f"{name} must be True or False, not {getattr(self, name)!r}")
        for name in ("drop", "unwrap", "keep", "keep_attributes"):
            object.__setattr__(self, name, _strings(name, getattr(self, name)))
        for name in ("drop", "unwrap", "keep"):
            for selector in getattr(self, name):
                _check_selector(name, selector)
        if self.root is not None:
            if not isinstance(self.root, str):
                raise TypeError(f"root must be one selector, not {self.root!r}")
            _check_selector("root", self.root)


def select(page: Element, selectors: Iterable[str]) -> set[Element]:
    """The elements of a page that match any of the selectors."""
    return {
        match.root
        for selector in selectors
        for match in Selector(root=page, type="html").xpath(_as_xpath(selector))
        if isinstance(match.root, Element)
    }


def _strings(name: str, value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        return (value,)
    if isinstance(value, Iterable) and not isinstance(value, dict):
        strings = tuple(value)
        if all(isinstance(string, str) for string in strings):
            return strings
    raise TypeError(f"{name} must be a list of strings, not {value!r}")


@lru_cache(maxsize=1024)
def _as_xpath(selector: str) -> str:
    selector = selector.strip()
    if selector.startswith(("/", "./", "(")):
        return selector
    return HTMLTranslator().css_to_xpath(selector)


def _check_selector(name: str, selector: str) -> None:
    try:
        xpath = _as_xpath(selector)
        sample = etree.HTML("<p>")
        # Only a node set can be counted. An unknown function shows only when it is called.
        Selector(root=sample, type="html").xpath(f"count({xpath})")
    except (SelectorError, ValueError) as error:
        raise ValueError(f"{name} has a bad selector, {selector!r}: {error}") from None
    last_step = xpath.rpartition("/")[2]
    if last_step == "text()" or (last_step.startswith("@") and not last_step.endswith("]")):
        raise ValueError(f"{name} needs a selector of elements, not {selector!r}")


DEFAULT_RULES = Rules()
