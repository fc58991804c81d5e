import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_biu import parse
from scrapy_biu.formats.chunking.chunks import chunks as chunks_of
from scrapy_biu.formats.chunking.packing import ChunkOptions
from tests.crawling import texts

URL = "https://example.com/doc"


def chunks(html, limit):
    return texts(parse(html).chunks(limit))


def test_chunks_follow_the_sections():
    html = """<title>T</title><h1 id=a>A</h1><h2 id='步骤 1'>B</h2>b<ol><li>c<ul><li>d</ol>
        <h2 id=e>E</h2><h2>F</h2>f"""
    assert parse(html, f"{URL}#old").chunks() == [
        {"text": "T\nA\nB\nb\n1. c\n  - d", "headings": ["A", "B"], "url": f"{URL}#步骤%201"},
        {"text": "E\nF\nf", "headings": ["A", "F"], "url": URL},
    ]


@pytest.mark.parametrize("heading", ["Report<br>2024", "<div>Report</div><div>2024</div>"])
@pytest.mark.parametrize("body", ["", "Text"])
def test_the_lines_of_a_heading_stay_together(heading, body):
    assert parse(f"<h1>{heading}</h1>{body}").chunks() == [
        {"text": f"Report\n2024\n{body}".strip(), "headings": ["Report 2024"], "url": None}
    ]


def test_a_step_that_begins_with_code_keeps_its_number():
    assert chunks("<ol><li><pre> x</pre><li>y</ol><ul><li><pre>z", 50) == ["1.\n x\n2. y\nz"]


def test_a_section_goes_on_after_an_aside():
    found = parse("<h1>A</h1>a<aside><h2>B</h2>b</aside>c").chunks()
    assert [(chunk["text"], chunk["headings"]) for chunk in found][1:] == [
        ("B\nb", ["A", "B"]),
        ("c", ["A"]),
    ]


@pytest.mark.parametrize(
    ("html", "limit", "expected"),
    [
        ("<p>One. Two.<p>Three. Four.<p>5", 14, ["One. Two.", "Three. Four.\n5"]),
        ("<ol><li>One. Two.", 9, ["1. One.", "Two."]),
        ("<p>One two. Three four. Five.", 20, ["One two. Three four.", "Five."]),
        ("<p>Add it. Use e.g. milk in it.", 21, ["Add it.", "Use e.g. milk in it."]),
        (
            "<p>先温杯。他说：“再放茶叶！”最后注水。",
            12,
            ["先温杯。", "他说：“再放茶叶！”", "最后注水。"],
        ),
        ("<p>pi is 3.14159 or so", 10, ["pi is", "3.14159 or", "so"]),
        ("<p>abcdefg", 3, ["abc", "def", "g"]),
        ("<h2>H</h2><p>One two. Three four.", 12, ["H\nOne two.", "Three four."]),
        ("<pre>if a. b:\n    c d\n    e</pre>", 14, ["if a. b:", "    c d\n    e"]),
    ],
)
def test_only_a_unit_that_is_too_long_is_split(html, limit, expected):
    assert chunks(html, limit) == expected


def test_a_split_table_repeats_its_header():
    html = "<table><tr><th>A<th>B" + "".join(f"<tr><td>a{n}<td>b{n}" for n in range(3))
    assert chunks(html, 21) == ["A | B\na0 | b0\na1 | b1", "A | B\na2 | b2"]


def test_a_row_that_is_too_long_is_split_under_the_header():
    html = "<table><tr><th>A<th>B<tr><td>One two.<td>Three four.<tr><td>c<td>d"
    assert chunks(html, 18) == ["A | B\nOne two.", "A | B\nThree four.", "A | B\nc | d"]


