"""spaCy behind polytag's own interfaces, giving the same results less the semantic roles.

`python -m benchmarks.rival serve` is polytag's server, queue and JSON with spaCy as its pipeline.
It needs Linux, where workers are forked and so inherit the swap.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, cast

import msgspec
import spacy
from spacy.tokens import Doc
from spacy.tokens import Span as SpacySpan

from polytag import Document, Sentence, Span, Token
from polytag.options import DEFAULT_TASKS, Options
from polytag.pipeline.assemble import Portion
from polytag.pipeline.batches import TOKEN_BUDGET
from polytag.pipeline.sources import LONGEST_SENTENCE, Section
from polytag.tasks.base import Steps
from polytag.text.prose import Prose

MODEL = "en_core_web_sm"
BATCH_SIZE_VARIABLE = "RIVAL_BATCH_SIZE"


def to_document(doc: Doc, offset: int = 0) -> Document:
    """`offset` is where the Doc starts in its document."""

    def ends(span: SpacySpan) -> tuple[int, int]:
        return offset + span.start_char, offset + span.end_char

    sentences = {s.start: Sentence(s.text, *ends(s), _tokens(s, offset), [], []) for s in doc.sents}
    for field, spans in ("chunks", doc.noun_chunks), ("entities", doc.ents):
        for span in spans:
            first = span.sent.start
            place = *ends(span), span.start - first, span.end - first
            getattr(sentences[first], field).append(Span(span.label_, span.text, *place, 1.0))
    return Document(list(sentences.values()))


def _tokens(sentence: SpacySpan, offset: int) -> list[Token]:
    return [
        Token(t.text, start := offset + t.idx, start + len(t), t.tag_, t.pos_, t.lemma_)
        for t in sentence
    ]


class RivalPipeline:
    """As much of `Pipeline` as the server uses."""

    tasks = DEFAULT_TASKS
    longest = LONGEST_SENTENCE
    budget = TOKEN_BUDGET

    def __init__(self) -> None:
        self.nlp = spacy.load(MODEL)
        self.nlp.batch_size = int(os.environ.get(BATCH_SIZE_VARIABLE, 32))

    def options(self, tasks: object, **others: object) -> Options:
        return Options(frozenset(self.tasks))

    def scores_pairs(self, options: Options) -> bool:
        return False

    def pack(self, sections: Iterable[Section], options: Options) -> Iterator[list[Section]]:
        yield list(sections)

    def encode(self, sections: list[Section], options: Options) -> _Batch:
        docs = list(self.nlp.pipe(cast(Prose, each.content).source for each in sections))
        return _Batch(sections, docs, range(sum(map(len, docs))))

    def split(self, batches: Iterator[_Batch], options: Options) -> Iterator[_Batch]:
        return batches

    def annotate(self, batch: _Batch, options: Options) -> Steps[list[Portion]]:
        yield
        return [
            Portion(to_document(doc, section.offset).sentences, section.is_last)
            for section, doc in zip(batch.sections, batch.docs, strict=True)
        ]


class _Batch(msgspec.Struct):
    sections: list[Section]
    docs: list[Doc]
    words: range


def annotate(path: str) -> None:
    """What `polytag annotate --input lines` does."""
    with open(path, encoding="utf-8") as lines:  # noqa: PTH123
        for doc in RivalPipeline().nlp.pipe(line.rstrip("\n") for line in lines):
            sys.stdout.buffer.write(msgspec.json.encode(to_document(doc)) + b"\n")


def serve() -> None:
    from polytag_app.cli import main
    from polytag_app.service.workers import annotator

    swapped: Any = annotator
    swapped.MeteredPipeline = lambda *model, **limits: RivalPipeline()
    main()


if __name__ == "__main__":
    serve() if sys.argv[1] == "serve" else annotate(sys.argv[2])
