"""Runs the parser's two heads. Serving, training, export and labelling all do it here.

The first passes the encoder's states through attention, and scores each token's possible heads.
The second labels each token, given the head that it got.
"""

from typing import Any, NamedTuple

import numpy as np

from polytag.bundle.manifest import Run
from polytag.indexes import Indexes, Inputs, Segments, distance_rows
from polytag.tasks.parse.tiles import ARC_WINDOW, ATTENTION_WINDOW, TILE, Tiles
from polytag.tasks.parse.trees import best_heads

RELATION_HEAD = "_relations"
MAX_ARC_LENGTH = 8  # longer arcs share a row of the relation head's table

_RULED_OUT = -1e4


class Arcs(NamedTuple):
    scores: Any  # (n_tokens, ARC_WINDOW)
    first_rows: Indexes  # the row that each token's first score is for
    context: Any  # each token's state after attention


class Parse(NamedTuple):
    arcs: Arcs
    heads: Indexes  # as rows
    relations: Indexes  # as classes
    relation_names: list[str]
    probabilities: dict[str, np.ndarray]  # of the layers `relation` and `features`


def score_arcs(run: Run, tokens: Inputs) -> Arcs:
    """`tokens` has the encoder's states, with a segment for each sentence."""
    arrays, first_rows = tokens.segments.derived(_tile_inputs)
    outputs = run("parse", Inputs(tokens.segments, states=tokens["states"], **arrays))
    return Arcs(outputs["arcs"], first_rows, outputs["context"])


def _tile_inputs(sentences: Segments) -> tuple[dict[str, Indexes], Indexes]:
    tiles = Tiles(sentences)
    near, far = tiles.windows(ATTENTION_WINDOW), tiles.windows(ARC_WINDOW)
    arrays = {
        "tile_rows": tiles.rows,
        "tile_slots": tiles.slots,
        "attention_rows": near.rows,
        "attention_shifts": near.shifts,
        "attention_sizes": near.sizes,
        "arc_rows": far.rows,
        "arc_shifts": far.shifts,
        "arc_sizes": far.sizes,
    }
    return arrays, far.rows[tiles.slots // TILE, 0]


def label_arcs(run: Run, tokens: Inputs, arcs: Arcs, heads: Indexes) -> dict[str, np.ndarray]:
    lengths = distance_rows(heads - tokens.segments.rows, MAX_ARC_LENGTH)
    inputs = Inputs(tokens.segments, states=arcs.context, heads=heads, arc_length=lengths)
    return dict(run(RELATION_HEAD, inputs))


def parse(run: Run, tokens: Inputs, relations: list[str], stops: Indexes | None = None) -> Parse:
    """`relations` are the relation head's classes. The root, and only the root, gets `root`.

    A token's head comes before the row that `stops` has for it, unless that is 0.
    """
    arcs = score_arcs(run, tokens)
    if stops is not None:
        rows = arcs.first_rows[:, None] + np.arange(ARC_WINDOW)
        arcs.scores[(rows >= stops[:, None]) & (stops[:, None] > 0)] = _RULED_OUT
    heads = best_heads(arcs.scores, arcs.first_rows, tokens.segments)
    probabilities = label_arcs(run, tokens, arcs, heads)
    allowed = probabilities["relation"].copy()
    allowed[:, relations.index("root")] = np.where(heads == tokens.segments.rows, 2, -1)
    return Parse(arcs, heads, allowed.argmax(1), relations, probabilities)
