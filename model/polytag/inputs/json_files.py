"""Reads JSON Lines, and JSON arrays of any size."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec

from polytag.errors import InputError
from polytag.inputs.decoding import NOT_TEXT, find_non_text
from polytag.inputs.records import Fault, Record, find_field, no_such_field

_ENCODER = msgspec.json.Encoder(decimal_format="number", enc_hook=str)


def to_json(value: Any) -> str:
    return _ENCODER.encode(value).decode()


def json_lines(file: TextIO) -> Iterator[tuple[str, str]]:
    """The place and the text of each line that is not blank."""
    for number, line in enumerate(file, 1):
        if line := line.strip().removeprefix("\ufeff"):  # a mark is left where files were joined
            yield f"line {number}", line


def json_items(file: io.BufferedReader) -> Iterator[tuple[str, str]]:
    """The place and the JSON of each item of an array, or of each object in a series of them."""
    import ijson

    if file.peek().startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    if not (head := file.peek()):
        return
    path, number = "item" if head.lstrip().startswith(b"[") else "", 0
    try:
        for number, item in enumerate(ijson.items(file, path, multiple_values=True), 1):
            yield f"item {number}", to_json(item)
    except (ijson.JSONError, UnicodeError, RecursionError) as error:
        reason = str(error).splitlines()[0].rstrip(".")[:80]
        raise InputError(f"this is not valid JSON after {number} items ({reason})") from None


def parse_json(text: str) -> Any:
    if find_non_text(text):
        raise InputError(NOT_TEXT)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(f"this is not JSON ({reason}); write one object a line") from None
    except RecursionError, ValueError:
        raise InputError("the JSON is nested too deeply, or has too long a number") from None


def read_json(items: Iterator[tuple[str, str]], text_field: str) -> Iterator[Record | Fault]:
    for place, text in items:
        try:
            yield _record(place, text, text_field)
        except InputError as error:
            yield Fault(place, str(error))


def _record(place: str, text: str, text_field: str) -> Record:
    fields = parse_json(text)
    if isinstance(fields, str):
        fields, text = {text_field: fields}, f"{{{to_json(text_field)}:{text}}}"
    if not isinstance(fields, dict):
        raise InputError("this is not a JSON object; write one for each document")
    name = text_field if text_field in fields else find_field(fields, text_field)
    if name is None:
        raise InputError(no_such_field("field", text_field, fields))
    if not isinstance(fields[name], str):
        raise InputError(f'"{name}" is not a string; see --text-field')
    return Record([fields[name]], fields, name, None, text, place)
