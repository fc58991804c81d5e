"""Small pages that are made up from templates.

The corpora have no Chinese lists and no bare pages, such as a fragment or a page without menus.
"""

from collections.abc import Iterator
from random import Random

MARK = "data-record"  # on the elements of each record

_LETTERS = "etaoinshrdlucm"
_CHARACTERS = "茶园改造资金申报工作通知关于开展年度项目建设管理服务中心会议研究发展学生招标公示结果"
_IMAGE = "<img src=/{n}.jpg>"
_LINK = "<a href=/item/{n}>{title}</a>"
_CARDS = (
    f"<li *><h3>{_LINK}</h3><p>{{price}}</li>",
    f"<li *><a href=/item/{{n}}>{_IMAGE}</a><h3>{{title}}</h3><p>{{price}}</li>",
    f"<div *>{_IMAGE}<div>{_LINK}</div><div>{{price}}</div><div>{{stock}}</div></div>",
    f"<a href=/item/{{n}} *>{_IMAGE}<h2>{{title}}</h2><span>{{price}}</span></a>",
    f"<div *><a href=/item/{{n}}>{_IMAGE}</a><p>{_LINK}</div>",
    "<div *><h3>{title}</h3><p>{price}</div>",
    f"<tr *><td>{_LINK}<td>{{name}}<td>{{price}}</tr>",
    f"<li *>{_LINK} {{price}}</li>",
)
_TEASERS = (
    f"<li *><span>{{date}}</span> {_LINK}</li>",
    f"<li *>{_LINK} <span>{{date}}</span></li>",
    "<li *><a href=/item/{n}>{menu} {n}</a> <span>2024-03-01</span></li>",
    f"<tr *><td>{{n}}<td>{_LINK}<td>{{date}}</tr>",
    f"<article *><h2>{_LINK}</h2><p>{{name}}, {{date}}<p>{{text}}</article>",
    f"<div *><h3>{_LINK}</h3><p>{{text}}</div>",
    f"<div *><h3>{_LINK}</h3><p>{{name}}<p>{{name}}</div>",
    "<li *><a href=/item/{n}>{long_title}</a></li>",
    f"<dt *>{_LINK}<dd *>{{text}}</dd>",
    f"<h2 *>{_LINK}</h2><p *>{{text}}</p>",
)
_POSTS = (
    "<div *><div>{name}, {date}</div><div>{text}</div></div>",
    "<div *><span>{date}</span><p>{text}</div>",
    "<div *><a href=/u/{n}>{name}</a> <time>{date}</time><div>{text}</div></div>",
    "<div *><p><a href=/u/{n}>{name}</a><div>{text}</div></div>",
    "<div *><div><b>{name}</b><p>{date}</div><div><p>{text}<p>{text}</div><p>{stock}</div>",
    "<div *><p>{name}, {date}<p>{prose}</div>",
    "<tr *><td>{name} {date}<tr *><td>{text}</tr>",
)
_SECTIONS = (
    "<p>{prose}</p>",
    "<section><h2>{title}</h2><p>{prose}<p>{prose}</section>",
    f"<h2>{_LINK}</h2><p>{{prose}}<p>{{prose}}<p>{{prose}}</p>",
    "<div><h3>{title}</h3><p>{text}</div>",
    "<li><b>{name}</b> {text}</li>",
    "<tr><td>{name}<td>{n}<td>{name}</tr>",
)
_DECLARED = '<script type=application/ld+json>{"@type": "%s", "name": "%s"}</script>'
_MENU_ENTRY = "<li><a href=/menu/{n}>{menu}</a></li>"
_HOLDERS = {"<li": "ul", "<tr": "table", "<dt": "dl"}


def made_up_pages(count: int) -> Iterator[str]:
    """Lists, threads, articles and bare menus, the same ones every time."""
    for seed in range(count):
        yield _Writer(Random(seed)).page()


