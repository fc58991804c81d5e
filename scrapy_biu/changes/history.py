"""The history: an SQLite file with each page as the last crawl saw it.

A crawl is one transaction, so one that is killed leaves no trace. Until its end, what it sees goes
into `visits`, and every page is compared with what the crawls before it saw.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from scrapy_biu.changes.diff import PageChanges

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"BIUh")
# docs/changes.rst describes the columns.
_COLUMNS = "url, seen, body, is_xhtml, sheets, lines, content, is_doubtful"
_SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    BEGIN;
    CREATE TABLE pages ({_COLUMNS}, PRIMARY KEY (url));
    CREATE INDEX pages_by_content ON pages (content);
    CREATE TABLE texts (digest PRIMARY KEY, checksum, data);
    CREATE TABLE visits (status, {_COLUMNS}, changes, PRIMARY KEY (url));
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {VERSION};
    COMMIT"""
_PAUSE = ["UPDATE visits SET changes = NULL"]
_FINISH = [
    f"REPLACE INTO pages SELECT {_COLUMNS} FROM visits WHERE body NOT NULL",
    """UPDATE pages SET is_doubtful = 1
        WHERE url IN (SELECT url FROM visits WHERE status = 'doubtful')""",
    "DELETE FROM pages WHERE url IN (SELECT url FROM visits WHERE status = 'removed')",
    "DELETE FROM visits",
    """DELETE FROM texts WHERE digest NOT IN
        (SELECT body FROM pages UNION SELECT value FROM pages, json_each(sheets))""",
]
_CAUSES = {
    "SQLITE_BUSY": "it is in use",
    "SQLITE_CORRUPT": "it is damaged",
    "SQLITE_NOTADB": "it is damaged, or is no history",
}


class Version(NamedTuple):
    """What a history keeps of a page."""

    body: str
    is_xhtml: bool
    sheets: Mapping[str, str]
    lines: str  # a digest of its main lines, and of how they were read
    content: bytes | None  # its digest among duplicates


class Known(NamedTuple):
    """A page as it was last seen. Most are never read again, so its texts are still compressed."""

    seen: str
    body: bytes
    is_xhtml: bool
    sheets: dict[str, bytes]
    lines: str
    is_doubtful: bool


def unpacked(data: bytes) -> str:
    """A text of a history."""
    return zlib.decompress(data).decode("utf-8", "surrogatepass")


