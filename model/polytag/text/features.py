"""The row that a token takes in each of the encoder's lookup tables."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from zlib import crc32

import msgspec

from polytag.text.normalise import normalise

UNKNOWN_WORD = 0

_TREEBANK_ESCAPES = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "''": '"',
}  # fmt: skip
_SHAPES = str.maketrans(ascii_uppercase + ascii_lowercase + digits, "X" * 26 + "x" * 26 + "d" * 10)
_REPEATS = re.compile(r"(.)(?=\1{4})")
_ZEROS = str.maketrans(digits, "0" * 10)


class Space(IntEnum):
    """What precedes a token. A line break counts as a space, so wrapping changes no state."""

    NONE = 0
    SOME = 1
    UNKNOWN = 2  # the caller gave the tokens


class FeatureSettings(msgspec.Struct, frozen=True):
    prefixes: tuple[int, ...] = (3,)
    suffixes: tuple[int, ...] = (2, 3, 5)
    n_buckets: int = 8191  # rows in each hashed table


def plain_form(word: str) -> str:
    """The spelling that the network is shown."""
    word = normalise(word)
    return _TREEBANK_ESCAPES.get(word, word)


class Featurizer:
    """Gives a token's columns: word, shape, each prefix, each suffix, and the space before."""

    def __init__(self, words: Sequence[str], settings: FeatureSettings) -> None:
        self.words = words
        self.settings = settings
        self.word_rows = dict(zip(words, range(1, len(words) + 1), strict=True))
        self._affixes = [slice(n) for n in settings.prefixes]
        self._affixes += [slice(-n, None) for n in settings.suffixes]
        hashed = [settings.n_buckets] * (1 + len(self._affixes))
        self.table_sizes = [len(words) + 1, *hashed, len(Space)]

    def word_columns(self, word: str) -> list[int]:
        """All columns but the last, which is a `Space`."""
        form = plain_form(word if len(word) <= 200 else word[:100] + word[-100:])
        lower = form.lower()
        masked = lower if lower.isalpha() else lower.translate(_ZEROS)
        row = self.word_rows.get(lower) or self.word_rows.get(lower.rpartition("-")[2])
        n_buckets = self.settings.n_buckets
        return [
            row or UNKNOWN_WORD,
            crc32(_shape(form).encode()) % n_buckets,
            *[crc32(masked[affix].encode()) % n_buckets for affix in self._affixes],
        ]


def _shape(form: str) -> str:
    if not form.isascii():
        form = "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in form)
    return _shortened(form.translate(_SHAPES))


@lru_cache(1000)
def _shortened(shape: str) -> str:
    shape = _REPEATS.sub("", shape)
    return shape if len(shape) <= 12 else shape[:6] + shape[-6:]
