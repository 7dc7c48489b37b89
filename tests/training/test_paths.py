from random import Random

import pytest
import torch

from polytag.layout import Segments
from polytag_training.network.paths import lines_of_descent


@pytest.mark.parametrize("seed", range(20))
def test_a_line_runs_from_the_sentences_root_to_the_word(seed):
    random = Random(seed)
    sentences = Segments([random.randint(1, 9) for _ in range(4)])
    n_rows = len(sentences.rows)
    # One tree over all the sentences and some words around them, as a slice of a parse may be.
    order = random.sample(range(-2, n_rows + 2), n_rows + 4)
    governors = {row: random.choice(order[:place] or [row]) for place, row in enumerate(order)}
    steps = torch.tensor([governors[row] - row for row in range(n_rows)])

    lines = lines_of_descent(steps, torch.tensor(sentences.owner)).tolist()

    for row, line in enumerate(lines):
        owner, expected = sentences.owner[row], [row]
        within = range(sentences.starts[owner], sentences.ends[owner])
        while (governor := governors[expected[0]]) in within and governor != expected[0]:
            expected.insert(0, governor)
        assert line == expected + [n_rows] * max(2, len(line) - len(expected))
