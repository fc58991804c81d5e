import gzip
import json

import pytest
from playwright.sync_api import sync_playwright

from tests.crawling import EXAMPLE, Reply, run_scrapy, texts

PAGE = "<meta charset={}><title>茶</title>\n<ol><li>绿\n茶</ol><pre>a\n b</pre>"


@pytest.fixture
def biu(tmp_path):
    (tmp_path / "page.html").write_text(PAGE.format("utf-8"), "utf-8")
    return lambda *words, cwd=tmp_path: run_scrapy("biu", *words, cwd=cwd)


def test_the_listing(biu, tmp_path):
    run = biu("page.html")
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.splitlines() == [
        f"{(tmp_path / 'page.html').as_uri()}: 3 units",
        "0 title        茶",
        "1 list_item 1  1. 绿茶",
        "2 code         a",
        "                b",
        "",
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("-f xhtml", "<li>绿\n茶</li>"),
        ("-f json", '"bius": [{"text": "茶"'),
        ("-f xml", "<text>绿茶</text>"),
        ("-f biu-csv", ",1,绿茶,list_item,"),
        ("-f biu-markdown", "# 茶\n\n1. 绿茶\n"),
        ("-f biu-chunks --max-chars 7", '"text": "茶\\n1. 绿茶"'),
        ("-f biu-text -s BIU_DROP=ol", "茶\na\\n b\n"),
    ],
)
def test_formats(biu, options, expected):
    assert expected in biu("page.html", *options.split()).stdout


@pytest.mark.parametrize("output", ["out/a.txt", "out/a.txt:biu-text"])
def test_writing_to_a_file(biu, tmp_path, output):
    assert biu("page.html", "-O", output).stdout == ""
    assert (tmp_path / "out" / "a.txt").read_text("utf-8") == "茶\n绿茶\na\\n b\n"


def test_several_outputs(biu, tmp_path):
    biu("page.html", "-O", "a.jsonl", "-O", "b:units", "-s", "BIU_UNIT_FIELDS=text")
    assert json.loads((tmp_path / "a.jsonl").read_bytes())["bius"][1] == {"text": "绿茶"}
    assert "list_item 1  1. 绿茶" in (tmp_path / "b").read_text("utf-8")


def test_an_earlier_result_stays_if_no_page_was_read(biu, tmp_path):
    (tmp_path / "earlier.md").write_text("kept")
    assert biu("absent.html", "-O", "earlier.md").returncode == 1
    assert (tmp_path / "earlier.md").read_text() == "kept"


def test_an_output_that_cannot_be_written_stops_the_run(biu):
    run = biu("page.html", "page.html", "-O", "page.html/out.md")
    assert run.returncode == 1
    assert [line.partition(":")[0] for line in run.stderr.splitlines()] == [
        "Cannot write the output"
    ]


@pytest.mark.parametrize("format_", ["units", "jsonl", "biu-text"])
def test_main_content(biu, format_):
    printed = biu(EXAMPLE / "demo_site" / "green-tea.html", "--main", "-f", format_).stdout
    assert "closed tin" in printed
    assert "made-up site" not in printed


def test_a_folder_of_pages_saved_in_many_ways(biu, tmp_path):
    clean = PAGE.format("utf-8")
    (tmp_path / "sub").mkdir()
    saved = {
        "bom.htm": clean.encode("utf-8-sig"),
        "crlf.html": clean.replace("\n", "\r\n").encode(),
        "UPPER.HTML": clean.replace("li>", "LI>").replace("pre>", "PRE>").encode(),
        "sub/gbk.html": PAGE.format("gb2312").encode("gbk"),
        "sub/wide.html": clean.encode("utf-16"),
        "sub/packed.html.gz": gzip.compress(clean.encode()),
    }
    for name, data in {**saved, "notes.txt": b"not a page"}.items():
        (tmp_path / name).write_bytes(data)
    units = [json.loads(line)["bius"] for line in biu(".", "-f", "jsonl").stdout.splitlines()]
    assert texts(units[0]) == ["茶", "绿茶", "a\n b"]
    assert units == [units[0]] * (len(saved) + 1)


