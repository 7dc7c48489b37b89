"""The format for people: a table of each sentence's tokens, then its frames in plain words."""

from collections.abc import Iterator, Sequence
from functools import partial
from io import StringIO
from typing import BinaryIO, NamedTuple

from rich.console import Console
from rich.style import Style

from polytag import Sentence
from polytag.inputs.json_files import to_json
from polytag_app.annotate.outputs.base import Format, Piece
from polytag_app.annotate.outputs.conll import columns
from polytag_app.annotate.outputs.grid import grid

_PLAIN, _BOLD, _DIM, _CYAN = map(Style.parse, ("none", "bold", "dim", "cyan"))


class _Look(NamedTuple):
    width: int
    has_styles: bool

    def line(self, cells: Sequence[str], styles: Sequence[Style]) -> str:
        shown = map(Style.render, styles, cells, strict=True) if self.has_styles else cells
        return "".join(shown).rstrip(" ")


def table_format(*, is_shown: bool, names_files: bool) -> Format:
    """`is_shown` says that the tables go to standard output, whose width and colours they take."""
    console = Console(file=None if is_shown else StringIO())
    has_styles = bool(console.color_system) and not (console.no_color or console.legacy_windows)
    return Format(partial(_render, _Look(console.width, has_styles)), partial(_write, names_files))


def _render(look: _Look, sentences: list[Sentence]) -> bytes:
    lines: list[str] = []
    for sentence in sentences:
        lines += "", *_tokens(sentence, look), "", *_frames(sentence, look), *_triples(sentence)
        if sentence.fluency is not None:
            lines.append(f"  fluency {sentence.fluency}")
    return "".join(f"{line}\n" for line in lines).encode()


def _write(names_files: bool, pieces: Iterator[Piece], out: BinaryIO) -> None:
    for piece in pieces:
        if names_files and piece.is_first and piece.record.number == 0:
            out.write(f"File {to_json(piece.record.file)}\n".encode())
        out.write(piece.value)


def _tokens(sentence: Sentence, look: _Look) -> Iterator[str]:
    named = columns(sentence)
    rows = [tuple(named), *zip(*named.values(), strict=True)]
    for number, cells in grid(rows, look.width):
        styles = [_DIM if label in ("O", "-") else _PLAIN for label in rows[number][1:]]
        yield look.line(cells, [_BOLD, *styles] if number else [_CYAN] * len(cells))


def _frames(sentence: Sentence, look: _Look) -> Iterator[str]:
    rows = []
    for frame in sentence.frames or ():
        verb = sentence.tokens[frame.token]
        name = frame.roleset or verb.form or verb.text
        for argument in frame.arguments:
            # The tokens, not the span's text, whose gaps might hold a terminal's control codes.
            tokens = sentence.tokens[argument.token_start : argument.token_end]
            words = " ".join(token.form or token.text for token in tokens)
            rows.append((name, argument.label, argument.meaning or "", words))
            name = ""
    for _, cells in grid(rows, look.width):
        yield look.line(cells, (_BOLD, _CYAN, _DIM, _PLAIN))


def _triples(sentence: Sentence) -> Iterator[str]:
    for triple in sentence.triples or ():
        subject, object_ = (side.name if side else "" for side in (triple.subject, triple.object))
        parts = subject, triple.relation, object_, *(each.text for each in triple.details)
        shown = "; ".join(" ".join(part.split()) for part in parts)
        yield f"  ({''.join(filter(str.isprintable, shown))})"
