"""`diff`, from units alone."""

import json
import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_biu import diff, parse
from tests.markup import wild_pages

RULE = "Each kiln is fired twice a week, and the keeper writes the temperature into the book."
OTHER = "Reserved words are never allowed as names of tables or columns."


def brief(changes):
    signs = {"added": "+", "removed": "-", "edited": ""}
    return [
        signs[c["type"]] + " > ".join(c[side]["text"] for side in ("old", "new") if c[side])
        for c in changes
    ]


def changed(old, new, **options):
    return brief(diff(parse(old).units, parse(new).units, **options))


def table(*rows):
    head, *body = (row.split("|") for row in rows)
    cells = "".join("<tr><td>" + "<td>".join(row) for row in body)
    return f"<table><tr><th>{'<th>'.join(head)}{cells}</table>"


def test_changes_are_plain_data_in_the_order_of_the_page():
    old = parse(f"<h1>Kiln</h1><p>{OTHER}<h2>Rules</h2><p>{RULE}").units
    new = parse(f"<h1>Kiln</h1><h2>Rules</h2><p>{RULE.replace('twice', 'once')}<p>No dogs.").units
    assert diff(old, new) == [
        {"type": "removed", "old": old[1], "new": None},
        {"type": "edited", "old": old[3], "new": new[2]},
        {"type": "added", "old": None, "new": new[3]},
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"<p>{RULE}<p>{OTHER}", f"<div><h2>{OTHER}</h2></div><ul><li><b>{RULE}</b></ul>"),
        ("<p><a href=/a>Terms</a>", "<p><a href=/b>Terms</a>"),
        (f"<p>{RULE} {OTHER}", f"<p>{RULE}<p>{OTHER}"),
        (f"<p>{RULE}<p>{OTHER}<h2>End</h2>", f"<h2>End</h2><p>{RULE} {OTHER}"),
        ("<p>one two<br>three four<br>five", "<p>one<br>two three<br>four five"),
        ("<p>清明前采摘。谷雨后上市。", "<p>清明前采摘。<p>谷雨后上市。"),
        ("<p>Tea<p>Tea pot", "<p>Tea Tea<p>pot"),
        ("<p>Price: $9", "<dl><dt>Price:<dd>$9</dl>"),
        ("<ul><li>Assam<li>Sencha<li>Keemun</ul>", "<ul><li>Keemun<li>Assam<li>Sencha</ul>"),
        ("<p>Copyright © 2019-2025 Example", "<p>Copyright © 2019-2026 Example"),
        ("<p>Updated 3 hours ago · 1,204 views", "<p>Updated yesterday · 1.3K views"),
        ("<p>This page was updated 5 minutes ago.", "<p>This page was updated 2 days ago."),
        ("<p>发布于 3小时前 阅读：120", "<p>发布于 2天前 阅读：1.2万"),
        ("<p>vor 2 Tagen, 17 Aufrufe", "<p>vor 3 Wochen, 170 Aufrufe"),
        ("<p>Views: 17", "<p>Views: 18"),
    ],
)
def test_no_change(old, new):
    assert changed(old, new) == changed(new, old) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A tin costs $9.", "A tin costs €9."),
        ("You may copy it.", "You may not copy it."),
        ("Sold by US firms.", "Sold by us firms."),
        ("Refunds are paid within 14 days.", "Refunds are paid within 30 days."),
        ("Orders placed over 14 days ago are final.", "Orders placed over 30 days ago are final."),
        ("请在30天前通知我们。", "请在60天前通知我们。"),
        ("10,000 views per month", "20,000 views per month"),
        ("12 reviews", "13 reviews"),
        ("Posted 3 hours ago by Ana", "Posted 4 hours ago by Bo"),
        ("Open", "Closed"),
    ],
)
def test_edit(old, new):
    assert changed(f"<p>{old}<p>{RULE}", f"<p>{new}<p>{RULE}") == [f"{old} > {new}"]


def test_a_line_that_moved_and_was_edited_is_one_edit():
    edited = RULE.replace("twice", "once")
    assert changed(f"<p>{RULE}<p>{OTHER}", f"<p>{OTHER}<p>{edited}") == [f"{RULE} > {edited}"]


def test_an_unlike_paragraph_is_no_edit():
    assert changed(f"<p>{RULE}", f"<p>{OTHER}") == [f"-{RULE}", f"+{OTHER}"]


