"""Chooses each predicate's roleset among those that its lemma may evoke."""

from collections.abc import Sequence

import numpy as np

from polytag.bundle import Model
from polytag.layout import Indexes
from polytag.results import Token
from polytag.rolesets import AUXILIARIES, Roleset, candidate_inputs


class RolesetChooser:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._table = model.lexicon.rolesets
        self._is_auxiliary = np.array([each.name in AUXILIARIES for each in self._table.rolesets])

    def __call__(
        self,
        states: np.ndarray,
        rows: Indexes,
        tokens: Sequence[Token],
        may_be_auxiliary: np.ndarray,
    ) -> list[Roleset | None]:
        """The predicate head passes over auxiliaries, so only a caller's predicate may be one."""
        table = self._table
        options = [table.candidates_of(t.text, t.lemma or "", t.pos or "") for t in tokens]
        chosen = [table.rolesets[flat[0]] if flat else None for flat in options]
        ambiguous = [i for i, flat in enumerate(options) if len(flat) > 2]
        if not ambiguous:
            return chosen
        inputs = candidate_inputs(rows[ambiguous], [options[i] for i in ambiguous])
        inputs["states"] = states
        frames, rolesets = inputs["candidate_frame"], inputs["candidate_roleset"]
        scores = self._model.run("roleset", inputs)["roleset"]
        scores[self._is_auxiliary[rolesets] & ~may_be_auxiliary[ambiguous][frames]] = -np.inf
        best = rolesets[np.lexsort((-scores, frames))[inputs.segments.starts]]
        for i, number in zip(ambiguous, best.tolist(), strict=True):
            chosen[i] = table.rolesets[number]
        return chosen
