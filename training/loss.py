"""How much each line counts in training."""

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from training.examples import Example

_MAX_LINE_WEIGHT = 0.3
# What a lost line costs whatever its length, where references are exact and where they are not.
_LOST_LINE, _LOST_LINE_BY_TASTE = 0.15, 0.04
_CORPUS_WEIGHTS = {"legal": 3, "chinese": 2, "magic-html Chinese": 2, "magic-html other": 2}
_VARIATION_WEIGHT = 0.6
_DOCUMENT_WEIGHT, _PAGE_TYPE_WEIGHT = 0.5, 0.2


def line_weights(example: Example, guess: Array | None = None) -> Array:
    """A row for each line: the weight of its being main, in the document, and of its page's type.

    A line weighs as it does in the page's word F1, and a wanted one has a weight on top of that,
    since F1 does not mind a lost address or signature. `guess` is the chance that each is main.
    """
    is_known, words = ~np.isnan(example.targets), example.words + 0.5
    is_exact = example.sample.is_exact
    if guess is None:
        # On a page with little main text, a share of the rest is sure to be taken for it.
        found = max(example.reference_words, words @ (1 - example.main) / 4)
    else:
        found = words @ (guess * is_known[:, 0])
    main = 2 * words / (example.reference_words + found + 50)
    # Many references stop short of the text's end, so the worst pages count for less.
    page_f1 = 0.9 if guess is None or is_exact else main @ (guess * example.main)
    main = np.minimum(main, _MAX_LINE_WEIGHT) * (page_f1 + 0.1)
    is_wanted = (example.main > 0.5) & (example.layout.linked < 0.8)
    main += _for_each_line(is_wanted) * (_LOST_LINE if is_exact else _LOST_LINE_BY_TASTE)

    inside, outside = example.targets[:, 1] == 1, example.targets[:, 1] == 0
    document = np.minimum(words / (words @ inside + 25), _MAX_LINE_WEIGHT)
    document += _for_each_line(inside) * _LOST_LINE
    document[outside] /= max(1, document @ outside / 2)

    columns = (
        main * is_known[:, 0],
        document * is_known[:, 1] * _DOCUMENT_WEIGHT,
        main * example.main * _PAGE_TYPE_WEIGHT,
    )
    of_page = _CORPUS_WEIGHTS.get(example.sample.corpus, 1)
    return np.stack(columns, axis=1) * of_page * (_VARIATION_WEIGHT if example.is_varied else 1)


def _for_each_line(lines: Array) -> Array:
    """An equal weight for some lines. A long page has more of them, and weighs a little more."""
    result: Array = lines / np.sqrt(lines.sum() + 5)
    return result