@pytest.mark.parametrize("around", ["{}", "<div><p>通知公告</p>{}</div><div><p>主办单位</div>"])
@pytest.mark.parametrize(
    ("old", "new", "types"),
    [
        ("第四批公租房配租结果", "关于发放消费券的公告", ["removed", "added"]),
        (
            "<a href=1>关于春节放假的通知</a>",
            "<a href=2>关于停水检修的通知</a>",
            ["removed", "added"],
        ),
        ("<a href=1>关于春节放假的通知</a>", "<a href=1>关于元旦放假的通知</a>", ["edited"]),
        ("<a href=1>下载第3版办事指南</a>", "<a href=2>下载第4版办事指南</a>", ["edited"]),
    ],
)
def test_another_notice_is_no_edit(around, old, new, types):
    pages = (around.format(f"<ul><li>{title} 2026-12-11</ul>") for title in (old, new))
    assert [change["type"] for change in diff(*(parse(page).units for page in pages))] == types


def test_of_equal_lines_the_one_that_went_is_reported():
    old = parse("<h2>A</h2><p>No refunds.<h2>B</h2><p>No refunds.<h2>C</h2><p>No refunds.").units
    new = parse("<h2>A</h2><p>No refunds.<h2>B</h2><h2>C</h2><p>No refunds.").units
    assert [change["old"]["headings"] for change in diff(old, new)] == [["B"]]


def test_labels():
    def units(*lines):
        return [{"text": text, "main": main} for text, main in lines]

    assert diff(units(("Sale", False)), units(("Winter sale", False), ("Shop", False))) == []
    assert diff(units((RULE, True)), units((RULE, False))) == []
    gone = units((RULE, True), (RULE, False))
    assert diff(gone, gone[1:]) == [{"type": "removed", "old": gone[0], "new": None}]
    assert len(diff(units((RULE, True)), units((RULE + " Or not.", False)))) == 1
    assert diff(units(("Sale", None)), units(("Winter sale", False))) == []


def test_ignore():
    old, new = "<p>Ticket 12 for Ana<p>Build a1", "<p>Ticket 13 for Ana"
    assert changed(old, new, ignore=[r"Ticket \d+", re.compile(r"(?i)build \w+")]) == []
    assert changed(old, new, ignore=r"Ticket \d+") == ["-Build a1"]


TEAS = ("Tea|Price|Stock", "Assam|6|yes", "Sencha|9|no", "Keemun|7|yes")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (("Tea|Price|Stock", "Keemun|7|yes", "Assam|6|yes", "Sencha|9|no"), []),
        (("Tea|Stock|Price", "Assam|yes|6", "Sencha|no|9", "Keemun|yes|7"), []),
        (("Tea|Price|Stock", "Sencha|7|no", "Keemun|7|yes", "Assam|6|yes"), ["9 > 7"]),
        (("Tea|Price|Stock", "Assam|9|yes", "Sencha|6|no", "Keemun|7|yes"), ["6 > 9", "9 > 6"]),
        (
            ("Tea|Price|Stock", "Assam|6|no", "Sencha|9|yes", "Keemun|7|yes"),
            ["yes > no", "no > yes"],
        ),
        (("Tea|Cost|Stock", *TEAS[1:]), ["Price > Cost"]),
        (("Tea|Price|Stock", "Assam Gold|6|yes", *TEAS[2:]), ["Assam > Assam Gold"]),
        (
            ("Tea|Price|Stock", *TEAS[2:], "Oolong|6|yes"),
            ["-Assam", "-6", "-yes", "+Oolong", "+6", "+yes"],
        ),
    ],
)
def test_a_cell_counts_in_its_row_and_column(rows, expected):
    assert changed(table(*TEAS), table(*rows)) == expected


def test_a_tick_that_moves_to_another_row_or_column():
    old = table("Feature|Free|Pro", "Export|✓|", "Search||")
    assert changed(old, table("Feature|Free|Pro", "Export||", "Search|✓|")) == ["-✓", "+✓"]
    assert changed(old, table("Feature|Free|Pro", "Export||✓", "Search||")) == ["-✓", "+✓"]


def test_values_follow_a_row_that_was_renamed():
    old = table("Use|Data|Days", "To bill you|Logs|7", "To stop fraud|Logs|30")
    new = table("Use|Data|Days", "To stop all fraud|Logs|90")
    expected = ["-To bill you", "-Logs", "-7", "To stop fraud > To stop all fraud", "30 > 90"]
    assert changed(old, new) == expected


