"""Finding the elements of one page that a selector matches."""

from collections import defaultdict
from functools import cached_property

from turbohtml import Element

from scrapy_biu.css.selectors import Selector
from scrapy_biu.markup.nodes import count

# What matching costs, in the steps that `css/limits.py` describes.
_SELECTOR_STEPS = 10
_NODES_PER_STEP = 20  # turbohtml searches this many nodes while Python takes one step
_CHARACTERS_PER_PASS = 100  # a longer selector costs as much as several
_CLASS_CHARACTERS_PER_STEP = 200
_COMMENTS_PER_STEP = 100  # `:empty` and `:first-child` have to skip them
_USUAL_DEPTH = 64
_DEEP_PAGE_FACTOR = 8  # a test may climb through all of an element's ancestors


class Finder:
    """turbohtml does the matching. This spares it a search of the whole page for each class."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._top = root.parent or root
        self._found: dict[str, list[Element]] = {}
        self._longest_class = 0

    @cached_property
    def by_name(self) -> dict[str, list[Element]]:
        """The elements of each `.class` and `#id`, in lower case, since old pages ignore case."""
        by_attribute = defaultdict(list)
        for element in self._top.select("[class]"):
            by_attribute[element.attr("class") or ""].append(element)
        self._longest_class = max(map(len, by_attribute), default=0)
        found: defaultdict[str, list[Element]] = defaultdict(list)
        for classes, elements in by_attribute.items():
            for name in set(classes.lower().split()):
                found[f".{name}"] += elements
        for element in self._top.select("[id]"):
            found[f"#{element.attr('id')}".lower()].append(element)
        return dict(found)

    def could_match(self, selector: Selector) -> bool:
        """A quick test, since most rules of a site's sheet are for its other pages."""
        return all(map(self.by_name.__contains__, selector.required))

    def steps(self, selector: Selector) -> int:
        """What `find` costs for a selector that could match."""
        if selector.subject:
            tests = len(self.by_name[selector.subject])
        else:
            tests = self._node_count // _NODES_PER_STEP
        tests *= _DEEP_PAGE_FACTOR if self._is_deep else 1
        tests += self._longest_class // _CLASS_CHARACTERS_PER_STEP
        tests += self._comment_count // _COMMENTS_PER_STEP
        return _SELECTOR_STEPS + tests * (1 + len(selector.text) // _CHARACTERS_PER_PASS)

    def find(self, selector: Selector) -> list[Element]:
        """The elements for a selector that could match, in no particular order."""
        text = selector.text
        if text not in self._found:
            try:
                if selector.subject:
                    found = [one for one in self.by_name[selector.subject] if one.matches(text)]
                else:
                    found = self._top.select(text)
            except (ValueError, RecursionError):
                found = []
            self._found[text] = found
        return self._found[text]

    @cached_property
    def _is_deep(self) -> bool:
        return count(self._root, "/*" * _USUAL_DEPTH) > 0

    @cached_property
    def _comment_count(self) -> int:
        return int(count(self._root, "/descendant::comment()"))

    @cached_property
    def _node_count(self) -> int:
        return int(count(self._root, "/descendant::node()"))
