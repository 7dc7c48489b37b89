"""Reads Parquet, a few rows at a time."""

from collections.abc import Iterator
from typing import BinaryIO

from polytag.errors import InputError
from polytag.extras import import_pyarrow
from polytag.inputs.decoding import BLOCK
from polytag.inputs.records import Fault, Record, find_field, no_such_field


def read_parquet(file: BinaryIO, text_field: str) -> Iterator[Record | Fault]:
    arrow = import_pyarrow()
    try:
        table = arrow.parquet.ParquetFile(file, buffer_size=BLOCK, pre_buffer=False)
        types = {field.name: field.type for field in table.schema_arrow}
        if (name := find_field(types, text_field)) is None:
            raise InputError(no_such_field("column", text_field, types))
        batches = table.iter_batches(256, use_threads=False)
        for number, fields in enumerate((row for each in batches for row in each.to_pylist()), 1):
            if isinstance(fields[name], str | None):
                yield Record([fields[name] or ""], fields, name, types, place=f"row {number}")
            else:
                yield Fault(f"row {number}", f'"{name}" is not a string; see --text-field')
    except InputError:
        raise
    except (arrow.ArrowException, ValueError) as error:
        raise InputError(f"this cannot be read as Parquet ({str(error).rstrip('.')})") from error
