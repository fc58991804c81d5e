"""When the page was published and modified, from its structured data, its lines or its URL."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import chain
from typing import Literal, NamedTuple

from scrapy_biu.analysis.dates import WEEKDAY, find_dates, read_date, url_date
from scrapy_biu.analysis.declarations import Declarations
from scrapy_biu.analysis.metadata.credits import Credit, Credits
from scrapy_biu.analysis.phrases import is_prose, is_sentence, width
from scrapy_biu.markup.class_names import has_hint

Meaning = Literal["published", "modified", "unlabelled", "other"]

_PUBLISHED_METAS = """article:published_time og:article:published_time og:published_time
    citation_publication_date citation_date dcterms.issued dc.date.issued pubdate publishdate
    publish_date publish-date publication_date published_time datepublished article:published
    article.published parsely-pub-date sailthru.date dcterms.created dc.date.created dc.date
    dcterms.date date"""
# Publishing systems also make up names of their own, such as "cms-published-date".
_OTHER_METAS = re.compile(r"publi(?:sh|shed|cation)[-_.:]?(?:date|time|at)$|^\w+\.date$")
_MODIFIED_METAS = """article:modified_time og:article:modified_time og:updated_time
    dcterms.modified dc.date.modified datemodified last-modified lastmodified"""

_LABEL_LENGTH = 30
_MODIFIED = re.compile(
    r"updat|modif|edited|revised|reviewed|aktualis|geändert|mise? à jour|a[ct]+ualiz|aggiorn|"
    r"bijgewerkt|обновл|güncel|更新|修改|修订|最后编辑|编辑于|수정",
    re.I,
)
_PUBLISHED = re.compile(
    r"publi(?:sh|é|cad|cation|z)|pubblic|\bpost(?:ed| date| time)|\b(?:written|started)\b|"
    r"\bcreated\b|veröffentlicht|erstellt|опублик|"
    r"[发發][布佈表稿]|発表|公開|投稿|掲載|配信|创建|上传|录入|添加|입력|등록",
    re.I,
)
# The date of something else: the reader's day, an account, an event or a deadline.
_OTHER = re.compile(
    r"today|joined|regist|since|until|deadline|expir|effective|founded|last post|deliver|"
    r"accessed|retrieved|received|accepted|release date|"
    r"copyright|©|\b(?:due|born|starts|ends?)\b|"
    r"今天|今日|当前|现在|注册|截止|有效|生效|实施|施行|出生|成立|"
    r"(?:活动|会议|报名|开始|结束|开标|考试|上市|生产|讲座)(?:时间|日期)",
    re.I,
)
_LABELS: dict[Meaning, re.Pattern[str]] = {
    "published": _PUBLISHED,
    "modified": _MODIFIED,
    "other": _OTHER,
}


class _Shown(NamedTuple):
    iso: str
    meaning: Meaning

    def refined(self, exact: str) -> "_Shown":
        """With a `datetime` that is this date, though its day and month may have been swapped."""
        year, month, day = self.iso[:10].split("-")
        is_same = exact.startswith((self.iso, f"{year}-{day}-{month}"))
        return _Shown(exact, self.meaning) if is_same else self

    def as_change(self, iso: str) -> "_Shown":
        """As the date of a change, if it is this date and no label says what it is."""
        return _Shown(iso, "modified") if self == (iso, "unlabelled") else self


def publication_dates(
    data: Declarations, credits: Credits, url: str | None
) -> tuple[str | None, str | None]:
    """The dates of publication and of the last change. Neither stands in for the other."""
    texts, language = data.graph.texts, data.language

    def first_date(*sources: list[str]) -> str | None:
        return next(filter(None, (read_date(value, language) for value in chain(*sources))), None)

    shown = {credit: _near_dates(credit, language) for credit in credits.near}
    listed = [each for each in shown if shown[each] and each.line.links and each.line.place.item]
    if len(listed) > 2:  # the page lists other pages, each with its date
        shown = {credit: dates for credit, dates in shown.items() if credit not in listed}
    near = [each for dates in shown.values() for each in dates]
    beside = [each for credit in shown if credit.is_beside_headline for each in shown[credit]]
    modified = first_date(
        texts(data.articles, "dateModified"),
        data.first_metas(_MODIFIED_METAS),
        data.own_microdata("dateModified"),
        texts(data.pages, "dateModified"),
    ) or _first(near, "modified")
    declared = first_date(
        texts(data.articles, "datePublished"),
        data.first_metas(_PUBLISHED_METAS),
        data.own_microdata("datePublished", "dateCreated"),
        texts(data.articles, "dateCreated"),
    )
    others = [values[0] for name, values in data.metas.items() if _OTHER_METAS.search(name[-50:])]
    published = (
        _corrected(declared, _publication(beside))
        or _publication(near)
        # When the web page was published is less certain to be when its text was.
        or first_date(texts(data.pages, "datePublished"), others)
    )
    if not published:
        far = list(_far_dates(credits.far, language))
        published = _only(far, "published") or _only(far, "unlabelled") or url_date(url or "")
        modified = modified or _only(far, "modified")
    if not published:
        timed = [each for credit in credits.timed for each in _near_dates(credit, language)]
        published = _only(timed, "unlabelled")
    return published, modified


def _corrected(declared: str | None, shown: str | None) -> str | None:
    """The declared date, unless the shown one is days earlier or only adds the time.

    A site that moves or edits a page may declare that day, and still show the first. A difference
    of one day is that of time zones.
    """
    if declared and shown:
        gap = date.fromisoformat(declared[:10]) - date.fromisoformat(shown[:10])
        if gap.days > 1 or shown.startswith(f"{declared}T"):
            return shown
    return declared


def _publication(dates: list[_Shown]) -> str | None:
    return _first(dates, "published") or _first(dates, "unlabelled")


def _first(dates: list[_Shown], meaning: Meaning) -> str | None:
    return next((each.iso for each in dates if each.meaning == meaning), None)


def _only(dates: list[_Shown], meaning: Meaning) -> str | None:
    """The date with this meaning, if all fall on one day. Several are teasers' or replies'."""
    days = {each.iso[:10] for each in dates if each.meaning == meaning}
    return _first(dates, meaning) if len(days) == 1 else None


def _near_dates(credit: Credit, language: str | None) -> list[_Shown]:
    """The dates in a line. A `time` element gives one more exactly, or one for "2 days ago"."""
    text = credit.text.replace("\t", " ")
    dates = list(_dates_in(credit.before, text, language))
    for box, texts in credit.parts.items():
        if dates and has_hint(box, "modified"):
            inside = find_dates(" ".join(texts), language)
            if len(inside) == 1:
                dates = [each.as_change(inside[0].iso) for each in dates]
        value = box.element.attr("datetime")
        if not (exact := value and read_date(value, language)):
            continue
        is_shown = any(each.iso[:10] == exact[:10] for each in dates)
        if is_shown or find_dates(" ".join(texts), language):
            dates = [each.refined(exact) for each in dates]
        else:
            meaning = _meaning(text.partition(texts[0])[0] + texts[0])
            if meaning == "unlabelled" and has_hint(box, "modified"):
                meaning = "modified"
            if meaning != "unlabelled" or not is_sentence(text):
                dates.append(_Shown(exact, meaning))
    return dates


def _far_dates(lines: list[tuple[str, str]], language: str | None) -> Iterator[_Shown]:
    for before, text in lines:
        if not is_prose(text) and (dates := list(_dates_in(before, text, language))):
            # A Chinese notice ends with its date, on a line of its own.
            is_signed = "年" in text[:6] and text.endswith("日") and len(dates) == 1
            is_dateline = is_signed or any(each.meaning == "modified" for each in dates)
            yield from (each for each in dates if each.meaning != "unlabelled" or is_dateline)


def _dates_in(before: str, text: str, language: str | None) -> Iterator[_Shown]:
    """Each date with what its label makes of it. The label may be the line before."""
    start = 0
    for found in find_dates(text, language):
        label = text[start : found.start]
        if found.start == 0 and width(before) <= 20 and not any(map(str.isdigit, before)):
            label = before
        meaning = _meaning(label)
        rest = text[: found.start] + text[found.end :]
        if meaning == "unlabelled" and is_sentence(text) and len(rest) > 6:
            meaning = "other"  # a sentence that tells of that day
        elif meaning == "unlabelled" and "T" not in found.iso and _is_greeting(rest):
            meaning = "other"
        yield _Shown(found.iso, meaning)
        start = found.end


def _meaning(label: str) -> Meaning:
    """What the last telling word before a date says it is."""
    found = [
        (match.end(), meaning)
        for meaning, pattern in _LABELS.items()
        for match in pattern.finditer(label[-_LABEL_LENGTH:])
    ]
    return max(found)[1] if found else "unlabelled"


def _is_greeting(beside_date: str) -> bool:
    """Whether this is how Chinese sites show the reader's day: its weekday and its lunar date."""
    weekday = beside_date.partition("农历")[0].strip()
    return not weekday.isascii() and WEEKDAY.fullmatch(weekday) is not None
