import json
import pickle

import pytest
import spacy
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin

from tests.namesakes import bundle_with_namesakes

TEXT = "Maria  sold the\nboat in Lisbon. She bought a well-known house."
DEAL = "We waited. Siemens,  a toolmaker, has not bought the old\nmill for $2 million."


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("polytag")
    return nlp


@pytest.fixture(scope="module")
def full():
    nlp = spacy.blank("en")
    nlp.add_pipe("polytag", config={"tasks": ["pos", "chunk", "ner", "srl", "parse", "triples"]})
    return nlp


def statements(doc):
    """Every field of the frames and triples but their offsets."""

    def without_offsets(fields):
        return {key: value for key, value in fields.items() if key not in ("start", "end", "id")}

    both = json.loads(json.dumps([doc._.frames, doc._.triples]), object_hook=without_offsets)
    return dict(zip(["frames", "triples"], both, strict=True))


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
    copy.spans.clear()
    assert len(copy.to_json(["frames"])["_"]["frames"]) == len(roles(doc))


@pytest.mark.parametrize("pipeline", ["nlp", "full"])
def test_pipe_equals_single_calls(pipeline, request):
    nlp = request.getfixturevalue(pipeline)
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


def test_a_sentence_as_a_doc_has_its_own_frames_and_triples(full):
    doc = full(f"{TEXT} {DEAL}")
    parts = [sentence.as_doc(copy_user_data=True) for sentence in doc.sents]
    assert len(parts) == 4
    for part in parts:
        assert statements(part) == statements(full(part.text))
        assert roles(part)
    joined = Doc.from_docs([parts[3], full("Owls hunt."), parts[0]])
    assert roles(joined) == roles(parts[3]) + roles(full("Owls hunt.")) + roles(parts[0])
    assert statements(Doc.from_docs(parts)) == statements(doc)


def test_a_frame_that_is_cut_in_two_is_left_out(nlp):
    assert nlp(TEXT)[2:6].as_doc(copy_user_data=True)._.frames == []


@pytest.mark.filterwarnings("error")
def test_joined_docs_keep_their_frames_and_triples(full):
    first, second = full(TEXT), full(DEAL)
    joined = statements(Doc.from_docs([first, second]))
    for kind in "frames", "triples":
        assert joined[kind] == statements(first)[kind] + statements(second)[kind] != []


def through_doc_bin(doc, vocab, **options):
    return next(DocBin().from_bytes(DocBin(docs=[doc], **options).to_bytes()).get_docs(vocab))


def through_json(doc, vocab):
    return Doc(vocab).from_json(json.loads(json.dumps(doc.to_json(["frames", "triples"]))))


@pytest.mark.parametrize(
    "copy",
    [
        through_doc_bin,
        lambda doc, vocab: through_doc_bin(doc, vocab, store_user_data=True),
        through_json,
        lambda doc, vocab: pickle.loads(pickle.dumps(doc)),
    ],
    ids=["DocBin", "DocBin with user data", "JSON", "pickle"],
)
def test_saved_docs_keep_their_frames_and_triples(full, copy):
    doc = full(DEAL)
    restored = copy(doc, spacy.blank("en").vocab)
    assert restored._.frames == doc._.frames != []
    assert restored._.triples == doc._.triples != []


def test_frames_from_a_doc_bin_survive_merging(nlp):
    doc = through_doc_bin(nlp(TEXT), nlp.vocab)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:6])
    assert roles(doc) == roles(nlp(TEXT))


def test_frames_as_json(nlp):
    [frame] = nlp("Maria sold the boat.").to_json(underscore=["frames"])["_"]["frames"]
    frame = json.loads(json.dumps(frame))
    assert frame["predicate"] == {"start": 6, "end": 10, "label": "V", "text": "sold"}
    assert [argument["span"]["text"] for argument in frame["arguments"]] == ["Maria", "the boat"]


def test_frames_that_release_1_2_saved_are_read(nlp):
    doc = nlp.make_doc("Maria left.")
    doc.user_data["polytag.frames"] = [((6, 10, "V"), "leave.11", [((0, 5, "ARG0"), None, 0.9)])]
    assert roles(Doc(nlp.vocab).from_bytes(doc.to_bytes())) == [("leave.11", [("ARG0", "Maria")])]


