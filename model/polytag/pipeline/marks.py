"""Marks as tokens. The encoder never saw them, so they have no rows and are put back last."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from polytag.indexes import Indexes
from polytag.text.lexemes import Lexeme, utf16_length
from polytag.text.tokenizer import tokenize


class MarkToken(NamedTuple):
    host: int  # the row of the word that it stands beside
    is_after: bool
    is_marker: bool  # of a list's item or a quoted line
    word: str
    start: int
    end: int


def mark_tokens(
    lexemes: Sequence[Lexeme], starts: Indexes, ends: Indexes, in_utf16: bool
) -> Iterator[MarkToken]:
    length = utf16_length if in_utf16 else len
    for row, lexeme in enumerate(lexemes):
        if marks := lexeme.marks:
            first = int(starts[row]) - length(marks.before)
            marker_end = first + length(marks.before[: marks.marker_length])
            for is_after, text, reached in (
                (False, marks.before, first),
                (True, marks.after, int(ends[row])),
            ):
                for gap, word in tokenize(text):
                    start = reached + length(gap)
                    reached = start + length(word)
                    yield MarkToken(row, is_after, start < marker_end, word, start, reached)
