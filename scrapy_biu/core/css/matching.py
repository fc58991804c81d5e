"""Matching a sheet's selectors against a page, as operations on sets of elements.

As XPath, every selector would search the whole page, and a hostile one could not be stopped.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice

from cssselect import parser as css

from scrapy_biu.core import limits
from scrapy_biu.core.repair import Element

Test = Callable[[Element], bool]

_REQUIRED_NAME = re.compile(r"[.#](?:[\w-]|\\[^0-9a-fA-F])++(?!\\)")
_OPTIONAL_PART = re.compile(r"\[[^]]*+]?|\(.*", re.DOTALL)
_NEVER = frozenset(
    ["hover", "active", "focus", "focus-within", "focus-visible", "visited", "target"]
)
_OPERATORS: dict[str, Callable[[str, str], bool]] = {
    "exists": lambda value, wanted: True,
    "=": str.__eq__,
    "~=": lambda value, wanted: wanted in value.split(),
    "|=": lambda value, wanted: value == wanted or value.startswith(f"{wanted}-"),
    "^=": lambda value, wanted: bool(wanted) and value.startswith(wanted),
    "$=": lambda value, wanted: bool(wanted) and value.endswith(wanted),
    "*=": lambda value, wanted: bool(wanted) and wanted in value,
}
_STATES: dict[str, Test] = {
    "root": lambda element: element.getparent() is None,
    "empty": lambda element: (
        not element.text
        and all(not isinstance(child.tag, str) and not child.tail for child in element)
    ),
    "link": lambda element: element.tag == "a" and element.get("href") is not None,
    "checked": lambda element: element.get("checked") is not None,
    "disabled": lambda element: element.get("disabled") is not None,
}
_ONWARD: dict[str, Callable[[Element], Iterable[Element]]] = {
    " ": lambda element: element.iterdescendants("*"),
    ">": lambda element: element.iterchildren("*"),
    "+": lambda element: islice(element.itersiblings("*"), 1),
    "~": lambda element: element.itersiblings("*"),
}
_POSITIONAL = re.compile(r"(first|last|only|nth|nth-last)-(child|of-type)")


class UnsupportedError(Exception):
    """The selector says something that cannot be evaluated here."""


class Matcher:
    def __init__(self, page: Element, budget: limits.Budget) -> None:
        self._budget = budget
        self._elements = list(page.iter("*"))
        self._named: defaultdict[str, set[Element]] = defaultdict(set)  # by ".class" and "#id"
        for element in self._elements:
            if classes := element.get("class"):
                for name in classes.split():
                    self._named[f".{name}"].add(element)
            if name := element.get("id", ""):
                self._named[f"#{name}"].add(element)
        self._positions: dict[tuple[Element, bool], tuple[int, int]] = {}

    def could_match(self, selector: str) -> bool:
        """A quick test, which spares parsing the many selectors written for other pages."""
        if "[" in selector or "(" in selector:
            selector = _OPTIONAL_PART.sub(" ", selector)
        names = _REQUIRED_NAME.findall(selector)
        return all(name.replace("\\", "") in self._named for name in names)

    def matches(self, tree: css.Tree, among: set[Element] | None = None) -> set[Element]:
        """The elements, of the whole page or `among` some, that a parsed selector matches."""
        self._budget.spend(1 + len(among or ()))
        if isinstance(tree, css.Element):
            return self._with_tag(tree, among)
        if isinstance(tree, css.CombinedSelector):
            if among is None and not _has_name(tree.subselector):  # as in `.menu li`
                reached = self._reached(self.matches(tree.selector), tree.combinator)
                return self.matches(tree.subselector, reached)
            found = self.matches(tree.subselector, among)
            return self._related(found, tree.combinator, tree.selector)
        if isinstance(tree, (css.Class, css.Hash)):
            name = f".{tree.class_name}" if isinstance(tree, css.Class) else f"#{tree.id}"
            named = self._named.get(name, set())
            return self.matches(tree.selector, named if among is None else named & among)
        found = self.matches(tree.selector, among)
        if isinstance(tree, css.Negation):
            return found - self.matches(tree.subselector, found)
        if isinstance(tree, (css.Matching, css.SpecificityAdjustment)):
            return set().union(*(self.matches(option, found) for option in tree.selector_list))
        self._budget.spend(len(found))
        return set(filter(self._test(tree), found))

    def _with_tag(self, tree: css.Element, among: set[Element] | None) -> set[Element]:
        if tree.element is None:
            return set(self._elements) if among is None else among
        tagged = self._tagged.get(tree.element.lower(), set())
        return tagged if among is None else tagged & among

    @cached_property
    def _tagged(self) -> dict[object, set[Element]]:
        tagged: defaultdict[object, set[Element]] = defaultdict(set)
        for element in self._elements:
            tagged[element.tag].add(element)
        return dict(tagged)

    def _reached(self, starts: set[Element], combinator: str) -> set[Element]:
        """The children, descendants or later siblings of some elements."""
        reached: set[Element] = set()
        for start in starts:
            if combinator not in " ~" or start not in reached:
                found = list(_ONWARD[combinator](start))
                self._budget.spend(1 + len(found) // 4)
                reached.update(found)
        return reached

    def _related(self, elements: set[Element], combinator: str, left: css.Tree) -> set[Element]:
        """Those of `elements` that have a parent, ancestor or earlier sibling matching `left`."""
        step = _parent if combinator in " >" else _previous
        far = combinator in " ~"
        steps: dict[Element, Element | None] = {}
        for start in elements:
            element: Element | None = start
            while element is not None and element not in steps:
                steps[element] = following = step(element)
                element = following if far else None
        self._budget.spend(2 * len(steps))
        wanted = self.matches(left, {other for other in steps.values() if other is not None})
        if not far:
            return {element for element in elements if steps[element] in wanted}
        # Spread the answer down the chains, so that no element is visited twice.
        followers = defaultdict(list)
        for follower, leader in steps.items():
            followers[leader].append(follower)
        reached = list(wanted)
        for leader in reached:
            reached += followers.pop(leader, ())
        return elements.intersection(reached[len(wanted) :])

    def _test(self, tree: css.Tree) -> Test:
        if isinstance(tree, css.Attrib) and tree.operator in _OPERATORS:
            return self._attribute_test(tree)
        if isinstance(tree, css.Pseudo):
            if tree.ident in _NEVER:
                return lambda element: False
            return _STATES.get(tree.ident) or self._position_test(tree.ident, 0, 1)
        if isinstance(tree, css.Function) and tree.name.startswith("nth-"):
            return self._position_test(tree.name, *css.parse_series(tree.arguments))
        raise UnsupportedError

    def _attribute_test(self, tree: css.Attrib) -> Test:
        name, compare = tree.attrib.lower(), _OPERATORS[tree.operator]
        wanted = (tree.value.value if tree.value else None) or ""
        any_case = getattr(tree, "flag", None) == "i"

        def test(element: Element) -> bool:
            value = element.get(name)
            if value is None:
                return False
            self._budget.spend(len(value) // 50)
            return compare(value.lower(), wanted.lower()) if any_case else compare(value, wanted)

        return test

    def _position_test(self, name: str, step: int, offset: int) -> Test:
        match = _POSITIONAL.fullmatch(name)
        if not match:
            raise UnsupportedError
        side, same_tag = match[1], match[2] == "of-type"

        def test(element: Element) -> bool:
            position, count = self._position(element, same_tag)
            if side == "only":
                return count == 1
            distance = (count + 1 - position if side.endswith("last") else position) - offset
            return distance % step == 0 and distance // step >= 0 if step else distance == 0

        return test

    def _position(self, element: Element, same_tag: bool) -> tuple[int, int]:
        """Which of how many siblings the element is."""
        if (element, same_tag) not in self._positions:
            parent = element.getparent()
            siblings: Iterable[Element] = [element] if parent is None else parent.iterchildren("*")
            groups = defaultdict(list)
            for sibling in siblings:
                groups[sibling.tag if same_tag else ""].append(sibling)
            for group in groups.values():
                for position, sibling in enumerate(group, 1):
                    self._positions[sibling, same_tag] = position, len(group)
        return self._positions[element, same_tag]


def _has_name(tree: css.Tree) -> bool:
    """Whether a compound selector asks for a class or an id, which few elements have."""
    if isinstance(tree, css.Element):
        return False
    return isinstance(tree, (css.Class, css.Hash)) or _has_name(tree.selector)


def _parent(element: Element) -> Element | None:
    return element.getparent()


def _previous(element: Element) -> Element | None:
    return next(element.itersiblings("*", preceding=True), None)
