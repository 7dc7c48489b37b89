from itertools import pairwise

import numpy as np
import pytest

from polytag.bundle.loader import SHIPPED, Bundle
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import Source


class Scripted(Bundle):
    """The shipped model, with other probabilities in place of its role head's."""

    def __init__(self):
        super().__init__(SHIPPED)
        self.labels = self.manifest.heads["srl"].labels["role"]
        self.script = None

    def run(self, network, inputs):
        outputs = super().run(network, inputs)
        if network == "srl":
            outputs["role"] = self.script(len(outputs["role"])).astype(np.float32)
        return outputs


@pytest.fixture(scope="module")
def model():
    return Scripted()


def frames_of(model, n_tokens, predicates):
    source = Source(tokens=[["go"] * n_tokens], predicates=[predicates])
    pipeline = Pipeline(model)
    [document] = pipeline.documents([source], pipeline.options(["srl"]))
    return document.sentences[0].frames


@pytest.mark.parametrize("seed", range(40))
def test_frames_are_well_formed_whatever_the_probabilities(model, seed):
    random = np.random.default_rng(seed)
    names = ["O", *(f"{edge}-{role}" for edge in "BI" for role in ("V", "ARG0", "ARGM-TMP"))]

    def script(n_rows):
        probabilities = np.zeros((n_rows, len(model.labels)))
        spread = [random.choice([0.03, 0.3])] * len(names)
        probabilities[:, list(map(model.labels.index, names))] = random.dirichlet(spread, n_rows)
        return probabilities

    model.script = script
    predicates = sorted(random.choice(30, 5, replace=False).tolist())
    frames = frames_of(model, 30, predicates)

    assert [frame.token for frame in frames] == predicates
    assert any(frame.arguments for frame in frames)
    for frame in frames:
        assert frame.arguments == sorted(frame.arguments, key=lambda span: span.token_start)
        spans = sorted([frame.predicate, *frame.arguments], key=lambda span: span.token_start)
        assert all(left.token_end <= right.token_start for left, right in pairwise(spans))
        assert spans[-1].token_end <= 30
        assert [span.label for span in spans].count("ARG0") <= 1


def test_a_long_argument_survives_many_doubtful_ends(model, monkeypatch):
    monkeypatch.delitem(model.manifest.heads, "_arguments")  # it would judge the nonsense words

    def script(n_rows):
        probabilities = np.zeros((n_rows, len(model.labels)))
        probabilities[1, model.labels.index("B-ARG1")] = 1
        probabilities[2:, model.labels.index("I-ARG1")] = 0.94
        probabilities[2:, model.labels.index("O")] = 0.06
        return probabilities

    model.script = script
    [frame] = frames_of(model, 60, [0])
    assert [(span.label, span.token_start, span.token_end) for span in frame.arguments] == [
        ("ARG1", 1, 60)
    ]
