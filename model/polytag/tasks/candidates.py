"""Spans that BIO tags propose, and the choice among them. Entities and arguments share this."""

import numpy as np

from polytag.indexes import Indexes, Segments
from polytag.tasks.bio import UNLIKELY, Spans
from polytag.tasks.calibration import CalibrationCurve

_MOST_ENDS = 4  # for one start, so that candidates grow no faster than rows


class Extents:
    """Where spans may begin and end, whatever their types, from BIO tags' probabilities."""

    def __init__(self, probabilities: np.ndarray, segments: Segments) -> None:
        n_types = probabilities.shape[1] // 2
        self.begins, self._inside = np.add.reduceat(probabilities, [1, n_types + 1], 1).T
        self._goes_on = np.concatenate((self._inside[1:], self._inside[:1]))  # into the next row
        self._goes_on[segments.ends - 1] = 0

    def propose(self) -> tuple[Indexes, Indexes]:
        """The first and last rows of spans that may well be there, in order of the first.

        A start is paired with the nearest rows where it could end, and the one where it must.
        """
        firsts = ((self.begins > UNLIKELY) & (self._inside < 1 - UNLIKELY)).nonzero()[0]
        stops = (self._goes_on < 1 - UNLIKELY).nonzero()[0]
        walls = (self._goes_on[stops] < UNLIKELY).nonzero()[0]
        nearest = stops.searchsorted(firsts)
        furthest = walls[walls.searchsorted(nearest)]
        ends = Segments(np.minimum(furthest - nearest + 1, _MOST_ENDS))
        chosen = nearest[ends.owner] + ends.position
        chosen[ends.ends - 1] = furthest
        return firsts[ends.owner], stops[chosen]

    def probability(self, firsts: Indexes, lasts: Indexes) -> np.ndarray:
        """That a span which begins at each first row runs on to the last, and no further."""
        links = np.minimum.reduceat(self._goes_on, np.array([firsts, lasts]).ravel("F"))[::2]
        links[firsts == lasts] = 1
        return np.minimum(links, 1 - self._goes_on[lasts])


def is_wanted(
    spans: Spans, is_present: np.ndarray, min_score: float | None, calibrate: CalibrationCurve
) -> np.ndarray:
    """By default a span is wanted if it probably has some label. `min_score` replaces that rule."""
    return is_present if min_score is None else calibrate(spans.confidence) >= min_score


def fit_together(spans: Spans, places: Indexes) -> Spans:
    """Take spans from the likeliest down, unless they overlap or repeat a place (-1 is none)."""
    order = (-spans.confidence).argsort(kind="stable")
    columns = np.array([order, spans.starts[order], spans.ends[order], places[order]]).tolist()
    is_taken, filled = bytearray(spans.ends.max(initial=0)), set()
    kept = []
    for number, start, end, place in zip(*columns, strict=True):
        if (place < 0 or place not in filled) and is_taken.find(1, start, end) < 0:
            is_taken[start:end] = b"\1" * (end - start)
            filled.add(place)
            kept.append(number)
    return spans.select(np.array(sorted(kept), np.int64))
