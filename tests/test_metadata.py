"""`Page.metadata`: each field from structured data, and from the lines around the headline."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_biu import Rules, parse
from scrapy_biu.analysis.dates import find_dates, read_date
from scrapy_biu.analysis.metadata.bylines import split_names

URL = "https://example.com/log"
TEXT = "<p>The workshop dries its leaves on bamboo trays, and turns them twice an hour all day.</p>"
ZH_TEXT = "<p>茶坊把鲜叶摊在竹匾上，每半小时翻动一次，进烘房之前逐匾称重，并把结果记在本子上。</p>"
MENU = '<div><a href="/">Home</a> <a href="/notes">Notes</a> <a href="/shop">Shop</a></div>'


def metadata(body="", head="", lang="en", url=URL):
    return parse(f'<html lang="{lang}"><head>{head}</head><body>{body}', url).metadata()


def article(byline="", after="", before="", head="", lang="en"):
    body = f"{before}{MENU}<article><h1>Drying leaves</h1>{byline}{TEXT * 4}</article>{after}"
    return metadata(body, head, lang)


def notice(byline="", end="", head="<title>春茶摊晾记_示例茶坊网</title>"):
    return metadata(f"<div><h1>春茶摊晾记</h1>{byline}{ZH_TEXT * 4}{end}</div>", head, "zh-CN")


def json_ld(value):
    source = value if isinstance(value, str) else json.dumps(value)
    return f'<script type="application/ld+json">{source}</script>'


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def test_a_page_that_says_nothing():
    assert parse(TEXT).metadata() == {
        "title": None,
        "authors": [],
        "published": None,
        "modified": None,
        "language": None,
        "canonical_url": None,
        "site_name": None,
        "description": None,
        "image": None,
    }


def test_every_field_from_meta_elements():
    head = (
        meta("og:title", "Drying leaves | Teahouse")
        + meta("og:site_name", "Teahouse")
        + meta("og:description", "Trays &amp;amp; <b>ovens</b>")
        + meta("og:image", "/tray.jpg")
        + meta("og:url", "/other")
        + meta("article:published_time", "2024-03-05T09:40:00.250+08:00")
        + meta("article:modified_time", "2024-08-19T12:00:00Z")
        + '<meta name=Author content="Ann Reed"><link rel=canonical href=drying><base href=/notes/>'
    )
    assert metadata(TEXT, head, "en_gb") == {
        "title": "Drying leaves",
        "authors": ["Ann Reed"],
        "published": "2024-03-05T09:40:00+08:00",
        "modified": "2024-08-19T12:00:00+00:00",
        "language": "en-GB",
        "canonical_url": "https://example.com/notes/drying",
        "site_name": "Teahouse",
        "description": "Trays & ovens",
        "image": "https://example.com/tray.jpg",
    }


def test_every_field_from_json_ld():
    graph = [
        {"@type": "Person", "@id": "#owner", "name": "Bo Hale"},
        {"@type": "WebSite", "name": "Teahouse", "publisher": {"@id": "#owner"}},
        {"@type": "ImageObject", "@id": "#photo", "url": "/tray.jpg"},
        {
            "@type": ["schema:BlogPosting"],
            "headline": "Drying leaves",
            "author": [{"@id": "#ann"}, "Cy Moss"],
            "datePublished": "2024-03-05",
            "dateModified": {"@value": "2024-03-06"},
            "inLanguage": "zh-hans-cn",
            "description": "Trays",
            "image": {"@id": "#photo"},
            "comment": [{"@type": "Comment", "author": "Pip", "datePublished": "2025-01-01"}],
        },
        {"@type": "Person", "@id": "#ann", "name": "Ann Reed"},
    ]
    assert metadata(TEXT, json_ld({"@graph": graph}), lang="") == {
        "title": "Drying leaves",
        "authors": ["Ann Reed", "Cy Moss"],
        "published": "2024-03-05",
        "modified": "2024-03-06",
        "language": "zh-Hans-CN",
        "canonical_url": None,
        "site_name": "Teahouse",
        "description": "Trays",
        "image": "https://example.com/tray.jpg",
    }


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("3-5号烘房检修完毕-示例茶坊网", "<h1>3-5号烘房检修完毕</h1>", "3-5号烘房检修完毕"),
        ("3-5号烘房检修完毕-通知_示例茶坊网", "", "3-5号烘房检修完毕"),
        ("示例茶坊网", '<h1><a href="/">示例茶坊网</a></h1><h2>春茶开始摊晾</h2>', "春茶开始摊晾"),
        ("示例茶坊", "<div class=title>春茶开始摊晾</div><div>来源：办公室</div>", "春茶开始摊晾"),
        ("示例茶坊", "<h3>春茶开始摊晾</h3><div>发布时间：2024-03-18</div>", "春茶开始摊晾"),
        ("关于春茶开始摊晾的通知", "<h1>关于春茶开始<br>摊晾的通知</h1>", "关于春茶开始摊晾的通知"),
        ("Oolong: How Long to Rest", "", "Oolong: How Long to Rest"),
        ("Oolong - a guide | Teahouse", "<h1>Oolong - a guide</h1>", "Oolong - a guide"),
        ("Example - Tea", "", "Tea"),
        ("Trays - The Long Book of Tea", "<h1>The Long Book of Tea</h1><h2>Trays</h2>", "Trays"),
        ("Old Mill Tea House", "<div>Old Mill Tea House</div><h1>Trays</h1>", "Trays"),
        ("Drying leaves", "<h1>Newsletter</h1><h1>Drying leaves</h1>", "Drying leaves"),
        (
            "Drying leaves",
            "<h1><span>Notes</span> <span>Drying leaves</span></h1>",
            "Drying leaves",
        ),
        ("Bamboo trays for tea makers", "<h1>Dream bigger.</h1>", "Bamboo trays for tea makers"),
        ("Ten tips you must know", "<article><h1>Drying leaves</h1></article>", "Drying leaves"),
        ("Bamboo trays", "<h2>Buy more bamboo trays today</h2>", "Bamboo trays"),
        ("", "<h2>Trays</h2>", "Trays"),
        ("春茶_示例茶坊网", "", "春茶"),
        ("示例茶坊网", "<h1>示例茶坊网</h1><h2>春茶开始摊晾</h2>", "春茶开始摊晾"),
        ("示例市人民政府", "<p><b>春茶收购通知</b><p>发布日期：2024-03-05", "春茶收购通知"),
        ("新闻-茶坊网", "<h2>新闻</h2><h1>春茶开始摊晾</h1><p>来源：茶坊", "春茶开始摊晾"),
        ("茶坊网-春茶", "", "春茶"),
        ("绿茶 - 示例商城", "", "绿茶"),
        ("春茶晾晒场今日联网_示例茶坊", "", "春茶晾晒场今日联网"),
        ("春茶<示例茶坊网", "", "春茶"),
        ("Trays | All the news from the mill", "<h1>Trays</h1>", "Trays"),
        (
            "Trays - The Book",
            "<ul><li>The Book</ul><h1>The Book</h1><h2>Trays</h2>",
            "Trays",
        ),
        ("Docs", "<h1>Module trays <button>Copy path</button></h1>", "Module trays"),
        ("Docs", "<h1><button>Trays</button></h1>", "Trays"),
        ("Tea", "<h1><b>Green tea</b><i>A short guide</i></h1>", "Green tea A short guide"),
        ("Tea", "<h1><b>Tea</b>House</h1>", "TeaHouse"),
        ("Tea", "<div role=heading aria-level=1>Drying leaves</div>", "Drying leaves"),
        ("Week two", "".join(f"<h1>Day {n}</h1>{TEXT}" for n in range(4)), "Week two"),
        (
            "Opinion | The trays that my mother left me are better than any new oven",
            "<h1>The trays that my mother left me are better than any new oven</h1><h2>Opinion",
            "The trays that my mother left me are better than any new oven",
        ),
        ("Home", f"<h1>Trays</h1>{TEXT}<h2>A new kettle</h2><p>By Bo Hale", "Trays"),
    ],
)
def test_title(title, body, expected):
    assert metadata(body + TEXT, f"<title>{title}</title>")["title"] == expected


def test_a_small_aside_right_below_the_headline_is_its_byline():
    found = metadata(f"<h1>Trays</h1><aside><p>May 25, 2023</aside>{TEXT * 4}")
    assert found["published"] == "2023-05-25"


def test_a_title_that_another_extends_is_the_whole_headline():
    title = "New here - which kettle do you recommend?"
    head = meta("og:title", title) + f"<title>{title} - Gear</title>"
    assert metadata(head=head)["title"] == title


def test_a_site_name_in_a_title_needs_a_second_sign():
    assert notice()["site_name"] == "示例茶坊网"
    head = "<title>Drying leaves - Old Mill</title>"
    assert article(head=head, after="<p>© 2024 Old Mill. All rights")["site_name"] == "Old Mill"
    assert article(head=head)["site_name"] is None


@pytest.mark.parametrize(
    ("byline", "expected"),
    [
        ("<p>By Ann Reed and Bo Hale | March 5, 2024", ["Ann Reed", "Bo Hale"]),
        (
            "<p>By <a href=/a>Ann Reed</a>, <a href=/b>Bo Hale</a><i>Share</i>",
            ["Ann Reed", "Bo Hale"],
        ),
        ("<p>Posted on 5 March 2024 by ann in Notes", ["ann"]),
        ("<p>Author: Ann Reed Date: 2024-03-05", ["Ann Reed"]),
        ("<p><a href=space-uid-7.html>ann</a>", ["ann"]),
        ("<p>Written by<p>Ann Reed", ["Ann Reed"]),
        ("<p>Von Anna Ried und Bo Hale", ["Anna Ried", "Bo Hale"]),
        ("<p><span class=author>Ann Reed</span><span>Senior Editor</span>", ["Ann Reed"]),
        ("<p><a rel=author href=/a>Ann Reed</a> <a rel=author href=/b>Bo</a>", ["Ann Reed", "Bo"]),
        ("<p><span>Ann Reed</span> · <span>March 5, 2024</span>", ["Ann Reed"]),
        ("<p><a href=/green>Green Tea</a> · <span>March 5, 2024</span>", []),
        ("<p>Photo by Ann Reed", []),
        ("<p class=byline>Reviewed by Ann Reed", []),
        ("<p>By noon, the leaves are dry.", []),
        ("<p>By Monday the leaves are dry.", []),
        ("<p>By Christmas, the leaves are dry.", []),
        ("<p>12 replies, last post by Pip", []),
    ],
)
def test_byline(byline, expected):
    assert article(byline)["authors"] == expected


@pytest.mark.parametrize(
    ("byline", "end", "expected"),
    [
        ("<p>作者：茶小甲、茶小乙　来源：茶坊网", "<p>责任编辑：盏小丁", ["茶小甲", "茶小乙"]),
        ("<p>来源：茶坊网 作者：茶小甲 茶小乙 浏览：12", "", ["茶小甲", "茶小乙"]),
        ("<p><span>作者：茶小甲</span><span>字号</span><span>打印</span>", "", ["茶小甲"]),
        ("<p>本报记者 茶小甲 壶 丙", "", ["茶小甲", "壶丙"]),
        ("<p>文/茶小甲 图/壶阿丙", "", ["茶小甲"]),
        ("<p>作者：卡尔·茶森", "", ["卡尔·茶森"]),
        ("<table><tr><td>作者：<td>茶小甲</table>", "", ["茶小甲"]),
        ("<p>本报讯（记者茶小甲）今年第一批春茶开始摊晾。", "", ["茶小甲"]),
        ("", "<p>（撰稿：茶小甲 审核：盏小丁）", ["茶小甲"]),
        ("<p>本报记者茶小甲发自杭州", "", ["茶小甲"]),
        ("", "<p>今年的收成比去年好。（茶小甲 杭州报道）", ["茶小甲"]),
        ("<p>記者茶小甲／台北報導", "", ["茶小甲"]),
        ("<p class=author>手机版", "", []),
        ("<p>作者：　来源：茶坊网", "", []),
        ("<p>作者：<p>手机版", "", []),
        ("<p>作者：佚名", "", []),
        ("<p>茶小甲 发表于 2024-3-5 10:00", "", ["茶小甲"]),
        ("<p>茶坊网记者 壶阿丙 摄", "", []),
    ],
)
def test_chinese_byline(byline, end, expected):
    assert notice(byline, end)["authors"] == expected


def test_a_declared_author_who_is_the_editor_is_none():
    head = meta("author", "盏小丁")
    assert notice(head=head)["authors"] == ["盏小丁"]
    assert notice(end="<p>[责任编辑：盏小丁]", head=head)["authors"] == []


@pytest.mark.parametrize(
    "head",
    [
        meta("author", "Teapress Team and Friends") + meta("generator", "Teapress 3.4"),
        meta("author", "茶印网络") + meta("generator", "茶印版通"),
        meta("author", "L_104485"),
        meta("author", "新闻部盏小丁"),
    ],
)
def test_a_publishing_system_and_its_accounts_are_no_authors(head):
    assert notice(end="<p>责任编辑：盏小丁", head=head)["authors"] == []


def test_a_byline_overrules_a_declared_author_only_with_another_full_name():
    head = json_ld({"@type": "Article", "author": ["Bo Hale", "Cy Moss"]})
    assert article("<p>By Ann Reed", head=head)["authors"] == ["Ann Reed"]
    assert article("<p>By Bo Hale", head=head)["authors"] == ["Bo Hale", "Cy Moss"]
    assert article("<p>By admin", head=head)["authors"] == ["Bo Hale", "Cy Moss"]


def test_the_site_is_the_author_only_of_a_dated_page_that_names_nobody():
    head = meta("og:site_name", "Teahouse") + meta("author", "Teahouse")
    assert article(head=head)["authors"] == []
    assert article("<p>5 March 2024", head=head)["authors"] == ["Teahouse"]
    assert article("<p class=author>Ann Reed<p>5 March 2024", head=head)["authors"] == ["Ann Reed"]


def test_citation_tags_put_the_family_name_first():
    head = meta("citation_author", "Reed, Ann") + meta("citation_author", "Hale, Bo")
    assert article(head=head)["authors"] == ["Ann Reed", "Bo Hale"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann Reed, Ph.D., Senior Editor, Teahouse", ["Ann Reed"]),
        ("Bo Hale, Jr. & Ann van der Reed", ["Bo Hale, Jr.", "Ann van der Reed"]),
        ("John E Smith", ["John E Smith"]),
        ("Reed, Ann", ["Reed, Ann"]),
        ("April May", ["April May"]),
        ("Mon Tea Lee", ["Mon Tea Lee"]),
        ("https://example.com/ann", []),
        ("ann@example.com (Ann Reed)", []),
    ],
)
def test_names(text, expected):
    assert split_names(text) == expected


CREDIT = "<p><b class=author>By Pip Strainer</b> <time>Posted 22 April 2024</time></p>"


@pytest.mark.parametrize(
    "others",
    [
        f"<section><h2>2 replies</h2>{CREDIT}</section>",
        f"<div id=comments>{CREDIT}</div>",
        f"<aside>{CREDIT}</aside>",
        f"<div class=related-posts>{CREDIT}</div>",
        f"<ul><li><a href=/kettle>A new kettle for the workshop</a>{CREDIT}</ul>",
        f"<div>{CREDIT}<h3><a href=/kettle>A new kettle for the workshop</a></h3></div>",
        f"<div><h3><a href=/kettle>New kettle</a></h3>{CREDIT}</div>" * 3,
        f"<h3>网友评论</h3>{CREDIT}",
        "<div itemscope itemtype=//schema.org/Comment hidden><b itemprop=author>Pip</b></div>",
        json_ld({"@type": "Product", "review": {"@type": "Review", "author": "Pip"}}),
        json_ld([{"@type": "Article", "headline": name, "author": "Pip"} for name in "abc"]),
        "<ul>" + "".join(f"<li><a href=/{n}>公告</a> 2024-03-0{n}" for n in (1, 2, 3)),
        "<p>上一篇：<a href=/a>新茶</a> 2024-01-01",
        f"{TEXT}<h2>A history</h2><p>March 3, 2020",
        "<footer>© 2023 Teahouse</footer>",
    ],
)
def test_the_credits_of_others_are_not_the_pages(others):
    found = metadata(f"<h1>Drying leaves</h1>{TEXT}{others}")
    assert (found["authors"], found["published"], found["modified"]) == ([], None, None)


def test_an_articles_credits_end_with_it_and_may_be_in_its_footer():
    credit = "<b class=author>Pip</b> <time datetime=2024-04-22>April 22</time>"
    found = metadata(f"<article><h1>Tea</h1>{TEXT}</article><div>{credit}</div>")
    assert (found["authors"], found["published"]) == ([], None)
    found = metadata(f"<article><h1>Tea</h1>{TEXT * 30}<footer>{credit}</footer></article>")
    assert (found["authors"], found["published"]) == (["Pip"], "2024-04-22")


def test_microdata():
    found = metadata(
        "<div itemscope itemtype=https://schema.org/Article>"
        "<meta itemprop='dateCreated datePublished' content=2024-03-05>"
        "<p itemprop=author itemscope>Our own <b itemprop=name>Ann Reed</b></div>"
    )
    assert (found["authors"], found["published"]) == (["Ann Reed"], "2024-03-05")


@pytest.mark.parametrize(
    ("byline", "published", "modified"),
    [
        ("<p>Tuesday 5 March 2024", "2024-03-05", None),
        ("<p>Updated May 1, 2024 · Published March 5, 2024", "2024-03-05", "2024-05-01"),
        ("<p>Last updated<p>May 1, 2024", None, "2024-05-01"),
        (
            "<p><time datetime=2024-03-05T09:40Z>2 days ago</time>",
            "2024-03-05T09:40:00+00:00",
            None,
        ),
        (
            "<p><time datetime=2024-03-05T09:40Z>5 Mar 2024</time>",
            "2024-03-05T09:40:00+00:00",
            None,
        ),
        (
            "<p>发布时间：2024年3月5日 09:40　更新时间：2024-05-01",
            "2024-03-05T09:40:00",
            "2024-05-01",
        ),
        (
            "<table><tr><td>成文日期<td>2024-03-01<td>发布日期<td>2024-03-05</table>",
            "2024-03-05",
            None,
        ),
        ("<p><time datetime=2024-03-05>05/03/2024</time>", "2024-03-05", None),
        ("<aside><p>5 March 2024</aside>", "2024-03-05", None),
        ("<p><time class=modified datetime=2024-05-01>May 1, 2024</time>", None, "2024-05-01"),
        ("<p>2024-05-01 <i>|</i> <span class=date-modified>2024-05-09", "2024-05-01", "2024-05-09"),
        ("<p class=modified>Published March 5, 2024", "2024-03-05", None),
        (
            "<p>This page was last modified on <time datetime=2024-05-01>Wednesday, May 1, 2024"
            "</time> @ <time datetime=2024-05-01>noon</time>",
            None,
            "2024-05-01",
        ),
        ("<p>The fair opens on 5 March 2024.", None, None),
        ("<p>Deadline: 5 March 2024", None, None),
        ("<p>活动时间：2024年3月5日", None, None),
        ("<p>March 2024", None, None),
    ],
)
def test_dateline(byline, published, modified):
    found = article(byline)
    assert (found["published"], found["modified"]) == (published, modified)


def test_the_date_in_a_sites_header_is_not_the_pages():
    assert metadata(f"<div><p>2025年6月20日 星期五<h1>茶</h1>{TEXT}")["published"] is None
    assert metadata(f"<div><p>Friday, June 20, 2025{MENU}<h1>Tea</h1>{TEXT}")["published"] is None
    assert metadata(f"<div>{MENU}<p>June 20, 2025<h1>Tea</h1>{TEXT}")["published"] == "2025-06-20"


def test_dates_at_the_end_of_the_text_and_in_the_url():
    assert notice(end="<p>示例茶坊<p>2024年3月5日")["published"] == "2024-03-05"
    assert article(after="<p>Posted on 5 March 2024")["published"] == "2024-03-05"
    assert article(after="<p>Posted 5 March 2024<p>Posted 6 March 2024")["published"] is None
    assert metadata(TEXT, url="https://example.com/2024/03/05/tea")["published"] == "2024-03-05"


@pytest.mark.parametrize(
    "end",
    [
        "<p><time datetime=2024-03-05>Tuesday</time>",
        "<p>5 March 2024. Updated: 1 May 2024",
        "<p>Posted by Ann Reed on 5 March 2024 in Notes. Tags: green tea, trays, ovens, bamboo.",
    ],
)
def test_a_dateline_far_below_the_headline(end):
    assert metadata(f"<h1>Drying leaves</h1>{TEXT * 30}{end}")["published"] == "2024-03-05"


def test_a_meta_name_that_a_publishing_system_made_up():
    assert metadata(head=meta("cms-published-date", "2024-03-05"))["published"] == "2024-03-05"


def test_a_dateline_adds_its_time_to_a_declared_day():
    found = notice("<p>2024-03-05 09:40", head=meta("publishdate", "2024-03-05"))
    assert found["published"] == "2024-03-05T09:40:00"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [("1 May 2020", "2020-05-01"), ("4 March 2024", "2024-03-05"), ("1 May 2024", "2024-03-05")],
)
def test_a_shown_date_beats_a_declared_one_only_if_it_is_days_earlier(shown, expected):
    head = meta("article:published_time", "2024-03-05")
    assert article(f"<p>{shown}", head=head)["published"] == expected


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Sept. 5th, 2024 at 3:05 p.m.", "en", "2024-09-05T15:05:00"),
        ("5. März 2024", None, "2024-03-05"),
        ("5 de marzo de 2024", "es", "2024-03-05"),
        ("5 марта 2024", "ru", "2024-03-05"),
        ("5 marca 2024", "pl", "2024-03-05"),
        ("5 Şubat 2024", "tr", "2024-02-05"),
        ("5 मार्च 2024", "hi", "2024-03-05"),
        ("٥ مارس 2024", "ar", "2024-03-05"),
        ("2024년 3월 5일", "ko", "2024-03-05"),
        ("2024年3月5日 下午3:05", "zh", "2024-03-05T15:05:00"),
        ("2024年3月5日 09时40分", "zh", "2024-03-05T09:40:00"),
        ("２０２４－０３－０５", "zh", "2024-03-05"),
        ("二〇二四年三月十五日", "zh", "2024-03-15"),
        ("03/05/2024", "en-US", "2024-03-05"),
        ("05/03/2024", "en-GB", "2024-03-05"),
        ("05.03.2024", "en", "2024-03-05"),
        ("25/03/2024", "qq-nonsense", "2024-03-25"),
        ("5 March 2024", "qq", "2024-03-05"),
        ("5 มีนาคม 2567", None, "2024-03-05"),
        ("5 มี.ค. พ.ศ. 2567", "th", "2024-03-05"),
        ("05/03/2567", "th", "2024-03-05"),
        ("05/03/2567", "en", None),
        ("令和6年3月5日", "ja", "2024-03-05"),
        ("令和元年5月1日", "ja", "2019-05-01"),
        ("中華民國113年3月5日", "zh-TW", "2024-03-05"),
        ("۱۵ اسفند ۱۴۰۲", None, "2024-03-05"),
        ("1403/01/01", "fa", "2024-03-20"),
        ("1403/01/01", "en", None),
        ("05/03/2024", "sv", "2024-03-05"),
        ("05/03/2024", "en-ZA", "2024-03-05"),
        ("5 March 2024, 09:40-11:00", "en", "2024-03-05T09:40:00"),
        ("March 5, 2024 9:40 a.m. EST", "en", "2024-03-05T09:40:00-05:00"),
        ("2024-03-05 09:40 GMT+8", "en", "2024-03-05T09:40:00+08:00"),
        ("2024-02-30", "en", None),
        ("12 trays 2024", "en", None),
        ("tel. 010-62024-03-051", "zh", None),
    ],
)
def test_spellings_of_dates(text, language, expected):
    assert [found.iso for found in find_dates(text, language)] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("20240305", "2024-03-05"),
        ("2024-03-05 09:40:00 +0800", "2024-03-05T09:40:00+08:00"),
        ("Tue, 05 Mar 2024 09:40:00 GMT", "2024-03-05T09:40:00+00:00"),
        ("1709631600000", "2024-03-05T09:40:00+00:00"),
        ("2024-03-05-05:00", "2024-03-05"),
        ("2024-03-05T09:40-05:00", "2024-03-05T09:40:00-05:00"),
        ("2024-03-05 09:40:00 UTC", "2024-03-05T09:40:00+00:00"),
        ("2024/03/05 09:40:00 +0900", "2024-03-05T09:40:00+09:00"),
        ("2024-03-05 09:40:00 EST", "2024-03-05T09:40:00-05:00"),
        ("20240305094000", "2024-03-05T09:40:00"),
        ("Tue Mar 05 09:40:00 CST 2024", "2024-03-05T09:40:00"),
        ("0001-01-01T00:00:00Z", None),
        ("1970-01-01", None),
        ("2024", None),
    ],
)
def test_declared_dates(value, expected):
    assert read_date(value, None) == expected


def test_urls_are_absolute_web_urls_or_none():
    head = '<link rel=canonical href="javascript:x()">' + meta("og:image", "data:image/png,x")
    found = metadata(head=head + meta("og:url", "/notes"))
    assert (found["canonical_url"], found["image"]) == ("https://example.com/notes", None)
    assert metadata(head=meta("og:url", "/notes"), url=None)["canonical_url"] is None


@pytest.mark.parametrize("wrapping", ["%s", "<!-- %s -->", "//<![CDATA[\n%s\n//]]>", "%s;"])
def test_json_ld_with_a_raw_newline_or_a_wrapping_is_read(wrapping):
    source = '{"@type": "Article", "articleBody": "One\n\ttwo", "author": "Ann Reed"}'
    assert metadata(head=json_ld(wrapping % source))["authors"] == ["Ann Reed"]


@pytest.mark.parametrize(
    "broken",
    [
        pytest.param("{'@type': 'Article',}", id="no JSON"),
        pytest.param("[" * 100_000, id="deep"),
        pytest.param('{"@graph":' * 300 + "1" + "}" * 300, id="deep graph"),
        pytest.param("9" * 10_000, id="long number"),
        pytest.param('{"@type": "Article", "@id": "#a", "author": {"@id": "#a"}}', id="cycle"),
        pytest.param('{"@type": [{}], "@id": [], "@graph": 1, "author": {"@id": {}}}', id="types"),
        pytest.param('{"@type": "WebPage", "description": "&#' + "1" * 3900 + ';"}', id="entity"),
    ],
)
def test_broken_json_ld_is_passed_over(broken):
    good = json_ld({"@type": "Article", "author": "Ann Reed"})
    assert metadata(head=json_ld(broken) + good)["authors"] == ["Ann Reed"]


KEYS = "@type @id @graph @value name url author publisher headline image datePublished inLanguage"
WORDS = [
    "Article",
    "WebPage",
    "#a",
    "By",
    "the ",
    "2024-03-05",
    "作者：",
    " | ",
    ",",
    "\ud800",
    "(",
    "-",
]
TEXTS = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=4).map("".join)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=10,
)


@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES), TEXTS, TEXTS)
def test_any_page_gives_plain_data_that_can_be_written(thing, title, line):
    head = f"<title>{title}</title>" + json_ld({**thing, "@type": "Article"})
    found = metadata(f"<h1>{title}</h1><p class=author>{line}", head)
    values = [*found.pop("authors"), *found.values()]
    assert all(value is None or value.strip().encode() for value in values)


def test_rules_hide_lines_but_not_structured_data():
    html = meta("article:published_time", "2024-03-05") + "<h1>Tea</h1><p class=ad>By Ann Reed"
    found = parse(html, rules=Rules(drop=[".ad", "meta"])).metadata()
    assert (found["authors"], found["published"]) == ([], "2024-03-05")


def test_nothing_is_loaded_before_it_is_needed():
    program = """
import sys, scrapy_biu
page = scrapy_biu.parse("<h1>Tea</h1><p>2024-03-05")
print("scrapy_biu.analysis.metadata" in sys.modules, page.metadata()["published"])
print({"numpy", "scrapy_biu.analysis.label"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["False", "2024-03-05", "set()"]


@pytest.mark.parametrize(
    ("byline", "expected"),
    [
        ("<p class=author><span>Ann</span> <span>Reed</span>", ["Ann Reed"]),  # as DocBook has it
        ("<p>作者：<span>盏小丁</span> <span>叶青</span>", ["盏小丁", "叶青"]),
        ("<p>作者：<p>茶坊简介", []),
    ],
)
def test_names_may_be_set_in_several_elements(byline, expected):
    assert article(byline)["authors"] == expected
