"""Packs a stream of documents into slices, each of which is one run of the encoder.

Slices are cut at edges, past which no convolution sees, so nothing is encoded twice. Only a
paragraph that is itself over the budget goes through in overlapping windows.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from polytag.lexemes import Break, Lexeme, Lexer, utf16_length
from polytag.sources import Source

TOKEN_BUDGET = 2048

_EDGES = {"auto": Break.PARAGRAPH, "lines": Break.LINE, "none": Break.PARAGRAPH + 1}


class Part(msgspec.Struct):
    """The tokens of one document that go into a slice."""

    source: Source
    lexemes: list[Lexeme]
    edge: int  # breaks of this kind or stronger are edges
    offset: int = 0  # of the first token's gap in the document
    n_earlier: int = 0  # sentences given by the caller that went into earlier slices
    n_context: int = 0  # leading tokens that are only there to be seen by the ones that follow
    is_last: bool = True  # of its document
    is_window: bool = False  # it stops inside a paragraph


class Slicer:
    """Iterates over slices. After a slice that is a window, call `advance` before going on."""

    def __init__(self, sources: Iterable[Source], lexer: Lexer, budget: int, radius: int) -> None:
        self._sources = sources
        self._lexer = lexer
        self._budget = budget
        self._radius = radius
        self._n_finished = 0

    def advance(self, n_finished: int) -> None:
        """Say how many of the last window's tokens lie before its first unfinished sentence."""
        self._n_finished = n_finished

    def __iter__(self) -> Iterator[list[Part]]:
        parts: list[Part] = []
        room = self._budget
        for part in (part for source in self._sources for part in self._cut(source)):
            size = len(part.lexemes) or 1
            if size > room:
                yield parts
                parts, room = [], self._budget
            parts.append(part)
            room -= size
            if not part.is_last:
                yield parts
                parts, room = [], self._budget
        if parts:
            yield parts

    def _cut(self, source: Source) -> Iterator[Part]:
        if source.tokens is None:
            stream = self._lexer.read_text(source.blocks)
        else:
            stream = self._lexer.read_tokens(source.tokens)
        edge, budget = _EDGES[source.split], self._budget
        held = list(islice(stream, budget + 1))
        offset = n_earlier = n_context = 0
        while len(held) > budget:
            cut = next((i for i in range(budget, n_context, -1) if held[i][2] >= edge), 0)
            lexemes = held[: cut or budget]
            yield Part(source, lexemes, edge, offset, n_earlier, n_context, False, not cut)
            # One token more than can be seen, since a slice's first is read as following a space.
            n_context = 0 if cut else min(self._radius + 1, self._n_finished)
            done = held[: cut or self._n_finished - n_context]
            text = "".join([lexeme[0] for lexeme in done])
            offset += utf16_length(text) if source.offsets == "utf16" else len(text)
            n_earlier += (
                sum(lexeme[2] == Break.PARAGRAPH for lexeme in done) if source.tokens else 0
            )
            held = held[len(done) :]
            held += islice(stream, budget + 1 - len(held))
        yield Part(source, held, edge, offset, n_earlier, n_context)
