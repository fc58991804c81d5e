"""The command gives what the library does, from every kind of input, with workers or without."""

import gzip
import json
import os
import signal
import subprocess

import pytest

from scrapy_biu import Rules, parse
from scrapy_biu.cli.formats import CHANGE_FORMATS, FORMATS, PAGE_METHODS
from tests.crawling import EXAMPLE, ROOT, Reply, run_scrapy, scrapy_command, texts
from tests.test_archives import record

POST = "<div class=post><b>user{0}</b><p>2024-05-0{0}<p>My post about tea, part {0}.</div>"
RICH = f"""<html lang=en><title>Tea</title><h1>Tea</h1>
<p>Use <code>2<sup>3</sup></code> <em>green</em> <a href=http://h/leaves>leaves</a>
<img src=http://h/a.png alt=Cup>
<p>Origin: Hangzhou<table><tr><th>Land<th>Tea<tr><td rowspan=2>China<td>Longjing<tr><td>Biluochun
</table>{"".join(map(POST.format, range(1, 5)))}"""
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def rich(tmp_path):
    """Runs the command on a page, and gives the text of each format. `url` is the page's."""
    (tmp_path / "page.html").write_text(RICH, "utf-8")

    def run(formats, *options):
        outputs = [f"-O{name}.out:{name}" for name in formats]
        done = run_scrapy("biu", "page.html", *outputs, *options, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        return [(tmp_path / f"{name}.out").read_text("utf-8") for name in formats]

    run.url = (tmp_path / "page.html").as_uri()
    return run


def test_the_methods_of_a_page(rich):
    page = parse(RICH, rich.url)
    methods = [name for name in PAGE_METHODS if name != "product"]  # the page sells nothing
    for name, text in zip(methods, rich(methods), strict=True):
        assert json.loads(text) == {"url": rich.url, name: getattr(page, name)()}
        assert getattr(page, name)()


def test_spans_literal_text_and_fields_come_from_the_settings(rich):
    page = parse(RICH, rich.url, Rules(literal=True), spans=True)
    fields = [*PAGE_METHODS, "markdown", "xhtml"]
    settings = [f"-sBIU_{name.upper()}_FIELD={name}" for name in fields]
    (text,) = rich(["jsonl"], "-sBIU_SPANS=1", "-sBIU_LITERAL=1", *settings)
    expected = {name: getattr(page, name)() for name in fields}
    assert json.loads(text) == {"url": rich.url, "bius": page.units, **expected}


def test_markdown_has_all_its_markup_whatever_keys_the_units_have(rich):
    expected = parse(RICH, rich.url).markdown()
    assert "*green*" in expected
    settings = ["-sBIU_MARKDOWN_FIELD=md", "-sBIU_UNIT_FIELDS=text"]
    item, plain, framed = rich(["jsonl", "markdown", "biu-markdown"], *settings)
    assert json.loads(item)["md"] == plain == expected
    assert framed == f"Source: [{rich.url}]({rich.url})\n\n{expected}\n---\n\n"


@pytest.mark.parametrize("part", ["links", "images"])
def test_markdown_without(rich, part):
    page = parse(RICH, rich.url)
    assert rich(["markdown"], f"--no-{part}") == [page.markdown(**{part: False})]
    assert page.markdown(**{part: False}) != page.markdown()


@pytest.mark.parametrize("workers", [0, 1])
def test_chunks_by_tokens_as_markdown(rich, tmp_path, workers):
    (tmp_path / "words.py").write_text("def count(text): return len(text.split())")
    options = "--max-tokens 14 --count-tokens words.count --markdown -sBIU_METADATA_FIELD=about"
    (text,) = rich(["biu-chunks"], *options.split(), f"--workers={workers}")
    page = parse(RICH, rich.url)
    chunks = page.chunks(max_tokens=14, count_tokens=lambda text: len(text.split()), markdown=True)
    assert len(chunks) > 3
    assert json_lines(text) == [
        {"item_url": rich.url, "about": page.metadata(), "position": position, **chunk}
        for position, chunk in enumerate(chunks)
    ]


def test_chunks_of_the_whole_document_with_ids(rich):
    (text,) = rich(["biu-chunks"], "--whole", "--ids", "--min-chars=60", "--max-chars=90")
    chunks = parse(RICH, rich.url, main_content="whole").chunks(90, min_chars=60, ids=True)
    assert [{key: row[key] for key in chunks[0]} for row in json_lines(text)] == chunks


def piped(data, *options):
    command = scrapy_command("biu", "-", "-f", "jsonl", *options)
    done = subprocess.run(command, input=data, capture_output=True, env=ENVIRONMENT, timeout=100)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)