@pytest.mark.parametrize(
    ("html", "limit", "expected"),
    [
        ("<h2>Title</h2><p>One two three", 14, ["Title\nOne two", "three"]),
        ("<p>One<dl><dt>Term<dd>Its meaning</dl>", 17, ["One", "Term\nIts meaning"]),
        ("<p>One<p>Two<h2>End</h2>", 8, ["One", "Two\nEnd"]),
        ("<p>यह चाय है। वह पानी है।", 16, ["यह चाय है।", "वह पानी है।"]),
        ("<p>یہ چائے ہے۔ وہ پانی ہے۔", 16, ["یہ چائے ہے۔", "وہ پانی ہے۔"]),
    ],
)
def test_where_chunks_end(html, limit, expected):
    assert chunks(html, limit) == expected


SPANNING = "<table><tr><th>A<th>B<th>C<tr><td rowspan=2>a<td>b<td rowspan=2>c<tr><td>d<tr><td><td>e"


def test_a_row_has_the_cells_that_span_into_it():
    assert chunks(SPANNING, 99) == ["A | B | C\na | b | c\na | d | c\n| e |"]


def test_stored_units_still_show_the_first_cells_that_span():
    (chunk,) = chunks_of(parse(SPANNING).units, None, ChunkOptions())
    assert chunk["text"] == "A | B | C\na | b | c\na | d |\n| e |"


def test_headings_start_with_the_headline():
    html = "<title>Tides - News</title><h1>News</h1><h2>Tides</h2>a<h2>More</h2>b"
    assert [c["headings"] for c in parse(html).chunks()] == [["Tides"], ["Tides", "More"]]


def test_a_term_with_an_id_is_the_link_of_its_chunk():
    html = "<h1 id=a>A</h1>a<dl><dt id=f>f<dd>x<dt>g<dd>y</dl>"
    assert [c["url"] for c in parse(html).chunks()] == ["#a", "#f", "#a"]


def test_tokens_limit_a_chunk():
    page = parse("<p>One two three. Four five.<p>先温杯。再放茶。")
    found = page.chunks(
        max_tokens=4, count_tokens=lambda text: len(re.findall(r"[a-z]+|[一-鿿]", text))
    )
    assert texts(found) == ["One two three.", "Four five.", "先温杯。", "再放茶。"]


def test_markdown_chunks_close_their_fences_and_repeat_their_headers():
    html = "<pre class=lang-c>a;\nb;\nc;</pre>"
    assert texts(parse(html).chunks(14, markdown=True)) == ["```c\na;\nb;\n```", "```c\nc;\n```"]
    html = "<table><tr><th>A<th>B<tr><td>a<td><b>b</b><tr><td>c<td>d"
    assert texts(parse(html).chunks(40, markdown=True)) == [
        "| A | B |\n| --- | --- |\n| a | **b** |",
        "| A | B |\n| --- | --- |\n| c | d |",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_tokens": 5}, "together"),
        ({"min_chars": -1}, "min_chars must be"),
        ({"ids": "yes"}, "ids must be"),
        ({"count_tokens": len}, "together"),
        ({"max_tokens": 0, "count_tokens": len}, "max_tokens must be"),
        ({"max_tokens": 1, "count_tokens": lambda text: 2}, "alone is over the limit"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        parse("x").chunks(**options)


@given(st.lists(st.text("ab .。,\n", min_size=1), max_size=5), st.integers(1, 20))
def test_prose_and_code_keep_their_order(paragraphs, limit):
    found = chunks("".join(f"<p>{text}</p><pre>{text}</pre>" for text in paragraphs), limit)
    assert "".join("".join(found).split()) == "".join("".join(p * 2 for p in paragraphs).split())


@pytest.mark.parametrize("limit", [0, -1, "5", None])
def test_a_bad_limit_is_refused(limit):
    with pytest.raises(ValueError, match="max_chars"):
        chunks("x", limit)


@pytest.mark.parametrize("lead_in", ["For example:", "例如：", "setup.py"])
def test_a_line_that_introduces_goes_with_what_it_introduces(lead_in):
    page = parse(f"<p>Boil the water.<p>{lead_in}<pre>kettle.boil(100)</pre>")
    texts = [chunk["text"] for chunk in page.chunks(30)]
    assert texts == ["Boil the water.", f"{lead_in}\nkettle.boil(100)"]


def test_code_is_cut_at_a_blank_line_if_one_is_near():
    first, second = "def boil():\n    heat()\n    wait()", "def pour():\n    tilt()"
    assert [c["text"] for c in parse(f"<pre>{first}\n\n{second}").chunks(48)] == [first, second]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("", ["T\nAttributes:\nmin\nThe first.", "max\nThe last."]),
        ("<p>A date.", ["T\nA date.", "Attributes:\nmin\nThe first.", "max\nThe last."]),
    ],
)
def test_a_line_that_introduces_terms_goes_with_the_first(before, expected):
    terms = "<dl><dt id=a>min<dd>The first.<dt id=b>max<dd>The last.</dl>"
    assert chunks(f"<h1>T</h1>{before}<p>Attributes:{terms}", 99) == expected


