"""`-O FOLDER/`: a Markdown file for each page, at a path that follows its URL."""

import json
import os
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from scrapy_biu.crawl.tasks import digest

# Windows allows 260 characters in a whole path, and most systems 255 bytes in a name.
_LONGEST_NAME = 100  # bytes
_LONGEST_FOLDERS = 100  # characters

_PAGE_ENDING = re.compile(r"\.([sx]?html?|mht(ml)?|php|aspx?|jsp)(\.gz)?$", re.IGNORECASE)
_UNSAFE = re.compile(r'[<>:"/\\|?*~]|^[. ]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
# YAML reads JSON's strings, except for these characters, which JSON leaves as they are.
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


class Folder:
    """Writes pages' files. A file is a page's own if its front matter starts with that URL."""

    def __init__(self, path: Path) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self._path = path
        # Names that differ only in letter case are one file on Windows and macOS.
        self._taken = {self._key(file) for file in path.rglob("*.[mM][dD]")}

    def write(self, row: Mapping[str, Any]) -> None:
        """Write the file for a row of `biu-documents`, unless it has these bytes already."""
        url = row["url"]
        entries = (_entry(name, value) for name, value in row["metadata"].items() if value)
        text = f"{_opening(url)}{''.join(entries)}---\n\n{row['text']}"
        data = text.encode("utf-8", "backslashreplace")
        file = self.file_of(url)
        if file and file.read_bytes() == data:
            return
        file = file or self._new_file(url)
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_name(f".biu-{os.getpid()}.tmp")
        try:
            unfinished.write_bytes(data)
            unfinished.replace(file)
        finally:
            unfinished.unlink(missing_ok=True)

    def file_of(self, url: str | None) -> Path | None:
        """The file that this or an earlier run wrote for the page."""
        opening = _opening(url).encode()
        for file in self._choices(url):
            with suppress(OSError), file.open("rb") as old:
                if old.read(len(opening)) == opening and self._is_inside(file):
                    return file
        return None

    def _new_file(self, url: str | None) -> Path:
        for file in self._choices(url):
            if self._key(file) not in self._taken and self._is_inside(file) and not file.exists():
                self._taken.add(self._key(file))
                return file
        raise FileExistsError(f"{file} is in the way")

    def _choices(self, url: str | None) -> list[Path]:
        """The plain name, one that is unique to the URL, and that in the top folder."""
        *folders, name = _names(url or "")
        unique = f"{name}-{digest(url or '').hex()[:12]}.md"
        folder = self._path.joinpath(*folders)
        return [folder / f"{name}.md", folder / unique, self._path / unique]

    def _is_inside(self, file: Path) -> bool:
        """Whether the way to it is free of symbolic links, and of files in the place of folders."""
        way = [self._path / part for part in file.relative_to(self._path).parents[:-1]]
        is_blocked = any(p.is_symlink() or (p.exists() and not p.is_dir()) for p in way)
        return not is_blocked and not file.is_symlink()

    def _key(self, file: Path) -> bytes:
        path = file.relative_to(self._path).as_posix()
        return digest(unicodedata.normalize("NFKD", path.upper().casefold()))


def _names(url: str) -> list[str]:
    """The folders of a URL's file, and then its name without the ending.

    >>> _names("https://example.com/a/..%2F/%E8%8C%B6.html?page=2")
    ['example.com', 'a', '_._', '茶_page=2']
    """
    parts = urlsplit(url)
    if parts.scheme == "file":
        path = Path(url2pathname(parts.path))
        is_here = path.is_relative_to(Path.cwd())
        *folders, last = path.relative_to(Path.cwd()).parts if is_here else path.parts[1:]
    else:
        *folders, last = map(unquote, [parts.netloc.rpartition("@")[2], *parts.path.split("/")])
    name = _PAGE_ENDING.sub("", last) or "index"
    # A folder named `a.md` would be in the way of the page `a`.
    folders = [re.sub(r"(?i)\.(?=md$)", "_", _safe(folder)) for folder in folders if folder]
    while len("/".join(folders)) > _LONGEST_FOLDERS:
        folders.pop()
    return [*folders, _safe(f"{name}_{unquote(parts.query)}" if parts.query else name)]


def _safe(name: str) -> str:
    """A name that any file system takes."""
    name = "".join(char if char.isprintable() else "_" for char in name[:_LONGEST_NAME])
    name = _UNSAFE.sub("_", name.encode()[:_LONGEST_NAME].decode("utf-8", "ignore"))
    return f"_{name}" if _DEVICE.match(name) else name


def _opening(url: str | None) -> str:
    return f"---\n{_entry('url', url)}"


def _entry(name: str, value: object) -> str:
    """A line of YAML."""
    line = f"{name}: {json.dumps(value, ensure_ascii=False)}\n"
    return _NOT_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", line)
