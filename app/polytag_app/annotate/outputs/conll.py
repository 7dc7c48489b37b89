"""The formats with a token on each line: columns in the style of CoNLL-2003, and CoNLL-U."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import BinaryIO

from polytag import Sentence
from polytag.inputs.json_files import to_json
from polytag.inputs.records import Record
from polytag.output.conllu import to_conllu
from polytag.output.layers import span_layers, token_layers
from polytag_app.annotate.outputs.base import Format, Piece
from polytag_app.annotate.outputs.fields import cell_text

_DOCUMENT_START = b"-DOCSTART- -X- O O\n\n"


def conll_format(*, names_files: bool) -> Format:
    return Format(_render_conll, partial(_write_conll, names_files))


def conllu_format() -> Format:
    return Format(_render_conllu, _write_conllu)


def columns(sentence: Sentence) -> dict[str, Sequence[str]]:
    """What the sentence has for each token, by the names that `polytag-train` knows."""
    tokens = sentence.tokens
    named: dict[str, Sequence[str]] = {"word": [token.form or token.text for token in tokens]}
    named |= token_layers(sentence)
    named |= {layer.name: sentence.bio_tags(layer.spans) for layer in span_layers(sentence)}
    if sentence.frames is not None:
        rolesets = {frame.token: frame.roleset or "?" for frame in sentence.frames}
        named["roleset"] = [rolesets.get(i, "-") for i in range(len(tokens))]
    return named


def _render_conll(sentences: list[Sentence]) -> tuple[list[str], bytes]:
    """The columns' names, and the rows. A column for each frame follows `roleset`."""
    named: dict[str, Sequence[str]] = {}
    lines = []
    for sentence in sentences:
        named = columns(sentence)
        roles = [sentence.bio_tags([f.predicate, *f.arguments]) for f in sentence.frames or ()]
        if sentence.fluency is not None:
            lines.append(f"# fluency = {sentence.fluency}")
        lines += [*map("\t".join, zip(*named.values(), *roles, strict=True)), ""]
    return list(named), "".join(f"{line}\n" for line in lines).encode()


def _write_conll(names_files: bool, pieces: Iterator[Piece], out: BinaryIO) -> None:
    """Words with one column of tags get no comments, since CoNLL-2003's readers take none."""
    is_named, file = False, None
    for piece in pieces:
        names, rows = piece.value
        out.write(_DOCUMENT_START * piece.is_first)
        if rows and (len(names) != 2 or "roleset" in names):
            if not is_named:
                out.write(f"# columns = {' '.join(names)}\n".encode())
            if names_files and piece.record.file != file:
                out.write(f"# file = {to_json(piece.record.file)}\n".encode())
            is_named, file = True, piece.record.file
        out.write(rows)


def _render_conllu(sentences: list[Sentence]) -> list[bytes]:
    return [to_conllu(sentence).encode() for sentence in sentences]


def _write_conllu(pieces: Iterator[Piece], out: BinaryIO) -> None:
    """Documents are numbered through the whole run, so that every `sent_id` is its own."""
    document = 0
    for piece in pieces:
        document += piece.is_first
        if piece.value and not piece.n_before:
            out.write(f"# newdoc id = {document}\n{_origin(piece.record)}".encode())
        for number, rows in enumerate(piece.value, piece.n_before + 1):
            out.write(b"# sent_id = %d-%d\n%s" % (document, number, rows))


def _origin(record: Record) -> str:
    """Comments in JSON that is all ASCII, since CoNLL-U allows only NFC."""
    fields = {name: value for name, value in record.fields.items() if name != record.text_field}
    comments = {"file": record.file, "fields": fields}
    return "".join(
        f"# {key} = {json.dumps(value, default=cell_text)}\n"
        for key, value in comments.items()
        if value
    )
