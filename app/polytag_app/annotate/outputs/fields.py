"""The columns that say where a table's row came from: its file, its document, and other fields."""

import json
import pickle
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from polytag.inputs.records import Record
from polytag_app.annotate.outputs.base import Piece

ARROW_TYPES = {bool: "bool", int: "int64", float: "double", str: "string"}
_LARGEST_EXACT = 2**53  # of the integers that a double holds
_LARGE = "large integer"
_WIDER = [({"int64", "double"}, "double"), ({"int64", _LARGE}, "int64")]


class RecordColumns:
    """`types` has each column's name and Arrow type. A field gives way to a name in `taken`."""

    def __init__(self, field_types: Mapping[str, Any], taken: Collection[str]) -> None:
        self._field_types = field_types
        self.types: dict[str, Any] = {"file": "string", "document": "int64"}
        used = {name.casefold() for name in (*self.types, *taken)}  # SQL ignores case
        for field, arrow_type in field_types.items():
            name = _exact_text(field)
            while not name or name.casefold() in used:
                name = f"record_{name}"
            used.add(name.casefold())
            self.types[name] = arrow_type

    def cells(self, record: Record) -> list[Any]:
        cells: list[Any] = [record.file, record.number]
        for field, arrow_type in self._field_types.items():
            value = None if field == record.text_field else record.fields.get(field)
            is_text = isinstance(arrow_type, str) and arrow_type == "string"
            cells.append(cell_text(value) if is_text and value is not None else value)
        return cells


def cell_text(value: Any) -> str:
    """A list or an object is written as JSON, and a date in ISO 8601."""
    value = msgspec.to_builtins(value, enc_hook=str, str_keys=True)
    return _exact_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def survey(
    pieces: Iterator[Piece], *, is_one_file: bool, scratch: Path | None
) -> tuple[dict[str, Any], Iterator[Piece]]:
    """Each field's Arrow type, and the same pieces again.

    A table names its columns first, but any JSON record or later file may bring a new field. Such
    pieces wait in a temporary file in `scratch` until all have been seen.
    """
    first = list(islice(pieces, 1))
    pieces = chain(first, pieces)
    if not first:
        return {}, pieces
    if is_one_file and first[0].record.types is not None:
        return dict(_types_in(first[0].record)), pieces
    seen: dict[str, set[Any]] = {}
    spellings: dict[str, str] = {}  # one file's ID is another's id
    spool = TemporaryFile(dir=scratch)  # noqa: SIM115  (`_replay` closes it)
    for piece in pieces:
        record, fields = piece.record, {}
        for field, arrow_type in _types_in(record):
            first_spelling = spellings.setdefault(field.casefold(), field)
            name = field if first_spelling in record.fields else first_spelling
            seen.setdefault(name, set()).add(arrow_type)
            fields[name] = record.fields[field]
        if piece.value:
            slim = Record((), fields, file=record.file, number=record.number)
            pickle.dump(piece._replace(record=slim), spool)
    return {field: _common_type(types - {None}) for field, types in seen.items()}, _replay(spool)


def _types_in(record: Record) -> Iterable[tuple[str, Any]]:
    types = record.types or {field: _json_type(value) for field, value in record.fields.items()}
    return ((field, each) for field, each in types.items() if field != record.text_field)


def _json_type(value: Any) -> str | None:
    if isinstance(value, int) and abs(value) > _LARGEST_EXACT:
        return _LARGE if abs(value) < 2**63 else "string"
    return None if value is None else ARROW_TYPES.get(type(value), "string")


def _common_type(types: set[Any]) -> Any:
    """The type that holds every value exactly. Values of mixed kinds become strings."""
    names = set(map(str, types))
    if len(names) == 1 and names != {_LARGE}:
        return next(iter(types)) if names != {"string"} else "string"
    return next((wider for kinds, wider in _WIDER if names and names <= kinds), "string")


def _replay(spool: IO[bytes]) -> Iterator[Piece]:
    with spool:
        end = spool.tell()
        spool.seek(0)
        while spool.tell() < end:
            yield pickle.load(spool)


def _exact_text(text: str) -> str:
    """JSON can hold half of a surrogate pair and UTF-8 cannot, so one stays as its escape."""
    return text.encode(errors="backslashreplace").decode()
