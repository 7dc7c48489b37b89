"""Step 2: the encoder reads a batch, and the sentence head says where sentences may end."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from polytag.bundle.manifest import YES, Model
from polytag.indexes import Indexes, Inputs, segments_of
from polytag.options import Options
from polytag.pipeline.batches import BOUNDARIES, Batch
from polytag.text.features import Space
from polytag.text.lexemes import Column, Lexeme, Lexer, Start

# The probability of an end that is needed before a token, for each `Start`. The encoder reads a
# line break as a space, so that wrapping text changes no state. But far more line breaks than
# spaces are sentence ends, so less evidence is needed at one.
_BY_START = {Start.POSSIBLE: 0.5, Start.LIKELY: 0.1, Start.AFTER_SHORT_LINE: 0.01}
_THRESHOLDS = np.array([_BY_START.get(start, np.inf) for start in Start])


class Tokens(NamedTuple):
    """Encoded tokens as columns, with a row for each token."""

    lexemes: list[Lexeme]
    numbers: np.ndarray  # the lexemes' columns
    starts: Indexes  # offsets in each token's own document
    ends: Indexes
    states: np.ndarray
    end_probabilities: np.ndarray
    ends_sentence: np.ndarray


class Encoded(NamedTuple):
    tokens: Tokens
    part_ends: list[int]  # the row at which each part's tokens stop
    ends_document: list[bool]  # for each part
    ends_paragraph: bool  # false for a window, whose last sentence may go on in the next batch


def encode(batch: Batch, options: Options, model: Model, lexer: Lexer, longest: int) -> Encoded:
    """`longest` is the most tokens that a sentence may have."""
    before, after = batch[0].before, batch[-1].after
    lexemes = [lexeme for part in batch for lexeme in part.lexemes]
    seen = [*before, *lexemes, *after]
    own = slice(len(before), len(before) + len(lexemes))
    part_ends = list(accumulate(len(part.lexemes) for part in batch))
    numbers = lexer.unpack(seen)

    # Row i says whether a boundary precedes token i, and there is one more row for the end.
    is_boundary = np.ones(len(seen) + 1, bool)
    is_boundary[1:-1] = numbers[1:, Column.BREAK] >= BOUNDARIES[options.split]
    for end in part_ends[:-1]:
        is_boundary[own.start + end] = True
    ends_sentence, starts = is_boundary[1:].copy(), numbers[1:, Column.START]
    is_boundary[1:-1] |= starts == Start.ITEM_APART.value
    inputs = _inputs(seen, numbers, is_boundary)
    inputs["states"] = model.run("encoder", inputs)["states"] if seen else np.empty((0, 0))

    probabilities = np.zeros(len(seen), np.float32)
    finds_ends = options.split == "auto" and np.count_nonzero(starts != Start.NEVER.value)
    if finds_ends or before or inputs.segments.lengths.max(initial=0) > longest:
        probabilities = model.run("sentence", inputs)["end"][:, YES]
    if finds_ends:
        ends_sentence[:-1] |= probabilities[:-1] > _THRESHOLDS[starts]

    tokens = Tokens(
        lexemes,
        numbers[own],
        *_offsets(batch, numbers[own], part_ends, options),
        inputs["states"][own].copy(),  # ONNX Runtime's arena never shrinks, so none of it is held
        probabilities[own],
        ends_sentence[own],
    )
    return Encoded(tokens, part_ends, [part.is_last for part in batch], not after)


def _inputs(lexemes: list[Lexeme], numbers: np.ndarray, is_boundary: np.ndarray) -> Inputs:
    boundaries = is_boundary.nonzero()[0]
    firsts = boundaries[:-1]
    features = numbers[:, Column.FIRST_FEATURE :].astype(np.int64)
    features[firsts, -1] = np.maximum(features[firsts, -1], Space.SOME.value)
    words = [lexeme.form for lexeme in lexemes]
    return Inputs(segments_of((boundaries[1:] - firsts).tolist()), None, words, features=features)


def _offsets(
    batch: Batch, numbers: np.ndarray, part_ends: list[int], options: Options
) -> tuple[Indexes, Indexes]:
    first = Column.UTF16_LENGTH if options.offsets == "utf16" else Column.LENGTH
    lengths, word_lengths = numbers[:, first], numbers[:, first + 1]
    reached = np.concatenate(([0], lengths.cumsum()))
    shifts = np.array([part.offset for part in batch]) - reached[[0, *part_ends[:-1]]]
    ends = reached[1:] + shifts.repeat([len(part.lexemes) for part in batch])
    return ends - word_lengths, ends
