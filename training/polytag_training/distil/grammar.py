"""spaCy's tagger and parser, run on states that its transformer has already given."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class Analysis(NamedTuple):
    """One number in each array for each word."""

    tags: np.ndarray
    relations: np.ndarray
    steps: np.ndarray  # from the word to its governor; 0 at a root


class Grammar:
    def __init__(self, nlp: Any) -> None:
        self._vocab = nlp.vocab
        self._tagger, self._parser = nlp.get_pipe("tagger"), nlp.get_pipe("parser")
        self.tags = {name: number for number, name in enumerate(self._tagger.labels)}
        # The parser falls back on `dep`, whether or not it was trained on it.
        relations = sorted({*self._parser.labels, "dep"})
        self.relations = {name: number for number, name in enumerate(relations)}

    def __call__(self, states: Sequence[np.ndarray]) -> Analysis:
        """`states` has an array for each text, of the last layer's mean for each word."""
        documents = self._parser.pipe(self._tagger.pipe(map(self._document, states)))
        numbers = [
            (self.tags[token.tag_], self.relations[token.dep_], token.head.i - token.i)
            for document in documents
            for token in document
        ]
        return Analysis(*np.array(numbers).T)

    def _document(self, states: np.ndarray) -> Any:
        """Both components read the states alone, so the words may be anything."""
        from spacy.tokens import Doc
        from spacy_curated_transformers.models.output import DocTransformerOutput
        from thinc.api import Ragged

        ops = self._parser.model.ops
        document = Doc(self._vocab, ["?"] * len(states))
        layer = Ragged(ops.asarray2f(states), ops.asarray1i([1] * len(states)))
        document._.trf_data = DocTransformerOutput(all_outputs=[layer], last_layer_only=True)
        return document
