"""Retrain the main-content label and write the package's weights."""

import argparse
from pathlib import Path

from scrapy_biu.analysis.label.network import WEIGHTS
from training.corpora import add_arguments, samples
from training.examples import read_examples
from training.fitting import fit_model, save_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    pages = samples(args.folder, args.more_pages)
    save_model(fit_model([each for page in pages for each in read_examples(page)]), args.output)
    print(f"Wrote {args.output}: {args.output.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
