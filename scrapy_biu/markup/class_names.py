"""What an element's tag, class, id and role say that it is for.

Each thing that they can say is a hint, such as "footer" or "price". A set of hints is an integer
with one bit for each. The exact class names of particular generators are in
`reading/meaning/generators.py`.
"""

import re
from functools import cache, lru_cache

from scrapy_biu.model import Box

MAX_NAME = 200  # Only this many characters of an attribute are read.

# The hints that tags give. Their names are written in angle brackets, like "<nav>".
_TAGS = {
    "main": "main",
    "article": "article",
    "nav": "nav menu",
    "aside": "aside",
    "header": "header",
    "footer": "footer",
    "form": "form fieldset label",
    "figure": "figure figcaption",
    "list": "ul ol",
    "definitions": "dl",
    "table": "table",
    "noscript": "noscript",
    "link": "a",
}
# The hints that words in a name give, in several languages and in pinyin. A word that ends in *
# is a stem, which also matches at the start of a longer word. The main-content label learnt
# these, so retrain it after a change. It has room for 63 hints, with those of the tags.
_WORDS = {
    "body": """articlebody articlecontent articletext postbody postcontent posttext entrycontent
        storybody bodytext bodycontent richtext* rich rte prose markdown wysiwyg zhengwen neirong
        zoom editor cooked""",
    "content": "content* cont con contenu contenido conteudo inhalt nr",
    "text": "text txt texte texto body copy paragraph*",
    "main": "main maincontent primary principal haupt*",
    "article": "article* artikel* articulo art entry story news* blog* single wenzhang xinwen",
    "post": "post posts message* msg answer* question* floor beitrag",
    "forum": "forum* thread* topic* discuss* bbs board viewtopic viewthread tiezi luntan",
    "document": "doc docs document* manual reference api chapter sect section",
    "description": "desc* detail* overview feature* spec specs specif* xiangqing jianjie",
    "summary": "summary excerpt intro* lead lede dek standfirst abstract subtitle zhaiyao",
    "faq": "faq*",
    "folded": "accordion* collaps* tab tabs tabpanel",
    "product": "product* produkt* produit* sku shop* collection* pdp",
    "price": "price* pricing preis* prix precio* jiage",
    "card": "card* tile* teaser* grid thumb* result*",
    "item": "item* list lists listing* liebiao",
    "title": "title* heading* headline* tit titel titre titulo biaoti",
    "nav": "nav* subnav* topnav* mainnav* menu* submenu* megamenu* dropdown* daohang caidan",
    "crumbs": "breadcrumb* crumb* bread location position weizhi mianbaoxie",
    "paging": "pagination pager paging prev* next pagenav* fenye",
    "contents": "toc tableofcontents mulu sommaire jump*",
    "header": "header* head masthead top topbar banner toubu dingbu kopf* cabecera",
    "footer": "footer* foot bottom contentinfo copyright colophon dibu banquan fuss* pied rodape",
    "side": "side* aside rail complementary secondary cebian* seitenleiste lateral",
    "widget": "widget*",
    "related": """relat* recommend* recirc* similar popular trending latest recent* more readmore
        also hot rank* suggest* upsell* tuijian xiangguan remen paihang verwandt* relacionad*""",
    "comment": "comment* reply replies respond pinglun huifu kommentar* comentario*",
    "review": "review* rating* testimonial* stars",
    "share": "share* sharing social* follow* fenxiang qr qrcode teilen partage* compartir",
    "advert": "ad ads adv advert* sponsor* promo* affiliate guanggao gg werbung anzeige publicid*",
    "signup": """newsletter* subscri* signup signin login register cta callout paywall donat*
        contact denglu dingyue""",
    "popup": "modal* popup* dialog alertdialog overlay* drawer* flyout offcanvas tooltip* popover*",
    "consent": "cookie* consent* gdpr privacy",
    "legal": "legal notice* alert*",
    "disclaimer": "disclaimer* disclosure* statement shengming mianze",
    "author": "author* byline* bio writer* contributor* zuozhe autor* auteur*",
    "user": "user* profile* avatar* member* poster postprofile",
    "signature": "signature* sig sign",
    "meta": "meta* date* time* info* publish* posted source stats count* laiyuan datum fecha",
    "tags": "tag tags tagcloud categor* keyword* label* badge* biaoqian",
    "caption": "caption* credit* photo* image* img figure pic video* media player",
    "slides": "carousel* slide* swiper* slick gallery lunbo",
    "control": "btn* button* action* tool tools toolbar* control* vote* like* feedback print edit",
    "filter": "filter* facet* sort* search* form cart sousuo",
    "hidden": "hidden hide sr visually* invisible skip* mobile noprint",
    "notes": "footnote* references citation* biblio* endnote* sources",
    "callout": "admonition* warning caution danger important note tip seealso",
    "ingredients": "ingredient* zutat* yongliao",
    "quote": "quote* blockquote pullquote embed*",
    "tweet": "tweet toot",
}
# Finer hints, which the label does not read. A word may give one from each table, and a word
# with a hyphen must be the whole name.
_FINER_WORDS = {
    "sidebar": "sidebar* complementary cebian* seitenleiste",
    "teasers": "related* similar recommend* popular trending tuijian xiangguan verwandt*",
    "comments": "comment comments* commentlist commentbox kommentar* comentario* pinglun",
    "trail": "breadcrumb* mianbaoxie",
    "facets": "facet* dialog",
    "inset": """admonition callout alert notecard infobox note tip hint warning caution danger
        important custom-block""",
    "intro": "head* hero intro*",
    "logo": "logo site-title site-name",
    "creator": "author* byline* writer* creator* user username autor* auteur* zuozhe",
    "job": "bio job jobtitle role desc* position editor*",
    "date": "date dates datetime dateline time timestamp",
    "modified": "modified",
    "topic": "topic* kicker eyebrow section subtitle location",
    "thread": "question* thread* discussion* forum* bbs viewtopic viewthread",
    "goods": "product produkt produit producto prodotto produto goods pdp sku",
    "stock": "stock* availab* inventory kucun",
    "name": "name productname",
    "pager": "pagina* pager* paging pages pagenav* pagelink* pagebar pagelist fenye",
    "next": "next nextpage* nextlink nextpostslink nxt",
    "current": "current cur curr active selected on",
    "disabled": "disabled",
    "former": """old oldprice was wasprice compare original strike* crossed rrp msrp uvp listprice
        list-price previous before regular-price price-regular market-price""",
}
LEARNT_HINTS = [*(f"<{name}>" for name in _TAGS), *_WORDS]
_HINTS = [*LEARNT_HINTS, *_FINER_WORDS]