def test_a_footnote_keeps_its_label():
    html = "<p>Boil the water.<div><span>[1]</span><p>Not too long.</div>"
    assert chunks(html, 20) == ["Boil the water.", "[1]\nNot too long."]


def test_markdown_chunks_without_links_or_images():
    page = parse("<p>Use <a href=/w>water</a><img src=/w.png alt=jug>.", URL)
    assert texts(page.chunks(markdown=True, links=False, images=False)) == ["Use water."]
    assert texts(page.chunks(markdown=True, images=False)) == [
        "Use [water](https://example.com/w)."
    ]


def places(html, *args, **options):
    return [(c["headings"], c["text"]) for c in parse(html).chunks(*args, **options)]


def test_a_long_run_of_numbers_fills_its_chunks():
    assert len(chunks("<p>" + "05.03.2024. " * 10_000, 2000)) == 61


def test_each_line_of_a_long_link_is_measured_a_few_times():
    measured = []
    page = parse("<b><a href=/x>" + "line of text<br>" * 1000)
    page.chunks(
        max_tokens=128, count_tokens=lambda t: measured.append(t) or len(t) // 3, markdown=True
    )
    assert sum(map(len, measured)) < 25 * len(page.markdown())


@pytest.mark.parametrize(
    "syllables",
    [
        ["เพื่อ", "ให้", "เด็ก", "และ", "น้ำ"],
        ["ເພື່ອ", "ໃຫ້", "ເດັກ", "ນ້ຳ"],
        ["ခ", "ရီး", "မြန်", "မာ", "ကျောင်း"],
        ["ខ្មែ", "ស្រី", "ភា", "សា"],
        ["བོད་", "སྐད་", "སློབ་"],
        ["क्ष", "त्रि", "य"],
        ["👨‍👩‍👧", "🇹🇭", "🇱🇦", "e\u0301"],
    ],
    ids=["thai", "lao", "burmese", "khmer", "tibetan", "hindi", "emoji"],
)
@pytest.mark.parametrize("limit", [8, 9, 10, 11, 50])
def test_text_without_spaces_is_cut_between_syllables(syllables, limit):
    found = chunks("".join(syllables * 9), limit)
    assert "".join(found) == "".join(syllables * 9)
    assert all(re.fullmatch(f"(?:{'|'.join(syllables)})+", text) for text in found)


@pytest.mark.parametrize(
    "label", ["Filename: src/bin/main.rs", "代码清单 3-1 读取配置文件的完整示例程序"]
)
def test_a_label_goes_with_its_code(label):
    html = f"<p>See the listing below.<p>{label}<pre>fn main() {{ run(); }}</pre>"
    assert chunks(html, 55) == ["See the listing below.", f"{label}\nfn main() {{ run(); }}"]


def test_terms_without_definitions_are_the_text_of_their_section():
    html = "<h1>Index</h1><h2>A</h2><dl><dt id=a>ant<dt id=b>ape</dl><h2>Z</h2><dl><dt id=z>zoo"
    assert parse(html).chunks() == [
        {"text": "Index\nA\nant\nape", "headings": ["Index", "A"], "url": "#a"},
        {"text": "Z\nzoo", "headings": ["Index", "Z"], "url": "#z"},
    ]


