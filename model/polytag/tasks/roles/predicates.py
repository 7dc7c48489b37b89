"""Which tokens get frames."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from polytag.bundle.manifest import YES
from polytag.indexes import Indexes
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.tasks.base import Decoder, Found
from polytag.text.kinds import WordKind
from polytag.text.lexemes import Given

_MAY_BE_AUXILIARIES = frozenset(["be", "do", "get", "have"])


class Predicates(NamedTuple):
    rows: Indexes
    probabilities: np.ndarray
    is_given: np.ndarray


class PredicateDecoder(Decoder):
    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> Predicates:
        """The caller's predicates where there are any, and the head's elsewhere."""
        probabilities = self.model.run(self.name, batch.inputs())["predicate"][:, YES]
        for row in _sure_verbs(batch, found["pos"]["xpos"]) if "pos" in found else ():
            if probabilities[row] <= 0.5:
                probabilities[row] = 1
        is_given = batch.given != Given.NOTHING.value
        probabilities[is_given] = batch.given[is_given]
        rows = (probabilities > 0.5).nonzero()[0]
        return Predicates(rows, probabilities[rows], is_given[rows])


def _sure_verbs(batch: SentenceBatch, tags: list[str]) -> Iterator[int]:
    """Rows whose tags show that they need a frame, where the predicate head may miss them."""
    # An imperative that is more often a noun, as in "Water the plants".
    for row in batch.sentences.starts.tolist():
        if tags[row] == "VB" and batch.words[row].lower() not in _MAY_BE_AUXILIARIES:
            yield row
    # Every "get" but the passive's, though some bundles learned to skip "become".
    for row in batch.rows_of(WordKind.GET):
        _, stop = batch.sentences.bounds_of(row)
        following = next((tags[i] for i in range(row + 1, stop) if tags[i] != "RB"), "")
        if tags[row].startswith("VB") and following not in ("VBN", "VBD"):
            yield row
