"""From the command's options to what it makes and where that goes. A mistake is a `ValueError`."""

import argparse
import os
import sys
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from scrapy.utils.misc import load_object

from scrapy_biu.cli.contents import DOCUMENT_FORMATS, Job
from scrapy_biu.cli.formats import CHANGE_FORMATS, FORMATS, STANDARD_FEEDS
from scrapy_biu.cli.inputs import STANDARD_INPUT, Served, Target
from scrapy_biu.cli.outputs import STANDARD_OUTPUT, Destination
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.settings import Config

_BY_SUFFIX = {"csv": "biu-csv", "md": "biu-markdown", "txt": "biu-text", "jl": "jsonl"}
_CHUNK_OPTIONS = ("max_chars", "min_chars", "max_tokens", "ids", "markdown")
# The options that only some formats take.
_FORMATS_OF_OPTION = {
    **dict.fromkeys((*_CHUNK_OPTIONS, "count_tokens"), ("biu-chunks",)),
    **dict.fromkeys(
        ("no_links", "no_images"), ("markdown", "biu-markdown", "biu-chunks", *DOCUMENT_FORMATS)
    ),
}
# These have an end, after which nothing can be added.
_CLOSED_FORMATS = ("json", "xml", "biu-parquet", "parquet", "inspector", "biu-report", "html")


def destinations(opts: argparse.Namespace) -> list[Destination]:
    """Where to write, and in which formats. Without a file, that is standard output."""
    wanted = [_destination(output, opts.format) for output in opts.outputs]
    if opts.diff:  # whose JSON Lines are changes
        wanted = wanted or [Destination(STANDARD_OUTPUT, opts.format or "jsonl")]
        wanted = [Destination(path, "biu-changes" if f == "jsonl" else f) for path, f in wanted]
    if not wanted and (opts.format or not opts.inspect):
        wanted.append(Destination(STANDARD_OUTPUT, opts.format or "units"))
    if opts.inspect:
        wanted.append(Destination(opts.inspect, "inspector"))
    return wanted


def job_for(opts: argparse.Namespace, config: Config, wanted: list[Destination]) -> Job:
    """What to make of every page, once the options are known to fit the formats."""
    formats = frozenset(to.format for to in wanted)
    for option, needed in _FORMATS_OF_OPTION.items():
        if getattr(opts, option) is not None and formats.isdisjoint(needed):
            raise ValueError(f"{_flag(option)} needs --format {' or '.join(needed)}")
    for option, too_low in (("max_chars", 0), ("max_tokens", 0), ("min_chars", -1), ("pages", 0)):
        if (limit := getattr(opts, option)) is not None and limit <= too_low:
            raise ValueError(f"{_flag(option)} must be above {too_low}, not {limit}")
    if (opts.max_tokens is None) != (opts.count_tokens is None):
        raise ValueError("--max-tokens and --count-tokens must be given together")
    if opts.count_tokens is not None:
        _try_counting(opts.count_tokens)
    if opts.diff and (opts.crawl or config.history or formats.difference(CHANGE_FORMATS)):
        raise ValueError("--diff writes .html or biu-changes, without --crawl or --history")
    if formats.intersection(CHANGE_FORMATS) and not (opts.diff or config.history):
        raise ValueError("changes, as .html or biu-changes, need --history or --diff")
    if opts.main and opts.whole:
        raise ValueError("--main and --whole are two ways to choose the content: give one")
    if (opts.main or opts.whole) and "xhtml" in formats:
        flag = "--main" if opts.main else "--whole"
        raise ValueError(f"{flag} chooses among units, so it does not go with the XHTML")
    given = {name: getattr(opts, name) for name in _CHUNK_OPTIONS}
    if opts.pages is not None and (opts.crawl or opts.diff):
        raise ValueError("--pages follows one list, so it does not go with --crawl or --diff")
    return Job(
        # Whatever a project's items get, the formats that are made of units need them.
        config if formats.issubset(STANDARD_FEEDS) else replace(config, has_units=True),
        formats,
        main_only=bool(config.main_content) and (opts.main or opts.whole or opts.crawl),
        links=not opts.no_links,
        images=not opts.no_images,
        count_tokens=opts.count_tokens,
        chunk_options={name: value for name, value in given.items() if value is not None},
        pages=opts.pages or 0,
    )


def crawl_arguments(arguments: list[str], opts: argparse.Namespace) -> dict[str, Any]:
    """The arguments of the site spider, or none without `--crawl`."""
    names = ("include", "exclude", "limit")
    given = {name: value for name in names if (value := getattr(opts, name)) is not None}
    if given and not opts.crawl:
        raise ValueError(f"{_flag(next(iter(given)))} needs --crawl")
    if opts.crawl and opts.url is not None:
        raise ValueError("--url is for saved pages, so it does not go with --crawl")
    return {"start_urls": arguments, **given} if opts.crawl else {}


def served_at(arguments: list[str], url: str | None) -> Served | None:
    if url is None:
        return None
    is_folder = len(arguments) == 1 and Path(arguments[0]).is_dir()
    if not is_folder and STANDARD_INPUT not in arguments:
        raise ValueError(
            "--url is for a page on standard input, which is named -, or for one folder"
        )
    if "://" not in url:
        raise ValueError(f"--url needs a whole URL, such as https://example.com/, not {url!r}")
    return Served(url, Path(arguments[0]) if is_folder else None)


def check_standard_input(targets: list[Target]) -> None:
    uses = targets.count(STANDARD_INPUT)
    if uses > 1:
        raise ValueError("standard input can be read only once")
    if uses and (sys.stdin is None or sys.stdin.isatty()):
        raise ValueError("- needs a page or an archive to be piped in")


def check_appendable(wanted: list[Destination]) -> None:
    for to in wanted:
        if to.format in _CLOSED_FORMATS:
            raise ValueError(
                f"with JOBDIR a crawl adds to its outputs, and {to.path} cannot be added to: "
                "write a folder, or lines such as biu-documents"
            )


def refuse_to_overwrite(
    targets: list[Target], wanted: list[Destination], history: str | None
) -> None:
    taken = {
        path.resolve(): "one of the pages to read" for path in targets if isinstance(path, Path)
    }
    taken |= {Path(history).resolve(): "the history"} if history else {}
    for to in wanted:
        if (path := Path(to.path).resolve()) in taken:
            raise ValueError(f"{to.path} is {taken[path]}")
        taken[path] = "named for two outputs"


def _destination(output: str, chosen: str | None) -> Destination:
    path, colon, format_ = output.rpartition(":")
    if colon and format_ in FORMATS:
        return Destination(path, format_)
    if output.endswith(("/", os.sep)) or Path(output).is_dir():
        return Destination(output, "folder")
    suffix = Path(output).suffix.lower().removeprefix(".")
    format_ = chosen or _BY_SUFFIX.get(suffix, suffix)
    if format_ not in FORMATS:
        folder = "" if suffix else f". A folder is written {output}/"
        raise ValueError(
            f"cannot tell the format of {output}: give one of {', '.join(FORMATS)}{folder}"
        )
    return Destination(output, format_)


def _try_counting(import_path: str) -> None:
    """Fail now, and not on every page."""
    sys.path.append(str(Path.cwd()))  # Scrapy adds only a project's folder
    try:
        tokens: Any = load_object(import_path)("tea")
    except Exception as error:
        raise ValueError(f"--count-tokens cannot be used: {cause(error)}") from None
    if not isinstance(tokens, Real):
        raise ValueError(f"--count-tokens must return a number, not {type(tokens).__name__}")


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"
