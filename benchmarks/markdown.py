"""The share of each kind of span that survives when Markdown is rendered and parsed again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from benchmarks.pages import parser, read_pages
from scrapy_biu import Unit, parse
from scrapy_biu.markup.text import is_unspaced

URL = "https://example.com/"
BAR = 0.97


def renderer() -> MarkdownIt:
    """CommonMark with GitHub's additions. Formulas are marked as a page would mark them."""
    markdown = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    markdown.use(dollarmath_plugin, double_inline=True).use(tasklists_plugin)

    def formula(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
        tag = "div" if tokens[index].block else "span"
        return f'<{tag} data-tex="{escape(tokens[index].content)}"></{tag}>'

    for rule in ("math_inline", "math_inline_double", "math_block", "math_block_label"):
        markdown.add_render_rule(rule, formula)
    return markdown


def spans(units: list[Unit]) -> Iterator[tuple[str, str]]:
    """The kind of each span, and what it covers or points to."""
    for unit in units:
        for span in unit["spans"]:
            kind: str = span["type"]
            text = "".join(unit["text"][span["start"] : span["end"]].split())
            if kind in ("strong", "emphasis") and any(map(is_unspaced, text)):
                yield f"{kind}, Chinese or Japanese", text
            if kind == "image":
                yield kind, MarkdownIt.normalizeLink(None, span["url"])  # type: ignore[arg-type]
            elif kind == "checkbox":
                yield kind, str(span["checked"])
            elif unit["kind"] == "code":
                yield "code block", f"{span['language']} {text}"
            elif kind != "time":  # Markdown has no way to write it
                yield kind, text


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("-v", "--verbose", action="store_true", help="show what is lost")
    options = arguments.parse_args()
    markdown = renderer()
    written: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    pages, changed = read_pages(options.folder, options.sample), 0
    for number, html in enumerate(pages):
        page = parse(html, URL, spans=True)
        without = [{key: value for key, value in u.items() if key != "spans"} for u in page.units]
        changed += without != parse(html, URL).units
        before = Counter(spans(page.units))
        again = parse(markdown.render(page.markdown()), URL, spans=True)
        missing = before - Counter(spans(again.units))
        written.update(kind for kind, _ in before.elements())
        lost.update(kind for kind, _ in missing.elements())
        for kind, text in missing if options.verbose else ():
            print(number, kind, repr(text[:100]))
    for kind, count in sorted(written.items()):
        print(f"{kind:30} {count:7} {1 - lost[kind] / count:7.1%}")
    print(f"asking for spans changed the units of {changed} of {len(pages)} pages")
    raise SystemExit(changed > 0 or any(lost[kind] > (1 - BAR) * written[kind] for kind in written))


if __name__ == "__main__":
    main()