LINK = "<meta charset=gbk><a href=b>茶</a>".encode("gbk")


@pytest.mark.parametrize(
    ("data", "options", "url", "link"),
    [
        (LINK, [], None, "b"),
        (gzip.compress(LINK), ["--url", "http://h/a"], "http://h/a", "http://h/b"),
        (gzip.compress(record("a", LINK, {}, site="http://w/")), [], "http://w/a", "http://w/b"),
    ],
    ids=["page", "gzipped page", "archive"],
)
def test_standard_input(data, options, url, link):
    item = piped(data, *options)
    assert (item["url"], texts(item["bius"])) == (url, ["茶"])
    assert item["bius"][0]["links"][0]["url"] == link


def test_workers_change_nothing(tmp_path, site):
    # The first page is the slowest, so that later ones are done before it.
    pages = [b"<p>long" * 3000, *(b"<h1>Page %d" % number for number in range(40))]
    records = [record(str(number), page) for number, page in enumerate(pages)]
    records[7] = records[7][:-10]
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    site["/"] = RICH
    inputs = ["a.warc", site.url(), EXAMPLE / "demo_site", "absent.html"]
    results = []
    for workers in ("0", "2"):
        outputs = [f"-O{workers}/{name}:{name}" for name in FORMATS if name not in CHANGE_FORMATS]
        options = ["--inspect", f"{workers}/inspector", "-sBIU_MAIN_CONTENT=1", "-sBIU_SPANS=1"]
        run = run_scrapy("biu", *inputs, *outputs, *options, "--workers", workers, cwd=tmp_path)
        files = {file.name: file.read_bytes() for file in (tmp_path / workers).iterdir()}
        results.append((run.returncode, run.stderr.splitlines()[:-1], files))
    assert results[0] == results[1]
    urls = [item["url"] for item in json_lines(files["jsonl"])]
    assert urls[:41] == [*(f"https://example.com/{n}" for n in range(41) if n != 7), site.url()]


def test_a_worker_that_dies_costs_one_page(tmp_path):
    (tmp_path / "moody.py").write_text(
        "import os\ndef count(text): return text != 'die' or os._exit(1)"
    )
    words = ["one", "die", "two"]
    (tmp_path / "a.warc").write_bytes(b"".join(record(w, f"<p>{w}".encode()) for w in words))
    options = "-f biu-chunks --max-tokens 9 --count-tokens moody.count --workers 1"
    run = run_scrapy("biu", "a.warc", *options.split(), cwd=tmp_path)
    assert (run.returncode, texts(json_lines(run.stdout))) == (1, ["one", "two"])
    assert "record 2 (https://example.com/die): its worker died" in run.stderr


