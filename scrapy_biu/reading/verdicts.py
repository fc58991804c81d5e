"""The one place that decides what becomes of an element: keep, unwrap or drop, break or not."""

from collections.abc import Mapping
from functools import cached_property

from turbohtml import Element

from scrapy_biu.css.cascade import page_styles
from scrapy_biu.css.style import LITERAL, MEANING, NO_STYLE, Style
from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import all_ancestors, element_paths, select_each
from scrapy_biu.markup.tags import name_test
from scrapy_biu.model import Inherited, SourceElement, Verdict
from scrapy_biu.reading import display
from scrapy_biu.reading.dominant_text import DominantText
from scrapy_biu.reading.meaning.marks import Marks
from scrapy_biu.reading.meaning.survey import survey
from scrapy_biu.reading.rules import Rules, select

# Elements whose attributes give them another verdict than their tag's.
_MAY_BE_HIDDEN = ("[hidden], [popover]", "dialog")
_VARIANTS = ("math[display=block]", "input[type=hidden]", "link[rel~=stylesheet]")
# Scripts and styles have rules of their own. Any other element that is never text counts as empty.
_ALWAYS_EMPTY = tags.NEVER_TEXT - {"script", "style"}


class Verdicts:
    """Verdicts on the elements of one page, which is read and never changed.

    Most elements get the verdict of their tag, which `Verdict.children` caches. Those in `special`
    are matched by a selector, or have a style, a mark or an attribute such as `hidden`.

    `only` is the one element to read, if not the whole page.
    """

    def __init__(
        self,
        root: Element,
        rules: Rules,
        only: Element | None = None,
        base_url: str = "",
        sheets: Mapping[str, str] | None = None,
    ) -> None:
        self.rules = rules
        self._root = root
        self._dropped = select(root, rules.drop)
        self._unwrapped = select(root, rules.unwrap)
        self._kept = select(root, rules.keep)
        self._above_kept = all_ancestors(self._kept)
        self._roots = _roots(root, rules.root, only or root)
        self._above_roots = all_ancestors(self._roots)
        selected = self._kept.union(self._above_kept, self._roots, self._above_roots)
        properties = LITERAL if rules.literal else MEANING
        self._styles = page_styles(
            root, properties, rules.stylesheets, base_url, sheets or {}, bool(rules.scripts_ran)
        )
        self._marks = Marks() if rules.literal else survey(root, self._styles, selected)
        self._stand_in_paths = self._settle_moves()
        self.contents = self._marks.contents
        self._dominant = DominantText(root)
        # These share their verdict with no other element.
        self._unique = self._dropped.union(
            self._unwrapped,
            selected,
            self._marks.elements,
            select_each(root, *_MAY_BE_HIDDEN),
        )
        self._variants = set(select_each(root, *_VARIANTS))
        self.special = self._unique.union(self._variants, self._styles)
        self._by_tag: dict[Inherited, dict[str, Verdict]] = {}
        self._by_style: dict[tuple[Inherited, str, Style, bool], Verdict] = {}

    def of(self, element: Element, around: Inherited) -> Verdict:
        """The verdict on an element, given what its parent hands down."""
        tag, style = element.tag, self._styles.get(element, NO_STYLE)
        if element in self._unique or style.hides:
            return self._decide(element, tag, style, around)
        key = around, tag, style, element in self._variants
        verdict = self._by_style.get(key)
        if verdict is None:
            verdict = self._by_style[key] = self._decide(element, tag, style, around)
            if element not in self.special:
                self._by_tag.setdefault(around, {})[tag] = verdict
        return verdict

    def matched_by(self, selector: str) -> list[Element]:
        """The elements that a selector of the rules matches, in document order."""
        found = select(self._root, [selector])
        return [each for each in self._root.iter_elements(include_self=True) if each in found]

    def hidden_by(self, element: SourceElement) -> str | None:
        """In words, what hides the element itself, if anything does."""
        assert isinstance(element, Element)
        style = self._styles.get(element, NO_STYLE)
        if display.is_hidden(element, element.tag, style) or style.visible is False:
            if style.hides:
                return style.hidden_by or "a style attribute"
            is_marked = element.attr("hidden") is not None
            return "a hidden attribute" if is_marked else "being a closed dialog or popover"
        return None

    def selectable(self, element: SourceElement) -> Element:
        """The element that a rule must select to reach this one: for a stand-in, its source."""
        assert isinstance(element, Element)
        return self._sources.get(element, element)

    @cached_property
    def _sources(self) -> dict[Element, Element]:
        return {stand_in: source for source, stand_in in self._marks.moved.items()}

    def _decide(self, element: Element, tag: str, style: Style, around: Inherited) -> Verdict:
        marks = self._marks
        is_new = element in self._stand_in_paths or element in marks.wrappers
        step = "" if around.in_shadow or is_new else name_test(tag)
        kept = element in self._kept
        unwrapped = not kept and element in self._unwrapped
        tag = marks.tags.get(element, tag)
        hidden, visible = False, True
        if self.rules.hidden and not (kept or unwrapped or element in marks.shown):
            hidden, visible = self._visibility(element, tag, style, around)
        stays_inline = unwrapped or element in marks.inline
        breaks = not stays_inline and display.breaks(element, tag, style, around)

        outside_root = around.outside_root and element not in self._roots
        dropped_by = None
        if not kept:
            dropped_by = around.dropped_by or self._dropping_rule(element, tag, hidden, around)
        rule = None
        if outside_root and element not in self._above_roots:
            rule = "root"
        elif dropped_by and element not in self._above_kept:
            rule = dropped_by
        elif element in marks.moved or (self.rules.empty and tag in _ALWAYS_EMPTY and not kept):
            rule = "empty"
        if rule:
            # A reader saw this block, so it still breaks the line and takes its number in a list.
            breaks = breaks and not hidden and not (rule == "decoration" and around.code)
            role = tag if breaks and tag in tags.STRUCTURAL and not around.code else None
            ends_line = breaks and not around.code
            is_embed = tag == "input" or (tag == "button" and rule == "forms" and not hidden)
            return Verdict(
                "drop", rule, around, tag, step, breaks, ends_line, role, is_embed=is_embed
            )

        own_tag = "span" if unwrapped else tag
        code = around.code or (breaks and tag in tags.CODE)
        flex = around.flex if unwrapped else display.is_flex(style, around)
        inherited = Inherited(
            visible,
            style.white_space or display.white_space(own_tag, around),
            code,
            flex and (self.rules.literal or not code),  # highlighters make each line a flex row
            around.hosts_buttons or tag in tags.BUTTON_HOSTS,
            around.never_text or tag in tags.NEVER_TEXT or tag == "title",
            outside_root,
            dropped_by,
            display.text_styles(self._span_type(element, own_tag), style, around),
            around.in_shadow or element in marks.shadow_hosts,
        )
        unwrapped_by = "unwrap" if unwrapped else None if kept else self._unwrapping_rule(tag)
        muted_by = dropped_by or ("root" if outside_root else None if visible else "hidden")
        is_read = not (muted_by or inherited.never_text)
        has_role = own_tag in tags.STRUCTURAL and not around.code and not around.never_text
        enters_root = outside_root != around.outside_root and not around.never_text
        return Verdict(
            "unwrap" if unwrapped_by else "keep",
            unwrapped_by,
            inherited,
            tag,
            step,
            breaks,
            ends_line=(breaks and not around.code) or enters_root,
            role=tag if has_role else None,
            spared=kept,
            muted_by=muted_by,
            is_prose=is_read and not code and inherited.white_space == "normal",
            styles=inherited.styles,
            numbering=style.list_style,
            item=marks.items.get(element),
            is_embed=tag == "input" or (tag == "img" and is_read),
            # What a selector picks inside a formula, say, is read as it stands.
            has_other_content=element in marks.contents and not muted_by,
            path=None if around.in_shadow else self._stand_in_paths.get(element),
            children=self._by_tag.setdefault(inherited, {}),
        )

    def _span_type(self, element: Element, tag: str) -> str | None:
        """The type of span that an element makes of its text, whatever its style."""
        if element in self._marks.formulas:
            return "math"
        return "image" if element.tag == "img" else tags.SPAN_TYPES.get(tag)

    def _settle_moves(self) -> dict[Element, str]:
        """The path of each stand-in. An element that a rule drops takes its stand-in with it."""
        moved = self._marks.moved
        for source, stand_in in moved.items() if self._dropped else ():
            if not self._dropped.isdisjoint([source, *source.ancestors]):
                self._dropped.add(stand_in)
        return dict(zip(moved.values(), element_paths(moved), strict=True))

    def _visibility(
        self, element: Element, tag: str, style: Style, around: Inherited
    ) -> tuple[bool, bool]:
        """Whether the element is hidden whole, and whether its own text can be seen."""
        if self.rules.scripts_ran and tag in ("noscript", "canvas"):
            return True, False
        hidden = display.is_hidden(element, tag, style)
        if (hidden or style.visible is False) and self._awaits_script(element, tag):
            return False, True
        return hidden, around.visible if style.visible is None else style.visible

    def _awaits_script(self, element: Element, tag: str) -> bool:
        """Whether this looks like content that the page hides only until a script has run."""
        streamed_by_react = tag == "div" and (element.attr("id") or "").startswith("S:")
        return (
            tag in ("html", "head", "title", "body")
            or (streamed_by_react and element.attr("hidden") is not None)
            or element in self._dominant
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
        return "hidden" if hidden else "decoration" if element in self._marks.decoration else None

    def _unwrapping_rule(self, tag: str) -> str | None:
        if self.rules.links and tag == "a":
            return "links"
        if self.rules.styles and tag in tags.STYLING:
            return "styles"
        return "scripts" if self.rules.scripts and ":" in tag else None


def _links_sheet(link: Element) -> bool:
    return "stylesheet" in (link.attr("rel") or "").lower().split()


def _roots(root: Element, selector: str | None, start: Element) -> set[Element]:
    """Where the reading starts: at what the `root` rule matches, as far as that is in `start`."""
    if selector is None:
        return {start}
    matches = select(root, [selector])
    if not matches.isdisjoint([start, *start.ancestors]):
        return {start}
    return matches.intersection(start.iter_elements())
