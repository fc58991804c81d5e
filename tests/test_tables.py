import pytest

from scrapy_biu import ParseError, parse
from scrapy_biu.formats.markdown import markdown

PROSE = "Green tea is heated soon after picking, which keeps the leaves green. " * 10


def table(html):
    (found,) = parse(html).tables()
    return found


def shown(html):
    found = table(html)
    return found["header"], found["rows"]


def test_a_table_has_its_path_caption_header_and_rows():
    html = "<p>x</p><table><caption>Teas</caption><tr><th>Tea<th>Price<tr><td>Assam<td>$6</table>"
    assert table(html) == {
        "xpath": "/html[1]/body[1]/table[1]",
        "caption": "Teas",
        "header": ["Tea", "Price"],
        "rows": [["Assam", "$6"]],
    }


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        ("<tr><td><b>序号</b><td><strong><span>金额</span></strong>", ["序号", "金额"]),
        ("<tr style='font-weight: 700'><td>A<td>B", ["A", "B"]),
        ("<tr><td><h4>A</h4><td><h4>B</h4>", ["A", "B"]),
        ("<tr><td><td><b>B</b>", ["", "B"]),
        ("<tr><td><b style='font-weight: normal'>A</b><td><b>B</b>", None),
        ("<thead><tr><td>A<td>B</thead>", ["A", "B"]),
        ("<tr><td><th>B", ["", "B"]),
        ("<tr><th>Net<br>weight<th>B", ["Net weight", "B"]),
        ("<tr><th colspan=2>Size<tr><th>W<th>H", ["W", "H"]),
        ("<tr><td><b>A</b><td><b>B</b> and more", None),
        ("<tr><th>A<td>", None),
    ],
)
def test_the_header(rows, header):
    page = parse(f"<table>{rows}<tr><th>a<td>1<tr><th>b<td>2</table>")
    assert page.tables()[0]["header"] == header
    # Units, and so the Markdown of a stored feed, have the same one.
    names = header or ["", ""]
    assert [unit["cell"]["header"] or "" for unit in page.units[-2:]] == names
    assert f"| {' | '.join(names)} |\n| --- |" in markdown(page.units)


@pytest.mark.parametrize("cell", ["<th{}>{}", "<td{}><b>{}</b>"])
def test_header_rows_are_joined(cell):
    top = cell.format(" rowspan=2", "Tea") + cell.format(" colspan=2", "Price")
    second = cell.format("", "Old") + cell.format("", "New")
    assert shown(f"<table><tr>{top}<tr>{second}<tr><td>Assam<td>7<td>6</table>") == (
        ["Tea", "Price / Old", "Price / New"],
        [["Assam", "7", "6"]],
    )


@pytest.mark.parametrize(
    ("first", "row", "header"),
    [
        ("<td>序号<td>名称<td>金额", "<td>1<td>茶<td>￥1,200.50", ["序号", "名称", "金额"]),
        ("<td>Assam<td>India<td>7", "<td>Sencha<td>Japan<td>9", None),
        ("<td>Assam<td>India<td>black", "<td>Sencha<td>Japan<td>green", None),
        ("<td>Colour<td>Red", "<td>Weight<td>2", None),
    ],
)
def test_plain_words_over_a_column_of_numbers_are_a_header(first, row, header):
    assert table(f"<table><tr>{first}" + f"<tr>{row}" * 3)["header"] == header


def test_aria_roles_make_a_table():
    row = "<div role=row><span role={0}>{1}</span><span role={0}>{2}</span></div>"
    rows = row.format("columnheader", "Tea", "Price") + row.format("cell", "Assam", "$6")
    assert shown(f"<div role=grid>{rows}</div>") == (["Tea", "Price"], [["Assam", "$6"]])


def test_one_cell_across_the_top_is_the_caption():
    found = table("<table><tr><td colspan=2>中标结果<tr><th>包号<th>金额<tr><td>A<td>9</table>")
    assert (found["caption"], found["header"]) == ("中标结果", ["包号", "金额"])


def test_spans_are_repeated_short_rows_padded_and_empty_rows_left_out():
    html = """<table><tr><th>A<th>B<th>C<tr><td rowspan=2>a<td colspan=2>b<tr><td><td>c<p>d
    <tr><td><td><tr><td>e</table>"""
    assert shown(html)[1] == [["a", "b", "b"], ["a", "", "c\nd"], ["e", "", ""]]


def test_a_span_ends_with_its_row_group_and_adds_no_column_or_row():
    html = """<table><tr><th>A<th>B<tbody><tr><td rowspan=0>a<td colspan=99>b<tr><td>c
    <tbody><tr><td>d<td rowspan=99>e</table>"""
    assert shown(html) == (["A", "B"], [["a", "b"], ["a", "c"], ["d", "e"]])


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><td>One<td>row</table>",
        "<table><tr><th>Title<tr><td>A box</table>",
        "<table><tr><th>Only<th>headers</table>",
        "<table role=Presentation><tr><td>a<td>b<tr><td>c<td>d</table>",
        "<table>" + "<tr><td><a href=/a>Home</a><td><a href=/b>Shop</a>" * 2,
        f"<table><tr><td>Logo<td>Search<tr><td>Menu<td>{PROSE}</table>",
        "<table><tr><td>Logo<td>Search<tr><td>Menu<td><h1>Tea</h1></table>",
        "<table></table>",
    ],
)
def test_layout_is_no_table(html):
    page = parse(html)
    assert page.tables() == []
    assert "|" not in page.markdown()
    assert not any(unit["cell"]["header"] for unit in page.units)


