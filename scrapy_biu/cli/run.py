"""One run of the command, inside a crawler that can fetch its pages."""

import gc
import os
import sys
from argparse import Namespace
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scrapy.crawler import CrawlerProcessBase
from scrapy.exceptions import UsageError

from scrapy_biu.changes.stored import FEED_NAME, feed_changes
from scrapy_biu.cli import options
from scrapy_biu.cli.crawling import CrawlingSpider, JobFolder
from scrapy_biu.cli.inputs import STANDARD_INPUT, targets
from scrapy_biu.cli.outputs import Outputs
from scrapy_biu.cli.reader import Reader, ReadingSpider
from scrapy_biu.cli.report import say
from scrapy_biu.crawl.settings import read_config
from scrapy_biu.markup.text import counted


def run(process: CrawlerProcessBase, arguments: list[str], opts: Namespace) -> bool:
    """Read the pages and write the outputs. Returns whether all that was named could be read."""
    if not arguments:
        raise UsageError("give at least one URL, file or folder")
    try:
        return _run(process, arguments, opts)
    except ValueError as error:  # a mistake in the options, a history or the feeds to compare
        raise UsageError(str(error), print_help=False) from None
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        say(f"Cannot write the output: {error}")
    return False


def _run(process: CrawlerProcessBase, arguments: list[str], opts: Namespace) -> bool:
    # Every mistake in the options is found before anything is written.
    _refuse_unknown_options(arguments)
    settings = process.settings
    wanted = options.destinations(opts)
    job = options.job_for(opts, config := read_config(settings), wanted)
    spider_arguments = _spider_arguments(arguments, opts)
    options.check_targets(spider_arguments.get("targets", []), wanted, opts, config.history)
    folder = JobFolder(Path(settings["JOBDIR"]), arguments, wanted) if settings["JOBDIR"] else None
    is_resumed = bool(folder and folder.is_resumed)

    with ExitStack() as stack:
        outputs = stack.enter_context(Outputs(wanted, job, append=is_resumed))
        if opts.diff and _are_feeds(arguments):
            old, new = map(Path, arguments)
            outputs.write_changes(
                lambda: feed_changes(old, new, config.field, config.change_ignore)
            )
            return True
        # With a JOBDIR the queue of requests is on disk, and memory stays flat.
        if opts.crawl and not folder:
            queue = stack.enter_context(TemporaryDirectory(prefix="scrapy-biu-"))
            settings.set("JOBDIR", queue, priority="cmdline")
        crawler = process.create_crawler(CrawlingSpider if opts.crawl else ReadingSpider)
        reader = stack.enter_context(closing(Reader(crawler, job, outputs)))
        if folder:  # only now, since the history may be in use by this very job
            folder.start()
        process.crawl(crawler, reader=reader, **spider_arguments)
        # Keep the collector from going over all modules, and over a page many times as it is read.
        gc.freeze()
        gc.set_threshold(10_000)
        process.start()
        reader.finish(is_job=bool(folder))

    spider: Any = crawler.spider
    # A job that has written nothing would add to the outputs of an earlier crawl.
    if folder and spider and spider.is_stopped and (reader.written or is_resumed):
        folder.note(is_stopped=True)
    _sum_up(spider, reader, opts)
    return reader.is_finished and not reader.has_failed


def _refuse_unknown_options(arguments: list[str]) -> None:
    """Scrapy passes them on as arguments."""
    if unknown := [word for word in arguments if word.startswith("-") and word != STANDARD_INPUT]:
        is_output = unknown[0].startswith(("-o", "--output"))  # as `scrapy crawl` has it
        hint = ": write a file with -O, which overwrites it" if is_output else ""
        raise ValueError(f"unknown option {unknown[0]}{hint}")


def _spider_arguments(arguments: list[str], opts: Namespace) -> dict[str, Any]:
    if not opts.crawl:
        served = opts.url, options.served_folder(arguments, opts.url)
        return {"targets": list(targets(arguments)), "served": served, "pages": opts.pages}
    given = {"start_urls": arguments, **options.given(opts, *options.CRAWL_OPTIONS)}
    CrawlingSpider(**given)._read_arguments()  # a trial, since Scrapy would only log a mistake
    return given


def _are_feeds(arguments: list[str]) -> bool:
    """Whether `--diff` is to compare two feeds, and not two pages."""
    feeds = [name for name in arguments if FEED_NAME.search(name) and "://" not in name]
    if len(arguments) != 2 or len(feeds) == 1:
        raise ValueError("--diff needs two pages, or two feeds that are named .jsonl")
    return bool(feeds)


def _sum_up(spider: Any, reader: Reader, opts: Namespace) -> None:
    pages = counted(reader.written, "page")
    if not reader.is_finished:
        say(f"Stopped early, after {pages}")
    for line in spider.summary() if spider else ():
        say(line)
    for name in sorted(reader.outputs.without_rows) if reader.written else ():
        say(f"Found no {name} on {pages}")
    if opts.inspect and reader.written:
        say(f"Wrote {opts.inspect}")
