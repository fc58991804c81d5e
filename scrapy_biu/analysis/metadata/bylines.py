"""From a byline's text to the names in it. A tab in the text is the edge of an element."""

import re

from scrapy_biu.analysis.dates import WEEKDAY, first_mention
from scrapy_biu.markup.text import UNSPACED

_MAX_LENGTH = 500
_MAX_NAME_LENGTH = 60

_LEAD_IN = re.compile(
    r"\A(?:(?:\w+ )?by\b:?|authors?\s?:|authors?\t|(?:作者|记者|文)\s?[:：/\s])\s*"
    r"|\A(?:von|par|por|door)\s(?=\S+ \S)",
    re.I,
)
_OTHER_ROLE = re.compile(
    r"(?:medically )?(?:review|edit|fact.check|photo|illustrat|translat)\w* by\b"
    r"|\W?(?:责任|责编|编辑|选稿|审核|[来來]源)\w{0,2}\s?[:：]",
    re.I,
)
# Where the names end, and a job, a number or the next field begins. A middle dot between Chinese
# characters is part of a name.
_END = re.compile(
    r"\s[-–—/]\s|[|｜•·⋅»(（<](?<![^\x00-\u2e7f]·)|\s(?:on|in|at|for|from)(?!\S)|\s[A-Z][a-z]+:|"
    r"(?i:\b(?:last |first )?(?:published|updated|posted|reviewed|edited|modified)\b)|"
    r"(?<!\S)\d+(?![^\s.,/:–年-])"
)
_JOINER = r"[,;，、；&]|(?<!\S)(?:and|und|et|y|e|en|och|og|и|with)(?!\S)"
_BETWEEN_NAMES = re.compile(_JOINER)
_OPEN_END = re.compile(rf"(?:{_JOINER})$")
_CHINESE_NAMES = re.compile(rf"[{UNSPACED}]{{2,4}}(?: [{UNSPACED}]{{2,4}})+")
# A name of two characters is set with a gap, to be as wide as one of three.
_PADDED_NAME = re.compile(rf"(?<!\S)([{UNSPACED}]) ([{UNSPACED}])(?!\S)")
_JOB = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|contributor|columnist|manager|director|(?:co-?)?founder"
    r"|officer|president|specialist|analyst|expert|producer|engineer|professor|head of)s?\b",
    re.I,
)
_GROUP = re.compile(r"team|staff|editors?|reporters?|writers?|contributors?")
_DEGREE = re.compile(r"Ph\.? ?D\.?|M\.D\.|MSc|BSc|[A-Z]{2,5}®?")
_FAMILY_NAME_FIRST = re.compile(r"[A-Z][a-z]+, [A-Z][a-z]+(?: [A-Z]\.)?")
_SUFFIX = re.compile(r"(?:jr|sr|inc|ltd|llc|ii|iii)\.?", re.I)
_NO_NAME = re.compile(
    r"https?:|www\.|\A[/#]|\S@\S+\.|[{}<>：]|\A[\W\d_]*\Z|\w\.\w+\.\w+\.\w\w|"  # URLs and code
    r"\A(?:by|via|written|writer|(?:topic )?authors?|作者|时间|"  # labels
    r"unknown|anonymous|null|none|undefined|佚名|未知|不详|匿名|原创|"
    r"(?:about|view|see|visit|read) .*|recent posts|comments?|follow|share|edit|"  # buttons
    r"关注|分享|收藏|打印|关闭|手机版|"
    r"sign|log ?in|facebook|twitter|linkedin|e-?mail)\Z",
    re.I,
)


def split_names(text: str) -> list[str]:
    """The names in a byline, without its lead-in, job titles and dates.

    >>> split_names("By Ann Reed and Bo Hale, Senior Editor | March 5, 2024")
    ['Ann Reed', 'Bo Hale']
    """
    text = text[:_MAX_LENGTH].strip()
    if _OTHER_ROLE.match(text):
        return []
    text = _LEAD_IN.sub("", text)
    ends = [match.start() for pattern in (_END, WEEKDAY) if (match := pattern.search(text))]
    text = _first_field(text[: first_mention(text)][: min(ends, default=None)])
    if _FAMILY_NAME_FIRST.fullmatch(text) and not is_job(text):
        return [text]
    names: list[str] = []
    for part in _BETWEEN_NAMES.split(_PADDED_NAME.sub(r"\1\2", text)):
        part = part.strip(" :：/-–—")
        if names and _SUFFIX.fullmatch(part):
            names[-1] += f", {part}"
        elif names and (_JOB.search(part) or " by " in part):
            break
        elif names and _DEGREE.fullmatch(part):
            continue
        elif _CHINESE_NAMES.fullmatch(part):
            names += part.split()
        elif len(part) <= _MAX_NAME_LENGTH and not _NO_NAME.search(part):
            names.append(part)
    return names


def looks_like_name(text: str) -> bool:
    """Whether a text is a handle, or a few words of which the first and last are capitalised."""
    parts = text.removeprefix("the ").split()
    if len(parts) == 1:
        return len(text) <= 30 and not text.endswith((".", "。"))
    if parts[-1].islower() and not _GROUP.fullmatch(parts[-1]):
        return False
    return len(parts) <= 5 and not parts[0][0].islower()


def is_job(text: str) -> bool:
    """Whether a text names a job, such as "Staff Writer"."""
    return bool(_JOB.search(text))


def _first_field(text: str) -> str:
    """The text up to the first edge of an element that no comma or "and" bridges."""
    joined = ""
    for field in filter(None, (field.strip() for field in text.split("\t"))):
        is_bridged = _OPEN_END.search(joined) or _BETWEEN_NAMES.match(field)
        is_surname = " " not in joined + field and joined.istitle() and field.istitle()
        is_next_name = _CHINESE_NAMES.fullmatch(f"{joined} {field}") and not _NO_NAME.search(field)
        if joined and not (is_bridged or is_surname or is_next_name):
            break
        joined = f"{joined} {field}".lstrip()
    return joined
