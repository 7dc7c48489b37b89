"""Bundles that released versions trained on the toy corpus. They must always open, whole."""

import json
from pathlib import Path

import pytest

from polytag import Tagger
from tests.training import corpus

pytestmark = pytest.mark.parametrize(
    "released", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda path: path.name
)


def test_every_head_still_answers(released):
    tagger = Tagger(released)
    [sentence] = tagger.annotate("Ada bought the drum.", tasks=tagger.tasks).sentences
    assert [token.pos for token in sentence.tokens] == ["NNP", "VBD", "DT", "NN", "."]
    assert [chunk.label for chunk in sentence.chunks] == ["NP", "VP", "NP"]
    assert [entity.text for entity in sentence.entities] == ["Ada"]
    assert [argument.text for argument in sentence.frames[0].arguments] == ["Ada", "the drum"]
    assert sentence.frames[0].roleset == "buy.01"
    assert isinstance(sentence.fluency, float)
    assert tagger.similar("Quito", 1)[0].word.title() in corpus.PLACES


def test_training_still_goes_on_from_it(train, released):
    output = train(f"from-{released.name}", "--start", released, "--set", 'passes."ewt.train"=0.2')
    assert json.loads(output.split("ewt.dev: ")[-1])["srl"] > 90
