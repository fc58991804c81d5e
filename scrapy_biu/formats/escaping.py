"""Keeping page text from being read as Markdown or HTML, with few backslashes."""

import re
from urllib.parse import quote

# A pattern that starts with one set of characters is found much more quickly than alternatives.
_INLINE = re.compile(
    r"""[\\`*~$\[\]_<&!]
    (?: (?<=[^\W_]_) (?P<in_word>_*+) (?=[^\W_])  # underscores inside a word mean nothing
      | (?<=_) _*+
      | (?<=<) (?![ ])
      | (?<=&) (?=\#?\w{1,32};)  # an entity
      | (?<=!) \Z  # a link may follow
      | (?<![_<&!]) )""",
    re.VERBOSE,
)
_BARE_URL = re.compile(r"(?<![\w<\]])(https?://[\w#$%&*+,./:=?@~()!-]*[\w#$%+/=@-])", re.ASCII)
_BLOCK_START = re.compile(r"[0-9]{1,9}(?=[.)](?: |\Z))|(?=[#>+=|:-])")
_CLOSING_HASHES = re.compile(r"(?<= )#(?=#*+\Z)")
_IN_URL = re.compile(r"[\s<>\\`|()&](?:(?<!&)|(?=#?\w{1,32};))")  # "&" only of an entity
# A renderer without formulas reads TeX as Markdown. A space, which TeX ignores, disarms these.
_MARKUP_IN_TEX = re.compile(r"<(?=[^\s=0-9\\-])|](?=\()|&(?=#?\w{1,32};)")
_DELIMITER_IN_TEX = re.compile(r"\\.|\$|`|\\\Z")
_LANGUAGE = re.compile(r"[\w+#.-]+")


def inline(text: str, harmless: str = "!") -> str:
    """Escape a run of text, but for the `harmless` characters, which can start nothing here."""
    if not _INLINE.search(text):
        return text

    def escape(match: re.Match[str]) -> str:
        is_safe = match["in_word"] is not None or match[0] in harmless
        return match[0] if is_safe else "\\" + "\\".join(match[0])

    return _INLINE.sub(escape, text)


def unlinked(text: str, harmless: str) -> str:
    """Escape text that is in no link. GitHub links a bare URL, and would keep its backslashes."""
    if "://" not in text:
        return inline(text, harmless)
    parts = _BARE_URL.split(text)
    written = [inline(part, harmless) for part in parts]
    written[1::2] = [url if inline(url, harmless) == url else f"<{url}>" for url in parts[1::2]]
    return "".join(written)


def paragraph(markdown: str) -> str:
    """Keep a line from starting a heading, a list, a quote or a table."""
    start = _BLOCK_START.match(markdown)
    return f"{start[0]}\\{markdown[start.end() :]}" if start else markdown


def heading(markdown: str, level: int) -> str:
    """A heading's line. A final `#` is escaped, since Markdown would drop it."""
    line = f"{'#' * level} {markdown}"
    return _CLOSING_HASHES.sub(r"\\#", line) if line.endswith("#") else line


def target(url: str) -> str:
    """A URL as it can stand between the parentheses of a link or an image."""
    return _IN_URL.sub(lambda match: f"\\{match[0]}" if match[0] in "()&" else quote(match[0]), url)


def link(text: str, url: str) -> str:
    return f"[{inline(text)}]({target(url)})"


def code(text: str) -> str:
    """A code span, between more backticks than it holds."""
    ticks = "`" * (_longest_backticks(text) + 1)
    needs_padding = "`" in (text[0], text[-1]) or (text[0] == text[-1] == " " and text.strip())
    return f"{ticks} {text} {ticks}" if needs_padding else f"{ticks}{text}{ticks}"


def formula(tex: str, is_display: bool) -> str:
    """TeX between dollar signs, which nothing in it can end early."""
    spelt = {"$": r"\$", "`": r"{}^\backprime ", "\\": r"\backslash", r"\`": r"\grave "}
    tex = _DELIMITER_IN_TEX.sub(lambda match: spelt.get(match[0], match[0]), tex)
    delimiter = "$$" if is_display else "$"
    return delimiter + _MARKUP_IN_TEX.sub(r"\g<0> ", tex).strip() + delimiter


def fenced(text: str, language: str | None) -> str:
    """A code block, in a fence that it cannot close."""
    fence = "`" * max(3, _longest_backticks(text) + 1)
    info = language if language and _LANGUAGE.fullmatch(language) else ""
    return f"{fence}{info}\n{text}\n{fence}"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