def test_a_second_run_changes_nothing(full):
    assert statements(full(full(DEAL))) == statements(full(DEAL))


def test_only_undecided_boundaries_are_set(nlp):
    doc = nlp.make_doc("We left. They stayed. It rained so we ran.")
    doc[3].is_sent_start, doc[8].is_sent_start = False, True
    found = [sentence.text for sentence in nlp(doc).sents]
    assert found == ["We left. They stayed.", "It rained", "so we ran."]


def test_blocked_tokens_get_no_entity_and_stay_blocked(nlp):
    doc = nlp.make_doc(TEXT)
    doc.set_ents([], blocked=[doc[:1]], default="unmodified")
    assert [entity.text for entity in nlp(doc).ents] == ["Lisbon"]
    assert (doc[0].ent_iob_, doc[0].ent_type_) == ("B", "")


def test_entities_have_scores(nlp, tagger):
    words = ["Maria", "left", "Lisbon", "."]
    [expected] = tagger.annotate(tokens=[words]).sentences
    scores = [entity._.entity_score for entity in nlp(Doc(nlp.vocab, words)).ents]
    assert scores == [entity.score for entity in expected.entities] != []


@pytest.mark.parametrize("text", ["", " \n"])
def test_an_empty_doc_has_empty_results(full, text):
    doc = full(text)
    assert (list(doc.spans["chunks"]), doc._.frames, doc._.triples) == ([], [], [])
    assert doc.has_annotation("DEP")


def test_the_parse_is_set_only_when_asked(nlp, full):
    assert not nlp(TEXT).has_annotation("DEP")
    doc = full(TEXT)
    arcs = [(token.dep_, token.head.text) for token in doc[:6]]
    assert arcs == [
        *[("nsubj", "sold"), ("dep", "Maria"), ("ROOT", "sold")],
        *[("det", "boat"), ("dep", "the"), ("obj", "sold")],
    ]
    assert doc[2].morph.get("Tense") == ["Past"]


@pytest.mark.parametrize(
    "text",
    [TEXT, f"\n\n {DEAL}\n\n\nThe end \n", "we ran and " * 200],
    ids=["plain", "white space", "too long"],
)
@pytest.mark.parametrize("first", [None, "sentencizer"])
def test_the_parse_keeps_the_sentences(nlp, full, text, first):
    def sentences(pipeline):
        doc = pipeline.make_doc(text)
        return list(pipeline(pipeline.create_pipe(first)(doc) if first else doc).sents)

    parsed = sentences(full)
    assert [each.text for each in parsed] == [each.text for each in sentences(nlp)]
    for sentence in parsed:
        assert [token for token in sentence if token.dep_ == "ROOT"] == [sentence.root]
        assert sorted(sentence.root.subtree) == list(sentence)


def test_displacy_and_the_dependency_matcher(full):
    doc = full(TEXT)
    assert ">nsubj</textPath>" in displacy.render(doc, style="dep", jupyter=False)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}
    thing = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "thing", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher = DependencyMatcher(full.vocab)
    matcher.add("deal", [[verb, thing]])
    found = [[doc[index].text for index in match] for _, match in matcher(doc)]
    assert found == [["sold", "boat"], ["bought", "house"]]


def test_triples(nlp, full):
    assert nlp(DEAL)._.triples == []
    triple = full(DEAL)._.triples[-1]
    assert (triple.predicate.text, triple.roleset) == ("bought", "buy.01")
    assert (triple.relation, triple.negated) == ("has not bought", True)
    assert triple.subject.span.text == "Siemens,  a toolmaker"
    assert (triple.subject.name.text, triple.subject.entity) == ("Siemens", "ORG")
    assert (triple.object.name.text, triple.object.head.text) == ("the old\nmill", "mill")
    assert [(each.name.text, each.entity) for each in triple.details] == [("$2 million", "MONEY")]


def test_own_heads_may_have_the_names_parse_and_triples(tmp_path):
    namesakes = bundle_with_namesakes(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("polytag", config={"model": str(namesakes), "tasks": ["parse", "triples"]})
    doc = nlp("Ada bought the drum.")
    assert [span.label_ for span in doc.spans["parse"]] == ["NP", "VP", "NP"]
    assert [span.text for span in doc.spans["triples"]] == ["Ada"]
    assert (doc.has_annotation("DEP"), doc._.triples) == (False, [])
