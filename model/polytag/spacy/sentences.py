"""Cuts a Doc into the sentences that polytag reads, and pairs them with their results."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

import polytag
from polytag.pipeline.sources import LONGEST_SENTENCE


class Aligned(NamedTuple):
    """A sentence's result, beside the spaCy token for each of its tokens."""

    tokens: list[Token]
    result: polytag.Sentence

    def span(self, found: polytag.Span) -> Span:
        return self.between(found.token_start, found.token_end, found.label)

    def between(self, start: int, end: int, label: str) -> Span:
        first, last = self.tokens[start], self.tokens[end - 1]
        return Span(first.doc, first.i, last.i + 1, label)


def find_sentences(doc: Doc, tagger: polytag.Tagger) -> list[list[Token]]:
    """The Doc's sentences without white space. One that is too long for the model is cut up."""
    if not doc.has_annotation("SENT_START", require_complete=True):
        _decide_boundaries(doc, tagger)
    visible = ([token for token in sentence if not token.is_space] for sentence in doc.sents)
    return [
        tokens[start : start + LONGEST_SENTENCE]
        for tokens in visible
        for start in range(0, len(tokens), LONGEST_SENTENCE)
    ]


def _decide_boundaries(doc: Doc, tagger: polytag.Tagger) -> None:
    """Sets `is_sent_start` wherever it is None, as spaCy's own parser does."""
    offsets = [token.idx for token in doc]
    found = tagger.annotate(doc.text, tasks=[]).sentences
    starts = {0, *(bisect_left(offsets, sentence.start) for sentence in found[1:])}
    flags = [
        token.i in starts if token.is_sent_start is None else token.is_sent_start for token in doc
    ]
    # Setting one token's flag costs a pass over the whole Doc, so all are set at once.
    column: Any = np.where(flags, 1, -1).astype(np.uint64)
    doc.from_array(["SENT_START"], column)
