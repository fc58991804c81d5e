"""One unit's text as inline Markdown, with its links and spans."""

import string
import unicodedata
from itertools import pairwise

from msgspec import Struct

from scrapy_biu.formats import escaping
from scrapy_biu.units.spans import Span
from scrapy_biu.units.unit import Unit

# The delimiters that can write each type of span, best first, and the tag for where none can.
_MARKUP = {
    "struck": (("~~",), "del"),
    "strong": (("**",), "strong"),
    "emphasis": (("*", "_"), "em"),
    "sup": ((), "sup"),
    "sub": ((), "sub"),
}
_PLAIN = {
    "sup": str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿ", "0123456789+-=()n"),
    "sub": str.maketrans("₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙ", "0123456789+-=()n"),
}
_REFUSED_SCHEMES = ("data:", "vbscript:", "file:")  # renderers would show such a link's source


class _Range(Struct, gc=False):
    """A link or a span that wraps other text."""

    type: str
    start: int
    end: int
    url: str = ""


def inline_markdown(unit: Unit) -> str:
    """A unit's text, with all its links and spans but for those that `with_images` adds."""
    text = unit["text"].replace("\n", " ")
    ranges, leaves = [], []  # leaves are code, formulas and images, which are written in their way
    for span in unit.get("spans", ()):
        type_, start, end = span["type"], span["start"], span["end"]
        if type_ in _MARKUP:
            ranges.append(_Range(type_, start, end))
        elif type_ in ("code", "math", "image") and end > 0 and start < len(text):
            leaves.append(span)
    has_spans = bool(ranges or leaves)
    # Alone in its line, one of these opens nothing.
    harmless = "" if has_spans else "~" * (text.count("~") == 1) + "$" * (text.count("$") == 1)
    for link in unit.get("links", ()):
        if not _is_refused(link["url"]):
            if not has_spans and link["end"] - link["start"] == len(text):  # as half of all are
                return f"[{escaping.inline(text, harmless)}]({escaping.target(link['url'])})"
            ranges.append(_Range("link", link["start"], link["end"], link["url"]))
    if not (ranges or leaves):
        return escaping.unlinked(text, f"{harmless}!")
    parts, pairs = _parts(_with_plain_digits(text, ranges), ranges, leaves, harmless)
    for first, last, range_ in sorted(pairs):
        parts[first], parts[last] = _markup(range_, parts, first, last)
    return "".join(parts).strip()


def with_images(unit: Unit, markdown: str, gap: str) -> str:
    """A unit's Markdown, between the images that stand before and after its text."""
    if not unit.get("spans"):
        return markdown
    before, after = [], []
    for span in unit["spans"]:
        if span["type"] == "image" and span["end"] == 0:
            before.append(escaping.paragraph(_image(span)))
        elif span["type"] == "image" and span["start"] == len(unit["text"]):
            after.append(escaping.paragraph(_image(span)))
    return gap.join(filter(None, (" ".join(before).strip(), markdown, " ".join(after).strip())))


def _image(span: Span) -> str:
    """An image, or its `alt` alone if renderers would refuse its URL."""
    alt = escaping.inline(span.get("alt", ""))
    return alt if _is_refused(span["url"]) else f"![{alt}]({escaping.target(span['url'])})"


def _with_plain_digits(text: str, ranges: list[_Range]) -> str:
    """Write `2³¹` as `2<sup>31</sup>`, where its span would otherwise raise it twice."""
    characters: list[str] = []
    for range_ in ranges:
        start, end = range_.start, range_.end
        if range_.type in _PLAIN and text[start - 1 : start].isdecimal():
            characters = characters or list(text)
            characters[start:end] = text[start:end].translate(_PLAIN[range_.type])
    return "".join(characters) or text


def _is_refused(url: str) -> bool:
    return url[:9].lower().startswith(_REFUSED_SCHEMES)


