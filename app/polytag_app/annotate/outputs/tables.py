"""The formats with a row for each token, span or triple: CSV and Parquet."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, repeat
from typing import Any, BinaryIO

from polytag import Sentence
from polytag.extras import import_pyarrow
from polytag.output.rows import Columns
from polytag_app.annotate.outputs.base import Format, Piece
from polytag_app.annotate.outputs.fields import ARROW_TYPES, RecordColumns, cell_text

Survey = Callable[[Iterator[Piece]], tuple[dict[str, Any], Iterator[Piece]]]

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_BATCH_ROWS = 1000  # held as Python objects, before they become Arrow's
_GROUP_BYTES = 8 * 2**20  # held as Arrow's, before they are written as one row group


def csv_format(columns: Columns, survey: Survey) -> Format:
    return Format(partial(_render_csv, columns), partial(_write_csv, columns, survey))


def parquet_format(columns: Columns, survey: Survey) -> Format:
    import_pyarrow()
    return Format(partial(_render_columns, columns), partial(_write_parquet, columns, survey))


def _render_csv(columns: Columns, sentences: list[Sentence]) -> list[tuple[int, list[bytes]]]:
    """The index and the lines of each sentence that has any."""
    lines = ([_csv(row) + b"\r\n" for row in columns.rows(sentence)] for sentence in sentences)
    return [(index, own) for index, own in enumerate(lines) if own]


def _write_csv(columns: Columns, survey: Survey, pieces: Iterator[Piece], out: BinaryIO) -> None:
    """Without a byte-order mark, Excel would not read the file as UTF-8."""
    field_types, pieces = survey(pieces)
    names = ["sentence", *columns.types]
    origin = RecordColumns(field_types, names)
    header = (name if name.isidentifier() else _csv_cell(name) for name in (*origin.types, *names))
    out.write(codecs.BOM_UTF8 + ",".join(header).encode() + b"\r\n")
    for piece in filter(lambda piece: piece.value, pieces):
        cells = _csv(origin.cells(piece.record))
        for index, lines in piece.value:
            opening = b"%s,%d," % (cells, piece.n_before + index)
            out.writelines(opening + line for line in lines)


def _csv(cells: Iterable[Any]) -> bytes:
    return ",".join(map(_csv_cell, cells)).encode()


def _csv_cell(value: Any) -> str:
    """Text is always in quotes, so that no spreadsheet cuts it at a semicolon into a formula."""
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value)
    text = value if isinstance(value, str) else cell_text(value)
    guard = "'" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else ""
    return '"' + guard + text.replace('"', '""') + '"'


def _render_columns(columns: Columns, sentences: list[Sentence]) -> list[tuple[Any, ...]]:
    """The sentences' indexes and then each column, or nothing if there are no rows."""
    rows = ((i, *row) for i, sentence in enumerate(sentences) for row in columns.rows(sentence))
    return list(zip(*rows, strict=True))


def _write_parquet(
    columns: Columns, survey: Survey, pieces: Iterator[Piece], out: BinaryIO
) -> None:
    arrow = import_pyarrow()
    field_types, pieces = survey(pieces)
    own = {"sentence": "int64"} | {name: ARROW_TYPES[each] for name, each in columns.types.items()}
    origin = RecordColumns(field_types, own)
    schema = arrow.schema(origin.types | own)
    with arrow.parquet.ParquetWriter(out, schema, compression="zstd") as writer:
        group, n_bytes = [], 0
        for cells in _batches(pieces, origin):
            group.append(arrow.record_batch(cells, schema=schema))
            if (n_bytes := n_bytes + group[-1].nbytes) >= _GROUP_BYTES:
                writer.write_table(arrow.Table.from_batches(group))
                group, n_bytes = [], 0
        if group:
            writer.write_table(arrow.Table.from_batches(group))


def _batches(pieces: Iterator[Piece], origin: RecordColumns) -> Iterator[list[list[Any]]]:
    """All the table's columns, for a few rows at a time."""
    held: list[list[Iterable[Any]]] = []
    n_rows = 0
    for piece in filter(lambda piece: piece.value, pieces):
        indexes, *own = piece.value
        shared = (repeat(cell, len(indexes)) for cell in origin.cells(piece.record))
        held.append([*shared, map(piece.n_before.__add__, indexes), *own])
        if (n_rows := n_rows + len(indexes)) >= _BATCH_ROWS:
            yield _joined(held)
            held, n_rows = [], 0
    if held:
        yield _joined(held)


def _joined(parts: list[list[Iterable[Any]]]) -> list[list[Any]]:
    return [list(chain.from_iterable(column)) for column in zip(*parts, strict=True)]
