import gc
import sys

import pytest
from hypothesis import given

from scrapy_biu import ParseError, parse
from scrapy_biu.analysis.records import main_series
from scrapy_biu.model import Box
from tests.markup import wild_pages

PROSE = "Green tea is made from leaves that are heated soon after picking, which keeps them green and gives a fresh taste."  # noqa: E501
CHINESE_PROSE = (
    "绿茶是把采摘下来的鲜叶先经高温杀青，再经揉捻和干燥而制成的，所以保持了茶叶原有的绿色和清香。"
)
ARTICLE = "<h1>Green tea</h1>" + f"<p>{PROSE}</p>" * 5


def each(template, count=4):
    return "".join(template.format(n=n) for n in range(1, count + 1))


def records(html):
    found = parse(html).records()
    return [" / ".join(unit["text"] for unit in record["units"]) for record in found]


def expected(template, count=4):
    return [template.format(n=n) for n in range(1, count + 1)]


MENU = "<ul>" + each("<li><a href=/c{n}>Range of teas {n}</a>", 12) + "</ul>"
CARD = "<div class=card><h3><a href=/p{n}>Tea {n}</a></h3><p>${n}.50</div>"
POST = (
    "<div class=post><div class=by>user{n}, 3 May 2024</div><div class=text>Reply {n}</div></div>"
)


def test_a_record_has_a_path_and_copies_of_its_units():
    page = parse(f"<title>Shop</title>{MENU}<h1>Teas</h1><div>{each(CARD)}</div>", "https://e.com/")
    first = page.records()[0]
    assert first == {"xpath": "/html[1]/body[1]/div[1]/div[1]", "units": page.units[14:16]}
    first["units"][0]["links"].clear()
    assert page.units[14]["links"]


def test_the_label_changes_no_record():
    html = f"{MENU}<h1>Teas</h1>{each(CARD)}"
    plain, labelled = (parse(html, main_content=on).records() for on in (False, True))
    assert len(plain) == 4
    assert [record["xpath"] for record in labelled] == [record["xpath"] for record in plain]


@pytest.mark.parametrize(
    ("html", "record"),
    [
        (each(CARD), "Tea {n} / ${n}.50"),
        (each(POST), "user{n}, 3 May 2024 / Reply {n}"),
        (each("<i class=icon>" + POST), "user{n}, 3 May 2024 / Reply {n}"),
        (
            each("<div><p><a href=/u/{n}>ann{n}</a><div>Reply {n}</div></div>"),
            "ann{n} / Reply {n}",
        ),
        (
            "<ul>" + each("<li><a href=/n{n}>第{n}号采购公告</a> <span>2024-01-0{n}</span>"),
            "第{n}号采购公告 2024-01-0{n}",
        ),
        (
            "<table><tr><th>标题<th>日期" + each("<tr><td><a href=/n{n}>公告{n}</a><td>01-0{n}"),
            "公告{n} / 01-0{n}",
        ),
        (
            "<dl>" + each("<dt><a href=/n{n}>Notice number {n}</a><dd>What notice {n} is about"),
            "Notice number {n} / What notice {n} is about",
        ),
        (
            each("<h2><a href=/n{n}>Post {n}</a></h2><p>What post {n} is about") + "<div>Next",
            "Post {n} / What post {n} is about",
        ),
        (
            "<table>" + each("<tr><td>ann{n} 2024-01-0{n}<tr><td>Reply {n}"),
            "ann{n} 2024-01-0{n} / Reply {n}",
        ),
    ],
    ids=["cards", "posts", "unclosed", "no date", "notices", "rows", "terms", "flat", "two rows"],
)
def test_series(html, record):
    assert records(f"{MENU}<h1>List</h1><div>{html}</div>") == expected(record)


@pytest.mark.parametrize("when", ["{n} hours ago", "hace {n} días", "{n}小时前", "wiki iliyopita"])
@pytest.mark.parametrize("classes", [("post", "by", "text"), ("xk", "qz", "vb"), ("", "", "")])
def test_posts_need_no_class_or_date_that_we_know(classes, when):
    texts = [
        PROSE,
        "Thanks!",
        f"{PROSE} It keeps for a year.",
        "Which water do you use?",
        PROSE[10:],
    ]
    post = "<div class='{}'><div class='{}'><b>ann{n}</b><p>{when}</div><p class='{}'>{text}</div>"
    posts = (post.format(*classes, n=n, when=when.format(n=n), text=texts[n]) for n in range(5))
    found = records(f"{MENU}<h1>Why?</h1><div>{''.join(posts)}</div>")
    assert found == [f"ann{n} / {when.format(n=n)} / {texts[n]}" for n in range(5)]


def test_cards_need_no_price_or_long_title():
    card = "<div><a href=/p{n}><img src={n}.jpg></a><p><a href=/p{n}>Tea {n}</a></div>"
    assert records(f"{MENU}<h1>Teas</h1><div>{each(card, 8)}</div>") == expected("Tea {n}", 8)


def test_notices_need_no_date():
    titles = [
        "关于开展科技项目申报工作的通知",
        "市政府召开第35次常务会议",
        "我市举办春季大型招聘会",
    ]
    notices = "".join(f"<li><a href=/{n}>{title}{n}</a>" for n, title in enumerate(titles * 3))
    assert len(records(f"<nav>{MENU}</nav><h2>通知</h2><ul>{notices}</ul>")) == 9


def test_a_long_list_that_is_the_whole_page():
    card = "<li><img src={n}.jpg><h3><a href=/{n}>Tea {n}</a></h3><p>$6 $9<p>By Ann, 2024-03-01"
    assert len(records(each(card, 200))) == 200


