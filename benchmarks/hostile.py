"""Time and memory of every output on large and hostile pages, and how they grow with the page."""

import argparse
import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from scrapy_biu import ParseError, Rules, parse
from scrapy_biu.markup.repair import parse_html
from scrapy_biu.markup.twins import to_lxml

URL = "https://example.com/"
SHOP = "<h1 class=product>Tea</h1><p class=price>$12</p><button>Add to cart</button>"
CARD = "<li><img src={0}.jpg><h3><a href=/{0}>Tea {0}</a></h3><p><s>$9</s> $6<p>By Ann, 2024-03-01"
# Each is made at a scale of 1 and of 10.
PAGES: dict[str, Callable[[int], str]] = {
    "sections": lambda n: (
        "<h2 id=a>Tea</h2><p>Some <a href=b>words</a> here.<ul><li>x</ul>" * 4000 * n
    ),
    "table rows": lambda n: "<table><tr><th>A<th>B" + "<tr><td>a<td>b" * 5000 * n,
    "wide table": lambda n: "<table><tr>" + "<th>A" * 2000 * n + "<tr><td>a" * 2000 * n,
    "spans": lambda n: "<table>" + "<tr><td rowspan=0 colspan=999>x" * 150 * n,
    "line breaks": lambda n: "line<br>" * 20_000 * n,
    "links in one line": lambda n: "<a href=/x>word</a> " * 10_000 * n,
    "one long line": lambda n: "word 茶。" * 200_000 * n,
    "one code block": lambda n: "<pre>" + "  `code`\n" * 100_000 * n,
    "unclosed blocks": lambda n: "<div>x" * 10_000 * n,
    "deep and wide": lambda n: "<blockquote>" * 500 + "<p>x" * 2000 * n,
    "nested tables": lambda n: "<table><tr><td>x" * 3000 * n,
    "hidden blocks": lambda n: ("<div hidden>" * 50 + "x" * 300 + "</div>" * 50) * 200 * n,
    "reopened tags": lambda n: "".join(f"<p><u id={k}>x" for k in range(300 * n)),
    "attributes": lambda n: "<p " + " ".join(f"a{k}" for k in range(10_000 * n)) + ">x",
    "long heading": lambda n: "<h1>" + "word " * 20_000 * n + "</h1>" + "<p>x" * 5000 * n,
    "long URL": lambda n: f"<a href=/{'a' * 100_000 * n}>" + "<p>x</p>" * 5000 * n,
    "headings in a heading": lambda n: "<h1>" + "x<div><h2>y</h2></div>" * 2000 * n,
    "blanks before headings": lambda n: "<i></i>" * 10_000 * n + "<div><h2>y</h2></div>" * 1000 * n,
    "full stops": lambda n: "。" * 100_000 * n,
    "closing quotes": lambda n: "a." + "”" * 100_000 * n,
    "custom tags": lambda n: "".join(f"<x-{k}>x</x-{k}>" for k in range(5000 * n)),
    "invisible blocks": lambda n: "<div style=visibility:hidden>" * 400 + "<p>some text" * 5000 * n,
    "wide attributes": lambda n: f"<p {' '.join(f'a{k}' for k in range(40))}>x" * 2400 * n,
    "long media query": lambda n: (
        f"<style>{('@media (width:' + '1' * 450 + '/' + '1' * 450 + '!){p{float:left}}') * 100 * n}"
    ),
    "empty over comments": lambda n: (
        f"<style>{'p:empty{display:none}' * 50 * n}</style><p>{'<!---->' * 500 * n}"
    ),
    "long selector list": lambda n: (
        f"<style>{'p,' * 2000 * n}p{{font:{'a ' * 2000 * n}}}</style><p>x"
    ),
    "spans in one line": lambda n: (
        "<b>a <i>b</i></b><code>c</code>2<sup>3</sup><s>4</s>" * 2000 * n
    ),
    "images in one line": lambda n: "a<img src=a.png alt=b>" * 5000 * n,
    "images alone": lambda n: "<p>a" + "<p><img src=a.png alt=b>" * 5000 * n + "<p>b",
    "images in one cell": lambda n: "<table><td>" + "<img src=a.png alt=b> " * 3000 * n + "a",
    "formulas": lambda n: "a <math><msup><mi>x</mi><mn>2</mn></msup></math>" * 2000 * n,
    "nested formulas": lambda n: ("<span class=katex>" * 200 + "x" + "</span>" * 200) * 10 * n,
    "wide nested formulas": lambda n: "<span class=katex>" * 400 + "<i></i>" * 5000 * n + "x",
    "drawn formulas": lambda n: (
        "<span class=katex><span class=katex-html>"
        + "<b class=msupsub><b class=mfrac>" * 100
        + "<i class=mord>x</i>" * 3000 * n
    ),
    "delimited formulas": lambda n: "<script src=katex.js></script>" + r"a \(x\) \[ $ " * 3000 * n,
    "tabs in one row": lambda n: (
        "<div>" + "<b role=tab>A</b>" * 2000 * n + "</div>" + "<p role=tabpanel hidden>a" * 2000 * n
    ),
    "rows of tabs": lambda n: (
        "<ul class=nav-tabs><li>A<li>B</ul><div><p class=tab-pane>a<p class=tab-pane>b</div>"
        * (500 * n)
    ),
    "accordions": lambda n: (
        "<button aria-expanded=false aria-controls=a>Q</button><p id=a hidden>A</p>" * 1500 * n
    ),
    "nested accordions": lambda n: "<div class=accordion-body>" * 400 + "<p><a>x</a>" * 2000 * n,
    "code blocks": lambda n: "<div>Copy</div><pre><i class=ln>1</i>x</pre>" * 1500 * n,
    "numbered lines": lambda n: (
        "<pre>" + "".join(f"<div><div>{k}</div><div>x</div></div>" for k in range(2000 * n))
    ),
    "nested gutters": lambda n: "<pre>" + "<span class=ln>" * 400 + "<i>1</i>" * 5000 * n + "x",
    "permalinks": lambda n: "<h2>" + "<a href=#a>¶</a>" * 2000 * n,
    "screen reader texts": lambda n: "<table><td>" + "<i class=sr-only>a</i><i></i>" * 2000 * n,
    "cards": lambda n: "".join(CARD.format(k) for k in range(500 * n)),
    "cards of many parts": lambda n: "".join(
        f"<li><h3><a href=/{k}>Tea {k}</a></h3><p>$1" + "<p><b>a</b> <i>1</i> <u>2024</u>" * 40
        for k in range(15 * n)
    ),
    "cards of empty links": lambda n: "".join(
        CARD.format(k) + "".join(f"<a href=/{j} title=t><img src={j}></a>" for j in range(500 * n))
        for k in range(5)
    ),
    "nested replies": lambda n: (
        ("<div class=post><p class=by>ann, 3 May 2024" + "<p class=text>$1 a" * n) * 400
    ),
    "pager links": lambda n: "".join(
        f"<i>{k}</i><a href=?page={k} class=next>{k + 1}</a>" for k in range(5000 * n)
    ),
    "many rules": lambda n: (
        f"<style>{'p *{display:block}' * 2000 * n}</style>" + "<p><b>x</b>" * 2000 * n
    ),
    "prices": lambda n: SHOP + "<p class=price><s>$15</s> $12<button>Buy</button>" * 5000 * n,
    "prices in one line": lambda n: SHOP + "<b>$1</b> 2 € " * 10_000 * n,
    "lines of prices": lambda n: SHOP + f"<p>{'was $1 or 2 € <b>3</b>' * 20 * n}" * 200,
    "long number": lambda n: SHOP + "<p class=price>$" + "1,234" * 100_000 * n,
    "deep prices": lambda n: SHOP + "<div><i></i>" * 500 + "<p><a href=/a>A</a><p>$1" * 2000 * n,
    "labels": lambda n: SHOP + "<p>SKU: Brand: EAN: ID: Ref: 品牌：" * 5000 * n,
    "long buttons": lambda n: SHOP + f"<button>{'<i>sold </i>' * 50 * n}</button>" * 500,
    "declared offers": lambda n: (
        f'{SHOP}<script type=application/ld+json>{{"@type":"Product","name":"Tea","hasVariant":['
        + ('{"offers":[' + '{"price":1e400},' * 100 + "{}]},") * 200 * n
        + "{}]}</script>"
    ),
    "nested microdata": lambda n: (
        SHOP + ("<u itemscope itemtype=Product itemprop=price>1" * 400 + "</u>" * 400) * 5 * n
    ),
}
JOBS: dict[str, Callable[[str], object]] = {
    "units": lambda html: parse(html, URL).units,
    "xhtml": lambda html: parse(html, URL).xhtml(),
    "tree": lambda html: parse(html, URL).tree(),
    "markdown": lambda html: parse(html, URL).markdown(),
    "chunks": lambda html: parse(html, URL).chunks(),
    "sheets": lambda html: parse(html, URL, Rules(stylesheets=True)).units,
    "main": lambda html: parse(html, URL, main_content=True).units,
    "metadata": lambda html: parse(html, URL).metadata(),
    "tables": lambda html: parse(html, URL).tables(),
    "pairs": lambda html: parse(html, URL).pairs(),
    "records": lambda html: parse(html, URL).records(),
    "product": lambda html: parse(html, URL).product(),
    "entries": lambda html: parse(html, URL).entries(),
    "next_url": lambda html: parse(html, URL).next_url(),
    "middleware": lambda html: to_lxml(parse_html(html)),
}


def cost(page: str, scale: int, job: str) -> tuple[float, float, bool]:
    """CPU seconds, MB of added peak memory, and whether the page was refused."""
    JOBS[job]("<p>Load whatever is loaded on first use.")
    html = PAGES[page](scale)
    start, peak = time.process_time(), _peak()
    refused = False
    try:
        JOBS[job](html)
    except ParseError:
        refused = True
    return time.process_time() - start, _peak() - peak, refused


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("pages", nargs="*", default=PAGES, help="names of pages; all by default")
    pages = options.parse_args().pages
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["scrapy_biu.page"])
    print(f"{'':36} {'seconds':>8} {'MB':>6}   growth in time and memory")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for page in pages:
            for job in JOBS:
                small, large = (pool.submit(cost, page, scale, job).result() for scale in (1, 10))
                growth = f"{large[0] / small[0]:5.1f} {large[1] / max(small[1], 1):5.1f}"
                outcome = "refused" if large[2] else growth
                print(f"{page:24} {job:11} {large[0]:8.2f} {large[1]:6.0f}   {outcome}", flush=True)


if __name__ == "__main__":
    main()
