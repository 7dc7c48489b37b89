"""Imports what the base install lacks."""

from typing import Any

from polytag.errors import PolytagError


def import_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        remedy = 'In polytag\'s folder, run: pip install ".[parquet]"'
        raise PolytagError(f"Parquet needs pyarrow. {remedy}") from None
    return pyarrow
