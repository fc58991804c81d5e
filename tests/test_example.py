import json
import re
import socket
import subprocess
import sys

import pytest

from tests.crawling import EXAMPLE, Site, run_scrapy, scrapy_command, texts


def read_feed(path):
    items = [json.loads(line) for line in path.read_bytes().splitlines()]
    return [(item["url"], item["bius"]) for item in items]


def test_the_demo(tmp_path):
    subprocess.run([sys.executable, EXAMPLE / "demo.py", tmp_path], check=True)
    pages = {url.rpartition("/")[2]: units for url, units in read_feed(tmp_path / "pages.jsonl")}
    assert len(pages) == 8
    assert "notes.html" not in pages
    assert pages["catalogue.html"] is None
    assert "先用热水温杯，再放入三克茶叶。" in texts(pages["longjing.html"])
    assert "| Japan | Sencha | 7.00 | 31.00 |" in (tmp_path / "pages.md").read_text("utf-8")
    shop = texts(pages["shop.html"])
    assert "€11.00 €9.50" in shop
    assert "€8.00" not in "".join(shop)  # the linked sheet hides it
    report = (tmp_path / "changes.html").read_text("utf-8")
    summary = "1 page could not be checked, 1 changed page"  # the first is the binary one
    assert re.findall("<(?:del|ins|h1)>(.*?)<", report) == ["7.00", "9.50", summary]


def test_the_spider_stays_on_its_site(site):
    with Site() as other:
        site.update(
            {"/": f"<a href={other.url()}>a</a><a href=/b#c>b</a>", "/b": "<a href=/>a</a>"}
        )
        run = run_scrapy("crawl", "site", f"-aurl={site.url()}", "-o-:jsonl", cwd=EXAMPLE)
        assert other.requests == []
    assert [json.loads(line)["url"] for line in run.stdout.splitlines()] == site.urls


@pytest.fixture
def redis_url(require, tmp_path):
    program = require("redis-server")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        assert any("ready to accept" in line.lower() for line in server.stdout)
        yield f"redis://127.0.0.1:{port}"
        server.terminate()


def test_two_crawlers_with_workers_share_one_site(site, redis_url, tmp_path):
    links = "".join(f"<li><a href=/{n}>第 {n} 页</a>" for n in range(60))
    site.update({"/": links, **{f"/{n}": f"<h1>Page {n}</h1><ul>{links}" for n in range(60)}})
    url = f"-aurl={site.url()}"
    # Slow enough that the queue is not empty when the idle worker next looks at it.
    pace = ["-sDOWNLOAD_DELAY=0.2", "-sCONCURRENT_REQUESTS=1", "-sMAX_IDLE_TIME_BEFORE_CLOSE=8"]
    feeds = [tmp_path / f"{n}.jsonl" for n in range(2)]
    commands = [
        scrapy_command(
            "crawl",
            "distributed",
            url,
            f"-sREDIS_URL={redis_url}",
            *pace,
            "-sBIU_WORKERS=1",
            "-O",
            feed,
        )
        for feed in feeds
    ]
    workers = [subprocess.Popen(command, cwd=EXAMPLE) for command in commands]
    try:
        assert [worker.wait(120) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()
    run_scrapy("crawl", "site", url, "-O", tmp_path / "single.jsonl", cwd=EXAMPLE)
    first, second = map(read_feed, feeds)
    assert first
    assert second
    assert len(first + second) == len(site)
    assert dict(first + second) == dict(read_feed(tmp_path / "single.jsonl"))
