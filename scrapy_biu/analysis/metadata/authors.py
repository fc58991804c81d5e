"""Who wrote the page, from its structured data or its byline."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from scrapy_biu.analysis.dates import find_dates, relative_times
from scrapy_biu.analysis.declarations import Declarations, cleaned
from scrapy_biu.analysis.metadata.bylines import is_job, looks_like_name, split_names
from scrapy_biu.analysis.metadata.credits import Credit, Credits
from scrapy_biu.analysis.phrases import is_prose, is_sentence, words
from scrapy_biu.analysis.site import Site
from scrapy_biu.markup.class_names import has_hint, is_profile_link
from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Box, ancestry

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
_ACCOUNT_NUMBER = re.compile(r"_\d{4}")
_FULL_NAME = re.compile(r"(?:[^\W\d_][\w.'’-]* ){1,2}[^\W\d_][\w'’-]+")
_OTHER_ROLE = re.compile(r"\bby\b|photo|credit|source|categor|filed", re.I)
_TOPIC_LINK = re.compile(r"/(?:categor|tags?/|topics?/)")
_READING_TIME = re.compile(r"\bmin(?:ute)?s? read", re.I)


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
    return _distinct(_bare_name(credits.near, site) or the_site) if is_dated else []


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
    names = [name for name in names if not _ACCOUNT_NUMBER.search(name)]
    if all(map(str.isascii, names)):
        return names
    lines = (text for _, text in credits.far if not is_prose(text))
    editors = {editor for text in lines for editor in _EDITOR.findall(text)}
    return [name for name in names if not any(e in name or name in e for e in editors)]


def _labelled_names(before: str, text: str, label: re.Pattern[str]) -> list[str]:
    """The names after "By" or "作者：", which may stand alone on the line before."""
    lead = before if label.fullmatch(before) or _CHINESE_LABEL.fullmatch(before) else ""
    poster = _POSTER.match(text)
    if poster:
        return split_names(poster[1])
    match = _CHINESE_LABEL.search(lead or text)
    if match:
        rest = text if lead else text[match.end() :]
        return split_names(_NEXT_CHINESE_FIELD.split(f" {rest}", maxsplit=1)[0])
    match = label.search(lead or text)
    if not match:
        return []
    names = split_names(text if lead else text[match.end() :])
    # One word may be a handle, or the start of "By noon the leaves are dry."
    small_words = sum(word.islower() for word in text.split())
    is_running_text = small_words > 5 or (is_sentence(text) and not re.search(r"\d{4}", text))
    if names and " " not in names[0] and small_words > 2 and is_running_text:
        return []
    return list(filter(looks_like_name, names)) if names and looks_like_name(names[0]) else []


def _marked_names(credit: Credit) -> list[str]:
    """The names in the elements whose class or link says that they are authors."""
    names: list[str] = []
    read: set[Box] = set()  # inner elements come first, so their ancestors need no reading
    for box, texts in credit.parts.items():
        if box not in read and _is_marked(box):
            names += split_names("\t".join(texts))
            read.update(islice(ancestry(box), 10))
    topics = [
        piece.text for piece in credit.pieces if _TOPIC_LINK.search(piece.box.href or "", 0, 300)
    ]
    names = [name for name in names if not any(name in topic for topic in topics)]
    return [name for name in names if looks_like_name(name) and not is_job(name)]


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


def _bare_name(near: list[Credit], site: Site) -> list[str]:
    """A full name with neither label nor class, if it is beside the headline and next to a date."""
    dated = [credit.distance for credit in near if _tells_when(credit.text.replace("\t", " "))]
    for credit in near:
        is_by_date = any(abs(credit.distance - distance) <= 2 for distance in dated)
        has_other_role = _OTHER_ROLE.search(f"{credit.before} {credit.text}")
        if credit.is_beside_headline and is_by_date and not has_other_role:
            for name in _unlinked_names(credit):
                if not is_job(name) and not site.is_named(name):
                    return [name]
    return []


def _tells_when(text: str) -> bool:
    return bool(find_dates(text, None) or relative_times(text) or _READING_TIME.search(text))


def _unlinked_names(credit: Credit) -> Iterator[str]:
    """Two or three capitalised words. As a link they are a topic, and before a colon a label."""
    labels = [label.strip() for label in credit.text.split(":")[:-1]]
    for piece in credit.pieces:
        if piece.box.href is None and not has_hint(piece.box, "topic tags"):
            for field in re.split(r"[|•·]", line_text(piece.text)):
                for name in split_names(field)[:1]:
                    is_label = any(label.endswith(name) for label in labels)
                    if _FULL_NAME.fullmatch(name) and name.istitle() and not is_label:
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
