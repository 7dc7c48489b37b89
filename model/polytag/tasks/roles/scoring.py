"""Runs the role head and the argument head. Serving, training, export and labelling all do it here.

The role head tags each (predicate, token) pair. Its tags propose spans, and the argument head
weighs each of those as a whole.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from polytag.bundle.manifest import Run
from polytag.indexes import MAX_DISTANCE, Indexes, Inputs, distance_rows, segments_of
from polytag.tasks.candidates import Extents
from polytag.tasks.parse.scoring import Parse
from polytag.tasks.roles.paths import path_inputs

ARGUMENT_HEAD = "_arguments"
PAIR_STATES = "pair_states"  # the output of the role head that the argument head reads

_LEAST_PRIOR = 1e-4


def role_inputs(tokens: Inputs, tree: Parse | None) -> Inputs:
    """The role head reads the encoder's state, or else the parser's with its tree."""
    if tree is None:
        return tokens
    return Inputs(
        tokens.segments, states=tree.arcs.context, heads=tree.heads, relations=tree.relations
    )


class Candidates(NamedTuple):
    """Spans of pairs that may be a frame's V or arguments."""

    firsts: Indexes
    lasts: Indexes
    is_verb: np.ndarray
    # (n, 1 + n_types): that each is no argument, or one of each type, by its tags.
    prior: np.ndarray
    probabilities: np.ndarray  # the same, as the argument head corrects it


class RoleTags:
    """The probabilities of BIO classes for some frames' pairs, with V fixed where it must be.

    V begins at each frame's own token and nowhere else, so that no argument can cover it.
    """

    def __init__(self, probabilities: np.ndarray, pairs: Inputs, begin_verb: int) -> None:
        own_rows = pairs.segments.starts + pairs.tokens.position[pairs["predicates"]]
        self.probabilities = fixed = probabilities.copy()
        fixed[:, begin_verb] = 0
        fixed[own_rows] = 0
        fixed[own_rows, begin_verb] = 1
        self.extents = Extents(fixed, pairs.segments)

    def prior(self, firsts: Indexes, lasts: Indexes) -> np.ndarray:
        """See `Candidates`. A span is as likely as the weakest decision that it rests on."""
        n_types = self.probabilities.shape[1] // 2
        closing = self.probabilities[lasts, n_types + 1 :]
        closing[firsts == lasts] = 1
        extents = self.extents.probability(firsts, lasts)
        prior = self.probabilities[firsts, : n_types + 1]
        by_type = prior[:, 1:]
        np.minimum(by_type, closing, out=by_type)
        np.minimum(by_type, extents[:, None], out=by_type)
        prior[:, 0] = 1 - by_type.sum(1)
        return np.maximum(prior, _LEAST_PRIOR)


class RoleScorer:
    """`labels` are the role head's classes. A model may lack the argument head."""

    def __init__(self, labels: list[str], has_argument_head: bool) -> None:
        self.begin_verb = labels.index("B-V")
        self.has_argument_head = has_argument_head

    def score_pairs(
        self, run: Run, tokens: Inputs, predicates: Indexes, traits: Indexes | None = None
    ) -> tuple[Inputs, Mapping[str, Any]]:
        """Pair each predicate with every token of its sentence. Each frame is a segment.

        `tokens` comes from `role_inputs`, and has a segment for each sentence. `traits` are those
        of each predicate's roleset, for a head that reads them.
        """
        sentences = tokens.segments
        sentence = sentences.owner[predicates]
        pairs = segments_of(sentences.lengths[sentence].tolist())
        first_token = sentences.starts[sentence]
        token = first_token[pairs.owner] + pairs.position
        inputs = Inputs(
            pairs,
            sentences,
            states=tokens["states"],
            sentence_start=sentences.rows - sentences.position,
            predicates=predicates,
            predicate_sentence_start=first_token,
            traits=traits,
            pair_frame=pairs.owner,
            pair_token=token,
            pair_distance=distance_rows(token - predicates[pairs.owner], MAX_DISTANCE),
        )
        if "heads" in tokens:
            tree = tokens["heads"], tokens["relations"]
            inputs |= path_inputs(*tree, predicates, pairs, token)
        return inputs, run("srl", inputs)

    def score_spans(self, run: Run, pairs: Inputs, outputs: Mapping[str, Any]) -> Candidates:
        """Propose and weigh spans, from what `score_pairs` gave."""
        tags = RoleTags(outputs["role"], pairs, self.begin_verb)
        firsts, lasts = tags.extents.propose()
        probabilities = prior = tags.prior(firsts, lasts)
        if self.has_argument_head:
            inputs = Inputs(
                pairs.segments,
                states=outputs[PAIR_STATES],
                first_pair=firsts,
                last_pair=lasts,
                span_length=np.minimum(lasts - firsts, MAX_DISTANCE),
                prior=prior,
            )
            probabilities = prior * run(ARGUMENT_HEAD, inputs)["weight"]
            probabilities /= probabilities.sum(1, keepdims=True)
        is_verb = tags.probabilities[firsts, self.begin_verb] > 0
        return Candidates(firsts, lasts, is_verb, prior, probabilities)
