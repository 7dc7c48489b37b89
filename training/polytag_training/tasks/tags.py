"""Heads that give each token one label in each of their layers."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

import polytag
from polytag.indexes import Inputs
from polytag.output.layers import token_layers
from polytag_training.data.examples import Sentence
from polytag_training.data.targets import cross_entropy, known_labels
from polytag_training.network.layers import Dense, Stack, Tensors
from polytag_training.network.settings import HeadSettings
from polytag_training.scoring.metrics import Tallies
from polytag_training.tasks.base import Kind, Step

if TYPE_CHECKING:
    from polytag_training.network.network import Network


class TokenHead(nn.Module):
    """Scores each token. states: (n_tokens, width) -> (n_tokens, size) for each named output."""

    def __init__(self, sizes: Mapping[str, int], settings: HeadSettings, network: Network) -> None:
        super().__init__()
        self.names = list(sizes)
        self.stack = Stack(network.encoder.width, settings, network.settings.dropout)
        self.outputs = nn.ModuleList(Dense(self.stack.width, size) for size in sizes.values())

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        hidden = self.stack(inputs["states"], inputs)
        return {name: output(hidden) for name, output in zip(self.names, self.outputs, strict=True)}


class Tags(Kind):
    def head(self, settings: HeadSettings, network: Network) -> nn.Module:
        sizes = {layer: len(network.settings.labels[layer]) for layer in self.task.layers}
        return TokenHead(sizes, settings, network)

    def classes(self, layer: str, sentences: Iterable[Sentence]) -> list[str]:
        return sorted(known_labels(each.layers.get(layer, ()) for each in sentences))

    def loss(self, step: Step) -> Tensor:
        inputs = step.inputs()
        if "end" in self.task.layers:  # it is found before there are sentences to stop at
            inputs = Inputs(step.batch.inputs.segments, states=step.states)
        losses = [
            cross_entropy(scores, step.targets[layer](step.batch.labels(layer)))
            for layer, scores in step.network.read(self.name, inputs).items()
        ]
        return torch.stack(losses).sum()

    @staticmethod
    def score(tallies: Tallies, gold: Sentence, found: polytag.Sentence) -> None:
        for layer, labels in token_layers(found).items():
            for expected, label in zip(gold.layers.get(layer, ()), labels, strict=False):
                tallies[layer].add_choice(expected, label)
