"""Attention over tiles of a sentence. `polytag.tasks.parse.tiles` describes the index arrays."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polytag.tasks.parse.tiles import ATTENTION_WINDOW, TILE
from polytag_training.export.graph import Graph
from polytag_training.network.devices import on_device
from polytag_training.network.layers import Dense, Tensors, Translatable
from polytag_training.network.settings import HeadSettings

_HEAD_WIDTH = 32
_MASKED = -1e4


class TileScores(Translatable):
    """score = query . key / sqrt(width) + a learned bias for their distance, for each head.

    queries, keys: (n_tokens, n_heads * width) -> (n_tiles, n_heads, TILE, window).
    """

    def __init__(self, n_heads: int, width: int, window: int, reach: int) -> None:
        super().__init__()
        self.n_heads, self.width = n_heads, width
        slopes = 2.0 ** -torch.arange(1, n_heads + 1)  # at first each head prefers what is near
        self.bias = nn.Parameter(-slopes[:, None] * torch.arange(-reach, reach + 1).abs().sqrt())
        places = np.arange(window)
        distances = places - places.reshape(-1, TILE, 1)
        self._distances = distances.clip(-reach, reach) + reach  # (n_shifts, TILE, window)
        self._masks = (_MASKED * np.triu(np.ones((window + 1, window), np.float32)))[:, None, None]

    def forward(
        self,
        queries: Tensor,
        keys: Tensor,
        tiles: Tensor,
        rows: Tensor,
        shifts: Tensor,
        sizes: Tensor,
    ) -> Tensor:
        scores = _by_head(queries, tiles, self.n_heads) @ _by_head(keys, rows, self.n_heads).mT
        distances, masks = (on_device(each, keys.device) for each in (self._distances, self._masks))
        biases = self.bias.index_select(1, distances.flatten()).view(-1, *distances.shape)
        return (
            scores / self.width**0.5 + biases.transpose(0, 1).index_select(0, shifts) + masks[sizes]
        )

    def translate(self, graph: Graph, path: str, *values: str) -> str:
        queries, keys, tiles, rows, shifts, sizes = values
        scores = graph.node(
            "FusedMatMul",
            _by_head_in(graph, queries, tiles, self.n_heads, self.width),
            _by_head_in(graph, keys, rows, self.n_heads, self.width),
            transB=1,
            alpha=self.width**-0.5,
            domain="com.microsoft",
        )
        table = graph.constant(self.bias.numpy(force=True), f"{path}.bias")
        biases = graph.node(
            "Gather", table, graph.constant(self._distances.astype(np.int32)), axis=1
        )
        biases = graph.node("Gather", graph.node("Transpose", biases, perm=[1, 0, 2, 3]), shifts)
        masks = graph.node("Gather", graph.constant(self._masks), sizes)
        return graph.node("Add", graph.node("Add", scores, biases), masks)


class TileMixture(Translatable):
    """The values' mean, weighted by softmax(scores) -> (n_tiles, n_heads, TILE, width)."""

    def __init__(self, n_heads: int, width: int) -> None:
        super().__init__()
        self.n_heads, self.width = n_heads, width

    def forward(self, scores: Tensor, values: Tensor, rows: Tensor) -> Tensor:
        return scores.softmax(-1) @ _by_head(values, rows, self.n_heads)

    def translate(self, graph: Graph, path: str, *values: str) -> str:
        scores, vectors, rows = values
        mixed = _by_head_in(graph, vectors, rows, self.n_heads, self.width)
        return graph.node("MatMul", graph.node("Softmax", scores), mixed)


class Untile(Translatable):
    """(n_tiles, n_heads, TILE, width / n_heads) -> (n_tokens, width)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, tiled: Tensor, slots: Tensor) -> Tensor:
        return tiled.transpose(1, 2).reshape(-1, self.width).index_select(0, slots)

    def translate(self, graph: Graph, path: str, *values: str) -> str:
        tiled, slots = values
        rows = graph.node("Transpose", tiled, perm=[0, 2, 1, 3])
        return graph.node(
            "Gather", graph.node("Reshape", rows, graph.constant([-1, self.width])), slots
        )


class Norm(Translatable):
    """Layer normalisation, with no weights of its own since a dense layer always follows."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, rows: Tensor) -> Tensor:
        return functional.layer_norm(rows, [self.width])

    def translate(self, graph: Graph, path: str, *values: str) -> str:
        return graph.node("LayerNormalization", *values, graph.constant(np.ones(self.width, "f")))


class AttentionLayer(nn.Module):
    """x = x + attention(norm(x)), then x = x + dense(relu(dense(norm(x))))."""

    def __init__(self, settings: HeadSettings, dropout: float) -> None:
        super().__init__()
        width, inner_width = settings.width, settings.inner_width or settings.width
        all_heads = settings.attention_width or width
        n_heads = max(1, all_heads // _HEAD_WIDTH)
        self.norm = Norm(width)
        self.query, self.key, self.value = (Dense(width, all_heads) for _ in range(3))
        self.merge = Dense(all_heads, width)
        self.scores = TileScores(n_heads, all_heads // n_heads, ATTENTION_WINDOW, reach=16)
        self.mixture = TileMixture(n_heads, all_heads // n_heads)
        self.untile = Untile(all_heads)
        self.expand, self.contract = Dense(width, inner_width), Dense(inner_width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, rows: Tensor, inputs: Tensors) -> Tensor:
        normal, window = self.norm(rows), inputs["attention_rows"]
        scores = self.scores(
            self.query(normal),
            self.key(normal),
            inputs["tile_rows"],
            window,
            inputs["attention_shifts"],
            inputs["attention_sizes"],
        )
        mixed = self.untile(self.mixture(scores, self.value(normal), window), inputs["tile_slots"])
        rows = rows + self.dropout(self.merge(mixed))
        return rows + self.dropout(self.contract(self.expand(self.norm(rows)).relu()))


def _by_head(vectors: Tensor, rows: Tensor, n_heads: int) -> Tensor:
    """vectors: (n_tokens, n_heads * width); rows: (n_tiles, n) -> (n_tiles, n_heads, n, width)."""
    return vectors.index_select(0, rows.flatten()).view(*rows.shape, n_heads, -1).transpose(1, 2)


def _by_head_in(graph: Graph, vectors: str, rows: str, n_heads: int, width: int) -> str:
    """The same in a graph, where one gather is much quicker than a gather and a transpose."""
    firsts = graph.node(
        "Mul", graph.node("Unsqueeze", rows, graph.constant([1])), graph.constant(n_heads)
    )
    places = graph.node("Add", firsts, graph.constant(np.arange(n_heads)[:, None]))
    return graph.node("Gather", graph.node("Reshape", vectors, graph.constant([-1, width])), places)
