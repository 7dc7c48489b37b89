"""Runs slices on several threads, in order and in bounded memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice

from polytag.pipeline import Portion, Slice
from polytag.results import Document, Sentence


def finish_in_order(slices: Iterator[Slice], n_threads: int) -> Iterator[Portion]:
    first = list(islice(slices, 2 if n_threads > 1 else 0))
    if len(first) < 2:  # most calls are one slice, and start no threads
        for work in chain(first, slices):
            yield from work.finish()
        return
    pending: deque[Future[list[Portion]]] = deque()
    with ThreadPoolExecutor(n_threads, "polytag") as pool:
        for work in chain(first, slices):
            pending.append(pool.submit(work.finish))
            if len(pending) > 2 * n_threads:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def join_portions(portions: Iterable[Portion]) -> Iterator[Document]:
    sentences: list[Sentence] = []
    for portion in portions:
        sentences += portion.sentences
        if portion.is_last:
            yield Document(sentences)
            sentences = []
