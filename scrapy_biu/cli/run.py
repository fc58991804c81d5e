"""Reading the command's pages one after another, inside a crawler that can fetch them."""

import argparse
import os
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import CrawlerProcessBase
from scrapy.exceptions import UsageError
from scrapy.http import Response
from tqdm import tqdm

from scrapy_biu.cli.inputs import InputError, response_for, targets
from scrapy_biu.cli.outputs import Destination, Output, destinations, open_output
from scrapy_biu.crawl.failures import cause
from scrapy_biu.crawl.settings import Config, read_config
from scrapy_biu.page import Page
from scrapy_biu.sources import load, why_no_page


def run(process: CrawlerProcessBase, arguments: list[str], opts: argparse.Namespace) -> bool:
    """Returns whether every page was read."""
    if not arguments:
        raise UsageError("give at least one URL, file or folder")
    # Scrapy passes on the options that it does not know.
    if unknown := [word for word in arguments if word.startswith("-")]:
        raise UsageError(f"unknown option {unknown[0]}", print_help=False)
    pages = list(targets(arguments))
    try:
        config = read_config(process.settings)
        wanted = destinations(opts, config)
        _refuse_to_overwrite(pages, wanted)
    except ValueError as error:
        raise UsageError(str(error), print_help=False) from None
    try:
        with ExitStack() as stack:
            # Opened for the first page, so that a mistyped name does not empty an earlier result.
            outputs = cache(lambda: [open_output(to, config, opts.main, stack) for to in wanted])
            reader = _Reader(pages, config, outputs)
            process.crawl(_ReadingSpider, reader=reader)
            process.start()
            if reader.write_error:
                raise reader.write_error
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    except OSError as error:
        print(f"Cannot write the output: {error}", file=sys.stderr)
        return False
    if opts.inspect and reader.done:
        print(f"Wrote {opts.inspect}", file=sys.stderr)
    return reader.done == len(pages)


def _refuse_to_overwrite(pages: list[str | Path], wanted: list[Destination]) -> None:
    taken = {page.resolve(): "one of the pages to read" for page in pages if isinstance(page, Path)}
    for to in wanted:
        if (path := Path(to.path).resolve()) in taken:
            raise ValueError(f"{to.path} is {taken[path]}")
        taken[path] = "named for two outputs"


@dataclass
class _Reader:
    pages: list[str | Path]
    config: Config
    outputs: Callable[[], list[Output]]
    done: int = 0
    write_error: OSError | None = None

    async def read(self, spider: Spider) -> AsyncIterator[None]:
        for target in tqdm(self.pages, unit="page", disable=len(self.pages) < 2 or None):
            try:
                response = await response_for(target, spider.crawler, self.config.max_size)
                self._write(self._page(response), response.url)
            except Exception as error:
                reason = error if isinstance(error, InputError) else cause(error)
                tqdm.write(f"Skipped {target}: {reason}", file=sys.stderr)
            if self.write_error:
                return
            yield

    def _page(self, response: Response) -> Page:
        config = self.config
        if why_no_page(response, config.max_size):
            raise InputError("it is not an HTML page")
        return Page(load(response, None, config.max_size), config.rules, config.main_content)

    def _write(self, page: Page, url: str) -> None:
        try:
            with tqdm.external_write_mode():
                for output in self.outputs():
                    output(page, url)
                sys.stdout.flush()
            self.done += 1
        except OSError as error:
            self.write_error = error


class _ReadingSpider(Spider):
    name = "biu"
    reader: _Reader

    async def start(self) -> AsyncIterator[Any]:
        # Each `None` gives the engine a turn, so that Ctrl-C is noticed.
        async for nothing in self.reader.read(self):
            yield nothing
