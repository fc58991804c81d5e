import pytest

from scrapy_biu import Rules, Unit, parse

URL = "https://example.com/"


def spans(html, **rules):
    """Each span's type, its text, and its other values."""
    return [
        (span["type"], unit["text"][span["start"] : span["end"]], *list(span.values())[3:])
        for unit in parse(html, URL, Rules(**rules), spans=True).units
        for span in unit["spans"]
    ]


def test_the_key_comes_last_and_only_when_asked_for():
    (unit,) = parse("a <b>b</b>", spans=True).units
    assert list(unit.items())[-1] == ("spans", [{"type": "strong", "start": 2, "end": 3}])
    assert "spans" not in parse("a <b>b</b>").units[0]
    assert Unit.__optional_keys__ == {"spans"}


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (" a <b> b\n <i>c</i></b><b>d </b>", [("strong", "b cd"), ("emphasis", "c")]),
        ("<p style=font-weight:700>a<b style=font-weight:normal>b</b>", [("strong", "a")]),
        ("<del>1</del>2<sup>3</sup>", [("struck", "1"), ("sup", "³")]),
        ("<b>a<br>b</b>", [("strong", "a"), ("strong", "b")]),
        ("<code class=language-js>a</code>", [("code", "a", "js")]),
        ("<div class=highlight-c><div><pre><b>a</b>\nb</pre>", [("code", "a\nb", "c")]),
        (
            "<pre class='brush: php'>a</pre><pre>b</pre>",
            [("code", "a", "php"), ("code", "b", None)],
        ),
        (
            "<math><mi>x</mi></math><math display=block>y",
            [("math", "x", False), ("math", "y", True)],
        ),
        ("<time datetime=2024-03-05>today</time>", [("time", "today", "2024-03-05")]),
        ("<li><input type=checkbox checked><p>a <input type=checkbox>", [("checkbox", "", True)]),
        ("<img src=a.png alt=❤️>", [("image", "❤️", f"{URL}a.png", "❤️")]),
        ("a<img src=data:, data-src=b.png alt=B>", [("image", "", f"{URL}b.png", "B")]),
        ("a<img srcset='s.png 1x, l,2.png 2x'>", [("image", "", f"{URL}l,2.png", "")]),
        ("a<img src=p.gif width=1><img src=data:,><img src=b.png hidden>", []),
    ],
)
def test_spans(html, expected):
    assert spans(html) == expected


def test_style_sheets_and_literal_text_have_spans_too():
    html = "<style>.x{font-style:italic}</style><span class=x>2</span><sup>3</sup>"
    assert spans(html, stylesheets=True, literal=True) == [("emphasis", "2"), ("sup", "3")]


def test_an_image_on_its_own_line_goes_with_the_nearest_unit():
    html = "<p>a</p><figure><img src=1><figcaption>b</figure><div>c<p><img src=2></div>d"
    found = [
        [(s["url"][-1], s["start"]) for s in u["spans"]] for u in parse(html, spans=True).units
    ]
    assert found == [[], [("1", 0)], [("2", 1)], []]


@pytest.mark.parametrize(
    ("image", "url"),
    [("<img>", "/b.jpg"), ("<img src='data:,'>", "/b.jpg"), ("<img src=/own.jpg>", "/own.jpg")],
)
def test_an_image_without_a_url_takes_that_of_its_picture(image, url):
    sources = "<source srcset=/a.webp><source data-srcset='/s.jpg 1x, /b.jpg 2x'><source>"
    (unit,) = parse(f"<p>a<picture>{sources}{image}</picture>", spans=True).units
    assert [span["url"] for span in unit["spans"]] == [url]
