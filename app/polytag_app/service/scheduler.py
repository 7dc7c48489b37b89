"""The queue: which requests get in, and which task each free worker takes next.

Small requests wait in a lane of their own, and a worker takes all that fit in one encoder run.
Larger ones take short turns. Each worker alternates between the two lanes.
"""

import asyncio
from collections import deque
from math import ceil
from time import perf_counter

from polytag_app.service.jobs import Budget, Job
from polytag_app.service.metrics import Metrics
from polytag_app.service.problems import overloaded
from polytag_app.service.tasks import BodiesTask, Limits, Task
from polytag_app.service.workers.pool import Pool, Worker
from polytag_app.service.workers.starter import Starter
from polytag_app.service.workers.turns import Report
from polytag_app.settings import Settings

_SMALL = 4096  # bytes of a body
_REQUEST_COST = 100  # characters that a small request counts for beside its own
_CHARACTERS_IN_TOKEN = 4
_BATCHES_UNDER_OVERLOAD = 3
_REPLY_BYTES_FOR_CHARACTER = 100  # about what prose gives, with every task
# Seconds after which unfinished work goes to the back. The step in hand is always finished.
_SMALL_TURN, _LARGE_TURN = 0.2, 0.05


class Scheduler:
    """Lives on the event loop."""

    def __init__(self, starter: Starter, settings: Settings, metrics: Metrics) -> None:
        self._settings = settings
        self._metrics = metrics
        self._allowance = settings.max_waiting_characters * settings.threads
        self.pool = Pool(starter, settings, metrics, self._on_report, self._on_death)
        self.replies = Budget(
            settings.max_reply_bytes + _REPLY_BYTES_FOR_CHARACTER * self._allowance, overloaded
        )
        self._limits = Limits(settings, self.replies)

        self._small_jobs: set[Job] = set()  # admitted, and not yet done
        self._large_jobs: set[Job] = set()
        self._small_cost = 0
        self._waiting: deque[Job] = deque()  # small jobs that no worker has taken
        self._turns: deque[list[Task]] = deque()  # the unfinished tasks of each job, or batch
        self._running: dict[Worker, Task] = {}
        self._is_woken = False
        metrics.queue_depth.set_function(self._depth)
        metrics.queue_fullness.set_function(self._fullness)

    def is_full(self, size: int) -> bool:
        """Whether a body of this many bytes is a small one, and would find no room."""
        # Half of the connections are left for probes and refusals.
        is_crowded = 2 * len(self._small_jobs) >= self._settings.max_connections
        is_over = self._small_cost + size + _REQUEST_COST > self._allowance
        return size <= _SMALL and bool(self._small_jobs) and (is_crowded or is_over)

    def admit(self, job: Job) -> bool:
        """Queue a job if there is room. It counts against the allowance until it is dismissed."""
        job.size = min(len(job.body), self._settings.max_characters)
        job.queued = perf_counter()
        if len(job.body) > _SMALL:
            if self._large_cost(job) > self._allowance:
                return False
            self._large_jobs.add(job)
            self._turns.append(BodiesTask([job], self._limits).group)
        else:
            if self.is_full(job.size):
                return False
            self._small_cost += job.size + _REQUEST_COST
            self._small_jobs.add(job)
            self._waiting.append(job)
            if len(self._waiting) == 1 and len(self._running) == len(self.pool.workers):
                self._end_a_turn()
        self._wake()
        return True

    def dismiss(self, job: Job) -> None:
        job.body = b""
        if job in self._small_jobs:
            self._small_jobs.remove(job)
            self._small_cost -= job.size + _REQUEST_COST
        elif job in self._large_jobs:
            self._large_jobs.remove(job)
        else:
            return
        if job.is_over:
            self._wake()  # so that the workers let go of what they had read

    def _large_cost(self, *more: Job) -> int:
        """The largest job is free, so that any legal request can get in."""
        sizes = [job.size for job in (*self._large_jobs, *more)]
        return sum(sizes) - max(sizes, default=0)

    def _fullness(self) -> float:
        by_count = 2 * len(self._small_jobs) / self._settings.max_connections
        return max(by_count, max(self._small_cost, self._large_cost()) / self._allowance)

    def _depth(self) -> int:
        running = set(self._running.values())
        return len(self._waiting) + sum(
            bool(tasks) and tasks[0].is_wanted and running.isdisjoint(tasks)
            for tasks in self._turns
        )

    def _end_a_turn(self) -> None:
        """Call a worker away from a large job, so that a small one waits for one step at most."""
        for worker in self._running:
            if not worker.was_small:
                return worker.send(None)

    def _wake(self) -> None:
        """Dispatch once this turn of the loop has read every request that came together."""
        if not self._is_woken and len(self._running) < len(self.pool.workers):
            self._is_woken = True
            asyncio.get_running_loop().call_soon(self._dispatch)

    def _dispatch(self) -> None:
        self._is_woken = False
        free = [worker for worker in self.pool.workers if worker not in self._running]
        for number, worker in enumerate(free):
            task = self._next_turn(worker) if worker.was_small and self._waiting else None
            batch = None if task else self._gather(len(free) - number)
            worker.was_small = batch is not None
            if batch:
                self._run(batch, worker, _SMALL_TURN)
            elif task := task or self._next_turn(worker):
                self._run(task, worker, _LARGE_TURN)
        for worker in free:
            if worker.dropped and worker not in self._running:
                worker.send(None)

    def _run(self, task: Task, worker: Worker, seconds: float) -> None:
        call = None if task.worker else task.begin(self._metrics)
        task.worker, self._running[worker] = worker, task
        worker.send(task.number, call, seconds)

    def _gather(self, n_free: int) -> Task | None:
        """This worker's part of the waiting jobs, as far as they fit in one batch.

        Under overload it takes a few batches, since the loop is then slow to send it more.
        """
        jobs: list[Job] = []
        most = ceil(len(self._waiting) / n_free)
        room = self._settings.token_budget * _CHARACTERS_IN_TOKEN
        room *= _BATCHES_UNDER_OVERLOAD if 2 * self._small_cost > self._allowance else 1
        while self._waiting and len(jobs) < most and self._waiting[0].size <= room:
            if not (job := self._waiting.popleft()).is_over:
                jobs.append(job)
                room -= job.size
        return BodiesTask(jobs, self._limits) if jobs else None

    def _next_turn(self, worker: Worker) -> Task | None:
        """A task of the first job that has one for this worker. That job goes to the back."""
        for _ in range(len(self._turns)):
            tasks = self._turns.popleft()
            if tasks and tasks[0].is_wanted:
                self._turns.append(tasks)
                for task in tasks:
                    if task.worker in (None, worker) and task.is_ready:
                        return task
            else:
                for task in tasks:
                    if task.worker:
                        task.worker.dropped.append(task.number)
                tasks.clear()  # they refer to each other, and hold part of a reply
        return None

    def _on_report(self, worker: Worker, report: Report | None) -> None:
        """There is no report when a worker is new, or was given no task."""
        if report:
            task = self._running.pop(worker)
            if task.group:  # or else it has been dropped
                self._turns += task.receive(report.events, report.is_finished)
            if worker.was_small and task.group:
                self._turns.append(task.group)
        self._dispatch()
        if report:
            self._metrics.record(report.usage)

    def _on_death(self, worker: Worker) -> None:
        """Its tasks begin again. Only the one that it was running may be to blame."""
        if (suspect := self._running.pop(worker, None)) and suspect.group:
            self._turns += suspect.retry()
            if worker.was_small:
                self._turns.append(suspect.group)
        for task in (task for tasks in self._turns for task in tasks if task.worker is worker):
            task.worker = None
        self._dispatch()
