"""A request's work, done in short steps so that it can wait its turn or be dropped."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from time import perf_counter

from polytag.encoding import PortionEncoder
from polytag.pipeline import Pipeline, Slice
from polytag.sources import Source
from polytag_app.service.metrics import Metrics
from polytag_app.service.problems import Kind, Problem


class Job:
    """`size` is in characters. `done` resolves once `chunks` holds the documents as JSON."""

    def __init__(self, sources: list[Source], tasks: frozenset[str], size: int) -> None:
        self.sources = sources
        self.tasks = tasks
        self.size = size
        self.chunks: list[bytes] = []
        self.created = perf_counter()
        self.done: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def settle(self, error: BaseException | None = None) -> None:
        """End the job, unless it has ended. Call this on the event loop."""
        if self.done.done():
            return
        if error:
            self.done.set_exception(error)
        else:
            self.done.set_result(None)


def steps(
    jobs: Sequence[Job], pipeline: Pipeline, max_pairs: int, metrics: Metrics
) -> Iterator[None]:
    """Annotate jobs that ask for the same tasks, as if they were one request.

    All slices are read first, since too many pairs must be refused before any is scored.
    """
    for job in jobs:
        job.chunks = []
        metrics.stages["queue"].observe(perf_counter() - job.created)
    metrics.batch_requests.observe(len(jobs))
    sources = [source for job in jobs for source in job.sources]
    slices: deque[Slice] = deque()
    n_pairs = 0
    for work in metrics.timed("tokenize", pipeline.slices(sources, jobs[0].tasks)):
        with metrics.timing("read"):
            reading = work.read()
        n_pairs += reading.n_pairs if reading else 0
        if n_pairs > max_pairs:
            raise Problem(
                Kind.TOO_MANY_PAIRS,
                f"The request has more than the limit of {max_pairs:,} (predicate, token) pairs;"
                " send less text, shorter sentences, or `tasks` without srl.",
            )
        slices.append(work)
        yield

    encoder = PortionEncoder()
    places = ((job, number) for job in jobs for number in range(len(job.sources)))
    opening = b""
    while slices:
        work = slices.popleft()
        yield from metrics.timed("annotate", work.annotate())
        with metrics.timing("serialize"):
            for portion in work.portions:
                if encoder.is_between_documents:
                    job, number = next(places)
                    opening = b",{" if number else b"{"
                job.chunks.append(encoder.encode(portion, opening))
        metrics.tokens.inc(sum(len(s.tokens) for p in work.portions for s in p.sentences))
        if slices:
            yield
