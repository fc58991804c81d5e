"""The names of the formats that the command can write."""

from scrapy_biu.exporters import FEED_EXPORTERS

FORMATS = ("units", "xhtml", "json", "jsonl", "xml", *FEED_EXPORTERS)
