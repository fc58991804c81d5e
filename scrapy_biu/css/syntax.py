"""Cutting CSS into statements, declarations and lists.

turbohtml's parser skips at-rules and nested rules, and keeps one value for each property, which
loses fallbacks. No pattern here backtracks, so any input takes linear time.
"""

import re
from collections.abc import Iterator

STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_BARE_URL = r"""(?<=[uU][rR][lL])\([^()"']*+\)"""
# Where braces and semicolons mean nothing.
_OPAQUE = rf"{_COMMENT}|{STRING}|{_BARE_URL}|\\.?|[/(]"
_STATEMENT = re.compile(
    rf"""((?:[^{{}};"'/\\(]++|{_OPAQUE})*+)
    (?:\{{((?:[^{{}}"'/\\(]++|{_OPAQUE})*+)\}}|(.?))""",
    re.DOTALL | re.VERBOSE,
)
_DECLARATION = re.compile(rf"""(?:[^;"'/\\(]++|{_OPAQUE})++""", re.DOTALL)
_COMMENT_OR_LOOKALIKE = re.compile(rf"{_COMMENT}|({STRING}|{_BARE_URL}|\\.)", re.DOTALL)
_HOLDS_NO_BRACKET = re.compile(rf"""{_COMMENT}|{STRING}|(?i:url)\((?!\s*+["'])[^)]*+\)?|\\.""")
_BRACKET_OR_COMMA = re.compile(rf"{STRING}|\\.|[][(),]", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})[ \t\n]?|(.))", re.DOTALL)
# Old pages hide their sheets from older browsers in an HTML comment, whose marks CSS ignores.
_HTML_COMMENT_MARKS = re.compile(r"(?:\s++|<!--|-->|\ufeff)*+")


def statements(css: str) -> Iterator[tuple[str, str | None, str]]:
    """Each statement as its text, its block, and the character that ended it.

    A block with no other inside comes whole, and then the character is "". Any other block is
    `None`, and its content follows as further statements.

    >>> list(statements("@media print{p{top:0}}"))
    [('@media print', None, '{'), ('p', 'top:0', ''), ('', None, '}'), ('', None, '')]
    """
    for match in _STATEMENT.finditer(css):
        text = without_comments(match[1]).strip()
        if text.startswith(("<!--", "-->", "\ufeff")):
            text = _HTML_COMMENT_MARKS.sub("", text, count=1)
        yield text, match[2], match[3] or ""
        if match[2] and _leaves_bracket_open(match[2]):
            return  # to a browser, the rest of the sheet is inside that bracket


def _leaves_bracket_open(block: str) -> bool:
    bare = _HOLDS_NO_BRACKET.sub("", block) if block.count("(") > block.count(")") else ""
    return bare.count("(") > bare.count(")")


def declarations(block: str) -> Iterator[tuple[str, str, bool]]:
    """Each declaration's name, its value, and whether it is important.

    >>> list(declarations("TOP: 0; --Gap: 1px !important"))
    [('top', '0', False), ('--Gap', '1px', True)]
    """
    for declaration in _DECLARATION.findall(without_comments(block)):
        name, colon, value = declaration.partition(":")
        if not colon:
            continue
        name = name.strip()
        before, bang, flag = value.rpartition("!")
        important = bool(bang) and flag.strip().lower() == "important"
        value = before if important else value
        yield name if name.startswith("--") else name.lower(), value.strip(), important


def split_list(text: str) -> list[str]:
    """The parts between those commas that are outside brackets and strings."""
    parts, start, depth = [], 0, 0
    for match in _BRACKET_OR_COMMA.finditer(text) if "," in text else ():
        if match[0] in ("(", "["):
            depth += 1
        elif match[0] in (")", "]"):
            depth -= 1
        elif match[0] == "," and depth == 0:
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()]


def closing_bracket(text: str, opening: int) -> int:
    """Where the round bracket at `opening` closes. The end of the text closes it too."""
    depth = 0
    for match in _BRACKET_OR_COMMA.finditer(text, opening):
        depth += (match[0] == "(") - (match[0] == ")")
        if depth == 0:
            return match.start()
    return len(text)


def without_comments(text: str) -> str:
    """The text without its comments."""
    return _COMMENT_OR_LOOKALIKE.sub(r"\1", text) if "/*" in text else text


def unescape(text: str) -> str:
    r"""The characters that a name or a string stands for.

    >>> unescape(r"\32 xl\:flex")
    '2xl:flex'
    """
    return _ESCAPE.sub(_character, text) if "\\" in text else text


def _character(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2]
    code = int(escape[1], 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
