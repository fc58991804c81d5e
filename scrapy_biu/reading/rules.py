"""`Rules`: what to delete from a page. The seven switches are the DELETE rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scrapy_biu.reading.selectors import check_selector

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
                check_selector(name, selector)
        if self.root is not None:
            if not isinstance(self.root, str):
                raise TypeError(f"root must be one selector, not {self.root!r}")
            check_selector("root", self.root)


def _strings(name: str, value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        return (value,)
    if isinstance(value, Iterable) and not isinstance(value, dict):
        strings = tuple(value)
        if all(isinstance(string, str) for string in strings):
            return strings
    raise TypeError(f"{name} must be a list of strings, not {value!r}")


DEFAULT_RULES = Rules()
