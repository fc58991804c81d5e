"""The selectors in a user's rules, which mean what they mean in parsel."""

from collections.abc import Iterable
from types import SimpleNamespace

from cssselect import SelectorError
from parsel import Selector, css2xpath
from turbohtml import Element

from scrapy_biu.markup.twins import LxmlElement, to_lxml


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


def check_selector(rule: str, selector: str) -> None:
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
