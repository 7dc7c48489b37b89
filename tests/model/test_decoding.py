from itertools import pairwise, product

import numpy as np
import pytest

from polytag.bio import SURE, UNLIKELY, best_path, bio_labels, decode_spans, tags_of
from polytag.layout import Segments

TYPES = ["a", "b"]
LABELS = bio_labels(TYPES)


def is_legal(path):
    tags = ["O", *(LABELS[i] for i in path)]
    return all(tag[0] != "I" or before[2:] == tag[2:] for before, tag in pairwise(tags))


@pytest.mark.parametrize("seed", range(25))
def test_decoding_finds_the_best_of_all_legal_paths(seed):
    random = np.random.default_rng(seed)
    segments = Segments(random.integers(1, 6, size=4))
    chances = random.dirichlet([0.4] * len(LABELS), len(segments.rows)).astype(np.float32)
    chances = 1.1 * UNLIKELY + 0.9 * (SURE - UNLIKELY) * chances  # so the search leaves none out
    expected = []
    for rows in np.split(chances.astype(float), segments.ends[:-1]):
        paths = filter(is_legal, product(range(len(LABELS)), repeat=len(rows)))
        expected += max(paths, key=lambda path: rows[range(len(rows)), path].prod())

    assert best_path(chances, segments).tolist() == expected
    starts, ends, types, confidence = decode_spans(chances, segments)
    spans = zip(starts, ends, [TYPES[i] for i in types], strict=True)
    assert tags_of(spans, len(expected)) == [LABELS[i] for i in expected]
    assert (confidence <= chances[starts, types + 1]).all()


@pytest.mark.parametrize("seed", range(25))
def test_paths_are_legal_however_sure_the_head_is(seed):
    random = np.random.default_rng(seed)
    segments = Segments(random.integers(1, 30, size=10))
    chances = random.dirichlet([0.03] * len(LABELS), len(segments.rows)).astype(np.float32)
    assert all(map(is_legal, np.split(best_path(chances, segments), segments.ends[:-1])))
