"""`scrapy biu`: its options. Every Scrapy command imports this module, so it stays light."""

import argparse
from typing import Any, ClassVar

from scrapy.commands import ScrapyCommand

from scrapy_biu.cli.formats import FORMATS


class BiuCommand(ScrapyCommand):
    default_settings: ClassVar[dict[str, Any]] = {
        # Both would open a port.
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }

    def syntax(self) -> str:
        return "[options] URL_OR_FILE..."

    def short_desc(self) -> str:
        return "Turn a site, pages or WARC archives into Markdown, chunks or units"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-f",
            "--format",
            choices=FORMATS,
            metavar="FORMAT",
            help=f"one of {', '.join(FORMATS)}. The default is units, a list to read",
        )
        parser.add_argument(
            "-O",
            "--overwrite-output",
            dest="outputs",
            action="append",
            default=[],
            metavar="FILE[:FORMAT]",
            help="write to FILE instead of standard output, or to FOLDER/ a Markdown file for "
            "each page. May be repeated",
        )
        parser.add_argument(
            "--main", action="store_true", help="label the main content, and write that alone"
        )
        parser.add_argument(
            "--whole", action="store_true", help="write all of a page's document, and no menus"
        )
        parser.add_argument(
            "--inspect",
            metavar="FILE",
            help="write an HTML page that shows the units, and what each rule deleted",
        )
        parser.add_argument(
            "--workers", metavar="N", help="segment pages in N processes. It sets BIU_WORKERS"
        )
        parser.add_argument(
            "--url", help="the URL of a folder, or of a page on standard input, which is named -"
        )

        parser.add_argument(
            "--pages", type=int, metavar="N", help="follow each URL's list for up to N pages in all"
        )

        group = parser.add_argument_group("Crawling a site")
        group.add_argument(
            "--crawl",
            action="store_true",
            help="follow links and sitemaps at or below the URL's folder. It implies --whole",
        )
        patterns: dict[str, Any] = {"action": "append", "metavar": "REGEX"}
        group.add_argument(
            "--include", help="the site's URLs to ask for, in place of the folder's", **patterns
        )
        group.add_argument("--exclude", help="URLs not to ask for", **patterns)
        group.add_argument(
            "--limit", type=int, metavar="N", help="the most pages to write: 5,000 by default"
        )

        group = parser.add_argument_group("What changed: write it with -O FILE.html or biu-changes")
        group.add_argument("--history", metavar="FILE", help="remember the pages for the next run")
        group.add_argument(
            "--only-changed", action="store_true", help="write only pages that are new or changed"
        )
        group.add_argument(
            "--diff", action="store_true", help="compare two pages, or two JSON Lines feeds"
        )

        group = parser.add_argument_group("Options of Markdown, in any format")
        group.add_argument("--no-links", action="store_true", help="write only the text of links")
        group.add_argument("--no-images", action="store_true", help="leave images out")
        group = parser.add_argument_group("Options of biu-chunks")
        group.add_argument("--max-chars", type=int, metavar="N", help="the longest chunk")
        group.add_argument("--min-chars", type=int, metavar="N", help="join shorter chunks")
        group.add_argument("--max-tokens", type=int, metavar="N", help="the most tokens in a chunk")
        group.add_argument(
            "--count-tokens",
            metavar="MODULE.FUNCTION",
            help="what counts the tokens of a string, for --max-tokens",
        )
        group.add_argument("--ids", action="store_true", help="give each chunk an id")
        group.add_argument("--markdown", action="store_true", help="write each chunk as Markdown")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        # The project's log level is meant for its crawls. -L and -s still win.
        self.settings.setdict({"LOG_LEVEL": "ERROR"}, priority="spider")
        if opts.crawl:
            implied = {"BIU_MAIN_CONTENT": "whole", "BIU_DEDUPLICATE": True}
            self.settings.setdict(implied, priority="spider")
        self.settings.setdict(
            {"JOBDIR": None, "BIU_HISTORY": opts.history, "BIU_ONLY_CHANGED": opts.only_changed},
            priority="spider",
        )
        super().process_options(args, opts)
        filter_name = "RFPDupeFilter" if opts.crawl else "BaseDupeFilter"
        # Trying a page must not touch the project's feeds, databases or paused crawl.
        self.settings.setdict(
            {"FEEDS": {}, "FEED_URI": None, "ITEM_PIPELINES": {}}
            | ({} if opts.crawl else {"JOBDIR": None})
            | {"SCHEDULER": "scrapy.core.scheduler.Scheduler"}
            | {"DUPEFILTER_CLASS": f"scrapy.dupefilters.{filter_name}"}
            | ({"BIU_MAIN_CONTENT": True} if opts.main else {})
            | ({"BIU_MAIN_CONTENT": "whole"} if opts.whole else {})
            | ({"BIU_WORKERS": opts.workers} if opts.workers is not None else {}),
            priority="cmdline",
        )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from scrapy_biu.cli.run import run

        assert self.crawler_process is not None
        self.exitcode = 0 if run(self.crawler_process, args, opts) else 1
