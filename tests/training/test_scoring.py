from random import Random

import pytest
from seqeval.metrics import f1_score

from polytag_training.data.examples import spans_of
from polytag_training.scoring.metrics import Tally, fit_calibration


@pytest.mark.parametrize("seed", range(10))
def test_span_f1_agrees_with_seqeval(seed):
    random, tags = Random(seed), ["O", "O", "B-a", "I-a", "B-b", "I-b"]
    gold = [random.choices(tags, k=random.randint(1, 12)) for _ in range(40)]
    predicted = [[random.choice([tag, tag, random.choice(tags)]) for tag in row] for row in gold]
    tally = Tally()
    for expected, found in zip(gold, predicted, strict=True):
        tally.add(set(spans_of(expected)), dict.fromkeys(spans_of(found), 1.0))
    assert tally.f1() == pytest.approx(100 * f1_score(gold, predicted))


def test_calibration_finds_and_mends_overconfidence():
    random, tally = Random(0), Tally()
    for _ in range(20_000):
        confidence = random.random()
        tally.outcomes.append((confidence, random.random() < confidence**2))
    assert tally.calibration_error() == pytest.approx(1 / 6, abs=0.01)
    assert all(
        right == pytest.approx(x**2, abs=0.05) for x, right in fit_calibration(tally.outcomes)
    )
