"""How well a text matches a page's reference."""

import re

from training.corpora import Sample, letter_words, word_scores
from training.examples import Example

_YEAR = re.compile(r"\b20\d\d\b")


def scores(sample: Sample, needed: list[str], text: str) -> tuple[float, ...]:
    """Word precision, recall and F1, and whether the text has every `needed` line."""
    found = letter_words(text)
    letters = "".join(found)
    is_whole = bool(letters) and all(line in letters for line in needed)
    if sample.allowed is None:
        return *word_scores(text, sample.reference), is_whole
    reference, allowed = (" ".join(letter_words(t)) for t in (sample.reference, sample.allowed))
    precision = word_scores(" ".join(found), allowed)[0]
    return precision, *word_scores(" ".join(found), reference)[1:], is_whole


def needed_lines(example: Example) -> list[str]:
    """The letters of each line of the reference but its headline, its date and its bare links."""
    layout, reference = example.layout, example.sample.reference
    own_lines = {" ".join(letter_words(line)) for line in reference.splitlines()}
    text, title = (f" {' '.join(letter_words(each))} " for each in (reference, example.title))
    found: list[str] = []
    for number, words in enumerate(map(letter_words, example.layout.texts)):
        line = " ".join(words)
        is_first_heading = layout.kind["heading"][number] and not found
        is_headline = f" {line} " in title or layout.is_h1[number] or is_first_heading
        is_date = len(found) < 3 and len(words) <= 10 and _YEAR.search(line)
        is_own = line in own_lines or (len(words) >= 5 and f" {line} " in text)
        if line and is_own and not is_headline and not is_date and layout.linked[number] < 0.8:
            found.append("".join(words))
    return found
