"""From the command's options to what it makes and where that goes. A mistake is a `ValueError`."""

import argparse
import sys
from numbers import Real
from pathlib import Path
from typing import Any

from scrapy.utils.misc import load_object

from scrapy_biu.cli.contents import Job
from scrapy_biu.cli.formats import FORMATS
from scrapy_biu.cli.inputs import STANDARD_INPUT, Target
from scrapy_biu.cli.outputs import STANDARD_OUTPUT, Destination
from scrapy_biu.crawl.logs import cause
from scrapy_biu.crawl.settings import Config
from scrapy_biu.formats.chunking.packing import DEFAULT_MAX_CHARS

_BY_SUFFIX = {"csv": "biu-csv", "md": "biu-markdown", "txt": "biu-text", "jl": "jsonl"}
# The options that only some formats take.
_FORMATS_OF_OPTION = {
    **dict.fromkeys(("max_chars", "max_tokens", "count_tokens", "markdown"), ("biu-chunks",)),
    **dict.fromkeys(("no_links", "no_images"), ("markdown", "biu-markdown", "biu-chunks")),
}


def destinations(opts: argparse.Namespace) -> list[Destination]:
    """Where to write, and in which formats. Without a file, that is standard output."""
    wanted = [_destination(output, opts.format) for output in opts.outputs]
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
    for option in ("max_chars", "max_tokens"):
        if (limit := getattr(opts, option)) is not None and limit < 1:
            raise ValueError(f"{_flag(option)} must be above 0, not {limit}")
    if (opts.max_tokens is None) != (opts.count_tokens is None):
        raise ValueError("--max-tokens and --count-tokens must be given together")
    if opts.count_tokens is not None:
        _try_counting(opts.count_tokens)
    if opts.main and "xhtml" in formats:
        raise ValueError("--main chooses among units, so it does not go with the XHTML")
    return Job(
        config,
        formats,
        main_only=opts.main,
        links=not opts.no_links,
        images=not opts.no_images,
        max_chars=opts.max_chars or DEFAULT_MAX_CHARS,
        max_tokens=opts.max_tokens,
        count_tokens=opts.count_tokens,
        markdown_chunks=bool(opts.markdown),
    )


def check_standard_input(targets: list[Target], url: str | None) -> None:
    uses = targets.count(STANDARD_INPUT)
    if uses > 1:
        raise ValueError("standard input can be read only once")
    if uses and (sys.stdin is None or sys.stdin.isatty()):
        raise ValueError("- needs a page or an archive to be piped in")
    if url is not None and not uses:
        raise ValueError("--url is for a page on standard input, which is named -")
    if url is not None and "://" not in url:
        raise ValueError(f"--url needs a whole URL, such as https://example.com/, not {url!r}")


def refuse_to_overwrite(targets: list[Target], wanted: list[Destination]) -> None:
    taken = {
        path.resolve(): "one of the pages to read" for path in targets if isinstance(path, Path)
    }
    for to in wanted:
        if (path := Path(to.path).resolve()) in taken:
            raise ValueError(f"{to.path} is {taken[path]}")
        taken[path] = "named for two outputs"


def _destination(output: str, chosen: str | None) -> Destination:
    path, colon, format_ = output.rpartition(":")
    if colon and format_ in FORMATS:
        return Destination(path, format_)
    suffix = Path(output).suffix.lower().removeprefix(".")
    format_ = chosen or _BY_SUFFIX.get(suffix, suffix)
    if format_ not in FORMATS:
        raise ValueError(f"cannot tell the format of {output}: give one of {', '.join(FORMATS)}")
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
