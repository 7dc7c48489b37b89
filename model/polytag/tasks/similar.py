"""Related words: neighbours in the word table, as WordNet's relations have shaped it."""

from typing import NamedTuple

import numpy as np

from polytag.bundle.manifest import Model
from polytag.errors import InputError, UnknownWordError
from polytag.indexes import Inputs, Segments
from polytag.text.features import Space, plain_form

MOST_SIMILAR = 100


class Similar(NamedTuple):
    word: str
    score: float  # the cosine between the two words' vectors


def similar_words(model: Model, word: str, limit: int) -> list[Similar]:
    if "similar" not in model.manifest.heads:
        raise InputError("This model was trained without related words; use one that has them.")
    if not 1 <= limit <= MOST_SIMILAR:
        raise InputError(f"`limit` must be from 1 to {MOST_SIMILAR}.")
    featurizer = model.lexicon.featurizer
    row = featurizer.word_rows.get(plain_form(word.strip()).lower())
    if row is None:
        raise UnknownWordError("`word` is not in the model's table; try one common English word.")
    features = np.array([[*featurizer.word_columns(featurizer.words[row - 1]), Space.UNKNOWN]])
    inputs = Inputs(Segments([1]), features=features)
    inputs.update(model.run("encoder", inputs))
    cosines = model.run("similar", inputs)["similar"][0]
    cosines[0] = cosines[row : row + 1] = -np.inf
    best = np.argsort(-cosines, kind="stable")[: min(limit, len(cosines) - 2)].tolist()
    return [Similar(featurizer.words[i - 1], round(min(float(cosines[i]), 1), 3)) for i in best]
