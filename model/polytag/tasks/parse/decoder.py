"""The parse as callers get it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from polytag.bundle.manifest import Model
from polytag.indexes import Indexes
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.tasks.base import Decoder, Found, Task
from polytag.tasks.parse.scoring import RELATION_HEAD, Parse, parse
from polytag.tasks.tags import is_punctuation, names_of

NO_FEATURES = "_"

_MINOR = frozenset(["case", "mark", "punct", "cc", "det", "aux", "cop"])


class ParseDecoder(Decoder):
    is_per_token = True

    def __init__(self, name: str, task: Task, model: Model) -> None:
        super().__init__(name, task, model)
        labels = model.manifest.heads[RELATION_HEAD].labels
        self._relations = labels["relation"]
        self._features: list[Any] = [None if x == NO_FEATURES else x for x in labels["features"]]

    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> Parse:
        return parse(self.model.run, batch.inputs(), self._relations, batch.item_stops())

    def results(
        self, batch: SentenceBatch, found: Found, options: Options
    ) -> dict[str, Sequence[Any]]:
        tree: Parse = found[self.name]
        return {
            "head": batch.positions[tree.heads].tolist(),
            "relation": names_of(tree.relations, self._relations),
            "features": names_of(tree.probabilities["features"].argmax(1), self._features),
        }

    def mark_results(self, batch: SentenceBatch) -> dict[str, Sequence[Any]]:
        """A mark hangs from the word that it stands beside."""
        return {
            "head": batch.positions[[mark.host for mark in batch.marks]].tolist(),
            "relation": ["punct" if is_punctuation(mark.word) else "dep" for mark in batch.marks],
        }


def content_words(tree: Parse, starts: Indexes, ends: Indexes) -> Indexes:
    """The head of each span of rows, such as "Acme" in "by Acme": its word nearest to the root.

    A function word is taken only if the span has no other.
    """
    rows = np.arange(len(tree.heads))
    depths, above = (tree.heads != rows).astype(np.int64), tree.heads
    while (above[above] != above).any():
        depths, above = depths + depths[above], above[above]
    is_minor = np.array([name.partition(":")[0] in _MINOR for name in tree.relation_names])
    keys = (depths + len(rows) * is_minor[tree.relations]) * len(rows) + rows
    bounds = np.array([starts, ends]).ravel("F")
    return np.minimum.reduceat(np.append(keys, 0), bounds)[::2] % len(rows)