class _Writer:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._is_chinese = random.random() < 0.4
        self._has_classes = random.random() < 0.5
        self._title_words = random.choice((1, 1, 2, 3, 6, 9))
        self._text_words = random.choice((2, 6, 12, 30))
        self._prose_words = random.choice((18, 18, 30, 50))
        self._has_dates = random.random() < 0.75
        # Pages that are written as examples say the same in every record.
        self._is_monotonous = random.random() < 0.3

    def page(self) -> str:
        pick, number = self._random.choice, self._random.randint
        series = pick((_CARDS, _TEASERS, _POSTS))
        kind = pick(("list", "list", "list", "list", "article", "article", "declared", "menu"))
        title = self._words(number(1, 5))
        wrapper = pick(("div", "main", "div class=topic"))
        if kind == "list":
            count = pick((3, 3, 4, 4, 5, 6, 10, 12, 20))
            body = self._repeat(_SECTIONS[0], pick((0, 0, 1)) if count > 5 else 0)
            is_thread = series is _POSTS and "topic" in wrapper
            body += pick(("", _DECLARED % ("DiscussionForumPosting", title))) * is_thread
            body += self._repeat(pick(series), count, MARK, "comments" * is_thread)
            if series is _CARDS and count > 5:  # a shop puts any amount of text below its grid
                body += self._repeat(_SECTIONS[0], pick((0, 5, 40)))
        elif kind == "article":
            body = self._repeat(_SECTIONS[0], number(4, 8))
            body += self._repeat(pick(_SECTIONS), pick((0, 0, 3, 6)))
            body += self._repeat(pick(series), pick((0, 3, 4, 8, 20, 20)), name="comments")
        elif kind == "declared":
            type_, series = pick((("Product", _CARDS), ("NewsArticle", _POSTS)))
            body = _DECLARED % (type_, title) + ("<p>$40</p>" if series is _CARDS else "")
            body += self._repeat(_SECTIONS[0], pick((0, 1, 3)) + (series is _POSTS))
            body += self._repeat(pick(series), pick((3, 4, 10)), name="comments")
        else:
            body = f"<nav>{self._repeat(pick(series), pick((0, 4, 8)))}</nav>"
            body += self._repeat(f"<div><h3>{{name}}</h3>{self._menu()}</div>", pick((0, 4)))
        headline = "" if kind != "declared" and number(0, 3) == 0 else f"<h1>{title}</h1>"
        side = self._repeat(pick(_TEASERS[:2]), pick((0, 0, 0, 5)))
        content = f"<{wrapper}>{headline}{body}</{wrapper.split()[0]}>"
        return f"{self._menu()}{content}<aside>{side}</aside>{self._menu()}"

    def _menu(self) -> str:
        return self._repeat(_MENU_ENTRY, self._random.choice((0, 0, 5, 12, 12)))

    def _repeat(self, template: str, count: int, mark: str = "", name: str = "") -> str:
        if self._has_classes:
            mark += f" class={self._random.choice(('card', 'post', 'item', 'row', 'x'))}"
        first = self._values()
        values = (first if self._is_monotonous else self._values() for _ in range(count))
        items = (template.replace("*", mark).format(n=n, **each) for n, each in enumerate(values))
        holder = _HOLDERS.get(template[:3], "div")
        name = name if template in _POSTS else ""
        return f"<{holder} class='{name}'>{''.join(items)}</{holder}>"

    def _values(self) -> dict[str, str]:
        number, stop = self._random.randint, "。" if self._is_chinese else "."
        date = f"2024-0{number(1, 9)}-{number(10, 28)}"
        return {
            "title": self._words(self._title_words + number(0, 1)),
            "long_title": self._words(number(5, 10)),
            "name": self._words(1),
            "menu": self._words(number(1, 3)),
            "text": self._words(number(self._text_words, 2 * self._text_words)) + stop,
            "prose": self._words(self._prose_words + number(0, 8)) + stop,
            "date": date if self._has_dates else self._words(2),
            "price": f"${number(1, 99)}.50",
            "stock": "xxx xx",
        }

    def _words(self, count: int) -> str:
        choices = self._random.choices
        if self._is_chinese:
            return "".join(choices(_CHARACTERS, k=2 * count))
        return " ".join("".join(choices(_LETTERS, k=choices((3, 5, 7))[0])) for _ in range(count))
