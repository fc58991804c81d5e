import pytest

from scrapy_biu import Rules, parse

SITE = "https://example.com"


def next_path(html, path="/teas"):
    url = parse(f"<h1>Teas</h1>{html}", SITE + path).next_url()
    return url and url.removeprefix(SITE)


@pytest.mark.parametrize(
    "link",
    [
        *(
            f"<a href=?page=2>{label}</a>"
            for label in ("Next »", "下一页", "次へ", "다음", "Weiter", "Далее", "التالي", "›")
        ),
        "<a href=?page=2>Older posts</a>",
        "<a href=?page=2 aria-label='Page suivante'><svg></svg></a>",
        "<a href=?page=2><img src=a.gif alt=Siguiente></a>",
        "<li class=next><a href=?page=2></a>",
        "<link rel=next href=?page=2>",
        "<nav hidden><a href=?page=2#list>Next</a></nav>",
        "<b>1</b> <a href=?page=2>2</a> <a href=?page=3>3</a> <a href=?page=9>»</a>",
        "<a href=?page=1>1</a> <a href=?page=2>2</a> <a href=?page=3>3</a>",
    ],
)
def test_links_to_the_second_page(link):
    assert next_path(link) == "/teas?page=2"


@pytest.mark.parametrize(
    ("path", "html", "found"),
    [
        ("/news/index.html", "<a href=index_1.html>下一页</a>", "/news/index_1.html"),
        ("/list_3_1.html", "<a href=list_3_2.html>下一页</a>", "/list_3_2.html"),
        ("/news/23.htm", "<a href=24.htm>上页</a><a href=22.htm>下页</a>", "/news/22.htm"),
        ("/new", "<a href=?after=t3_x>next</a>", "/new?after=t3_x"),
        ("/new?before=1700", "<a href=?before=1600>next</a>", "/new?before=1600"),
        ("/news/2/", "<a href=/news/3/>Next</a>", "/news/3/"),
        ("/t?start=20", "<a href=?start=0>1</a> 2 <a href=?start=40>3</a>", "/t?start=40"),
        ("/t", "<b>1</b> <a href=?page=1>2</a> <a href=?page=2>3</a>", "/t?page=1"),
        (
            "/x-b",
            "<ul class=pagination><li><a href=x-a>1</a><li class=active><a href=x-b>2</a>"
            "<li><a href=x-c>3</a>",
            "/x-c",
        ),
        (
            "/page/4/",
            "<a href=/page/5/>Older posts</a> <p class=nav-next><a href=/page/3/>Newer posts</a>",
            "/page/5/",
        ),
        (
            "/thread-7.html",
            "<a href=forum-1-page-6.html>Next</a><a href=thread-7-page-2.html>Next</a>",
            "/thread-7-page-2.html",
        ),
    ],
)
def test_other_kinds_of_url(path, html, found):
    assert next_path(html, path) == found


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/t?page=2", "<a href=?page=1>1</a> 2 <li class=disabled><a href=?page=3>Next</a>"),
        ("/t?page=2", "<a href=?page=1>上一页</a> <a href='?page=2&'>下一页</a>"),
        ("/t", "<a href=#>Next</a><a href=javascript:go(2)>Next</a>"),
        ("/t", "<a href=https://example.org/?page=2>Next</a>"),
        ("/green-tea", "<link rel=next href=/black-tea><a href=/black-tea rel=next>Next</a>"),
        ("/news/123.html", "<a href=124.html class=next>下一篇</a><a href=124.html>Next</a>"),
        ("/?p=123", "<a href=/?p=124 rel=next>Black tea</a>"),
        ("/news.php?id=7", "<a href=?id=8>Next</a>"),
        ("/guide/intro", "<a href=/guide/install>Next page</a>"),
        ("/", "<table><td>4<td><a href=/2024/03/05/>5</a>"),
        ("/forum", "<a href=/t/7>Kilns</a> <a href=/t/7?page=1>1</a> <a href=/t/7?page=2>2</a>"),
    ],
    ids=[
        *("disabled", "itself", "script", "other site", "article", "Chinese article"),
        *("post number", "id", "chapter", "calendar", "pages of a listed thread"),
    ],
)
def test_links_that_are_no_next_page(path, html):
    assert next_path(html, path) is None


def test_a_rule_that_drops_the_pager_does_not_end_the_list():
    page = parse("<p>Tea<nav><a href=?page=2>Next</a></nav>", SITE, Rules(drop=["nav"]))
    assert page.next_url() == f"{SITE}?page=2"


def test_without_a_url_the_link_is_as_the_page_wrote_it():
    assert parse("<a href=/teas?page=2>Next</a>").next_url() == "/teas?page=2"
