"""Step 3: encoded tokens are cut into whole sentences, which is what every task reads."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import add
from typing import Any

import numpy as np

from polytag.indexes import Indexes, Inputs, segments_of
from polytag.options import Options
from polytag.pipeline.encode import Encoded, Tokens
from polytag.pipeline.marks import mark_tokens
from polytag.text.features import Space
from polytag.text.kinds import WordKind
from polytag.text.lexemes import Column, Start


class SentenceBatch:
    """A batch's whole sentences. A row is a token that the encoder saw.

    `sentences` says which rows go together, and `marks` are the tokens that it did not see.
    """

    def __init__(self, tokens: Tokens, ends: list[int], encoded: Encoded, options: Options) -> None:
        self.sentences = segments_of([end - start for start, end in pairwise([0, *ends])])
        self.lexemes = tokens.lexemes
        self.words = [lexeme.form for lexeme in tokens.lexemes]
        self.states = tokens.states
        self.kinds = tokens.numbers[:, Column.KIND].astype(np.uint8).tobytes()  # each `WordKind`
        self.given = tokens.numbers[:, Column.GIVEN]
        self._numbers = tokens.numbers
        self.starts, self.ends = tokens.starts, tokens.ends
        # Each part's sentences are those up to this index, from where the one before stops.
        self.part_stops = [bisect_right(ends, end) for end in encoded.part_ends]
        self.ends_document = encoded.ends_document
        self._text = "".join([lexeme.piece for lexeme in tokens.lexemes])
        self._text_ends = tokens.numbers[:, Column.LENGTH].cumsum()
        self._text_starts = self._text_ends - tokens.numbers[:, Column.WORD_LENGTH]
        self.marks = list(
            mark_tokens(self.lexemes, self.starts, self.ends, options.offsets == "utf16")
        )
        # Each row's index among its sentence's tokens, and where each sentence's tokens stop.
        self.positions, self.token_stops = self.sentences.position, self.sentences.ends
        if self.marks:
            self.positions, self.token_stops = self._count_marks()

    @property
    def begins_item(self) -> np.ndarray:
        """Whether each row begins a list's item that finishes a stem."""
        return self._numbers[:, Column.START] >= Start.ITEM.value

    @property
    def begins_apart(self) -> np.ndarray:
        """Whether each row begins such an item, and no punctuation parts it from the one before."""
        return self._numbers[:, Column.START] == Start.ITEM_APART.value

    def item_stops(self) -> Indexes | None:
        """For each row in a list's item, where the next item that `begins_apart` starts; else 0.

        Heads cannot see where such items end, so decoders rule on it. None if there are none.
        """
        if not len(firsts := self.begins_apart.nonzero()[0]):
            return None
        rows, n_items = self.sentences.rows, self.begins_item.cumsum()
        stops = np.append(firsts, len(rows))[firsts.searchsorted(rows, "right")]
        return np.where(n_items > n_items[rows - self.sentences.position], stops, 0)

    @property
    def follows_space(self) -> np.ndarray:
        return self._numbers[:, -1] != Space.NONE.value

    def rows_of(self, kind: WordKind) -> Iterator[int]:
        row = -1
        while (row := self.kinds.find(kind, row + 1)) >= 0:
            yield row

    def inputs(self) -> Inputs:
        """The inputs of a head that reads each sentence's states."""
        return Inputs(self.sentences, states=self.states)

    def locate(self, starts: Indexes, ends: Indexes) -> list[Sequence[Any]]:
        """For spans of rows, the fields of `results.Span` from `text` to `token_end`."""
        lasts, text = ends - 1, self._text
        bounds = zip(
            self._text_starts[starts].tolist(), self._text_ends[lasts].tolist(), strict=True
        )
        return [
            [text[start:end] for start, end in bounds],
            self.starts[starts].tolist(),
            self.ends[lasts].tolist(),
            self.positions[starts].tolist(),
            (self.positions[lasts] + 1).tolist(),
        ]

    def read(self, starts: Indexes, ends: Indexes) -> list[str]:
        """Spans of rows as they were read: without markup, marks or line breaks."""
        pieces = list(
            map(add, np.where(self.follows_space, " ", "").tolist(), self.words, strict=True)
        )
        bounds = zip(starts.tolist(), ends.tolist(), strict=True)
        return ["".join(pieces[start:end]).lstrip(" ") for start, end in bounds]

    def _count_marks(self) -> tuple[Indexes, Indexes]:
        counts = np.zeros((2, len(self.words)), np.int64)
        np.add.at(counts, ([int(m.is_after) for m in self.marks], [m.host for m in self.marks]), 1)
        before, after = counts
        reached = (before + 1 + after).cumsum()
        stops = reached[self.sentences.ends - 1]
        firsts = np.concatenate(([0], stops[:-1]))
        return reached - after - 1 - firsts[self.sentences.owner], stops


def split_sentences(
    batches: Iterable[Encoded], options: Options, longest: int
) -> Iterator[SentenceBatch]:
    """A window's unfinished sentence is carried over, with its states, to the next batch."""
    carried: Tokens | None = None
    for encoded in batches:
        if carried:
            encoded = _prepend(carried, encoded)
        tokens = encoded.tokens
        ends = list(_sentence_ends(tokens, longest))
        if encoded.ends_paragraph:
            carried = None
        else:
            n_finished = ends[-1] if ends else 0
            carried = Tokens._make(column[n_finished:] for column in tokens)
            tokens = Tokens._make(column[:n_finished] for column in tokens)
        yield SentenceBatch(tokens, ends, encoded, options)


def _prepend(carried: Tokens, encoded: Encoded) -> Encoded:
    arrays = map(np.concatenate, zip(carried[1:], encoded.tokens[1:], strict=True))
    tokens = Tokens(carried.lexemes + encoded.tokens.lexemes, *arrays)
    part_ends = [len(carried.lexemes) + end for end in encoded.part_ends]
    return encoded._replace(tokens=tokens, part_ends=part_ends)


def _sentence_ends(tokens: Tokens, longest: int) -> Iterator[int]:
    """Yield the row at which each sentence stops, and cut any run-on at its likeliest end.

    A cut depends only on the `longest` tokens after its sentence's start, so batches agree on it.
    """
    start, shortest = 0, longest // 4
    for end in [*(tokens.ends_sentence.nonzero()[0] + 1).tolist(), None]:
        while (end or len(tokens.lexemes)) - start > longest:
            likeliest = tokens.end_probabilities[start + shortest : start + longest].argmax()
            start += shortest + int(likeliest) + 1
            yield start
        if end:
            yield (start := end)