_NAMING_ATTRIBUTES = frozenset(("id", "role", "itemprop", "data-testid"))
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # of "post-body", "post_body" or "postBody"
_ONE_WORD = re.compile(r"(?:theme-)?([a-z]+?)(?:[-_]?(?:box|block))?")
_SHORTEST_STEM = 3
_LONGEST_STEM = 12
# Blogs list a post's topics in its class, as in "tag-social". Utility classes such as "md:hidden"
# only set a style, and "http.cookies.Morsel" is the subject of a section.
_SAYS_NOTHING = re.compile(r"^(?:tag|category|has|no|with|text|overflow|items)-|[:\[|.]")
_PROFILE_LINK = re.compile(
    r"(?:^|/)(?:authors?|autor(?:en)?|auteurs?|writers?|by|profiles?|users?|u|members?|people)[/.]."
    r"|[?&-]uid\b|viewprofile",
    re.I,
)


@cache
def hint_mask(names: str) -> int:
    """The bits of some hints, whose names are separated by spaces."""
    return sum(1 << _HINTS.index(name) for name in names.split())


BOILERPLATE = hint_mask(
    """<nav> <aside> <footer> <form> nav crumbs paging contents footer side related share advert
    signup popup consent legal disclaimer author user signature tags control filter hidden"""
)
_NOT_CONTENT = hint_mask("nav header footer side advert signup popup consent author")
_CONTENT = hint_mask("content text main description")
_TAG_HINTS = {tag: hint_mask(f"<{hint}>") for hint, tags in _TAGS.items() for tag in tags.split()}
_WORD_HINTS = [
    {word: hint_mask(hint) for hint, words in table.items() for word in words.split()}
    for table in (_WORDS, _FINER_WORDS)
]
_WORD_STARTS = {word[:_SHORTEST_STEM] for table in _WORD_HINTS for word in table}


def has_hint(box: Box, hints: str) -> bool:
    """Whether an element has any of some hints, whose names are separated by spaces."""
    return bool(markup_hints(box.tag, *element_names(box)) & hint_mask(hints))


def element_names(box: Box) -> tuple[str, str]:
    """An element's classes, and its other names, such as its id and role, each after a space."""
    element = box.element
    classes = others = ""
    for attribute in element.attrs:
        if attribute == "class":
            classes = (element.attr("class") or "")[:MAX_NAME]
        elif attribute in _NAMING_ATTRIBUTES:
            others += " " + (element.attr(attribute) or "")[:MAX_NAME]
        elif attribute == "aria-hidden" and element.attr(attribute) == "true":
            others += " hidden"
    return classes, others


def markup_hints(tag: str, classes: str, others: str = "") -> int:
    """The hints of an element with this tag and these names."""
    # The tag of a custom element, such as <site-footer>, is read like a class name.
    hints = _name_hints(tag[:MAX_NAME]) if "-" in tag else _TAG_HINTS.get(tag, 0)
    for name in (classes + others).split():
        hints |= _name_hints(name)
    return hints


def is_called(box: Box, hints: str) -> bool:
    """Whether a class is just one word with such a hint: "note" or "note-box", not "note-count"."""
    return bool(_one_word_hints((box.element.attr("class") or "")[:MAX_NAME]) & hint_mask(hints))


def is_profile_link(href: str) -> bool:
    """Whether the words in a link's URL say that it leads to a person's page."""
    return _PROFILE_LINK.search(href, 0, 300) is not None


@lru_cache(maxsize=8192)
def _one_word_hints(classes: str) -> int:
    hints = 0
    for match in filter(None, map(_ONE_WORD.fullmatch, classes.split())):
        hints |= _word_hints(match[0]) | _word_hints(match[1])
    return hints


@lru_cache(maxsize=8192)
def _name_hints(name: str) -> int:
    hints = _WORD_HINTS[1].get(name, 0)
    if not _SAYS_NOTHING.search(name):
        for word in _WORD.findall(name):
            hints |= _word_hints(word.lower())
    # The content of "modal-content" is not the page's content.
    return hints & ~_CONTENT if hints & _NOT_CONTENT else hints


@lru_cache(maxsize=8192)
def _word_hints(word: str) -> int:
    """From each table, the hint of the word itself, or else of its longest stem."""
    if word[:_SHORTEST_STEM] not in _WORD_STARTS:
        return 0
    ends = range(min(len(word), _LONGEST_STEM), _SHORTEST_STEM - 1, -1)
    keys = [word, *(f"{word[:end]}*" for end in ends)]
    return sum(next((table[key] for key in keys if key in table), 0) for table in _WORD_HINTS)
