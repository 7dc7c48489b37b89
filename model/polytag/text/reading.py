"""Reads one section of raw text as lexemes: first its marks and its layout, then its tokens."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from polytag.options import Options
from polytag.text import marks
from polytag.text.layout import find_layout
from polytag.text.lexemes import Lexeme, Lexer, Marks, Start
from polytag.text.normalise import mend_surrogates
from polytag.text.prose import Mark, Prose
from polytag.text.tokenizer import has_tokens


def read_prose(whole: Prose, options: Options, lexer: Lexer) -> Iterator[Lexeme]:
    prose = marks.hide_inline_marks(whole) if options.markup == "none" else whole
    prose = marks.hide_footnotes(prose)
    if options.split != "lines":
        prose = marks.join_broken_words(prose, lexer.ranks)
    starts: Mapping[int, Start] = {}
    if options.split == "auto":
        prose, starts = find_layout(prose)
    if prose.marks and not has_tokens(prose.text):  # marks need a word to belong to
        prose, starts = whole, {}
    lexemes = lexer.read_text(prose.text)
    if prose.origins is None and not starts:
        return lexemes
    return _put_back(lexemes, prose, starts, lexer)


def _put_back(
    lexemes: Iterator[Lexeme], prose: Prose, starts: Mapping[int, Start], lexer: Lexer
) -> Iterator[Lexeme]:
    """Give the prose's lexemes their text in the source, their marks, and the layout's rulings."""
    source, waiting = mend_surrogates(prose.source), deque(prose.marks)
    reached = 0
    for lexeme, start, end, following in _places(lexemes, prose):
        own = _take_marks(waiting, source, start, end, following) if waiting else None
        piece, ruling = source[reached:end], starts.get(start)
        reached = end
        if own or ruling is not None or piece != lexeme.piece:
            yield lexer.respell(lexeme, piece, source[start:end], ruling, own)
        else:
            yield lexeme


def _places(
    lexemes: Iterator[Lexeme], prose: Prose
) -> Iterator[tuple[Lexeme, int, int, int | None]]:
    """Each lexeme, its range in the source, and where the next one starts."""
    firsts: Sequence[int] = range(len(prose.text))
    lasts: Sequence[int] = range(1, len(prose.text) + 1)
    if prose.origins is not None:
        firsts, lasts = prose.origins[0].data, prose.origins[1].data  # which give plain integers
    held: tuple[Lexeme, int, int] | None = None
    reached = previous_end = 0
    for lexeme in lexemes:
        reached += len(lexeme.piece)
        start, end = firsts[reached - len(lexeme.word)], lasts[reached - 1]
        if start >= previous_end and end > start:  # one reference may give two tokens' characters
            if held:
                yield *held, start
            held, previous_end = (lexeme, start, end), end
    if held:
        yield *held, None


def _take_marks(
    waiting: deque[Mark], source: str, start: int, end: int, following: int | None
) -> Marks | None:
    """A token has the marks left before it, and those after it that do not touch the next token."""
    first, last, marker_end = start, end, None
    while waiting and waiting[0].start < end:
        mark = waiting.popleft()
        if mark.start < start:
            first = min(first, mark.start)
            marker_end = mark.end if mark.is_marker else marker_end
    while waiting and (
        following is None or (waiting[0].end <= following and _closes(waiting[0], source, last))
    ):
        last = max(last, waiting.popleft().end)
    if (first, last) == (start, end):
        return None
    return Marks(source[first:start], source[end:last], marker_end - first if marker_end else 0)


def _closes(mark: Mark, source: str, last: int) -> bool:
    if mark.start == last:
        return True
    return not mark.is_marker and source[mark.start : mark.start + 2] == "</"
