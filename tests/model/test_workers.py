"""The library on several cores."""

import gc
import os
import subprocess
import sys
import tracemalloc
from random import Random
from string import punctuation

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polytag import Tagger
from polytag.bundle.loader import SHIPPED, Bundle
from polytag.pipeline.parallel import render_in_parallel
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import make_source
from tests.checks import PROSE

TEXTS = [f"{number} {PROSE}" for number in range(400)]
# No `__main__` guard. It runs the Tagger itself, and then inside a forked daemon, as Dask might.
UNGUARDED = f"""
import multiprocessing, psutil
from polytag import Tagger
tagger = Tagger(threads=2)
def run():
    n_documents = sum(1 for _ in tagger.pipe([{PROSE!r}] * 400, tasks=["pos"]))
    print(n_documents, len(psutil.Process().children()), flush=True)
run()
daemon = multiprocessing.get_context("fork").Process(target=run, daemon=True)
daemon.start()
daemon.join()
"""


@pytest.fixture(scope="module")
def small():
    """Its batches and shares are so small that short text is divided."""
    return Pipeline(Bundle(SHIPPED), longest=24, budget=0)


@pytest.fixture
def started():
    """A function that lists the processes started since the test began."""
    before = set(psutil.Process().children())
    return lambda: list(set(psutil.Process().children()) - before)


def sentences_of(pipeline, documents, options, n_workers):
    sources = [make_source(document, options) for document in documents]
    rendered = render_in_parallel(pipeline, sources, options, list, n_workers)
    return [item for each in rendered for item in [*each.value, *["end"] * each.is_last]]


@settings(max_examples=15)
@given(
    st.integers(0, 10**6), st.sampled_from(["auto", "lines", "none"]), st.sampled_from([0, 0.02])
)
def test_shares_and_stretches_change_nothing(small, seed, split, share_of_breaks):
    random = Random(seed)
    words = [*PROSE.split(), "\U0001f6b2"] if seed % 3 else ["the", "dog", "and"]
    gaps = random.choices([" ", "\n", "\n\n"], [1, share_of_breaks, share_of_breaks], k=1200)
    texts = [PROSE, "".join(random.choice(words) + gap for gap in gaps), "", PROSE]
    options = small.options(split=split, offsets="utf16")
    assert sentences_of(small, texts, options, 3) == sentences_of(small, texts, options, 1)


def test_long_given_tokens_keep_their_offsets(tagger):
    tokens = [["\U0001f6b2", "Ann", "wrote"]] * 1500
    encoded = " ".join(word for words in tokens for word in words).encode("utf-16-le")
    sentences = tagger.annotate(tokens=tokens, tasks=[], offsets="utf16").sentences
    found = [
        [encoded[2 * t.start : 2 * t.end].decode("utf-16-le") for t in s.tokens] for s in sentences
    ]
    assert found == tokens


def test_workers_start_for_long_input_only_and_end_with_their_tagger(tagger, started):
    own = Tagger(threads=2)
    assert list(own.pipe(TEXTS[:100])) == list(tagger.pipe(TEXTS[:100]))
    assert not started()
    expected = list(tagger.pipe(TEXTS, tasks=tagger.tasks))
    assert list(own.pipe(TEXTS, tasks=tagger.tasks)) == expected
    [worker] = started()
    assert list(own.pipe(TEXTS, tasks=tagger.tasks)) == expected
    assert started() == [worker]
    del own
    gc.collect()
    assert not psutil.wait_procs([worker], 30)[1]


def test_render_runs_in_a_worker_and_a_dead_worker_is_replaced(started, monkeypatch, tmp_path):
    (tmp_path / "renderers.py").write_text("import os\ndef pid(sentences): return os.getpid()")
    monkeypatch.syspath_prepend(tmp_path)
    from renderers import pid

    pipeline = Pipeline(Bundle(SHIPPED))
    options = pipeline.options(["pos"])
    sources = [make_source(" ".join(PROSE.split() * 400), options)]
    for _ in range(2):
        pids = {each.value for each in render_in_parallel(pipeline, sources, options, pid, 2)}
        [worker] = started()
        assert pids == {os.getpid(), worker.pid}
        worker.kill()


@pytest.mark.filterwarnings("ignore:A worker process cannot start")
def test_the_work_is_done_even_if_no_worker_can_start(tagger, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/absent/python")
    text = " ".join(PROSE.split() * 400)
    assert Tagger(threads=2).annotate(text, tasks=[]) == tagger.annotate(text, tasks=[])


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_script_needs_no_guard_and_may_be_a_daemon(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    output = subprocess.check_output([sys.executable, script], text=True, timeout=120)
    assert output.split() == ["400", "1", "400", "1"]


def test_the_word_cache_is_bounded_in_bytes():
    lexer, random = Pipeline(Bundle(SHIPPED)).lexer, Random(0)
    tracemalloc.start()
    for _ in range(3000):
        assert list(lexer.read_text("".join(random.choices(punctuation, k=47))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * 2**20
