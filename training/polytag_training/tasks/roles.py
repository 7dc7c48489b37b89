"""The role head, which tags (predicate, token) pairs, and the argument head, which weighs spans."""

from collections.abc import Iterable
from random import Random
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

import polytag
from polytag.bundle.manifest import YES
from polytag.bundle.rolesets import N_TRAIT_ROWS, traits_of
from polytag.indexes import MAX_DISTANCE, Indexes, Inputs
from polytag.pipeline.run import Pipeline
from polytag.tasks.bio import bio_labels
from polytag.tasks.parse.scoring import parse
from polytag.tasks.roles.paths import N_HEIGHTS, N_PLACES
from polytag.tasks.roles.rolesets import FIRST_SENSES
from polytag.tasks.roles.scoring import (
    ARGUMENT_HEAD,
    PAIR_STATES,
    RoleScorer,
    RoleTags,
    role_inputs,
)
from polytag_training.data.examples import Sentence, spans_of
from polytag_training.data.targets import cross_entropy, known_labels
from polytag_training.network.devices import on_device
from polytag_training.network.layers import Convolutions, Dense, MaxOverTime, Stack, Tensors
from polytag_training.network.recurrence import Recurrence
from polytag_training.network.settings import HeadSettings
from polytag_training.scoring.metrics import Key, Tallies, Tally, scores_by_key
from polytag_training.scoring.running import annotate_gold
from polytag_training.tasks.base import Kind, Step

if TYPE_CHECKING:
    from polytag_training.network.network import Network, Tape

_AUXILIARY_SHARE = 0.1  # auxiliaries are scored only when a caller names them, so few are needed
_HIDDEN_TRAITS = 0.1  # of frames, since the roleset that the head is told of may be the wrong one
_RARE_ROLE = 1e-4  # roles with a smaller share of all arguments are left out
_UNSCORED_ROLES = ("V", "C-V")


class TreePaths(nn.Module):
    """G anchor + (H anchor * I predicate) + tables for the path -> (n_pairs, width)."""

    def __init__(self, input_width: int, width: int, n_relations: int) -> None:
        super().__init__()
        self.anchor, self.anchor_factor, self.predicate_factor = (
            Dense(input_width, width) for _ in range(3)
        )
        sizes = {"pair_relation": n_relations, "pair_branch": n_relations, "pair_place": N_PLACES}
        self.tables = nn.ModuleDict(
            {name: nn.Embedding(n * N_HEIGHTS, width) for name, n in sizes.items()}
        )
        for table in self.tables.parameters():
            nn.init.normal_(table, std=0.2)

    def forward(self, states: Tensor, predicates: Tensor, inputs: Tensors) -> Tensor:
        anchors = inputs["pair_anchor"]
        total = self.predicate_factor(predicates).index_select(0, inputs["pair_frame"])
        total = total * self.anchor_factor(states).index_select(0, anchors)
        total = total + self.anchor(states).index_select(0, anchors)
        for name, table in self.tables.items():
            total = total + table(inputs[name]).type_as(total)
        return total


