"""Each predicate's arguments. Pairs are scored in blocks, so that memory stays bounded."""

from collections.abc import Iterator
from itertools import compress
from operator import iadd
from typing import NamedTuple

import numpy as np

from polytag.bundle.manifest import Model
from polytag.bundle.rolesets import traits_of
from polytag.indexes import Indexes, Inputs, Segments, segments_of
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.tasks.base import Decoder, Found, Steps, Task
from polytag.tasks.bio import Spans, span_types
from polytag.tasks.calibration import CalibrationCurve
from polytag.tasks.candidates import fit_together, is_wanted
from polytag.tasks.roles.auxiliaries import AUXILIARY_ROLES, reaches_predicate
from polytag.tasks.roles.predicates import Predicates
from polytag.tasks.roles.rolesets import FIRST_SENSES
from polytag.tasks.roles.scoring import ARGUMENT_HEAD, Candidates, RoleScorer, role_inputs
from polytag.tasks.tags import names_of

PAIR_BUDGET = 3072  # (predicate, token) pairs scored at once; more are no faster
LEAST_PRESENCE = 0.25  # the probability of being an argument of any type that a span needs

_ONCE_ONLY = ("V", "ARGM-MOD", *(f"ARG{number}" for number in range(6)))


class Arguments(NamedTuple):
    """The V and the arguments of every frame in a batch, in order of frame and then of row."""

    frames: list[int]  # each span's predicate, as an index into `Predicates`
    labels: list[str]
    starts: list[int]
    ends: list[int]
    scores: list[float]
    verb_parts: list[tuple[int, int]]  # the rows of a predicate, and of its particle


class ArgumentDecoder(Decoder):
    def __init__(self, name: str, task: Task, model: Model) -> None:
        super().__init__(name, task, model)
        head = model.manifest.heads[name]
        labels = head.labels["role"]
        self._scorer = RoleScorer(labels, ARGUMENT_HEAD in model.manifest.heads)
        self._types = span_types(labels)
        self._is_once_only = np.isin(self._types, _ONCE_ONLY)
        self._verb_parts = np.isin(labels, ["I-V", "B-C-V", "I-C-V"]).nonzero()[0]
        self._calibrate = CalibrationCurve(head.calibration)

    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> Steps[Arguments]:
        arguments = Arguments([], [], [], [], [], [])
        tokens = role_inputs(batch.inputs(), found["parse"] if "parse" in self.task.reads else None)
        traits = traits_of(found[FIRST_SENSES]) if FIRST_SENSES in self.task.reads else None
        for block in _blocks(batch.sentences, found["predicate"].rows):
            if block.start:
                yield
            more = self._decode_block(batch, tokens, traits, found["predicate"], block, options)
            arguments = Arguments._make(map(iadd, arguments, more, strict=True))
        if "pos" not in found:
            return arguments
        return _without_strays(arguments, found["predicate"].rows, found["pos"]["xpos"])

    def results(self, batch: SentenceBatch, found: Found, options: Options) -> dict[str, list[str]]:
        return {}  # arguments reach the caller inside frames

    def _decode_block(
        self,
        batch: SentenceBatch,
        tokens: Inputs,
        traits: Indexes | None,
        predicates: Predicates,
        block: slice,
        options: Options,
    ) -> Arguments:
        sentences, rows = tokens.segments, predicates.rows[block]
        first, last = sentences.owner[rows[0]], sentences.owner[rows[-1]]
        offset = sentences.starts[first]
        arrays = {name: each[offset : sentences.ends[last]] for name, each in tokens.items()}
        if "heads" in arrays:
            arrays["heads"] = arrays["heads"] - offset
        own = Inputs(segments_of(sentences.lengths[first : last + 1].tolist()), **arrays)
        pairs, outputs = self._scorer.score_pairs(
            self.model.run, own, rows - offset, None if traits is None else traits[block]
        )
        frame_of, row_of = pairs["pair_frame"], pairs["pair_token"] + offset
        if (stops := batch.item_stops()) is not None:  # an argument is never in another item
            of_token, of_predicate = stops[row_of], stops[rows[frame_of]]
            is_apart = (of_token != of_predicate) & (of_token > 0) & (of_predicate > 0)
            outputs["role"][is_apart] = np.eye(1, 2 * len(self._types) + 1)
        candidates = self._scorer.score_spans(self.model.run, pairs, outputs)
        spans = self._choose(candidates, frame_of, predicates.probabilities[block], options)
        starts = row_of[spans.starts]
        parts = (outputs["role"][:, self._verb_parts].sum(1) > LEAST_PRESENCE).nonzero()[0]
        return Arguments(
            (frame_of[spans.starts] + block.start).tolist(),
            names_of(spans.types, self._types),
            starts.tolist(),
            (starts + spans.ends - spans.starts).tolist(),
            self._calibrate(spans.confidence).tolist(),
            list(zip(rows[frame_of[parts]].tolist(), row_of[parts].tolist(), strict=True)),
        )

    def _choose(
        self, candidates: Candidates, frame_of: Indexes, of_frames: np.ndarray, options: Options
    ) -> Spans:
        """Spans of pairs. `of_frames` has the probability of each frame's predicate."""
        firsts, lasts, is_verb, _, probabilities = candidates
        begin_verb, of_predicate = self._scorer.begin_verb, of_frames[frame_of[firsts]]
        classes = np.where(is_verb, begin_verb, probabilities[:, 1:].argmax(1) + 1)
        confidence = probabilities[np.arange(len(firsts)), classes] * of_predicate
        spans = Spans(firsts, lasts + 1, classes - 1, confidence)
        is_present = (1 - probabilities[:, 0]) * of_predicate >= LEAST_PRESENCE
        is_kept = is_wanted(spans, is_present, options.min_score, self._calibrate)
        spans = spans.select(is_verb | (is_kept & (classes != begin_verb)))
        places = frame_of[spans.starts] * len(self._types) + spans.types
        return fit_together(spans, np.where(self._is_once_only[spans.types], places, -1))


def _without_strays(arguments: Arguments, predicates: Indexes, tags: list[str]) -> Arguments:
    """Drop each modal and negation that belongs to another verb alone."""
    frames, labels, starts, ends, scores, verb_parts = arguments
    is_kept = [
        label not in AUXILIARY_ROLES or reaches_predicate(tags[start : predicates[frame] + 1])
        for frame, label, start in zip(frames, labels, starts, strict=True)
    ]
    if all(is_kept):
        return arguments
    columns = (list(compress(each, is_kept)) for each in (frames, labels, starts, ends, scores))
    return Arguments._make([*columns, verb_parts])


def _blocks(sentences: Segments, predicates: Indexes) -> Iterator[slice]:
    """Stretches of predicates whose pairs fit the budget, each with at least one."""
    reached = sentences.lengths[sentences.owner[predicates]].cumsum()
    first = 0
    while first < len(reached):
        room = PAIR_BUDGET + (reached[first - 1] if first else 0)
        stop = max(first + 1, int(reached.searchsorted(room, "right")))
        yield slice(first, stop)
        first = stop
