"""`Rules`: what to delete from a page. The seven switches are the DELETE rules.

The selectors in them mean what they mean in parsel.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

from cssselect import SelectorError
from parsel import Selector, css2xpath
from turbohtml import Element

from scrapy_biu.markup.twins import LxmlElement, to_lxml

DELETE_RULES = ("attributes", "scripts", "empty", "forms", "hidden", "styles", "links")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What to delete from a page: seven rules, and selectors that add to them or spare from them.

    `keep` beats `drop`, which beats `unwrap`, which beats the seven rules. A selector is XPath
    if it starts with `/`, `./` or `(`, and CSS otherwise. A wrong one raises `ValueError`.

    Args:
        attributes: Strip attributes from the XHTML.
        scripts: Drop scripts, comments and event handlers.
        empty: Drop elements that have no text.
        forms: Drop form controls, such as buttons and menus.
        hidden: Drop what a browser does not show.
        styles: Drop style sheets, and unwrap tags that only style.
        links: Unwrap links. Units keep their `links` all the same.
        drop: Selectors of elements to delete with their text.
        unwrap: Selectors of elements that lose only their tags.
        keep: Selectors of elements that no rule deletes.
        keep_attributes: Names of attributes that stay in the XHTML.
        root: One selector. Only what it matches is read.
        stylesheets: Apply the page's style sheets, and not only its `style` attributes.
        literal: Give the text of a browser's `innerText`, with no special reading of formulas,
            raised digits, line numbers, tabs and the like.
        scripts_ran: The markup comes from a browser that ran its scripts, so `noscript` is hidden
            and its sheets do not count. `None` means only for a response from scrapy-playwright.

    >>> from scrapy_biu import parse
    >>> parse("<nav>Menu</nav><p>Tea", rules=Rules(drop=["nav"])).markdown()
    'Tea\\n'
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
    literal: bool = False
    scripts_ran: bool | None = None

    def __post_init__(self) -> None:
        for name in (*DELETE_RULES, "stylesheets", "literal"):
            if getattr(self, name) not in (True, False):
                raise TypeError(f"{name} must be True or False, not {getattr(self, name)!r}")
        if self.scripts_ran not in (True, False, None):
            raise TypeError(f"scripts_ran must be True, False or None, not {self.scripts_ran!r}")
        for name in ("drop", "unwrap", "keep", "keep_attributes"):
            object.__setattr__(self, name, _strings(name, getattr(self, name)))
        for name in ("drop", "unwrap", "keep"):
            for selector in getattr(self, name):
                _check_selector(name, selector)
        if self.root is not None:
            if not isinstance(self.root, str):
                raise TypeError(f"root must be one selector, not {self.root!r}")
            _check_selector("root", self.root)


def _strings(name: str, value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        return (value,)
    if isinstance(value, Iterable) and not isinstance(value, dict):
        strings = tuple(value)
        if all(isinstance(string, str) for string in strings):
            return strings
    raise TypeError(f"{name} must be a list of strings, not {value!r}")


def select(root: Element, selectors: Iterable[str]) -> set[Element]:
    """The elements of a page that match any of the selectors."""
    found: set[Element] = set()
    for xpath in map(_as_xpath, selectors):
        try:
            matches = root.xpath_iter(xpath, extensions={(None, "has-class"): _has_class})
            found.update(match for match in matches if isinstance(match, Element))
        except ValueError:
            found.update(_select_with_parsel(root, xpath))
    return found


def _check_selector(rule: str, selector: str) -> None:
    """Raise `ValueError`, naming the rule, unless this is a selector of elements."""
    try:
        xpath = _as_xpath(selector)
        # Only a set of nodes can be counted. An unknown function shows only when it is called.
        Selector("<p>").xpath(f"count({xpath})")
    except (SelectorError, ValueError) as error:
        raise ValueError(f"{rule} has a bad selector, {selector!r}: {error}") from None
    last_step = xpath.rpartition("/")[2]
    if last_step == "text()" or (last_step.startswith("@") and not last_step.endswith("]")):
        raise ValueError(f"{rule} needs a selector of elements, not {selector!r}")


def _as_xpath(selector: str) -> str:
    selector = selector.strip()
    return selector if selector.startswith(("/", "./", "(")) else css2xpath(selector)


def _has_class(context: SimpleNamespace, *names: str) -> bool:
    return all(map(context.context_node.has_class, names))


def _select_with_parsel(root: Element, xpath: str) -> list[Element]:
    """For what turbohtml refuses: look-around, `re:match`, and functions that users registered."""
    copy = to_lxml(root).root
    twins = dict(zip(copy.iter("*"), root.iter_elements(include_self=True), strict=True))
    matches = Selector(root=copy, type="html").xpath(xpath)
    return [twins[match.root] for match in matches if isinstance(match.root, LxmlElement)]


DEFAULT_RULES = Rules()
