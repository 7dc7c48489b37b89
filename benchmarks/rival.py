"""spaCy behind polytag's own interfaces, giving the same results less the semantic roles.

`python -m benchmarks.rival serve` is polytag's server, queue and JSON with spaCy as its pipeline.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import spacy
from spacy.tokens import Doc
from spacy.tokens import Span as SpacySpan

from polytag import Document, Sentence, Span, Token
from polytag.pipeline import MAIN_TASKS, Portion
from polytag.slicing import TOKEN_BUDGET
from polytag.sources import LONGEST_SENTENCE, Source

MODEL = "en_core_web_sm"
BATCH_SIZE_VARIABLE = "RIVAL_BATCH_SIZE"


def to_document(doc: Doc) -> Document:
    sentences = {
        s.start: Sentence(s.text, s.start_char, s.end_char, _tokens(s), [], []) for s in doc.sents
    }
    for field, spans in ("chunks", doc.noun_chunks), ("entities", doc.ents):
        for span in spans:
            first = span.sent.start
            place = span.start_char, span.end_char, span.start - first, span.end - first
            getattr(sentences[first], field).append(Span(span.label_, span.text, *place, 1.0))
    return Document(list(sentences.values()))


def _tokens(sentence: SpacySpan) -> list[Token]:
    return [Token(t.text, t.idx, t.idx + len(t), t.tag_, t.pos_, t.lemma_) for t in sentence]


class RivalPipeline:
    """As much of `Pipeline` and `Slice` as the server uses."""

    tasks = MAIN_TASKS
    longest = LONGEST_SENTENCE
    budget = TOKEN_BUDGET

    def __init__(self) -> None:
        self.nlp = spacy.load(MODEL)
        self.nlp.batch_size = int(os.environ.get(BATCH_SIZE_VARIABLE, 32))

    def choose_tasks(self, tasks: object) -> frozenset[str]:
        return frozenset(self.tasks)

    def slices(self, sources: Iterable[Source], tasks: object) -> Iterator["_Slice"]:
        docs = self.nlp.pipe("".join(source.blocks) for source in sources)
        yield _Slice([Portion(to_document(doc).sentences, True) for doc in docs])


class _Slice(msgspec.Struct):
    portions: list[Portion]

    def read(self) -> None:
        return None

    def annotate(self) -> Iterator[None]:
        return iter(())


def annotate(path: str) -> None:
    """What `polytag annotate --input lines` does."""
    with open(path, encoding="utf-8") as lines:  # noqa: PTH123
        for doc in RivalPipeline().nlp.pipe(line.rstrip("\n") for line in lines):
            sys.stdout.buffer.write(msgspec.json.encode(to_document(doc)) + b"\n")


def serve() -> None:
    from polytag_app.cli import main
    from polytag_app.service import engine

    swapped: Any = engine
    swapped.Pipeline = lambda *model, **limits: RivalPipeline()
    main()


if __name__ == "__main__":
    serve() if sys.argv[1] == "serve" else annotate(sys.argv[2])
