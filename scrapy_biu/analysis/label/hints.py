"""What an element's tag, class, id and role say about it, as one bit for each hint."""

import re
from functools import cache

_TAGS = {
    "main": "main",
    "article": "article",
    "section": "section",
    "nav": "nav menu",
    "aside": "aside",
    "header": "header",
    "footer": "footer",
    "form": "form fieldset label",
    "figure": "figure figcaption",
    "list": "ul ol",
    "definitions": "dl",
    "table": "table",
    "quote": "blockquote",
    "noscript": "noscript",
    "link": "a",
}
# A word that ends in * also matches at the start of a longer one.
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
    "hero": "hero jumbotron",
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
    "legal": "disclaimer* disclosure* legal notice* alert* shengming mianze",
    "author": "author* byline* bio writer* contributor* zuozhe autor* auteur*",
    "user": "user* profile* avatar* member* signature* sig sign poster postprofile",
    "meta": "meta* date* time* info* publish* posted source stats count* laiyuan datum fecha",
    "tags": "tag tags tagcloud categor* keyword* label* badge* biaoqian",
    "caption": "caption* credit* photo* image* img figure pic video* media player",
    "slides": "carousel* slide* swiper* slick gallery lunbo",
    "control": "btn* button* action* tool tools toolbar* control* vote* like* feedback print edit",
    "filter": "filter* facet* sort* search* form cart sousuo",
    "hidden": "hidden hide sr visually* invisible skip* mobile noprint",
    "notes": "footnote* references citation* biblio* endnote* sources",
    "quote": "quote* blockquote pullquote tweet embed*",
}
HINTS = [*(f"<{name}>" for name in _TAGS), *_WORDS]
TAG_HINTS = {tag: 1 << bit for bit, names in enumerate(_TAGS.values()) for tag in names.split()}
_WORD_HINTS = {
    word: 1 << bit
    for bit, words in enumerate(_WORDS.values(), len(_TAGS))
    for word in words.split()
}
_STEM = re.compile(
    "|".join(sorted((word[:-1] for word in _WORD_HINTS if word[-1] == "*"), reverse=True))
)
_WORD = re.compile("[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
# Content systems list a post's own topics in its class, and utility classes only style.
_SAYS_NOTHING = ("tag-", "category-", "has-", "no-", "with-", "text-", "overflow-", "items-")
_UTILITY_OR_API = re.compile(r"[:[.]")  # as in "md:hidden" and "http.cookies.Morsel"


@cache
def hint_mask(names: str) -> int:
    return sum(1 << HINTS.index(name) for name in names.split())


BOILERPLATE = hint_mask(
    """<nav> <aside> <footer> <form> nav crumbs paging contents footer side related share advert
    signup popup consent legal author user tags control filter hidden"""
)


_NOT_CONTENT = hint_mask("nav header footer side advert signup popup consent author")
_CONTENT = hint_mask("content text main description")


class NameHints(dict[str, int]):
    """The hints in each class name, id or role of one page, worked out when first asked for."""

    def __missing__(self, name: str) -> int:
        hints = 0
        if not (name.startswith(_SAYS_NOTHING) or _UTILITY_OR_API.search(name)):
            for word in _WORD.findall(name):
                word = word.lower()
                if word in _WORD_HINTS:
                    hints |= _WORD_HINTS[word]
                elif stem := _STEM.match(word):
                    hints |= _WORD_HINTS[stem[0] + "*"]
        if hints & _NOT_CONTENT:
            hints &= ~_CONTENT  # as in "modal-content"
        self[name] = hints
        return hints
