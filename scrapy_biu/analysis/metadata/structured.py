"""One view of a page's JSON-LD, microdata, Open Graph and other `meta` elements.

Each list holds what the page declares for a field, the most trusted value first.
"""

import re
from collections.abc import Iterable

from scrapy_biu.analysis.declared import read_declarations
from scrapy_biu.analysis.metadata.json_ld import Graph, Thing
from scrapy_biu.analysis.metadata.wording import agreement, clean, words
from scrapy_biu.model import Reading

# The names of `meta` elements, from Open Graph, Dublin Core, Google Scholar's tags, common
# analytics services, and China's guidelines for government websites.
_TITLE = "og:title twitter:title citation_title articletitle dc.title"
_SITE_NAME = "og:site_name sitename application-name"
_DESCRIPTION = "og:description description twitter:description dc.description"
_IMAGE = "og:image og:image:url og:image:secure_url twitter:image twitter:image:src"
_LANGUAGE = "content-language og:locale dc.language language"
_AUTHOR = """author article:author og:article:author dc.creator dcterms.creator
    parsely-author sailthru.author byl"""
_PUBLISHED = """article:published_time og:article:published_time og:published_time
    citation_publication_date citation_date dcterms.issued dc.date.issued pubdate publishdate
    publish_date publish-date publication_date published_time datepublished article:published
    article.published parsely-pub-date sailthru.date dcterms.created dc.date.created dc.date
    dcterms.date date"""
# Publishing systems also make up names of their own, such as "cms-published-date".
_OTHER_PUBLISHED = re.compile(r"publi(?:sh|shed|cation)[-_.:]?(?:date|time|at)$|^\w+\.date$")
_MODIFIED = """article:modified_time og:article:modified_time og:updated_time dcterms.modified
    dc.date.modified datemodified last-modified lastmodified"""

_MAX_TITLE_LENGTH = 500
_MAX_ARTICLES = 50
_MAX_OWN_ITEMS = 2  # two plugins may each describe the page, but more items are a series
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8}){0,3})(?![\w-])", re.I)
_WEBSITE = re.compile(r"^WebSite$", re.I)
_ARTICLE = re.compile(r"(?:Article|Posting|^BlogPost|^Report|^Recipe|^HowTo)$", re.I)
_WRITTEN_ARTICLE = re.compile(r"NewsArticle$|^BlogPosting$|^Recipe$", re.I)
_OTHER_WORK = re.compile(r"^(?:Blog|CreativeWork|\w*Episode|Dataset|Thesis|ClaimReview)$", re.I)
_REVIEW = re.compile(r"^(?:Critic)?Review$", re.I)
_PAGE = re.compile(r"Page$|^Question$", re.I)
_PRODUCT = re.compile(r"^Product", re.I)
_NOT_THE_PAGE = re.compile(r"Comment|Review|Rating|Answer|ImageObject|VideoObject|Product|ListItem")
_THREAD = ("DiscussionForumPosting", "Question")


