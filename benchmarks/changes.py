"""How well `diff` tells what changed, on pairs of snapshots whose changed words are known.

The file is JSON Lines, compressed with xz: each pair's `site`, the pages `old` and `new`, and the
words that were `added` and `removed`.
"""

import argparse
import json
import lzma
from collections import Counter
from hashlib import sha1
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from scrapy_biu import diff, parse
from training.corpora import letter_words


class Outcome(NamedTuple):
    is_unread: bool  # of the third of the sites that was not looked at
    is_changed: bool
    is_reported: bool
    f1: float


def net_change(added: list[str], removed: list[str]) -> Counter[str]:
    """The words that came and went, each with its sign."""
    more, fewer = Counter(added), Counter(removed)
    signed = [("+", more - fewer), ("-", fewer - more)]
    return Counter({sign + word: n for sign, words in signed for word, n in words.items()})


def outcome(pair: dict[str, Any]) -> Outcome:
    pages = (
        parse(pair[side], "https://example.com/", main_content="whole") for side in ("old", "new")
    )
    changes = diff(*(page.units for page in pages))
    texts = (" ".join(c[side]["text"] for c in changes if c[side]) for side in ("new", "old"))
    found = net_change(*map(letter_words, texts))
    expected = net_change(pair["added"].split(), pair["removed"].split())
    f1 = 2 * (found & expected).total() / max(found.total() + expected.total(), 1)
    is_unread = int(sha1(pair["site"].encode()).hexdigest(), 16) % 3 == 0
    return Outcome(is_unread, bool(expected), bool(changes), f1)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("file", type=Path)
    with lzma.open(options.parse_args().file) as lines:
        outcomes = [outcome(json.loads(line)) for line in lines]
    for name, group in (("all", outcomes), ("unread", [one for one in outcomes if one.is_unread])):
        same = [one.is_reported for one in group if not one.is_changed]
        changed = [one for one in group if one.is_changed]
        print(
            f"{name}: false alarms {fmean(same):.3f} of {len(same)},",
            f"found {fmean(one.is_reported for one in changed):.3f} of {len(changed)},",
            f"F1 of changed words {fmean(one.f1 for one in changed):.3f}",
        )


if __name__ == "__main__":
    main()
