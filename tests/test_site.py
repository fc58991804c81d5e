"""`scrapy biu --crawl` and `SiteSpider`, in real crawls."""

import gzip
import json
import os
import signal
import socket
import subprocess
from collections import Counter
from threading import Event
from types import SimpleNamespace

import pytest
import yaml

from scrapy_biu import SiteSpider
from tests.crawling import ADDON, ROOT, Reply, Site, crawl, run_scrapy, scrapy_command, texts

QUICK = ["-sAUTOTHROTTLE_ENABLED=0", "-sRETRY_TIMES=1"]


def page(name, *hrefs, head=""):
    links = "".join(f"<li><a href='{href}'>Menu</a>" for href in hrefs)
    text = f"This page tells you all that there is to know about {name}, at some length. " * 4
    return f"<html><head>{head}</head><nav><ul>{links}</ul></nav><main><h1>{name}</h1><p>{text}"


def redirect(location, status=302):
    return Reply(status=status, type="text/plain", headers={"Location": location})


def sitemap(urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f"<{root} xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</{root}>"


def biu_crawl(url, *options, cwd):
    return run_scrapy("biu", url, "--crawl", *QUICK, *options, cwd=cwd)


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def paths(site, text):
    return sorted(row["url"].removeprefix(site.url("")) for row in rows(text))


def asked(site):
    return Counter(path for path, _ in site.requests)


class Generated(Site):
    """Makes up a reply for each path that it does not hold."""

    def __init__(self, make):
        self._make = make

    def get(self, path, default):
        return super().get(path) or self._make(path) or default


@pytest.fixture(scope="module", params=[0, 1], ids=["in place", "with a worker"])
def manual(request, tmp_path_factory):
    """One crawl of a manual that has some of everything."""
    folder = tmp_path_factory.mktemp("manual")
    with Site() as site, Site() as other:
        xml = "application/xml"
        canonical = "<link rel=Canonical href='{}'>".format
        pages = {
            "a.html": page("Assam", "index.html", "a.html#top", "deep/b?utm_source=x&page=2"),
            "deep/b?page=2": page("Bancha", "/v2/%2e%2e/v1/", "late-original"),
            "print.html": page("All", "only-in-print", head="<META NAME=Robots content=NOINDEX>"),
            "only-in-print": page("Ceylon"),
            "header": Reply(page("Header"), headers={"X-Robots-Tag": "noarchive, noindex"}),
            "google": Reply(page("Google"), headers={"X-Robots-Tag": "googlebot: noindex"}),
            "early-copy": page("Darjeeling", head=canonical("deep/late-original")),
            "deep/late-original": page("Darjeeling"),
            "own-text": page("Earl Grey", head=canonical("gone")),
            "moved": redirect("/v2/new?utm_campaign=x#part", 301),
            "new": page("Fujian"),
            "styled": page("Gyokuro", head="<link rel=stylesheet href=/s.css>") + "<p hidden-by>$9",
            "Node.js": page("Node"),
            "orphan": page("Houjicha"),
            "zipped-orphan": page("Jasmine"),
            "away": redirect(other.url("/v2/")),
            "refresh": f"<meta http-equiv=refresh content='0; url={other.url()}'>",
            "up": redirect("/v1/"),
            "sneak": redirect("/v2/secret/2"),
            "loop": redirect("loop2"),
            "loop2": redirect("loop"),
            "error": Reply(status=500, type="text/plain"),
            "cut": Reply(
                gzip.compress(page(os.urandom(99).hex()).encode())[:-12],
                headers={"Content-Encoding": "gzip"},
            ),
            "download": Reply("x", "application/zip", headers={"Content-Length": 2 * 10**9}),
            "huge.html": Reply("<p>", headers={"Content-Length": 2 * 10**9}),
            "sitemap.xml": Reply(sitemap([site.url("/v2/orphan"), other.url("/v2/")]), xml),
        }
        unlinked = ("deep/", "only-in", "new", "orphan", "zipped", "loop2", "sitemap")
        hrefs = [name for name in pages if not name.startswith(unlinked)]
        hrefs += ["a.pdf", "a.pdf#page=2", "secret/1", "/v1/", "/v20/", other.url("/v2/"), "tel:1"]
        site.update({f"/v2/{name}": reply for name, reply in pages.items()})
        site["/v2/"] = site["/v2/index.html"] = page("Home", *hrefs)
        site["/"] = redirect("/v2/")
        site["/s.css"] = Reply("[hidden-by] { display: none }", "text/css")
        site["/robots.txt"] = Reply(
            "User-agent: scrapy-biu\nDisallow: /v2/secret/\n"
            f"SITEMAP: {site.url('/maps')}\r\nSitemap: {other.url('/sitemap.xml')}",
            "text/plain",
        )
        maps = [site.url("/1.xml.gz"), site.url("/maps"), site.url("/off"), other.url("/2.xml")]
        site["/maps"] = Reply(sitemap(maps, "sitemapindex", "sitemap"), xml)
        site["/off"] = redirect(other.url("/3.xml"))
        listed = map(site.url, ["/v2/zipped-orphan", "/v2/secret/3", "/v2/../v1/"])
        site["/1.xml.gz"] = Reply(gzip.compress(sitemap(listed).encode()), "application/gzip")
        options = ["-Odocs/", "-O-:biu-documents", "-sBIU_STYLESHEETS=linked"]
        run = biu_crawl(site.url(), *options, f"--workers={request.param}", cwd=folder)
        yield SimpleNamespace(site=site, other=other, run=run, folder=folder / "docs")


def test_every_page_of_the_folder_is_written_once(manual):
    names = ["", "Node.js", "a.html", "deep/b?page=2", "deep/late-original", "google", "new"]
    names += ["only-in-print", "orphan", "own-text", "styled", "zipped-orphan"]
    assert paths(manual.site, manual.run.stdout) == [f"/v2/{name}" for name in names]
    assert len(list(manual.folder.rglob("*.md"))) == len(names)


def test_a_file_has_the_document_and_no_menu(manual):
    (file,) = manual.folder.glob("127.0.0.1_*/v2/styled.md")
    _, front, text = file.read_text().split("---\n")
    assert yaml.safe_load(front) == {"url": manual.site.url("/v2/styled"), "title": "Gyokuro"}
    assert text.startswith("\n# Gyokuro\n\nThis page tells")
    assert "$9" not in text
    assert "Menu" not in manual.run.stdout


def test_nothing_else_is_asked_for(manual):
    assert manual.other.requests == []
    counts = asked(manual.site)
    assert counts.keys() - manual.site.keys() == {"/sitemap.xml", "/v2/gone"}
    assert counts.pop("/v2/loop") + counts.pop("/v2/loop2") == 11
    again = {path.removeprefix("/v2/") for path, count in counts.items() if count > 1}
    assert again - {"huge.html"} == {"/robots.txt", "error", "early-copy", "own-text"}


def test_the_summary(manual):
    *failures, summary = manual.run.stderr.replace(manual.site.url("/v2/"), "").splitlines()
    assert summary == (
        "Wrote 12 pages. Duplicates: 2. Skipped: 10 (2 marked noindex, 3 forbidden by robots.txt, "
        "3 redirected out of scope, 2 not HTML). Failed: 5."
    )
    assert sorted(line.split()[1] for line in failures) == [
        f"{name}:" for name in ("cut", "error", "gone", "huge.html", "loop")
    ]
    assert "Failed gone: the server answered 404" in failures
    assert manual.run.returncode == 0


def test_patterns_replace_the_folder_but_not_the_site(site, tmp_path):
    with Site() as other:
        hrefs = ["b", "/blog/1", "/blog/1?print", "/文档/", other.url("/blog/1")]
        site.update({"/docs/": page("Home", *hrefs), "/blog/1": page("One")})
        site["/%E6%96%87%E6%A1%A3/"] = page("Chinese")
        options = ["--include=/blog/", "--include=文档", r"--exclude=\?print", "--exclude=xml$"]
        run = biu_crawl(site.url("/docs/"), *options, "-fbiu-documents", cwd=tmp_path)
    assert paths(site, run.stdout) == sorted(site)
    assert (asked(site).keys(), other.requests) == ({*site, "/robots.txt"}, [])


def test_a_second_crawl_comes_from_the_http_cache(site, tmp_path):
    site.update({"/": page("Home", "old", "file"), "/old": redirect("/new"), "/new": page("New")})
    site["/file"] = Reply("%PDF-", "application/pdf")
    options = ["-sHTTPCACHE_ENABLED=1", "-fbiu-documents"]
    first = biu_crawl(site.url(), *options, cwd=tmp_path)
    site.requests.clear()
    second = biu_crawl(site.url(), *options, cwd=tmp_path)
    assert paths(site, first.stdout) == ["/", "/new"]
    assert (second.stdout, second.stderr, site.requests) == (first.stdout, first.stderr, [])


def test_robots_txt_holds_for_every_start_url(site, tmp_path):
    site.update({f"/{n}/": page(f"Page {n}") for n in range(8)})
    urls = site.urls
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /\nAllow: /0/", "text/plain")
    run = biu_crawl(*urls, "-fbiu-documents", cwd=tmp_path)
    assert (run.returncode, paths(site, run.stdout)) == (1, ["/0/"])
    assert asked(site).keys() == {"/robots.txt", "/0/", "/0/sitemap.xml"}


@pytest.mark.parametrize(
    ("is_alike", "written", "limit"), [(False, 5, "5 pages"), (True, 3, "50 requests")]
)
def test_a_calendar_ends(tmp_path, is_alike, written, limit):
    def month(path):
        if path[1:].isdigit():
            return page("No events" if is_alike else path, int(path[1:]) + 1)
        return None

    with Generated(month) as site:
        site.update({"/": page("Home", "1", "about"), "/about": page("About")})
        run = biu_crawl(site.url(), "--limit=5", "-fbiu-documents", cwd=tmp_path)
    assert (run.returncode, len(rows(run.stdout))) == (0, written)
    assert "/about" in paths(site, run.stdout)
    assert len(site.requests) <= 50
    assert f"Reached the limit of {limit}" in run.stderr


def test_sitemap_bombs_cost_little(tmp_path):
    def index(path):
        maps = (f"{site.url(path)}{n}" for n in range(9))
        return path.startswith("/map") and Reply(sitemap(maps, "sitemapindex", "sitemap"))

    entities = "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(10))
    with Generated(index) as site:
        site.update({"/": page("Home", "a"), "/a": page("A", "b"), "/b": page("B")})
        site["/robots.txt"] = "".join(f"Sitemap: /{name}\n" for name in ("big", "laughs", "map"))
        site["/big"] = Reply(gzip.compress(b"<urlset>" + b" " * 60_000_000), "application/gzip")
        site["/laughs"] = f"<!DOCTYPE a [<!ENTITY e0 'a'>{entities}]>{sitemap(['&e10;'])}"
        site["/sitemap.xml"] = sitemap(f"/dead/{n}" for n in range(100_000))
        run = biu_crawl(site.url(), "--limit=30", "-fbiu-documents", cwd=tmp_path)
    assert (run.returncode, paths(site, run.stdout)) == (0, ["/", "/a", "/b"])
    assert len(site.requests) <= 300
    assert "100 sitemaps" in run.stderr
    assert "150 requests for the pages in sitemaps" in run.stderr


def test_a_start_url_that_fails_gets_one_line(site, tmp_path):
    (tmp_path / "earlier.md").write_text("kept")
    site.update({"/loop": redirect("/loop"), "/file": Reply("%PDF-", "application/pdf")})
    with socket.socket() as unused:  # it is ours, and does not listen
        unused.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        reasons = {closed: "refused", site.url("/loop"): "redirections", site.url("/file"): "HTML"}
        for url, reason in reasons.items():
            run = biu_crawl(url, "-Oearlier.md", cwd=tmp_path)
            (line,) = run.stderr.splitlines()
            assert (run.returncode, line.startswith(f"Cannot start at {url}: ")) == (1, True)
            assert reason in line
    assert (tmp_path / "earlier.md").read_text() == "kept"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")  # noqa: PTH110
@pytest.mark.parametrize("format_", ["biu-documents", "biu-parquet"])
def test_a_full_disk_gets_one_line(site, tmp_path, format_):
    site.update({f"/{n}": page(f"Page {n}" * 99, (n + 1) % 9) for n in range(9)})
    run = biu_crawl(site.url("/0"), f"-O/dev/full:{format_}", cwd=tmp_path)
    assert run.returncode == 1
    assert run.stderr == "Cannot write the output: [Errno 28] No space left on device\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--include=(", "the pattern to include, '(', is wrong"),
        ("--limit=0", "the limit must be a number above 0"),
        ("page.html", "a crawl starts at a URL"),
        ("-sJOBDIR=job -Oa.parquet", "a.parquet cannot be added to"),
        ("-sJOBDIR=foreign", "JOBDIR holds another crawl"),
    ],
)
def test_usage_errors(site, tmp_path, options, message):
    (tmp_path / "foreign" / "requests.queue").mkdir(parents=True)
    run = biu_crawl(site.url(), *options.split(), cwd=tmp_path)
    assert (run.returncode, site.requests) == (2, [])
    assert message in run.stderr.splitlines()[-1]


