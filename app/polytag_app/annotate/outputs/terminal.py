"""The format for people: a table of each sentence's tokens, then its frames in plain words."""

from collections.abc import Iterator
from functools import partial
from io import StringIO
from typing import Any, BinaryIO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from polytag import Sentence
from polytag.inputs.json_files import to_json
from polytag_app.annotate.outputs.base import Format, Piece
from polytag_app.annotate.outputs.conll import columns


def table_format(*, is_shown: bool, names_files: bool) -> Format:
    """`is_shown` says that the tables go to standard output, whose width and colours they take."""
    console = Console(file=None if is_shown else StringIO())
    look = {"width": console.width, "color_system": console.color_system}
    return Format(partial(_render, look), partial(_write, names_files))


def _render(look: dict[str, Any], sentences: list[Sentence]) -> bytes:
    console = Console(file=(text := StringIO()), **look)
    for sentence in sentences:
        console.print(_tokens(sentence), *_frames(sentence), *_triples(sentence))
        if sentence.fluency is not None:
            console.print(Text(f"  fluency {sentence.fluency}"))
        console.print()
    return text.getvalue().encode()


def _write(names_files: bool, pieces: Iterator[Piece], out: BinaryIO) -> None:
    for piece in pieces:
        if names_files and piece.is_first and piece.record.number == 0:
            out.write(f"File {to_json(piece.record.file)}\n".encode())
        out.write(piece.value)


def _tokens(sentence: Sentence) -> Table:
    named = columns(sentence)
    table = Table(*(Column(Text(name), overflow="fold") for name in named), box=box.SIMPLE_HEAD)
    for word, *labels in zip(*named.values(), strict=True):
        cells = (Text(label, "dim" if label in ("O", "-") else "") for label in labels)
        table.add_row(Text(word, "bold"), *cells)
    return table


def _frames(sentence: Sentence) -> list[Table]:
    table = Table(*(Column(overflow="fold") for _ in range(4)), box=None, show_header=False)
    table.padding = 0, 1, 0, 2
    for frame in sentence.frames or ():
        name = Text(frame.roleset or sentence.tokens[frame.token].text, "bold")
        for argument in frame.arguments:
            # The tokens, not the span's text, whose gaps might hold a terminal's control codes.
            tokens = sentence.tokens[argument.token_start : argument.token_end]
            words = Text(" ".join(token.form or token.text for token in tokens))
            table.add_row(
                name, Text(argument.label, "cyan"), Text(argument.meaning or "", "dim"), words
            )
            name = Text()
    return [table] if table.rows else []


def _triples(sentence: Sentence) -> Iterator[Text]:
    for triple in sentence.triples or ():
        subject, object_ = (side.name if side else "" for side in (triple.subject, triple.object))
        parts = subject, triple.relation, object_, *(each.text for each in triple.details)
        shown = "; ".join(" ".join(part.split()) for part in parts)
        yield Text(f"  ({''.join(filter(str.isprintable, shown))})")
