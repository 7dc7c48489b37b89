"""The layers that the encoder and the heads are made of."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from polytag.layout import Inputs
from polytag_training.network.settings import StackSettings

Tensors = Mapping[str, Tensor]


class TensorInputs(dict[str, Tensor]):
    """The serving code's `Inputs`, as tensors on a device."""

    def __init__(self, arrays: Inputs, device: torch.device, **tensors: Tensor) -> None:
        super().__init__(tensors)
        self.arrays = arrays
        self.device = device

    def __missing__(self, name: str) -> Tensor:
        self[name] = tensor = torch.tensor(self.arrays[name], device=self.device)
        return tensor


def neighbourhoods(rows: Tensor, neighbours: Tensor) -> Tensor:
    """rows: (n, width); neighbours: (n, 3), where the index n reads zeros -> (n, 3 * width)."""
    padded = functional.pad(rows, (0, 0, 0, 1))
    return padded.index_select(0, neighbours.flatten()).view(len(rows), 3 * rows.shape[1])


class Dense(nn.Linear):
    """A linear layer or, given each row's `neighbours`, a convolution."""

    def forward(self, rows: Tensor, neighbours: Tensor | None = None) -> Tensor:
        return super().forward(rows if neighbours is None else neighbourhoods(rows, neighbours))


class MaxOverTime(nn.Module):
    """Put each sentence's element-wise maximum in its first row.

    rows: (n, width); first_row: (n,), the row at which each row's sentence starts.
    """

    def forward(self, rows: Tensor, first_row: Tensor) -> Tensor:
        return rows.scatter_reduce(0, first_row[:, None].expand_as(rows), rows, "amax")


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

    def forward(self, rows: Tensor, inputs: Tensors, over: str = "") -> Tensor:
        for i, dilation in enumerate(self.dilations):
            hidden = self.filters[i](rows, inputs[f"{over}neighbours_{dilation}"]).relu()
            rows = rows + self.projections[i](self.dropout(hidden))
        return rows


class Stack(nn.Module):
    """A hidden layer and convolutions over it; or nothing, if the settings have no width."""

    def __init__(self, input_width: int, settings: StackSettings, dropout: float) -> None:
        super().__init__()
        self.width = settings.width or input_width
        self.entry = Dense(input_width, self.width) if settings.width else None
        self.convolutions = Convolutions(settings, dropout)

    def forward(self, rows: Tensor, inputs: Tensors, over: str = "") -> Tensor:
        return self.convolutions(self.entry(rows).relu(), inputs, over) if self.entry else rows


class Recurrence(nn.Module):
    """x + BiLSTM(x) over each segment. Segments of like length are padded and run together."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(width, width, batch_first=True) for _ in range(2))
        self.projection = Dense(2 * width, width)

    def forward(self, rows: Tensor, segment: Tensor) -> Tensor:
        lengths = segment.bincount()
        starts = lengths.cumsum(0) - lengths
        sizes = lengths.clamp(min=16).log2().ceil()
        halves = []
        for is_reversed, lstm in enumerate(self.directions):
            indexes, outputs = [], []
            for size in sizes.unique():
                length, start = lengths[sizes == size, None], starts[sizes == size, None]
                steps = torch.arange(int(length.max()), device=rows.device)
                is_real = steps < length
                index = start + (length - 1 - steps if is_reversed else steps) * is_real
                indexes.append(index[is_real])
                outputs.append(lstm(functional.embedding(index, rows))[0][is_real])
            halves.append(torch.cat(outputs).index_select(0, torch.cat(indexes).argsort()))
        return rows + self.projection(torch.cat(halves, 1))
