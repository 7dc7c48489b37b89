"""Index arrays that let networks work on flat, unpadded rows. Training feeds the same ones."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.int64]

MAX_DISTANCE = 40  # tokens further from a predicate share one row of the distance table
MAX_DILATION = 16

# `segments_of` keeps this many, each no larger than this. That is at most about 20 MB.
_N_KEPT, _MOST_KEPT_SEGMENTS, _MOST_KEPT_ROWS = 400, 10, 200


class Segments:
    """Consecutive stretches of rows: paragraphs, sentences, or the pairs of each frame.

    Nothing may write to its arrays, since small ones are shared between requests.
    """

    def __init__(self, lengths: Sequence[int] | Indexes) -> None:
        self.lengths = np.asarray(lengths, np.int64)
        self.ends = self.lengths.cumsum()
        self.starts = self.ends - self.lengths
        self.owner = np.arange(len(self.lengths)).repeat(self.lengths)  # each row's segment
        self.rows = np.arange(len(self.owner))
        self.position = self.rows - self.starts[self.owner]  # each row's place in its segment
        self._derived: dict[Hashable, Any] = {}

    def bounds_of(self, row: int) -> tuple[int, int]:
        """Where the row's own segment starts and stops."""
        owner = self.owner.item(row)
        return self.starts.item(owner), self.ends.item(owner)

    def derived[Item](self, make: Callable[..., Item], *arguments: Hashable) -> Item:
        """`make(self, *arguments)`, which is worked out only once."""
        if (key := (make, *arguments)) not in self._derived:
            self._derived[key] = make(self, *arguments)
        value: Item = self._derived[key]
        return value

    def neighbours(self, dilation: int) -> Indexes:
        """(n_rows, 3): the rows that a convolution reads. Past a boundary it reads `n_rows`."""
        return self.derived(_neighbours, dilation)


def segments_of(lengths: list[int]) -> Segments:
    """For a lone sentence, index arrays take longer to make than to use, so those are kept."""
    is_small = len(lengths) <= _MOST_KEPT_SEGMENTS and sum(lengths) <= _MOST_KEPT_ROWS
    if is_small and len(set(lengths)) == 1:
        return _equal_segments(len(lengths), lengths[0])
    return Segments(lengths)


@lru_cache(_N_KEPT)
def _equal_segments(count: int, length: int) -> Segments:
    return Segments([length] * count)


def _neighbours(segments: Segments, dilation: int) -> Indexes:
    rows, position = segments.rows, segments.position
    found: Indexes = np.add.outer(rows, [-dilation, 0, dilation])
    found[position < dilation, 0] = len(rows)
    found[position + dilation >= segments.lengths[segments.owner], 2] = len(rows)
    return found


def distance_rows(distances: Indexes, furthest: int) -> Indexes:
    """Rows of a table of distances from `-furthest` to `furthest`. Those beyond share its ends."""
    rows: Indexes = np.maximum(distances + furthest, 0)
    return np.minimum(rows, 2 * furthest)


def neighbours_input(dilation: int, *, over_tokens: bool = False) -> str:
    """The name under which a convolution asks `Inputs` for its rows' neighbours."""
    return f"{'token_' * over_tokens}neighbours_{dilation}"


_NEIGHBOURS = {
    neighbours_input(dilation, over_tokens=over_tokens): (dilation, over_tokens)
    for dilation in range(1, MAX_DILATION + 1)
    for over_tokens in (False, True)
}


class Inputs(dict[str, Any]):
    """A network's input arrays by name. Neighbours are worked out when a convolution asks.

    `segments` groups the network's rows. Where those are pairs, `tokens` groups the sentences'
    tokens. `words` is for a teacher, which has its own vocabulary.
    """

    def __init__(
        self,
        segments: Segments,
        tokens: Segments | None = None,
        words: Sequence[str] = (),
        /,
        **arrays: Any,
    ) -> None:
        super().__init__(arrays)
        self.segments = segments
        self.tokens = tokens or segments
        self.words = words

    def __missing__(self, name: str) -> np.ndarray:
        dilation, over_tokens = _NEIGHBOURS[name]
        return (self.tokens if over_tokens else self.segments).neighbours(dilation)


def group[Item](items: list[Item], rows: Indexes, stops: Indexes) -> list[list[Item]]:
    """Split items, which are in order of row, into a list for each stretch of rows."""
    bounds = rows.searchsorted(stops).tolist()
    return [items[start:stop] for start, stop in zip([0, *bounds], bounds, strict=False)]
