"""Tokens with everything about them that does not depend on their neighbours."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import chain, starmap
from struct import Struct

import numpy as np

from polytag.features import Featurizer, Space
from polytag.memo import LONGEST_KEY, Memo
from polytag.spelling import mend_surrogates
from polytag.tokenizer import runs, split_run

# A token: its text with the gap before it, its text alone, the `Break` before it, and
# packed numbers, whose columns are those below and then the encoder's features.
Lexeme = tuple[str, str, int, bytes]
LENGTH, WORD_LENGTH, UTF16_LENGTH, UTF16_WORD_LENGTH, BREAK, FIRST_FEATURE = range(6)

_LINE_END = re.compile(r"\r{0,2}\n|[\r\v\x85\u2028]")
_PAGE_END = re.compile(r"[\f\u2029]")


class Break(IntEnum):
    """What separates a token from the one before."""

    NONE = 0
    LINE = 1
    PARAGRAPH = 2  # a blank line, or the start of a sentence that the caller gave


class Lexer:
    def __init__(self, featurizer: Featurizer) -> None:
        self._n_columns = FIRST_FEATURE + len(featurizer.table_sizes)
        self._pack = Struct(f"{self._n_columns}i").pack
        self._columns = Memo(featurizer.word_columns)
        self._runs: Memo[Iterable[Lexeme]] = Memo(self._read_run)
        self._gaps = Memo(_read_gap, capacity=1000)
        self._given = Memo(lambda word: self._give(" ", word, Break.NONE))

    def read_text(self, blocks: Iterable[str]) -> Iterator[Lexeme]:
        """Tokenize text lazily. Each block but the first must begin with a whole gap."""
        return chain.from_iterable(
            map(self._runs.__getitem__, chain.from_iterable(map(runs, blocks)))
        )

    def read_tokens(self, sentences: Sequence[Sequence[str]]) -> Iterator[Lexeme]:
        """Take a caller's tokens as they are, as if joined by single spaces."""
        for number, words in enumerate(sentences):
            yield self._give(" " if number else "", words[0], Break.PARAGRAPH)
            yield from map(self._given.__getitem__, words[1:])

    def unpack(self, packed: Iterable[bytes]) -> np.ndarray:
        return np.frombuffer(b"".join(packed), np.int32).reshape(-1, self._n_columns)

    def _read_run(self, run: str) -> Iterable[Lexeme]:
        lexemes = starmap(self._lexeme, split_run(run))
        return tuple(lexemes) if len(run) <= LONGEST_KEY else lexemes

    def _give(self, gap: str, word: str, before: Break) -> Lexeme:
        return self._build(gap, mend_surrogates(word), before, Space.UNKNOWN)

    def _lexeme(self, gap: str, word: str) -> Lexeme:
        return self._build(gap, word, *self._gaps[gap])

    def _build(self, gap: str, word: str, before: int, space: int) -> Lexeme:
        piece = gap + word
        lengths = len(piece), len(word)
        units = lengths if piece.isascii() else (utf16_length(piece), utf16_length(word))
        return (
            piece,
            word,
            before,
            self._pack(*lengths, *units, before, *self._columns[word], space),
        )


def _read_gap(gap: str) -> tuple[int, int]:
    """Its `Break` and its `Space`."""
    n_line_ends = len(_LINE_END.findall(gap)) + 2 * len(_PAGE_END.findall(gap))
    return min(n_line_ends, Break.PARAGRAPH), Space.SOME if gap else Space.NONE


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
