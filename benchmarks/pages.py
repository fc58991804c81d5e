"""The folder of saved pages that a benchmark runs on."""

import argparse
import gzip
from pathlib import Path

from w3lib.encoding import html_to_unicode


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("folder", type=Path, help="of .html and .html.gz files, at any depth")
    arguments.add_argument("--sample", type=int, default=200, help="how many of them to take")
    return arguments


def read_pages(folder: Path, sample: int) -> list[str]:
    """Pages spread evenly over the folder."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.name.lower().removesuffix(".gz").endswith((".html", ".htm"))
    )
    if not paths:
        raise SystemExit(f"{folder} holds no pages")
    count = min(sample, len(paths))
    return [_text(paths[n * len(paths) // count]) for n in range(count)]


def _text(path: Path) -> str:
    data = path.read_bytes()
    return html_to_unicode(None, gzip.decompress(data) if path.suffix == ".gz" else data)[1]
