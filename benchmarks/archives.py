"""CPU time from a WARC archive to Markdown, beside datatrove's trafilatura step.

It needs `pip install 'datatrove[io]' trafilatura`. Each time is that of whole processes, less that
of the same run on an archive of one page. The step's is that of a pipeline with it, less that of
the same pipeline without.
"""

import resource
import subprocess
import sys
import tempfile
from io import BytesIO
from pathlib import Path
from statistics import median

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.pages import parser, read_pages

PIPELINE = """
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.extractors import Trafilatura
from datatrove.pipeline.readers import WarcReader
LocalPipelineExecutor([WarcReader(".", glob_pattern="*.gz"), {}], skip_completed=False).run()
"""
COMMAND = ["-m", "scrapy", "biu", "pages.warc.gz"]
RUNS = {
    "reader": ["-c", PIPELINE.format("")],
    "pipeline": ["-c", PIPELINE.format("Trafilatura(timeout=60)")],
    "--main, Markdown": [*COMMAND, "--main", "-Opages.md"],
    "--whole, Markdown": [*COMMAND, "--whole", "-Opages.md"],
    "--main, Parquet with metadata": [*COMMAND, "--main", "-Opages.parquet"],
}


def write_archive(folder: Path, pages: list[str]) -> None:
    folder.mkdir()
    with (folder / "pages.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for number, page in enumerate(pages):
            record = writer.create_warc_record(
                f"https://example.com/{number}",
                "response",
                BytesIO(page.encode()),
                # As Common Crawl has it. Without, datatrove guesses the type and drops some pages.
                warc_headers_dict={"WARC-Identified-Payload-Type": "text/html"},
                http_headers=StatusAndHeaders(
                    "200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1"
                ),
            )
            writer.write_record(record)


def cpu_seconds(arguments: list[str], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rounds", type=int, default=3)
    arguments = options.parse_args()
    pages = read_pages(arguments.folder, arguments.sample)
    rounds = []
    with tempfile.TemporaryDirectory() as folder:
        many, one = Path(folder, "many"), Path(folder, "one")
        write_archive(many, pages)
        write_archive(one, pages[:1])
        for _ in range(arguments.rounds):
            times = {n: cpu_seconds(run, many) - cpu_seconds(run, one) for n, run in RUNS.items()}
            times["trafilatura step"] = times.pop("pipeline") - times.pop("reader")
            rounds.append(times)
    print(f"Medians of {len(rounds)} rounds of {len(pages)} pages")
    for name in rounds[0]:
        each = median(times[name] for times in rounds) / (len(pages) - 1) * 1000
        ratios = sorted(times[name] / times["trafilatura step"] for times in rounds)
        spread = f"({ratios[0]:.2f} to {ratios[-1]:.2f})"
        print(f"{name:30} {each:6.1f} ms a page {median(ratios):6.2f} of the step {spread}")


if __name__ == "__main__":
    main()
