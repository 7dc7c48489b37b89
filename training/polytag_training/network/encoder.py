"""The shared encoder: a lookup table for each feature, then dilated convolutions."""

from collections.abc import Sequence

import torch
from msgspec.structs import replace
from torch import Tensor, nn

from polytag_training.network.layers import Convolutions, Dense, Tensors
from polytag_training.network.settings import NetworkSettings


class Encoder(nn.Module):
    """features: (n_tokens, n_tables) -> states: (n_tokens, width), and the word table's rows.

    If only the tables are shared, each of `n_towers` tasks has its own convolutions, and their
    states stand side by side.
    """

    n_relations = 0  # it gives no parse

    def __init__(
        self, table_sizes: Sequence[int], settings: NetworkSettings, n_towers: int
    ) -> None:
        super().__init__()
        stack, widths = settings.encoder, settings.table_widths
        if settings.context == "window":
            stack = replace(stack, dilations=(1,) * (settings.window // 2))
        self.width = stack.width
        self.radius = sum(stack.dilations)
        self.tables = nn.ModuleList(
            nn.Embedding(size, width, sparse=column == 0)
            for column, (size, width) in enumerate(zip(table_sizes, widths, strict=True))
        )
        for table in self.tables.parameters():
            nn.init.normal_(table, std=0.2)
        self.dropout = nn.Dropout(settings.dropout)
        self.entries = nn.ModuleList(Dense(sum(widths), stack.width) for _ in range(n_towers))
        self.towers = nn.ModuleList(Convolutions(stack, settings.dropout) for _ in range(n_towers))

    @property
    def word_table(self) -> Tensor:
        return self.get_parameter("tables.0.weight")

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        features = inputs["features"]
        rows = [table(features.select(1, column)) for column, table in enumerate(self.tables)]
        embedded = self.dropout(torch.cat(rows, 1))
        states = [
            tower(entry(embedded), inputs)
            for entry, tower in zip(self.entries, self.towers, strict=True)
        ]
        joined = torch.cat(states, 1) if len(states) > 1 else states[0]
        return {"states": joined, "word_vectors": rows[0]}
