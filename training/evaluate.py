"""Cross-validate the main-content label by site, and score trafilatura on the same pages."""

import argparse
import zlib
from collections import defaultdict
from itertools import compress
from pathlib import Path

import numpy as np
import trafilatura

from scrapy_biu.analysis.label.choice import choose
from training.corpora import Sample, samples, word_scores
from training.examples import read_example
from training.fitting import fit_network

_FOLDS = 5


def held_out_texts(pages: list[Sample], seed: int) -> dict[Sample, str]:
    """Each page's main text, from a network that has seen no page of its site."""
    examples = [example for example in map(read_example, pages) if example]
    texts = dict.fromkeys(pages, "")
    for fold in range(_FOLDS):
        network = fit_network([e for e in examples if _fold(e.sample) != fold], seed)
        for example in examples:
            if _fold(example.sample) == fold:
                labels = choose(example.layout, network.log_odds(example.layout))
                lines = compress(example.layout.lines, labels)
                texts[example.sample] = "\n".join(line.text for line in lines)
    return texts


def _fold(sample: Sample) -> int:
    return zlib.crc32(sample.site.encode()) % _FOLDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds wcxb/ and magic-html/")
    parser.add_argument("--seed", type=int, default=0, help="for the training, not the folds")
    args = parser.parse_args()
    scores = defaultdict(list)
    for sample, text in held_out_texts(samples(args.folder), args.seed).items():
        theirs = trafilatura.extract(sample.html) or ""
        row = word_scores(text, sample.reference) + word_scores(theirs, sample.reference)
        scores[sample.corpus].append(row)
        scores[f"{sample.corpus}, {sample.page_type}"].append(row)
    print(f"{'':34}{'scrapy-biu':>21}{'trafilatura ' + trafilatura.__version__:>21}")
    print(f"{'':28}{'pages':>6}" + f"{'P':>7}{'R':>7}{'F1':>7}" * 2)
    for group, rows in sorted(scores.items()):
        print(f"{group:28}{len(rows):6}" + "".join(f"{mean:7.3f}" for mean in np.mean(rows, 0)))


if __name__ == "__main__":
    main()
