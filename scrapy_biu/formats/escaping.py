"""Keeping page text from being read as Markdown or HTML, with few backslashes."""

import re
from urllib.parse import quote

_ENTITY = r"&(?=#?\w{1,32};)"
# Underscores inside a word mean nothing, and a link may follow a final "!".
_INLINE = re.compile(rf"(?P<in_word>(?<=[^\W_])_++(?=[^\W_]))|_++|[\\`*~\[\]]|<(?! )|{_ENTITY}|!\Z")
_BLOCK_START = re.compile(r"\A(?:[0-9]{1,9}(?=[.)](?: |\Z))|(?=[#>+=|:-]))")
_CLOSING_HASHES = re.compile(r"(?<= )#(?=#*+\Z)")
_IN_URL = re.compile(rf"[()]|{_ENTITY}")
_NOT_IN_URL = re.compile(r"[\s<>\\`|]")


def inline(text: str, before_link: bool = False) -> str:
    def escape(match: re.Match[str]) -> str:
        harmless = match["in_word"] or (match[0] == "!" and not before_link)
        return match[0] if harmless else "\\" + "\\".join(match[0])

    return _INLINE.sub(escape, text)


def paragraph(markdown: str) -> str:
    return _BLOCK_START.sub(r"\g<0>\\", markdown)


def heading(markdown: str, level: int) -> str:
    return _CLOSING_HASHES.sub(r"\\#", f"{'#' * level} {markdown}")


def link(text: str, url: str) -> str:
    target = _IN_URL.sub(r"\\\g<0>", _NOT_IN_URL.sub(lambda match: quote(match[0]), url))
    return f"[{inline(text)}]({target})"


def fenced(code: str) -> list[str]:
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return [fence, *code.split("\n"), fence]
