"""Decoding spans under BIO constraints, from probabilities alone.

Classes are ordered O, then B for each type, then I for each type.
"""

from collections.abc import Sequence
from itertools import islice
from math import log
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from polytag.indexes import Indexes, Segments

OUTSIDE = 0
SURE, UNLIKELY = 0.8, 0.05

_Trail = tuple[float, int, Any]
_FIRST = itemgetter(0)


class Spans(NamedTuple):
    """Parallel arrays, in order of row."""

    starts: Indexes
    ends: Indexes
    types: Indexes
    confidence: np.ndarray  # the probability of the least likely decision that the span rests on

    def select(self, which: np.ndarray) -> Spans:
        """The spans that a mask or an array of indexes picks out."""
        return Spans(*(column[which] for column in self))


def bio_labels(types: Sequence[str]) -> list[str]:
    return ["O", *(f"{prefix}-{label}" for prefix in "BI" for label in types)]


def span_types(labels: Sequence[str]) -> list[str]:
    return [label[2:] for label in labels[1 : len(labels) // 2 + 1]]


def best_path(probabilities: np.ndarray, segments: Segments) -> Indexes:
    """Each segment's likeliest classes in which every I continues a span of its own type.

    Where the best class at each row is legal already, that is the answer and nothing is searched.
    No span runs on through a row that is very likely to be O or B, which keeps searches short.
    """
    n_types = probabilities.shape[1] // 2
    path: Indexes = probabilities.argmax(1)
    is_inside = path > n_types
    types = path - n_types * is_inside
    is_first = segments.position == 0
    is_illegal = is_inside & is_first
    is_illegal[1:] |= is_inside[1:] & (types[1:] != types[:-1])
    if len(illegal := is_illegal.nonzero()[0]):
        is_sure = (probabilities[segments.rows, path] >= SURE) & ~is_inside
        cuts = np.append((is_first | is_sure).nonzero()[0], len(path))
        broken = dict.fromkeys(cuts.searchsorted(illegal, "right").tolist())
        _search(probabilities, [range(cuts[i - 1], cuts[i]) for i in broken], path)
    return path


def decode_spans(probabilities: np.ndarray, segments: Segments) -> Spans:
    n_types = probabilities.shape[1] // 2
    path = best_path(probabilities, segments)
    openings = (path <= n_types).nonzero()[0]
    closings = np.concatenate((openings[1:], [len(path)]))
    weakest = np.minimum.reduceat(probabilities[segments.rows, path], openings)
    is_span = path[openings] != OUTSIDE
    starts, ends = openings[is_span], closings[is_span]
    classes = path[starts]
    has_next = ends < segments.ends[segments.owner[starts]]
    goes_on = probabilities[ends * has_next, classes + n_types] * has_next
    return Spans(starts, ends, classes - 1, np.minimum(weakest[is_span], 1 - goes_on))


def _search(probabilities: np.ndarray, stretches: list[range], path: Indexes) -> None:
    """Viterbi search into `path`.

    Few classes are likely at any row, so only those are carried forward, with the row's best O
    or B, which is always legal.
    """
    n_types = probabilities.shape[1] // 2
    probabilities = probabilities[[row for stretch in stretches for row in stretch]]
    is_kept = probabilities > UNLIKELY
    is_kept[np.arange(len(probabilities)), probabilities[:, : n_types + 1].argmax(1)] = True
    options = zip(is_kept.nonzero()[1].tolist(), probabilities[is_kept].tolist(), strict=True)
    counts = iter(is_kept.sum(1).tolist())
    for stretch in stretches:
        # A trail is a path's log probability, its last class and the trail before. The best one
        # so far is kept for each type of span that it could continue, and under O.
        best: _Trail = (0.0, OUTSIDE, None)
        trails: dict[int, _Trail] = {}
        for count in islice(counts, len(stretch)):
            earlier, trails = trails, {}
            for label, probability in islice(options, count):
                kind = label - n_types if label > n_types else label
                if before := earlier.get(kind) if label > n_types else best:
                    trail = (before[0] + log(probability + 1e-30), label, before)
                    if kind not in trails or trail[0] > trails[kind][0]:
                        trails[kind] = trail
            best = max(trails.values(), key=_FIRST)
        for row in reversed(stretch):
            _, path[row], best = best
