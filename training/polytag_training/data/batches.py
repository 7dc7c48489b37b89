"""Passages packed into the flat arrays that the network reads."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, repeat

import numpy as np

from polytag.indexes import Inputs, Segments
from polytag.text.cache import Cache
from polytag.text.features import Featurizer, Space
from polytag_training.data.examples import Frame, Labels, Passage, count_words, sentences_of


class Batch:
    def __init__(self, passages: list[Passage], columns: Cache[list[int]]) -> None:
        self.sentences = list(sentences_of(passages))
        self.sentence_rows = Segments([len(sentence.words) for sentence in self.sentences])
        passage_rows = Segments(list(map(count_words, passages)))
        words = [word for sentence in self.sentences for word in sentence.words]
        spaces = np.fromiter(
            chain(*(s.spaces or repeat(Space.UNKNOWN, len(s.words)) for s in self.sentences)),
            np.int64,
        )
        spaces[passage_rows.starts] = np.maximum(spaces[passage_rows.starts], Space.SOME)
        features = np.column_stack([np.array([columns[word] for word in words]), spaces])
        self.inputs = Inputs(passage_rows, None, words, features=features)

    def __len__(self) -> int:
        return len(self.inputs.words)

    def labels(self, layer: str) -> list[Labels]:
        """Each sentence's labels in one layer, which are unknown where it lacks that layer."""
        return [each.layers.get(layer, [""] * len(each.words)) for each in self.sentences]

    def frames(self) -> Iterator[tuple[int, Frame]]:
        """Each frame, with its predicate's row."""
        for start, sentence in zip(self.sentence_rows.starts.tolist(), self.sentences, strict=True):
            yield from ((start + frame.token, frame) for frame in sentence.frames)


def split_evenly(passages: list[Passage], n_groups: int) -> list[list[Passage]]:
    """Consecutive groups with about as many words in each. No group is empty."""
    reached = np.cumsum([count_words(passage) for passage in passages])
    starts = reached.searchsorted(np.arange(n_groups) * reached[-1] / n_groups, "right").tolist()
    return [passages[a : max(a + 1, b)] for a, b in pairwise([*starts, len(passages)])]


class Batcher:
    def __init__(self, featurizer: Featurizer, n_words: int) -> None:
        self._columns = Cache(featurizer.word_columns, capacity=500_000)
        self._n_words = n_words

    def group(self, passages: Iterable[Passage]) -> list[list[Passage]]:
        groups: list[list[Passage]] = []
        size = self._n_words
        for passage in passages:
            if size >= self._n_words:
                groups.append([])
                size = 0
            groups[-1].append(passage)
            size += count_words(passage)
        return groups

    def pack(self, passages: list[Passage]) -> Batch:
        return Batch(passages, self._columns)
