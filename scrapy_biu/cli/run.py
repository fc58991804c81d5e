"""One run of the command, inside a crawler that can fetch its pages."""

import argparse
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from scrapy_biu.cli import options
from scrapy_biu.cli.comparing import Pair
from scrapy_biu.cli.contents import Job
from scrapy_biu.cli.crawling import CrawlingSpider, JobFolder
from scrapy_biu.cli.inputs import STANDARD_INPUT, targets
from scrapy_biu.cli.outputs import Outputs
from scrapy_biu.cli.reader import Reader, ReadingSpider
from scrapy_biu.cli.report import pages, say
from scrapy_biu.crawl.settings import read_config


class _Plan(NamedTuple):
    """What the arguments ask for, once they are known to make sense."""

    job: Job
    outputs: Outputs
    spider_arguments: dict[str, Any]
    job_folder: JobFolder | None


def run(process: CrawlerProcessBase, arguments: list[str], opts: argparse.Namespace) -> bool:
    """Read the pages and write the outputs. Returns whether all that was named could be read."""
    _check_arguments(arguments)
    try:
        plan = _plan(process.settings, arguments, opts)
    except ValueError as error:
        raise UsageError(str(error), print_help=False) from None
    try:
        with _opened(process, plan, opts) as (crawler, reader):
            if isinstance(plan.outputs, Pair) and plan.outputs.is_of_feeds:
                plan.outputs.write_changes(plan.outputs.changes)
                return True
            process.crawl(crawler, reader=reader, **plan.spider_arguments)
            _collect_less_often()
            process.start()
            _finish_outputs(reader, plan, opts)
        _note_stop(plan.job_folder, crawler.spider, reader)
    except ValueError as error:  # from a history, or from the feeds to compare
        raise UsageError(str(error), print_help=False) from None
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    except OSError as error:
        say(f"Cannot write the output: {error}")
        return False
    _sum_up(crawler.spider, reader, plan.outputs, opts)
    return reader.is_finished and not reader.has_failed


def _check_arguments(arguments: list[str]) -> None:
    if not arguments:
        raise UsageError("give at least one URL, file or folder")
    # Scrapy passes on the options that it does not know.
    if unknown := [word for word in arguments if word.startswith("-") and word != STANDARD_INPUT]:
        is_output = unknown[0].startswith(("-o", "--output"))  # as `scrapy crawl` has it
        hint = ": write a file with -O, which overwrites it" if is_output else ""
        raise UsageError(f"unknown option {unknown[0]}{hint}", print_help=False)


def _plan(settings: Settings, arguments: list[str], opts: argparse.Namespace) -> _Plan:
    """Raises `ValueError` for a mistake, before anything is written."""
    wanted = options.destinations(opts)
    job = options.job_for(opts, read_config(settings), wanted)
    spider_arguments = options.crawl_arguments(arguments, opts)
    if opts.crawl:
        CrawlingSpider(**spider_arguments)._read_arguments()
    else:
        spider_arguments["targets"] = to_read = list(targets(arguments))
        spider_arguments["served"] = options.served_at(arguments, opts.url)
        options.check_standard_input(to_read)
        if opts.pages and any(isinstance(t, Path) or t == STANDARD_INPUT for t in to_read):
            raise ValueError("--pages fetches the next pages, so it takes URLs and no files")
    options.refuse_to_overwrite(spider_arguments.get("targets", []), wanted, job.config.history)
    job_folder = None
    if path := settings["JOBDIR"]:
        options.check_appendable(wanted)
        job_folder = JobFolder(Path(path), arguments)
    outputs = Outputs(wanted, job, append=bool(job_folder and job_folder.is_resumed))
    if opts.diff:
        outputs = pair = Pair(arguments, wanted, job)
        job = pair.job
    return _Plan(job, outputs, spider_arguments, job_folder)


@contextmanager
def _opened(
    process: CrawlerProcessBase, plan: _Plan, opts: argparse.Namespace
) -> Iterator[tuple[Crawler, Reader]]:
    """The crawler and its reader. The reader and the outputs are closed afterwards."""
    with ExitStack() as stack:
        # With a JOBDIR the queue of requests is on disk, and memory stays flat.
        if opts.crawl and not plan.job_folder:
            queue = stack.enter_context(TemporaryDirectory(prefix="scrapy-biu-"))
            process.settings.set("JOBDIR", queue, priority="cmdline")
        crawler = process.create_crawler(CrawlingSpider if opts.crawl else ReadingSpider)
        stack.enter_context(closing(plan.outputs))
        reader = stack.enter_context(closing(Reader(crawler, plan.job, plan.outputs)))
        if plan.job_folder:  # only now, since the history may be in use by this very job
            plan.job_folder.start()
        yield crawler, reader


def _finish_outputs(reader: Reader, plan: _Plan, opts: argparse.Namespace) -> None:
    """Write what can be written only when all pages are read."""
    if reader.write_error:
        raise reader.write_error
    if reader.is_finished and not (reader.written or reader.has_failed):
        if not (opts.crawl or reader.tracker):
            say("Found no HTML page")
        plan.outputs.open()  # an earlier result must not pass for this one
    if isinstance(plan.outputs, Pair) and reader.is_finished and not reader.has_failed:
        plan.outputs.write_changes(plan.outputs.changes)
    reader.save_history(is_job=bool(plan.job_folder))


def _note_stop(job_folder: JobFolder | None, spider: Any, reader: Reader) -> None:
    """Let a job that was stopped in good order go on in the next run."""
    # A job that has written nothing would add to the outputs of an earlier crawl.
    if job_folder and spider and spider.is_stopped and (reader.written or job_folder.is_resumed):
        job_folder.note(is_stopped=True)


def _sum_up(spider: Any, reader: Reader, outputs: Outputs, opts: argparse.Namespace) -> None:
    if not reader.is_finished:
        say(f"Stopped early, after {pages(reader.written)}")
    for line in spider.summary() if spider else ():
        say(line)
    for name in sorted(outputs.without_rows) if reader.written else ():
        say(f"Found no {name} on {pages(reader.written)}")
    if opts.inspect and reader.written:
        say(f"Wrote {opts.inspect}")


def _collect_less_often() -> None:
    """Keep the collector from going over all modules, and over a page many times as it is read."""
    gc.freeze()
    gc.set_threshold(10_000)
