import json

import pytest
from hypothesis import given

from scrapy_biu import Entry, ParseError, parse
from scrapy_biu.analysis.entries import cards
from tests.markup import wild_pages

URL = "https://example.com/teas"
TEAS = ("Assam", "Sencha", "Keemun", "Oolong")
LINK = "<a href=/{tea}>{tea}</a>"


def entries(template, head=""):
    html = "".join(template.format(n=n, tea=tea) for n, tea in enumerate(TEAS, 1))
    found = parse(f"{head}<h1>Teas</h1><div>{html}</div>", URL).entries()
    assert len(found) == len(TEAS)
    return found


def second(template, head=""):
    return entries(template, head)[1]


def test_a_whole_entry():
    card = f"<div><img src={{n}}.jpg><h3>{LINK}</h3><p><s>£1{{n}}.00</s> £{{n}}.50</div>"
    assert second(card) == {
        "title": "Sencha",
        "url": "https://example.com/Sencha",
        "image": "https://example.com/2.jpg",
        "price": "2.50",
        "regular_price": "12.00",
        "currency": "GBP",
        "date": None,
        "author": None,
        "text": "Sencha\n£12.00 £2.50",
        "xpath": "/html[1]/body[1]/div[1]/div[2]",
    }
    assert list(second(card)) == list(Entry.__annotations__)


@pytest.mark.parametrize(
    "card",
    [
        "<div><a href=/{tea}><img src={n}.jpg></a><h3>{tea}</h3><p>${n}</div>",
        "<div><h3>{tea}</h3><p>${n}</p><a href=/{tea}></a></div>",
        "<a href=/{tea}><div>New</div><div>{tea}</div><div>${n}</div></a>",
        "<div><a href=/{tea}><span class=name>{tea}</span> <span>${n}</span></a></div>",
        f"<div><a href=/green>All our green teas</a><p>{LINK}<p>${{n}}</div>",
        f"<div><p>{LINK}<p>${{n}}<p><a href=/cart?add={{n}}>Add to your shopping cart</a></div>",
        "<div><p>{tea}<p>${n}<p><a href=/{tea}>查看详情</a></div>",
        "<div><h3>{tea}</h3><p>${n}<p><a href=/{tea}>Read more about it</a></div>",
    ],
    ids=["image", "overlay", "around", "one line", "category", "cart", "plain", "read more"],
)
def test_the_title_and_its_link(card):
    entry = second(card)
    assert (entry["title"], entry["url"], entry["price"]) == ("Sencha", URL[:-4] + "Sencha", "2")


@pytest.mark.parametrize(
    ("shown", "attribute", "title"),
    [
        ("{tea} from the...", "{tea} from the spring harvest", "Sencha from the spring harvest"),
        ("第{n}批茶园改造…", "第{n}批茶园改造资金的通知", "第2批茶园改造资金的通知"),
        ("第{n}批茶园改造", "第{n}批茶园改造资金的通知", "第2批茶园改造资金的通知"),
        ("2024年{n}月统计月报", "", "2024年2月统计月报"),
        ("Loose {tea}", "Loose {tea} - buy it now", "Loose Sencha"),
    ],
)
def test_a_shortened_title_is_whole(shown, attribute, title):
    row = f"<p><a href=/{{n}} title='{attribute}'>{shown}</a> 2024-03-0{{n}}"
    assert second(row)["title"] == title


@pytest.mark.parametrize(
    "image",
    [
        "<img src=blank.gif data-src={n}.jpg>",
        "<img src=heart.png><img src={n}.jpg>",
        "<img src=flag{n}.png width=16><img src={n}.jpg>",
        "<picture><source data-srcset={n}.jpg><img src=blank.svg></picture>",
        "<div style='background-image: url(\"{n}.jpg\")'></div>",
    ],
)
def test_the_image_is_no_placeholder_or_icon(image):
    assert second(f"<div>{image}<h3>{LINK}</h3><p>${{n}}</div>")["image"] == URL[:-4] + "2.jpg"


def test_an_emoji_is_no_image():
    post = "<div><p>ann{n}, 2024-03-0{n}<p>{tea} <img class=emoji alt=🙂 src={n}.png></div>"
    assert second(post)["image"] is None


def test_money_in_a_title_or_a_badge_is_no_price():
    assert (
        second("<div><h3><a href=/{n}>{tea} for under $5{n}</a></h3><p>${n}</div>")["price"] == "2"
    )
    assert second(f"<div><p>Gifts $9{{n}}<h3>{LINK}</h3><p>${{n}}</div>")["price"] == "2"


def test_a_bare_sign_is_settled_by_the_page():
    card = f"<div><h3>{LINK}</h3><p>¥{{n}}</div>"
    assert second(card, "<html lang=zh-CN>")["currency"] == "CNY"
    assert second(card, "<html lang=ja>")["currency"] == "JPY"


@pytest.mark.parametrize(
    ("shown", "date"),
    [
        ("2024年3月{n}日", "2024-03-02"),
        ("{n}. März 2024", "2024-03-02"),
        ("<time datetime=2024-03-0{n}T10:00Z>last week</time>", "2024-03-02T10:00:00+00:00"),
        ("<div>0{n}</div><div>2024-03</div>", "2024-03-02"),
        ("<div>2024</div><div>03-0{n}</div>", "2024-03-02"),
        ("<div>Mar</div><div>{n}</div><div>2024</div>", "2024-03-02"),
        ("03-0{n}", None),
        ("{n} days ago", None),
    ],
)
def test_dates(shown, date):
    card = f"<div><div>{shown}</div><h3><a href=/{{n}}>{{tea}} harvest, 1 May 2020</a></h3></div>"
    assert second(card)["date"] == date


