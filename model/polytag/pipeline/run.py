"""The way of a request, in five steps. Each makes a new value and changes none that it is given.

1. `pack`: documents are cut into sections, which become tokens, in batches.
2. `encode`: the encoder reads each batch, once.
3. `split`: the tokens are cut into whole sentences.
4. `annotate`: each task that is needed runs its head and decodes it,
5. and the results are assembled.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from types import GeneratorType
from typing import Any

import numpy as np

from polytag.bundle.manifest import Model
from polytag.indexes import Indexes
from polytag.options import Options, choose_tasks
from polytag.pipeline.assemble import Portion, assemble, join_portions
from polytag.pipeline.batches import TOKEN_BUDGET, Batch, pack
from polytag.pipeline.encode import Encoded, encode
from polytag.pipeline.sentences import SentenceBatch, split_sentences
from polytag.pipeline.sources import LONGEST_SENTENCE, Section, Source, cut_sections
from polytag.results import Document
from polytag.tasks.base import Decoder, Found, Steps, finish
from polytag.tasks.registry import decoders_of, plan
from polytag.text.lexemes import Lexer


class Pipeline:
    """Safe across threads. `longest` is the most tokens that a sentence may have."""

    def __init__(
        self, model: Model, *, longest: int = LONGEST_SENTENCE, budget: int = TOKEN_BUDGET
    ) -> None:
        self.model = model
        self.longest = longest
        self.budget = max(budget, 2 * (longest + model.manifest.radius + 1))
        self.lexer = Lexer(model.lexicon.featurizer)
        self.decoders = decoders_of(model)
        self.tasks = [name for name, each in self.decoders.items() if not each.task.part_of]
        self._plan = lru_cache(256)(partial(plan, self.decoders))

    def options(self, tasks: Iterable[str] | None = None, **others: Any) -> Options:
        """Check a caller's options against this model."""
        return Options(choose_tasks(tasks, self.tasks), **others)

    def run(self, sources: Iterable[Source], options: Options) -> Iterator[Portion]:
        """All five steps, lazily."""
        batches = self.pack(cut_sections(sources, options), options)
        encoded = (self.encode(batch, options) for batch in batches)
        for batch in self.split(encoded, options):
            yield from finish(self.annotate(batch, options))

    def documents(self, sources: Iterable[Source], options: Options) -> Iterator[Document]:
        return join_portions(self.run(sources, options))

    def pack(self, sections: Iterable[Section], options: Options) -> Iterator[Batch]:
        return pack(sections, options, self.lexer, self.budget, self.model.manifest.radius)

    def encode(self, batch: Batch, options: Options) -> Encoded:
        return encode(batch, options, self.model, self.lexer, self.longest)

    def split(self, batches: Iterable[Encoded], options: Options) -> Iterator[SentenceBatch]:
        return split_sentences(batches, options, self.longest)

    def annotate(self, batch: SentenceBatch, options: Options) -> Steps[list[Portion]]:
        """Yields between bounded pieces of work, so that the service can let others take a turn."""
        needed, shown = self._plan(options.tasks)
        found = yield from _decode(needed, batch, options)
        return assemble(batch, shown, found, options)

    def scores_pairs(self, options: Options) -> bool:
        """Whether these options need the role head, which scores (predicate, token) pairs."""
        return self.decoders.get("srl") in self._plan(options.tasks).needed

    def count_predicates(self, batch: SentenceBatch, options: Options) -> Indexes:
        """How many each sentence has, found without scoring any pair. The batch has some words."""
        found = finish(_decode(self._plan(frozenset(["predicate"])).needed, batch, options))
        owners = batch.sentences.owner[found["predicate"].rows]
        return np.bincount(owners, minlength=len(batch.sentences.lengths))


def _decode(decoders: Sequence[Decoder], batch: SentenceBatch, options: Options) -> Steps[Found]:
    found: dict[str, Any] = {}
    for decoder in decoders if batch.words else ():
        value = decoder.decode(batch, found, options)
        found[decoder.name] = (yield from value) if isinstance(value, GeneratorType) else value
    return found