def test_the_cards_of_a_grid_are_the_records_and_not_its_rows():
    assert (
        records(f"<div class=row>{each(CARD, 3)}</div>" * 3) == expected("Tea {n} / ${n}.50", 3) * 3
    )


def test_a_card_without_a_price_stays_and_an_advert_does_not():
    sold = "<div class=card><h3><a href=/p>Tea 5</a></h3><p>Sold out</div>"
    found = records(f"{each(CARD)}<section>Join our club</section>{sold}")
    assert found == [*expected("Tea {n} / ${n}.50"), "Tea 5 / Sold out"]


def test_a_grid_outweighs_the_text_below_it():
    card = CARD.replace("Tea {n}", "Loose green tea from the spring harvest, number {n}")
    assert len(records(f"<h1>Teas</h1><div>{each(card, 12)}</div>" + f"<p>{PROSE}" * 40)) == 12


def test_a_nested_reply_is_a_record_of_its_own():
    reply = POST.format(n=9)
    first = POST.format(n=0).removesuffix("</div>") + f"<div class=replies>{reply}</div></div>"
    assert records(first + each(POST)) == [
        f"user{n}, 3 May 2024 / Reply {n}" for n in (0, 9, 1, 2, 3, 4)
    ]


def test_an_opening_post_with_its_own_markup_is_the_first_record():
    question = f"<section class=question><p>ann, 2 May 2024<p>{PROSE}</section>"
    found = records(f"<h1>Why?</h1>{question}<div>{each(POST)}</div>")
    assert found == [f"ann, 2 May 2024 / {PROSE}", *expected("user{n}, 3 May 2024 / Reply {n}")]


@pytest.mark.parametrize(
    "html",
    [
        "",
        MENU,
        ARTICLE,
        f"<nav>{each(CARD)}</nav><h1>Welcome</h1>",
        each("<div class=column><h3>Group {n}</h3>" + MENU + "</div>"),
        f"{ARTICLE}<div>{each(CARD)}</div>",
        f"{ARTICLE}<div id=comments>{each(POST, 40)}</div>",
        ARTICLE + each("<section><h2>Part {n}</h2>" + f"<p>{PROSE}" * 2 + "</section>"),
        ARTICLE + each("<h2><a href=/t{n}>Best tea {n}</a></h2>" + f"<p>{PROSE}" * 4),
        "<h1>绿茶</h1>"
        + f"<p>{CHINESE_PROSE}" * 6
        + "<ul>"
        + each("<li><a href=/n{n}>另一篇关于茶叶的新闻报道{n}</a> 2024-01-02", 20),
    ],
    ids=[
        *("empty", "menu", "article", "cards in a menu", "columns of links", "teasers"),
        *("comments", "sections", "linked sections", "Chinese"),
    ],
)
def test_menus_and_articles_have_none(html):
    assert records(html) == []


def declared(kind, name):
    return f'<script type=application/ld+json>{{"@type": "{kind}", "name": "{name}"}}</script>'


def test_the_cards_below_a_declared_product_are_not_the_pages_series():
    html = f"<h1>Iron kettle</h1><p>$40<div>{each(CARD)}</div>"
    assert records(declared("Product", "Iron kettle") + html) == []
    assert len(records(declared("Product", "Tea 1") + html)) == 4


def test_the_comments_of_a_declared_article_are_no_thread():
    html = f"<div class=topic><h1>Tea</h1><p>{PROSE}<div id=comments>{each(POST, 9)}</div></div>"
    assert records(declared("NewsArticle", "Tea") + html) == []
    assert len(records(declared("DiscussionForumPosting", "Tea") + html)) == 9


def test_nested_comments_do_not_outweigh_their_article_by_counting_twice():
    comment = f"<div class=comment><p class=by>ann, 3 May 2024<p class=text>{PROSE}</p>"
    assert records(ARTICLE + (comment * 3 + "</div>" * 3) * 3) == []


def test_many_posts_outweigh_a_long_first_post_without_a_byline():
    post = POST.replace("Reply {n}", PROSE * 4)
    assert len(records(f"<h1>Why?</h1><p>{PROSE * 8}<div>{each(post, 12)}</div>")) == 12


def test_records_and_entries_share_one_search():
    page = parse(each(CARD))
    assert main_series(page._analysis) is main_series(page._analysis)
    assert len(page.records()) == len(page.entries()) == 4


def test_too_many_fields_are_refused():
    with pytest.raises(ParseError, match="50,000 lines with a date"):
        parse("$1<br>" * 50_001).records()


def test_a_page_is_freed_without_the_garbage_collector():
    records(each(CARD))  # loads the modules, which refer to the class too
    gc.disable()
    try:
        before = sys.getrefcount(Box)
        records(each(CARD))
        after = sys.getrefcount(Box)
    finally:
        gc.enable()
    assert after == before


@given(wild_pages)
def test_on_any_page_records_share_no_unit_tables_are_square_and_pairs_are_filled(html):
    page = parse(each(html.replace("{", "").replace("}", "") + "<p>Date: 2024-01-0{n}"))
    assert sum(len(record["units"]) for record in page.records()) <= len(page.units)
    assert all(record["units"] for record in page.records())
    for table in page.tables():
        assert len({len(row) for row in [*table["rows"], table["header"]] if row}) == 1
    assert all(pair["label"] and pair["value"] for pair in page.pairs())


def test_records_and_the_tree_outlast_a_unit_that_the_user_removes():
    cards = "".join(f"<li><h3><a href=/{n}>Tea {n}</a></h3><p>${n}" for n in range(1, 4))
    page = parse(f"<h1>Teas</h1><ul>{cards}")
    records, tree = page.records(), page.tree()
    del page.units[0]
    assert len(records) == 3
    assert (page.records(), page.tree()) == (records, tree)
