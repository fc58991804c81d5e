"""Retrain the main-content label and write the package's weights."""

import argparse
from pathlib import Path

from scrapy_biu.analysis.label.network import WEIGHTS
from training.corpora import add_arguments, samples
from training.examples import read_example, with_short_copies
from training.fitting import fit_network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    pages = samples(args.folder, args.more_pages)
    examples = [example for example in map(read_example, pages) if example]
    fit_network(with_short_copies(examples)).save(args.output)
    print(f"Wrote {args.output}: {args.output.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
