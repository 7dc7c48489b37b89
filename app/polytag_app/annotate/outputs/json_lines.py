"""The formats that are JSON on each line: the API's documents, and AllenNLP's shape."""

from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

import msgspec

from polytag import Sentence
from polytag.inputs.json_files import to_json
from polytag.inputs.records import Record
from polytag_app.annotate.outputs.base import Format, Piece

RESULT_FIELD = "sentences"


def jsonl_format() -> Format:
    return Format(_render_jsonl, _write_jsonl)


def allennlp_format(*, is_split: bool, names_files: bool) -> Format:
    if is_split:
        return Format(_render_allennlp_lines, partial(_write_allennlp, names_files))
    return Format(_render_allennlp, partial(_write_unsplit_allennlp, names_files))


def _render_jsonl(sentences: list[Sentence]) -> bytes:
    return msgspec.json.encode(sentences)[1:-1]


def _write_jsonl(pieces: Iterator[Piece], out: BinaryIO) -> None:
    for sentences, record, n_before, is_first, is_last in pieces:
        opening = _opening(record) if is_first else b"," * bool(n_before and sentences)
        out.write(opening + sentences + b"]}\n" * is_last)


def _opening(record: Record) -> bytes:
    """A document's JSON up to its first sentence. Fields that came as JSON stay to the letter."""
    members = [(record.json or to_json(record.fields))[1:-1]] if record.fields else []
    if record.file:
        key = "file"
        while key in record.fields:
            key = f"_{key}"
        members.append(f'"{key}":{to_json(record.file)}')
    return f"{{{','.join([*members, to_json(RESULT_FIELD)])}:[".encode()


def _render_allennlp(sentences: list[Sentence]) -> list[dict[str, Any]]:
    return [sentence.to_allennlp() for sentence in sentences]


def _render_allennlp_lines(sentences: list[Sentence]) -> list[bytes]:
    return [msgspec.json.encode(each)[1:] + b"\n" for each in _render_allennlp(sentences)]


def _allennlp_opening(record: Record, names_files: bool) -> bytes:
    return b'{"file":%s,' % msgspec.json.encode(record.file) if names_files else b"{"


def _write_allennlp(names_files: bool, pieces: Iterator[Piece], out: BinaryIO) -> None:
    for piece in pieces:
        opening = _allennlp_opening(piece.record, names_files)
        out.writelines(opening + line for line in piece.value)


def _write_unsplit_allennlp(names_files: bool, pieces: Iterator[Piece], out: BinaryIO) -> None:
    """One line for each document, even one that is empty or was too long to be one sentence."""
    words: list[str] = []
    verbs: list[tuple[int, dict[str, Any]]] = []  # each with the place of its sentence in `words`
    for piece in pieces:
        for shaped in piece.value:
            verbs.extend((len(words), verb) for verb in shaped["verbs"])
            words.extend(shaped["words"])
        if piece.is_last:
            out.write(_allennlp_opening(piece.record, names_files))
            out.write(b'"words":%s,"verbs":[' % msgspec.json.encode(words))
            for number, (start, verb) in enumerate(verbs):
                end = start + len(verb["tags"])
                description = " ".join([*words[:start], verb["description"], *words[end:]])
                tags = ["O"] * start + verb["tags"] + ["O"] * (len(words) - end)
                whole = verb | {"description": description, "tags": tags}
                out.write(b"," * (number > 0) + msgspec.json.encode(whole))
            out.write(b"]}\n")
            words, verbs = [], []
