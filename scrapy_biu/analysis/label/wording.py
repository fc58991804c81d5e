"""Looks up the wording of many short texts at once, in any script.

A text is cut into overlapping runs of characters, and each run is hashed to a slot of a table.
Runs need no spaces between words, so Chinese works as English does.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.characters import code_points

# Words that give away a line which is about the site and not its subject. They back up the
# learnt vocabulary in languages of which the training data has little.
TELLTALES = {
    "legal": """cookie privacy policy rights reserved copyright terms consent affiliate commission
        disclaimer datenschutz confidentialité privacidad 版权 声明 隐私 转载 免责 侵权""",
    "appeal": """subscribe newsletter sign login register follow share click email contact more
        related advertisement abonn suscr anmeld 登录 注册 关注 分享 扫码 下载 点击 相关 推荐
        编辑 来源 广告 打印 关闭""",
    "forum": """reply replies posts posted joined quote thread topic member answered forum antwort
        beiträge répon respuesta ответ 回复 发表 帖子 楼主 主题 积分 论坛 引用""",
}
_MAX_READ = 100  # Only this many characters of each text are read.
_RUN, _WIDE_RUN = 5, 2  # The length of a run in alphabets, and in Chinese, Japanese and Korean.
_FIRST_WIDE = 0x2E80
_HASH_BITS = 16
SLOTS = 1 << _HASH_BITS


class Vocabulary(NamedTuple):
    """A learnt score for each slot: positive if its runs go with main content, else negative."""

    text: Array  # for the runs in a line's text
    names: Array  # for those in an element's class names and id


class Wording:
    """The hashed runs of a list of texts.

    Attributes:
        slots: The slot of each run, text after text.
        runs: How many runs each text has. Even an empty text has one.
    """

    def __init__(self, texts: list[str]) -> None:
        texts = [text[:_MAX_READ] for text in texts]
        self.runs = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
        self.slots = _slots(" ".join(texts) + " ")
        self._starts = np.cumsum(self.runs) - self.runs
        self._text_of_run = np.arange(len(texts)).repeat(self.runs)

    def total(self, table: Array) -> Array:
        """For each text, the sum of the table's values for its runs."""
        result: Array = np.add.reduceat(table.take(self.slots), self._starts)
        return result

    def mean(self, table: Array) -> Array:
        """For each text, the mean of the table's values for its runs."""
        result: Array = self.total(table) / self.runs
        return result

    def shared_with(self, other: str) -> Array:
        """For each text, the share of its runs that the other text has too."""
        table = np.zeros(SLOTS, bool)
        table[_slots(other + " ")] = True
        return self._share_where(table.take(self.slots))

    def telltales(self) -> list[Array]:
        """For each list of `TELLTALES` and each text, the share of its runs in the list."""
        found = _telltale_table().take(self.slots)
        return [self._share_where(found == number) for number in range(1, len(TELLTALES) + 1)]

    def _share_where(self, of_runs: Array) -> Array:
        result: Array = (
            np.bincount(self._text_of_run[of_runs], minlength=len(self.runs)) / self.runs
        )
        return result


@cache
def _telltale_table() -> Array:
    """For each slot, the number of the list that uses it, from 1."""
    table = np.zeros(SLOTS, np.uint8)
    for number, words in enumerate(TELLTALES.values(), 1):
        for word in words.split():
            run = _WIDE_RUN if ord(word[0]) >= _FIRST_WIDE else _RUN
            table[_slots(word.ljust(run))[: max(len(word) - run + 1, 1)]] = number
    return table


def _slots(text: str) -> Array:
    """The slot of the run that starts at each character, by a multiplicative hash."""
    codes = code_points(text + " " * (_RUN - 1)) | 32  # This bit makes Latin letters lower case.
    factor = np.uint32(2654435761)
    hashes = [codes[: len(text)] * factor]
    for offset in range(1, _RUN):
        hashes.append((hashes[-1] + codes[offset : offset + len(text)]) * factor)
    chosen = np.where(codes[: len(text)] >= _FIRST_WIDE, hashes[_WIDE_RUN - 1], hashes[-1])
    return (chosen >> (32 - _HASH_BITS)).astype(np.intp)
