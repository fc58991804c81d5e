"""WARC archives: their records in this process, and the whole command on a few."""

import bz2
import gzip
import json
import lzma
import random
import re
import tarfile
import tracemalloc
import zipfile
import zlib
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.crawler import Crawler
from scrapy.spiders import Spider
from scrapy.statscollectors import DummyStatsCollector
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from scrapy_biu.cli import tape
from scrapy_biu.cli.inputs import Inputs
from tests.crawling import run_scrapy

SITE = "https://example.com/"
HTML = {"Content-Type": "text/html; charset=utf-8"}
PAGE = "<p>绿茶</p>".encode()


def record(name, body=PAGE, headers=HTML, status="200 OK", kind="response", site=SITE):
    """One record, as warcio writes it."""
    file = BytesIO()
    writer = WARCWriter(file, gzip=False)
    url = site + name
    if kind == "resource":
        options = {"warc_content_type": headers["Content-Type"]}
    else:
        options = {"http_headers": StatusAndHeaders(status, [*headers.items()], "HTTP/1.1")}
    writer.write_record(writer.create_warc_record(url, kind, BytesIO(body), len(body), **options))
    return file.getvalue()


def long_page(seed):
    return b"<p>" + random.Random(seed).randbytes(3000).hex().encode()


def chunked(body, end=b"0\r\n\r\n"):
    parts = [body[start : start + 5] for start in range(0, len(body), 5)]
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in parts) + end


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Gives the pages of an archive by their names, and its errors."""
    folder = tmp_path_factory.mktemp("archives")
    crawler = Crawler(Spider)
    crawler.stats = DummyStatsCollector(crawler)

    def read(data, name="a.warc", max_size=100_000):
        (folder / name).write_bytes(data)
        found = [page for page in Inputs(crawler, max_size, None).of(folder / name) if page]
        pages = {p.response.url.rpartition("/")[2]: p.response.text for p in found if p.response}
        errors = [f"{p.name.removeprefix(f'{folder}/')}: {p.error}" for p in found if p.error]
        return pages, errors

    return read


ABC = [record(name, long_page(name)) for name in "abc"]
ABC_PAGES = {name: long_page(name).decode() for name in "abc"}
WHOLE = b"".join(ABC)


@pytest.mark.parametrize(
    "data",
    [
        WHOLE,
        b"".join(map(gzip.compress, ABC)),
        gzip.compress(WHOLE),
        gzip.compress(WHOLE[:7000]) + gzip.compress(WHOLE[7000:]),
        b"".join(each[:-2] for each in ABC),
        b"\r\n\r\n".join(ABC),
        WHOLE.replace(b"WARC/1.0", b"WARC/1.1"),
        re.sub(rb"(https://example.com/.)", rb"<\1>", WHOLE),
    ],
    ids=["plain", "members", "one member", "members cut anywhere", "fewer", "more", "1.1", "wget"],
)
def test_the_ways_that_archives_are_written(read, data):
    assert read(data, name="any.name") == (ABC_PAGES, [])


GZIP, CHUNKED = {"Content-Encoding": "gzip"}, {"Transfer-Encoding": "Chunked"}


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("<p>绿茶</p>".encode("gbk"), {"Content-Type": "text/html; charset=gb2312"}),
        (PAGE, {}),
        (PAGE, {"content-type": "application/xhtml+xml"}),
        (gzip.compress(PAGE, mtime=0), HTML | GZIP),
        (zlib.compress(PAGE), HTML | {"Content-Encoding": "deflate"}),
        (chunked(PAGE), HTML | CHUNKED),
        (chunked(PAGE, b"0\r\nServer-Timing: a\r\n\r\n"), HTML | CHUNKED),
        (chunked(gzip.compress(PAGE, mtime=0)), HTML | GZIP | CHUNKED),
        (PAGE, HTML | GZIP | CHUNKED),  # stored decoded, with its old headers
        (PAGE, HTML | {"Content-Encoding": "identity"}),
    ],
)
def test_bodies(read, body, headers):
    assert read(record("a", body, headers)) == ({"a": "<p>绿茶</p>"}, [])


def test_a_brotli_body(read):
    body = pytest.importorskip("brotli").compress(PAGE)
    assert read(record("a", body, HTML | {"Content-Encoding": "br"})) == ({"a": "<p>绿茶</p>"}, [])


def test_records_that_are_no_page_are_no_error(read):
    others = [
        record("image", bytes(range(256)) * 2000, {"Content-Type": "image/png"}),
        record("pdf", b"%PDF-1.7 ..."),
        record("json", b'{"a": "<p>"}'),
        record("sitemap", b"<urlset>" * 20_000, {"Content-Type": "text/xml"}),
        record("gone", status="404 Not Found"),
        record("moved", status="301 Moved"),
        record("empty", b""),
        record("again", b"", kind="revisit"),
        record("log", b"<p>", {"Content-Type": "text/plain"}, kind="resource"),
    ]
    pages, errors = read(b"".join([*others, record("saved", kind="resource")]))
    assert (list(pages), errors) == (["saved"], [])


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 0x55]) + data[position + 1 :]


def with_length(data, change):
    length = int(data.split(b"Content-Length: ")[1].split()[0])
    return data.replace(b"Length: %d" % length, b"Length: %d" % (length + change), 1)


B = ABC[1]
CUT, DIGEST = "it is cut short or corrupt", "its content does not match its digest"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (B[:2000], CUT),
        (with_length(B, -50), CUT),
        (with_length(B, 500), CUT),
        (with_length(B, 10**12), CUT),
        (B.replace(b"Content-Length", b"Content-Size"), "it has no length"),
        (flipped(B, 3000), DIGEST),
        (record("b", b"\x1f\x8b\x08 broken", HTML | GZIP), "its body cannot be decompressed"),
        (record("b", bytes(range(99)), HTML | {"Content-Encoding": "x"}), "its Content-Encoding"),
    ],
    ids=range(8),
)
def test_a_damaged_record_is_named_and_the_rest_is_read(read, pack, damaged, cause):
    pages, (error,) = read(b"".join(map(pack, [ABC[0], damaged, ABC[2]])))
    assert pages == {name: ABC_PAGES[name] for name in "ac"}
    assert error.startswith(f"a.warc, record 2 (https://example.com/b): damaged record: {cause}")


PRICE = b"<p>" + long_page(1) + b"<p>The price is $1,299"


def with_header(data, line):
    return data.replace(b"\r\n", b"\r\n" + line + b"\r\n", 1)


def raw_response(name, block):
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {SITE}{name}\r\n"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


@pytest.mark.parametrize(
    ("partial", "cause"),
    [
        (with_header(record("b", PRICE[:-4]), b"WARC-Truncated: length"), "WARC-Truncated: length"),
        (with_header(record("b", PRICE[:-4], {}), b"warc-truncated: time"), "WARC-Truncated: time"),
        (with_header(record("b", PRICE[:-4]), b"WARC-Segment-Number: 1"), "several records"),
        (record("b", PRICE[:-4], HTML | {"Content-Length": "6028"}), "6,024 of 6,028 bytes"),
        (record("b", chunked(PRICE, b"")[:-5], HTML | CHUNKED), "chunks are cut short"),
        (record("b", chunked(PRICE, b""), HTML | CHUNKED), "chunks are cut short"),
        (record("b", chunked(PRICE)[:99] + chunked(PRICE)[202:], HTML | CHUNKED), "or corrupt"),
        (record("b", gzip.compress(PRICE)[:-12], HTML | GZIP), "cut short"),
        (record("b", chunked(gzip.compress(PRICE)[:-12]), HTML | GZIP | CHUNKED), "cut short"),
        (
            record("b", zlib.compress(PRICE)[:-9], HTML | {"Content-Encoding": "deflate"}),
            "cut short",
        ),
        (record("b", PRICE[:-4], status="206 Partial Content"), "206"),
        (record("b", gzip.compress(PRICE)), "gzipped, and it has no Content-Encoding"),
        (record("b", bytes(range(256))), "binary data"),
        (record("b", PRICE, {"Content-Type": "text/xml", "Content-Length": "9999"}), "of 9,999"),
    ],
    ids=range(14),
)
def test_a_part_of_a_page_is_named_and_not_read(read, partial, cause):
    pages, (error,) = read(ABC[0] + partial + ABC[2])
    assert list(pages) == ["a", "c"]
    assert error.startswith("a.warc, record 2 (https://example.com/b): ")
    assert cause in error


@pytest.mark.parametrize(("module", "encoding"), [("brotli", "br"), ("backports.zstd", "zstd")])
def test_a_cut_body_in_a_newer_compression(read, module, encoding):
    body = pytest.importorskip(module).compress(PRICE * 9 + long_page(2))
    headers = HTML | {"Content-Encoding": encoding}
    pages, (error,) = read(record("a", body, headers) + record("b", body[:-9], headers))
    assert list(pages) == ["a"]
    assert "cut short" in error


@pytest.mark.parametrize(
    "interim", [b"100 Continue\r\n", b"103 Early Hints\r\nLink: </a.css>; rel=preload\r\n"]
)
def test_interim_answers_come_before_the_page(read, interim):
    block = b"HTTP/1.1 %s\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Tea" % interim
    assert read(raw_response("a", block)) == ({"a": "<p>Tea"}, [])


def test_headers_that_are_folded_or_not_utf_8(read):
    block = "HTTP/1.0 200\nContent-Type: text/html;\n\tcharset=gbk\n\n<p>绿茶".encode("gbk")
    data = raw_response("a b?茶", block).replace("茶".encode(), "茶".encode("gbk"))
    assert read(data) == ({"a%20b?%B2%E8": "<p>绿茶"}, [])


def test_a_cut_record_that_is_no_page_is_no_error(read):
    for headers in ({"Content-Type": "application/pdf"}, {"Content-Type": "text/xml"}, {}):
        cut = with_header(record("a", b"%PDF-1.7", headers), b"WARC-Truncated: length")
        assert read(cut) == ({}, [])


def packed(module, mode):
    file = BytesIO()
    if module is zipfile:
        with zipfile.ZipFile(file, mode) as archive:
            archive.writestr("archive/data.warc", WHOLE)
    else:
        with tarfile.open(fileobj=file, mode=mode) as archive:
            archive.addfile(tarfile.TarInfo("page.html"))
    return file.getvalue()


ARC = b"filedesc://a.arc 0.0.0.0 20240305 text/plain 9\n1 0 Alexa\n"


@pytest.mark.parametrize(
    ("name", "data", "what"),
    [
        ("a.arc", ARC, "an ARC archive"),
        ("a.arc.gz", gzip.compress(ARC), "an ARC archive"),
        ("a.wacz", packed(zipfile, "w"), "a WACZ or ZIP file"),
        ("a.warc.zst", b"\x28\xb5\x2f\xfd" + bytes(20), "compressed with Zstandard"),
        ("a.warc.zst", b"\x5d\x2a\x4d\x18" + bytes(20), "compressed with Zstandard"),
        ("a.warc.bz2", bz2.compress(WHOLE), "compressed with bzip2"),
        ("a.warc.xz", lzma.compress(WHOLE), "compressed with xz"),
        ("a.tar.gz", packed(tarfile, "w:gz"), "a tar file"),
    ],
    ids=range(8),
)
def test_other_containers_are_refused_by_name(read, name, data, what):
    pages, (error,) = read(data, name)
    assert not pages
    assert error.startswith(f"{name}: it is {what}")


def test_a_record_cut_in_its_headers_lends_its_url_to_no_other(read):
    pages, errors = read(B[: B.index(b"WARC-Date") + 5] + ABC[2])
    assert pages == {"c": ABC_PAGES["c"]}
    assert errors == ["a.warc, record 1: damaged record: its headers are cut short or corrupt"]


def test_a_copied_record_with_a_stale_digest_is_read(read):
    assert read(B.replace(b"200 OK", b"200 Ok")) == ({"b": ABC_PAGES["b"]}, [])


@given(st.booleans(), st.integers(0, 2), st.floats(0.001, 0.99), st.booleans())
def test_damage_anywhere_costs_one_record_at_most(read, is_gzip, number, where, is_cut):
    parts = [gzip.compress(each, mtime=0) if is_gzip else each for each in ABC]
    position = int(where * len(parts[number]))
    parts[number] = parts[number][:position] if is_cut else flipped(parts[number], position)
    pages, errors = read(b"".join(parts), name="a.warc.gz" if is_gzip else "a.warc")
    others = {name: page for name, page in ABC_PAGES.items() if name != "abc"[number]}
    assert others.items() <= pages.items()
    assert set(pages.values()) <= set(ABC_PAGES.values())
    if is_gzip:  # without compression, nothing vouches for the headers
        assert len(pages) + len(errors) == 3


def test_a_wrong_checksum_names_its_record(read):
    pages, errors = read(flipped(gzip.compress(record("a")), -6) + gzip.compress(B))
    assert (list(pages), errors) == (
        ["b"],
        [f"a.warc, record 1 (https://example.com/a): damaged record: {CUT}"],
    )


def test_what_lies_too_far_back_to_read_again_is_reported(read, monkeypatch):
    monkeypatch.setattr(tape, "REWIND_LIMIT", 20_000)
    pages, errors = read(with_length(B, 10**12) + ABC[0] * 100 + ABC[2])
    assert list(pages) == ["a", "c"]
    assert errors[0].endswith("bytes were passed over")


def test_bombs_are_not_held_in_memory(read):
    huge = b"<p>" + b" " * 100_000_000
    bombs = [record("inner", gzip.compress(huge), HTML | GZIP), record("outer", huge), B]
    data = b"".join(map(gzip.compress, bombs))
    tracemalloc.start()
    pages, errors = read(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(pages) == ["b"]
    assert [error.endswith("100,000 bytes (BIU_MAX_SIZE)") for error in errors] == [True, True]
    assert peak < 60_000_000


def test_the_command_on_a_folder_of_archives(tmp_path):
    (tmp_path / "1.warc.gz").write_bytes(b"".join(map(gzip.compress, [ABC[0], B[:2000], ABC[2]])))
    (tmp_path / "2.WARC").write_bytes(record("d/e", b"<a href=f>link</a>"))
    run = run_scrapy("biu", ".", "-f", "jsonl", cwd=tmp_path)
    items = [json.loads(line) for line in run.stdout.splitlines()]
    assert [item["url"] for item in items] == [
        f"https://example.com/{n}" for n in ("a", "c", "d/e")
    ]
    assert items[2]["bius"][0]["links"][0]["url"] == "https://example.com/d/f"
    assert run.returncode == 1
    assert run.stderr == (
        f"Skipped 1.warc.gz, record 2 (https://example.com/b): damaged record: {CUT}\n"
    )


def test_an_archive_without_pages(tmp_path):
    (tmp_path / "a.warc").write_bytes(record("gone", status="404 Not Found"))
    (tmp_path / "out.json").write_text("an earlier result")
    run = run_scrapy("biu", "a.warc", "-O", "out.json", cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, "Found no HTML page\n")
    assert json.loads((tmp_path / "out.json").read_text()) == []
