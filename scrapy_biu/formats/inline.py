"""One unit's text as inline Markdown, with its links and spans."""

import string
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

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


@dataclass(eq=False)
class _Range:
    """A link or a span that wraps other text."""

    type: str
    start: int
    end: int
    url: str = ""


@dataclass(eq=False)
class _Token:
    """Finished Markdown, or one end of a range whose markup is still to be chosen."""

    text: str
    opens: _Range | None = None
    closes: _Range | None = None


def inline_markdown(unit: Unit) -> str:
    """Spans may overlap in any way. Here they are cut and nested as Markdown needs."""
    text, spans = unit["text"], unit.get("spans", [])
    links = [link for link in unit.get("links", ()) if not _is_refused(link["url"])]
    # Alone in its line, one of these opens nothing.
    harmless = "".join(mark for mark in "~$" if text.count(mark) == 1 and not spans)
    if not spans and not links:
        return escaping.inline(text, harmless=harmless)
    text = _with_plain_digits(text, spans)
    ranges = [_Range("link", link["start"], link["end"], link["url"]) for link in links]
    ranges += (_Range(s["type"], s["start"], s["end"]) for s in spans if s["type"] in _MARKUP)
    tokens = _tokens(text, ranges, spans, harmless)
    _choose_markup(tokens)
    return "".join([token.text for token in tokens]).strip()


def image_markdown(span: Span) -> str:
    """An image, or its `alt` alone if renderers would refuse its URL."""
    alt = escaping.inline(span.get("alt", ""))
    return alt if _is_refused(span["url"]) else f"![{alt}]({escaping.target(span['url'])})"


def _with_plain_digits(text: str, spans: list[Span]) -> str:
    """Write `2³¹` as `2<sup>31</sup>`, where its span would otherwise raise it twice."""
    shifted = [
        span
        for span in spans
        if span["type"] in _PLAIN and span["start"] > 0 and text[span["start"] - 1].isdecimal()
    ]
    characters = list(text) if shifted else []
    for span in shifted:
        start, end = span["start"], span["end"]
        characters[start:end] = text[start:end].translate(_PLAIN[span["type"]])
    return "".join(characters) or text


def _is_refused(url: str) -> bool:
    return url[:9].lower().startswith(_REFUSED_SCHEMES)


def _tokens(text: str, ranges: list[_Range], spans: list[Span], harmless: str) -> list[_Token]:
    """Go from one edge of a range or span to the next, with a stack of the open ranges."""
    starting: defaultdict[int, list[_Range]] = defaultdict(list)
    for range_ in ranges:
        starting[range_.start].append(range_)
    images: defaultdict[int, list[Span]] = defaultdict(list)  # those that cover no text
    leaves: dict[int, Span] = {}  # code, formulas and images, whose text is written in their way
    for span in spans:
        if span["type"] == "image" and span["start"] == span["end"]:
            images[span["start"]].append(span)
        elif span["type"] in ("math", "image") or (
            span["type"] == "code" and span["start"] not in leaves
        ):
            leaves[span["start"]] = span
    edges = {0, len(text), *images, *leaves, *(span["end"] for span in leaves.values())}
    edges.update(edge for range_ in ranges for edge in (range_.start, range_.end))

    tokens: list[_Token] = []
    stack: list[_Range] = []
    leaf = None
    for start, end in pairwise([*sorted(edges), len(text)]):
        opening = starting.pop(start, [])
        # A link is never cut, so what would end inside a new link closes before it.
        link_end = next((new.end for new in opening if new.type == "link"), start + 1)
        while any(open_.end < link_end for open_ in stack):
            _close(stack[-1], tokens)
            opening.append(stack.pop())
        for image in images.pop(start, ()):
            tokens.append(_Token(_spaced(image_markdown(image), start, len(text))))
        leaf = leaves.get(start) or (leaf if leaf and leaf["end"] > start else None)
        words = text[start:end]
        if words.startswith(" ") and opening:  # emphasis cannot begin with a space
            tokens.append(_Token(" "))
            words = words[1:]
        if not words:
            starting[end] += opening
            continue
        for range_ in sorted(opening, key=lambda new: (-new.end, new.type != "link")):
            if range_.end > start:
                stack.append(range_)
                tokens.append(_Token("", opens=range_))
        tokens.append(_Token(_words(words, leaf, start, harmless)))
    return tokens


def _close(range_: _Range, tokens: list[_Token]) -> None:
    """Emphasis cannot end with a space, so one that is there goes after it."""
    last = tokens[-1]
    ends_in_space = last.text.endswith(" ") and not last.text.isspace()
    last.text = last.text.removesuffix(" ") if ends_in_space else last.text
    tokens += [_Token("", closes=range_), *[_Token(" ")] * ends_in_space]


def _spaced(image: str, at: int, length: int) -> str:
    return f"{image} " if at == 0 else f" {image}" if at == length else image


def _words(words: str, leaf: Span | None, start: int, harmless: str) -> str:
    if leaf is None or words.isspace():
        return escaping.inline(words, before_link=True, harmless=harmless)
    if leaf["type"] == "math":
        return escaping.formula(words, bool(leaf.get("display")) and start == 0)
    return escaping.code(words) if leaf["type"] == "code" else image_markdown(leaf)


def _choose_markup(tokens: list[_Token]) -> None:
    """Fill in each range's delimiters, or its HTML tags where CommonMark would not see those."""
    openers = []
    pairs = []
    for index, token in enumerate(tokens):
        if token.opens:
            openers.append(index)
        elif token.closes:
            pairs.append((openers.pop(), index, token.closes))
    for first, last, range_ in sorted(pairs, key=lambda pair: pair[0]):
        if range_.type == "link":
            tokens[first].text, tokens[last].text = "[", f"]({escaping.target(range_.url)})"
            continue
        delimiters, tag = _MARKUP[range_.type]
        before, start = _beside(tokens, first, -1), _beside(tokens, first, 1)
        end, after = _beside(tokens, last, -1), _beside(tokens, last, 1)
        usable = (
            d for d in delimiters if _can_stand(d, start, before) and _can_stand(d, end, after)
        )
        delimiter = next(usable, None)
        tokens[first].text, tokens[last].text = delimiter or f"<{tag}>", delimiter or f"</{tag}>"


def _beside(tokens: list[_Token], index: int, step: int) -> str:
    """The character next to a token. Markup that is not chosen yet will be punctuation."""
    if not 0 <= index + step < len(tokens):
        return " "
    text = tokens[index + step].text or "."
    return text[0] if step > 0 else text[-1]


def _can_stand(delimiter: str, inside: str, outside: str) -> bool:
    """CommonMark's flanking rule, by which `**重要：**内容` is not bold."""
    if inside.isspace() or delimiter[0] in (inside, outside):
        return False
    is_free = outside.isspace() or outside in string.punctuation or _category(outside) == "P"
    return is_free or (delimiter != "_" and _category(inside) not in "PS")


def _category(character: str) -> str:
    return unicodedata.category(character)[0]
