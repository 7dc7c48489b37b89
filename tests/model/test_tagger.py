import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

from polytag import InputError
from tests.checks import PROSE


def test_all_four_annotations(tagger):
    [sentence] = tagger.annotate("Maria sold the boat in Lisbon.").sentences
    assert [token.pos for token in sentence.tokens] == ["NNP", "VBD", "DT", "NN", "IN", "NNP", "."]
    assert (sentence.tokens[1].upos, sentence.tokens[1].lemma) == ("VERB", "sell")
    assert [chunk.label for chunk in sentence.chunks] == ["NP", "VP", "NP", "PP", "NP"]
    assert [entity.text for entity in sentence.entities] == ["Maria", "Lisbon"]
    [frame] = sentence.frames
    assert (frame.token, frame.roleset, frame.predicate.text) == (1, "sell.01", "sold")
    seller = frame.arguments[0]
    assert (seller.label, seller.meaning, seller.text) == ("ARG0", "Seller", "Maria")


def test_an_auxiliary_gets_a_frame_only_when_named(tagger):
    tokens = [["She", "has", "left", "the", "house", "."]]
    found, named = (
        [
            frame.roleset
            for frame in tagger.annotate(tokens=tokens, predicates=each).sentences[0].frames
        ]
        for each in (None, [[1, 5]])
    )
    assert len(found) == 1
    assert found[0].startswith("leave.")
    assert named == ["have.01", None]


def test_allennlp_shape(tagger):
    assert tagger.annotate("She wrote a letter.").sentences[0].to_allennlp() == {
        "words": ["She", "wrote", "a", "letter", "."],
        "verbs": [
            {
                "verb": "wrote",
                "description": "[ARG0: She] [V: wrote] [ARG1: a letter] .",
                "tags": ["B-ARG0", "B-V", "B-ARG1", "I-ARG1", "O"],
            }
        ],
    }


@pytest.mark.parametrize(("split", "expected"), [("auto", 3), ("lines", 3), ("none", 1)])
def test_split(tagger, split, expected):
    text = "I came. I saw the\nold town\n\nand left"
    sentences = tagger.annotate(text, split=split).sentences
    assert len(sentences) == expected
    assert (sentences[0].text == "I came.") == (split == "auto")


def test_pipe_is_lazy_and_in_order(tagger):
    documents = islice(tagger.pipe(f"Number {i}." for i in count()), 3000)
    assert [each.sentences[0].tokens[1].text for each in documents] == list(map(str, range(3000)))


def test_pipe_takes_tokens_and_predicates(tagger):
    documents = tagger.pipe([[["We", "ate"]], [["Go"]]], predicates=[[[1]], [[]]])
    assert [len(document.sentences[0].frames) for document in documents] == [1, 0]


def test_one_tagger_serves_many_threads(tagger):
    texts = [f"{i} {PROSE}" for i in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tagger.annotate, texts)) == list(tagger.pipe(texts))


def test_a_tagger_and_its_results_can_be_pickled(tagger):
    copy, document = pickle.loads(pickle.dumps((tagger, tagger.annotate(PROSE))))
    assert copy.annotate(PROSE) == document
    assert len(pickle.dumps(tagger)) < 500


def test_a_notebook_shows_markup_as_text(tagger):
    html = tagger.annotate("Maria sold <script>it</script>.")._repr_html_()
    assert "sell.01" in html
    assert "&lt;" in html
    assert "<script" not in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "one string or `tokens`"),
        ({"text": b"bytes"}, "one string or `tokens`"),
        ({"text": ["a", "b"]}, "use `pipe`"),
        ({"tokens": ["flat", "list"]}, r"`tokens\[0\]` must be a list"),
        ({"tokens": "a string"}, "one string or `tokens`"),
        ({"text": "a", "tasks": ["rhyme"]}, "choose from"),
        ({"tokens": [["a"]], "predicates": [[0]], "tasks": ["pos"]}, "must include srl"),
        ({"text": "a", "split": "words"}, "`split` must be"),
    ],
)
def test_mistakes_are_named(tagger, arguments, message):
    with pytest.raises(InputError, match=message):
        tagger.annotate(**arguments)


def test_the_library_loads_no_heavy_package():
    program = "import polytag, sys; polytag.Tagger().annotate('Hi'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "onnxruntime" in loaded
    assert not {"torch", "fastapi", "spacy", "rich", "polytag_training"}.intersection(loaded)
