"""Index arrays that let networks work on flat, unpadded rows. Training feeds the same ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.int64]

MAX_DISTANCE = 40  # tokens further from a predicate share one row of the distance table
MAX_DILATION = 16

_STEPS = np.arange(MAX_DILATION + 1)[:, None] * [-1, 0, 1]


class Segments:
    """Consecutive stretches of rows: paragraphs, sentences, or the pairs of each frame."""

    def __init__(self, lengths: Sequence[int] | Indexes) -> None:
        self.lengths = np.asarray(lengths, np.int64)
        self.ends = self.lengths.cumsum()
        self.starts = self.ends - self.lengths
        self.owner = np.arange(len(self.lengths)).repeat(self.lengths)  # each row's segment
        self.rows = np.arange(len(self.owner))
        self.position = self.rows - self.starts[self.owner]  # each row's place in its segment
        self._spaced: tuple[Indexes, Indexes] | None = None

    def neighbours(self, dilation: int) -> Indexes:
        """(n_rows, 3): the rows that a convolution reads. Past an edge it reads row `n_rows`."""
        if self._spaced is None:
            # Lay the rows out with room between segments, so that no step crosses an edge.
            places = self.rows + (self.owner + 1) * MAX_DILATION
            row_at = np.empty(len(places) + (len(self.lengths) + 1) * MAX_DILATION, np.int64)
            row_at.fill(len(places))
            row_at[places] = self.rows
            self._spaced = places[:, None], row_at
        places, row_at = self._spaced
        return row_at[places + _STEPS[dilation]]


class Inputs(dict[str, np.ndarray]):
    """A network's inputs by name.

    `neighbours_N`, for a dilation of N over `segments`, is worked out when a convolution asks for
    it. So is `token_neighbours_N` over `tokens`, for a head whose segments are not of tokens.
    """

    words: Sequence[str] = ()  # for a teacher, which has its own vocabulary

    def __init__(
        self, segments: Segments, tokens: Segments | None = None, /, **arrays: np.ndarray
    ) -> None:
        super().__init__(arrays)
        self.segments = segments
        self.tokens = tokens or segments

    def __missing__(self, name: str) -> np.ndarray:
        segments = self.tokens if name.startswith("token_") else self.segments
        self[name] = window = segments.neighbours(int(name.rpartition("neighbours_")[2]))
        return window


def pair_inputs(sentences: Segments, predicates: Indexes) -> Inputs:
    """Pair each predicate (a row) with every token of its sentence. Each frame is a segment."""
    sentence = sentences.owner[predicates]
    pairs = Segments(sentences.lengths[sentence])
    first_token = sentences.starts[sentence]
    token = first_token[pairs.owner] + pairs.position
    distance = token - predicates[pairs.owner]
    return Inputs(
        pairs,
        sentences,
        sentence_start=sentences.rows - sentences.position,
        predicates=predicates,
        predicate_sentence_start=first_token,
        pair_frame=pairs.owner,
        pair_token=token,
        pair_distance=np.minimum(np.maximum(distance, -MAX_DISTANCE), MAX_DISTANCE) + MAX_DISTANCE,
    )
