"""Who wrote the page, from its structured data or its byline."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from scrapy_biu.analysis.dates import find_dates
from scrapy_biu.analysis.declarations import Declarations, cleaned
from scrapy_biu.analysis.metadata.bylines import looks_like_name, split_names
from scrapy_biu.analysis.metadata.credits import Credit, Credits
from scrapy_biu.analysis.phrases import is_prose, is_sentence, words
from scrapy_biu.analysis.site import Site
from scrapy_biu.markup.class_names import has_hint, is_profile_link
from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Box

_MAX_AUTHORS = 100
_METAS = """author article:author og:article:author dc.creator dcterms.creator parsely-author
    sailthru.author byl"""

# Labels that mean the author wherever they stand.
_CLEAR_LABEL = (
    r"\b(?:written|posted|published|authored|story|words|text|article|reporting|started)\sby\b\s?:?"
    r"|\b(?:escrito por|geschrieben von|écrit par|scritto da)\b:?"
    r"|(?:^|(?<=[|•·] )|(?<=\t))"
    r"(?:authors?|autor(?:in|a|es)?|auteure?|autore|авторы?|yazar|penulis)\s?:|^authors?$"
)
_FAR_LABEL = re.compile(rf"{_CLEAR_LABEL}|^by\s?:|^(?:posted|published) .{{6,40}} by\b", re.I)
# A bare "by" counts at the start of a field: not in "Photo by" or "Reviewed by".
_FIELD_START = r"(?:^|[|•·–—/]\s?|\d,?\s|[ap]m\s)"
_NEAR_LABEL = re.compile(
    rf"{_CLEAR_LABEL}"
    rf"|(?:{_FIELD_START}|(?<!last )\b(?:post|recipe|analysis|review)\s)by\b\s?:?"
    rf"|{_FIELD_START}(?:von|par|por|door|av|af|di|de|oleh)\s?:?\s(?=\S+ \S)",
    re.I,
)
_CHINESE_LABEL = re.compile(
    r"(?:(?:作\s?者|撰稿人?|撰文|执笔|著者|筆者|(?<!\w)文)\s?[:：/／|｜丨]|^作\s?者$"
    r"|[记記]者[\s:：](?!\w+[\s/]?摄))\s*"  # a reporter, unless of a photograph
)
_NEXT_CHINESE_FIELD = re.compile(
    r"(?:文章|信息|稿件)?[来來]源|(?:发布|发表|更新)?(?:时间|日期)|浏览|点击|阅读|"
    r"(?:责任)?编辑|责编|选稿|审核|通讯员|实习生|报道|摄影?\b|"
    r"\s(?:字号|字体|打印|分享|收藏|评论|关闭|关注|原创|举报)|"
    r"\s\w{1,6}\s?[:：]|\s\w{1,2}/|[)）\]】【\[。/]|\d{4}[-/年]"
)
# News agencies credit their reporters in the text: "本报讯（记者 王乐）".
_REPORTERS = re.compile(
    r"[（(【][^（()）】，。]{0,12}?记者[ :：]?"
    r"(?P<names>\w{2,3}(?:[ 、]\w{2,3}){0,5})(?: ?[)）】]| 通讯员| 文)"
    r"|[记記]者 ?(?P<reporter>\w{2,4}?)(?:\d+月\d+日报道|/文|[ /／]\w{2,4}(?:报道|報導)| ?发自)"
    r"|[（(](?P<signed>\w{2,3}) \w{2,4}报道[)）]"
)
_POSTER = re.compile(r"(?!本|该|原|首|最)(\w{2,20})\s(?:发表于|发布于)")
_EDITOR = re.compile(r"(?:编辑|责编)\s?[:：]\s?(\w+)")
_SYSTEM_NAME = re.compile(r"[A-Za-z]+|\w\w")  # the first word, or two Chinese characters
_FULL_NAME = re.compile(r"(?:[^\W\d_][\w.'’-]* ){1,2}[^\W\d_][\w'’-]+")


def find_authors(data: Declarations, credits: Credits, site: Site, is_dated: bool) -> list[str]:
    """The names from the most trusted source that has any.

    Templates fill in the site's own name on every page. It is the author only of a dated page
    that names nobody else.
    """
    cited = cleaned(map(_given_name_first, data.all_metas("citation_author")))
    declared = cited or _all_names(data.graph.texts(data.articles + data.pages, "author"))
    is_declared = not all(map(site.is_named, declared))
    for credit in credits.near:
        byline = _labelled_names(credit.before, credit.text, _NEAR_LABEL)
        if byline and (not is_declared or _overrules(credit, byline, declared)):
            return _distinct(byline)
    if is_declared:
        return _distinct(declared)
    the_site = declared
    for names in _lesser_sources(data, credits):
        if not all(map(site.is_named, names)):
            return _distinct(names)
        the_site = the_site or names
    return _distinct([*islice(_bare_names(credits.near), 1)] or the_site) if is_dated else []


def credited_names(credit: Credit) -> list[str]:
    """The authors that one line names, by a label such as "By" or else by its markup."""
    return _distinct(
        _labelled_names(credit.before, credit.text, _NEAR_LABEL) or _marked_names(credit)
    )


def _overrules(credit: Credit, byline: list[str], declared: list[str]) -> bool:
    """Whether a byline names other people than are declared, as when an assistant put a post up."""
    is_other = set(words(" ".join(byline))).isdisjoint(words(" ".join(declared)))
    return is_other and credit.is_beside_headline and all(map(_FULL_NAME.fullmatch, byline))


def _lesser_sources(data: Declarations, credits: Credits) -> Iterator[list[str]]:
    """Where else authors are named, the most trusted first."""
    yield _meta_names(data, credits)
    yield _all_names(data.own_microdata("author", "creator"))
    for credit in credits.near:
        yield _marked_names(credit)
    yield _far_names(credits.far)


def _meta_names(data: Declarations, credits: Credits) -> list[str]:
    """The authors in `meta` elements, less the CMS's own name and the page's editor."""
    # A Twitter card has pairs of label and value, which SEO plugins fill with the author.
    is_on_card = data.first_metas("twitter:label1") == ["Written by"]
    values = data.all_metas(_METAS) or (data.first_metas("twitter:data1") if is_on_card else [])
    names = _all_names(values)[:_MAX_AUTHORS]
    system = _SYSTEM_NAME.match(" ".join(data.first_metas("generator")))
    if system and names and _SYSTEM_NAME.findall(names[0])[:1] == [system[0]]:
        return []
    if all(map(str.isascii, names)):
        return names
    lines = (text for _, text in credits.far if not is_prose(text))
    editors = {editor for text in lines for editor in _EDITOR.findall(text)}
    return [name for name in names if not any(e in name or name in e for e in editors)]


def _labelled_names(before: str, text: str, label: re.Pattern[str]) -> list[str]:
    """The names after "By" or "作者：", which may stand alone on the line before."""
    if poster := _POSTER.match(text):
        return split_names(poster[1])
    if (rest := _after(_CHINESE_LABEL, before, text)) is not None:
        return split_names(_NEXT_CHINESE_FIELD.split(f" {rest}", maxsplit=1)[0])
    rest = _after(label, before, text)
    names = [*takewhile(looks_like_name, split_names(rest))] if rest else []
    # One word may be a handle, or the start of "By Christmas, the leaves are dry."
    if names and " " not in names[0] and not find_dates(text, None):
        return [] if is_sentence(text) or sum(map(str.islower, text.split())) > 5 else names
    return names


def _after(label: re.Pattern[str], before: str, text: str) -> str | None:
    """The part of a line after a label: all of it, if the label is the line before."""
    if label.fullmatch(before):
        return text
    match = label.search(text)
    return text[match.end() :] if match else None


def _marked_names(credit: Credit) -> list[str]:
    """The names in the elements whose class or link says that they are authors."""
    marked = ("\t".join(texts) for box, texts in credit.parts.items() if _is_marked(box))
    return [name for text in marked for name in split_names(text) if looks_like_name(name)]


def _is_marked(box: Box) -> bool:
    if box.tag == "a" and (is_profile_link(box.href or "") or box.element.attr("rel") == "author"):
        return True
    return has_hint(box, "creator") and not has_hint(box, "job date review")


def _far_names(lines: list[tuple[str, str]]) -> list[str]:
    """The names in a clear credit anywhere in the text, unless many differ, as teasers' do."""
    found: dict[tuple[str, ...], None] = {}
    for before, text in lines:
        ends = f"{text[:80]}\n{text[-40:]}"
        reporters = _REPORTERS.search(ends) if "者" in ends or "报道" in ends else None
        if reporters:
            names = split_names(reporters["names"] or reporters["reporter"] or reporters["signed"])
        else:
            names = [] if is_prose(text) else _labelled_names(before, text, _FAR_LABEL)
        if names:
            found[tuple(names)] = None
    return list(next(iter(found))) if 0 < len(found) <= 2 else []


def _bare_names(near: list[Credit]) -> Iterator[str]:
    """Two or three capitalised words beside the headline and a date, without label or class."""
    dated = [each.distance for each in near if find_dates(each.text.replace("\t", " "), None)]
    for credit in near:
        is_by_date = any(abs(credit.distance - distance) <= 2 for distance in dated)
        if credit.is_beside_headline and is_by_date:
            # As a link such words are a topic, and before a colon a label.
            text = "|".join(piece.text for piece in credit.pieces if piece.box.href is None)
            for field in re.split("[|•·]", line_text(text)):
                for name in filter(_FULL_NAME.fullmatch, split_names(field)[:1]):
                    if name.istitle() and not re.search(rf"{re.escape(name)}\s*:", credit.text):
                        yield name


def _all_names(values: Iterable[str]) -> list[str]:
    return [name for value in cleaned(values) for name in split_names(value)]


def _given_name_first(name: str) -> str:
    """A name that a citation writes as "Reed, Ann", in its usual order."""
    family, comma, given = name.partition(",")
    return f"{given} {family}" if comma and "," not in given else name


def _distinct(names: list[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for name in names:
        first_spellings.setdefault(name.casefold(), name)
    return list(first_spellings.values())[:_MAX_AUTHORS]
