"""Turns spans of characters into tags, on the tokens and sentences that polytag itself finds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from polytag import Tagger, Token
from polytag.results import tags_of
from polytag.text.lexemes import utf16_length
from polytag_training.custom.annotated import Annotated, Example
from polytag_training.data.examples import Sentence

SPANS = "spans"  # the name of the one column that such a file has

_WIDENED = "a span that begins or ends inside a token was widened to whole tokens"
_MOST_WIDENED = 0.25  # of the spans; beyond this, the offsets are for some other text


class Marked(NamedTuple):
    start: int
    end: int
    label: str
    text: str | None  # that the tool saw there, if it says


class MarkedText(NamedTuple):
    place: str
    text: str
    spans: list[Marked]


def add_texts(file: Annotated, texts: Sequence[MarkedText]) -> None:
    file.schemes[SPANS] = "character offsets"
    documents = Tagger().pipe((each.text for each in texts), tasks=[])
    for marked, document in zip(texts, documents, strict=True):
        tokens = [token for sentence in document.sentences for token in sentence.tokens]
        spans = without_overlaps(file, marked.place, _on_tokens(file, marked, tokens))
        tags = tags_of(spans, len(tokens))
        ends = accumulate(len(sentence.tokens) for sentence in document.sentences)
        cuts = [end for end in ends if end == len(tags) or tags[end][:2] != "I-"]
        for start, end in pairwise([0, *cuts]):
            words = [token.form or token.text for token in tokens[start:end]]
            sentence = Sentence(words, {SPANS: tags[start:end]})
            file.examples.append(Example(sentence, [marked.place] * len(words)))
    widened, n_spans = file.notes.get(_WIDENED, []), sum(len(each.spans) for each in texts)
    if len(widened) > max(3, _MOST_WIDENED * n_spans):
        raise file.error(
            widened[0],
            f"{len(widened)} of the {n_spans} spans begin or end inside a word; offsets must count"
            " characters from 0, in the text as it is here, and an end is past the last character",
        )


def without_overlaps(
    file: Annotated, place: str, spans: Iterable[tuple[int, int, str]]
) -> list[tuple[int, int, str]]:
    """A token has one tag, so of spans that overlap the longest is kept, or else the first."""
    kept, taken = [], set[int]()
    for start, end, label in sorted(dict.fromkeys(spans), key=lambda span: span[0] - span[1]):
        if taken.isdisjoint(range(start, end)):
            kept.append((start, end, label))
            taken.update(range(start, end))
        else:
            file.note(place, "a span that overlaps a longer or an earlier one was passed over")
    return kept


def _on_tokens(
    file: Annotated, marked: MarkedText, tokens: list[Token]
) -> Iterable[tuple[int, int, str]]:
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    for start, end, label, seen in _in_characters(marked, {*starts}, {*ends}):
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        if not 0 <= start < end <= len(marked.text) or first >= stop:
            raise file.error(marked.place, f"there is no word from {start} to {end} of the text")
        if isinstance(seen, str) and _squeezed(seen) != _squeezed(marked.text[start:end]):
            raise file.error(marked.place, f"a span's own text is not that from {start} to {end}")
        if starts[first] < start or ends[stop - 1] > end:
            file.note(marked.place, _WIDENED)
        yield first, stop, label


def _in_characters(marked: MarkedText, starts: set[int], ends: set[int]) -> list[Marked]:
    """Tools that run in a browser may count an emoji as two. The count that fits the words wins."""
    if utf16_length(marked.text) == len(marked.text):
        return marked.spans
    units = list(accumulate(map(utf16_length, marked.text), initial=0))
    recounted = [
        span._replace(start=bisect_left(units, span.start), end=bisect_left(units, span.end))
        for span in marked.spans
    ]
    return max(
        (marked.spans, recounted),
        key=lambda spans: sum((span.start in starts) + (span.end in ends) for span in spans),
    )


def _squeezed(text: str) -> str:
    """Label Studio writes a span's line breaks as \\n."""
    return "".join(text.replace("\\n", "").split())
