"""Lexemes: tokens with everything about them that does not depend on their neighbours.

Most words come again and again, so a lexeme is made once and then taken from a cache.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import partial
from itertools import chain
from struct import Struct
from typing import NamedTuple

import msgspec
import numpy as np

from polytag.text.cache import LONGEST_KEY, Cache
from polytag.text.features import Featurizer, Space
from polytag.text.kinds import WordKind, kind_of
from polytag.text.normalise import mend_surrogates
from polytag.text.tokenizer import runs, split_run

LINE_ENDS = r"\r\n\v\f\x85\u2028\u2029"
_LINE_END = re.compile(r"\r{0,2}\n|[\r\v\x85\u2028]")
_PAGE_END = re.compile(r"[\f\u2029]")


_NEVER_FIRST = frozenset([WordKind.EMOJI, WordKind.CLOSER])


class Break(IntEnum):
    """What separates a token from the one before."""

    NONE = 0
    LINE = 1
    PARAGRAPH = 2  # a blank line, or the start of a sentence that the caller gave


class Start(IntEnum):
    """Whether a sentence starts at a token, as far as rules can tell."""

    POSSIBLE = 0
    LIKELY = 1  # the token begins a line
    NEVER = 2
    AFTER_SHORT_LINE = 3
    ALWAYS = 4  # and so a boundary precedes it
    ITEM = 5  # never: it begins an item that finishes a stem's sentence
    ITEM_APART = 6  # the same, but the encoder does not see past it


class Given(IntEnum):
    """What the caller said about a token's being a predicate."""

    NO = 0
    YES = 1
    NOTHING = 2


class Column:
    """The places of a lexeme's numbers. The encoder's features come last."""

    LENGTH, WORD_LENGTH, UTF16_LENGTH, UTF16_WORD_LENGTH, BREAK, START, GIVEN, KIND = range(8)
    FIRST_FEATURE = 8


class Marks(msgspec.Struct, frozen=True, gc=False):
    """The source around a word, as far as it holds marks that the encoder does not see."""

    before: str
    after: str
    marker_length: int  # how much of `before` is a list's marker or a quoted line's prefix


class Lexeme(msgspec.Struct, frozen=True, gc=False):
    piece: str  # the gap before the token, then the token
    word: str  # as the source has it
    form: str  # as it is read: without markup, or the hyphen of a word break
    before: int  # a `Break`
    numbers: bytes  # its columns, packed so that a batch's can be joined into one array
    marks: Marks | None = None


class _Setting(NamedTuple):
    """What a lexeme takes from its place, and not from its word."""

    gap: str
    before: int
    start: int
    space: int
    given: int


class Lexer:
    def __init__(self, featurizer: Featurizer) -> None:
        self._n_columns = Column.FIRST_FEATURE + len(featurizer.table_sizes)
        self.ranks = featurizer.word_rows
        self._layout = Struct(f"{self._n_columns}i")
        self._pack = self._layout.pack
        self._word_columns = featurizer.word_columns
        self._runs: Cache[Iterable[Lexeme]] = Cache(self._read_run)
        self._gaps = Cache(_read_gap, capacity=1000)
        # Nearly every token follows one space or none, and a new run is often of known tokens.
        self._spaced = Cache(partial(self._build, _read_gap(" ")), capacity=20_000)
        self._joined = Cache(partial(self._build, _read_gap("")), capacity=10_000)
        self._given = {each: Cache(partial(self._give, " ", Break.NONE, each)) for each in Given}

    def read_text(self, text: str) -> Iterator[Lexeme]:
        return chain.from_iterable(map(self._runs.__getitem__, runs(text)))

    def read_tokens(
        self, sentences: Sequence[Sequence[str]], predicates: Sequence[Sequence[int]] | None
    ) -> Iterator[Lexeme]:
        """Take a caller's tokens as they are, as if they were joined by single spaces."""
        for number, words in enumerate(sentences):
            marks = [Given.NOTHING if predicates is None else Given.NO] * len(words)
            for index in predicates[number] if predicates else ():
                marks[index] = Given.YES
            yield self._give(" " if number else "", Break.PARAGRAPH, marks[0], words[0])
            yield from (self._given[m][word] for m, word in zip(marks[1:], words[1:], strict=True))

    def respell(
        self, lexeme: Lexeme, piece: str, word: str, start: Start | None, marks: Marks | None
    ) -> Lexeme:
        """A lexeme that is read as before, but has other text in the source or another `Start`."""
        numbers = list(self._layout.unpack(lexeme.numbers))
        numbers[: Column.BREAK] = _lengths(piece, word)
        if start is not None:
            numbers[Column.START] = start
        if start in (Start.ALWAYS, Start.ITEM, Start.ITEM_APART):
            numbers[Column.BREAK] = Break.PARAGRAPH if start == Start.ALWAYS else Break.NONE
        return Lexeme(piece, word, lexeme.form, numbers[Column.BREAK], self._pack(*numbers), marks)

    def unpack(self, lexemes: Sequence[Lexeme]) -> np.ndarray:
        """The lexemes' numbers, with a row for each lexeme and a column for each `Column`."""
        packed = b"".join([lexeme.numbers for lexeme in lexemes])
        return np.frombuffer(packed, np.int32).reshape(-1, self._n_columns)

    def _read_run(self, run: str) -> Iterable[Lexeme]:
        gap, words = split_run(run)
        if (word := next(words, None)) is None:
            return ()
        if gap in ("", " "):
            first = self._spaced[word] if gap else self._joined[word]
        else:
            first = self._build(self._gaps[gap], word)
        others = map(self._joined.__getitem__, words)
        return (first, *others) if len(run) <= LONGEST_KEY else chain([first], others)

    def _give(self, gap: str, before: Break, given: Given, word: str) -> Lexeme:
        setting = _Setting(gap, before, Start.NEVER, Space.UNKNOWN, given)
        return self._build(setting, mend_surrogates(word))

    def _build(self, setting: _Setting, word: str) -> Lexeme:
        gap, before, start, space, given = setting
        piece, kind, columns = gap + word, kind_of(word), self._word_columns(word)
        if kind in _NEVER_FIRST and start == Start.POSSIBLE:
            start = Start.NEVER
        numbers = self._pack(*_lengths(piece, word), before, start, given, kind, *columns, space)
        return Lexeme(piece, word, word, before, numbers)


def count_line_ends(gap: str) -> int:
    """The end of a page counts as a blank line."""
    return len(_LINE_END.findall(gap)) + 2 * len(_PAGE_END.findall(gap))


def _lengths(piece: str, word: str) -> tuple[int, int, int, int]:
    if piece.isascii():
        return len(piece), len(word), len(piece), len(word)
    return len(piece), len(word), utf16_length(piece), utf16_length(word)


def _read_gap(gap: str) -> _Setting:
    n_line_ends = count_line_ends(gap)
    start = Start.LIKELY if n_line_ends else Start.POSSIBLE
    space = Space.SOME if gap else Space.NONE
    return _Setting(gap, min(n_line_ends, Break.PARAGRAPH), start, space, Given.NOTHING)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
