"""Characters and white space: what a reader sees of a run of source text."""

import re
from operator import itemgetter

_INVISIBLE = r"\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff"
_UNSEEN = re.compile(f"[{_INVISIBLE}]")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0e-\x1f\ufffe\uffff\ud800-\udfff]")
# These steer the drawing of their neighbours and draw nothing themselves.
_FORMATTING = (
    r"\u034f\u061c\u180e\u200c-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\U000e0000-\U000e01ef"
)
_DRAWN = re.compile(rf"[^\s{_INVISIBLE}{_FORMATTING}]")
_FORMATTING_RUN = re.compile(f"[{_FORMATTING}]+")
# After an Indic letter a final joiner still chooses a shape.
_LOOSE_JOINERS = re.compile(
    r"(?<!\S)[\u200c\u200d]++|(?<![\u0900-\u0dff\u200c\u200d])[\u200c\u200d]++(?!\S)"
)
# Chinese and Japanese, with their punctuation. Korean spaces its words.
UNSPACED = (
    r"\u2e80-\u2fdf\u3001-\u312f\u3190-\u31ff\u3400-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff01-\uff9f"
    r"\U00020000-\U0003ffff"
)
UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_WRAPPED_UNSPACED = re.compile(rf"([{UNSPACED}])[ \t\v\f\r]*+\n[ \t-\r]*+(?=[{UNSPACED}])")
_SPACES = re.compile(r"[^\S\n]+")
_LEADING_BLANK_LINES = re.compile(r"\A\s*\n")
_ODD_SPACES = re.compile(r"[\x0b\x0c\r\xa0\u2028\u2029]")


def strip_unseen(text: str) -> str:
    """Remove control characters, soft hyphens, zero-width spaces and lone surrogates."""
    return text if text.isprintable() else _UNSEEN.sub("", text)


def is_drawn(text: str) -> bool:
    """Whether the text has a character that puts ink on the page."""
    return _DRAWN.search(text) is not None


def is_unspaced(character: str) -> bool:
    """Whether a character is of a script that puts no spaces between words."""
    return UNSPACED_CHARACTER.match(character) is not None


def drawn_range(text: str, start: int, end: int) -> tuple[int, int]:
    """A range of a line, less the joiners and the like at its start, and with those after it.

    Such a character belongs to the one before it.
    """
    first, after = _DRAWN.search(text, start), _FORMATTING_RUN.match(text, end)
    return first.start() if first else start, after.end() if after else end


def line_text(raw: str) -> str:
    """A run of prose as one line, or "" if it draws nothing."""
    raw = raw.strip(" \n\t")
    if raw.isprintable():
        if "  " not in raw and (raw.isascii() or is_drawn(raw)):
            return raw
    elif not raw.replace("\n", "").replace("\t", "").replace("\xa0", "").isprintable():
        raw = _UNSEEN.sub("", raw)
    if raw.isascii():
        return " ".join(raw.split())
    if "\u200c" in raw or "\u200d" in raw:
        raw = _LOOSE_JOINERS.sub("", raw)
    if "\n" in raw:
        raw = _WRAPPED_UNSPACED.sub(itemgetter(1), raw)
    return " ".join(raw.split()) if is_drawn(raw) else ""


def code_text(raw: str) -> str:
    """A run of code with its lines and indentation, or "" if it draws nothing."""
    code = _ODD_SPACES.sub(" ", strip_unseen(raw))
    return _LEADING_BLANK_LINES.sub("", code).rstrip() if is_drawn(code) else ""


def restyled_code(raw: str, white_space: str) -> str:
    """Apply `white-space` to code. A zero-width space stays, since it may hold a row open."""
    raw = _NOT_IN_XML.sub("", raw)
    if white_space == "pre":
        return raw
    return _SPACES.sub(" ", raw if white_space == "pre-line" else raw.replace("\n", " "))


def counted(number: int, noun: str) -> str:
    """A number with its noun, for a message: "1 unit", "2,000 units"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def link_gap(following: str) -> str:
    """The space to put between two links, given the text of the second.

    Before Chinese it is a no-break space, since `line_text` removes a plain one beside a newline.
    """
    return "\xa0" if is_unspaced(following.lstrip()[:1]) else " "
