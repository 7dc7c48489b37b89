"""The word table's vocabulary and starting values, from a spaCy model's word vectors."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from polytag.text.features import plain_form
from polytag.text.tokenizer import tokenize

_STEP = 1 / 8  # values are rounded to it, so that the table packs small for another machine
_USEFUL = re.compile(r"[^\W\d_][\w'.&-]{0,24}|\d{1,4}[a-z]{0,2}|[^\w\s]{1,3}|'\w{1,3}")


def count_tokens(texts: Iterable[str]) -> Counter[str]:
    runs: Counter[str] = Counter()
    for text in texts:
        runs.update(text.split())
    counts: Counter[str] = Counter()
    for run, count in runs.items():
        for _, word in tokenize(run):
            counts[plain_form(word)] += count
    return counts


def reduced_vectors(
    model: str, counts: Counter[str], n_words: int, width: int
) -> tuple[list[str], np.ndarray]:
    """The commonest lower-cased words, and their vectors on the first principal components.

    A word's vector is the mean over its spellings, weighted by their counts. Among words that
    were never counted, those with more spellings in the model are taken as the commoner. The last
    column says how often the word has a capital, which tells a name where its own case does not.
    """
    import spacy

    vocabulary = spacy.load(model, enable=[]).vocab
    table = np.asarray(vocabulary.vectors.data)
    spellings: dict[str, list[tuple[int, float]]] = {}
    for key, row in vocabulary.vectors.key2row.items():
        form = plain_form(vocabulary.strings[key])
        if _USEFUL.fullmatch(form):
            weight = counts[form] + (0.01 if form.isupper() else 0.1)
            spellings.setdefault(form.lower(), []).append((row, weight))
    words = sorted(
        spellings, key=lambda word: (-sum(n for _, n in spellings[word]), len(word), word)
    )
    words = words[:n_words]
    vectors = np.stack([sum(table[row] * n for row, n in spellings[word]) for word in words])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    common = vectors[: n_words // 4]
    mean = common.mean(0)
    _, spread, axes = np.linalg.svd(common - mean, full_matrices=False)
    reduced = (vectors - mean) @ axes[:width].T / np.sqrt(spread[:width])
    reduced = (0.5 * reduced / reduced.std()).clip(-2, 2)
    reduced[:, -1] = _usual_case(words, counts)
    return words, (np.rint(reduced / _STEP) * _STEP).astype(np.float32)


def _usual_case(words: list[str], counts: Counter[str]) -> np.ndarray:
    """From -2 for a word that is always in lower case, to 2 for one that never is."""
    capitalised: Counter[str] = Counter()
    for form, count in counts.items():
        capitalised[form.lower()] += count * (form != form.lower())
    odds = [(capitalised[word] + 0.5) / (counts[word] + 0.5) for word in words]
    return (np.log(odds) / 2).clip(-2, 2)
