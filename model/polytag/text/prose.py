"""Prose: the text that the encoder reads, with the place in the source of each character."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

# Stands in the gap before a list item whose marker was markup. It is a control code, so no token.
ITEM = "\x01"


class Mark(NamedTuple):
    """Characters of the source that become tokens, but that the encoder does not see."""

    start: int
    end: int
    is_marker: bool  # of a list's item or a quoted line, so it belongs to the words after it


class Prose(NamedTuple):
    source: str
    text: str
    # (2, len(text)): where each character starts and ends in the source. None if they are the same.
    origins: np.ndarray | None = None
    marks: Sequence[Mark] = ()

    def origin(self, index: int) -> int:
        return index if self.origins is None else int(self.origins[0, index])

    def without(self, ranges: Iterable[tuple[int, int]]) -> Prose:
        """Drop ranges of the text. What lay inside a token is still in that token's source."""
        is_kept = np.ones(len(self.text), bool)
        pieces, reached = [], 0
        for start, end in sorted(ranges):
            is_kept[start:end] = False
            pieces.append(self.text[reached:start])
            reached = max(reached, end)
        origins = self.origins
        if origins is None:
            origins = np.arange(len(self.text), dtype=np.int32) + np.array([[0], [1]], np.int32)
        text = "".join([*pieces, self.text[reached:]])
        return self._replace(text=text, origins=np.ascontiguousarray(origins[:, is_kept]))

    def hiding(self, ranges: Sequence[tuple[int, int]], *, are_markers: bool = False) -> Prose:
        """Drop ranges of the text, and keep them as marks."""
        if not ranges:
            return self
        ends = self.origins[1] if self.origins is not None else range(1, len(self.text) + 1)
        marks = [Mark(self.origin(a), int(ends[b - 1]), are_markers) for a, b in ranges]
        return self.without(ranges)._replace(marks=sorted([*self.marks, *marks]))
