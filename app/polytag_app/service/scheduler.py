"""The queue, and the threads that take work from it.

Small requests wait in a lane of their own, and a thread takes all that fit in one encoder run.
Larger ones take turns, a step at a time. Threads alternate between the two lanes.
"""

import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, Thread
from time import perf_counter
from typing import NamedTuple

from polytag.pipeline import Pipeline
from polytag_app.service.jobs import Job, steps
from polytag_app.service.metrics import Metrics
from polytag_app.service.problems import Kind, Problem
from polytag_app.settings import Settings

_SMALL = 2000  # characters
_REQUEST_COST = 500  # characters that any request counts for, so that fewer hold a connection
_CHARACTERS_IN_TOKEN = 4
_SMALL_TURN, _LARGE_TURN = 0.2, 0.005  # seconds, after which unfinished work goes to the back


def overloaded() -> Problem:
    return Problem(Kind.OVERLOADED, "Too much work is waiting; retry after a second.")


def _small_cost(size: int) -> int:
    """What a request takes of the small lane's allowance: nothing, if it is a large one."""
    return size + _REQUEST_COST if size <= _SMALL else 0


class _Work(NamedTuple):
    jobs: list[Job]
    steps: Iterator[None]

    @property
    def is_wanted(self) -> bool:
        return not all(job.done.done() for job in self.jobs)


class Scheduler:
    def __init__(self, pipeline: Pipeline, settings: Settings, metrics: Metrics) -> None:
        self._pipeline = pipeline
        self._settings = settings
        self._metrics = metrics
        self._allowance = settings.max_waiting_characters * settings.threads

        # The event loop's own: jobs that were admitted and whose replies have not been sent.
        self._small_jobs: set[Job] = set()
        self._large_jobs: set[Job] = set()
        self._small_cost = 0

        # Shared with the threads, under the condition's lock.
        self._changed = Condition()
        self._waiting: deque[Job] = deque()
        self._turns: deque[_Work] = deque()
        self._is_closed = False

        metrics.queue_depth.set_function(lambda: len(self._waiting) + len(self._turns))
        metrics.queue_fullness.set_function(self._fullness)
        self._threads = [Thread(target=self._run, daemon=True) for _ in range(settings.threads)]
        for thread in self._threads:
            thread.start()

    @property
    def is_alive(self) -> bool:
        return all(thread.is_alive() for thread in self._threads)

    def would_refuse(self, size: int | None) -> bool:
        """Whether a request of this size is a small one, and finds no room."""
        cost = _small_cost(size) if size is not None and self._small_jobs else 0
        return bool(cost) and self._small_cost + cost > self._allowance

    @contextmanager
    def admit(self, job: Job) -> Iterator[None]:
        """Queue a job or refuse it. It counts against the allowance until the block ends."""
        cost = _small_cost(job.size)
        is_small = cost > 0
        lane = self._small_jobs if is_small else self._large_jobs
        if self.would_refuse(job.size) if is_small else self._large_cost(job) > self._allowance:
            raise overloaded()
        lane.add(job)
        self._small_cost += cost
        with self._changed:
            if is_small:
                self._waiting.append(job)
            else:
                self._turns.append(self._begin([job]))
            self._changed.notify()
        try:
            yield
        finally:
            job.done.cancel()
            lane.remove(job)
            self._small_cost -= cost

    def join(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join(1)

    def _large_cost(self, *more: Job) -> int:
        """The largest job is free, so that any legal request can get in."""
        sizes = [job.size for job in (*self._large_jobs, *more)]
        return sum(sizes) - max(sizes, default=0)

    def _fullness(self) -> float:
        return max(self._small_cost, self._large_cost()) / self._allowance

    def _begin(self, jobs: list[Job]) -> _Work:
        return _Work(jobs, steps(jobs, self._pipeline, self._settings.max_pairs, self._metrics))

    def _run(self) -> None:
        was_small = False
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._turns or self._is_closed)
                if self._is_closed:
                    return
                was_small = bool(self._waiting) and not (was_small and self._turns)
                work = self._gather() if was_small else self._turns.popleft()
            self._take_turn(work, _SMALL_TURN if was_small else _LARGE_TURN)
            del work  # or an idle thread would keep its last reply alive

    def _gather(self) -> _Work:
        """The first waiting job, and those with the same tasks that fit beside it."""
        jobs = [self._waiting.popleft()]
        room = self._pipeline.budget * _CHARACTERS_IN_TOKEN - jobs[0].size
        others: list[Job] = []
        while self._waiting and self._waiting[0].size <= room:
            job = self._waiting.popleft()
            if job.tasks != jobs[0].tasks:
                others.append(job)
            elif not job.done.done():
                jobs.append(job)
                room -= job.size
        self._waiting.extendleft(reversed(others))
        return self._begin(jobs)

    def _take_turn(self, work: _Work, seconds: float) -> None:
        deadline = perf_counter() + seconds
        failure = None
        try:
            while work.is_wanted and next(work.steps, _FINISHED) is not _FINISHED:
                if perf_counter() > deadline:
                    return self._queue(work)
        except Exception as error:
            if len(work.jobs) > 1:  # try each alone, so that only the one at fault fails
                return self._queue(*(self._begin([job]) for job in work.jobs))
            failure = error
            traceback.clear_frames(error.__traceback__)  # they hold all that was read
        if work.is_wanted:
            work.jobs[0].done.get_loop().call_soon_threadsafe(_settle, work.jobs, failure)

    def _queue(self, *works: _Work) -> None:
        with self._changed:
            self._turns.extend(works)
            self._changed.notify(len(works) - 1)


_FINISHED = object()


def _settle(jobs: list[Job], failure: Exception | None) -> None:
    for job in jobs:
        job.settle(failure)
