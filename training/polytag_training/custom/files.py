"""Reads a user's annotated file in any format, as sentences with BIO tags."""

import io
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from polytag import InputError
from polytag.inputs import kinds
from polytag.inputs.decoding import NOT_TEXT, as_text, as_utf8, find_non_text, unpacked
from polytag.inputs.json_files import json_items, json_lines
from polytag.pipeline.sources import LONGEST_SENTENCE
from polytag_training.custom.annotated import Annotated, Example
from polytag_training.custom.formats import columns, exports, tokens
from polytag_training.custom.tags import name_classes, normalise_tags
from polytag_training.errors import DataError

_CONLLU_ROW = re.compile(r"^1(-\d+)?(\t[^\t\n]*){9}$|^1(-\d+)?( +\S+){9} *$", re.MULTILINE)
_DOCBIN_SIGNATURE = b"x\x9c"  # zlib's


class Reading(NamedTuple):
    """What a user may say about a file."""

    columns: Sequence[str] = ()
    labels: Sequence[str] = ()  # the tag that each number stands for
    mapping: Mapping[str, str] = {}  # from the file's labels to others, or to O
    layer: str | None = None  # the column that matters
    encoding: str | None = None


def read_annotated(path: Path, reading: Reading = Reading()) -> Annotated:  # noqa: B008
    file = Annotated(path)
    try:
        with path.open("rb") as opened:
            _read(file, unpacked(opened), reading)
    except InputError as error:
        raise DataError(f"{path}: {error}.") from error
    name_classes(file, reading.labels, reading.layer)
    normalise_tags(file, reading.mapping)
    whole = (_without_blanks(file, each) for each in file.examples)
    file.examples = [part for each in whole for part in _cut_to_fit(file, each)]
    if not file.examples:
        raise DataError(f"{path} holds no annotated sentences.")
    return file


def _read(file: Annotated, content: io.BufferedReader, reading: Reading) -> None:
    if content.peek().startswith(_DOCBIN_SIGNATURE):
        return tokens.read_docbin(file, content.read())
    if content.peek().startswith(kinds.PARQUET_SIGNATURE):
        return tokens.read_parquet(file, content.read())
    if reason := kinds.why_unreadable(content.peek()):
        raise InputError(reason)
    content = as_utf8(content, reading.encoding)
    extension = kinds.extension(str(file.path))
    kind = kinds.json_kind(content.peek().decode(errors="replace"))
    if kind == "json" or (extension == ".json" and not kind):
        return exports.read_exports(file, json_items(content))
    if kind or extension == ".jsonl":
        return exports.read_exports(file, json_lines(as_text(content)))
    text = re.sub(r"\r\n?", "\n", as_text(content).read())
    if fault := find_non_text(text):
        line = text.count("\n", 0, fault.start()) + 1
        raise file.error(f"line {line}", NOT_TEXT)
    names = reading.columns
    if not names and (comment := re.search(r"^# columns = (.*)", text, re.MULTILINE)):
        names = comment[1].split()
    if not names and (extension == ".conllu" or _CONLLU_ROW.search(text)):
        return tokens.read_treebank(file, text)
    return columns.read_columns(file, text, names)


def _without_blanks(file: Annotated, example: Example) -> Example:
    sentence, places = example
    blanks = [i for i, word in enumerate(sentence.words) if not word.strip()]
    for i in blanks:
        file.note(places[i], "a blank token was passed over")
        for tags in _span_tags(file, example):
            if tags[i].startswith("B-") and tags[i + 1 : i + 2] == [f"I-{tags[i][2:]}"]:
                tags[i + 1] = tags[i]
    kept = [i for i, word in enumerate(sentence.words) if word.strip()]
    return _select(example, kept) if blanks else example


def _cut_to_fit(file: Annotated, example: Example) -> list[Example]:
    """Cut an overlong sentence between spans, and after a full stop if it has one."""
    words, layers = example.sentence.words, _span_tags(file, example)
    if len(words) <= LONGEST_SENTENCE:
        return [example] if words else []
    file.note(example.places[0], f"a sentence of over {LONGEST_SENTENCE} tokens was cut into parts")

    def merit(i: int) -> tuple[bool, bool, int]:
        return all(tags[i][:2] != "I-" for tags in layers), words[i - 1] in (".", "!", "?"), i

    cuts = [0]
    while len(words) - cuts[-1] > LONGEST_SENTENCE:
        cuts.append(max(range(cuts[-1] + 1, cuts[-1] + LONGEST_SENTENCE + 1), key=merit))
    return [_select(example, range(*bounds)) for bounds in pairwise([*cuts, len(words)])]


def _span_tags(file: Annotated, example: Example) -> list[list[str]]:
    layers = [tags for name, tags in example.sentence.layers.items() if name in file.schemes]
    return layers + [frame.roles for frame in example.sentence.frames]


def _select(example: Example, kept: Sequence[int]) -> Example:
    return Example(example.sentence.select(kept), [example.places[i] for i in kept])
