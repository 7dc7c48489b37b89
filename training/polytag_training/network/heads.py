"""The heads. Each reads the encoder's `states` and gives scores by name."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from polytag.arguments import PAIR_STATES
from polytag.layout import MAX_DISTANCE
from polytag_training.network.layers import (
    Convolutions,
    Dense,
    MaxOverTime,
    Recurrence,
    Stack,
    Tensors,
)
from polytag_training.network.paths import TreePaths
from polytag_training.network.settings import HeadSettings


class TokenHead(nn.Module):
    """states: (n_tokens, width) -> (n_tokens, size) for each named output."""

    def __init__(
        self, input_width: int, sizes: Mapping[str, int], settings: HeadSettings, dropout: float
    ) -> None:
        super().__init__()
        self.names = list(sizes)
        self.stack = Stack(input_width, settings, dropout)
        self.outputs = nn.ModuleList(Dense(self.stack.width, size) for size in sizes.values())

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        hidden = self.stack(inputs["states"], inputs)
        return {name: output(hidden) for name, output in zip(self.names, self.outputs, strict=True)}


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


class RoleHead(nn.Module):
    """Scores each (predicate, token) pair -> (n_pairs, n_labels).

    pair = relu(A token + B predicate + (C token * D predicate) + E max(sentence) + F[distance]),
    then convolutions along the pairs of each frame. The inputs are `layout.pair_inputs`.
    If the encoder gives a parse with `n_relations`, each pair's path in it joins the sum.
    """

    def __init__(
        self,
        input_width: int,
        n_labels: int,
        settings: HeadSettings,
        dropout: float,
        pool: bool,
        n_relations: int,
    ) -> None:
        super().__init__()
        width = settings.width
        self.sentence = Stack(input_width, settings.sentence, dropout)
        self.token, self.token_factor, self.predicate, self.predicate_factor = (
            Dense(self.sentence.width, width) for _ in range(4)
        )
        self.pool = MaxOverTime() if pool else None
        self.pooled = Dense(width, width) if pool else None
        self.distance = nn.Embedding(2 * MAX_DISTANCE + 1, width)
        nn.init.normal_(self.distance.weight, std=0.3)
        self.paths = TreePaths(self.sentence.width, width, n_relations) if n_relations else None
        self.recurrence = Recurrence(width) if settings.recurrent else None
        self.convolutions = Convolutions(settings, dropout)
        self.output = Dense(width, n_labels)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        states = self.sentence(inputs["states"], inputs, "token_")
        token_of, frame_of = inputs["pair_token"], inputs["pair_frame"]
        predicates = states.index_select(0, inputs["predicates"])
        tokens, frames = self.token(states), self.predicate(predicates)
        if self.pool and self.pooled:
            maxima = self.pool(tokens, inputs["sentence_start"])
            frames = frames + self.pooled(
                maxima.index_select(0, inputs["predicate_sentence_start"])
            )
        product = self.token_factor(states).index_select(0, token_of)
        product = product * self.predicate_factor(predicates).index_select(0, frame_of)
        pairs = tokens.index_select(0, token_of) + frames.index_select(0, frame_of)
        if self.paths:
            pairs = pairs + self.paths(states, inputs)
        # Tables are float32, which would otherwise spread to every layer of a bfloat16 run.
        pairs = (pairs + product + self.distance(inputs["pair_distance"]).type_as(product)).relu()
        if self.recurrence:
            pairs = self.recurrence(pairs, frame_of)
        pairs = self.convolutions(pairs, inputs)
        return {"role": self.output(pairs), PAIR_STATES: pairs}


class ArgumentHead(nn.Module):
    """Weighs each candidate span as a whole -> (n_candidates, 1 + n_types).

    Its `states` are the role head's pairs, and its other inputs `RoleTags.argument_inputs`. The
    scores add to the log of the prior, so they start at zero.
    """

    def __init__(self, pair_width: int, n_types: int, width: int) -> None:
        super().__init__()
        self.edges = Dense(2 * pair_width, width)
        self.prior = Dense(1 + n_types, width)
        self.length = nn.Embedding(MAX_DISTANCE + 1, width)
        self.output = Dense(width, 1 + n_types)
        nn.init.normal_(self.length.weight, std=0.1)
        nn.init.zeros_(self.output.weight)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        edges = [inputs["states"].index_select(0, inputs[f"{e}_pair"]) for e in ("first", "last")]
        hidden = self.edges(torch.cat(edges, 1)) + self.prior(inputs["prior"])
        return {"weight": self.output((hidden + self.length(inputs["span_length"])).relu())}
