"""`doc._.frames`."""

from dataclasses import dataclass

from spacy.tokens import Doc, Span

from polytag.spacy import store
from polytag.spacy.plain import Plain
from polytag.spacy.sentences import Aligned
from polytag.spacy.store import Piece, Record

_NAME = "polytag.frames"


@dataclass(eq=False)
class Argument(Plain):
    span: Span  # its label is the role
    meaning: str | None
    score: float


@dataclass(eq=False)
class Frame(Plain):
    predicate: Span
    roleset: str | None
    arguments: list[Argument]


def set_frames(doc: Doc, sentences: list[Aligned]) -> None:
    records = [
        [
            Piece.of(sentence.span(frame.predicate), frame.roleset),
            *(Piece.of(sentence.span(each), each.meaning, each.score) for each in frame.arguments),
        ]
        for sentence in sentences
        for frame in sentence.result.frames or ()
    ]
    doc.user_data.pop(_NAME, None)
    store.save(doc, _NAME, records)


def _get_frames(doc: Doc) -> list[Frame]:
    return [
        Frame(
            predicate.span(doc),
            predicate.note or None,
            [Argument(each.span(doc), each.note or None, each.score) for each in arguments],
        )
        for predicate, *arguments in store.load(doc, _NAME) or _saved_by_release_1_2(doc)
    ]


def _saved_by_release_1_2(doc: Doc) -> list[Record]:
    return [
        [
            Piece._make((*predicate, roleset, 1.0)),
            *(Piece._make((*place, meaning, score)) for place, meaning, score in arguments),
        ]
        for predicate, roleset, arguments in doc.user_data.get(_NAME, ())
    ]


Doc.set_extension("frames", getter=_get_frames, force=True)
