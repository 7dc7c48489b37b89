"""Reads plain text, as one document or as a document on each line."""

from collections.abc import Iterator
from functools import partial
from typing import TextIO

from polytag.errors import InputError
from polytag.inputs.decoding import BLOCK, NOT_TEXT, find_non_text
from polytag.inputs.records import Fault, Record


def read_blocks(file: TextIO) -> Iterator[str]:
    """A whole file's text, up to the block in which it stops being text."""
    line, n_read = 1, 0
    for block in iter(partial(file.read, BLOCK), ""):
        if fault := find_non_text(block):
            line += block.count("\n", 0, fault.start())
            outcome = f"only its first {n_read:,} characters were" if n_read else "it was not"
            raise InputError(f"at line {line}, {NOT_TEXT} ({outcome} annotated)")
        line += block.count("\n")
        n_read += len(block)
        yield block


def read_lines(file: TextIO) -> Iterator[Record | Fault]:
    """A bad line gives an empty document too, so that output lines still match input lines."""
    for number, line in enumerate(file, 1):
        if find_non_text(line):
            yield Fault(f"line {number}", NOT_TEXT)
            line = ""
        yield Record([line.rstrip("\r\n")])
