"""One slice after the encoder has read it: its states, sentences and predicates."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from polytag import lexemes
from polytag.bundle import Model
from polytag.features import Space
from polytag.layout import Indexes, Inputs, Segments
from polytag.lexemes import Lexer
from polytag.sentences import likely_ends, sentence_ends
from polytag.slicing import Part

YES = 1  # the class that follows "no", in the sentence and predicate heads


class Reading:
    """Rows are the tokens of finished sentences; a window's context is dropped once it is used."""

    def __init__(self, parts: list[Part], model: Model, lexer: Lexer, longest: int) -> None:
        self.parts = parts
        self.model = model
        pieces, words, _, packed = zip(*chain.from_iterable(p.lexemes for p in parts), strict=True)
        numbers = lexer.unpack(packed)
        self._sizes = np.array([len(part.lexemes) for part in parts])
        self._part_ends = self._sizes.cumsum()
        self._part_starts = self._part_ends - self._sizes

        inputs, is_edge = self._encode(words, numbers)
        first = parts[0].n_context
        ends = self._find_ends(inputs, is_edge[1:], numbers[1:, lexemes.BREAK], longest)
        self.n_finished = ends[-1]
        kept = slice(first, self.n_finished)
        self.states = inputs["states"][kept].copy()  # ONNX Runtime's arena never shrinks
        self.words: tuple[str, ...] = words[kept]
        self.sentences = Segments(np.subtract(ends, [first, *ends[:-1]]))
        # Each part's sentences are those up to this index, from where the one before stops.
        self.part_stops = [bisect_right(ends, end) for end in self._part_ends.tolist()]

        # Where each token lies in `text`, and where it lies in its own document.
        self.text = "".join(pieces)
        self.text_ends = numbers[:, lexemes.LENGTH].cumsum()[kept]
        self.text_starts = self.text_ends - numbers[kept, lexemes.WORD_LENGTH]
        self.starts, self.ends = self._offsets(numbers, kept)

        self.predicates: Indexes = np.empty(0, np.int64)
        self.predicate_chances = np.empty(0, np.float32)
        self.is_given = np.empty(0, bool)

    def run(self, head: str) -> Mapping[str, np.ndarray]:
        """Run a head that reads each sentence's states."""
        return self.model.run(head, Inputs(self.sentences, states=self.states))

    def find_predicates(self) -> None:
        """Take the caller's predicates where there are any, and the head's elsewhere."""
        chances = self.run("predicate")["predicate"][:, YES]
        is_given = np.zeros(len(chances), bool)
        first = 0
        for part, stop in zip(self.parts, self.part_stops, strict=True):
            if part.source.predicates is not None:
                for number, sentence in enumerate(range(first, stop), part.n_earlier):
                    rows = slice(self.sentences.starts[sentence], self.sentences.ends[sentence])
                    chances[rows], is_given[rows] = 0, True
                    chances[rows][list(part.source.predicates[number])] = 1
            first = stop
        self.predicates = (chances > 0.5).nonzero()[0]
        self.predicate_chances = chances[self.predicates]
        self.is_given = is_given[self.predicates]

    @property
    def n_pairs(self) -> int:
        return int(self.sentences.lengths[self.sentences.owner[self.predicates]].sum())

    def _encode(self, words: Sequence[str], numbers: np.ndarray) -> tuple[Inputs, np.ndarray]:
        """The encoder's inputs with its `states`, and whether an edge precedes each row."""
        is_edge = np.ones(len(words) + 1, bool)
        is_edge[:-1] = numbers[:, lexemes.BREAK] >= self._spread([part.edge for part in self.parts])
        is_edge[self._part_starts] = True
        edges = is_edge.nonzero()[0]
        features = numbers[:, lexemes.FIRST_FEATURE :].astype(np.int64)
        features[edges[:-1], -1] = np.maximum(features[edges[:-1], -1], Space.SOME)
        inputs = Inputs(Segments(edges[1:] - edges[:-1]), features=features)
        inputs.words = words
        inputs["states"] = self.model.run("encoder", inputs)["states"]
        return inputs, is_edge

    def _offsets(self, numbers: np.ndarray, kept: slice) -> tuple[Indexes, Indexes]:
        in_utf16 = self._spread([part.source.offsets == "utf16" for part in self.parts])[:, None]
        length, word_length = np.where(
            in_utf16,
            numbers[:, lexemes.UTF16_LENGTH : lexemes.BREAK],
            numbers[:, lexemes.LENGTH : lexemes.UTF16_LENGTH],
        ).T
        reached = np.concatenate(([0], length.cumsum()))
        shifts = [part.offset for part in self.parts] - reached[self._part_starts]
        ends = (reached[1:] + shifts.repeat(self._sizes))[kept]
        return ends - word_length[kept], ends

    def _find_ends(
        self, inputs: Inputs, is_end: np.ndarray, breaks: np.ndarray, longest: int
    ) -> list[int]:
        parts = self.parts
        is_auto = [part.source.tokens is None and part.source.split == "auto" for part in parts]
        chances = np.zeros(len(is_end), np.float32)
        if any(is_auto) or inputs.segments.lengths.max() > longest:
            chances = self.model.run("sentence", inputs)["end"][:, YES]
            is_end[:-1] |= likely_ends(chances[:-1], breaks > 0) & self._spread(is_auto)[:-1]
        first, stop = parts[0].n_context, len(is_end)
        if parts[-1].is_window:  # the last tokens lack the right-hand context that they will have
            stop -= self.model.manifest.radius + 1
        ends = (is_end[first:stop].nonzero()[0] + (first + 1)).tolist()
        return list(sentence_ends(first, stop, ends, chances, longest))

    def _spread(self, values: Sequence[int]) -> np.ndarray:
        """Each part's value, for each of its tokens."""
        return np.array(values).repeat(self._sizes)
