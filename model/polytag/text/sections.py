"""Cuts a document into sections, which can be read and annotated apart with the same result."""

import re
from collections.abc import Iterable, Iterator

from polytag.options import Split
from polytag.text.layout import SAFE_CUT
from polytag.text.prose import Prose

_SHORTEST = 8000  # characters, which is nearly a batch
# Text with no safe cut is held up to this many characters. It is then cut after its last clear
# sentence end, or else its last space, so that a file of any size is read in bounded memory.
_LONGEST = 2**20
_CUTS = {"auto": SAFE_CUT, "lines": re.compile(r"\n(?=[^\r\n])"), "none": re.compile(r"(?!)")}
_FORCED_CUTS = re.compile(r"(?s).*[a-z]{3}[.!?]\s(?=[A-Z])|.*\s")
_SPACE = re.compile(r"\s")


def cut_text(blocks: Iterable[str], split: Split) -> Iterator[str]:
    """At least one section. The cuts depend on the text alone, and not on how it is in blocks."""
    text, start = "", 0
    held: list[str] = []
    n_held, enough = 0, 2 * _LONGEST
    for block in blocks:
        held.append(block)
        if (n_held := n_held + len(block)) >= enough:
            text, start = "".join(held), 0
            while len(text) - start > _LONGEST and (cut := _next_cut(text, start, split)):
                yield text[start:cut]
                start = cut
            held, n_held = [text[start:]], len(text) - start
            enough = 2 * max(n_held, _LONGEST)
    text, start = "".join(held), 0
    while len(text) - start > _SHORTEST and (cut := _next_cut(text, start, split)):
        yield text[start:cut]
        start = cut
    yield text[start:]


def cut_prose(prose: Prose, split: Split) -> Iterator[Prose]:
    """The sections of prose that came from markup. Their sources join to give back the whole."""
    assert prose.origins is not None
    start = source_start = 0
    for text in cut_text([prose.text], split):
        end = start + len(text)
        source_end = prose.origin(end) if end < len(prose.text) else len(prose.source)
        origins = prose.origins[:, start:end] - source_start
        yield Prose(prose.source[source_start:source_end], text, origins)
        start, source_start = end, source_end


def _next_cut(text: str, start: int, split: Split) -> int | None:
    limit = start + _LONGEST
    match = _CUTS[split].search(text, start + _SHORTEST, limit)
    if not match and len(text) > limit:
        match = _FORCED_CUTS.match(text, start + _SHORTEST, limit) or _SPACE.search(text, limit)
    return match.end() if match else None
