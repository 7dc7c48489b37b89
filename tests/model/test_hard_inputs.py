"""Text that taggers are known to get wrong. None of it is in any training data."""

import pytest


def roles(sentence, predicate):
    [frame] = [frame for frame in sentence.frames if frame.predicate.text == predicate]
    return {argument.label: argument.text for argument in frame.arguments}


def test_an_abbreviation_may_end_a_sentence(tagger):
    text = "Dr. Okoro moved to the U.S. The clinic opens at 9 a.m. on Monday."
    assert [sentence.start for sentence in tagger.annotate(text).sentences] == [0, 28]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_names_need_no_capitals(tagger, case):
    [sentence] = tagger.annotate(case("maria flew from london to paris.")).sentences
    found = [(entity.text.lower(), entity.label) for entity in sentence.entities]
    assert found == [("maria", "PERSON"), ("london", "GPE"), ("paris", "GPE")]


@pytest.mark.parametrize(
    ("text", "predicate", "expected"),
    [
        ("The soup is cold.", "is", {"ARG1": "The soup", "ARG2": "cold"}),
        ("Our neighbours got a puppy.", "got", {"ARG0": "Our neighbours", "ARG1": "a puppy"}),
        (
            "The gate was repaired by a neighbour.",
            "repaired",
            {"ARG1": "The gate", "ARG0": "by a neighbour"},
        ),
    ],
)
def test_be_get_and_passives_have_frames(tagger, text, predicate, expected):
    assert roles(tagger.annotate(text).sentences[0], predicate) == expected


def test_an_imperative_is_a_verb(tagger):
    _, sentence = tagger.annotate("It is hot. Water the tomatoes.").sentences
    assert sentence.tokens[0].pos == "VB"
    assert roles(sentence, "Water") == {"ARG1": "the tomatoes"}


def test_a_phrase_with_no_verb_has_no_frame(tagger):
    assert tagger.annotate("Two blue mugs on the shelf.").sentences[0].frames == []
