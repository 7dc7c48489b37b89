"""The layers that the encoder and the heads are made of."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from polytag.indexes import Inputs, neighbours_input
from polytag_training.export.graph import Graph
from polytag_training.network.devices import on_device
from polytag_training.network.settings import StackSettings

Tensors = Mapping[str, Tensor]

# In bfloat16, oneDNN compiles a kernel for each new number of rows, which takes longer than the
# product itself. So training rounds that number up.
_ROUND_ROWS = 128


class TensorInputs(dict[str, Tensor]):
    """The serving code's `Inputs`, as tensors on a device."""

    def __init__(self, arrays: Inputs, device: torch.device) -> None:
        super().__init__()
        self.arrays = arrays
        self.device = device

    def __missing__(self, name: str) -> Tensor:
        value = self.arrays[name]
        self[name] = value if isinstance(value, Tensor) else on_device(value, self.device)
        return self[name]


def neighbourhoods(rows: Tensor, neighbours: Tensor) -> Tensor:
    """rows: (n, width); neighbours: (n, 3), where the index n reads zeros -> (n, 3 * width)."""
    padded = functional.pad(rows, (0, 0, 0, 1))
    return padded.index_select(0, neighbours.flatten()).view(len(rows), 3 * rows.shape[1])


class Translatable(nn.Module):
    """A layer that knows its own ONNX form."""

    def translate(self, graph: Graph, path: str, *values: str) -> str:
        """Add the layer to a graph. `values` name the arguments of `forward`."""
        raise NotImplementedError


class Dense(nn.Linear):
    """A linear layer or, given each row's `neighbours`, a convolution."""

    def forward(self, rows: Tensor, neighbours: Tensor | None = None) -> Tensor:
        rows = rows if neighbours is None else neighbourhoods(rows, neighbours)
        if self.training and torch.is_autocast_enabled("cpu"):
            padded = functional.pad(rows.bfloat16(), (0, 0, 0, -len(rows) % _ROUND_ROWS))
            return super().forward(padded)[: len(rows)]
        return super().forward(rows)


class MaxOverTime(Translatable):
    """Put each sentence's element-wise maximum in its first row.

    rows: (n, width); first_row: (n,), the row at which each row's sentence starts.
    """

    def forward(self, rows: Tensor, first_row: Tensor) -> Tensor:
        return rows.scatter_reduce(0, first_row[:, None].expand_as(rows), rows, "amax")

    def translate(self, graph: Graph, path: str, *values: str) -> str:
        rows, first_row = values
        places = graph.node("Unsqueeze", first_row, graph.constant([1]))
        return graph.node("ScatterND", rows, places, rows, reduction="max")


class Convolutions(nn.Module):
    """x = x + relu(conv(x)) for each dilation, or x + dense(relu(conv(x))) with an inner width."""

    def __init__(self, settings: StackSettings, dropout: float) -> None:
        super().__init__()
        width, inner_width = settings.width, settings.inner_width
        self.dilations = settings.dilations
        self.filters = nn.ModuleList(Dense(3 * width, inner_width or width) for _ in self.dilations)
        self.projections = nn.ModuleList(
            Dense(inner_width, width) if inner_width else nn.Identity() for _ in self.dilations
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, rows: Tensor, inputs: Tensors, over_tokens: bool = False) -> Tensor:
        for i, dilation in enumerate(self.dilations):
            neighbours = inputs[neighbours_input(dilation, over_tokens=over_tokens)]
            hidden = self.filters[i](rows, neighbours).relu()
            rows = rows + self.projections[i](self.dropout(hidden))
        return rows


class Stack(nn.Module):
    """A hidden layer and convolutions over it; or nothing, if the settings have no width."""

    def __init__(self, input_width: int, settings: StackSettings, dropout: float) -> None:
        super().__init__()
        self.width = settings.width or input_width
        self.entry = Dense(input_width, self.width) if settings.width else None
        self.convolutions = Convolutions(settings, dropout)

    def forward(self, rows: Tensor, inputs: Tensors, over_tokens: bool = False) -> Tensor:
        return (
            self.convolutions(self.entry(rows).relu(), inputs, over_tokens) if self.entry else rows
        )
