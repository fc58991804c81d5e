"""Import `FEED_EXPORTERS` in `settings.py`, and `-o` and `-O` know the `biu-` formats."""

__all__ = ["FEED_EXPORTERS"]

FEED_EXPORTERS = {
    "biu-jsonl": "scrapy_biu.feeds.JsonLinesExporter",
    "biu-csv": "scrapy_biu.feeds.CsvExporter",
    "biu-text": "scrapy_biu.feeds.TextExporter",
    "biu-markdown": "scrapy_biu.feeds.MarkdownExporter",
    "biu-chunks": "scrapy_biu.feeds.ChunksExporter",
}
