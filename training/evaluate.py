"""Cross-validate the main-content label by site, and score trafilatura on the same pages."""

import argparse
import zlib
from collections import defaultdict
from itertools import compress

import numpy as np
import trafilatura

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.choice import choose
from training.corpora import Sample, add_arguments, samples, word_scores
from training.examples import Example, read_example, with_short_copies
from training.fitting import fit_network

_FOLDS = 5


def held_out_texts(examples: list[Example], seed: int) -> dict[Sample, str]:
    """Each page's main text, from a network that has seen no page of its site."""
    training = with_short_copies(examples)
    texts = {}
    for fold in range(_FOLDS):
        network = fit_network([e for e in training if _fold(e.sample) != fold], seed)
        for example in examples:
            if _fold(example.sample) == fold:
                labels = choose(example.layout, network.log_odds(example.layout))
                texts[example.sample] = _text(example, labels)
    return texts


def _text(example: Example, labels: Array) -> str:
    return "\n".join(line.text for line in compress(example.layout.lines, labels))


def _fold(sample: Sample) -> int:
    return zlib.crc32(sample.site.encode()) % _FOLDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--seed", type=int, default=0, help="for the training, not the folds")
    args = parser.parse_args()
    pages = samples(args.folder, args.more_pages)
    examples = [example for example in map(read_example, pages) if example]
    ours = held_out_texts(examples, args.seed)
    # The lines that the reference took show how well any choice of lines could score.
    best = {example.sample: _text(example, example.target > 0.5) for example in examples}
    scores = defaultdict(list)
    for page in pages:
        theirs = trafilatura.extract(page.html) or ""
        row = (
            *word_scores(ours.get(page, ""), page.reference),
            word_scores(theirs, page.reference)[2],
            word_scores(best.get(page, ""), page.reference)[2],
        )
        scores[page.corpus].append(row)
        scores[f"{page.corpus}, {page.page_type}"].append(row)
        if page.corpus == "WCXB" and page.reference.strip():
            scores["WCXB with a reference"].append(row)
    columns = ("precision", "recall", "F1", "trafilatura", "best F1")
    print(f"{'':28}{'pages':>6}" + "".join(f"{column:>12}" for column in columns))
    for group, rows in sorted(scores.items()):
        print(f"{group:28}{len(rows):6}" + "".join(f"{mean:12.3f}" for mean in np.mean(rows, 0)))
    print(f"The column for trafilatura is the F1 of version {trafilatura.__version__}.")


if __name__ == "__main__":
    main()
