"""Preparing selectors for turbohtml, which matches them and counts their specificity."""

import re
from typing import NamedTuple

from turbohtml import SelectorSyntaxError
from turbohtml.convert import css_specificity

from scrapy_biu.css.limits import LONGEST_SELECTOR, MAX_NESTING
from scrapy_biu.css.syntax import STRING, split_list, unescape


class Selector(NamedTuple):
    """One selector of a rule's list."""

    text: str  # as turbohtml can match it
    specificity: tuple[int, int, int]
    required: tuple[str, ...]  # the classes and ids without which a page has no match
    subject: str | None  # one that the matched element itself has, if a search by it is quick


_LITERAL = rf"{STRING}|\\."
_PSEUDO = re.compile(rf"{_LITERAL}|(::?[\w-]++)(\([^()]*+\))?", re.DOTALL)
_PARENT = re.compile(rf"{_LITERAL}|(&|:scope\b)", re.DOTALL)
# turbohtml takes `.1x` and `[x=1]`, but to a browser no name starts with a digit.
_DIGIT_FIRST = re.compile(rf"{_LITERAL}|([.#=]\s*+[0-9])", re.DOTALL)
_FORGIVING = re.compile(r":(?:is|where)\(", re.IGNORECASE)
_NAME = re.compile(r"[.#](?:[\w\-\x80-\U0010ffff]++|\\[0-9a-fA-F]{1,6}\s?|\\.)++")
_NAME_OR_BRACKET = re.compile(
    rf"{_NAME.pattern}|\[(?:{_LITERAL}|[^]])*+]?|\\.|:(?:is|where|has)\(|[(),\s>+~]", re.DOTALL
)
# One search shares its work among siblings and descendants, which a test of each element cannot.
_NEEDS_ONE_SEARCH = re.compile(r"~(?!=)|:(?:has|nth-|scope|\w++-of-type)", re.IGNORECASE)

# What browsers know and turbohtml does not. To turbohtml, `:hover` is a state that nothing is in.
_NEVER = ":hover"
_PSEUDO_ELEMENT = re.compile(
    r"""::?(?:before|after|first-line|first-letter)|::(?:-webkit-.+|backdrop|checkmark|cue|marker
    |details-content|file-selector-button|highlight|part|picker.*|placeholder|scroll-.+|selection
    |slotted|target-text|view-transition.*|(?:spelling|grammar)-error)""",
    re.VERBOSE,
)
_UNMATCHED_STATE = re.compile(
    r""":(?:host|host-context|state|popover-open|(?:-webkit-)?autofill|-webkit-full-screen
    |(?:user-)?(?:in)?valid|indeterminate|in-range|out-of-range|picture-in-picture)""",
    re.VERBOSE,
)
_SAME_AS = {
    ":open": "[open]",
    ":-webkit-any-link": ":any-link",
    ":placeholder-shown": "[placeholder]:where(:not([value]),[value=''])",
}


def parse_selectors(text: str) -> list[Selector] | None:
    """The selectors of a list that can match. `None` if one is invalid, which voids the rule."""
    selectors = []
    for written in split_list(text):
        # Whether an element is `:defined` depends on a script, so the rule is left out.
        if len(written) > LONGEST_SELECTOR or ":defined" in written:
            continue
        selector = _PSEUDO.sub(_known_pseudo, written) if ":" in written else written
        if any(_DIGIT_FIRST.findall(selector)) and not _FORGIVING.search(selector):
            return None
        try:
            (specificity,) = css_specificity(selector)
        except (SelectorSyntaxError, ValueError):
            return None
        if not selector.endswith(_NEVER) or selector.endswith(f"\\{_NEVER}"):
            required, subject = _required_names(selector)
            subject = None if _NEEDS_ONE_SEARCH.search(selector) else subject
            selectors.append(Selector(selector, specificity, required, subject))
    return selectors


def nest(text: str, parent: str) -> str:
    """The selectors of a nested rule, written out. Those that get too long are left out.

    >>> nest("> b, .dark &", "p, li")
    ':is(p, li) > b,.dark :is(p, li)'
    """
    written_out = []
    for selector in split_list(text):
        mentions = sum(map(bool, _PARENT.findall(selector)))
        if len(selector) + max(mentions, 1) * len(parent) <= LONGEST_SELECTOR:
            relative = selector if mentions and selector[0] not in ">+~" else f"& {selector}"
            written_out.append(_PARENT.sub(lambda m: f":is({parent})" if m[1] else m[0], relative))
    return ",".join(written_out)


def _known_pseudo(match: re.Match[str]) -> str:
    """A pseudo-class or pseudo-element in turbohtml's terms. An invalid one stays as it is."""
    if not match[1]:
        return match[0]
    name = match[1].lower()
    if _PSEUDO_ELEMENT.fullmatch(name) or _UNMATCHED_STATE.fullmatch(name):
        return _NEVER
    return _SAME_AS.get(name, match[1]) + _PSEUDO.sub(_known_pseudo, match[2] or "")


def _required_names(selector: str) -> tuple[tuple[str, ...], str | None]:
    """Its classes and ids, except those in `:not()` or among alternatives, and its subject."""
    subject = None
    # For each open bracket, the names found in it, or None if they are not required.
    groups: list[list[str] | None] = [[]]
    for token in _NAME_OR_BRACKET.findall(selector):
        if token[0] in ".#":
            if groups[-1] is not None:
                groups[-1].append(unescape(token).lower())
                subject = groups[-1][-1] if len(groups) == 1 else subject
        elif len(groups) == 1 and (token.isspace() or token in ">+~"):
            subject = None
        elif token[0] == ":":
            groups.append([] if len(groups) < MAX_NESTING else None)
        elif token == "(":
            groups.append(None)
        elif token == ",":
            groups[-1] = None
        elif token == ")" and len(groups) > 1:
            names = groups.pop()
            if names and groups[-1] is not None:
                groups[-1].extend(names)
    return tuple(groups[0] or ()), subject
