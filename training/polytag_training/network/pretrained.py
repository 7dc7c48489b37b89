"""The teacher's encoder: convolutions over what a frozen, pretrained transformer makes of words."""

import numpy as np
import torch
from torch import Tensor, nn

from polytag.features import Space
from polytag_training.distil.reader import ENTITY_TAGS, SpacyReader, Text
from polytag_training.network.layers import Convolutions, Dense, TensorInputs
from polytag_training.network.settings import NetworkSettings


class PretrainedEncoder(nn.Module):
    """It is shown spaCy's entities too, so it need only learn where to correct them.

    If it is shown the parse, it passes that on: each word's relation, and the step to its governor.
    """

    radius = 0  # it reads a whole passage, so it cannot be run in overlapping slices

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.read = SpacyReader(settings.transformer)
        self.width = settings.encoder.width
        self.standardise = nn.BatchNorm1d(self.read.width, momentum=0.01, affine=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.entry = Dense(self.read.width, self.width)
        self.entities = nn.Embedding(len(ENTITY_TAGS), self.width)
        self.n_relations = len(self.read.grammar.relations) if settings.parse else 0
        if self.n_relations:
            self.tags = nn.Embedding(len(self.read.grammar.tags), self.width)
            self.relations = nn.Embedding(self.n_relations, self.width)
            for table in (self.tags, self.relations):
                nn.init.normal_(table.weight, std=0.3)
            self.governor = Dense(self.width, self.width)
        self.convolutions = Convolutions(settings.encoder, settings.dropout)

    def forward(self, inputs: TensorInputs) -> dict[str, Tensor]:
        words, passages = inputs.arrays.words, inputs.arrays.segments
        spaces = (inputs.arrays["features"][:, -1] != Space.NONE).tolist()
        edges = zip(passages.starts, passages.ends, strict=True)
        read = self.read([Text(words[start:end], spaces[start:end]) for start, end in edges])
        rows = torch.from_numpy(np.concatenate(read)).to(inputs.device)
        states = self.entry(self.dropout(self.standardise(rows[:, :-1].float())))
        states = states + self.entities(rows[:, -1].long())
        if not self.n_relations:
            return {"states": self.convolutions(states, inputs)}
        tags, relations, steps = (
            torch.tensor(each, device=inputs.device) for each in self.read.analyse(read)
        )
        states = states + self.tags(tags) + self.relations(relations)
        governors = torch.arange(len(steps), device=inputs.device) + steps
        states = states + self.governor(states).relu().index_select(0, governors)
        return {
            "states": self.convolutions(states, inputs),
            "parse": torch.stack([relations, steps], 1),
        }
