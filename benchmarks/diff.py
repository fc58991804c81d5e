"""The CPU time of `diff` and its report on pages of two sizes, to see that it grows in step."""

import random
import time
from collections.abc import Callable

from scrapy_biu import parse
from scrapy_biu.changes.diff import page_changes
from scrapy_biu.changes.report import report

SIZES = (5_000, 50_000)


def prose(count: int, seed: int) -> list[str]:
    chance = random.Random(seed)
    return [" ".join(f"w{chance.randrange(3000)}" for _ in range(12)) for _ in range(count)]


def lines(texts: list[str]) -> str:
    return "<p>" + "<p>".join(texts)


def rows(count: int, shift: int) -> str:
    return "<table>" + "".join(f"<tr><td>Tea {n}<td>{(n + shift) % 9}" for n in range(count // 2))


PAIRS: dict[str, Callable[[int], tuple[str, str]]] = {
    "unchanged": lambda n: (lines(prose(n, 1)), lines(prose(n, 1))),
    "all differ": lambda n: (lines(prose(n, 1)), lines(prose(n, 2))),
    "all edited": lambda n: (lines(prose(n, 1)), lines([f"{text} x" for text in prose(n, 1)])),
    "all alike": lambda n: (lines(["Sold out"] * n), lines(["Sold out"] * (n + 1))),
    "all alike, edited": lambda n: (lines(["Sold out"] * n), lines(["Sold out now"] * n)),
    "reversed": lambda n: (lines(prose(n, 1)), lines(prose(n, 1)[::-1])),
    "broken anew": lambda n: (lines(["a a"] * n), lines(["a a a a"] * (n // 2))),
    "never in step": lambda n: (lines(["a a"] * n), lines(["a a a", *["a a a a"] * n, "b"])),
    "all prices edited": lambda n: (rows(n, 0), rows(n, 1)),
    "one long line": lambda n: (" ".join(prose(n, 1)), " ".join(prose(n, 1)[1:])),
}


def main() -> None:
    print(f"{'µs a line, of':20}", *(f"{size:8,}" for size in SIZES), "  changes")
    for name, make in PAIRS.items():
        costs = []
        for size in SIZES:
            old, new = (parse(html).units for html in make(size))
            start = time.process_time()
            page = page_changes("", old, new, ())
            "".join(report([page]))
            costs.append((time.process_time() - start) / size * 1e6)
        print(f"{name:20}", *(f"{cost:8.0f}" for cost in costs), f"{len(page.lines):9,}")


if __name__ == "__main__":
    main()