class StructuredData:
    """What a page declares, by field.

    Attributes:
        published, page_published: The dates of the work, and the less certain ones of the web page.
        product_names: Empty, unless the page declares just one product.
        is_article: Whether it declares a news story, a blog post or a recipe. Many sites call
            every page an "Article", so that type does not count.
    """

    def __init__(self, reading: Reading) -> None:
        self._declared = declared = read_declarations(reading)
        graph = Graph(declared.json_ld)
        titles = self._first_metas(_TITLE)
        titles += [reading.title.text[:_MAX_TITLE_LENGTH]] if reading.title else []
        products, pages = graph.of_type(_PRODUCT), graph.of_type(_PAGE)
        # Beside a product, a review is a customer's.
        reviews = [] if products else graph.of_type(_REVIEW)
        articles = graph.of_type(_ARTICLE) + graph.of_type(_OTHER_WORK) + reviews
        articles = _about_this_page(graph, articles, titles)
        works = articles + products + pages
        self.product_names = _cleaned(graph.texts(products, "name")) if len(products) == 1 else []
        self.is_article = any(each in articles for each in graph.of_type(_WRITTEN_ARTICLE)[:3])

        titles = graph.texts(articles, "headline")[:1] + titles
        self.titles = _cleaned(title for title in titles if len(title) <= _MAX_TITLE_LENGTH)
        self.site_names = _cleaned(
            self._first_metas(_SITE_NAME)
            + graph.texts(graph.of_type(_WEBSITE), "name")
            + graph.texts(works, "publisher")
        )
        self.descriptions = _cleaned(
            self._first_metas(_DESCRIPTION) + graph.texts(works, "description")
        )
        self.images = self._first_metas(_IMAGE) + graph.texts(works, "image", inner="url")
        self.canonical_urls = [declared.canonical or "", *self._first_metas("og:url")]
        languages = [declared.language or "", *self._first_metas(_LANGUAGE)]
        languages += graph.texts(works, "inLanguage", inner="alternateName")
        self.language = next(filter(None, map(_language_tag, languages)), None)

        self.article_authors = _cleaned(graph.texts(articles + pages, "author"))
        self.cited_authors = _cleaned(map(_given_name_first, self._all_metas("citation_author")))
        self.meta_authors = _cleaned(self._all_metas(_AUTHOR) or self._card_authors())
        self.generator = " ".join(self._first_metas("generator"))
        self.microdata_authors = _cleaned(self._microdata("author", "creator"))
        self.published = (
            graph.texts(articles, "datePublished")
            + self._first_metas(_PUBLISHED)
            + self._microdata("datePublished", "dateCreated")
            + graph.texts(articles, "dateCreated")
        )
        self.page_published = graph.texts(pages, "datePublished") + [
            values[0]
            for name, values in declared.metas.items()
            if _OTHER_PUBLISHED.search(name[-50:])
        ]
        self.modified = (
            graph.texts(articles, "dateModified")
            + self._first_metas(_MODIFIED)
            + self._microdata("dateModified")
            + graph.texts(pages, "dateModified")
        )

    def _first_metas(self, names: str) -> list[str]:
        metas = self._declared.metas
        return [metas[name][0] for name in names.split() if name in metas]

    def _all_metas(self, names: str) -> list[str]:
        metas = self._declared.metas
        return next((metas[name] for name in names.split() if name in metas), [])

    def _card_authors(self) -> list[str]:
        """A Twitter card has pairs of label and value, which SEO plugins fill with the author."""
        is_author = self._first_metas("twitter:label1") == ["Written by"]
        return self._first_metas("twitter:data1") if is_author else []

    def _microdata(self, *names: str) -> list[str]:
        """The values of the page's own item. Of a series, only a thread's first post is that."""
        found = [
            each
            for each in self._declared.microdata
            if each.name in names and not _NOT_THE_PAGE.search(each.item_type)
        ]
        if not found:
            return []
        first = found[0]
        alike = [each for each in found if each.item_type == first.item_type]
        # Properties without an item cannot be told apart but by their values.
        series = {each.value if each.item is None else each.item for each in alike}
        if len(series) > _MAX_OWN_ITEMS and first.item_type not in _THREAD:
            return []
        return [each.value for each in alike if each.item == first.item]


def _about_this_page(graph: Graph, articles: list[Thing], titles: list[str]) -> list[Thing]:
    """Of several articles, those with the page's title. A listing has none that is its own."""
    headlines = [" ".join(graph.texts([each], "headline")[:1]) for each in articles[:_MAX_ARTICLES]]
    if len(set(headlines) - {""}) < 2:
        return articles
    wanted = [set(words(title)) for title in titles]
    scores = [
        max((agreement(set(words(headline)), title) for title in wanted), default=0)
        for headline in headlines
    ]
    if max(scores) < 0.5:
        return articles if len(headlines) <= _MAX_OWN_ITEMS else []
    least = max(scores) - 0.2
    return [each for each, score in zip(articles, scores, strict=False) if score >= least]


def _given_name_first(name: str) -> str:
    """Citations write "Reed, Ann"."""
    family, comma, given = name.partition(",")
    return f"{given} {family}" if comma and "," not in given else name


def _cleaned(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(clean, values))))


def _language_tag(value: str) -> str | None:
    """A language in BCP 47's usual spelling: "zh_cn" becomes "zh-CN"."""
    match = _LANGUAGE_TAG.match(value.strip())
    if not match or match[1].lower() in ("und", "zxx"):
        return None
    subtags = match[2].lower().replace("_", "-").split("-")[1:]
    cased = [
        tag.upper() if len(tag) == 2 else tag.title() if len(tag) == 4 else tag for tag in subtags
    ]
    return "-".join([match[1].lower(), *cased])
