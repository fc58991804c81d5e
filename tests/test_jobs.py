"""The manual's four job pages, run as they are typed. Only the site's address is replaced."""

import csv
import json
import re
import runpy
import shlex
from textwrap import dedent

import pytest

from tests.crawling import ROOT, run_scrapy
from tests.test_site import page


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocks(job, language, site):
    text = (ROOT / "docs" / f"{job}.rst").read_text("utf-8")
    text = re.sub(r"https://(docs\.)?example\.com/", site.url(), text)
    found = re.findall(rf"code-block:: {language}\n((?:\n|    .*\n)+)", text)
    return [dedent(block).strip() + "\n" for block in found]


def run(command, folder):
    _, *words = shlex.split(command.replace("\\\n", ""))
    result = run_scrapy(*words, "-sAUTOTHROTTLE_ENABLED=0", cwd=folder)
    assert result.returncode == 0, result.stderr


def rows(path):
    lines = path.read_text("utf-8-sig").splitlines()
    return list(csv.DictReader(lines) if path.suffix == ".csv" else map(json.loads, lines))


def test_add_it_to_a_crawler(site, tmp_path):
    steps = "<h1 id=brew>Brewing</h1><ol><li>Pour hot water on the leaves</ol>"
    site["/"] = f"<nav><a href=/>Home</a></nav><main>{steps}</main>"
    settings, spider = blocks("crawler", "python", site)
    (tmp_path / "spiders").mkdir()
    (tmp_path / "spiders" / "pages.py").write_text(spider)
    (tmp_path / "settings.py").write_text("SPIDER_MODULES = ['spiders.pages']\n" + settings)
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = settings")
    run(*blocks("crawler", "console", site), tmp_path)
    (item,) = rows(tmp_path / "pages.jsonl")
    assert item["bius"][-1] == json.loads(*blocks("crawler", "json", site))
    assert item["metadata"]["title"] == "Brewing"
    assert "1. Pour hot water" in (tmp_path / "pages.md").read_text()


def test_a_site_as_a_corpus(site, tmp_path):
    site["/v2/"] = page("Manual", "types.html")
    site["/v2/types.html"] = page("Data Types").replace("<html>", "<html lang=en>")
    for command in blocks("corpus", "console", site):
        run(command, tmp_path)
    (file,) = tmp_path.glob("corpus/*/v2/types.md")
    assert file.read_text().startswith(*blocks("corpus", "text", site))
    assert [row["url"] for row in rows(tmp_path / "pages.jsonl")] == site.urls
    assert len({chunk["id"] for chunk in rows(tmp_path / "chunks.jsonl")}) == 2
    assert "Data Types" in (tmp_path / "report.html").read_text("utf-8")


def test_watch_for_changes(site, tmp_path, capsys):
    terms = page("Terms") + "<p>Refunds are given within {} days.<p>Request ID: {}"
    site.update(
        {"/legal/": page("Legal", "terms.html"), "/legal/terms.html": terms.format(30, "a")}
    )
    first_night, later_night, one_page = blocks("watch", "console", site)
    run(first_night, tmp_path)
    run(one_page, tmp_path)
    site["/legal/terms.html"] = terms.format(14, "b")
    run(later_night, tmp_path)
    run(one_page, tmp_path)
    (tmp_path / "show.py").write_text(*blocks("watch", "python", site))
    runpy.run_path("show.py")
    assert capsys.readouterr().out.splitlines() == [
        f"changed {site.url('/legal/terms.html')}",
        "   edited Refunds are given within 14 days.",
        "   edited Request ID: b",
    ]
    assert re.findall("<ins>(.*?)<", (tmp_path / "terms.html").read_text("utf-8")) == ["14"]


def test_a_shop_as_rows(site, tmp_path):
    teas = ["Assam", "Sencha", "Keemun", "Ceylon", "Matcha", "Oolong"]
    cards = [f"<li><h3><a href=/{tea.lower()}>{tea}</a></h3><p>£6.50" for tea in teas]
    site["/teas"] = f"<h1>Teas</h1><ul>{''.join(cards[:3])}</ul><a href=?page=2>Next</a>"
    site["/teas?page=2"] = f"<h1>Teas</h1><ul>{''.join(cards[3:])}</ul>"
    for tea in teas[:2]:
        site[f"/{tea.lower()}"] = f"<h1>{tea}</h1><p class=price>£6.50</p><button>Add to cart"
    (tmp_path / "shop.py").write_text(*blocks("shop", "python", site))
    for command in blocks("shop", "console", site):
        run(command, tmp_path)
    for file, key, names in [("shop", "title", teas), ("products", "name", teas[:2])]:
        found = [(row[key], row["price"]) for row in rows(tmp_path / f"{file}.csv")]
        assert found == [(name, "6.50") for name in names]
    assert rows(tmp_path / "rows.csv") == rows(tmp_path / "shop.csv")