class RoleHead(nn.Module):
    """Scores each (predicate, token) pair -> (n_pairs, n_labels).

    pair = relu(A token + B predicate + (C token * D predicate) + E max(sentence) + F[distance]),
    then convolutions along the pairs of each frame. `RoleScorer.score_pairs` makes the inputs.
    With the setting `tree`, the states are the parser's, and each pair's path joins the sum.
    With `traits`, those of the predicate's roleset are added to its state.
    """

    def __init__(self, settings: HeadSettings, network: Network) -> None:
        super().__init__()
        width, dropout = settings.width, network.settings.dropout
        source = network.settings.heads["parse"] if settings.tree else network.encoder
        self.sentence = Stack(source.width, settings.sentence, dropout)
        self.token, self.token_factor, self.predicate, self.predicate_factor = (
            Dense(self.sentence.width, width) for _ in range(4)
        )
        self.pool = MaxOverTime() if settings.pool else None
        self.pooled = Dense(width, width) if settings.pool else None
        self.distance = nn.Embedding(2 * MAX_DISTANCE + 1, width)
        nn.init.normal_(self.distance.weight, std=0.3)
        n_relations = len(network.settings.labels["relation"]) if settings.tree else 0
        self.paths = TreePaths(self.sentence.width, width, n_relations) if n_relations else None
        self.traits = nn.Embedding(N_TRAIT_ROWS, width) if settings.traits else None
        self.trait_factor = Dense(width, self.sentence.width) if settings.traits else None
        if self.traits:
            nn.init.normal_(self.traits.weight, std=0.1)
        self.recurrence = Recurrence(width) if settings.recurrent else None
        self.convolutions = Convolutions(settings, dropout)
        self.output = Dense(width, len(network.settings.labels["role"]))

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        states = self.sentence(inputs["states"], inputs, over_tokens=True)
        token_of, frame_of = inputs["pair_token"], inputs["pair_frame"]
        predicates = states.index_select(0, inputs["predicates"])
        if self.traits and self.trait_factor:
            predicates = predicates + self.trait_factor(self.traits(inputs["traits"]).sum(1))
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
            pairs = pairs + self.paths(states, predicates, inputs)
        # Tables are float32, which would otherwise spread to every layer of a bfloat16 run.
        pairs = (pairs + product + self.distance(inputs["pair_distance"]).type_as(product)).relu()
        if self.recurrence:
            pairs = self.recurrence(pairs, frame_of)
        pairs = self.convolutions(pairs, inputs)
        return {"role": self.output(pairs), PAIR_STATES: pairs}


