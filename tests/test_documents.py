"""The outputs with a file or a row for each page."""

import json
import os
import sys
import unicodedata
from io import BytesIO
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from scrapy.settings import Settings

from scrapy_biu import parse
from scrapy_biu.cli.folder import Folder
from scrapy_biu.crawl import documents
from scrapy_biu.crawl.settings import read_config
from tests.crawling import ADDON, PageSpider, crawl, run_scrapy
from tests.test_archives import record

PAGE = """<html lang=zh><title>绿茶</title><meta name=author content="Ann Lee"><h1>绿茶</h1>
<p>Use <em>green</em> <a href=/leaves>leaves</a><img src=/a.png alt=Cup>"""
ODD = [
    *("", "index.html", "a", "a.html", "A.html", "a/", "A/", "a//", "a.md/b", "a.", "a%20"),
    *("a?b=1", "a?b=2", "a?B=1", "a_b=1", "a%2Fb", "a/b", "a%5Cb", "C:%5Cx", "a%00", "%FF", "%FE"),
    *("..%2F..%2Fx", "%2e%2e/%2e%2e/x", "../../x", "..%5C..%5Cx", ".git/config", "PROGRA~1/a"),
    *(
        "CON",
        "con.html",
        "nul.txt",
        "COM1/a",
        "aux%20.x",
        "茶/绿茶.html",
        "caf%C3%A9",
        "cafe%CC%81",
    ),
    *("x" * 1000, "x" * 1001, "茶" * 1000, "x/" * 500, "x/" * 501, "?" + "q" * 1000),
]


def row(url, text="Text\n", **metadata):
    return {"url": url, "text": text, "metadata": metadata}


def read(folder):
    """Each file's front matter and text."""
    files = (file for file in folder.rglob("*") if file.is_file())
    parts = {file: file.read_bytes().decode().split("\n---\n\n", 1) for file in files}
    return {file: (yaml.safe_load(front), text) for file, (front, text) in parts.items()}


def test_odd_urls_get_distinct_files_that_any_system_takes(tmp_path):
    urls = [f"https://example.com/{path}" for path in ODD] + ["http://example.com/a", "http://../"]
    top = tmp_path / "one" / "two" / "docs"
    for url in urls:  # each in a run of its own
        Folder(top).write(row(url))
    files = read(tmp_path)
    assert sorted(front["url"] for front, _ in files.values()) == sorted(urls)
    names = [file.relative_to(top).as_posix() for file in files]
    assert len({unicodedata.normalize("NFD", name).lower() for name in names}) == len(urls)
    assert {"example.com/index.md", "example.com/茶/绿茶.md", "example.com/a_b=1.md"} < set(names)
    for name in names:
        assert len(name) < 220
        for part in name.split("/"):
            assert part == part.strip(". ")
            assert not set(part) & set('<>:"\\|?*\0')
            assert not PureWindowsPath(part).is_reserved()
    again = Folder(top)
    for url in reversed(urls):
        again.write(row(url, "New\n"))
    assert read(top) == {file: (front, "New\n") for file, (front, _) in files.items()}


def test_only_a_file_that_differs_is_written(tmp_path):
    Folder(tmp_path).write(row("http://h/a"))
    os.utime(tmp_path / "h" / "a.md", (0, 0))
    Folder(tmp_path).write(row("http://h/a"))
    assert (tmp_path / "h" / "a.md").stat().st_mtime == 0


def test_other_files_are_left_alone(tmp_path):
    top, outside = tmp_path / "docs", tmp_path / "outside"
    (top / "h").mkdir(parents=True)
    outside.mkdir()
    theirs = [top / "h" / name for name in ("a.md", "B.md", "c")]
    for file in theirs:
        file.write_text("mine")
    (top / "h" / "d").symlink_to(outside)
    (top / "h" / "e.md").symlink_to(outside / "e.md")
    urls = [f"http://h/{path}" for path in ("a", "b", "c/1", "d/1", "e")]
    for url in urls:
        Folder(top).write(row(url))
    assert [file.read_text() for file in theirs] == ["mine"] * 3
    assert not [*outside.iterdir(), *top.glob("h/b.md")]
    assert all(map(Folder(top).file_of, urls))


