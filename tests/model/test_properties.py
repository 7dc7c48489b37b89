"""Offsets are exact, and a result depends on its own document alone."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytag import Tagger
from polytag.bundle import SHIPPED, Bundle
from polytag.parallel import finish_in_order, join_portions
from polytag.pipeline import Pipeline
from polytag.sources import make_source
from tests.checks import PROSE, check_document, texts

splits = st.sampled_from(["auto", "lines", "none"])
offsets = st.sampled_from(["codepoint", "utf16"])


@pytest.fixture(scope="module")
def bundle():
    return Bundle(SHIPPED)


def annotate(pipeline, *sources):
    slices = pipeline.slices(sources, frozenset(pipeline.tasks))
    return list(join_portions(finish_in_order(slices, 1)))


@given(texts, splits, offsets)
def test_offsets_index_the_text_as_sent(tagger, text, split, offsets):
    document = tagger.annotate(text, split=split, offsets=offsets)
    check_document(text, document.to_dict(), offsets == "utf16")


@given(st.lists(st.lists(texts.filter(bool), min_size=1, max_size=5), max_size=3), offsets)
def test_given_tokens_are_kept_exactly(tagger, tokens, offsets):
    document = tagger.annotate(tokens=tokens, offsets=offsets)
    assert [len(sentence.tokens) for sentence in document.sentences] == list(map(len, tokens))
    text = " ".join(word for words in tokens for word in words)
    check_document(text, document.to_dict(), offsets == "utf16")


@given(st.lists(texts, max_size=6), splits)
def test_a_batch_equals_single_calls(tagger, batch, split):
    options = {"split": split, "tasks": tagger.tasks}
    assert list(tagger.pipe(batch, **options)) == [tagger.annotate(t, **options) for t in batch]


@given(st.integers(0, 10**6), splits, offsets, st.sampled_from([0, 0.01, 0.1]))
def test_slices_equal_one_run(bundle, seed, split, offsets, share_of_breaks):
    random = Random(seed)
    words = [*PROSE.split(), "\U0001f6b2"] if seed % 2 else ["the", "dog", "and"]
    gaps = random.choices([" ", "\n", "\n\n"], [1, share_of_breaks, share_of_breaks], k=300)
    text = "".join(random.choice(words) + gap for gap in gaps)
    sources = [make_source(each, split=split, offsets=offsets) for each in (PROSE, text, "", PROSE)]
    sliced, whole = (Pipeline(bundle, longest=24, budget=budget) for budget in (0, 10_000))
    assert sliced.budget < 100
    assert annotate(sliced, *sources) == annotate(whole, *sources)


def test_given_predicates_follow_their_sentences_across_slices(tagger):
    tokens = [["Ann", "wrote", "and", "sang", "."]] * 1000
    predicates = [[[], [1], [3, 1]][i % 3] for i in range(1000)]
    sentences = tagger.annotate(tokens=tokens, predicates=predicates).sentences
    assert [[frame.token for frame in s.frames] for s in sentences] == list(map(sorted, predicates))


@pytest.mark.parametrize(
    ("task", "field"), [("chunk", "chunks"), ("ner", "entities"), ("srl", "frames")]
)
def test_a_task_alone_gives_what_it_gives_among_others(tagger, task, field):
    alone, among = (tagger.annotate(PROSE, tasks=each).to_dict() for each in ([task], None))
    for first, second in zip(alone["sentences"], among["sentences"], strict=True):
        assert first.keys() == {"text", "start", "end", "tokens", field}
        assert first["tokens"][0].keys() == {"text", "start", "end"}
        assert first[field] == second[field]


@pytest.mark.parametrize("gap", [" ", "\n\n"])
def test_threads_change_nothing(tagger, gap):
    text = gap.join([" ".join(PROSE.split())] * 200)
    assert Tagger(threads=3).annotate(text) == tagger.annotate(text)
