"""Cross-validate the main-content label by site, and score trafilatura on the same pages."""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

import numpy as np
import trafilatura

from scrapy_biu import parse
from scrapy_biu.analysis.label.choice import choose
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import Chances, Model
from training.corpora import add_arguments, records, samples
from training.examples import Example, read_examples
from training.fitting import fit_model
from training.scores import needed_lines, scores

FOLDS = 5


def fold(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def is_untuned(site: str) -> bool:
    """Whether a site is in the third on which no feature, setting or rule was chosen."""
    return zlib.crc32(b"third" + site.encode()) % 3 == 0


def held_out_chances(
    examples: list[Example], models: list[Model]
) -> Iterator[tuple[Example, Chances]]:
    """Each real page, with what a model that has seen no page of its site makes of it."""
    for each in examples:
        if not each.is_varied:
            model = models[fold(each.sample.site)]
            yield each, model.chances_from(each.layout, each.inputs(model.vocabulary))


def is_steady(pair: dict, model: Model) -> bool:
    """Whether "whole" gives each line that two snapshots have once the same label in both."""
    labels = []
    for html in (pair["old"], pair["new"]):
        layout = Layout(parse(html)._analysis)
        found = zip(layout.texts, choose(layout, model.chances(layout), True), strict=True)
        labels.append(dict(compress(found, layout.copies == 1)))
    old, new = labels
    return all(old[text] == new[text] for text in old.keys() & new.keys())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--seed", type=int, default=0, help="for the training, not the folds")
    args = parser.parse_args()
    pages = samples(args.folder, args.more_pages)
    examples = [each for page in pages for each in read_examples(page)]
    models = [
        fit_model([each for each in examples if fold(each.sample.site) != number], args.seed)
        for number in range(FOLDS)
    ]
    held_out = {each.sample: (each, found) for each, found in held_out_chances(examples, models)}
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
            if is_untuned(page.site):
                rows[f"{page.corpus}, untuned", name].append(row)
            if page.corpus == "WCXB":
                rows[f"WCXB, {page.page_type}", name].append(row)
    print(f"{'':42}{'pages':>6}", *(f"{c:>10}" for c in ("precision", "recall", "F1", "whole")))
    for (group, name), found in sorted(rows.items()):
        print(f"{group:30}{name:12}{len(found):6}", *(f"{x:10.3f}" for x in np.mean(found, 0)))
    pairs = records(args.folder / "changes.jsonl.xz")
    unchanged = (pair for pair in pairs if not (pair["added"] or pair["removed"]))
    if steady := [is_steady(pair, models[fold(pair["site"].lower())]) for pair in unchanged]:
        print(f"No label flips in {np.mean(steady):.3f} of {len(steady)} unchanged pairs.")
    print(f"trafilatura is version {trafilatura.__version__}.")


if __name__ == "__main__":
    main()
