"""Small inputs with their right units, most of them modelled on bug reports about other tools."""

import base64
import json
from pathlib import Path

import pytest
import scrapy
from scrapy.http import HtmlResponse

from scrapy_biu import Rules, parse
from tests.crawling import texts

_LINES = (Path(__file__).parent / "data" / "cases.jsonl").read_text("utf-8").split("\n")
CASES = [json.loads(line) for line in _LINES if line]
GUESSED_ENCODINGS = ("undeclared-gbk", "malformed-meta-charset")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    if case["id"] in GUESSED_ENCODINGS and scrapy.version_info < (2, 19):
        pytest.skip("this Scrapy does not guess an encoding that the page leaves out")
    source = case.get("html") or HtmlResponse(
        "http://127.0.0.1/",
        body=base64.b64decode(case["html_b64"]),
        headers={"Content-Type": case["content_type"]},
    )
    assert (
        texts(parse(source, rules=Rules(literal=True, **case.get("rules", {}))).units)
        == case["units"]
    )
