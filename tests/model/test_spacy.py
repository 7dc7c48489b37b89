import pytest
import spacy
from spacy.tokens import Doc

TEXT = "Maria  sold the\nboat in Lisbon. She bought a well-known house."


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("polytag")
    return nlp


def roles(doc):
    return [(f.roleset, [(a.span.label_, a.span.text) for a in f.arguments]) for f in doc._.frames]


def test_annotations_land_on_spacys_own_tokens(nlp):
    doc = nlp(TEXT)
    assert [token.text for token in doc] == [token.text for token in nlp.make_doc(TEXT)]
    assert [sentence[0].text for sentence in doc.sents] == ["Maria", "She"]
    assert (doc[2].tag_, doc[2].pos_, doc[2].lemma_) == ("VBD", "VERB", "sell")
    assert [entity.text for entity in doc.ents] == ["Maria", "Lisbon"]
    assert "the\nboat" in [chunk.text for chunk in doc.spans["chunks"]]
    assert roles(doc)[0][0] == "sell.01"
    assert roles(doc)[0][1][0] == ("ARG0", "Maria")


def test_frames_survive_serialising_and_merging(nlp):
    doc = nlp(TEXT)
    copy = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    with copy.retokenize() as retokenizer:
        retokenizer.merge(copy[:2])
        retokenizer.merge(copy[3:6])
    assert roles(copy)[1:] == roles(doc)[1:] != []


def test_pipe_equals_single_calls(nlp):
    texts = [TEXT, "", " \n", "a " * 600]
    assert [doc.to_json() for doc in nlp.pipe(texts)] == [nlp(text).to_json() for text in texts]


def test_earlier_sentences_and_entities_are_kept():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer", config={"punct_chars": ["!"]})
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "BOAT", "pattern": "Maria"}])
    nlp.add_pipe("polytag", config={"tasks": ["ner"]})
    doc = nlp(TEXT)
    assert len(list(doc.sents)) == 1
    assert [entity.text for entity in doc.ents] == ["Maria", "Lisbon"]
    assert doc.ents[0].label_ == "BOAT"
