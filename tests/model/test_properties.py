"""Offsets are exact, and a result depends on its own document alone."""

from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polytag import Tagger
from polytag.bundle.loader import SHIPPED, Bundle
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import Source, make_source
from polytag.text import sections
from tests.checks import PROSE, check_document, texts

splits = st.sampled_from(["auto", "lines", "none"])
markups = st.sampled_from(["none", "markdown", "html"])
offsets = st.sampled_from(["codepoint", "utf16"])


@pytest.fixture(scope="module")
def bundle():
    return Bundle(SHIPPED)


def annotate(pipeline, texts, **options):
    options = pipeline.options(pipeline.tasks, **options)
    return list(pipeline.documents([make_source(text, options) for text in texts], options))


@settings(max_examples=300)
@given(texts, splits, offsets, markups)
def test_offsets_index_the_text_as_sent(tagger, text, split, offsets, markup):
    document = tagger.annotate(
        text, tasks=tagger.tasks, split=split, offsets=offsets, markup=markup
    )
    check_document(text, document.to_dict(), offsets == "utf16", markup != "none")


@given(st.lists(texts, max_size=6), splits, offsets, markups, st.integers(1, 40))
def test_sections_and_blocks_change_nothing(bundle, pieces, split, offsets, markup, size):
    text = "\n\nThe end.\n\nShe left".join(pieces)
    pipeline = Pipeline(bundle)
    options = pipeline.options(split=split, offsets=offsets, markup=markup)
    [whole] = pipeline.documents([Source([text])], options)
    blocks = (text[i : i + size] for i in range(0, len(text), size))
    with patch.object(sections, "_SHORTEST", 1):
        assert list(pipeline.documents([Source(blocks)], options)) == [whole]


@given(st.sampled_from([PROSE.replace("\n", " "), "ab cd ", "x" * 90 + " "]), st.integers(1, 400))
def test_forced_cuts_fall_where_they_do_however_the_text_arrives(unit, size):
    text = unit * (1500 // len(unit))
    blocks = (text[i : i + size] for i in range(0, len(text), size))
    with patch.multiple(sections, _SHORTEST=10, _LONGEST=80):
        found = list(sections.cut_text(blocks, "auto"))
        assert found == list(sections.cut_text([text], "auto"))
    assert "".join(found) == text
    assert max(map(len, found)) < 100


@given(st.lists(st.lists(texts.filter(bool), min_size=1, max_size=5), max_size=3), offsets)
def test_given_tokens_are_kept_exactly(tagger, tokens, offsets):
    document = tagger.annotate(tokens=tokens, offsets=offsets)
    assert [len(sentence.tokens) for sentence in document.sentences] == list(map(len, tokens))
    text = " ".join(word for words in tokens for word in words)
    check_document(text, document.to_dict(), offsets == "utf16")


@given(st.lists(texts, max_size=6), splits, markups)
def test_a_batch_equals_single_calls(tagger, batch, split, markup):
    options = {"split": split, "markup": markup, "tasks": tagger.tasks}
    assert list(tagger.pipe(batch, **options)) == [tagger.annotate(t, **options) for t in batch]


@given(st.integers(0, 10**6), splits, offsets, st.sampled_from([0, 0.01, 0.1]))
def test_small_batches_equal_one_run(bundle, seed, split, offsets, share_of_breaks):
    random = Random(seed)
    words = [*PROSE.split(), "\U0001f6b2"] if seed % 2 else ["the", "dog", "and"]
    gaps = [" ", "\n", "\n\n", "</b> ", " not:\n- "]
    gaps = random.choices([*gaps, "\n- "], [1, *[share_of_breaks] * len(gaps)], k=300)
    text = "".join(random.choice(words) + gap for gap in gaps)
    texts, options = [PROSE, text, "", PROSE], {"split": split, "offsets": offsets}
    sliced, whole = (Pipeline(bundle, longest=24, budget=budget) for budget in (0, 10_000))
    assert sliced.budget < 100
    assert annotate(sliced, texts, **options) == annotate(whole, texts, **options)


def test_given_predicates_follow_their_sentences_across_batches(tagger):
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
