"""One run of the command, inside a crawler that can fetch its pages."""

import argparse
import os
import sys
from collections.abc import AsyncIterator
from contextlib import closing
from typing import Any

from scrapy import Spider
from scrapy.crawler import CrawlerProcessBase
from scrapy.exceptions import UsageError

from scrapy_biu.cli import options
from scrapy_biu.cli.inputs import STANDARD_INPUT, targets
from scrapy_biu.cli.outputs import Outputs
from scrapy_biu.cli.reader import Reader
from scrapy_biu.crawl.settings import read_config


def run(process: CrawlerProcessBase, arguments: list[str], opts: argparse.Namespace) -> bool:
    """Read the pages and write the outputs. Returns whether every page was read."""
    if not arguments:
        raise UsageError("give at least one URL, file or folder")
    # Scrapy passes on the options that it does not know.
    if unknown := [word for word in arguments if word.startswith("-") and word != STANDARD_INPUT]:
        raise UsageError(f"unknown option {unknown[0]}", print_help=False)
    to_read = list(targets(arguments))
    try:
        wanted = options.destinations(opts)
        job = options.job_for(opts, read_config(process.settings), wanted)
        options.check_standard_input(to_read, opts.url)
        options.refuse_to_overwrite(to_read, wanted)
        outputs = Outputs(wanted, job)
    except ValueError as error:
        raise UsageError(str(error), print_help=False) from None

    reader = Reader(to_read, opts.url, job, outputs)
    try:
        with closing(outputs), closing(reader):
            process.crawl(_ReadingSpider, reader=reader)
            process.start()
            if reader.write_error:
                raise reader.write_error
            if reader.is_finished and not (reader.written or reader.skipped):
                print("Found no HTML page", file=sys.stderr)
                outputs.open()  # an earlier result must not pass for this one
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    except OSError as error:
        print(f"Cannot write the output: {error}", file=sys.stderr)
        return False
    if not reader.is_finished:
        print(f"Stopped early, after {reader.written:,} pages", file=sys.stderr)
    if opts.inspect and reader.written:
        print(f"Wrote {opts.inspect}", file=sys.stderr)
    return reader.is_finished and not reader.skipped


class _ReadingSpider(Spider):
    name = "biu"
    reader: Reader

    async def start(self) -> AsyncIterator[Any]:
        async for nothing in self.reader.read(self.crawler):
            yield nothing