def _parts(
    text: str, ranges: list[_Range], spans: list[Span], harmless: str
) -> tuple[list[str], list[tuple[int, int, _Range]]]:
    """The Markdown in parts, and for each range the two empty parts that are left for its markup.

    Ranges may overlap in any way, so they are cut and nested as Markdown needs. This goes from one
    edge of a range or span to the next, with a stack of the open ranges.
    """
    edges = {0, len(text)}
    starting: dict[int, list[_Range]] = {}
    for range_ in ranges:
        starting.setdefault(range_.start, []).append(range_)
        edges.update((range_.start, range_.end))
    images: dict[int, list[Span]] = {}  # those that cover no text
    leaves: dict[int, Span] = {}
    for span in spans:
        start, end = span["start"], span["end"]
        edges.update((start, end))
        if start == end and span["type"] == "image":
            images.setdefault(start, []).append(span)
        elif span["type"] != "code" or start not in leaves:
            leaves[start] = span

    parts: list[str] = []
    pairs = []
    stack: list[tuple[int, _Range]] = []
    leaf, link_end = None, 0
    for start, end in pairwise([*sorted(edges), len(text)]):
        opening = starting.pop(start, [])
        # A link is never cut, so what would end inside a new link closes before it.
        reach = start + 1
        for new in opening:
            if new.type == "link":
                reach = link_end = new.end
        while stack and min([open_.end for _, open_ in stack]) < reach:
            first, range_ = stack.pop()
            # Emphasis cannot end with a space, so one that is there goes after it.
            ends_in_space = parts[-1].endswith(" ") and not parts[-1].isspace()
            pairs.append((first, len(parts), range_))
            parts[-1:] = [parts[-1][:-1], "", " "] if ends_in_space else [parts[-1], ""]
            opening.append(range_)  # again, if it goes on
        if start in images:
            parts += map(_image, images[start])
        leaf = leaves.get(start) or (leaf if leaf and leaf["end"] > start else None)
        words = text[start:end]
        if opening and words.startswith(" "):  # nor can it begin with one
            parts.append(" ")
            words = words[1:]
        if not words:
            starting.setdefault(end, []).extend(opening)
            continue
        for range_ in sorted(opening, key=_outermost_first):
            if range_.end > start:
                stack.append((len(parts), range_))
                parts.append("")
        if leaf is None or words.isspace():
            escape = escaping.inline if start < link_end else escaping.unlinked
            parts.append(escape(words, harmless))
        else:
            parts.append(_leaf_markdown(words, leaf, start))
    return parts, pairs


def _outermost_first(range_: _Range) -> tuple[int, bool]:
    return -range_.end, range_.type != "link"


def _leaf_markdown(words: str, leaf: Span, start: int) -> str:
    if leaf["type"] == "math":
        return escaping.formula(words, bool(leaf.get("display")) and start == 0)
    return escaping.code(words) if leaf["type"] == "code" else _image(leaf)


def _markup(range_: _Range, parts: list[str], first: int, last: int) -> tuple[str, str]:
    """A range's delimiters, or its HTML tags where CommonMark would not see those."""
    if range_.type == "link":
        return "[", f"]({escaping.target(range_.url)})"
    # A part that is still empty will be punctuation.
    before = (parts[first - 1] or ".")[-1] if first else " "
    after = (parts[last + 1] or ".")[0] if last + 1 < len(parts) else " "
    start, end = (parts[first + 1] or ".")[0], (parts[last - 1] or ".")[-1]
    delimiters, tag = _MARKUP[range_.type]
    for delimiter in delimiters:
        if _can_stand(delimiter, start, before) and _can_stand(delimiter, end, after):
            return delimiter, delimiter
    return f"<{tag}>", f"</{tag}>"


def _can_stand(delimiter: str, inside: str, outside: str) -> bool:
    """CommonMark's flanking rule, by which `**重要：**内容` is not bold."""
    if inside.isspace() or delimiter[0] in (inside, outside):
        return False
    is_free = outside.isspace() or outside in string.punctuation or _category(outside) == "P"
    return is_free or (delimiter != "_" and _category(inside) not in "PS")


def _category(character: str) -> str:
    return unicodedata.category(character)[0]
