"""Index arrays that let attention work on flat rows, in fixed shapes.

A sentence is cut into tiles of 16 tokens, and each tile looks at a window of its own sentence. So
time and memory grow with the number of tokens, and every sum has the same terms in any batch.
"""

from typing import NamedTuple

import numpy as np

from polytag.indexes import Indexes, Segments

TILE = 16
ATTENTION_WINDOW = 48  # tokens that attention sees
ARC_WINDOW = 128  # tokens among which a head word is chosen


class Windows(NamedTuple):
    """The window of each tile. A sentence that is no longer than a window is seen whole."""

    rows: Indexes  # (n_tiles, width); past the sentence's end, its last row is repeated
    shifts: Indexes  # how many tiles after the window's start the tile lies
    sizes: Indexes  # how many of the rows are real


class Tiles:
    def __init__(self, sentences: Segments) -> None:
        self._tiles = tiles = Segments(-(-sentences.lengths // TILE))
        self._starts, self._ends = sentences.starts[tiles.owner], sentences.ends[tiles.owner]
        self.rows = self._rows(tiles.position, TILE)
        # Each token's place among all the tiles' rows.
        self.slots = tiles.starts[sentences.owner] * TILE + sentences.position

    def windows(self, width: int) -> Windows:
        tiles, n_tiles = self._tiles, width // TILE
        centred = np.minimum(tiles.position - n_tiles // 2, tiles.lengths[tiles.owner] - n_tiles)
        first = np.maximum(centred, 0)
        sizes = np.minimum(self._ends - self._starts - first * TILE, width)
        return Windows(self._rows(first, width), tiles.position - first, sizes)

    def _rows(self, first_tile: Indexes, width: int) -> Indexes:
        rows = (self._starts + first_tile * TILE)[:, None] + np.arange(width)
        return np.minimum(rows, self._ends[:, None] - 1)
