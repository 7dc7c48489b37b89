"""Several teachers as one model, which gives the mean of their answers."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from polytag.indexes import Inputs
from polytag.tasks.roles.scoring import PAIR_STATES
from polytag_training.errors import DataError
from polytag_training.network.live import LiveModel
from polytag_training.network.network import Network

_HIDDEN = ("states", "context", PAIR_STATES)


class Committee:
    """Its hidden states are those of its members, side by side."""

    def __init__(self, members: Sequence[LiveModel]) -> None:
        self._members = members
        self.manifest, self.lexicon = members[0].manifest, members[0].lexicon
        if any(member.manifest.heads != self.manifest.heads for member in members):
            raise DataError("Teachers that work together must have the same tasks and classes.")

    def run(self, network: str, inputs: Inputs) -> dict[str, np.ndarray]:
        shares = [inputs] * len(self._members)
        if network != "encoder":
            cuts = list(accumulate(_input_width(each.network, network) for each in self._members))
            shares = [
                Inputs(inputs.segments, inputs.tokens, **inputs | {"states": own})
                for own in np.hsplit(inputs["states"], cuts[:-1])
            ]
        answers = [each.run(network, own) for each, own in zip(self._members, shares, strict=True)]
        columns = {name: [each[name] for each in answers] for name in answers[0]}
        return {
            name: np.hstack(each) if name in _HIDDEN else np.mean(each, 0)
            for name, each in columns.items()
        }


def _input_width(network: Network, head: str) -> int:
    task = network.tasks[head]
    if task.reads_encoder(network):
        return network.encoder.width
    return network.settings.heads[task.reads or "parse"].width
