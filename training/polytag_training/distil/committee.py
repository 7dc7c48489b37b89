"""Several teachers as one model, which gives the mean of their answers."""

from collections.abc import Sequence

import numpy as np

from polytag.arguments import PAIR_STATES
from polytag.bundle import Model
from polytag.layout import Inputs
from polytag_training.errors import DataError


class Committee:
    """Its states are those of its members, side by side."""

    def __init__(self, members: Sequence[Model]) -> None:
        self._members = members
        self._cuts: list[int] = []
        self.manifest, self.lexicon = members[0].manifest, members[0].lexicon
        if any(member.manifest.heads != self.manifest.heads for member in members):
            raise DataError("Teachers that work together must have the same tasks and classes.")

    def run(self, network: str, inputs: Inputs) -> dict[str, np.ndarray]:
        if network == "encoder":
            states = [member.run(network, inputs)["states"] for member in self._members]
            self._cuts = np.cumsum([each.shape[1] for each in states[:-1]], dtype=int).tolist()
            return {"states": np.hstack(states)}
        answers = [
            member.run(network, Inputs(inputs.segments, inputs.tokens, **inputs | {"states": own}))
            for member, own in zip(
                self._members, np.hsplit(inputs["states"], self._cuts), strict=True
            )
        ]
        # Hidden states are each member's own, and have no mean.
        names = answers[0].keys() - {PAIR_STATES}
        return {name: np.mean([each[name] for each in answers], 0) for name in names}
