"""The manual names every setting, option, format and public name, and none that is gone."""

import argparse
import re
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings

import scrapy_biu
from scrapy_biu.cli.command import BiuCommand
from scrapy_biu.cli.formats import FORMATS
from scrapy_biu.crawl.settings import _SETTINGS

ROOT = Path(__file__).resolve().parent.parent
PAGES = {path.stem: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.rst")}
EVERYTHING = "".join(PAGES.values()) + (ROOT / "README.rst").read_text("utf-8")


def options(command):
    parser = argparse.ArgumentParser(add_help=False)
    command.settings = Settings()
    command.add_options(parser)
    return {action.option_strings[0] for action in parser._actions}


def test_the_settings():
    assert set(re.findall(r"(?m)^``(BIU_\w+)`` ", PAGES["settings"])) == set(_SETTINGS)
    assert set(re.findall(r"\bBIU_[A-Z_]+", EVERYTHING)) == set(_SETTINGS)


def test_the_options_and_formats_of_the_command():
    class Bare(ScrapyCommand):
        def short_desc(self): ...

        def run(self, args, opts): ...

    named = set(re.findall(r"``([\w-]+)", PAGES["command"]))
    assert options(BiuCommand()) - options(Bare()) <= named
    assert {name for name in named if name.startswith("--")} <= options(BiuCommand())
    assert set(FORMATS) - named == {"html", "parquet"}  # these two are given as endings


def test_the_public_names():
    documented = re.findall(r"\.\. auto\w+:: (\w+)", PAGES["api"])
    assert sorted(documented) == sorted(scrapy_biu.__all__)
