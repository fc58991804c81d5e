"""Finds words in all lines at once, by hashed runs of characters, so without needing spaces."""

from functools import cache

import numpy as np

from scrapy_biu.analysis.label.arrays import Array
from scrapy_biu.analysis.label.characters import code_points

# Words that give away a line which is about the site and not its subject.
TELLTALES = {
    "legal": """cookie privacy policy rights reserved copyright terms consent affiliate commission
        disclaimer datenschutz confidentialité privacidad 版权 声明 隐私 转载 免责 侵权""",
    "appeal": """subscribe newsletter sign login register follow share click email contact more
        related advertisement abonn suscr anmeld 登录 注册 关注 分享 扫码 下载 点击 相关 推荐
        编辑 来源 广告""",
    "forum": """reply replies posts posted joined quote thread topic member answered forum antwort
        beiträge répon respuesta ответ 回复 发表 帖子 楼主 主题 积分 论坛 引用""",
}
_READ = 120  # characters of each line
_RUN, _WIDE_RUN = 5, 2  # characters to a hash
_FIRST_WIDE = 0x2E80
_HASH_BITS = 16


class Wording:
    def __init__(self, texts: list[str]) -> None:
        texts = [text[:_READ] for text in texts]
        self._length = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
        self._start = np.cumsum(self._length) - self._length
        self._hashes = _hashes(" ".join(texts) + " ")

    def shared_with(self, text: str) -> Array:
        """How much of each line is also in the text."""
        table = np.zeros(1 << _HASH_BITS, bool)
        table[_hashes(text + " ")] = True
        return self._share_in(table)

    def telltales(self, name: str) -> Array:
        return self._share_in(_telltale_table(name))

    def _share_in(self, table: Array) -> Array:
        found: Array = np.add.reduceat(table.take(self._hashes), self._start, dtype=np.int32)
        return found / self._length


@cache
def _telltale_table(name: str) -> Array:
    table = np.zeros(1 << _HASH_BITS, bool)
    for word in TELLTALES[name].split():
        run = _WIDE_RUN if ord(word[0]) >= _FIRST_WIDE else _RUN
        table[_hashes(word.ljust(run))[: max(len(word) - run + 1, 1)]] = True
    return table


def _hashes(text: str) -> Array:
    """Of the run that starts at each character."""
    codes = code_points(text + " " * (_RUN - 1)) | 32  # folds Latin case
    runs = [np.zeros(len(text), np.uint32)]
    for offset in range(_RUN):
        runs.append((runs[-1] + codes[offset : offset + len(text)]) * np.uint32(2654435761))
    hashes = np.where(codes[: len(text)] >= _FIRST_WIDE, runs[_WIDE_RUN], runs[_RUN])
    return (hashes >> (32 - _HASH_BITS)).astype(np.intp)
