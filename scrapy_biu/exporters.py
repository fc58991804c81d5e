"""Import `FEED_EXPORTERS` in `settings.py`, and `-o` and `-O` know the `biu-` formats."""

__all__ = ["FEED_EXPORTERS"]

FEED_EXPORTERS = {
    "biu-jsonl": "scrapy_biu.crawl.feeds.JsonLinesExporter",
    "biu-csv": "scrapy_biu.crawl.feeds.CsvExporter",
    "biu-text": "scrapy_biu.crawl.feeds.TextExporter",
    "biu-markdown": "scrapy_biu.crawl.feeds.MarkdownExporter",
    "biu-chunks": "scrapy_biu.crawl.feeds.ChunksExporter",
}
