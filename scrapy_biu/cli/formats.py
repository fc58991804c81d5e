"""The names of the formats that the command can write."""

from scrapy_biu.exporters import FEED_EXPORTERS
from scrapy_biu.fields import FIELDS

# Each of these is a method of `Page`, whose result is written as one line of JSON.
PAGE_METHODS = tuple(name for name, field in FIELDS.items() if field.type is not str)
STANDARD_FEEDS = ("json", "jsonl", "xml")
DOCUMENT_FORMATS = ("biu-documents", "biu-parquet", "parquet", "folder")  # a row for each page
CHANGE_FORMATS = ("biu-changes", "biu-report", "html")  # written at the end, not page by page
FORMATS = ("units", "markdown", "xhtml", *PAGE_METHODS, *STANDARD_FEEDS, *FEED_EXPORTERS)
