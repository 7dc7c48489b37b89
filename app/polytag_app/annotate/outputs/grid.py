"""Lays out rows of text in columns. Rich's own tables take many times longer than annotating."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from textwrap import wrap

from rich.cells import cell_len, chop_cells

_GAP = "  "
_NARROWEST = 4  # cells; columns are folded to no less, even if the line is then too long


def grid(rows: Sequence[Sequence[str]], width: int) -> Iterator[tuple[int, list[str]]]:
    """Each line's padded cells, with the number of its row. The widest columns are folded."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    room = width - len(_GAP) * len(widths)
    limit = min(width, max(widths, default=0))
    while limit > _NARROWEST and sum(min(each, limit) for each in widths) > room:
        limit -= 1
    widths = [min(each, limit) for each in widths]
    for number, row in enumerate(rows):
        for line in zip_longest(*map(_folded, row, widths, strict=True), fillvalue=""):
            cells = zip(line, widths, strict=True)
            yield number, [_GAP + text + " " * (size - cell_len(text)) for text, size in cells]


def _folded(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    lines = wrap(text, width, break_long_words=False, break_on_hyphens=False)
    return [piece for line in lines for piece in chop_cells(line, width)]
