"""Bundles that released versions trained on the toy corpus. They must always open, whole."""

import json
from pathlib import Path

import pytest

from polytag import InputError, Tagger
from polytag_training.export.migrate import migrate_settings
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
    if "parse" in tagger.tasks:
        assert [token.head for token in sentence.tokens] == [1, 1, 3, 1, 1]
    else:
        with pytest.raises(InputError, match="this model lacks"):
            tagger.annotate("Ada", tasks=["triples"])
    assert isinstance(sentence.fluency, float)
    assert tagger.similar("Quito", 1)[0].word.title() in corpus.PLACES


def test_training_still_goes_on_from_it(train, released):
    output = train(f"from-{released.name}", "--start", released, "--set", 'passes."ewt.train"=0.2')
    assert json.loads(output.split("ewt.dev: ")[-1])["srl"] > 90


def test_one_that_saw_only_a_window_is_rebuilt_with_that_shape(released):
    stored = json.loads((released / "manifest.json").read_text())["training"]["network"]
    settings = migrate_settings(stored | {"context": "window", "window": 3})
    assert settings.encoder.dilations == settings.heads["srl"].dilations == (1,)
    assert not settings.heads["srl"].pool
    assert migrate_settings(stored).heads["srl"].pool
