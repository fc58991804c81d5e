"""Fit the network that picks the records of a page, and write its weights into the package."""

import argparse
import json
from pathlib import Path

from scrapy_biu.analysis.records import WEIGHTS
from training.series.examples import made_up_examples, real_examples
from training.series.fitting import fit
from training.series.made_up import made_up_pages
from training.series.references import LISTS, is_held_out, references

MADE_UP_PAGES = 2500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the corpora and listings.jsonl")
    parser.add_argument("--hold-out", action="store_true", help="leave out a third of the sites")
    options = parser.parse_args()
    examples = [each for html in made_up_pages(MADE_UP_PAGES) for each in made_up_examples(html)]
    for number, reference in enumerate(references(options.folder)):
        if not (options.hold_out and is_held_out(reference.sample.url)):
            # There are four times as many articles as lists.
            with_disguise = reference.sample.page_type in LISTS or number % 4 == 0
            examples += real_examples(reference, with_disguise)
    WEIGHTS.write_text(json.dumps(fit(examples)).replace("], ", "],\n") + "\n")
    print(f"Wrote {WEIGHTS}, from {len(examples)} pages")


if __name__ == "__main__":
    main()