def test_a_data_table_is_found_inside_layout():
    inner = "<table><tr><td>Green<td>2<tr><td>Black<td>4</table>"
    html = f"<table><tr><td>Logo<td>Search<tr><td>Menu<td>{inner}</table>"
    assert shown(html) == (None, [["Green", "2"], ["Black", "4"]])


def test_rowspan_in_every_row_is_placed_without_refusal():
    units = parse("<table>" + "<tr><td rowspan=0>x" * 3000).units
    assert [unit["cell"]["column"] for unit in units] == list(range(3000))


@pytest.mark.parametrize(
    ("html", "limit"),
    [
        ("<table><tr>" + "<th>A" * 2000 + "<tr><td>a" * 2000, "cells in its tables"),
        (
            f"<table><tr><th>A<th>B<tr><td rowspan=0>{'x' * 100_000}" + "<tr><td>a" * 600,
            "characters in its tables",
        ),
    ],
    ids=["cells", "characters"],
)
def test_a_small_page_cannot_make_a_huge_table(html, limit):
    with pytest.raises(ParseError, match=limit):
        parse(html).tables()


def written(html):
    """The rows of a table as `tables()` gives them, after a check that the formats agree."""
    page = parse(html)
    (found,) = page.tables()
    rows = [" | ".join(row) for row in [found["header"] or [], *found["rows"]] if row]
    assert page.chunks()[0]["text"].split("\n") == [row.strip() for row in rows]
    for text in (page.markdown(), markdown(page.units)):
        plain = text.replace("\\", "").replace("**", "")
        assert [row for row in plain.split("\n") if row.strip("| -")] == [f"| {r} |" for r in rows]
    return rows


@pytest.mark.parametrize(
    ("html", "rows"),
    [
        (
            """<tr><td><td colspan=7><b>Year</b><tr><td><td colspan=3><b>2025</b><td>
            <td colspan=3><b>2024</b><tr><td><b>Sales</b><td><b>$</b><td><b>8,410</b><td><td>
            <td><b>$</b><td><b>—</b><td>
            <tr><td>Loss<td colspan=2>(312<td>)<td><td><td>(4.5<td>)%""",
            [" | Year / 2025 | Year / 2024", "Sales | $8,410 | $—", "Loss | (312) | (4.5)%"],
        ),
        (
            "<tr><td>Seil<td>3,30<td>€<td>4<td>€<tr><td>Lack<td>2<td>€<td>−5<td>€",
            ["Seil | 3,30€ | 4€", "Lack | 2€ | −5€"],
        ),
        (
            "<tr><td>收入<td>￥<td>120<td><tr><td>亏损<td><td>（30<td>）",
            ["收入 | ￥120", "亏损 | （30）"],
        ),
        (
            "<tr><td>Fat<td>3<td>%<tr><td>Salt<td>2<td>g",
            ["Fat | 3 | %", "Salt | 2 | g"],
        ),
        (
            "<tr><th>Sign<th>Rate<tr><td>$<td>1.1<tr><td>£<td>0.9",
            ["Sign | Rate", "$ | 1.1", "£ | 0.9"],
        ),
    ],
    ids=["report", "currency after", "chinese", "column of units", "named column"],
)
def test_a_column_of_signs_joins_its_numbers(html, rows):
    assert written(f"<table>{html}</table>") == rows


@pytest.mark.parametrize(
    ("first", "third", "header"),
    [
        ("<tr><td bgcolor=navy>A<td bgcolor=navy>B", "<tr>", ["A", "B"]),
        ("<tr style='BACKGROUND-COLOR: #eee'><td>A<td>B", "<tr>", ["A", "B"]),
        ("<tr bgcolor=#eee><td>A<td>B", "<tr bgcolor=#eee>", None),
        ("<tr bgcolor=#FFFFFF><td>A<td>B", "<tr>", None),
        ("<tr><td bgcolor=navy>A<td>B", "<tr>", None),
    ],
)
def test_a_shaded_first_row_is_the_header_unless_it_is_a_stripe(first, third, header):
    assert table(f"<table>{first}<tr><td>a<td>b{third}<td>c<td>d")["header"] == header


def test_the_footer_comes_last_wherever_it_is_written():
    html = "<table><tfoot><tr><td>Sum<td>5<tbody><tr><td>a<td>2<thead><tr><th>A<th>B"
    assert written(html) == ["A | B", "a | 2", "Sum | 5"]


@pytest.mark.parametrize("again", ["", "<thead><tr><th>A<th>B</thead>"])
def test_a_header_may_be_a_table_of_its_own(again):
    top = "<div><table><tr><th>A<th>B</table></div>"
    body = "<tr><td>a<td>1<tr><td>b<td>2</table>"
    assert written(f"{top}<div><table>{again}{body}") == ["A | B", "a | 1", "b | 2"]
    assert table(f"{top}<p>Nothing was found.</p><table>{body}")["header"] is None
    assert table(f"{top}<table><tr><th>C<th>D{body}")["header"] == ["C", "D"]


def test_the_tables_of_a_newsletter_are_layout():
    cell = "<th class=columns><table><tr><th><h3>{}</h3><p>Ask us.</table>"
    html = f"<table><tr><td><table><tr>{cell.format('Returns')}{cell.format('Repairs')}</table>"
    assert parse(html).markdown() == "### Returns\n\nAsk us.\n\n### Repairs\n\nAsk us.\n"
