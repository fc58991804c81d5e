"""Make training pages from the manuals that Debian ships.

A generator puts each page's content in one element, so its reference text costs no labelling.
Unpack each package below into a folder of its name first, with `dpkg-deb -x`.
"""

import argparse
import json
import lzma
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import scrapy_biu

_PAGES_A_MANUAL = 16
_MAX_FILE_SIZE = 150_000
_SHORTEST_TEXT = 200
# What a reader may do without, although it stands in the content element.
_OPTIONAL = ".toc, .toctree-wrapper, .section-toc, .contents, .headerlink"


class Manual(NamedTuple):
    """Where a package has its pages, and where those have their content."""

    pages: str  # a glob
    content: str  # a selector
    navigation: str | None = None  # a selector of what is no content, inside that


_DOCBOOK = ".navheader, .navfooter"
MANUALS = {
    "cargo-doc": Manual("doc/cargo/**/*.html", "#main-content", ".out-of-band, .srclink"),
    "cppreference-doc-en-html": Manual(
        "en/c*/**/*.html", "#firstHeading, #mw-content-text", ".t-navbar, .editsection"
    ),
    "debian-handbook": Manual("html/[zjr][hau]-*/*.html", "body", "#banner, #title, .docnav"),
    "erlang-doc": Manual("doc/html/*.html", "#content", ".footer"),
    "exim4-doc-html": Manual("spec_html/ch*.html", "#chapter"),
    "gimp-help-zh-cn": Manual("zh_CN/*.html", "body", _DOCBOOK),
    "installation-guide-amd64": Manual("zh_CN/*.html", "body", _DOCBOOK),
    "kicad-doc-zh": Manual("zh/*.html", "#header > h1, #content"),
    "libghc-aeson-doc": Manual("html/Data-*.html", "#content", "#synopsis, #table-of-contents"),
    "libglib2.0-doc": Manual("gio/*.html", ".refentry"),
    "libpango1.0-doc": Manual("Pango/*.html", "#main"),
    "libreoffice-help-zh-cn": Manual("text/**/*.html", "#DisplayArea"),
    "mkdocs-doc": Manual("html/**/*.html", "[role=main]"),
    "nim-doc": Manual("html/*.html", "h1.title, #content"),
    "octave-doc": Manual("octave.html/*.html", "body", "div.header"),
    "postfix-doc": Manual("html/*.html", "body"),
    "python-django-doc": Manual("html/[rth]*/**/*.html", "#yui-main"),
    "python-markdown-doc": Manual("docs/**/*.html", "div.body"),
    "python-scrapy-doc": Manual("topics/*.html", "[role=main]"),
    "python3.11-doc": Manual("html/*/*.html", "div.body"),
    "qtbase5-doc-html": Manual("qtcore/*.html", ".mainContent", ".sidebar, .naviNextPrevious"),
    "sqlite3-doc": Manual("c3ref/*.html", "body", "body > div.nosearch:first-of-type"),
    "yard-doc": Manual("YARD/**/*.html", "#content"),
}


def _pages(folder: Path, package: str) -> Iterator[dict[str, str]]:
    """The manual's pages that have content, in an order that is mixed but always the same."""
    manual = MANUALS[package]
    navigation = [manual.navigation] if manual.navigation else []
    paths = (folder / package).rglob(manual.pages)
    for name in sorted((path.relative_to(folder).as_posix() for path in paths), key=_hash):
        path = folder / name
        if not path.is_file() or path.stat().st_size > _MAX_FILE_SIZE:
            continue
        html = path.read_text("utf-8", "replace")
        text = _text(html, manual.content, [*navigation, _OPTIONAL])
        if len(text) >= _SHORTEST_TEXT:
            allowed = _text(html, manual.content, navigation)
            yield {"id": name, "site": package, "html": html, "text": text, "allowed": allowed}


def _hash(name: str) -> int:
    return zlib.crc32(name.encode())


def _text(html: str, root: str, drop: list[str]) -> str:
    units = scrapy_biu.parse(html, rules=scrapy_biu.Rules(root=root, drop=drop)).units
    return "\n".join(unit["text"] for unit in units if unit["kind"] != "title")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder for each package")
    parser.add_argument("output", type=Path, help="such as more-manuals.jsonl.xz")
    args = parser.parse_args()
    with lzma.open(args.output, "wt", encoding="utf-8") as file:
        for package in MANUALS:
            pages = [*islice(_pages(args.folder, package), _PAGES_A_MANUAL)]
            print(f"{package}: {len(pages)} pages")
            file.writelines(json.dumps(page) + "\n" for page in pages)


if __name__ == "__main__":
    main()
