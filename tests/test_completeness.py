"""A response that holds a part of a page never passes for all of it."""

import gzip
import zlib
from contextlib import suppress
from importlib import import_module

import pytest
from scrapy import signals
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, HtmlResponse

from scrapy_biu import ParseError, parse
from scrapy_biu.completeness import is_cut
from tests.crawling import ADDON, PIPELINE, PageSpider, Reply, crawl, run_scrapy, texts

# Enough that any part of it still decompresses to something.
PAGE = b"".join(b"<p>Tea %d" % (n * n) for n in range(2000)) + b"<p>The price is $1,299"
PART = PAGE[:-4]
COMPRESSORS = {"gzip": gzip.compress, "deflate": zlib.compress}
for name, module in [("br", "brotli"), ("zstd", "backports.zstd"), ("zstd", "compression.zstd")]:
    with suppress(ImportError):  # Scrapy 2.14 does not install them
        COMPRESSORS[name] = import_module(module).compress


def encoded(body, encoding):
    return Reply(body, headers={"Content-Encoding": encoding})


def extent(body, start, length):
    header = f"bytes {start}-{start + len(body) - 1}/{length}"
    return Reply(body, status=206, headers={"Content-Range": header})


CUT = {
    "/short": Reply(PART, headers={"Content-Length": len(PAGE)}),
    "/start": extent(PART, 0, len(PAGE)),
    "/end": extent(b"99</html>", 90, 99),
    "/stopped": Reply(PAGE * 20),
    **{f"/cut-{name}": encoded(pack(PAGE)[:-20], name) for name, pack in COMPRESSORS.items()},
}
WHOLE = {
    "/whole-range": extent(PAGE, 0, len(PAGE)),
    "/wrong-length": Reply(PAGE + b"</HTML>\r\n<!-- 2 ms -->", headers={"Content-Length": 10**6}),
    "/no-checksum": encoded(gzip.compress(PAGE + b"</html>")[:-8], "gzip"),
    "/padded": encoded(gzip.compress(PAGE) + b"\0\0\0\r\n", "gzip"),
    **{f"/{name}": encoded(pack(PAGE), name) for name, pack in COMPRESSORS.items()},
}


class StoppingSpider(PageSpider):
    async def start(self):
        self.crawler.signals.connect(self.stop, signals.bytes_received)
        async for request in super().start():
            yield request

    def stop(self, request):
        if request.url.endswith("/stopped"):
            raise StopDownload(fail=False)

    def parse(self, response):
        yield {"url": response.url, "is_closed": response.body.endswith(b"</body></html>")}


@pytest.mark.parametrize("settings", [ADDON, {**PIPELINE, "BIU_WORKERS": 1}])
def test_a_cut_response_gives_no_units_also_from_the_cache(site, tmp_path, settings):
    site |= CUT | WHOLE
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path)}
    for _ in range(2):
        options = {**settings, **cache, "DOWNLOAD_FAIL_ON_DATALOSS": False}
        result = crawl(site.urls, options, StoppingSpider)
        items = {path: result.by_url[site.url(path)] for path in site}
        assert {path for path, item in items.items() if item["bius"] is None} == set(CUT)
        assert {items[path]["bius"][-1]["text"] for path in WHOLE} == {"The price is $1,299"}
        assert not any(items[path]["is_closed"] for path in CUT)
        assert result.own_stats["skipped/incomplete"] == len(result.problems) == len(CUT)
        assert f"Cannot parse {site.url('/short')}: its body is cut short" in result.log
        assert len(site.requests) == len(site)


def test_parse_refuses_a_cut_response_but_takes_its_text():
    response = HtmlResponse("http://a.test/", body=PART, flags=["dataloss"])
    with pytest.raises(ParseError, match="cut short"):
        parse(response)
    assert texts(parse(response.text).units)[-1] == "The price is $1"
    assert parse(response.replace(flags=["partial"])).units  # as for any page without a length


def test_the_command_names_a_cut_response(site, tmp_path):
    site |= {path: CUT[path] for path in ("/cut-gzip", "/start")}
    run = run_scrapy("biu", *site.urls, cwd=tmp_path)
    assert (run.returncode, run.stdout) == (1, "")
    assert f"{site.url('/cut-gzip')}: its body is cut short" in run.stderr
    assert "status 206" in run.stderr


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("GZIP", gzip.compress(PAGE) * 2),
        ("deflate", zlib.compress(PAGE, wbits=-15)),
        ("identity, x-gzip", gzip.compress(PAGE)),
    ],
    ids=["two members", "no header", "a list"],
)
def test_other_ways_to_compress(encoding, body):
    headers = Headers({"Content-Encoding": encoding})
    assert (is_cut(body, headers), is_cut(body[:-20], headers)) == (False, True)
