"""Comparing two stored feeds, page by page. A temporary database holds them, and not memory."""

import gzip
import json
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from scrapy_biu.changes.diff import PageChanges, Patterns, page_changes

FEED_NAME = re.compile(r"\.(jsonl?|jsonlines|jl|ndjson)(\.gz)?$", re.IGNORECASE)


def feed_changes(old: Path, new: Path, field: str, ignore: Patterns) -> Iterator[PageChanges]:
    """The pages that differ between two feeds, both of which are read before this returns.

    Raises `ValueError` for a file that is no JSON Lines feed with a `url` and units.
    """
    db = sqlite3.connect("")
    db.execute("CREATE TABLE rows (url, side, position, units, PRIMARY KEY (url, side, position))")
    for side, path in enumerate((old, new)):
        # Of a page's items, the first with units stands for it.
        db.executemany(
            f"INSERT INTO rows VALUES (?, {side}, ?, ?) "
            "ON CONFLICT DO UPDATE SET units = excluded.units WHERE units = 'null'",
            _rows(path, field),
        )
    return _changes(db, ignore)


def _rows(path: Path, field: str) -> Iterator[tuple[str, int, str]]:
    """The URL and the units of each item, or of each row of `biu-jsonl`, with its position."""
    number = pages = 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for line in file:
                number += 1
                row = json.loads(line) if line.strip() else {}
                if not isinstance(row, dict):
                    raise ValueError("it is not an item")
                is_unit = field not in row and "position" in row
                if isinstance(row.get("url"), str) and (is_unit or field in row):
                    units = [row] if is_unit else row[field]
                    if not all(isinstance(unit["text"], str) for unit in units or ()):
                        raise TypeError
                    pages += 1
                    yield (
                        json.dumps(row["url"]),
                        int(row["position"]) if is_unit else 0,
                        json.dumps(units),
                    )
    except (TypeError, KeyError):
        raise ValueError(f"{path}, line {number}: {field!r} holds no units with a text") from None
    except (ValueError, RecursionError):
        raise ValueError(f"{path}, line {number}: expected JSON Lines, in UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{path} cannot be read: {error}") from None
    if number and not pages:
        raise ValueError(f"no item of {path} has a url and {field!r}. BIU_FIELD names that field")


def _changes(db: sqlite3.Connection, ignore: Patterns) -> Iterator[PageChanges]:
    query = "SELECT units FROM rows WHERE url = ? AND side = ? ORDER BY position"
    with closing(db):
        for (url,) in db.execute("SELECT DISTINCT url FROM rows ORDER BY url"):
            old, new = ([json.loads(row[0]) for row in db.execute(query, (url, n))] for n in (0, 1))
            if None not in old + new:  # a page that could not be parsed is not known to differ
                page = page_changes(json.loads(url), _joined(old), _joined(new), ignore)
                if page.status != "same":
                    yield page


def _joined(parts: list[Any]) -> Any:
    return [unit for part in parts for unit in part] if parts else None
