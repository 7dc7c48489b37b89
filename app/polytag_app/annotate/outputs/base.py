"""What an output format is: a part that runs beside the model, and a part that joins and writes."""

from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple

from polytag import Sentence
from polytag.inputs.records import Record


class Piece(NamedTuple):
    """One portion of a document, rendered. A long document comes in several."""

    value: Any
    record: Record
    n_before: int  # the document's sentences in earlier portions
    is_first: bool
    is_last: bool


class Format(NamedTuple):
    """`render` runs on the workers, so it must be picklable, and should do most of the work."""

    render: Callable[[list[Sentence]], Any]
    write: Callable[[Iterator[Piece], BinaryIO], None]
