"""Import `FEED_EXPORTERS` in `settings.py`, and `-o` and `-O` know the `biu-` formats."""

__all__ = ["FEED_EXPORTERS"]

FEED_EXPORTERS = {
    "biu-jsonl": "scrapy_biu.crawl.feeds.JsonLinesExporter",
    "biu-csv": "scrapy_biu.crawl.feeds.CsvExporter",
    "biu-text": "scrapy_biu.crawl.feeds.TextExporter",
    "biu-markdown": "scrapy_biu.crawl.feeds.MarkdownExporter",
    "biu-chunks": "scrapy_biu.crawl.feeds.ChunksExporter",
    "biu-changes": "scrapy_biu.crawl.change_feeds.ChangesExporter",
    "biu-report": "scrapy_biu.crawl.change_feeds.ReportExporter",
    "html": "scrapy_biu.crawl.change_feeds.ReportExporter",  # for the ending of a file
    "biu-documents": "scrapy_biu.crawl.documents.DocumentsExporter",
    "biu-parquet": "scrapy_biu.crawl.documents.ParquetExporter",
    "parquet": "scrapy_biu.crawl.documents.ParquetExporter",  # for the ending of a file
}
