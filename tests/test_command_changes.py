"""`scrapy biu` with `--history` or `--diff`, and the report."""

import gzip
import json
import re

import pytest
from parsel import Selector

from scrapy_biu import parse
from scrapy_biu.changes.diff import PageChanges, page_changes
from scrapy_biu.changes.report import report
from scrapy_biu.changes.stored import feed_changes
from tests.crawling import ROOT, Reply, run_scrapy
from tests.test_diff import RULE, TEAS, brief, table
from tests.test_history import CHALLENGE, EDIT, EDITED, moved, page, read_rows, statuses

NOINDEX = "<meta name=robots content=noindex>"
FAST = "-sAUTOTHROTTLE_ENABLED=0", "-sRETRY_ENABLED=0"


def index(*names):
    return page("Teas") + f"<nav>{' '.join(f'<a href={name}>Go</a>' for name in names)}</nav>"


def night(site, folder, *more):
    words = ["--crawl", "--history", "site.db", "-O", "changes.jsonl:biu-changes", *FAST, *more]
    result = run_scrapy("biu", site.url(), *words, cwd=folder)
    assert result.returncode == 0, result.stderr
    return statuses(read_rows(folder / "changes.jsonl")), result.stderr


def test_a_site_that_is_crawled_every_night(site, tmp_path):
    linked = ["edited", "hidden", "copied", "blocked", "stopped", "failing"]
    unlinked = ["same", "gone", "moved", "renamed"]
    site.update({f"/{name}": page(name) for name in linked + unlinked})
    site["/"] = index(*linked, *unlinked)
    outputs = ["-O", "docs/", "-O", "changes.html", "-O", "pages.jsonl", "--only-changed"]
    first, _ = night(site, tmp_path, *outputs)
    assert first == dict.fromkeys(["", *linked, *unlinked], "new")
    (folder,) = (tmp_path / "docs").iterdir()
    (folder / "same.md").unlink()
    (folder / "notes.md").write_text("Mine")

    site["/"] = index("twin", "newname", *linked)
    site["/edited"] = page("edited", EDITED)
    site["/hidden"] = page("hidden", head=NOINDEX)
    site["/copied"] = site["/twin"] = page("same")
    site["/blocked"], site["/stopped"] = CHALLENGE, NOINDEX + CHALLENGE
    site["/failing"], site["/gone"] = Reply(status=500), Reply(status=404)
    site["/moved"] = moved("/edited")
    site["/newname"] = site.pop("/renamed")
    second, said = night(site, tmp_path, *outputs, "--workers", "1", "--limit", "8")
    removed = dict.fromkeys(["hidden", "copied", "gone", "moved", "renamed"], "removed")
    assert second == {"edited": "changed", "newname": "new", **removed}
    assert "Pages: 1 changed, 2 doubtful, 1 new, 5 removed, 2 same." in said
    kept = {"index", "edited", "blocked", "stopped", "failing", "same", "newname", "notes"}
    assert {path.stem for path in folder.iterdir()} == kept
    assert RULE in (folder / "blocked.md").read_text("utf-8")
    items = read_rows(tmp_path / "pages.jsonl")
    assert [item["change"]["status"] for item in items] == ["changed", "new"]
    assert brief(items[0]["change"]["lines"]) == EDIT
    summary = Selector((tmp_path / "changes.html").read_text("utf-8")).css("h1::text").get()
    assert summary == (
        "1 page could not be checked, 1 changed page, 2 doubtful pages, 1 new page, 5 removed pages"
    )


def test_known_pages_pass_the_limit_and_a_failed_output_loses_nothing(site, tmp_path):
    names = [f"tea{number}" for number in range(12)]
    site.update({f"/{name}": page(name) for name in names} | {"/": index(*names)})
    night(site, tmp_path)
    site["/tea9"] = page("tea9", EDITED)
    (tmp_path / "file").touch()
    words = ["--crawl", "--history", "site.db", "-O", "file/changes.html", *FAST]
    failed = run_scrapy("biu", site.url(), *words, cwd=tmp_path)
    assert (failed.returncode, failed.stderr[:23]) == (1, "Cannot write the output")
    assert night(site, tmp_path, "--limit", "1")[0] == {"tea9": "changed"}
    assert sum(path.startswith("/tea") for path, _ in site.requests) == 3 * len(names)


def unchecked(folder):
    """The report's summary, and each page that it names as not checked."""
    shown = Selector((folder / "changes.html").read_text("utf-8"))
    lines = shown.css(".failed p").xpath("string()").getall()
    return shown.css("h1::text").get(), [line.split("/", 3)[3] for line in lines]


def test_a_crawl_reports_what_it_could_not_check(site, tmp_path):
    site.update({"/": index("busy", "gone", "dead"), "/busy": page("busy"), "/gone": page("gone")})
    night(site, tmp_path)
    site["/busy"], site["/gone"] = Reply(status=503), Reply(status=404)
    rows, said = night(site, tmp_path, "-O", "changes.html")
    assert rows == {"gone": "removed"}
    assert "/gone" not in said
    assert "Failed: 2." in said
    busy = "busy · the server answered 503"
    assert unchecked(tmp_path) == ("1 page could not be checked, 1 removed page", [busy])

    site["/"] = Reply(status=403)
    words = ["--crawl", "--history", "site.db", "-O", "changes.html", *FAST]
    assert run_scrapy("biu", site.url(), *words, cwd=tmp_path).returncode == 1
    start = " · the server answered 403"
    assert unchecked(tmp_path) == ("2 pages could not be checked", [start, busy])


