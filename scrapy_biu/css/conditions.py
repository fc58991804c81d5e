"""The `not`, `and` and `or` of `@media` and `@supports`, with a third answer: `None`, unknown."""

import re
from collections.abc import Callable, Iterable

from scrapy_biu.css.limits import MAX_CONDITION_NESTING
from scrapy_biu.css.syntax import closing_bracket

Answer = bool | None

# As in a browser, "and(" with no space is an unknown function.
_TOKEN = re.compile(r"[^\s(]*+\(|[^\s(]++")
_NESTED = re.compile(r"\(\s*+(?:\(|not[\s(]|selector\()")


def evaluate(condition: str, test: Callable[[str], Answer], depth: int = 0) -> Answer:
    """The answer to a condition. `test` answers for a term, such as `(hover)` or `print`."""
    if depth > MAX_CONDITION_NESTING:
        return None
    tokens = _tokens(condition)
    if tokens[:1] == ["not"]:
        answer = evaluate(" ".join(tokens[1:]), test, depth + 1)
        return None if answer is None else not answer
    if tokens[1:3] == ["and", "not"]:  # as in "screen and not (hover)"
        tokens[2:] = [f"({' '.join(tokens[2:])})"]
    operators = set(tokens[1::2])
    if len(tokens) % 2 == 0 or operators not in (set(), {"and"}, {"or"}):
        return False  # to a browser, a malformed condition is false
    answers = (
        evaluate(term[1:-1], test, depth + 1) if _NESTED.match(term) else test(term)
        for term in tokens[::2]
    )
    return any_of(answers) if "or" in operators else all_of(answers)


def any_of(answers: Iterable[Answer]) -> Answer:
    """`any`, where an unknown answer may be either."""
    given = set(answers)
    return True if True in given else None if None in given else False


def all_of(answers: Iterable[Answer]) -> Answer:
    """`all`, where an unknown answer may be either."""
    given = set(answers)
    return False if False in given else None if None in given else True


def _tokens(condition: str) -> list[str]:
    """Words, and brackets with all that is in them."""
    tokens, end = [], 0
    while match := _TOKEN.search(condition, end):
        end = match.end()
        if match[0].endswith("("):
            end = closing_bracket(condition, end - 1) + 1
        tokens.append(condition[match.start() : end])
    return tokens
