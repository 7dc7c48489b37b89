"""Semantic roles: a roleset and arguments for each predicate of a reading."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import astuple

from polytag.bio import LEAST_CONFIDENCE, decode_spans, span_types
from polytag.bundle import Model
from polytag.glosses import MODIFIERS
from polytag.layout import Indexes, Segments, pair_inputs
from polytag.reading import Reading
from polytag.results import Argument, Frame, Span, Token
from polytag.rolesets import Roleset
from polytag.senses import RolesetChooser
from polytag.spans import Calibration, names_of, span_columns

PAIR_BUDGET = 1536  # (predicate, token) pairs scored at once, few enough to stay in cache

_ONCE_ONLY = frozenset(f"ARG{number}" for number in range(6))


class FrameFinder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._head = model.manifest.heads["srl"]
        self._types = span_types(self._head.labels["role"])
        self._begin_verb = self._head.labels["role"].index("B-V")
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
        chances = self._model.run("srl", inputs)["role"]

        pairs, own_tokens = inputs.segments, sentences.position[predicates]
        pin_predicates(chances, pairs.starts + own_tokens, self._begin_verb)
        spans = decode_spans(chances, pairs)
        of_predicates = reading.predicate_chances[block][pairs.owner[spans.starts]]
        spans = spans._replace(confidence=spans.confidence * of_predicates)
        is_predicate = spans.types == self._begin_verb - 1
        spans = spans.where((spans.confidence >= LEAST_CONFIDENCE) | is_predicate)
        owners = pairs.owner[spans.starts]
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
            Frame(head.token_start, roleset.name if roleset else None, head, without_repeats(each))
            for head, roleset, each in zip(heads, rolesets, arguments, strict=True)
        ]


def pin_predicates(chances: np.ndarray, own_rows: Indexes, begin_verb: int) -> None:
    """Make V begin at each frame's own token and nowhere else, so no argument can cover it."""
    chances[:, begin_verb] = 0
    chances[own_rows] = 0
    chances[own_rows, begin_verb] = 1


def without_repeats(arguments: list[Argument]) -> list[Argument]:
    """Keep only the likeliest span for each of ARG0 to ARG5."""
    if len({argument.label for argument in arguments}) == len(arguments):
        return arguments
    best = {a.label: a for a in sorted(arguments, key=lambda a: a.score) if a.label in _ONCE_ONLY}
    return [argument for argument in arguments if best.get(argument.label, argument) is argument]