class ArgumentHead(nn.Module):
    """Weighs each candidate span as a whole -> (n_candidates, 1 + n_types).

    Its `states` are the role head's pairs, and `RoleScorer.score_spans` makes its other inputs.
    The scores add to the log of the prior, so they start at zero.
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
        ends = [inputs["states"].index_select(0, inputs[e]) for e in ("first_pair", "last_pair")]
        hidden = self.edges(torch.cat(ends, 1)) + self.prior(inputs["prior"])
        return {"weight": self.output((hidden + self.length(inputs["span_length"])).relu())}


class Roles(Kind):
    def head(self, settings: HeadSettings, network: Network) -> nn.Module:
        return RoleHead(settings, network)

    def also_reads(self, network: Network) -> tuple[str, ...]:
        settings = network.settings.heads[self.name]
        return ("parse",) * settings.tree + (FIRST_SENSES,) * settings.traits

    def reads_encoder(self, network: Network) -> bool:
        return not network.settings.heads[self.name].tree

    def classes(self, layer: str, sentences: Iterable[Sentence]) -> list[str]:
        counts = known_labels(frame.roles for each in sentences for frame in each.frames)
        begins = {tag[2:]: count for tag, count in counts.items() if tag.startswith("B-")}
        least = _RARE_ROLE * sum(begins.values())
        return bio_labels(sorted(role for role, count in begins.items() if count > least))

    def loss(self, step: Step) -> Tensor | None:
        frames = {
            row: frame
            for row, frame in step.batch.frames()
            if len(frame.roles)
            and (not frame.is_auxiliary or step.random.random() < _AUXILIARY_SHARE)
        }
        if not frames:
            return None
        tape, scorer = step.tape, _scorer(step.network)
        table = step.network.lexicon.rolesets
        traits = traits_of([table.named(frame.roleset) for frame in frames.values()])
        traits[step.random.random(len(traits)) < _HIDDEN_TRAITS] = 0
        tokens, predicates = _tokens(tape, step.inputs()), np.array(list(frames))
        pairs, outputs = scorer.score_pairs(tape.run, tokens, predicates, traits)
        targets = step.targets["role"]([frame.roles for frame in frames.values()])
        loss = cross_entropy(tape.scores[self.name]["role"], targets)
        if scorer.has_argument_head:
            # The network's own tags propose the spans, and the target tags say how right each is.
            spans = scorer.score_spans(tape.run, pairs, outputs)
            wanted = RoleTags(targets, pairs, scorer.begin_verb).prior(spans.firsts, spans.lasts)
            weights = tape.scores[ARGUMENT_HEAD]["weight"].float()
            loss = loss + cross_entropy(
                weights + on_device(spans.prior, weights.device).log(), wanted
            )
        return loss

    def sample(self, tape: Tape, sentences: Inputs) -> Inputs:
        return _sample(self.name, tape, sentences)

    def calibrated_by(self) -> tuple[str, ...]:
        return ("srl",)

    @staticmethod
    def score(tallies: Tallies, gold: Sentence, found: polytag.Sentence) -> None:
        if "predicate" in gold.layers and found.frames is not None:
            _score_roles(tallies["srl"], gold, found)

    @staticmethod
    def score_further(tallies: Tallies, pipeline: Pipeline, sentences: list[Sentence]) -> None:
        """With the gold predicates given, which is also how rolesets are scored."""
        framed = [each for each in sentences if each.frames and "predicate" in each.layers]
        if "srl" in pipeline.tasks:
            for gold, found in annotate_gold(pipeline, framed, ["srl"], give_predicates=True):
                _score_roles(tallies["srl, given predicates"], gold, found)
                for expected, frame in zip(gold.frames, found.frames or (), strict=True):
                    tallies["rolesets"].add_choice(expected.roleset, frame.roleset)


class Arguments(Kind):
    reads = "srl"

    def head(self, settings: HeadSettings, network: Network) -> nn.Module:
        n_types = len(network.settings.labels["role"]) // 2
        return ArgumentHead(network.settings.heads[self.reads].width, n_types, settings.width)

    def gives_probabilities(self, output: str) -> bool:
        return True

    def sample(self, tape: Tape, sentences: Inputs) -> Inputs:
        return _sample(self.name, tape, sentences)


def likeliest_predicates(tape: Tape, sentences: Inputs) -> Indexes:
    """About as many as real text has, however well the predicate head has been trained."""
    probabilities = tape.run("predicate", sentences)["predicate"][:, YES]
    return np.sort((-probabilities).argsort()[: 1 + len(probabilities) // 7])


def _sample(head: str, tape: Tape, sentences: Inputs) -> Inputs:
    scorer, predicates = _scorer(tape.network), likeliest_predicates(tape, sentences)
    traits = traits_of(Random(0).choices(tape.network.lexicon.rolesets.rolesets, k=len(predicates)))
    pairs, outputs = scorer.score_pairs(tape.run, _tokens(tape, sentences), predicates, traits)
    scorer.score_spans(tape.run, pairs, outputs)
    return tape.inputs[head]


def _tokens(tape: Tape, sentences: Inputs) -> Inputs:
    """A role head learns from the parser's own trees, since those are what it will be given."""
    settings = tape.network.settings
    tree = (
        parse(tape.run, sentences, settings.labels["relation"])
        if settings.heads["srl"].tree
        else None
    )
    return role_inputs(sentences, tree)


def _scorer(network: Network) -> RoleScorer:
    return RoleScorer(network.settings.labels["role"], ARGUMENT_HEAD in network.tasks)


def _score_roles(tally: Tally, gold: Sentence, found: polytag.Sentence) -> None:
    """Compare (predicate, span, label), except at tokens that the corpus left unannotated."""
    expected = {(frame.token, *span) for frame in gold.frames for span in spans_of(frame.roles)}
    predicted: dict[Key, float] = {}
    for frame in found.frames or ():
        if gold.layers["predicate"][frame.token]:
            predicted |= scores_by_key(frame.arguments, frame.token)
    tally.add_spans(
        {key for key in expected if key[-1] not in _UNSCORED_ROLES},
        {key: score for key, score in predicted.items() if key[-1] not in _UNSCORED_ROLES},
    )
