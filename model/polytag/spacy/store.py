"""Keeps frames and triples on a Doc, so that they follow it when it is saved, cut or joined.

Each is a record: a list of pieces, of which the first is the predicate. No one place on a Doc
survives everything, so a record is written in two. `doc.spans` survives a default `DocBin` and
`Doc.from_json`, but not `Span.as_doc`. That copies `doc.user_data`, and moves the offsets in keys
that look like a span extension's. Offsets count characters, which stay true if tokens are merged.

Each record has a checksum of its text, so that one which was moved to other text is left out.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self
from zlib import crc32

import msgspec
from spacy.tokens import Doc, Span

PREDICATE = "V"
_EXTENSION = "._."
# How `SpanGroup.to_bytes` packs a span: id, kb_id, label, two token indexes and two offsets.
_SAVED_SPAN = struct.Struct(">QQQllll")


class Piece(NamedTuple):
    """A labelled span with a note. spaCy keeps every different note in its table of strings."""

    start: int
    end: int
    label: str
    note: str
    score: float

    @classmethod
    def of(cls, span: Span, note: str | None = None, score: float = 1.0) -> Self:
        return cls(span.start_char, span.end_char, span.label_, note or "", score)

    def moved(self, distance: int) -> Self:
        return self._replace(start=self.start + distance, end=self.end + distance)

    def span(self, doc: Doc) -> Span:
        span = doc.char_span(self.start, self.end, self.label, alignment_mode="expand")
        if span is None:
            raise ValueError(f"The Doc has no tokens at characters {self.start} to {self.end}.")
        return span


Record = Sequence[Piece]


def save(doc: Doc, name: str, records: Sequence[Record]) -> None:
    for old_key in _keys(doc, name):
        del doc.user_data[old_key]
    text, spans = doc.text, []
    for number, record in enumerate(records):
        checksum, (start, end) = _checksum(text, record), _extent(record)
        spans += [_as_span(doc, piece, checksum) for piece in record]
        key: Any = _EXTENSION, f"{name} {number} {checksum}", start, end
        doc.user_data[key] = checksum, [tuple(piece.moved(-start)) for piece in record]
    doc.spans[name] = spans


def load(doc: Doc, name: str) -> list[Record]:
    """The records from both places, once each, in the order of their predicates."""
    text = doc.text
    records = dict.fromkeys(
        tuple(record)
        for checksum, record in chain(_from_spans(doc, name), _from_user_data(doc, name))
        if checksum in (_checksum(text, record), 0)  # `Doc.from_json` loses the checksum
    )
    return sorted(records, key=lambda record: record[0].start)


def _as_span(doc: Doc, piece: Piece, checksum: int) -> Span:
    span = piece._replace(label=f"{piece.label}\t{piece.note}").span(doc)
    span.kb_id_, span.id = str(piece.score), checksum
    return span


def _from_spans(doc: Doc, name: str) -> list[tuple[int, list[Piece]]]:
    """Once tokens are merged, a group's spans are wrong. Only its saved form has their offsets."""
    saved = msgspec.msgpack.decode(doc.spans[name].to_bytes())["spans"] if name in doc.spans else ()
    strings = doc.vocab.strings
    records: list[tuple[int, list[Piece]]] = []
    for checksum, score, title, _, _, start, end in map(_SAVED_SPAN.unpack, saved):
        label, _, note = strings[title].partition("\t")
        if label == PREDICATE:
            records.append((checksum, []))
        records[-1][1].append(Piece(start, end, label, note, float(strings[score])))
    return records


def _from_user_data(doc: Doc, name: str) -> Iterator[tuple[int, list[Piece]]]:
    for key in _keys(doc, name):
        (checksum, pieces), start = doc.user_data[key], key[2]
        if start >= 0:
            yield checksum, [Piece(*values).moved(start) for values in pieces]


def _keys(doc: Doc, name: str) -> list[Any]:
    extensions = (key for key in doc.user_data if isinstance(key, tuple) and len(key) == 4)
    return [key for key in extensions if str(key[1]).startswith(f"{name} ")]


def _extent(record: Record) -> tuple[int, int]:
    return min(piece.start for piece in record), max(piece.end for piece in record)


def _checksum(text: str, record: Record) -> int:
    start, end = _extent(record)
    return crc32(text[start:end].encode())
