"""Turns decoded rows into spans of text, with scores."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from polytag.bundle import Head
from polytag.layout import Indexes
from polytag.reading import Reading

Item = TypeVar("Item")


class Calibration:
    """Turns confidence into the chance that a span is right, to three decimals."""

    def __init__(self, head: Head) -> None:
        self._confidence, chances = np.array(head.calibration or [(0, 0), (1, 1)], float).T.copy()
        self._thousandths = 1000 * chances

    def __call__(self, confidence: np.ndarray) -> list[float]:
        return (np.rint(np.interp(confidence, self._confidence, self._thousandths)) / 1000).tolist()


def span_columns(reading: Reading, starts: Indexes, ends: Indexes) -> list[Sequence[Any]]:
    """The fields of `results.Span` from `text` to `token_end`, for spans of rows."""
    last, text = ends - 1, reading.text
    bounds = zip(
        reading.text_starts[starts].tolist(), reading.text_ends[last].tolist(), strict=True
    )
    token_starts = reading.sentences.position[starts]
    return [
        [text[start:end] for start, end in bounds],
        reading.starts[starts].tolist(),
        reading.ends[last].tolist(),
        token_starts.tolist(),
        (token_starts + ends - starts).tolist(),
    ]


def group(items: list[Item], rows: Indexes, stops: Indexes) -> list[list[Item]]:
    """Split items, which are in order of row, into a list for each stretch of rows."""
    bounds = rows.searchsorted(stops).tolist()
    return [items[start:stop] for start, stop in zip([0, *bounds], bounds, strict=False)]


def names_of(classes: Indexes, labels: Sequence[str]) -> list[str]:
    return list(map(labels.__getitem__, classes.tolist()))
