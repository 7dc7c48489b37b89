"""A head through which a student imitates its teacher's hidden states (Romero et al., 2015)."""

from typing import TYPE_CHECKING

import numpy as np
from torch import Tensor, nn

from polytag_training.network.settings import HeadSettings
from polytag_training.tasks.base import Kind, Step
from polytag_training.tasks.tags import TokenHead

if TYPE_CHECKING:
    from polytag_training.network.network import Network

HINT_WIDTH = 96  # principal components of the teacher's states
HINT_SCALE = 32  # hints are stored as bytes, this many to a standard deviation


class Hint(Kind):
    is_served = False

    def head(self, settings: HeadSettings, network: "Network") -> nn.Module:
        return TokenHead({"hint": HINT_WIDTH}, settings, network)

    def loss(self, step: Step) -> Tensor | None:
        hints = [sentence.layers.get("hint") for sentence in step.batch.sentences]
        rows = np.repeat([hint is not None for hint in hints], step.batch.sentence_rows.lengths)
        if not rows.any():
            return None
        guesses = step.network.read(self.name, step.inputs())["hint"].float()
        targets = guesses.new_tensor(np.concatenate([hint for hint in hints if hint is not None]))
        return (guesses[rows] - targets / HINT_SCALE).square().mean(1).sum()