def test_bad_inputs_are_named_and_skipped(biu, tmp_path, site):
    (tmp_path / "binary.html").write_bytes(bytes(range(256)))
    (tmp_path / "empty").mkdir()
    site["/data"] = Reply("{}", "application/json")
    inputs = ["binary.html", "absent.html", "empty", site.url("/gone"), site.url("/data")]
    run = biu(*inputs, "page.html")
    assert (run.returncode, "绿茶" in run.stdout) == (1, True)
    causes = ["binary", "No such file", "folder has no", "404", "not an HTML page"]
    for line, name, cause in zip(run.stderr.splitlines(), inputs, causes, strict=True):
        assert line.startswith(f"Skipped {name}: ")
        assert cause in line


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-s BIU_DROP=p[", "BIU_DROP is wrong"),
        ("--colour", "unknown option --colour"),
        ("-o out.md", "write a file with -O"),
        ("-O corpus", "A folder is written corpus/"),
        ("-O out.what", "cannot tell the format"),
        ("--max-chars 5", "--max-chars needs --format biu-chunks"),
        ("--no-links", "--no-links needs --format markdown or"),
        ("-f biu-chunks --max-chars 0", "--max-chars must be above 0"),
        ("-f biu-chunks --max-tokens 5", "must be given together"),
        ("-f biu-chunks --max-tokens 5 --count-tokens absent.count", "No module named 'absent'"),
        ("-f biu-chunks --max-tokens 5 --count-tokens builtins.list", "a number, not list"),
        ("-f biu-text -s BIU_UNIT_FIELDS=kind", "needs text in BIU_UNIT_FIELDS"),
        ("--workers many", "expected a number of processes"),
        ("--url https://example.com/", "--url is for a page on standard input"),
        ("--limit 5", "--limit needs --crawl"),
        ("--main --whole", "--main does not go with --whole"),
        ("--diff -s BIU_HISTORY=a.db", "--diff does not go with --history"),
        ("- -", "can be read only once"),
        ("--inspect page.html", "is one of the pages"),
        ("-O a.md --inspect a.md", "is named for two outputs"),
    ],
)
def test_usage_errors(biu, options, message):
    run = biu("page.html", *options.split())
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_url_is_fetched_with_the_projects_settings(biu, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /no"
    site["/old"] = Reply(status=301, headers={"Location": "/new"})
    site["/new"] = site["/no"] = "<p>A page."
    run = biu(site.url("/old"), site.url("/no"), cwd=EXAMPLE)
    assert run.stdout.startswith(f"{site.url('/new')}: 1 unit, 1 of them main")
    assert "robots.txt" in run.stderr


def test_the_projects_feeds_and_pipelines_are_left_alone(biu, tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = project")
    (tmp_path / "project.py").write_text(
        "FEEDS = {'precious': {'format': 'json', 'overwrite': True}}\n"
        "ITEM_PIPELINES = {'absent.Pipeline': 1}"
    )
    (tmp_path / "precious").write_text("data")
    assert biu("page.html").returncode == 0
    assert (tmp_path / "precious").read_text() == "data"


def test_the_inspector_in_a_browser(biu, tmp_path, site, require):
    browser_path = require("chromium")
    trap = f"<img src={site.url('/img')} onerror=\"document.title='ran'\">"
    breakout = '"><img src=x>'
    escaped = trap.replace("<", "&lt;")
    (tmp_path / "page.html").write_text(
        f"""<title>{escaped}</title><link rel=stylesheet href={site.url("/css")}>{trap}
        <script>document.title = "ran"</script><h1 id='{breakout}'>Tea</h1>
        <p hidden class='{breakout}'>secret {escaped}</p><p class=ad>buy</p>
        <p><a href='/{breakout}'>{escaped}</a>"""
    )
    assert biu("page.html", "--inspect", "out.html", "-s", "BIU_DROP=.ad").returncode == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path).new_page()
        loaded = []
        page.on("request", lambda request: loaded.append(request.url))
        page.goto((tmp_path / "out.html").as_uri())
        assert not page.locator(".unit.title").is_visible()
        page.get_by_label("Unfold all").check()
        assert page.locator(".unit p").all_inner_texts() == [trap, "Tea", trap]
        assert page.locator(".unit .kind").all_inner_texts() == ["title", "heading 1", "paragraph"]
        assert page.locator(".deleted .rule").all_inner_texts() == ["hidden", "drop"]
        assert page.locator(".deleted del").all_inner_texts() == [f"secret {trap}", "buy"]
        assert page.locator("img, script").count() == 0
        assert page.title() == "scrapy-biu inspector"
        assert not page.locator(".heading .selector").last.is_visible()
        page.locator(".heading p").click()
        page.locator(".heading .selector").last.click()
        assert page.evaluate("getSelection().toString()").startswith("h1#")
        page.locator(".deleted .selector").last.click()
        assert page.evaluate("getSelection().toString()") == "p.ad"
        page.get_by_label("Deleted text").uncheck()
        assert not page.locator("del").last.is_visible()
        page.set_viewport_size({"width": 320, "height": 600})
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert (loaded, site.requests) == ([(tmp_path / "out.html").as_uri()], [])