def test_rows_with_a_rank_or_with_the_same_name():
    ranked = table("#|Tea|Price", "1|Assam|6", "2|Sencha|9")
    assert changed(ranked, table("#|Tea|Price", "1|Sencha|9", "2|Assam|6")) == ["2 > 1", "1 > 2"]
    sizes = table("Tea|Size|Price", "Assam|S|6", "Assam|L|9")
    assert changed(sizes, table("Tea|Size|Price", "Assam|L|9", "Assam|S|6")) == []
    assert changed(sizes, table("Tea|Size|Price", "Assam|S|9", "Assam|L|6")) == ["6 > 9", "9 > 6"]


LAYOUTS = [
    "<li><h3>{}</h3><p>{}</li>",
    "<div><p>Sale</p><div><a href=/x>{}</a></div><div><p>{}<p>In stock</div></div>",
    "<div><p>{1}</p><h3>{0}</h3></div>",
    "<dl><dt>{}<dd>{}</dl>",
    "<h3>{}</h3><dl><dt>Price<dd>{}</dl>",
    "<h3>{}</h3><p>{}</p>",
    "<table><tr><td>{}<td>{}</table>",
    "<div><p>{1}</p><h3>{0}</h3><p>{0}</div>",
]


def cards(layout, **prices):
    return "".join(layout.format(name, f"${price}") for name, price in prices.items())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_value_counts_in_its_card_or_term(layout):
    old = cards(layout, Assam=6, Sencha=9, 龙井=7)
    assert changed(old, cards(layout, 龙井=7, Assam=6, Sencha=9)) == []
    assert changed(old, cards(layout, 龙井=7, Assam=6, Sencha=7)) == ["$9 > $7"]
    assert changed(old, cards(layout, Assam=9, Sencha=6, 龙井=7)) == ["$6 > $9", "$9 > $6"]


def test_values_in_other_markup_are_no_change():
    versions = [
        cards(layout, Assam=6, Sencha=9, Keemun=6) for layout in (*LAYOUTS[2:4], *LAYOUTS[5:7])
    ]
    assert [changed(old, new) for old in versions for new in versions] == [[]] * 16


def test_markup_that_groups_the_same_lines_otherwise():
    old = "<div><h3>Contact</h3><p>1 Mill Lane<p>Tel 12</div><div><h3>Hours</h3><p>9 to 5</div>"
    new = "<div><p>Contact</div><div><p>1 Mill Lane<p>Tel 12</div><div><p>Hours<p>9 to 5</div>"
    assert changed(old, new) == []


def test_units_with_few_keys():
    old, new = parse(table(*TEAS)).units, parse(table(*TEAS).replace("9", "8")).units
    assert brief(diff(*([{"text": u["text"]} for u in units] for units in (old, new)))) == ["9 > 8"]


@given(wild_pages, st.integers())
def test_a_page_differs_from_itself_in_nothing(html, seed):
    units = parse(html).units
    assert diff(units, json.loads(json.dumps(units))) == []
    bare = [{"text": unit["text"]} for unit in units]
    assert diff(bare, random.Random(seed).sample(bare, len(bare))) == []


phrases = st.lists(st.sampled_from(["tea", "pot", "7", "9", "茶", "$"]), min_size=1, max_size=3)
blocks = st.builds(
    str.format,
    st.sampled_from([*LAYOUTS, "<p>{}<br>{}</p>"]),
    *[phrases.map(" ".join)] * 2,
)


@given(st.lists(blocks, max_size=6), st.lists(blocks, max_size=6), st.lists(blocks, max_size=4))
def test_every_word_that_came_or_went_is_reported(before, after, shared):
    def words(units):
        return Counter(word for unit in units if unit for word in unit["text"].split())

    old, new = parse("".join(shared + before)).units, parse("".join(after + shared)).units
    changes = diff(old, new)
    went, came = (words(change[side] for change in changes) for side in ("old", "new"))
    assert words(old) - went == words(new) - came
    for side, units in (("old", old), ("new", new)):
        reported = [id(change[side]) for change in changes if change[side]]
        assert len(set(reported) & set(map(id, units))) == len(reported)


@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["old", "new", "both"])), max_size=30))
def test_no_main_line_that_is_new_or_gone_goes_unreported(lines):
    units = [{"text": f"Clause {n}", "main": main} for n, (main, _) in enumerate(lines)]
    old, new = (
        [unit for unit, (_, where) in zip(units, lines, strict=True) if where in (side, "both")]
        for side in ("old", "new")
    )
    changes = diff(old, new)
    for side, ours, theirs in (("old", old, new), ("new", new, old)):
        reported = [c[side]["text"] for c in changes if c[side] and c[side]["main"]]
        assert sorted(reported) == sorted(u["text"] for u in ours if u["main"] and u not in theirs)
