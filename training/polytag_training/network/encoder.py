"""The shared encoder: a lookup table for each feature, then dilated convolutions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from polytag_training.network.layers import Convolutions, Dense, Tensors
from polytag_training.network.settings import NetworkSettings

if TYPE_CHECKING:
    from polytag_training.tasks.base import Kind


class Encoder(nn.Module):
    """Anything that gives each token a state for the heads to read."""

    width: int
    radius: int  # how many tokens away it can see

    def states_for(self, states: Tensor, task: Kind) -> Tensor:
        """What one task's head reads of the states."""
        return states


class ConvolutionalEncoder(Encoder):
    """features: (n_tokens, n_tables) -> states: (n_tokens, width), and the word table's rows."""

    def __init__(self, table_sizes: Sequence[int], settings: NetworkSettings) -> None:
        super().__init__()
        widths = settings.table_widths
        self.width = settings.encoder.width
        self.radius = sum(settings.encoder.dilations)
        self.tables = nn.ModuleList(
            nn.Embedding(size, width, sparse=column == 0)
            for column, (size, width) in enumerate(zip(table_sizes, widths, strict=True))
        )
        for table in self.tables.parameters():
            nn.init.normal_(table, std=0.2)
        self.dropout = nn.Dropout(settings.dropout)
        self.entry = Dense(sum(widths), self.width)
        self.convolutions = Convolutions(settings.encoder, settings.dropout)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        features = inputs["features"]
        rows = [table(features.select(1, column)) for column, table in enumerate(self.tables)]
        states = self.convolutions(self.entry(self.dropout(torch.cat(rows, 1))), inputs)
        return {"states": states, "word_vectors": rows[0]}
