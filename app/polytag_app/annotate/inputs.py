"""Reads files as documents, lazily, and reports each line that it cannot use."""

import json
import os
import re
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple, TextIO

from polytag.tokenizer import cut_between_runs

_BLOCK = 2**18  # characters read at once from a whole-text file
_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")  # a NUL, or what a byte outside UTF-8 is read as
_NOT_UTF8 = "this is not UTF-8, or holds a NUL; save the file as plain UTF-8 text"


class Record(NamedTuple):
    blocks: Iterable[str]
    opening: str = "{"  # the caller's own JSON fields, as they came, less the closing brace


class InputReader:
    """`on_read` is told of bytes as they are read, and `on_fault` of each bad line."""

    def __init__(
        self,
        kind: str | None,
        text_field: str,
        on_read: Callable[[int], object],
        on_fault: Callable[[str], object],
    ) -> None:
        self.n_faults = 0
        self._kind = kind
        self._text_field = text_field
        self._on_read = on_read
        self._on_fault = on_fault

    def records(self, paths: Iterable[str]) -> Iterator[Record | None]:
        """Yield None wherever the next line has yet to arrive, so that results need not wait."""
        for path in paths:
            is_standard = path == "-"
            name = "standard input" if is_standard else path
            kind = self._kind or ("jsonl" if path.lower().endswith(".jsonl") else "text")
            with open(
                sys.stdin.fileno() if is_standard else path,
                encoding="utf-8-sig",
                errors="surrogateescape",
                newline="",  # offsets index the text as it is
                closefd=not is_standard,
            ) as file:
                if kind == "text":
                    yield from self._whole(file, name)
                else:
                    yield from self._lines(file, name, is_json=kind == "jsonl")

    def _whole(self, file: TextIO, name: str) -> Iterator[Record]:
        n_faults = self.n_faults
        blocks = self._blocks(file, name)
        first = next(blocks, "")
        if self.n_faults == n_faults:
            yield Record(cut_between_runs(chain([first], blocks)))

    def _blocks(self, file: TextIO, name: str) -> Iterator[str]:
        number, n_read = 1, 0
        for block in iter(partial(file.read, _BLOCK), ""):
            if fault := _NOT_TEXT.search(block):
                number += block.count("\n", 0, fault.start())
                outcome = f"only its first {n_read:,} characters were" if n_read else "it was not"
                self._fault(name, number, f"{_NOT_UTF8} ({outcome} annotated)")
                return
            number += block.count("\n")
            n_read += len(block)
            self._on_read(len(block.encode()))
            yield block

    def _lines(self, file: TextIO, name: str, is_json: bool) -> Iterator[Record | None]:
        may_wait = os.name == "posix" and not file.seekable()
        for number, line in enumerate(file, 1):
            self._on_read(len(line.encode(errors="surrogateescape")))
            if _NOT_TEXT.search(line):
                self._fault(name, number, _NOT_UTF8)
            elif not is_json:
                yield Record([line.rstrip("\r\n")])
            elif line := line.strip().removeprefix(
                "\ufeff"
            ):  # a mark is left where files were joined
                try:
                    yield Record([self._text_in(line)], line[:-1] + ",")
                except ValueError as error:
                    self._fault(name, number, str(error))
            if may_wait and not select.select([file], [], [], 0)[0]:
                yield None

    def _text_in(self, line: str) -> str:
        try:
            fields = json.loads(line)
        except json.JSONDecodeError as error:
            reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
            raise ValueError(f"this is not JSON ({reason}); write one object a line") from None
        except RecursionError:
            raise ValueError("the JSON is nested too deeply") from None
        if not isinstance(fields, dict):
            raise ValueError("this is not a JSON object; write one object a line")
        text = fields.get(self._text_field)
        if not isinstance(text, str):
            raise ValueError(f'"{self._text_field}" is missing or not a string; see --text-field')
        if "sentences" in fields:
            raise ValueError('the result would overwrite the field "sentences"; rename it')
        return text

    def _fault(self, name: str, number: int, reason: str) -> None:
        self.n_faults += 1
        self._on_fault(f"{name}, line {number}: {reason}.")
