"""Defuddle's main content and CPU time beside trafilatura's, on a sample of the label's data."""

import argparse
import json
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import trafilatura

from scrapy_biu import Rules, parse
from training.corpora import samples, word_scores

SCRIPT = Path(__file__).with_suffix(".mjs")


def defuddle(pages: list[str], node_folder: Path) -> list[tuple[str, float]]:
    command = ["node", "--input-type=module", "--eval", SCRIPT.read_text()]
    output = subprocess.check_output(command, input=json.dumps(pages).encode(), cwd=node_folder)
    return [(as_text(html), seconds) for html, seconds in json.loads(output)]


def as_text(html: str) -> str:
    return "\n".join(unit["text"] for unit in parse(html, rules=Rules(literal=True)).units)


def timed_trafilatura(html: str) -> tuple[str, float]:
    start = time.process_time()
    return trafilatura.extract(html) or "", time.process_time() - start


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path, help="with WCXB and magic-html")
    options.add_argument("node_folder", type=Path, help="with defuddle and linkedom installed")
    options.add_argument("--sample", type=int, default=150, help="about how many pages of a set")
    arguments = options.parse_args()
    sets = defaultdict(list)
    for sample in samples(arguments.folder):
        sets[sample.corpus].append(sample)
    for name, whole_set in sets.items():
        chosen = whole_set[:: max(len(whole_set) // arguments.sample, 1)]
        pages = [sample.html for sample in chosen]
        tools = {
            "Defuddle": defuddle(pages, arguments.node_folder),
            "trafilatura": list(map(timed_trafilatura, pages)),
        }
        for tool, results in tools.items():
            texts, seconds = zip(*results, strict=True)
            f1 = mean(word_scores(t, s.reference)[2] for t, s in zip(texts, chosen, strict=True))
            print(f"{name}, {len(pages)} pages, {tool}: F1 {f1:.3f}, {mean(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
