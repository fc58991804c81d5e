"""The folder of saved pages that a benchmark runs on."""

import argparse
import gzip
from pathlib import Path


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("folder", type=Path, help="of .html and .html.gz files, at any depth")
    arguments.add_argument("--sample", type=int, default=200, help="how many of them to take")
    return arguments


def page_paths(folder: Path) -> list[Path]:
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.name.lower().removesuffix(".gz").endswith((".html", ".htm"))
    )
    if not paths:
        raise SystemExit(f"{folder} holds no pages")
    return paths


def read_pages(folder: Path, sample: int) -> list[str]:
    """Pages spread evenly over the folder."""
    paths = page_paths(folder)
    count = min(sample, len(paths))
    return [read_page(paths[n * len(paths) // count]) for n in range(count)]


def read_page(path: Path) -> str:
    """The corpora were saved as UTF-8, whatever their pages' `meta` elements still say."""
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8-sig", "replace")
