"""The two departures from the shipped design that `compare` tries."""

import torch
from msgspec.structs import replace
from torch import Tensor, nn

from polytag_training.network.encoder import ConvolutionalEncoder, Encoder
from polytag_training.network.layers import Tensors
from polytag_training.network.network import Network
from polytag_training.network.settings import NetworkSettings, StackSettings
from polytag_training.tasks.base import Kind


def with_window(settings: NetworkSettings, window: int = 5) -> NetworkSettings:
    """A network that sees only this many tokens around each word, and never the whole sentence."""
    near = (1,) * (window // 2)
    heads = {
        name: replace(
            head, dilations=near[: len(head.dilations)], sentence=StackSettings(), pool=False
        )
        for name, head in settings.heads.items()
    }
    return replace(settings, encoder=replace(settings.encoder, dilations=near), heads=heads)


class TableSharingNetwork(Network):
    """Each task has its own convolutions, and only the lookup tables are shared."""

    def build_encoder(self) -> Encoder:
        names = sorted({_tower_of(task) for task in self.tasks.values()})
        sizes = self.lexicon.featurizer.table_sizes
        return _Towers({name: ConvolutionalEncoder(sizes, self.settings) for name in names})


class _Towers(Encoder):
    """Encoders over the same tables, whose states stand side by side."""

    def __init__(self, towers: dict[str, ConvolutionalEncoder]) -> None:
        super().__init__()
        first = next(iter(towers.values()))
        self.width, self.radius, self.tables = first.width, first.radius, first.tables
        for tower in towers.values():
            tower.tables = self.tables
        self.towers = nn.ModuleDict(towers)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        return {"states": torch.cat([each(inputs)["states"] for each in self.towers.values()], 1)}

    def states_for(self, states: Tensor, task: Kind) -> Tensor:
        return states.split(self.width, 1)[list(self.towers).index(_tower_of(task))]


def _tower_of(task: Kind) -> str:
    return task.task.part_of or task.name
