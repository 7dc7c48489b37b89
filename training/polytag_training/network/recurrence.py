"""For a teacher's role head: a recurrent layer, which cannot be exported."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from polytag_training.network.layers import Dense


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
