"""Tasks: work that one worker does in turns. Each gathers what the worker reports for its jobs."""

from collections.abc import Iterable, Iterator
from itertools import count
from time import perf_counter
from typing import Any, NamedTuple

from polytag.workers.process import MOST_DEATHS
from polytag_app.service.jobs import Budget, Job
from polytag_app.service.metrics import Metrics
from polytag_app.service.problems import Fault, Kind, Problem, reply_too_large
from polytag_app.service.workers.annotator import WAIT, Counted, Divided, Written
from polytag_app.service.workers.pool import Worker
from polytag_app.service.workers.turns import Call
from polytag_app.settings import Settings

_NUMBERS = count()


class Limits(NamedTuple):
    settings: Settings
    replies: Budget


class Task:
    """`group` holds it and the other unfinished tasks with which it shares a place in the queue."""

    def __init__(self, jobs: list[Job], limits: Limits, group: list[Task] | None = None) -> None:
        self.jobs = jobs
        self.limits = limits
        self.number = next(_NUMBERS)
        self.group = [] if group is None else group
        self.group.append(self)
        self.worker: Worker | None = None  # the one that holds its state between turns
        self.n_deaths = 0

    @property
    def is_wanted(self) -> bool:
        return not all(job.is_over for job in self.jobs)

    @property
    def is_ready(self) -> bool:
        return True

    def begin(self, metrics: Metrics) -> Call:
        """What a worker must call to do all that is left."""
        raise NotImplementedError

    def receive(self, events: list[Any], is_finished: bool) -> list[list[Task]]:
        """Take in one turn's events, and return any new groups of tasks that they lead to."""
        raise NotImplementedError

    def retry(self) -> list[list[Task]]:
        """Its worker died while running it. Returns any new groups that take its place."""
        self.n_deaths += 1
        for job in self.jobs if self.n_deaths >= MOST_DEATHS else ():
            job.interrupt(Fault({"error": "WorkersDied"}))
        return []

    def _count_reply(self, job: Job, written: Written) -> None:
        job.n_reply_bytes += sum(len(sentences) for sentences, _ in written)
        if job.n_reply_bytes > self.limits.settings.max_reply_bytes:
            job.interrupt(reply_too_large(self.limits.settings.max_reply_bytes))
        elif not job.is_over:
            self.limits.replies.hold(job, job.n_reply_bytes)


class BodiesTask(Task):
    """Reads requests. Those of one share are annotated there and then, and the rest divided."""

    def begin(self, metrics: Metrics) -> Call:
        now = perf_counter()
        metrics.record(("queue", now - job.queued) for job in self.jobs)
        return "answer", ([job.body for job in self.jobs],)

    def receive(self, events: list[Any], is_finished: bool) -> list[list[Task]]:
        if not is_finished:
            return []
        self.group.clear()
        groups = []
        for job, answer in zip(self.jobs, events[0], strict=True):
            job.body = b""
            if isinstance(answer, Exception):
                job.interrupt(answer)
            elif isinstance(answer, Divided):
                groups.append(_Division(job, answer, self.limits).unfinished)
            else:
                self._count_reply(job, answer)
                _finish(job, answer)
        return groups

    def retry(self) -> list[list[Task]]:
        if len(self.jobs) == 1:
            return super().retry()
        self.group.clear()  # each is tried alone, so that only one at fault can fail
        return [BodiesTask([job], self.limits).group for job in self.jobs]


class _Division:
    """What the shares of one job have in common."""

    def __init__(self, job: Job, divided: Divided, limits: Limits) -> None:
        self.unfinished: list[Task] = []
        self.written: list[Written] = [[] for _ in divided.shares]
        self.n_counting = len(divided.shares)
        for share, written in zip(divided.shares, self.written, strict=True):
            ShareTask(job, limits, self, share, written)


class ShareTask(Task):
    """One share of a large job. If it asks to wait, it does until every share has been counted."""

    def __init__(
        self, job: Job, limits: Limits, division: _Division, share: bytes, written: Written
    ) -> None:
        super().__init__([job], limits, division.unfinished)
        self._division = division
        self._share = share
        self._written = written
        self._is_counting = True
        self._n_counted = self._n_written = 0  # batches

    @property
    def is_ready(self) -> bool:
        return self._is_counting or not self._division.n_counting

    def begin(self, metrics: Metrics) -> Call:
        # After a death it does not read ahead, so that every try leaves something done.
        may_wait = self._is_counting and not self.n_deaths
        return "annotate_share", (self._share, self._n_written, may_wait)

    def receive(self, events: list[Any], is_finished: bool) -> list[list[Task]]:
        [job] = self.jobs
        for event in events:
            if isinstance(event, Exception):
                job.interrupt(event)
            elif isinstance(event, Counted):
                self._count_pairs(job, event)
            elif event == WAIT:
                self._stop_counting()
            else:
                self._written += event
                self._n_written, self.n_deaths = self._n_written + 1, 0
                self._count_reply(job, event)
        if is_finished:
            self._stop_counting()
            self.group.remove(self)
            if not self.group:
                _finish(job, (each for written in self._division.written for each in written))
        return []

    def _stop_counting(self) -> None:
        self._division.n_counting -= self._is_counting
        self._is_counting = False

    def _count_pairs(self, job: Job, counted: Counted) -> None:
        if counted.batch >= self._n_counted:  # or else an earlier try counted it
            self._n_counted = counted.batch + 1
            job.n_pairs += counted.n_pairs
        if job.n_pairs > (limit := self.limits.settings.max_pairs):
            detail = (
                f"The request has more than the limit of {limit:,} (predicate, token) pairs;"
                " send less text, shorter sentences, or `tasks` without srl."
            )
            job.interrupt(Problem(Kind.TOO_MANY_PAIRS, detail))


def _finish(job: Job, portions: Iterable[tuple[bytes, bool]]) -> None:
    if not job.is_over and not job.done.done():
        job.chunks += _documents(portions)
        job.done.set_result(None)


def _documents(portions: Iterable[tuple[bytes, bool]]) -> Iterator[bytes]:
    """Put the brackets and commas between the portions' sentences."""
    opening, comma = b'{"sentences":[', b""
    for sentences, is_last in portions:
        yield opening + comma if sentences else opening
        yield sentences
        opening, comma = b"", b"," if sentences else comma
        if is_last:
            yield b"]}"
            opening, comma = b',{"sentences":[', b""