def stopped_crawl(folder, number, *options):
    """Crawl a chain of pages with a signal on the way. The site goes on being served."""
    sent = Event()
    processes = []

    def chain(path):
        if not path[1:].isdigit() or (n := int(path[1:])) >= 60:
            return None
        if n == 8 and not sent.is_set():
            sent.set()
            processes[0].send_signal(number)
        return page(f"Page {n % 50}", n + 1, n + 2)

    site = Generated(chain).__enter__()
    command = scrapy_command("biu", site.url("/0"), "--crawl", *QUICK, *options)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    processes.append(subprocess.Popen(command, cwd=folder, env=environment))
    assert processes[0].wait(100) != 0
    return site


def test_ctrl_c_leaves_whole_files(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    stopped_crawl(tmp_path, signal.SIGINT, "-Oa.json", "-Oa.parquet", "-Oa/").__exit__()
    written = len(json.loads((tmp_path / "a.json").read_bytes()))
    assert 0 < written < 50
    assert parquet.read_table(tmp_path / "a.parquet").num_rows == written
    assert len([file for file in (tmp_path / "a").rglob("*") if file.is_file()]) == written


@pytest.mark.parametrize(
    ("number", "option", "total"),
    [
        (signal.SIGINT, "--workers=1", 50),
        (signal.SIGTERM, "--limit=45", 45),
        (9, "--workers=0", 50),
    ],
)
def test_a_job_goes_on_and_then_starts_afresh(tmp_path, number, option, total):
    options = ["-sJOBDIR=job", "-Oa.jsonl:biu-documents", "-Oa.csv", "-Oa/", option]
    site = stopped_crawl(tmp_path, number, *options)
    # A job that was killed starts afresh at once.
    for starts in (2,) if number == 9 else (1, 2):
        run = biu_crawl(site.url("/0"), *options, cwd=tmp_path)
        assert f"Wrote {total} pages" in run.stderr
        assert asked(site)["/0"] == starts
        titles = [row["metadata"]["title"] for row in rows((tmp_path / "a.jsonl").read_text())]
        assert len(titles) == len(set(titles)) == len(list(tmp_path.rglob("*.md"))) == total
        assert (tmp_path / "a.csv").read_text("utf-8").count("position") == 1
    site.__exit__()


class TeaSpider(SiteSpider):
    name = "tea"
    exclude = "skip"

    async def parse(self, response):
        for number in range(2):
            yield {"url": response.url, "number": number}


@pytest.mark.parametrize("workers", [0, 1])
def test_a_projects_subclass_with_deduplication(site, workers):
    site["/docs/"] = page("Home", "a", "copy", "empty", "blank", "skip", "/other")
    site["/docs/a"] = page("Assam", "/1")
    site["/docs/copy"] = page("Assam", "/2", "b", head="<link rel=canonical href=a>")
    site["/docs/b"] = page("Bancha")
    site["/docs/empty"] = site["/docs/blank"] = "<title>Shop</title><script>load()</script>"
    settings = {"BIU_DEDUPLICATE": True, "BIU_MAIN_CONTENT": True, "BIU_WORKERS": workers}
    settings |= ADDON | {"AUTOTHROTTLE_ENABLED": False, "BIU_NORMALIZE": "tree"}
    done = crawl([], settings, TeaSpider, url=site.url("/docs/"))
    kept = [url for url in site.urls if not url.endswith("copy")]
    assert Counter(item["url"] for item in done.items) == dict.fromkeys(kept, 2)
    assert "Assam" in texts(done.by_url[site.url("/docs/a")]["bius"])
    assert (done.own_stats["duplicates"], done.problems) == (1, [])
