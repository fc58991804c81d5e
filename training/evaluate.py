"""Cross-validate the main-content label by site, and score trafilatura on the same pages."""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

import numpy as np
import trafilatura

from scrapy_biu.analysis.label.choice import choose
from scrapy_biu.analysis.label.network import Chances
from training.corpora import add_arguments, samples
from training.examples import Example, read_examples
from training.fitting import fit_model
from training.scores import needed_lines, scores

FOLDS = 5


def fold(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def held_out_chances(examples: list[Example], seed: int) -> Iterator[tuple[Example, Chances]]:
    """Each real page, with what a model that has seen no page of its site makes of it."""
    for number in range(FOLDS):
        model = fit_model([each for each in examples if fold(each.sample.site) != number], seed)
        for each in examples:
            if fold(each.sample.site) == number and not each.is_varied:
                yield each, model.chances_from(each.layout, each.inputs(model.vocabulary))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--seed", type=int, default=0, help="for the training, not the folds")
    args = parser.parse_args()
    pages = samples(args.folder, args.more_pages)
    examples = [each for page in pages for each in read_examples(page)]
    held_out = {each.sample: (each, found) for each, found in held_out_chances(examples, args.seed)}
    rows = defaultdict(list)
    for page in pages:
        texts = {"True": "", "whole": "", "trafilatura": trafilatura.extract(page.html) or ""}
        needed = []
        if page in held_out:  # A page without lines is not, and counts all the same.
            example, chances = held_out[page]
            needed = needed_lines(example)
            for name, whole in (("True", False), ("whole", True)):
                labels = choose(example.layout, chances, whole)
                texts[name] = "\n".join(compress(example.layout.texts, labels))
        for name, text in texts.items():
            rows[page.corpus, name].append(row := scores(page, needed, text))
            if page.corpus == "WCXB":
                rows[f"WCXB, {page.page_type}", name].append(row)
    print(f"{'':36}{'pages':>6}", *(f"{c:>10}" for c in ("precision", "recall", "F1", "whole")))
    for (group, name), found in sorted(rows.items()):
        print(f"{group:24}{name:12}{len(found):6}", *(f"{x:10.3f}" for x in np.mean(found, 0)))
    print(f"trafilatura is version {trafilatura.__version__}.")


if __name__ == "__main__":
    main()
