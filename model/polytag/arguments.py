"""From the role head's chances for each (predicate, token) pair to whole spans.

Tags propose spans, a head weighs each as a whole, and the likeliest that fit together are kept.
"""

import numpy as np

from polytag.bio import UNLIKELY, Spans
from polytag.layout import MAX_DISTANCE, Indexes, Inputs, Segments

ARGUMENT_HEAD = "_arguments"  # no user's task can have this name
PAIR_STATES = "pair_states"  # the output of the role head that it reads

_MOST_ENDS = 4  # for one start, so that candidates grow no faster than pairs
_LEAST_PRIOR = 1e-4


class RoleTags:
    """The chances of BIO classes for the pairs of some frames, which it changes in place.

    V is made to begin at each frame's own token and nowhere else, so no argument can cover it.
    """

    def __init__(self, chances: np.ndarray, inputs: Inputs, begin_verb: int) -> None:
        self._chances = chances
        self._pairs = pairs = inputs.segments
        self._n_types = chances.shape[1] // 2
        own_rows = pairs.starts + inputs.tokens.position[inputs["predicates"]]
        chances[:, begin_verb] = 0
        chances[own_rows] = 0
        chances[own_rows, begin_verb] = 1
        begins, inside = np.add.reduceat(chances, [1, self._n_types + 1], 1).T
        self._may_begin = (begins > UNLIKELY) & (inside < 1 - UNLIKELY)
        self._goes_on = np.concatenate((inside[1:], inside[:1]))  # into the next row
        self._goes_on[pairs.ends - 1] = 0

    def candidates(self) -> tuple[Indexes, Indexes]:
        """The first and last rows of spans that may well be arguments, in order of the first.

        A start is paired with the nearest rows where it could end, and the one where it must.
        """
        firsts = self._may_begin.nonzero()[0]
        stops = (self._goes_on < 1 - UNLIKELY).nonzero()[0]
        walls = (self._goes_on[stops] < UNLIKELY).nonzero()[0]
        nearest = stops.searchsorted(firsts)
        furthest = walls[walls.searchsorted(nearest)]
        ends = Segments(np.minimum(furthest - nearest + 1, _MOST_ENDS))
        chosen = nearest[ends.owner] + ends.position
        chosen[ends.ends - 1] = furthest
        return firsts[ends.owner], stops[chosen]

    def prior(self, firsts: Indexes, lasts: Indexes) -> np.ndarray:
        """(n, 1 + n_types): the chance that each span is no argument, and one of each type.

        A span is as likely as the weakest decision that it rests on.
        """
        links = np.minimum.reduceat(self._goes_on, np.array([firsts, lasts]).ravel("F"))[::2]
        closing = self._chances[lasts, self._n_types + 1 :]
        is_single = firsts == lasts
        links[is_single] = closing[is_single] = 1
        bounds = np.minimum(links, 1 - self._goes_on[lasts])
        prior = self._chances[firsts, : self._n_types + 1]
        prior[:, 1:] = np.minimum(np.minimum(prior[:, 1:], closing), bounds[:, None])
        prior[:, 0] = 1 - prior[:, 1:].sum(1)
        return np.maximum(prior, _LEAST_PRIOR)

    def argument_inputs(self) -> Inputs:
        """All that the argument head reads, apart from the pairs' `states`."""
        firsts, lasts = self.candidates()
        return Inputs(
            self._pairs,
            first_pair=firsts,
            last_pair=lasts,
            span_length=np.minimum(lasts - firsts, MAX_DISTANCE),
            prior=self.prior(firsts, lasts),
        )


def fit_together(spans: Spans, frames: Indexes, is_once_only: np.ndarray) -> Spans:
    """Take spans from the likeliest down, unless they overlap or repeat a once-only type."""
    order = (-spans.confidence).argsort(kind="stable")
    places = np.where(is_once_only[spans.types], frames * len(is_once_only) + spans.types, -1)
    columns = np.array([order, spans.starts[order], spans.ends[order], places[order]])
    is_taken, filled = bytearray(spans.ends.max()), set()
    kept = []
    for number, start, end, place in columns.T.tolist():
        if (place < 0 or place not in filled) and 1 not in is_taken[start:end]:
            is_taken[start:end] = b"\1" * (end - start)
            filled.add(place)
            kept.append(number)
    return spans.where(np.array(sorted(kept)))
