"""Sets `token.head`, `token.dep_` and `token.morph`."""

from typing import Any

import numpy as np
from spacy.tokens import Doc

from polytag.spacy.sentences import Aligned

_ROOT = "ROOT"  # spaCy's name for the relation `root`
_UNSPECIFIED = "dep"


def set_parse(doc: Doc, sentences: list[Aligned]) -> None:
    """spaCy reads sentence boundaries off the trees, so each sentence must be exactly one tree.

    White space therefore hangs from the token before it, or from the root if it comes first.
    A long sentence was parsed in parts, and the later parts hang from the first one's root.
    """
    arcs: dict[int, tuple[int, str]] = {}  # for each token's index, its head's and its relation
    for tokens, result in sentences:
        for token, found in zip(tokens, result.tokens, strict=True):
            arcs[token.i] = tokens[found.head or 0].i, found.relation or _UNSPECIFIED
            token.set_morph(found.features or "")  # type: ignore[attr-defined]  # not in the stubs
    for sentence in doc.sents:
        indexes = range(sentence.start, sentence.end)
        roots = [index for index in indexes if index in arcs and arcs[index][0] == index]
        root = previous = roots[0] if roots else sentence.start
        for index in indexes:
            if index in arcs:
                previous = index
            else:
                arcs[index] = previous, _UNSPECIFIED
        arcs |= dict.fromkeys(roots, (root, _UNSPECIFIED))
        arcs[root] = root, _ROOT
    if arcs:
        heads, relations = zip(*(arcs[index] for index in range(len(doc))), strict=True)
        distances = (np.array(heads) - np.arange(len(doc))).astype(np.uint64)
        hashes = np.array([doc.vocab.strings.add(name) for name in relations], np.uint64)
        columns: Any = np.column_stack([distances, hashes])
        doc.from_array(["HEAD", "DEP"], columns)
