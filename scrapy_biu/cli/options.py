"""From the command's options to what it makes and where that goes. A mistake is a `ValueError`."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from scrapy.utils.misc import load_object

from scrapy_biu.cli.contents import Job
from scrapy_biu.cli.formats import CHANGE_FORMATS, DOCUMENT_FORMATS, FORMATS, STANDARD_FEEDS
from scrapy_biu.cli.inputs import STANDARD_INPUT, Target
from scrapy_biu.cli.outputs import STANDARD_OUTPUT, Destination
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.settings import Config

CRAWL_OPTIONS = ("include", "exclude", "limit")
_CHUNK_OPTIONS = ("max_chars", "min_chars", "max_tokens", "ids", "markdown")
_BY_SUFFIX = {"csv": "biu-csv", "md": "biu-markdown", "txt": "biu-text", "jl": "jsonl"}
# The options that only some formats take.
_FORMATS_OF_OPTION = {
    **dict.fromkeys((*_CHUNK_OPTIONS, "count_tokens"), ("biu-chunks",)),
    **dict.fromkeys(
        ("no_links", "no_images"), ("markdown", "biu-markdown", "biu-chunks", *DOCUMENT_FORMATS)
    ),
}
_TOO_LOW = {"max_chars": 0, "max_tokens": 0, "min_chars": -1, "pages": 0}
# Each option, and those that it does not go with.
_CONFLICTS = {"main": {"whole"}, "crawl": {"url", "pages"}, "diff": {"crawl", "pages", "history"}}


def destinations(opts: Namespace) -> list[Destination]:
    """Where to write, and in which formats. Without a file, that is standard output."""
    wanted = [_destination(output, opts.format) for output in opts.outputs]
    if not wanted and (opts.format or not opts.inspect):
        wanted = [Destination(STANDARD_OUTPUT, opts.format or ("jsonl" if opts.diff else "units"))]
    if opts.diff:  # whose JSON Lines are changes
        wanted = [Destination(path, "biu-changes" if f == "jsonl" else f) for path, f in wanted]
    return [*wanted, Destination(opts.inspect, "inspector")] if opts.inspect else wanted


def job_for(opts: Namespace, config: Config, wanted: list[Destination]) -> Job:
    """What to make of every page, once the options are known to fit each other and the formats."""
    formats = {to.format for to in wanted}
    _check_options(given(opts) | ({"history": config.history} if config.history else {}), formats)
    if not formats.issubset(STANDARD_FEEDS):  # they need the units, whatever a project's items get
        config = replace(config, has_units=True)
    if opts.diff:
        config, formats = replace(config, deduplicate=False), {"diff"}
    return Job(
        config,
        frozenset(formats.difference(CHANGE_FORMATS).union(["next_url"] if opts.pages else [])),
        main_only=bool(config.main_content) and (opts.main or opts.whole or opts.crawl),
        markdown_options={"links": not opts.no_links, "images": not opts.no_images},
        chunk_options=given(opts, *_CHUNK_OPTIONS),
        count_tokens=opts.count_tokens,
    )


def given(opts: Namespace, *names: str) -> dict[str, Any]:
    """The values of the options that the user gave, among these names or else among all."""
    values = {name: getattr(opts, name) for name in names or vars(opts)}
    return {name: value for name, value in values.items() if not (value is None or value is False)}


def served_folder(arguments: list[str], url: str | None) -> Path | None:
    """The folder that `--url` is about, unless it is about the page on standard input."""
    if url is not None and "://" not in url:
        raise ValueError(f"--url needs a whole URL, such as https://example.com/, not {url!r}")
    if url is None or STANDARD_INPUT in arguments:
        return None
    if len(arguments) > 1 or not Path(arguments[0]).is_dir():
        raise ValueError("--url is for a page on standard input, which is named -, or one folder")
    return Path(arguments[0])


def check_targets(
    targets: list[Target], wanted: list[Destination], opts: Namespace, history: str | None
) -> None:
    """Refuse inputs that cannot be read as asked, and outputs that would overwrite something."""
    files = [target for target in targets if isinstance(target, Path)]
    pipes = targets.count(STANDARD_INPUT)
    if pipes > 1:
        raise ValueError("standard input can be read only once")
    if pipes and (sys.stdin is None or sys.stdin.isatty()):
        raise ValueError("- needs a page or an archive to be piped in")
    if opts.pages and (files or pipes):
        raise ValueError("--pages fetches the next pages, so it takes URLs and no files")
    taken = {file.resolve(): "one of the pages to read" for file in files}
    taken |= {Path(history).resolve(): "the history"} if history else {}
    for to in wanted:
        if (path := Path(to.path).resolve()) in taken:
            raise ValueError(f"{to.path} is {taken[path]}")
        taken[path] = "named for two outputs"


def _check_options(options: dict[str, Any], formats: set[str]) -> None:
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if name in _FORMATS_OF_OPTION and formats.isdisjoint(_FORMATS_OF_OPTION[name]):
            raise ValueError(f"{flag} needs --format {' or '.join(_FORMATS_OF_OPTION[name])}")
        if name in _TOO_LOW and value <= _TOO_LOW[name]:
            raise ValueError(f"{flag} must be above {_TOO_LOW[name]}, not {value}")
        if others := options.keys() & _CONFLICTS.get(name, ()):
            raise ValueError(f"{flag} does not go with --{min(others)}")
        if name in CRAWL_OPTIONS and "crawl" not in options:
            raise ValueError(f"{flag} needs --crawl")
        if name in ("main", "whole") and "xhtml" in formats:
            raise ValueError(f"{flag} chooses among units, so it does not go with the XHTML")
    if "diff" in options and formats.difference(CHANGE_FORMATS):
        raise ValueError("--diff writes .html or biu-changes")
    if formats.intersection(CHANGE_FORMATS) and options.keys().isdisjoint({"diff", "history"}):
        raise ValueError("changes, as .html or biu-changes, need --history or --diff")
    if ("max_tokens" in options) != ("count_tokens" in options):
        raise ValueError("--max-tokens and --count-tokens must be given together")
    if "count_tokens" in options:
        _try_counting(options["count_tokens"])


def _destination(output: str, chosen: str | None) -> Destination:
    path, colon, format_ = output.rpartition(":")
    if colon and format_ in FORMATS:
        return Destination(path, format_)
    if output.endswith(("/", os.sep)) or Path(output).is_dir():
        return Destination(output, "folder")
    suffix = Path(output).suffix.lower().removeprefix(".")
    format_ = chosen or _BY_SUFFIX.get(suffix, suffix)
    if format_ not in FORMATS:
        hint = f"give one of {', '.join(FORMATS)}"
        hint += "" if suffix else f". A folder is written {output}/"
        raise ValueError(f"cannot tell the format of {output}: {hint}")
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