def test_a_named_page_fails_only_if_it_is_no_removal(site, tmp_path):
    def check():
        words = [site.url(), "--history", "site.db", "-O", "changes.html"]
        result = run_scrapy("biu", *words, cwd=tmp_path)
        return result.returncode, "Skipped" in result.stderr, unchecked(tmp_path)[0]

    site["/"] = page("Kiln")
    check()
    site["/"] = Reply(status=404)
    assert check() == (0, False, "1 removed page")
    assert check() == (1, True, "1 page could not be checked")


def test_the_report_names_only_the_first_failures():
    pages = (PageChanges(f"<i>{n}", "failed", None, [], reason="<b>") for n in range(1000))
    lines = Selector("".join(report(pages))).css(".failed p::text").getall()
    assert (len(lines), lines[0], lines[-1]) == (41, "<i>0 · <b>", "and 960 more")


def test_two_pages(site, tmp_path):
    (tmp_path / "old.html").write_text(page("Kiln"))
    site["/"] = page("Kiln", EDITED)
    result = run_scrapy("biu", "--diff", "old.html", site.url(), cwd=tmp_path)
    (row,) = map(json.loads, result.stdout.splitlines())
    assert (row["url"], row["status"], brief(row["lines"])) == (site.url(), "changed", EDIT)


def test_feeds_of_both_releases(tmp_path):
    for number in (1, 2):
        text = (ROOT / "tests" / "data" / f"release-{number}-pages.jsonl").read_text("utf-8")
        text = re.sub(r"127.0.0.1:\d+", "example.com", text)
        (tmp_path / f"{number}.jsonl").write_text(text, "utf-8")
    result = run_scrapy("biu", "--diff", "1.jsonl", "2.jsonl", "-O", "out.jsonl", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    found = statuses(read_rows(tmp_path / "out.jsonl"))
    assert (found["shop.html"], found["index.html"]) == ("new", "changed")
    assert "prices.html" not in found


def compare(folder, old, new):
    (folder / "old.jsonl").write_bytes(old)
    (folder / "new.jsonl.gz").write_bytes(gzip.compress(new))
    pages = feed_changes(folder / "old.jsonl", folder / "new.jsonl.gz", "bius", ())
    return {page.url: (page.status, brief(page.lines)) for page in pages}


def test_feeds_of_items_and_of_rows(tmp_path):
    def lines(*rows):
        return "\ufeff".encode() + "".join(json.dumps(row) + "\r\n\n" for row in rows).encode()

    tea, pot = {"text": "Tea"}, {"text": "A pot"}
    items = [("a", None), ("a", [tea, pot]), ("a", None), ("gone", [tea]), ("unread", None)]
    rows = [("a", 1, pot), ("unread", 0, tea), ("a", 0, {"text": "Teas"})]
    old = lines({"price": 9}, *({"url": url, "bius": units} for url, units in items))
    new = lines(*({"url": url, "position": n, **unit} for url, n, unit in rows))
    expected = {"a": ("changed", ["Tea > Teas"]), "gone": ("removed", ["-Tea"])}
    assert compare(tmp_path, old, new) == expected


@pytest.mark.parametrize(
    ("feed", "message"),
    [
        (b'{"url": "a", "bius": []}\n{"url": "b", "bi', "line 2: expected JSON Lines"),
        (b"[\n{}]", "line 1: expected JSON Lines"),
        (b'{"url": "a", "bius": [{"kind": "title"}]}', "holds no units with a text"),
        (b'{"url": "a", "lines": []}', "BIU_FIELD names that field"),
    ],
)
def test_a_bad_feed(tmp_path, feed, message):
    with pytest.raises(ValueError, match=message):
        compare(tmp_path, feed, b"")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.html -O changes.html", "need --history or --diff"),
        ("--diff a.html b.jsonl", "two pages, or two feeds"),
        ("b.html --history a.html -O out.md", "a.html cannot be used"),
    ],
)
def test_mistakes(tmp_path, words, message):
    (tmp_path / "a.html").write_text(page("Tea"))
    result = run_scrapy("biu", *words.split(), cwd=tmp_path)
    assert result.returncode == 2
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.html"]


def report_of(old, new, url="https://example.com/"):
    return Selector("".join(report([page_changes(url, parse(old).units, parse(new).units, ())])))


def test_the_report_marks_words_by_section():
    filler = " ".join(f"word{number}" for number in range(300))
    old = (
        f"<h2 id=fees>Fees</h2><p>{filler} costs 9.50 {filler}<h2>茶</h2><p>清明前采摘的龙井最好。"
    )
    new = old.replace("9.50", "9.80").replace("清明", "谷雨")
    shown = report_of(old + table(*TEAS), new + table(*TEAS).replace("9", "8"))
    assert shown.css("del::text").getall() == ["9.50", "清明", "9"]
    assert shown.css("ins::text").getall() == ["9.80", "谷雨", "8"]
    assert shown.css("h3 a::text").getall() == ["Fees", "茶"]
    assert shown.css("h3 a::attr(href)").get() == "https://example.com/#fees"
    assert shown.css("small::text").get() == "Sencha · Price"
    assert len(shown.xpath("string(//div/p)").get().split()) < 50


def test_page_text_stays_text_in_the_report():
    bad = "&lt;script&gt;alert(1)&lt;/script&gt;&lt;img src=x&gt;"
    old = f"<title>{bad}</title><h2 id='\"><img>'>{bad}</h2>{table(f'{bad}|{bad}', f'{bad}|1')}"
    new = old.replace("<td>1", "<td>2") + f"<p>{bad} new<p>{bad} one {bad} b"
    for url in ('https://example.com/"><img src=x>', "javascript:alert(1)"):
        shown = report_of(f"{old}<p>{bad} one {bad * 2} a", new, url)
        assert shown.css("del")
        assert not shown.css("script, img, [src], [href^=javascript]")
        assert "<script>alert(1)</script><img src=x> new" in shown.css("p::text").getall()
