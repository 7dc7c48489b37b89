"""A spaCy component, `nlp.add_pipe("polytag")`, that annotates spaCy's own tokens."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

import polytag
from polytag.sources import LONGEST_SENTENCE

_STORE = "polytag.frames"  # frames are kept in `Doc.user_data` as plain values, which serialise


class Argument(NamedTuple):
    span: Span  # its label is the role
    meaning: str | None
    score: float


class Frame(NamedTuple):
    predicate: Span
    roleset: str | None
    arguments: list[Argument]


class Component:
    def __init__(self, tagger: polytag.Tagger, tasks: list[str] | None) -> None:
        self.tagger = tagger
        self.tasks = tasks

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """polytag sizes its own batches."""
        ahead, behind = tee((doc, self._sentences(doc)) for doc in docs)
        words = ([[token.text for token in each] for each in sentences] for _, sentences in ahead)
        results = self.tagger.pipe(words, tasks=self.tasks)
        for (doc, sentences), result in zip(behind, results, strict=True):
            _apply(doc, sentences, result)
            yield doc

    def _sentences(self, doc: Doc) -> list[list[Token]]:
        """The Doc's sentences without white space. If it has none yet, it is given polytag's."""
        if not doc.has_annotation("SENT_START"):
            offsets = [token.idx for token in doc]
            found = self.tagger.annotate(doc.text, tasks=[]).sentences
            starts = {0, *(bisect_left(offsets, sentence.start) for sentence in found[1:])}
            for token in doc:
                token.is_sent_start = token.i in starts
        visible = ([token for token in sentence if not token.is_space] for sentence in doc.sents)
        return [
            tokens[start : start + LONGEST_SENTENCE]
            for tokens in visible
            for start in range(0, len(tokens), LONGEST_SENTENCE)
        ]


@Language.factory(
    "polytag",
    default_config={"model": None, "tasks": None},
    assigns=["token.tag", "token.pos", "token.lemma", "doc.ents", "doc.spans", "doc._.frames"],
)
def make_component(
    nlp: Language, name: str, model: str | None, tasks: list[str] | None
) -> Component:
    return Component(polytag.Tagger(model), tasks)


def _apply(doc: Doc, sentences: list[list[Token]], result: polytag.Document) -> None:
    layers: dict[str, list[Span]] = {}
    frames = doc.user_data[_STORE] = []
    for tokens, sentence in zip(sentences, result.sentences, strict=True):
        for token, found in zip(tokens, sentence.tokens, strict=True):
            if found.pos and found.upos and found.lemma:
                token.tag_, token.pos_, token.lemma_ = found.pos, found.upos, found.lemma
        named = {
            "chunks": sentence.chunks,
            "entities": sentence.entities,
            **(sentence.custom or {}),
        }
        for name, spans in named.items():
            if spans is not None:
                layers.setdefault(name, []).extend(_span(doc, _place(tokens, s)) for s in spans)
        for frame in sentence.frames or ():
            arguments = [(_place(tokens, a), a.meaning, a.score) for a in frame.arguments]
            frames.append((_place(tokens, frame.predicate), frame.roleset, arguments))
    if "entities" in layers:  # those that an earlier component set are kept
        found_apart = [span for span in layers.pop("entities") if not any(t.ent_type for t in span)]
        doc.ents = [*doc.ents, *found_apart]
    doc.spans.update(layers)


def _place(tokens: list[Token], span: polytag.Span) -> tuple[int, int, str]:
    """In characters, which stay true if a later component merges tokens."""
    last = tokens[span.token_end - 1]
    return tokens[span.token_start].idx, last.idx + len(last), span.label


def _span(doc: Doc, place: tuple[int, int, str]) -> Span:
    span = doc.char_span(*place, alignment_mode="expand")
    assert span is not None
    return span


def _frames(doc: Doc) -> list[Frame]:
    return [
        Frame(
            _span(doc, predicate), roleset, [Argument(_span(doc, at), *rest) for at, *rest in roles]
        )
        for predicate, roleset, roles in doc.user_data.get(_STORE, ())
    ]


Doc.set_extension("frames", getter=_frames, force=True)
