"""One /annotate request, and the budgets on the bytes that all requests hold together."""

import asyncio
from collections.abc import Callable
from time import perf_counter


class Job:
    """A request from its first byte to its last. `done` resolves once `chunks` holds its JSON."""

    def __init__(self, deadline: asyncio.Timeout) -> None:
        self.deadline = deadline
        self.body = b""
        self.size = 0  # an upper bound on its characters
        self.queued = perf_counter()
        self.chunks: list[bytes] = []
        self.n_pairs = 0
        self.n_reply_bytes = 0
        self.done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.error: Exception | None = None
        self.is_over = False

    def interrupt(self, error: Exception) -> None:
        """End the request with this error, whatever it is waiting for."""
        if not self.is_over and not self.deadline.expired():
            self.error, self.is_over = error, True
            self.deadline.reschedule(0)


class Budget:
    """A limit on the bytes that jobs hold together.

    Past it, the jobs that have gone longest without progress are interrupted. So a stalled client
    loses its place to a live one, and cannot keep it out.
    """

    def __init__(self, limit: int, refusal: Callable[[], Exception]) -> None:
        self._limit = limit
        self._refusal = refusal
        self._held: dict[Job, int] = {}  # the latest to make progress comes last
        self._total = 0

    def hold(self, job: Job, n_bytes: int) -> None:
        """Note that a job has made progress, and now holds this much."""
        self.release(job)
        while self._held and self._total + n_bytes > self._limit:
            stalest = next(iter(self._held))
            self.release(stalest)
            stalest.interrupt(self._refusal())
        self._held[job] = n_bytes
        self._total += n_bytes

    def release(self, job: Job) -> None:
        self._total -= self._held.pop(job, 0)
