"""Reads files and folders as records, lazily, and reports all that it cannot use."""

import io
import os
import select
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from polytag.errors import InputError
from polytag.inputs import kinds
from polytag.inputs.decoding import BLOCK, as_text, as_utf8, unpacked
from polytag.inputs.json_files import json_items, json_lines, read_json
from polytag.inputs.parquet import read_parquet
from polytag.inputs.plain import read_blocks, read_lines
from polytag.inputs.records import Fault, Record
from polytag.inputs.spreadsheets import read_spreadsheet

STANDARD_INPUT = "-"


def list_files(paths: Iterable[str]) -> Iterator[str]:
    """A folder gives all the files under it in order of name, but for hidden ones."""
    for path in paths:
        if path != STANDARD_INPUT and Path(path).is_dir():
            yield from map(str, _files_under(Path(path), frozenset()))
        else:
            yield path


def _files_under(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) not in above:  # a link may lead back up
        for path in sorted(each for each in folder.iterdir() if not each.name.startswith(".")):
            yield from _files_under(path, above | {real}) if path.is_dir() else [path]


class InputReader:
    """`on_read` is told of bytes as they are read, and `on_fault` of each bad line or file.

    A record may not have the field `reserved`, which its result will take.
    """

    def __init__(
        self,
        *,
        kind: kinds.Kind | None,
        text_field: str | None,
        encoding: str | None,
        reserved: str | None,
        on_read: Callable[[int], object],
        on_fault: Callable[[str], object],
    ) -> None:
        self.n_records = 0
        self.n_faults = 0
        self.n_cut_short = 0  # files that could be read only in part
        self._kind = kind
        self._text_field = text_field
        self._encoding = encoding
        self._reserved = reserved
        self._on_read = on_read
        self._on_fault = on_fault

    def records(self, paths: Iterable[str]) -> Iterator[Record | None]:
        """Yield None wherever the next line has yet to arrive, so that results need not wait."""
        for path in paths:
            is_standard = path == STANDARD_INPUT
            name = "standard input" if is_standard else _printable(path)
            with (
                self._reporting(name, self.n_records),
                open(0 if is_standard else path, "rb", BLOCK, closefd=not is_standard) as file,
            ):
                assert isinstance(file, io.BufferedReader)
                yield from self._records_of(file, name, None if is_standard else name)

    def _records_of(
        self, file: io.BufferedReader, name: str, path: str | None
    ) -> Iterator[Record | None]:
        may_wait = os.name == "posix" and not file.seekable()
        first, position = self.n_records, 0
        for item in self._read(file, name):
            if isinstance(item, Fault):
                self._fault(f"{name}, {item.place}", item.reason)
            elif self._reserved in item.fields:
                self._fault(
                    f"{name}, {item.place}",
                    f'the result would overwrite the field "{self._reserved}"; rename it',
                )
            else:
                self.n_records += 1
                yield item._replace(file=path, number=self.n_records - first - 1)
            if file.seekable():
                self._on_read(file.tell() - position)
                position = file.tell()
            if may_wait and not select.select([file], [], [], 0)[0]:
                yield None

    def _read(self, file: io.BufferedReader, name: str) -> Iterator[Record | Fault]:
        field = self._text_field or "text"
        is_parquet = self._kind == "parquet" or file.peek().startswith(kinds.PARQUET_SIGNATURE)
        if is_parquet and file.seekable():
            return read_parquet(file, field)
        file = unpacked(file)
        if reason := kinds.why_unreadable(file.peek()):
            raise InputError(reason)
        file = as_utf8(file, self._encoding)
        head = file.peek().decode(errors="replace")
        match self._kind or kinds.kind_of(name, head, self._text_field):
            case "jsonl":
                return read_json(json_lines(as_text(file)), field)
            case "json":
                return read_json(json_items(file), field)
            case "csv":
                return read_spreadsheet(as_text(file), field)
            case "lines":
                return read_lines(as_text(file))
            case "parquet":
                raise InputError("this is not Parquet")
        blocks = read_blocks(as_text(file))
        first = list(islice(blocks, 1))  # a file that is not text at all gives no document
        return iter([Record(chain(first, self._rest(blocks, name)))])

    def _rest(self, blocks: Iterator[str], name: str) -> Iterator[str]:
        with self._reporting(name, self.n_records - 1):
            yield from blocks

    @contextmanager
    def _reporting(self, name: str, n_records_before: int) -> Iterator[None]:
        """An error ends one file, and the others are still read."""
        try:
            yield
        except (InputError, OSError) as error:
            self.n_cut_short += self.n_records > n_records_before
            self._fault(name, getattr(error, "strerror", None) or str(error))

    def _fault(self, place: str, reason: str) -> None:
        self.n_faults += 1
        self._on_fault(f"{place}: {reason}.")


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")
