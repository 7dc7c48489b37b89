from itertools import pairwise, product

import numpy as np
import pytest

from polytag.indexes import Segments
from polytag.results import tags_of
from polytag.tasks.bio import SURE, UNLIKELY, best_path, bio_labels, decode_spans

TYPES = ["a", "b"]
LABELS = bio_labels(TYPES)


def is_legal(path):
    tags = ["O", *(LABELS[i] for i in path)]
    return all(tag[0] != "I" or before[2:] == tag[2:] for before, tag in pairwise(tags))


@pytest.mark.parametrize("seed", range(25))
def test_decoding_finds_the_best_of_all_legal_paths(seed):
    random = np.random.default_rng(seed)
    segments = Segments(random.integers(1, 6, size=4))
    probabilities = random.dirichlet([0.4] * len(LABELS), len(segments.rows)).astype(np.float32)
    probabilities = (
        1.1 * UNLIKELY + 0.9 * (SURE - UNLIKELY) * probabilities
    )  # so the search leaves none out
    expected = []
    for rows in np.split(probabilities.astype(float), segments.ends[:-1]):
        paths = filter(is_legal, product(range(len(LABELS)), repeat=len(rows)))
        expected += max(paths, key=lambda path: rows[range(len(rows)), path].prod())

    assert best_path(probabilities, segments).tolist() == expected
    starts, ends, types, confidence = decode_spans(probabilities, segments)
    spans = zip(starts, ends, [TYPES[i] for i in types], strict=True)
    assert tags_of(spans, len(expected)) == [LABELS[i] for i in expected]
    assert (confidence <= probabilities[starts, types + 1]).all()


@pytest.mark.parametrize("seed", range(60))
def test_the_pruned_search_finds_the_best_path_among_the_tags_that_it_keeps(seed):
    """It drops unlikely tags, and runs no span on through a row that is surely O or B."""
    rows = np.random.default_rng(seed).dirichlet([0.15] * len(LABELS), 6).astype(np.float32)
    rows[-1] = 0.01, 0.01, 0.01, 0.9, 0.07  # so that the best tags are seldom legal as they stand

    def kept(row):
        opening = row[: len(TYPES) + 1].argmax()
        allowed = row[: len(TYPES) + 1] if row[opening] >= SURE else row
        return {opening, *np.flatnonzero(allowed > UNLIKELY)}

    assert any(len(kept(row)) < len(LABELS) for row in rows)
    paths = filter(is_legal, product(*map(kept, rows)))
    expected = max(paths, key=lambda path: rows.astype(float)[range(6), path].prod())
    assert best_path(rows, Segments([6])).tolist() == list(expected)


@pytest.mark.parametrize("seed", range(25))
def test_paths_are_legal_however_sure_the_head_is(seed):
    random = np.random.default_rng(seed)
    segments = Segments(random.integers(1, 30, size=10))
    probabilities = random.dirichlet([0.03] * len(LABELS), len(segments.rows)).astype(np.float32)
    assert all(map(is_legal, np.split(best_path(probabilities, segments), segments.ends[:-1])))
