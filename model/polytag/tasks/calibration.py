"""Turns a decoder's confidence into `score`, the probability that a result is right."""

from collections.abc import Sequence

import numpy as np


class CalibrationCurve:
    """Interpolates between points (confidence, share right), and rounds to three decimals.

    With no points, the score is the confidence.
    """

    def __init__(self, points: Sequence[tuple[float, float]]) -> None:
        self._confidence, shares = np.array(points or [(0, 0), (1, 1)], float).T.copy()
        self._thousandths = 1000 * shares

    def __call__(self, confidence: np.ndarray) -> np.ndarray:
        return np.rint(np.interp(confidence, self._confidence, self._thousandths)) / 1000
