from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from polytag.bundle.loader import SHIPPED, Bundle
from polytag.text.lexemes import Lexer
from polytag_training.corpora.archives import REPOSITORIES
from polytag_training.corpora.chunks import chunk_tags
from polytag_training.corpora.conventions import conventional
from polytag_training.corpora.entities import compatible_entities
from polytag_training.corpora.trees import parse_trees
from polytag_training.data.augment import drop_final_mark, end_at_abbreviation, join_hyphens
from polytag_training.data.examples import Sentence, spans_of, tokenized
from polytag_training.data.texts import as_read, richness
from polytag_training.workspace import Workspace
from tests.training import corpus


@pytest.fixture
def github(tmp_path):
    """A local server with archives at GitHub's paths."""
    for name, files in corpus.repositories().items():
        repository, commit = REPOSITORIES[name]
        path = tmp_path / "site" / repository / "archive" / f"{commit}.tar.gz"
        corpus.write_archive(path, files, top=f"repository-{commit}/")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_layers_are_joined_on_the_same_sentences(work):
    sentence = Workspace(work).corpus("ewt.dev")[0][0]
    assert sentence.layers["chunk"][:3] == ["B-NP", "B-VP", "B-NP"]
    assert sentence.layers["name"][:2] == ["B-PER", "O"]
    assert sentence.frames[0].roles[:4] == ["B-ARG0", "B-V", "B-ARG1", "I-ARG1"]
    assert sentence.spaces[-2:] == [True, False]


def test_downloading_gives_the_same_corpora(prepare, work, github, tmp_path):
    prepare(tmp_path / "downloads", tmp_path / "work", "--download", "--host", github)
    assert Workspace(tmp_path / "work").corpus("ewt") == Workspace(work).corpus("ewt")


def test_a_missing_archive_is_named(prepare, github, tmp_path):
    assert "ud-ewt.tar.xz is missing" in prepare(tmp_path, tmp_path, status=1)
    assert "404" in prepare(tmp_path, tmp_path, "--download", "--host", f"{github}/x", status=1)
    assert not list(tmp_path.glob("*.gz"))


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("(NP (NP (DT the) (NN town) (POS 's)) (NN mayor))", "NP:the town|NP:'s mayor"),
        (
            "(NP (ADJP (RB very) (JJ old)) (NNS cats) (CC and) (NNS dogs))",
            "NP:very old cats and dogs",
        ),
        (
            "(VP (MD may) (RB not) (VP (VB want) (S (NP (-NONE- *)) (VP (TO to) (VP (VB sell))))))",
            "VP:may not want to sell",
        ),
        (
            "(VP (VBZ is) (RB not) (ADJP-PRD (NP (CD ten) (NNS years)) (JJ old)))",
            "VP:is|NP:ten years|ADJP:old",
        ),
        (
            "(PP (IN because) (IN of) (NP (NP (NN rain)) (, ,) (NP (NN hail))))",
            "PP:because of|NP:rain|NP:hail",
        ),
        (
            "(SBAR (IN if) (S (WHNP (WP who)) (VP (VBD gave) (PRT (RP up)))))",
            "SBAR:if|NP:who|VP:gave|PRT:up",
        ),
    ],
)
def test_chunks_follow_conll_2000(tree, expected):
    [root] = parse_trees(tree)
    words = [leaf.word for leaf in root.leaves()]
    found = (f"{label}:{' '.join(words[a:b])}" for a, b, label in spans_of(chunk_tags(root)))
    assert "|".join(found) == expected


def test_gold_names_allow_every_compatible_entity_type():
    words, names = ["the", "Nile", "'s", "2020"], ["O", "B-LOC", "O", "O"]
    article, name, possessive, year = (
        set(tags.split("|")) for tags in compatible_entities(Sentence(words, {"name": names}))
    )
    assert {"O", "B-GPE"} <= article
    assert name == {f"{edge}-{label}" for edge in "BI" for label in ("GPE", "LOC", "FAC")}
    assert "O" in possessive
    assert "I-LOC" not in possessive
    assert {"O", "B-DATE"} <= year
    assert "B-ORG" not in year


def test_augmented_sentences_keep_their_labels_aligned():
    sentence = tokenized("a well-known face - yes.")
    sentence.layers = {
        "xpos": ["DT", "RB", "HYPH", "VBN", "NN", ",", "UH", "."],
        "end": ["no"] * 7 + ["yes"],
    }
    changed = drop_final_mark(join_hyphens(sentence))
    assert changed.words == ["a", "well-known", "face", "-", "yes"]
    assert changed.layers == {"xpos": ["DT", "JJ", "NN", ",", "UH"], "end": ["no"] * 4 + ["yes"]}
    assert len(sentence.words) == len(sentence.layers["end"]) == 8


def test_a_sentence_is_ended_at_an_abbreviation_but_not_at_a_title():
    sentence = tokenized("We all know Mr. Lee of Acme Inc. very well.")
    sentence.layers = {"end": ["no"] * 10 + ["yes"]}
    changed = end_at_abbreviation(sentence)
    assert changed.words[-2:] == ["Acme", "Inc."]
    assert changed.layers == {"end": ["no"] * 7 + ["yes"]}


def test_every_source_of_entities_is_brought_to_one_convention():
    words = "Acme 's price was about $ 5 million , or 20 euros , for Tiffany 's".split()
    tags = ["O"] * len(words)
    tags[:2], tags[6:8] = ["B-ORG", "I-ORG"], ["B-MONEY", "I-MONEY"]
    tags[10], tags[-2:] = "B-CARDINAL", ["B-WORK_OF_ART", "I-WORK_OF_ART"]
    found = [(" ".join(words[a:b]), label) for a, b, label in spans_of(conventional(words, tags))]
    expected = "Acme", "$ 5 million", "20 euros", "Tiffany 's"
    assert found == list(zip(expected, ["ORG", "MONEY", "MONEY", "WORK_OF_ART"], strict=True))


def test_a_tree_survives_joining_a_compound():
    sentence = tokenized("a well-known face")
    sentence.layers = {"head": list("43344"), "relation": "det advmod punct amod root".split()}
    assert join_hyphens(sentence).layers == {
        "head": list("222"),
        "relation": ["det", "amod", "root"],
    }


def test_text_to_label_is_read_as_documents_are_and_favours_what_is_rare():
    lexer = Lexer(Bundle(SHIPPED).lexicon.featurizer)
    text = as_read("# Rules\nYou **must** not:\n\n- rede-\ncorate; or\n- smoke.", "markdown", lexer)
    assert text.strip().split("\n\n") == ["Rules", "You must not redecorate; or smoke."]
    dull, rich = "It was a good day for all of us.", "Then Zorvex divested Quillon for $3 billion."
    assert richness(rich, lexer.ranks) > 3 * richness(dull, lexer.ranks)