def test_a_date_inside_the_link_is_no_part_of_the_title():
    entry = second("<li><a href=/{n}><span>2024-03-0{n}</span>关于第{n}批茶园改造的通知</a>")
    assert (entry["title"], entry["date"]) == ("关于第2批茶园改造的通知", "2024-03-02")


def test_one_clear_date_shows_how_to_read_the_others():
    found = entries(f"<div><h3>{LINK}</h3><p>1{{n}}/03/2024</div>", "<html lang=en-US>")
    assert [entry["date"] for entry in found] == [f"2024-03-1{n}" for n in range(1, 5)]


def test_a_post_has_an_author_and_its_own_date_and_no_title():
    post = (
        "<div><div><a href=/u/{0}>potter{0}</a><p>Joined: {1}</div>"
        "<div><span>March {0}, 2024</span><p>I fire mine {0} times a week or more.</div></div>"
    )
    joined = ("2019-05-01", "2012-01-01", "2021-07-01", "2015-02-01")
    html = "<h1>Kilns</h1>" + "".join(post.format(*each) for each in enumerate(joined, 1))
    entry = parse(html, URL).entries()[1]
    assert (entry["author"], entry["date"]) == ("potter2", "2024-03-02")
    assert (entry["title"], entry["url"], entry["price"]) == (None, None, None)


@pytest.mark.parametrize(
    ("byline", "author"), [("By Ann Reed, 2024-03-0{n}", "Ann Reed"), ("作者：王乐", "王乐")]
)
def test_a_labelled_author(byline, author):
    assert second(f"<div><h3>{LINK}</h3><p>{byline}<p>All about {{tea}}</div>")["author"] == author


def test_records_without_a_wrapper_keep_their_own_images():
    found = entries(f"<h3>{LINK}</h3><img src={{n}}.jpg><p>${{n}}</p>")
    assert [entry["image"][-5:] for entry in found] == ["1.jpg", "2.jpg", "3.jpg", "4.jpg"]


CARD = "<li><a href=/{0}><img src={0}.jpg><h2>{0} tea</h2><p>£6.00</a><a href=?add={0}>Buy</a>"
WIDGET = "<ul>" + "".join(map(CARD.format, TEAS[1:])) + "</ul>"
LAST_PAGER = "<nav class=pagination><a href=?page=1>1</a> <b>2</b></nav>"
INTRO = "<h1>Teas</h1><p>Showing the last of the teas that we have in stock today"


@pytest.mark.parametrize("margin", ["div role=complementary", "aside", "footer", "div class=menu"])
def test_a_series_beside_the_content_is_not_the_list(margin):
    assert parse(f"<main>{INTRO}</main><{margin}>{WIDGET}", URL).entries() == []


def test_a_class_alone_makes_no_sidebar():
    assert len(parse(f"{INTRO}<div class=content-sidebar-wrap>{WIDGET}", URL).entries()) == 3


@pytest.mark.parametrize("beside", ["", f"<div role=complementary>{WIDGET}"])
def test_the_last_page_may_have_one_card(beside):
    html = f"<main>{INTRO}<ul>{CARD.format('Assam')}</ul>{LAST_PAGER}</main>{beside}"
    [entry] = parse(html, URL).entries()
    assert (entry["title"], entry["price"]) == ("Assam tea", "6.00")
    assert entry["url"] == "https://example.com/Assam"
    assert entry["xpath"].endswith("/li[1]")


@pytest.mark.parametrize(
    "pager",
    [
        "<div><a href=list-1.html>1</a> <a href=list-2.html>2</a> <b>3</b></div>",
        "<ul><li><a href=list-1.html>1</a><li>…<li><b>9</b></ul>",
    ],
)
def test_a_pager_without_a_name_also_shows_the_last_page(pager):
    [entry] = parse(f"{INTRO}<ul>{CARD.format('Assam')}</ul>{pager}", URL).entries()
    assert entry["title"] == "Assam tea"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ("", "<p>Reviews: <a href=/reviews>1</a>"),
        ("", "<nav class=pagination><b>1</b> <a href=?page=2>2</a></nav>"),
        ("<p>£9.00", LAST_PAGER),
        ("", "<p>A review.<p>Another.<p>A third.<p>More.<p>The last." + LAST_PAGER),
    ],
)
def test_one_teaser_is_no_list(before, after):
    assert parse(f"{INTRO}{before}<ul>{CARD.format('Assam')}</ul>{after}", URL).entries() == []


def test_too_many_parts_are_refused(monkeypatch):
    monkeypatch.setattr(cards, "MAX_PARTS", 5)
    with pytest.raises(ParseError, match="in its entries"):
        entries(f"<div><h3>{LINK}</h3><p>${{n}}</div>")


@given(wild_pages)
def test_on_any_page_there_is_an_entry_for_each_record(html):
    page = parse(f"<div><h3><a href=/a>Tea</a></h3>{html}<p>$1, 2024-01-02</div>" * 4, URL)
    found = json.loads(json.dumps(page.entries()))
    assert [each["xpath"] for each in found] == [each["xpath"] for each in page.records()]
    assert page.next_url() != URL
