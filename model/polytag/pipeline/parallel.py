"""Runs a pipeline on several cores, in order and in bounded memory.

The calling process is one of the workers. It keeps the others supplied, and takes a share itself
whenever they have enough. So short input starts no process, and long input never waits for one.
"""

import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from itertools import chain, islice
from math import inf
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from polytag.bundle.loader import Bundle
from polytag.errors import BundleError
from polytag.options import Options
from polytag.pipeline.assemble import Portion
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import Source, cut_sections
from polytag.results import Sentence
from polytag.tasks.base import finish
from polytag.workers.pool import Pool, Reply
from polytag.workers.process import Handler
from polytag.workers.shares import Share, cut_shares, read_share, share_size

type Render[Value] = Callable[[list[Sentence]], Value]

_WORTH_WORKERS = 3  # shares, which take about as long as a worker does to start
_QUEUED = 2  # shares for each worker: one to work on, and the next
_HELD = 3  # results for each worker that may wait for an earlier one

_pools: WeakKeyDictionary[Pipeline, dict[int, Pool]] = WeakKeyDictionary()


class Rendered[Value](NamedTuple):
    """What a writer made of one portion of a document."""

    value: Value
    n_sentences: int
    is_last: bool


def render_in_parallel[Value](
    pipeline: Pipeline,
    sources: Iterable[Source],
    options: Options,
    render: Render[Value],
    n_workers: int,
) -> Iterator[Rendered[Value]]:
    """Annotate, and pass each portion's sentences through `render`, which must be picklable.

    The other workers are kept for later calls, for as long as the pipeline is.
    """
    if n_workers == 1 or not isinstance(pipeline.model, Bundle):
        yield from _render(pipeline.run(sources, options), render)
        return
    run = partial(_run_share, pipeline, options, render)
    size = share_size(pipeline)
    shares = cut_shares(cut_sections(sources, options), size, n_workers)
    first = list(islice(shares, _WORTH_WORKERS))
    is_long = (
        len(first) == _WORTH_WORKERS or sum(each.size for each in first) > _WORTH_WORKERS * size
    )
    pool = _pool(pipeline, n_workers - 1, may_start=is_long) if len(first) > 1 else None
    if not pool:
        yield from chain.from_iterable(map(run, chain(first, shares)))
        return

    pending: deque[tuple[Share, Reply | list[Rendered[Value]]]] = deque()

    def is_done(result: Reply | list[Any]) -> bool:
        return isinstance(result, list) or result.done()

    def take() -> Iterable[Rendered[Value]]:
        share, result = pending.popleft()
        if isinstance(result, list):
            return result
        pickled = result.result()
        values = run(share) if pickled is None else pickle.loads(pickled)
        if isinstance(values, Exception):
            raise values
        return values

    try:
        for share in chain(first, shares):
            # A stretch is so long that a worker takes just one, and is worth waiting for.
            is_stretch = share.start > 0 or share.stop < inf
            room = n_workers - 1 if is_stretch else _QUEUED * pool.n_ready
            if sum(not is_done(result) for _, result in pending) < room:
                pending.append((share, pool.submit((options, render, share))))
            elif pending:
                pending.append((share, list(run(share))))
            else:
                yield from run(share)
            while pending and (is_done(pending[0][1]) or len(pending) > _HELD * n_workers):
                yield from take()
        while pending:
            yield from take()
    finally:
        for _, result in pending:
            if isinstance(result, Future):
                result.cancel()


def _render[Value](portions: Iterable[Portion], render: Render[Value]) -> Iterator[Rendered[Value]]:
    for sentences, is_last in portions:
        yield Rendered(render(sentences), len(sentences), is_last)


def _run_share[Value](
    pipeline: Pipeline, options: Options, render: Render[Value], share: Share
) -> Iterator[Rendered[Value]]:
    for batch in filter(None, read_share(pipeline, share, options)):
        yield from _render(finish(pipeline.annotate(batch, options)), render)


def _pool(pipeline: Pipeline, size: int, *, may_start: bool) -> Pool | None:
    """The pipeline's workers in this process, if it has any."""
    bundle = pipeline.model
    assert isinstance(bundle, Bundle)
    by_size = _pools.setdefault(pipeline, {})
    pool = by_size.get(size)
    if pool and pool.pid == os.getpid():
        return pool
    if not may_start:
        return None
    limits = {"longest": pipeline.longest, "budget": pipeline.budget}
    by_size[size] = Pool(partial(_open_worker, bundle.folder, bundle.hash, **limits), size)
    return by_size[size]


def reopen_bundle(folder: Path, expected_hash: str) -> Bundle:
    """In a worker: the very bundle that its parent has."""
    bundle = Bundle(folder)
    if bundle.hash != expected_hash:
        raise BundleError(
            f"{folder} has changed since it was loaded; restart to use the new model."
        )
    return bundle


def _open_worker(folder: Path, expected_hash: str, channel: object, **limits: int) -> Handler:
    pipeline = Pipeline(reopen_bundle(folder, expected_hash), **limits)

    def handle(message: tuple[Options, Render[Any], Share]) -> list[Rendered[Any]] | Exception:
        try:
            return list(_run_share(pipeline, *message))
        except Exception as error:
            return error

    return handle
