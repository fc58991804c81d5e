"""What an element's tag, class, id and role say about it.

Each thing that they can say is a hint, such as "footer" or "price". A set of hints is an integer
with one bit for each, so there is room for 62.
"""

import re
from functools import cache
from itertools import groupby
from string import ascii_letters

import numpy as np

from scrapy_biu.analysis.label.arrays import Array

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
# is a stem, which also matches at the start of a longer word.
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
    "share": "share* sharing social* follow* fenxiang teilen partage* compartir",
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
    "quote": "quote* blockquote pullquote tweet embed*",
}
HINTS = [*(f"<{name}>" for name in _TAGS), *_WORDS]
TAG_HINTS = {tag: 1 << bit for bit, names in enumerate(_TAGS.values()) for tag in names.split()}
_WORD_HINTS = {
    word: 1 << bit
    for bit, words in enumerate(_WORDS.values(), len(_TAGS))
    for word in words.split()
}
_STEMS = tuple(sorted((word[:-1] for word in _WORD_HINTS if word.endswith("*")), reverse=True))
_SHORTEST_STEM = 3
_STEMS_BY_START = {
    start: [*stems] for start, stems in groupby(_STEMS, key=lambda stem: stem[:_SHORTEST_STEM])
}
_CAPITALISED = re.compile(rb"([A-Z](?:[a-z]+|[A-Z]*(?![a-z])))")  # a word of camelCase
# Marks that stand among the words: a new element, a new name, and a name that says nothing.
_ELEMENT, _NAME, _VOID = b"\0", b"|", b"."
_VOID_BIT = 1 << len(HINTS)
# Blogs list a post's topics in its class, as in "tag-social", and utility classes only set a style.
_VOID_START = re.compile(rb" (?:tag|category|has|no|with|text|overflow|items)-")
# Names such as "md:hidden" and "http.cookies.Morsel" say nothing either.
_ONE_SPELLING = bytes.maketrans(b":[|\t\n\f\r", b"...    ")
# For `bytes.translate`: letters become lower case, and all else but the marks becomes a space.
_ONLY_WORDS = bytes(
    ord(char.lower() if char in ascii_letters + "\0|." else " ") for char in map(chr, range(256))
)


@cache
def hint_mask(names: str) -> int:
    """The bits of some hints, whose names are separated by spaces."""
    return sum(1 << HINTS.index(name) for name in names.split())


BOILERPLATE = hint_mask(
    """<nav> <aside> <footer> <form> nav crumbs paging contents footer side related share advert
    signup popup consent legal disclaimer author user signature tags control filter hidden"""
)


_NOT_CONTENT = hint_mask("nav header footer side advert signup popup consent author")
_CONTENT = hint_mask("content text main description")


def name_hints(of_elements: list[str]) -> Array:
    """The hints of each element, from its class names, id and role with spaces between them.

    A page has hundreds of names, so they are joined and cut into words in one go.
    """
    words = _words(of_elements)
    known = {word: _word_hints(word.decode()) for word in set(words)}
    known |= {_ELEMENT: -2, _NAME: -1, _VOID: _VOID_BIT}
    of_words = np.fromiter(map(known.__getitem__, words), np.int64, len(words))
    starts = np.flatnonzero(of_words < 0)
    of_names = np.bitwise_or.reduceat(np.maximum(of_words, 0), starts)
    of_names[of_names >= _VOID_BIT] = 0
    # The content of "modal-content" is not the page's content.
    of_names[of_names & _NOT_CONTENT > 0] &= ~_CONTENT
    result: Array = np.bitwise_or.reduceat(of_names, np.flatnonzero(of_words[starts] == -2))
    return result


def _words(of_elements: list[str]) -> list[bytes]:
    """The words of all the names in lower case, with the marks among them."""
    # No parsed attribute holds a null character, so it can keep the elements apart.
    text = "\0 ".join(["", *of_elements]).encode("ascii", "replace").translate(_ONE_SPELLING)
    text = _VOID_START.sub(b" " + _VOID, text).replace(b" ", _NAME)
    for mark in (_ELEMENT, _NAME, _VOID):
        text = text.replace(mark, b" " + mark + b" ")
    return b" ".join(_CAPITALISED.split(text)).translate(_ONLY_WORDS).split()


def _word_hints(word: str) -> int:
    if word in _WORD_HINTS:
        return _WORD_HINTS[word]
    for stem in _STEMS_BY_START.get(word[:_SHORTEST_STEM], ()):
        if word.startswith(stem):
            return _WORD_HINTS[stem + "*"]
    return 0
