"""What every reader gives: a record for each document, and a fault for each that it cannot use."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Record(NamedTuple):
    """One document, with the fields that came beside it."""

    blocks: Iterable[str]  # its text, which may be read lazily
    fields: Mapping[str, Any] = {}  # the text's own field is among them
    text_field: str | None = None
    types: Mapping[str, Any] | None = {}  # each field's Arrow type; None if records may differ
    json: str | None = None  # the fields as they were written, if they came as JSON
    place: str = ""  # such as "line 3"
    file: str | None = None  # None for standard input
    number: int = 0  # among its file's documents


class Fault(NamedTuple):
    place: str
    reason: str


def find_field(names: Iterable[str], wanted: str) -> str | None:
    """The name that is `wanted`, or else one that differs only in case and spaces around it."""
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return wanted if wanted in alike else next(iter(alike), None)


def no_such_field(what: str, wanted: str, names: Iterable[str]) -> str:
    shown = ", ".join(repr(name[:30]) for name in list(names)[:12]) or "none"
    return f'there is no {what} "{wanted}" (it has {shown}); name the text\'s with --text-field'
