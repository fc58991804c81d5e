"""The programs in docs/recipes.rst. Each runs where its packages are installed."""

import gzip
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from textwrap import dedent

import pytest

from scrapy_biu import parse
from tests.crawling import ROOT, run_scrapy
from tests.test_archives import record
from tests.test_site import page

RECIPES = (ROOT / "docs" / "recipes.rst").read_text("utf-8")


def needs(*packages):
    return pytest.mark.skipif(not all(map(find_spec, packages)), reason=f"needs {packages}")


def run_recipe(name, folder, then=""):
    """Run the code block of that name, and give what it prints."""
    block = re.search(rf":name: {name}\n((?:\n|    .*\n)+)", RECIPES)[1]
    (folder / "recipe.py").write_text(dedent(block) + then, "utf-8")
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "recipe.py"]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True, timeout=600)


@needs("datatrove")
def test_from_archives_to_parquet_in_datatrove(tmp_path):
    import pyarrow.parquet

    pages = {
        "a": "<!doctype html><p>No title, and a <a href=b>link</a> in a sentence.",
        "b": page("龙井"),
        "hostile": "<!doctype html>" + "line<br>" * 300_000,
        "c": page("Ceylon"),
    }
    (tmp_path / "archives").mkdir()
    for number, names in enumerate([("a", "b"), ("hostile", "c")]):
        records = (gzip.compress(record(name, pages[name].encode())) for name in names)
        (tmp_path / "archives" / f"{number}.warc.gz").write_bytes(b"".join(records))
    run_recipe("datatrove", tmp_path)
    rows = pyarrow.parquet.read_table(tmp_path / "corpus").to_pylist()
    assert [row["metadata"]["title"] for row in rows] == ["", "龙井", "Ceylon"]
    assert [row["text"] for row in rows] == [
        parse(pages[name], f"https://example.com/{name}", main_content=True).markdown()
        for name in "abc"
    ]


@needs("chromadb", "sentence_transformers")
def test_from_a_site_to_a_vector_store(site, tmp_path):
    threads = "<h2 id=arc>Arc</h2><p>" + "Several threads can own one value through an Arc. " * 6
    site.update({"/": page("Tea", "a", "b"), "/a": page("Assam"), "/b": page("Rust") + threads})
    command = re.search(r"scrapy biu \S+ (--crawl .*\\\n.*)", RECIPES)[1].replace("\\", "")
    assert run_scrapy("biu", site.url(), *command.split(), cwd=tmp_path).returncode == 0
    for _ in range(2):
        best, *_, count = run_recipe("upsert", tmp_path, "print(store.count())").split()
        assert (best, count) == (site.url("/b#arc"), "4")


@needs("chromadb", "sentence_transformers")
def test_a_vector_store_stays_in_step(site, tmp_path):
    def night():
        command = re.search(r"scrapy biu \S+ (--crawl --history .*\\\n.*)", RECIPES)[1]
        words = command.replace("\\", "").split()
        assert run_scrapy("biu", site.url(), *words, cwd=tmp_path).returncode == 0
        return run_recipe("sync", tmp_path, "print(store.count())").splitlines()

    sections = "".join(f"<h2>Step {n}</h2><p>Steep the leaves for {n} minutes." for n in range(3))
    site.update({"/": page("Tea", "a", "b"), "/a": page("Assam") + sections, "/b": page("Rust")})
    assert night()[-1] == "6"
    site["/a"] = site["/a"].replace("for 1 minutes", "for a minute")
    del site["/b"]
    assert night() == [
        f"{site.url('/a')}: embedded 1, deleted 1",
        f"{site.url('/b')}: embedded 0, deleted 1",
        "5",
    ]
