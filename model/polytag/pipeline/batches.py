"""Step 1: sections of documents are tokenized and packed into batches, each one run of the encoder.

A long document is cut at a boundary, past which no convolution sees, so nothing is encoded twice.
Only a paragraph that is itself over the budget is cut into windows, which overlap by a few tokens.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from polytag.options import Options
from polytag.pipeline.sources import Section
from polytag.text.lexemes import Break, Lexeme, Lexer, utf16_length

TOKEN_BUDGET = 2048

# For each `split`, the weakest break that is a boundary.
BOUNDARIES = {"auto": Break.PARAGRAPH.value, "lines": Break.LINE.value, "none": Break.PARAGRAPH + 1}


class Part(msgspec.Struct, frozen=True):
    """The tokens of one document that go into a batch."""

    lexemes: list[Lexeme]
    offset: int  # where the first token's gap begins in the document
    is_last: bool  # whether the document ends here
    # A window's neighbouring tokens, which the encoder sees but another batch answers for.
    before: list[Lexeme] = []
    after: list[Lexeme] = []


Batch = list[Part]  # only the first part may have tokens `before` it, and only the last `after`


def pack(
    sections: Iterable[Section], options: Options, lexer: Lexer, budget: int, radius: int
) -> Iterator[Batch]:
    """`budget` is the most tokens in a batch, and `radius` is how far the encoder sees."""
    batch: Batch = []
    room = budget
    for section in sections:
        for part in _cut(section, options, lexer, budget, radius):
            size = len(part.before) + len(part.lexemes) + len(part.after) or 1
            if size > room:
                yield batch
                batch, room = [], budget
            batch.append(part)
            room -= size
            if part.after:
                yield batch
                batch, room = [], budget
    if batch:
        yield batch


def _cut(
    section: Section, options: Options, lexer: Lexer, budget: int, radius: int
) -> Iterator[Part]:
    boundary = BOUNDARIES[options.split]
    context = radius + 1  # one more than can be seen, since a batch's first token follows a space
    stream, offset = section.lexemes(options, lexer), section.offset
    before: list[Lexeme] = []
    waiting = list(islice(stream, budget + 1))
    while len(waiting) > (room := budget - len(before)):
        cut = next((i for i in range(room, 0, -1) if waiting[i].before >= boundary), 0)
        after = [] if cut else waiting[room - context : room]
        lexemes = waiting[: cut or room - context]
        yield Part(lexemes, offset, False, before, after)
        before = lexemes[-context:] if after else []
        text = "".join([lexeme.piece for lexeme in lexemes])
        offset += utf16_length(text) if options.offsets == "utf16" else len(text)
        waiting = waiting[len(lexemes) :]
        waiting += islice(stream, budget + 1 - len(waiting))
    yield Part(waiting, offset, section.is_last, before)
