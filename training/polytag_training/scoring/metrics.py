"""Span F1, accuracy and calibration error."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

import polytag

Key = tuple[Any, ...]  # ends in a label; a span's is (predicate, if any, start, end, label)


class Tally:
    """Counts exact matches between gold and predicted spans, in all and by label."""

    def __init__(self) -> None:
        self.gold: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()
        self.matched: Counter[str] = Counter()
        self.has_spans = False
        self.n_covered = 0  # gold spans that some predicted span overlaps, whatever its label
        self.outcomes: list[tuple[float, bool]] = []  # each prediction's score, and if it is right

    def add(self, gold: Collection[Key], predicted: Mapping[Key, float]) -> None:
        self.gold.update(str(key[-1]) for key in gold)
        for key, score in predicted.items():
            self.predicted[str(key[-1])] += 1
            self.matched[str(key[-1])] += key in gold
            self.outcomes.append((score, key in gold))

    def add_spans(
        self,
        gold: Collection[Key],
        predicted: Mapping[Key, float],
        covering: Collection[Key] | None = None,
    ) -> None:
        """As `add`, and count the gold spans that `covering` (or else `predicted`) overlaps."""
        self.add(gold, predicted)
        self.has_spans = True
        others = predicted if covering is None else covering
        for *frame, start, end, _ in gold:
            self.n_covered += any(
                frame == own and start < stop and first < end for *own, first, stop, _ in others
            )

    def add_choice(self, gold: str, predicted: str | None) -> None:
        """For one choice with one answer each, F1 is accuracy."""
        if gold:
            self.add({(gold,)}, {(predicted or "",): 1.0})

    def f1(self, label: str | None = None) -> float:
        counters = self.matched, self.gold, self.predicted
        matched, gold, predicted = (c.total() if label is None else c[label] for c in counters)
        return 200 * matched / max(1, gold + predicted)

    def precision(self) -> float:
        return 100 * self.matched.total() / max(1, self.predicted.total())

    def recall(self) -> float:
        return 100 * self.matched.total() / max(1, self.gold.total())

    def coverage(self) -> float:
        return 100 * self.n_covered / max(1, self.gold.total())

    def calibration_error(self) -> float:
        """The gap between mean score and share right in ten equal bins of score, by their sizes."""
        scores, right = np.array(self.outcomes).reshape(-1, 2).T
        bins = np.minimum((scores * 10).astype(int), 9)
        return float(np.abs(np.bincount(bins, scores - right)).sum() / max(1, len(scores)))


Tallies = defaultdict[str, Tally]  # by the name of a score


def scores_by_key(spans: Iterable[polytag.Span], *predicate: int) -> dict[Key, float]:
    return {(*predicate, s.token_start, s.token_end, s.label): s.score for s in spans}


def fit_calibration(scored: Iterable[tuple[float, bool]]) -> list[tuple[float, float]]:
    """A rising curve from confidence to share right: equal bins, pooled where it would fall."""
    outcomes = np.array(sorted(scored))
    if len(outcomes) < 100:
        return []
    pools: list[np.ndarray] = []
    for pool in np.array_split(outcomes, min(20, len(outcomes) // 50)):
        while pools and (pools[-1].mean(0) >= pool.mean(0)).any():
            pool = np.vstack([pools.pop(), pool])
        pools.append(pool)
    # Half a right and half a wrong answer in each pool keep the curve away from certainty.
    points = [(pool[:, 0].mean(), (pool[:, 1].sum() + 0.5) / (len(pool) + 1)) for pool in pools]
    return [(0.0, 0.0), *((round(float(x), 5), round(float(y), 4)) for x, y in points)]
