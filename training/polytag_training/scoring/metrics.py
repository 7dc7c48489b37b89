"""Span F1, accuracy and calibration error."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

Key = tuple[int | str, ...]  # identifies a span; its last item is its label


class Tally:
    """Counts exact matches between gold and predicted spans, in all and by label."""

    def __init__(self) -> None:
        self.gold: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()
        self.matched: Counter[str] = Counter()
        self.outcomes: list[tuple[float, bool]] = []  # each prediction's score, and if it is right

    def add(self, gold: Collection[Key], predicted: Mapping[Key, float]) -> None:
        self.gold.update(str(key[-1]) for key in gold)
        for key, score in predicted.items():
            self.predicted[str(key[-1])] += 1
            self.matched[str(key[-1])] += key in gold
            self.outcomes.append((score, key in gold))

    def add_choice(self, gold: str, predicted: str | None) -> None:
        """For one choice with one answer each, F1 is accuracy."""
        if gold:
            self.add({(gold,)}, {(predicted or "",): 1.0})

    def f1(self, label: str | None = None) -> float:
        counters = self.matched, self.gold, self.predicted
        matched, gold, predicted = (c.total() if label is None else c[label] for c in counters)
        return 200 * matched / max(1, gold + predicted)

    def calibration_error(self) -> float:
        """The gap between mean score and share right in ten equal bins of score, by their sizes."""
        scores, right = np.array(self.outcomes).reshape(-1, 2).T
        bins = np.minimum((scores * 10).astype(int), 9)
        return float(np.abs(np.bincount(bins, scores - right)).sum() / max(1, len(scores)))


def fit_calibration(tally: Tally) -> list[tuple[float, float]]:
    """A rising curve from confidence to share right: bins of equal size, pooled where it falls."""
    outcomes = np.array(sorted(tally.outcomes))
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
