"""Semantic roles: a roleset and arguments for each predicate of a reading."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import astuple

from polytag.arguments import ARGUMENT_HEAD, PAIR_STATES, RoleTags, fit_together
from polytag.bio import LEAST_CONFIDENCE, Spans, span_types
from polytag.bundle import Model
from polytag.glosses import MODIFIERS
from polytag.layout import Inputs, Segments, pair_inputs
from polytag.reading import Reading
from polytag.results import Argument, Frame, Span, Token
from polytag.rolesets import Roleset
from polytag.senses import RolesetChooser
from polytag.spans import Calibration, names_of, span_columns

PAIR_BUDGET = 1536  # (predicate, token) pairs scored at once, few enough to stay in cache

_ONCE_ONLY = ("V", *(f"ARG{number}" for number in range(6)))


class FrameFinder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._head = model.manifest.heads["srl"]
        self._types = span_types(self._head.labels["role"])
        self._begin_verb = self._head.labels["role"].index("B-V")
        self._is_once_only = np.isin(self._types, _ONCE_ONLY)
        self._bases = [label.removeprefix("C-").removeprefix("R-") for label in self._types]
        self._bases = [label.removesuffix("-DSP") for label in self._bases]
        self._calibrate = Calibration(self._head)
        self._choose_rolesets = RolesetChooser(model)

    def blocks(self, reading: Reading, tokens: Sequence[Token]) -> Iterator[list[Frame]]:
        """Yield the frames of all predicates in order, a bounded block at a time."""
        rows = reading.predicates
        rolesets: list[Roleset | None] = [None] * len(rows)
        if "roleset" in self._model.manifest.heads:
            words = [tokens[row] for row in rows.tolist()]
            rolesets = self._choose_rolesets(reading.states, rows, words, reading.is_given)
        sentences = reading.sentences
        reached = sentences.lengths[sentences.owner[rows]].cumsum()
        first = 0
        while first < len(reached):
            room = PAIR_BUDGET + (reached[first - 1] if first else 0)
            block = slice(first, max(first + 1, int(reached.searchsorted(room, "right"))))
            yield self._score(reading, block, rolesets[block])
            first = block.stop

    def _score(self, reading: Reading, block: slice, rolesets: list[Roleset | None]) -> list[Frame]:
        sentences, predicates = reading.sentences, reading.predicates[block]
        first, last = sentences.owner[predicates[0]], sentences.owner[predicates[-1]]
        offset = sentences.starts[first]
        inputs = pair_inputs(Segments(sentences.lengths[first : last + 1]), predicates - offset)
        inputs["states"] = reading.states[offset : sentences.ends[last]]
        spans = self._decode(inputs, reading.predicate_chances[block])
        owners = inputs.segments.owner[spans.starts]
        starts = inputs["pair_token"][spans.starts] + offset
        columns = span_columns(reading, starts, starts + spans.ends - spans.starts)

        labels, owner_list = names_of(spans.types, self._types), owners.tolist()
        described = [roleset.meanings if roleset else {} for roleset in rolesets]
        meanings = [
            MODIFIERS.get(base) or described[owner].get(base)
            for base, owner in zip(names_of(spans.types, self._bases), owner_list, strict=True)
        ]
        heads: list[Span] = []
        arguments: list[list[Argument]] = [[] for _ in rolesets]
        found = map(Argument, labels, *columns, self._calibrate(spans.confidence), meanings)
        for owner, span in zip(owner_list, found, strict=True):
            if span.label == "V":
                heads.append(Span(*astuple(span)[:-1]))
            else:
                arguments[owner].append(span)
        return [
            Frame(head.token_start, roleset.name if roleset else None, head, each)
            for head, roleset, each in zip(heads, rolesets, arguments, strict=True)
        ]

    def _decode(self, inputs: Inputs, predicate_chances: np.ndarray) -> Spans:
        """Each frame's V and arguments, as spans of pairs."""
        scored, owner = self._model.run("srl", inputs), inputs.segments.owner
        candidates = RoleTags(scored["role"], inputs, self._begin_verb).argument_inputs()
        firsts, chances = candidates["first_pair"], candidates["prior"]
        is_verb = scored["role"][firsts, self._begin_verb] > 0
        if ARGUMENT_HEAD in self._model.manifest.heads:
            candidates["states"] = scored[PAIR_STATES]
            chances = chances * self._model.run(ARGUMENT_HEAD, candidates)["weight"]
            chances /= chances.sum(1, keepdims=True)
        classes = np.where(is_verb, self._begin_verb, chances[:, 1:].argmax(1) + 1)
        confidence = chances[np.arange(len(firsts)), classes] * predicate_chances[owner[firsts]]
        is_likely = (confidence >= LEAST_CONFIDENCE) & (classes != self._begin_verb)
        spans = Spans(firsts, candidates["last_pair"] + 1, classes - 1, confidence)
        spans = spans.where(is_likely | is_verb)
        return fit_together(spans, owner[spans.starts], self._is_once_only)
