"""Retrain the main-content label and write the package's weights."""

import argparse
from pathlib import Path

import numpy as np

from scrapy_biu.analysis.label.network import WEIGHTS
from training.corpora import samples
from training.examples import read_example
from training.fitting import fit_network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds wcxb/ and magic-html/")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    examples = [example for example in map(read_example, samples(args.folder)) if example]
    with args.output.open("wb") as file:
        np.savez_compressed(file, **vars(fit_network(examples)))
    print(f"Wrote {args.output}: {args.output.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
