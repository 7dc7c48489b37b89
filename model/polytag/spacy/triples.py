"""`doc._.triples`."""

import json
from dataclasses import dataclass

from spacy.tokens import Doc, Span, Token

import polytag
from polytag.spacy import store
from polytag.spacy.plain import Plain
from polytag.spacy.sentences import Aligned
from polytag.spacy.store import PREDICATE, Piece, Record

_NAME = "polytag.triples"
_NOTED = "roleset", "relation", "negated", "modal", "under"  # kept in the predicate's note


@dataclass(eq=False)
class Participant(Plain):
    span: Span  # its label is the role
    meaning: str | None
    score: float
    head: Token
    name: Span
    entity: str | None


@dataclass(eq=False)
class Triple(Plain):
    predicate: Span
    roleset: str | None
    relation: str
    subject: Participant | None
    object: Participant | None
    details: list[Participant]
    negated: bool
    modal: str | None
    under: str | None
    score: float


def set_triples(doc: Doc, sentences: list[Aligned]) -> None:
    records = [_record(each, triple) for each in sentences for triple in each.result.triples or ()]
    store.save(doc, _NAME, records)


def _record(sentence: Aligned, triple: polytag.Triple) -> Record:
    """The predicate, then three pieces for each participant: itself, its head and its name."""
    predicate = sentence.between(triple.token, triple.token + 1, PREDICATE)
    note = json.dumps({field: getattr(triple, field) for field in _NOTED})
    pieces = [Piece.of(predicate, note, triple.score)]
    parts = [("subject", triple.subject), ("object", triple.object)]
    for part, found in parts + [("detail", detail) for detail in triple.details]:
        if found:
            pieces += [
                Piece.of(sentence.span(found), found.meaning, found.score),
                Piece.of(sentence.between(found.head, found.head + 1, "head"), part),
                Piece.of(_name(sentence, found)),
            ]
    return pieces


def _name(sentence: Aligned, found: polytag.Participant) -> Span:
    """The result spells a name as tokens joined by spaces. This finds them around the head."""
    words = [token.form or token.text for token in sentence.result.tokens]
    length = found.name.count(" ") + 1
    for start in range(max(found.head - length + 1, 0), found.head + 1):
        for end in range(min(start + length, len(words)), found.head, -1):
            if " ".join(words[start:end]) == found.name:
                return sentence.between(start, end, found.entity or "")
    return sentence.between(found.head, found.head + 1, found.entity or "")


def _get_triples(doc: Doc) -> list[Triple]:
    return [_triple(doc, record) for record in store.load(doc, _NAME)]


def _triple(doc: Doc, record: Record) -> Triple:
    parts: dict[str, list[Participant]] = {"subject": [], "object": [], "detail": []}
    for whole, head, name in zip(record[1::3], record[2::3], record[3::3], strict=True):
        role = whole.span(doc), whole.note or None, whole.score
        participant = Participant(*role, head.span(doc)[0], name.span(doc), name.label or None)
        parts[head.note].append(participant)
    return Triple(
        predicate=record[0].span(doc),
        subject=next(iter(parts["subject"]), None),
        object=next(iter(parts["object"]), None),
        details=parts["detail"],
        score=record[0].score,
        **json.loads(record[0].note),
    )


Doc.set_extension("triples", getter=_get_triples, force=True)
