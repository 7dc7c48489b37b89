"""The teacher's encoder: convolutions over what a frozen, pretrained transformer makes of words."""

import numpy as np
import torch
from torch import Tensor, nn

from polytag.text.features import Space
from polytag_training.network.encoder import Encoder
from polytag_training.network.layers import Convolutions, Dense, TensorInputs
from polytag_training.network.settings import NetworkSettings
from polytag_training.teacher.reader import ENTITY_TAGS, SpacyReader, Text


class PretrainedEncoder(Encoder):
    """It is shown spaCy's entities too, so it need only learn where to correct them."""

    radius = 0  # it reads a whole passage, so it cannot be run in overlapping slices

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.read = SpacyReader(settings.transformer)
        self.width = settings.encoder.width
        self.standardise = nn.BatchNorm1d(self.read.width, momentum=0.01, affine=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.entry = Dense(self.read.width, self.width)
        self.entities = nn.Embedding(len(ENTITY_TAGS), self.width)
        self.convolutions = Convolutions(settings.encoder, settings.dropout)

    def forward(self, inputs: TensorInputs) -> dict[str, Tensor]:
        words, passages = inputs.arrays.words, inputs.arrays.segments
        spaces = (inputs.arrays["features"][:, -1] != Space.NONE).tolist()
        edges = zip(passages.starts.tolist(), passages.ends.tolist(), strict=True)
        read = self.read([Text(words[start:end], spaces[start:end]) for start, end in edges])
        rows = torch.from_numpy(np.concatenate(read)).to(inputs.device)
        states = self.entry(self.dropout(self.standardise(rows[:, :-1].float())))
        states = states + self.entities(rows[:, -1].long())
        return {"states": self.convolutions(states, inputs)}
