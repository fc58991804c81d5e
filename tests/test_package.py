"""What importing the package loads, and what it exports."""

import subprocess
import sys

import pytest
from typing_extensions import is_typeddict

import scrapy_biu
from scrapy_biu import parse
from scrapy_biu.fields import FIELDS
from tests.crawling import ROOT

WITHOUT_SCRAPY = """
import sys
import parsel
from scrapy_biu import Chunk, Metadata, Pair, Record, Rules, Span, Table, Unit, parse
from scrapy_biu.fields import FIELDS

for source in ("<p>a", b"<p>a", parsel.Selector("<p>a")):
    page = parse(source, rules=Rules(drop=["b", "//i"], stylesheets=True), main_content=True)
    results = [page.chunks(), *(getattr(page, name)() for name in FIELDS)]
print(*sorted({"scrapy", "twisted"} & set(sys.modules)))
"""


def test_parse_loads_without_scrapy():
    run = subprocess.run([sys.executable, "-c", WITHOUT_SCRAPY], cwd=ROOT, capture_output=True)
    assert (run.stdout.strip(), run.stderr) == (b"", b"")


def test_every_exported_name_loads():
    assert [getattr(scrapy_biu, name).__name__ for name in scrapy_biu.__all__] == scrapy_biu.__all__
    types = ["Chunk", "Metadata", "Pair", "Product", "Record", "Span", "Table", "Unit"]
    assert all(is_typeddict(getattr(scrapy_biu, name)) for name in types)


@pytest.mark.parametrize("name", FIELDS)
def test_a_field_is_a_method_of_a_page_with_the_type_that_its_line_says(name):
    value = getattr(parse("<h1>Tea</h1><p>Green"), name)()
    assert value is None or type(value) is FIELDS[name].type
