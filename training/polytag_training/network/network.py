"""One encoder, and a head for each task."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from polytag.bundle.lexicon import Lexicon
from polytag.indexes import Inputs
from polytag_training.network.encoder import ConvolutionalEncoder, Encoder
from polytag_training.network.layers import TensorInputs
from polytag_training.network.settings import NetworkSettings
from polytag_training.tasks.registry import kind_of
from polytag_training.teacher.encoder import PretrainedEncoder


class Network(nn.Module):
    def __init__(self, settings: NetworkSettings, lexicon: Lexicon) -> None:
        super().__init__()
        self.settings = settings
        self.lexicon = lexicon
        self.tasks = {name: kind_of(name, settings.labels) for name in settings.heads}
        self.encoder = self.build_encoder()
        self.dropout = nn.Dropout(settings.dropout)
        # A prefix keeps a user's task from clashing with an attribute, such as `items`.
        self._heads = nn.ModuleDict(
            {
                f"of_{name}": task.head(settings.heads[name], self)
                for name, task in self.tasks.items()
            }
        )

    def build_encoder(self) -> Encoder:
        if self.settings.transformer:
            return PretrainedEncoder(self.settings)
        return ConvolutionalEncoder(self.lexicon.featurizer.table_sizes, self.settings)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def word_table(self) -> nn.Module:
        return self.get_submodule("encoder.tables.0")

    def head(self, name: str) -> nn.Module:
        return self._heads[f"of_{name}"]

    def encode(self, inputs: Inputs) -> Tensor:
        return self.dropout(self.encoder(TensorInputs(inputs, self.device))["states"])

    def tensors(self, name: str, inputs: Inputs) -> TensorInputs:
        """A head's inputs, as it takes them."""
        tensors = TensorInputs(inputs, self.device)
        if self.tasks[name].reads_encoder(self):
            tensors["states"] = self.encoder.states_for(tensors["states"], self.tasks[name])
        return tensors

    def read(self, name: str, inputs: Inputs) -> dict[str, Tensor]:
        """Run one head, and return its scores from before any softmax."""
        return self.head(name)(self.tensors(name, inputs))

    def tape(self) -> Tape:
        return Tape(self)


class Tape:
    """Lets serving code run a network's heads, and records each run for a loss or an export."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.inputs: dict[str, Inputs] = {}
        self.scores: dict[str, dict[str, Tensor]] = {}

    def run(self, name: str, inputs: Inputs) -> dict[str, Any]:
        """What is decoded comes back as arrays. Hidden states stay tensors, with their gradients.

        A head that has already read these very states is not run again.
        """
        if name not in self.inputs or not _are_same(self.inputs[name], inputs):
            self.inputs[name], self.scores[name] = inputs, self.network.read(name, inputs)
        task, outputs = self.network.tasks[name], dict[str, Any](self.scores[name])
        for output in filter(task.is_decoded, outputs):
            scores = outputs[output].detach().float()
            outputs[output] = (
                (scores.softmax(1) if task.gives_probabilities(output) else scores).cpu().numpy()
            )
        return outputs


def _are_same(first: Inputs, second: Inputs) -> bool:
    return first["states"] is second["states"] and all(
        np.array_equal(first[name], each) for name, each in second.items() if name != "states"
    )
