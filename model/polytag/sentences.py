"""Decides where sentences end, from the sentence head's chances."""

from collections.abc import Iterator

import numpy as np

# The encoder reads a line break as a space, so that wrapping text changes no state. But far more
# line breaks than spaces are sentence ends, so less evidence is needed at one.
_THRESHOLD, _THRESHOLD_AT_LINE_END = 0.5, 0.1


def likely_ends(chances: np.ndarray, ends_line: np.ndarray) -> np.ndarray:
    return chances > np.where(ends_line, _THRESHOLD_AT_LINE_END, _THRESHOLD)


def sentence_ends(
    start: int, stop: int, ends: list[int], chances: np.ndarray, longest: int
) -> Iterator[int]:
    """Yield `ends`, and cut any run-on before `stop` at its likeliest boundary.

    A cut depends only on the `longest` tokens after its sentence's start, so slices agree on it.
    """
    shortest = longest // 4
    for end in [*ends, None]:
        while (end or stop) - start > longest:
            start += shortest + int(chances[start + shortest : start + longest].argmax()) + 1
            yield start
        if end:
            yield (start := end)
