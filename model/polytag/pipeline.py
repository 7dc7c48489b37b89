"""The way through: documents -> slices -> the encoder, once -> heads -> sentences."""

from collections.abc import Generator, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from polytag.arguments import ARGUMENT_HEAD
from polytag.bio import LEAST_CONFIDENCE, decode_spans, span_types
from polytag.bundle import Model
from polytag.errors import InputError
from polytag.frames import FrameFinder
from polytag.lexemes import Lexer
from polytag.reading import Reading
from polytag.results import Frame, Sentence, Span, Token
from polytag.slicing import TOKEN_BUDGET, Part, Slicer
from polytag.sources import LONGEST_SENTENCE, Source
from polytag.spans import Calibration, group, names_of, span_columns

MAIN_TASKS = ("pos", "chunk", "ner", "srl")

_NOT_TASKS = ("sentence", "predicate", "roleset", ARGUMENT_HEAD, "similar")
_FIELDS = {"chunk": "chunks", "ner": "entities"}


class Portion(NamedTuple):
    """Consecutive sentences of one document."""

    sentences: list[Sentence]
    is_last: bool


class Slice:
    """The work of one encoder run: `read` it, then step through `annotate`."""

    def __init__(self, pipeline: "Pipeline", parts: list[Part], tasks: frozenset[str]) -> None:
        self._pipeline = pipeline
        self._parts = parts
        self._tasks = tasks
        self._reading: Reading | None = None
        self.n_tokens = sum(len(part.lexemes) for part in parts)
        self.portions = [Portion([], part.is_last) for part in parts]

    def read(self) -> Reading | None:
        """Run the encoder, unless it has run or there are no tokens."""
        if self._reading is None and self.n_tokens:
            pipeline = self._pipeline
            self._reading = Reading(self._parts, pipeline.model, pipeline.lexer, pipeline.longest)
            if "srl" in self._tasks:
                self._reading.find_predicates()
        return self._reading

    def annotate(self) -> Iterator[None]:
        """Run the heads and fill `portions`, yielding after each bounded piece of work."""
        if reading := self.read():
            sentences = yield from self._pipeline.annotate(reading, self._tasks)
            bounds = zip(self.portions, [0, *reading.part_stops], reading.part_stops, strict=False)
            for portion, start, stop in bounds:
                portion.sentences.extend(sentences[start:stop])

    def finish(self) -> list[Portion]:
        for _ in self.annotate():
            pass
        return self.portions


class Pipeline:
    """Safe across threads. `longest` is the most tokens that a sentence may have."""

    def __init__(
        self, model: Model, *, longest: int = LONGEST_SENTENCE, budget: int = TOKEN_BUDGET
    ) -> None:
        self.model = model
        self.longest = longest
        self.budget = max(budget, 2 * (longest + model.manifest.radius + 1))
        self.lexer = Lexer(model.lexicon.featurizer)
        self._heads = model.manifest.heads
        self._types = {
            name: span_types(head.labels[name])
            for name, head in self._heads.items()
            if head.kind == "spans"
        }
        self._calibrations = {name: Calibration(self._heads[name]) for name in self._types}
        self._frames = FrameFinder(model) if "srl" in self._heads else None
        self.tasks = [name for name in self._heads if name not in _NOT_TASKS]
        self._default_tasks = frozenset(MAIN_TASKS).intersection(self.tasks)

    def choose_tasks(self, tasks: Iterable[str] | None) -> frozenset[str]:
        if tasks is None:
            return self._default_tasks
        chosen = frozenset([tasks] if isinstance(tasks, str) else tasks)
        if not chosen.issubset(self.tasks):
            raise InputError(f"`tasks` names an unknown task; choose from {', '.join(self.tasks)}.")
        return chosen

    def slices(self, sources: Iterable[Source], tasks: frozenset[str]) -> Iterator[Slice]:
        """Slices may be finished in any order and on any thread."""
        slicer = Slicer(sources, self.lexer, self.budget, self.model.manifest.radius)
        for parts in slicer:
            work = Slice(self, parts, tasks)
            # The next window starts where this one's last whole sentence ends.
            if parts[-1].is_window and (reading := work.read()):
                slicer.advance(reading.n_finished)
            yield work

    def annotate(
        self, reading: Reading, tasks: frozenset[str]
    ) -> Generator[None, None, list[Sentence]]:
        rows = reading.sentences
        located = partial(map, Token, reading.words, reading.starts.tolist(), reading.ends.tolist())
        needs_tags = "pos" in tasks or (len(reading.predicates) > 0 and "roleset" in self._heads)
        tagged = list(located(*self._tag(reading))) if needs_tags else []
        tokens = group(tagged if "pos" in tasks else list(located()), rows.rows, rows.ends)
        sentences = list(map(Sentence, *span_columns(reading, rows.starts, rows.ends)[:3], tokens))

        for name in (name for name in self._types if name in tasks):
            for sentence, spans in zip(sentences, self._spans(reading, name), strict=True):
                if name in _FIELDS:
                    setattr(sentence, _FIELDS[name], spans)
                else:
                    sentence.custom = {**(sentence.custom or {}), name: spans}
        if "fluency" in tasks:
            for sentence, value in zip(sentences, self._fluency(reading), strict=True):
                sentence.fluency = value
        if self._frames and "srl" in tasks:
            frames: list[Frame] = []
            for block in self._frames.blocks(reading, tagged):
                frames += block
                if len(frames) < len(reading.predicates):
                    yield
            by_sentence = group(frames, reading.predicates, rows.ends)
            for sentence, found in zip(sentences, by_sentence, strict=True):
                sentence.frames = found
        return sentences

    def _tag(self, reading: Reading) -> tuple[list[str], list[str], list[str]]:
        chances, labels = reading.run("pos"), self._heads["pos"].labels
        xpos, upos = (names_of(chances[name].argmax(1), labels[name]) for name in ("xpos", "upos"))
        return xpos, upos, self.model.lexicon.lemmatize.each(reading.words, xpos)

    def _spans(self, reading: Reading, name: str) -> list[list[Span]]:
        found = decode_spans(reading.run(name)[name], reading.sentences)
        if name == "ner":
            found = found.where(found.confidence >= LEAST_CONFIDENCE)
        labels = names_of(found.types, self._types[name])
        columns = span_columns(reading, found.starts, found.ends)
        spans = list(map(Span, labels, *columns, self._calibrations[name](found.confidence)))
        return group(spans, found.starts, reading.sentences.ends)

    def _fluency(self, reading: Reading) -> list[float]:
        """The mean of the tokens' scores, summed as integers so that no order of adding matters."""
        rows = reading.sentences
        scores = np.rint(reading.run("fluency")["fluency"][:, 0] * 1000).astype(np.int64)
        means: list[float] = (np.add.reduceat(scores, rows.starts) // rows.lengths / 1000).tolist()
        return means