@pytest.mark.parametrize("workers", [0, 2])
def test_ctrl_c_leaves_a_whole_file(tmp_path, workers):
    (tmp_path / "a.warc").write_bytes(record("a") * 50_000)
    command = scrapy_command("biu", "a.warc", "-O-:jsonl", "-Oa.json", "--workers", workers)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT, **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=100)[1].decode()
    written = len(json.loads((tmp_path / "a.json").read_bytes()))
    assert 0 < written < 50_000
    pages = "1 page" if written == 1 else f"{written:,} pages"
    assert (process.returncode, errors) == (1, f"Stopped early, after {pages}\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_wait_for_standard_input(tmp_path, number):
    (tmp_path / "a.html").write_text("<p>first")
    command = scrapy_command("biu", "a.html", "-", "-O-:biu-text", "-Oa.json")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT, **pipes) as process:
        process.stdin.write(b"<p>The price is $1" + b" " * 500_000)  # more than a pipe holds
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(100) == 1
        assert process.stdout.read() == b"first\n"
        assert process.stderr.read() == b"Stopped early, after 1 page\n"
    assert len(json.loads((tmp_path / "a.json").read_bytes())) == 1


def test_a_part_of_a_page_is_skipped_from_any_source(tmp_path, site):
    page = b"<p>%s<p>The price is $1,299" % os.urandom(999).hex().encode()
    cut = gzip.compress(page)[:-12]
    site["/gzip"] = Reply(cut, headers={"Content-Encoding": "gzip"})
    site["/length"] = Reply(page[:-4], headers={"Content-Length": len(page)})
    site["/range"] = Reply(page[:-4], status=206)
    (tmp_path / "a.html.gz").write_bytes(cut)
    (tmp_path / "a.mhtml").write_bytes(MHTML.partition(b",299")[0])
    inputs = [*site.urls, "a.html.gz", "a.mhtml"]
    for options in ([], ["-sDOWNLOAD_FAIL_ON_DATALOSS=0"]):
        run = run_scrapy("biu", *inputs, "-sRETRY_ENABLED=0", *options, cwd=tmp_path)
        assert (run.returncode, run.stdout) == (1, "")
        assert [line.split()[1] for line in run.stderr.splitlines()] == [f"{i}:" for i in inputs]


# As Chrome saves a page.
MHTML = b"""From: <Saved by Blink>
Snapshot-Content-Location: https://example.com/menu/
Subject: =?utf-8?Q?Caf=C3=A9?=
MIME-Version: 1.0
Content-Type: multipart/related;
\ttype="text/html";
\tboundary="----Boundary----"

------Boundary----
Content-Type: text/html
Content-Transfer-Encoding: quoted-printable
Content-Location: https://example.com/menu/

<html><head><meta http-equiv=3D"Content-Type" content=3D"text/html; charset=
=3DUTF-8"><link rel=3D"stylesheet" href=3D"cid:css-1@mhtml.blink"><link rel=3Dstylesheet
href=3D"a.css"></head><p>Caf=C3=A9: $1,299<p class=3Dold>old<p class=3Dolder>older
------Boundary----
Content-Type: text/css
Content-Location: cid:css-1@mhtml.blink

.old { display: none }
------Boundary----
Content-Type: text/css
Content-Transfer-Encoding: base64
Content-Location: https://example.com/menu/a.css

Lm9sZGVyIHsgZGlzcGxheTogbm9uZSB9
------Boundary----
Content-Type: text/html
Content-Location: https://ads.example/frame

<p>A frame
------Boundary------
""".replace(b"\n", b"\r\n")


@pytest.mark.parametrize(
    ("sheets", "shown"), [("0", ["old", "older"]), ("1", ["older"]), ("linked", [])]
)
def test_mhtml(sheets, shown):
    item = piped(MHTML, f"-sBIU_STYLESHEETS={sheets}")
    assert item["url"] == "https://example.com/menu/"
    assert texts(item["bius"]) == ["Café: $1,299", *shown]


def test_mhtml_with_spaces_at_the_ends_of_its_lines():
    assert piped(MHTML.replace(b"\r\n", b" \t\r\n"), LINKED) == piped(MHTML, LINKED)


LINKED = "-sBIU_STYLESHEETS=linked"
STYLED = "<link rel=stylesheet href='{}'><p class=old>old<p class=older>older<p>new"
HIDE_OLD = Reply("@import 'b.css'; .old { display: none }", "text/css")
HIDE_OLDER = Reply(".older { display: none }", "text/css")


