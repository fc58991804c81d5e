"""The one place that decides what becomes of an element: keep, unwrap or drop, break or not."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from scrapy_biu.core import tags
from scrapy_biu.core.bulk import Bulk
from scrapy_biu.core.css.sheets import sheet_settings
from scrapy_biu.core.css.style import NO_STYLE, Style, cascade, inline_settings, inline_style
from scrapy_biu.core.names import name_test
from scrapy_biu.core.repair import Element
from scrapy_biu.core.rules import Rules, select

Action = Literal["keep", "unwrap", "drop"]

_TELLING_ATTRIBUTES = {"input": "type", "link": "rel", "math": "display"}
_MOST_REMEMBERED = 1000
_LONGEST_KEY = 100


class Inherited(NamedTuple):
    """What an element hands down to its content."""

    visible: bool = True
    white_space: str = "normal"
    code: bool = False
    flex: bool = False
    hosts_buttons: bool = False
    outside_root: bool = False
    doomed_by: str | None = None  # dropped by this rule, but for what `keep` spares


@dataclass(slots=True, eq=False)
class Flow:
    """An `Inherited`, with the verdicts that its children got: by tag, for plain ones."""

    inherited: Inherited
    muted_by: str | None
    plain: bool  # shows its text, with white space collapsed
    known: dict[object, "Verdict"] = field(default_factory=dict)


@dataclass(slots=True)
class Verdict:
    action: Action
    rule: str | None  # the rule behind an unwrap or a drop
    flow: Flow
    name_test: str  # its tag, as XPath can say it
    breaks: bool = False
    ends_line: bool = False  # as a break does, but in code, where it only ends a row
    read: bool = False  # its text goes into units
    structural: bool = False  # its tag says where that text stands
    transparent: bool = False  # its text just runs on in the line


class Verdicts:
    """Verdicts on the elements of one page, which is read and never changed."""

    def __init__(self, page: Element, rules: Rules, only: Element | None = None) -> None:
        self.rules = rules
        self._dropped = select(page, rules.drop)
        self._unwrapped = select(page, rules.unwrap)
        self._kept = select(page, rules.keep)
        self._above_kept = _ancestors(self._kept)
        start = page if only is None else only
        self._roots = _roots(page, rules.root, start)
        self._above_roots = _ancestors(self._roots)
        self._inline_style = cache(inline_style)
        self._sheet = sheet_settings(page) if rules.stylesheets else {}
        # Any other element gets the verdict of its tag, unless its own attributes say more.
        self.singled_out = self._dropped.union(
            self._unwrapped,
            self._kept,
            self._above_kept,
            self._roots,
            self._above_roots,
            self._sheet,
        )
        self._bulk = Bulk(page)
        self._flows = _flows(rules)
        self.start = self._flow(Inherited(outside_root=True))

    def of(self, element: Element, tag: str, around: Flow) -> Verdict:
        style = self._inline_style(element.get("style", ""))
        may_be_hidden = style.hides or tag == "dialog" or element.get("hidden") is not None
        if may_be_hidden or element in self.singled_out:
            return self._decide(element, tag, around.inherited)
        # Nothing else about the element bears on its verdict.
        detail = element.get(_TELLING_ATTRIBUTES[tag], "") if tag in _TELLING_ATTRIBUTES else None
        key = tag if detail is None and style == NO_STYLE else (tag, style, detail)
        verdict = around.known.get(key) or self._decide(element, tag, around.inherited)
        if len(around.known) < _MOST_REMEMBERED and len(tag) + len(detail or "") < _LONGEST_KEY:
            around.known[key] = verdict
        return verdict

    def is_spared(self, element: Element) -> bool:
        return element in self._kept

    def _style(self, element: Element) -> Style:
        if element in self._sheet:
            return cascade(self._sheet[element] + inline_settings(element.get("style", "")))
        return self._inline_style(element.get("style", ""))

    def _flow(self, inherited: Inherited) -> Flow:
        flow = self._flows.get(inherited)
        if flow is None:
            muted_by = inherited.doomed_by or (
                "root" if inherited.outside_root else None if inherited.visible else "hidden"
            )
            plain = not muted_by and not inherited.code and inherited.white_space == "normal"
            flow = self._flows[inherited] = Flow(inherited, muted_by, plain)
        return flow

    def _decide(self, element: Element, tag: str, around: Inherited) -> Verdict:
        style = self._style(element)
        kept = element in self._kept
        unwrapped = not kept and element in self._unwrapped
        hidden, visible = self._visibility(element, tag, style, around, kept or unwrapped)
        outside = around.outside_root and element not in self._roots
        doomed_by = None
        if not kept:
            doomed_by = around.doomed_by or self._dropping_rule(element, tag, hidden, around)
        breaks = not unwrapped and _breaks(element, tag, style, around)
        if outside and element not in self._above_roots:
            return self._drop(tag, "root", breaks and not hidden, around)
        if doomed_by and element not in self._above_kept:
            return self._drop(tag, doomed_by, breaks and not hidden, around)

        own_tag = "span" if unwrapped else tag
        inherited = Inherited(
            visible=visible,
            white_space=style.white_space or _white_space(own_tag, around),
            code=around.code or (breaks and tag in tags.CODE),
            flex=around.flex if unwrapped else _is_flex(style, around),
            hosts_buttons=around.hosts_buttons or tag in tags.BUTTON_HOSTS,
            outside_root=outside,
            doomed_by=doomed_by,
        )
        unwrapped_by = "unwrap" if unwrapped else None if kept else self._unwrapping_rule(tag)
        verdict = Verdict(
            "unwrap" if unwrapped_by else "keep",
            unwrapped_by,
            self._flow(inherited),
            name_test(tag),
            breaks,
            ends_line=(breaks and not around.code) or outside != around.outside_root,
            read=tag not in tags.NEVER_TEXT and tag not in ("title", "br"),
            structural=own_tag in tags.STRUCTURAL and not around.code,
        )
        stands_out = breaks or verdict.ends_line or verdict.structural
        verdict.transparent = verdict.read and verdict.flow.plain and not stands_out
        return verdict

    def _drop(self, tag: str, rule: str, breaks: bool, around: Inherited) -> Verdict:
        return Verdict(
            "drop", rule, self.start, name_test(tag), breaks, ends_line=breaks and not around.code
        )

    def _visibility(
        self, element: Element, tag: str, style: Style, around: Inherited, spared: bool
    ) -> tuple[bool, bool]:
        """Whether the element is hidden whole, and whether its own text can be seen."""
        if spared or not self.rules.hidden:
            return False, True
        hidden = _is_hidden(element, tag, style)
        visible = around.visible if style.visible is None else style.visible
        if (hidden or style.visible is False) and self._awaits_script(element, tag):
            return False, True
        return hidden, visible

    def _awaits_script(self, element: Element, tag: str) -> bool:
        """Whether this looks like content that the page hides only until a script has run."""
        streamed = tag == "div" and element.get("id", "").startswith("S:")
        return (
            tag in ("html", "head", "title", "body")
            or (streamed and element.get("hidden") is not None)
            or element in self._bulk
        )

    def _dropping_rule(
        self, element: Element, tag: str, hidden: bool, around: Inherited
    ) -> str | None:
        rules = self.rules
        if element in self._dropped:
            return "drop"
        if element in self._unwrapped:
            return "unwrap" if tag in tags.NEVER_TEXT else None
        if rules.scripts and tag == "script":
            return "scripts"
        if rules.styles and (tag == "style" or (tag == "link" and _links_sheet(element))):
            return "styles"
        is_question = tag == "button" and around.hosts_buttons
        if rules.forms and tag in tags.FORM_CONTROLS and not is_question:
            return "forms"
        return "hidden" if hidden else None

    def _unwrapping_rule(self, tag: str) -> str | None:
        if self.rules.links and tag == "a":
            return "links"
        if self.rules.styles and tag in tags.STYLING:
            return "styles"
        return "scripts" if self.rules.scripts and ":" in tag else None


@lru_cache(maxsize=32)
def _flows(rules: Rules) -> dict[Inherited, Flow]:
    """The verdict on a plain tag depends on the rules alone, so pages can share it."""
    return {}


def _is_hidden(element: Element, tag: str, style: Style) -> bool:
    if style.display == "none" or (style.zero_font and element.find("*") is None):
        return True
    if style.display is not None:  # it overrides the browser's own `display: none`
        return False
    if tag == "dialog" and element.get("open") is None:
        return True
    return element.get("hidden", "until-found").lower() != "until-found"


def _breaks(element: Element, tag: str, style: Style, around: Inherited) -> bool:
    if tag in tags.UNDRAWN or (tag == "input" and element.get("type", "").lower() == "hidden"):
        return False
    if tag in ("br", "html", "body"):
        return True
    if style.display == "contents":
        return False
    if around.flex or style.floats or style.positioned:
        return True
    if style.display in (None, "none"):
        return tag in tags.BREAKING or (tag == "math" and element.get("display") == "block")
    return style.display in ("block", "flex")


def _is_flex(style: Style, around: Inherited) -> bool:
    return around.flex if style.display == "contents" else style.display in ("flex", "inline-flex")


def _white_space(tag: str, around: Inherited) -> str:
    if tag in tags.CODE or tag == "textarea":
        return "pre"
    return "normal" if tag == "nobr" else around.white_space


def _links_sheet(link: Element) -> bool:
    return "stylesheet" in link.get("rel", "").lower().split()


def _roots(page: Element, selector: str | None, start: Element) -> set[Element]:
    """Where the work starts: at what `root` matches, as far as that lies within `start`."""
    if selector is None:
        return {start}
    matches = select(page, [selector])
    if not matches.isdisjoint([start, *start.iterancestors()]):
        return {start}
    return matches.intersection(start.iter())


def _ancestors(elements: Iterable[Element]) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        while (parent := element.getparent()) is not None and parent not in found:
            found.add(parent)
            element = parent
    return found
