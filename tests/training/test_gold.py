"""Checks on the real corpora, and on the shipped model's published scores."""

import re
from pathlib import Path

import pytest

from polytag.bundle.loader import SHIPPED, Bundle
from polytag.pipeline.run import Pipeline
from polytag_training.corpora.archives import Archives
from polytag_training.data.examples import sentences_of
from polytag_training.data.prepare import READERS, prepare_corpora
from polytag_training.scoring.evaluate import evaluate
from polytag_training.scoring.report import all_scores
from polytag_training.workspace import Workspace

MODEL_CARD = Path(__file__).parents[2] / "docs" / "model-card.md"
ROWS = {
    "xpos": "XPOS",
    "upos": "UPOS",
    "lemma": "Lemmas",
    "chunk": "Chunk F1",
    "names": "NER F1",
    "names, coverage": "NER coverage",
    "srl, coverage": "SRL coverage",
    "names, lower-cased": "NER F1, lower-cased",
    "srl": "SRL F1",
    "srl, given predicates": "SRL F1, given predicates",
    "rolesets": "Rolesets",
    "las": "LAS",
    "las, from raw text": "LAS, from raw text",
    "features": "Features",
    "tokens": "Token F1",
    "sentences": "Sentence F1",
    "fluency": "Fluency ranking",
}


@pytest.fixture(scope="module")
def workspace(gold_archives, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("gold"))
    prepare_corpora(workspace, Archives(gold_archives), READERS)
    return workspace


@pytest.fixture(scope="module")
def scores(workspace):
    tallies = evaluate(Pipeline(Bundle(SHIPPED)), workspace.corpus("ewt.test"), thorough=True)
    return all_scores(tallies)


@pytest.mark.parametrize(
    ("corpus", "n_sentences", "n_aligned", "n_frames", "n_named"),
    [
        ("ewt.train", 12_544, 12_525, 40_427, 12_537),
        ("ewt.dev", 2001, 1968, 4963, 2001),
        ("ewt.test", 2077, 2058, 4795, 2077),
        ("masc", 4344, 4339, 11_938, 0),
    ],
)
def test_layers_join_up(workspace, corpus, n_sentences, n_aligned, n_frames, n_named):
    sentences = list(sentences_of(workspace.corpus(corpus)))
    assert len(sentences) == n_sentences
    assert sum("predicate" in sentence.layers for sentence in sentences) == n_aligned
    assert sum("name" in sentence.layers for sentence in sentences) == n_named
    frames = [frame for sentence in sentences for frame in sentence.frames]
    assert len(frames) == n_frames
    assert all(frame.roles[frame.token] == "B-V" for frame in frames)


@pytest.mark.parametrize("score", ROWS)
def test_the_model_card_is_true(scores, score):
    published = re.search(
        rf"^\| {ROWS[score]} \| \**([\d.]+)", MODEL_CARD.read_text(), re.MULTILINE
    )
    assert scores[score] == pytest.approx(float(published[1]), abs=0.1)