class History:
    """An open history, which nobody else can use meanwhile. Raises `ValueError` for a bad file."""

    def __init__(self, path: str) -> None:
        self._path = path
        try:
            self._db = sqlite3.connect(Path(path).absolute(), timeout=0, isolation_level=None)
            try:
                self._begin()
            except Exception:
                self._db.close()
                raise
        except (sqlite3.Error, ValueError) as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorname", ""), error)
            raise ValueError(f"The history {path} cannot be used: {cause}") from None

    def _begin(self) -> None:
        db = self._db
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        if not self._one("PRAGMA page_count"):
            db.executescript(_SCHEMA)
        if self._one("PRAGMA application_id") != _APPLICATION_ID:
            raise ValueError("it is another program's database")
        if (version := self._one("PRAGMA user_version")) != VERSION:
            raise ValueError(f"its format, {version}, needs a newer scrapy-biu")
        db.execute("BEGIN EXCLUSIVE")
        db.create_function("crc32", 1, zlib.crc32)
        bad_text = "SELECT 1 FROM texts WHERE crc32(data) != checksum"
        if self._one("PRAGMA integrity_check(1)") != "ok" or self._one(bad_text):
            raise ValueError("it is damaged")
        db.execute("CREATE TEMP TABLE failures (url PRIMARY KEY, reason)")  # only for the report

    def forget_visits(self) -> None:
        """Drop what a paused crawl saw, so that its changes are reported again."""
        self._write("DELETE FROM visits")

    def known(self, url: str) -> Known | None:
        """The page as the crawls before this one left it."""
        query = "SELECT seen, body, is_xhtml, sheets, lines, is_doubtful FROM pages WHERE url = ?"
        if not (row := self._db.execute(query, (url,)).fetchone()):
            return None
        seen, body, is_xhtml, digests, lines, is_doubtful = row
        data = "SELECT data FROM texts WHERE digest = ?"
        sheets = {url: self._one(data, digest) for url, digest in json.loads(digests).items()}
        return Known(seen, self._one(data, body), bool(is_xhtml), sheets, lines, bool(is_doubtful))

    def knows(self, url: str) -> bool:
        return bool(self._one("SELECT 1 FROM pages WHERE url = ?", url))

    def status(self, url: str) -> str | None:
        """What this crawl has found of the page, if anything."""
        return self._one("SELECT status FROM visits WHERE url = ?", url)  # type: ignore[no-any-return]

    def unvisited(self) -> Iterator[str]:
        """The known pages of which this crawl has found nothing yet."""
        query = "SELECT min(url) FROM pages WHERE url > ?"
        url = ""
        while url := self._one(query, url):
            if not self.status(url):
                yield url

    def holders(self, content: bytes | None) -> list[str]:
        """The known pages that had this text."""
        rows = self._db.execute("SELECT url FROM pages WHERE content = ?", (content,))
        return [url for (url,) in rows]

    def visit(self, page: PageChanges, version: Version | None) -> None:
        """Note what this crawl found of a page. Without a version, the known one stays."""
        values: list[Any] = [None] * 7
        if version:
            sheets = json.dumps({url: self._store(css) for url, css in version.sheets.items()})
            now = datetime.now(UTC).isoformat(timespec="seconds")
            body = self._store(version.body)
            values = [now, body, version.is_xhtml, sheets, version.lines, version.content, False]
        changes = zlib.compress(json.dumps(page).encode(), 1)
        self._write(
            f"REPLACE INTO visits VALUES ({', '.join('?' * 10)})",
            page.status,
            page.url,
            *values,
            changes,
        )

    def note_failure(self, url: str, reason: str) -> None:
        """Note that a page could not be checked. It may still turn up in this crawl."""
        texts = (text.encode("utf-8", "backslashreplace").decode() for text in (url, reason))
        self._write("REPLACE INTO failures VALUES (?, ?)", *texts)

    def changes(self) -> Iterator[PageChanges]:
        """The pages that were new, changed, removed or doubtful, or failed, since any pause."""
        query = "SELECT changes FROM visits WHERE status != 'same'"
        for (data,) in self._db.execute(f"{query} AND changes NOT NULL ORDER BY url"):
            yield PageChanges(*json.loads(unpacked(data)))
        query = "SELECT url, reason FROM failures WHERE url NOT IN (SELECT url FROM visits)"
        for url, reason in self._db.execute(f"{query} ORDER BY url"):
            yield PageChanges(url, "failed", None, [], reason=reason)

    def counts(self) -> dict[str, int]:
        """How many pages have each status."""
        return dict(self._db.execute("SELECT status, count(*) FROM visits GROUP BY status"))

    def commit(self, is_paused: bool) -> None:
        """Make this crawl the last one, or keep its visits until it goes on."""
        for statement in [*(_PAUSE if is_paused else _FINISH), "COMMIT"]:
            self._write(statement)

    def close(self) -> None:
        """Let go of the file. Without a `commit`, it is as it was."""
        self._db.close()

    def _store(self, text: str) -> str:
        """The digest under which a text is kept. Pages share their sheets that way."""
        data = text.encode("utf-8", "surrogatepass")
        digest = sha256(data).hexdigest()[:32]
        if not self._one("SELECT 1 FROM texts WHERE digest = ?", digest):
            data = zlib.compress(data, 1)
            self._write("INSERT INTO texts VALUES (?, ?, ?)", digest, zlib.crc32(data), data)
        return digest

    def _write(self, statement: str, *arguments: object) -> None:
        try:
            if not self._db.in_transaction:  # SQLite ends it by itself when the disk is full
                raise sqlite3.OperationalError("an earlier write failed")
            self._db.execute(statement, arguments)
        except sqlite3.Error as error:
            raise OSError(f"{self._path}: {error}") from None

    def _one(self, query: str, *arguments: object) -> Any:
        row = self._db.execute(query, arguments).fetchone()
        return row and row[0]
