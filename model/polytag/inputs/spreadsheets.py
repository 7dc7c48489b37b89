"""Reads CSV and TSV as spreadsheets save them: any usual delimiter, with titles and empty rows."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TextIO

from polytag.errors import InputError
from polytag.inputs.decoding import NOT_TEXT, find_non_text
from polytag.inputs.records import Fault, Record, find_field, no_such_field

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # for a table of one column, whose commas need not be in quotes
_HEAD_LINES = 100  # the header is looked for among these

csv.field_size_limit(2**31 - 1)


class _Row(NamedTuple):
    line: int
    cells: list[str] | None  # None if its quotes do not match


class _Header(NamedTuple):
    line: int
    names: list[str]
    delimiter: str
    is_padded: bool  # whether a space follows each delimiter


def read_spreadsheet(file: TextIO, text_field: str) -> Iterator[Record | Fault]:
    head = list(islice(file, _HEAD_LINES))
    if not "".join(head).strip():
        return
    header = _find_header(head, text_field)
    body = head[header.line :]
    names = _column_names(header, body, text_field)
    types = dict.fromkeys(filter(None, names), "string")
    text_name = find_field(types, text_field) or text_field
    for line, cells in _rows(chain(body, file), header.delimiter, header.is_padded):
        place = f"line {header.line + line}"
        if cells is None:
            yield Fault(place, 'a quoted cell is not closed; a quote inside one is written ""')
        elif not (joined := "".join(cells)).strip() or cells == header.names:
            continue
        elif find_non_text(joined):
            yield Fault(place, NOT_TEXT)
        elif len(cells) <= names.index(text_name):
            yield Fault(place, f'the row ends before the column "{text_name}"')
        elif any(
            cell.strip() and not name for name, cell in zip_longest(names, cells, fillvalue="")
        ):
            yield Fault(place, "a cell has no column; put text that holds the delimiter in quotes")
        else:
            fields = {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}
            yield Record([fields[text_name]], fields, text_name, types, place=place)


def _find_header(head: list[str], text_field: str) -> _Header:
    """The row that names the text's column, under the delimiter that gives it most columns."""
    found, fullest = [], list[str]()
    for delimiter in _DELIMITERS:
        n_above = 0  # filled cells in the fullest row since an empty one
        for line, row in _rows(head, delimiter, is_padded=True):
            cells = row or []
            n_filled = sum(bool(cell.strip()) for cell in cells)
            fullest = cells if n_filled > sum(map(bool, fullest)) else fullest
            # Under a row as full, this one is data in which a cell happens to be that name.
            if find_field(cells, text_field) is not None and n_above < max(2, n_filled):
                is_padded = head[line - 1].count(f"{delimiter} ") >= len(cells) - 1 > 0
                found.append(_Header(line, cells, delimiter, is_padded))
            n_above = max(n_above, n_filled + (n_filled > 1 and not cells[0])) if n_filled else 0
    if not found:
        if find_non_text(head[0]):
            raise InputError(NOT_TEXT)
        reason = no_such_field("column", text_field, fullest)
        raise InputError(f"{reason}, or read the file as prose with --input text")
    header = max(found, key=lambda each: (len(each.names), -each.line))
    return header if len(header.names) > 1 else header._replace(delimiter=_NO_DELIMITER)


def _column_names(header: _Header, body: list[str], text_field: str) -> list[str]:
    """A different name for each column, or "" for one with no name and nothing in it."""
    given = [name.strip() for name in header.names]
    if given.count((find_field(given, text_field) or "").strip()) > 1:
        raise InputError(f'two columns are named "{text_field}"; rename one')
    rows = (cells or () for _, cells in _rows(body, header.delimiter, header.is_padded))
    filled = {i for cells in rows for i, cell in enumerate(cells) if cell.strip()}
    names: list[str] = []
    for i, name in enumerate(given):
        is_clear = name not in names if name else i not in filled
        names.append(name if is_clear else f"{name or 'column'}_{i + 1}")
    return names


def _rows(lines: Iterable[str], delimiter: str, is_padded: bool) -> Iterator[_Row]:
    """A row with a stray quote costs only its own line, and not all up to the next quote.

    Many programs write TSV with no quoting at all, so there such a line is taken as it stands.
    """
    rest, again, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(rest, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=is_padded, strict=True
            ):
                yield _Row(number, cells)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield _Row(number, taken[0].rstrip("\r\n").split("\t") if delimiter == "\t" else None)
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()