@given(st.text(st.characters(), min_size=1))
@example('a: b\n---\n\n# "c" \\ &d !!e \x85\u2028\ufeff\uffff\x7f\U0001f375')
@example("2024-03-05")
@example("no")
def test_front_matter_is_yaml_whatever_the_title(title):
    with TemporaryDirectory() as path:
        folder = Folder(Path(path))
        folder.write(row("http://h/", title=title, authors=[title], image=None))
        ((front, _),) = read(Path(path)).values()
    assert front == {"url": "http://h/", "title": title, "authors": [title]}


def test_an_archive_as_rows(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    broken = b'<script type=application/ld+json>{"@type":"Article","headline":"a\\ud800"}</script>'
    pages = [record("bare", broken + b"<p>x"), *(record("a", PAGE.encode()) for _ in range(2))]
    (tmp_path / "a.warc").write_bytes(b"".join(pages))
    options = ["-O-:biu-documents", "-Oa.parquet", "--no-images", "-sBIU_UNIT_FIELDS=text"]
    run = run_scrapy("biu", "a.warc", *options, cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, "")
    rows = [json.loads(line) for line in run.stdout.splitlines()]
    assert parquet.read_table(tmp_path / "a.parquet").to_pylist() == rows
    assert len({row["id"] for row in rows}) == 3
    page = parse(PAGE, "https://example.com/a")
    assert list(rows[1]) == ["id", "url", "text", "metadata", "warc_id", "warc_date"]
    assert (rows[1]["text"], rows[1]["metadata"]) == (page.markdown(images=False), page.metadata())
    assert "WARC-Record-ID: {warc_id}\r\n".format(**rows[1]).encode() in pages[1]
    assert "WARC-Date: {warc_date}\r\n".format(**rows[1]).encode() in pages[1]


def test_duplicates_in_an_archive(tmp_path):
    (tmp_path / "a.warc").write_bytes(b"".join(record(name, PAGE.encode()) for name in "abc"))
    run = run_scrapy("biu", "a.warc", "-Odocs/", "-sBIU_DEDUPLICATE=1", cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, "Duplicates left out: 2\n")
    assert list(read(tmp_path / "docs")) == [tmp_path / "docs" / "example.com" / "a.md"]


class TwoItemsSpider(PageSpider):
    def parse(self, response):
        yield from ({"number": number} for number in range(2))


def test_the_feeds_of_a_crawl(site, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    site["/"] = PAGE
    options = {"item_export_kwargs": {"links": False}}
    feeds = {
        tmp_path / name: {"format": f"biu-{name}", **options} for name in ("documents", "parquet")
    }
    settings = {"FEEDS": feeds, "BIU_SPANS": True, "BIU_METADATA_FIELD": "about"}
    assert len(crawl(site.urls, ADDON | settings, TwoItemsSpider).items) == 2
    written = json.loads((tmp_path / "documents").read_bytes())
    page = parse(PAGE, site.url())
    assert written == row(site.url(), page.markdown(links=False), **page.metadata()) | {
        "id": written["id"]
    }
    no_capture = {"warc_id": None, "warc_date": None}
    assert parquet.read_table(tmp_path / "parquet").to_pylist() == [written | no_capture]


def test_parquet_is_streamed_with_one_schema(monkeypatch):
    parquet = pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(documents, "_GROUP_SIZE", 1)
    files = [BytesIO(), BytesIO()]
    for file, metadata in zip(files, ([], [{}, parse(PAGE).metadata()]), strict=True):
        exporter = documents.ParquetExporter(file, read_config(Settings()))
        exporter.start_exporting()
        for each in metadata:
            before = file.tell()
            exporter.export_row(documents.document_row(None, "text", each, {}))
            assert file.tell() > before
        exporter.finish_exporting()
    assert parquet.read_schema(files[0]) == parquet.read_schema(files[1])


def test_parquet_says_what_it_lacks_and_what_it_cannot_do(monkeypatch, tmp_path):
    (tmp_path / "old").write_bytes(b"PAR1")
    with (tmp_path / "old").open("ab") as file, pytest.raises(ValueError, match="cannot be added"):
        documents.ParquetExporter(file, read_config(Settings()))
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ValueError, match=r"extra \[parquet]"):
        documents.ParquetExporter(BytesIO(), read_config(Settings()))
