from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given

from polytag.indexes import Segments
from polytag.tasks.parse.trees import best_heads
from polytag.tasks.roles.paths import N_HEIGHTS, path_inputs
from tests.checks import PROSE, is_tree, texts


def parsed(tagger, text, *more, **options):
    [sentence] = tagger.annotate(text, tasks=["parse", *more], **options).sentences
    return sentence


def test_heads_relations_and_features(tagger):
    tokens = parsed(tagger, "She sold the old boats.").tokens
    assert [token.head for token in tokens] == [1, 1, 4, 4, 1, 1]
    assert [token.relation for token in tokens] == ["nsubj", "root", "det", "amod", "obj", "punct"]
    assert [token.features for token in tokens[-2:]] == ["Number=Plur", None]
    assert tokens[-1].to_dict().keys() == {"text", "start", "end", "head", "relation"}


def test_an_argument_gains_its_content_word_only_with_a_parse(tagger):
    text = "The **boat** was bought by a young teacher."
    sentence = parsed(tagger, text, "srl")
    [frame] = sentence.frames
    assert [sentence.tokens[each.head].text for each in frame.arguments] == ["boat", "teacher"]
    assert tagger.annotate(text).sentences[0].frames[0].arguments[0].head is None


@given(texts)
def test_any_text_gives_trees_with_one_root(tagger, text):
    for sentence in tagger.annotate(text, tasks=["parse"]).sentences:
        assert is_tree([token.head for token in sentence.tokens])
        roots = [token.relation == "root" for token in sentence.tokens]
        assert roots == [token.head == i for i, token in enumerate(sentence.tokens)]


@pytest.mark.parametrize("words", [PROSE.split() * 13, ["go"] * 512, [","] * 512], ids=len)
def test_the_longest_sentence_is_a_tree_too(tagger, words):
    document = tagger.annotate(tokens=[words[:512]], tasks=["parse"])
    assert is_tree([token.head for token in document.sentences[0].tokens])


@pytest.mark.parametrize("seed", range(60))
def test_decoding_finds_the_best_of_all_trees_with_one_root(seed):
    random = np.random.default_rng(seed)
    sentences = Segments(random.integers(1, 6, size=3))
    scores = random.normal(size=(len(sentences.rows), 5)) * random.choice([1, 10])
    scores[sentences.rows, sentences.position] += random.choice([-3, 0, 3])  # few roots, or many
    scores[np.arange(5) >= sentences.lengths[sentences.owner, None]] = -1e4
    first_rows = sentences.starts[sentences.owner]
    expected = []
    for rows in np.split(scores, sentences.ends[:-1]):
        trees = filter(is_tree, product(range(len(rows)), repeat=len(rows)))
        expected += max(trees, key=lambda heads: rows[range(len(rows)), heads].sum())
    assert (best_heads(scores, first_rows, sentences) - first_rows).tolist() == expected


@pytest.mark.parametrize("seed", range(20))
def test_an_anchor_is_the_highest_word_above_a_token_that_is_not_above_the_predicate(seed):
    random = Random(seed)
    order = random.sample(range(9), 9)
    heads = {row: random.choice(order[:place] or [row]) for place, row in enumerate(order)}

    def line(row):
        return [row] if heads[row] == row else [*line(heads[row]), row]

    predicates, tokens = np.array(list(product(range(9), repeat=2))).T
    rows = np.arange(9)
    found = path_inputs(np.array([heads[i] for i in rows]), rows, rows, Segments([9] * 9), tokens)
    expected = [
        next((row for row in line(token) if row not in line(predicate)), token)
        for predicate, token in zip(predicates, tokens, strict=True)
    ]
    assert (
        found["pair_anchor"].tolist() == (found["pair_relation"] // N_HEIGHTS).tolist() == expected
    )


@pytest.mark.parametrize(
    ("text", "word", "lemma"),
    [
        ("It's been snowing.", "'s", "have"),
        ("She's sold her boat.", "'s", "have"),
        ("It's made of wood.", "'s", "be"),
        ("They'd never seen it.", "'d", "have"),
        ("They'd love it.", "'d", "would"),
        ("They were vaping indoors.", "vaping", "vape"),
        ("We took two selfies.", "selfies", "selfie"),
        ("She upvoted it.", "upvoted", "upvote"),
        ("Prices ranged from $5 to $9.", "ranged", "range"),
        ("Workers staged a protest.", "staged", "stage"),
        ("He lied to us.", "lied", "lie"),
        ("She co-wrote the book.", "co-wrote", "co-write"),
    ],
)
def test_lemmas_use_context_and_the_word_table(tagger, text, word, lemma):
    tokens = tagger.annotate(text).sentences[0].tokens
    assert [token.lemma for token in tokens if token.text == word] == [lemma]
