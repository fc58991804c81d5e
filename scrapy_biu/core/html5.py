"""The one module that knows turbohtml: its HTML5 parser, tokenizer and CSS parser."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple, cast

import turbohtml
from turbohtml import cssom

Declaration = tuple[str, str, bool]  # name, value, whether it is !important

REPEATED_ID = "biu-id"

_UNCOMMON = ":not(div,a,li,span,p,ul,td,tr,code,button,br,img,h2,h3,h4,section,label,input,strong)"


class Tree:
    """The tree that a browser builds from some markup."""

    def __init__(self, html: str) -> None:
        self._document = turbohtml.parse(
            html, positions=False, allow_declarative_shadow_roots=False
        )

    def count(self, xpath: str) -> float:
        return cast("float", self._document.xpath(f"count({xpath})"))

    def has(self, selector: str) -> bool:
        return self._document.select_one(selector) is not None

    def uncommon_tags(self) -> set[str]:
        return {element.tag for element in self._document.select(_UNCOMMON)}

    def texts(self, tag: str) -> Iterator[str]:
        return (element.text for element in self._document.iter_elements(tag))

    def tags_down_to(self, depth: int) -> list[str]:
        """The tags above the first element that lies so deep, if there is one."""
        found = next(iter(_at_depth(depth)(self._document)), None)
        if not isinstance(found, turbohtml.Element):
            return []
        return [node.tag for node in found.ancestors if isinstance(node, turbohtml.Element)]

    def hollow_out(self, tags: Iterable[str], sparing: str | None = None) -> None:
        """Empty these elements, but for those that hold one with the spared tag."""
        for element in list(self._document.iter_elements(tags)):
            if sparing is None or element.find(sparing) is None:
                element.clear()

    def unwrap(self, selector: str) -> None:
        self._document.strip_tags(selector)

    def strip_attributes(self, selector: str) -> None:
        for element in self._document.select(selector):
            element.attrs.clear()

    def remove_repeated_names(self) -> None:
        """Leave each `id`, and each `name` of a link, to the first element that has it.

        The others keep theirs as `REPEATED_ID`, since it still hints at what they are.
        """
        seen = set()
        for element in self._document.select("[id], a[name]"):
            for attribute in ("id", "name") if element.tag == "a" else ("id",):
                if (name := element.attr(attribute)) in seen:
                    del element.attrs[attribute]
                    if attribute == "id":
                        element.attrs[REPEATED_ID] = name
                elif name:
                    seen.add(name)

    def rename(self, selector: str, new_tag: str) -> None:
        for element in self._document.select(selector):
            element.tag = new_tag

    def wrap(self, within: dict[str, frozenset[str]], anywhere: frozenset[str], tag: str) -> bool:
        """Put a new element around each that is `within` one of the parents given for its tag,
        or has a tag of `anywhere`. Says whether there were any."""
        matches = [
            element
            for element in self._document.iter_elements([*within, *anywhere])
            if element.tag in anywhere or getattr(element.parent, "tag", "") in within[element.tag]
        ]
        for element in matches:
            element.wrap(turbohtml.Element(tag))
        return bool(matches)

    def markup(self) -> Iterator[str]:
        return self._document.serialize_iter()

    def xml(self) -> Iterator[str]:
        """As XML, in which only SVG and MathML have a namespace. Odd names are left out."""
        for element in self._document.select("[xmlns]"):
            del element.attrs["xmlns"]
        root = cast("turbohtml.Element", self._document.root)
        return root.serialize_iter(turbohtml.Html(xml=True))


@cache
def _at_depth(depth: int) -> Callable[[turbohtml.Document], Any]:
    return turbohtml.XPath("/*" * depth)


class Tag(NamedTuple):
    name: str
    offset: int
    opens: bool
    self_closing: bool
    attributes: dict[str, str]


def source_tags(html: str) -> Iterator[Tag]:
    """The tags as written, in markup whose lines end in LF."""
    line_offsets = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]
    for token in turbohtml.tokenize(html):
        if token.tag is not None:
            yield Tag(
                token.tag,
                line_offsets[token.line - 1] + token.col,
                token.type is turbohtml.TokenType.START_TAG,
                token.self_closing,
                dict(token.attrs or ()),
            )


def css_declarations(block: str, names: frozenset[str]) -> list[Declaration]:
    return _pick(cssom.StyleDeclaration.parse(block), names)


def css_rules(sheet: str, names: frozenset[str]) -> Iterator[tuple[str, list[Declaration]]]:
    """The selectors and declarations of those rules, outside at-rules, that set one of `names`."""
    for rule in cssom.StyleSheet(sheet).rules:
        if not names.isdisjoint(rule.style):
            yield rule.selector_text, _pick(rule.style, names)


def _pick(style: cssom.StyleDeclaration, names: frozenset[str]) -> list[Declaration]:
    return [(name, style[name], style.important(name)) for name in style if name in names]