def test_a_term_stays_with_a_definition_that_begins_with_a_heading():
    assert chunks("<p>a<dl><dt>f<dd><h3>Usage</h3>Call it.", 99)[-1].endswith("Usage\nCall it.")
    assert chunks("<dl><dt>f<dd><h3>Usage</h3>Call it.", 99) == ["f\nUsage\nCall it."]


def test_the_terms_around_a_chunk_are_among_its_headings():
    methods = "<dl><dt id=b>boil()<dd><p>Heats it.<p>Then it stops.</dl>"
    html = f"<h1>API</h1><dl><dt id=k>class Kettle<dd>A pot.{methods}<dt id=c>class Cup<dd>A cup."
    assert places(html, 25) == [
        (["API"], "API\nclass Kettle\nA pot."),
        (["API", "class Kettle"], "boil()\nHeats it."),
        (["API", "class Kettle", "boil()"], "Then it stops."),
        (["API"], "class Cup\nA cup."),
    ]


LONG = "A text that is long enough."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<h2>A</h2>a<h2>B</h2>{LONG}", [(["T"], f"A\na\nB\n{LONG}")]),
        (f"<h2>A</h2>{LONG}<h2>B</h2>b", [(["T"], f"A\n{LONG}\nB\nb")]),
        (
            f"<h2>A</h2>{LONG}<h2>B</h2>b<h3>C</h3>{LONG}",
            [(["T", "A"], f"A\n{LONG}"), (["T", "B"], f"B\nb\nC\n{LONG}")],
        ),
        (
            f"<h2>A</h2><h3>x</h3>x<h3>y</h3>y<h2>B</h2>{LONG}",
            [(["T", "A"], "A\nx\nx\ny\ny"), (["T", "B"], f"B\n{LONG}")],
        ),
        (
            f"<h2>A</h2>a<h2>B</h2>{LONG} {LONG}",
            [(["T", "A"], "A\na"), (["T", "B"], f"B\n{LONG} {LONG}")],
        ),
    ],
    ids=["next", "before", "child first", "other parent", "too long"],
)
def test_a_short_chunk_joins_a_neighbour(html, expected):
    found = places(f"<h1>T</h1>{LONG} {LONG}{html}", 58, min_chars=20)
    assert found[1:] == expected


def test_joined_chunks_keep_to_the_tokens_and_stay_markdown():
    html = "<h1>T</h1><h2>A</h2>a<h2>B</h2>b<h2>C</h2>c"
    options = {"max_tokens": 8, "count_tokens": lambda text: len(text.split()), "markdown": True}
    assert texts(parse(html).chunks(min_chars=99, **options)) == [
        "# T\n\n## A\n\na\n\n## B\n\nb",
        "## C\n\nc",
    ]


def test_an_id_is_unique_and_stays_while_its_chunk_does():
    def ids(html, url=URL):
        return [chunk["id"] for chunk in parse(f"<h1>T</h1>t{html}", url).chunks(ids=True)][1:]

    twins = ids("<h2>A</h2>a" * 2)
    assert len(set(twins)) == 2
    assert ids("<h2>New</h2>n" + "<h2 id=moved>A</h2>a" * 2, f"{URL}#top")[1:] == twins
    others = [*ids("<h2>A</h2>b"), *ids("<h2>A</h2>a", f"{URL}2"), *ids("<h2>B</h2><h3>A</h3>a")]
    assert not set(twins) & set(others)


def test_a_chunk_that_begins_deep_in_a_list_has_one_bullet():
    html = "<ul><li>The first item<ul><li>and more<ol start=4><li>deep<li>too</ol><li>up</ul><li>z"
    assert texts(parse(html).chunks(30, markdown=True)) == [
        "- The first item\n  - and more",
        "4. deep\n5. too\n- up\n- z",
    ]


def test_a_long_heading_is_cut_between_its_lines():
    assert chunks("<h2>One two<br>Three. Four five</h2>", 20) == ["One two", "Three. Four five"]
