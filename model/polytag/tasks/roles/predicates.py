"""Which tokens get frames."""

from typing import NamedTuple

import numpy as np

from polytag.bundle.manifest import YES
from polytag.indexes import Indexes
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.tasks.base import Decoder, Found
from polytag.text.kinds import WordKind
from polytag.text.lexemes import Given


class Predicates(NamedTuple):
    rows: Indexes
    probabilities: np.ndarray
    is_given: np.ndarray


class PredicateDecoder(Decoder):
    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> Predicates:
        """The caller's predicates where there are any, and the head's elsewhere."""
        probabilities = self.model.run(self.name, batch.inputs())["predicate"][:, YES]
        for row in batch.rows_of(WordKind.GET) if "pos" in found else ():
            if probabilities[row] <= 0.5 and _is_main_verb(row, batch, found["pos"]["xpos"]):
                probabilities[row] = 1
        is_given = batch.given != Given.NOTHING.value
        probabilities[is_given] = batch.given[is_given]
        rows = (probabilities > 0.5).nonzero()[0]
        return Predicates(rows, probabilities[rows], is_given[rows])


def _is_main_verb(row: int, batch: SentenceBatch, tags: list[str]) -> bool:
    """Every "get" has a frame but the passive's, though some bundles learned to skip "become"."""
    _, stop = batch.sentences.bounds_of(row)
    following = next((tags[i] for i in range(row + 1, stop) if tags[i] != "RB"), "")
    return tags[row].startswith("VB") and following not in ("VBN", "VBD")