@pytest.mark.parametrize("workers", [0, 2])
def test_the_sheets_of_urls_are_fetched_once(tmp_path, site, workers):
    site["/1"] = site["/2"] = STYLED.format("a.css")
    urls = site.urls
    site["/a.css"], site["/b.css"] = HIDE_OLD, HIDE_OLDER
    options = ["-f", "biu-text", "--inspect", "out.html", "--workers", workers]
    assert run_scrapy("biu", *urls, LINKED, *options, cwd=tmp_path).stdout == "new\nnew\n"
    assert sorted(path for path, _ in site.requests) == ["/1", "/2", "/a.css", "/b.css"]
    assert f"by .older in {site.url('/b.css')}" in (tmp_path / "out.html").read_text("utf-8")


def test_a_saved_page_has_only_the_sheets_in_its_folder(tmp_path, site):
    saved = tmp_path / "saved"
    (saved / "茶 files").mkdir(parents=True)
    (saved / "茶 files" / "a.css").write_text(HIDE_OLD.body)
    (saved / "茶 files" / "b.css").write_text(HIDE_OLDER.body)
    (tmp_path / "outside.css").write_text(HIDE_OLDER.body)
    (saved / "link.css").symlink_to(tmp_path / "outside.css")
    site["/b.css"] = HIDE_OLDER
    hrefs = ["./茶 files/a.css?v=1", "../outside.css", "link.css", site.url("/b.css")]
    for number, href in enumerate(hrefs):
        (saved / f"{number}.html").write_text(STYLED.format(href), "utf-8")
    run = run_scrapy("biu", "saved", LINKED, "-sBIU_STYLESHEET_DOMAINS=*", "-fjsonl", cwd=tmp_path)
    units = [texts(item["bius"]) for item in json_lines(run.stdout)]
    assert (units, site.requests) == ([["new"], *[["old", "older", "new"]] * 3], [])


def test_a_folder_with_the_url_that_it_was_served_at(tmp_path):
    (tmp_path / "site" / "茶 1").mkdir(parents=True)
    (tmp_path / "site" / "b.css").write_text(HIDE_OLDER.body)
    page = STYLED.format("../b.css") + " <a href=../c.html>link</a>"
    (tmp_path / "site" / "茶 1" / "a.html").write_text(page)
    run = run_scrapy("biu", "site", LINKED, "--url=http://h/v2", "-fbiu-documents", cwd=tmp_path)
    row = json.loads(run.stdout)
    assert row["url"] == "http://h/v2/%E8%8C%B6%201/a.html"
    assert row["text"] == "old\n\nnew [link](http://h/v2/c.html)\n"


def test_archives_and_standard_input_have_no_sheets(tmp_path, site):
    site["/b.css"] = HIDE_OLDER
    (tmp_path / "b.css").write_text(HIDE_OLDER.body)
    page = (
        STYLED.format("b.css") + f"<link rel=stylesheet href={tmp_path.as_uri()}/b.css>"
    ).encode()
    (tmp_path / "a.warc").write_bytes(record("page", page, site=site.url()))
    archived = json.loads(run_scrapy("biu", "a.warc", LINKED, "-fjsonl", cwd=tmp_path).stdout)
    assert archived == piped(page, LINKED, "--url", site.url("/page"))
    assert (texts(archived["bius"]), site.requests) == (["old", "older", "new"], [])


def test_a_field_past_its_limit_is_named_and_costs_that_field_alone(tmp_path):
    (tmp_path / "page.html").write_text("<p>" + "Origin: China, " * 50_001)
    run = run_scrapy("biu", "page.html", "-f", "jsonl", "-sBIU_PAIRS_FIELD=pairs", cwd=tmp_path)
    item = json.loads(run.stdout)
    assert (len(item["bius"]), item["pairs"], run.returncode) == (1, None, 1)
    assert "Skipped the pairs of page.html: page is over the limit" in run.stderr
