"""The head that ranks the senses which PropBank lists for a predicate."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polytag.bundle.rolesets import candidate_inputs
from polytag.indexes import Inputs
from polytag_training.network.devices import on_device
from polytag_training.network.layers import Dense, Tensors
from polytag_training.network.settings import HeadSettings
from polytag_training.tasks.base import Kind, Step
from polytag_training.tasks.roles import likeliest_predicates

if TYPE_CHECKING:
    from polytag_training.network.network import Network, Tape


class RolesetHead(nn.Module):
    """score = query(predicate's state) . (roleset's vector + kind's vector) -> (n_candidates,)."""

    def __init__(self, input_width: int, n_rolesets: int, n_kinds: int, width: int) -> None:
        super().__init__()
        self.query = Dense(input_width, width)
        self.rolesets = nn.Embedding(n_rolesets, width)
        self.kinds = nn.Embedding(n_kinds, width)
        nn.init.zeros_(self.rolesets.weight)
        nn.init.normal_(self.kinds.weight, std=0.1)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        queries = self.query(inputs["states"].index_select(0, inputs["predicates"]))
        keys = self.rolesets(inputs["candidate_roleset"]) + self.kinds(inputs["candidate_kind"])
        return {"roleset": (queries.index_select(0, inputs["candidate_frame"]) * keys).sum(1)}


class Rolesets(Kind):
    def head(self, settings: HeadSettings, network: Network) -> nn.Module:
        table = network.lexicon.rolesets
        return RolesetHead(
            network.encoder.width, len(table.rolesets), table.n_kinds, settings.width
        )

    def loss(self, step: Step) -> Tensor | None:
        lexicon = step.network.lexicon
        rows, options, answers = [], [], []
        for row, frame in step.batch.frames():
            word, tag = step.batch.inputs.words[row], frame.tag
            flat = lexicon.rolesets.candidates_of(word, lexicon.lemmatize(word, tag), tag)
            names = [lexicon.rolesets.rolesets[number].name for number in flat[::2]]
            if len(names) > 1 and frame.roleset in names:
                rows.append(row)
                options.append(flat)
                answers.append(names.index(frame.roleset))
        if not rows:
            return None
        inputs = candidate_inputs(step.states, np.array(rows), options)
        scores = step.network.read(self.name, inputs)["roleset"].float()
        grid = scores.new_full((len(rows), int(inputs.segments.lengths.max())), -torch.inf)
        places = inputs.segments.owner, inputs.segments.position
        grid[tuple(on_device(each, grid.device) for each in places)] = scores
        wanted = on_device(np.array(answers), grid.device)
        return functional.cross_entropy(grid, wanted, reduction="sum")

    def sample(self, tape: Tape, sentences: Inputs) -> Inputs:
        predicates = likeliest_predicates(tape, sentences)
        return candidate_inputs(sentences["states"], predicates, [(0, 0)] * len(predicates))
