"""The server's side of its workers: it talks to each, and replaces one that dies or hangs."""

import asyncio
import os
import pickle
import signal
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from polytag.workers.process import LENGTH, frame
from polytag_app.service.logs import describe_fault, log
from polytag_app.service.metrics import Metrics
from polytag_app.service.workers.starter import Starter
from polytag_app.service.workers.turns import Order, Report
from polytag_app.settings import Settings

_RETRY_DELAY = 0.5  # seconds, after a worker fails to start
_GRACE = 10  # seconds with no worker at all, after which the service is not healthy
_LEAST_PATIENCE = 60  # seconds of silence after which a busy worker is taken to hang
_KILL = getattr(signal, "SIGKILL", signal.SIGTERM)


class Worker(asyncio.Protocol):
    """Each order gets one reply. The first message, which is unasked, is its process id."""

    def __init__(self, on_report: Callable[[Worker, Report | None], None]) -> None:
        self.was_small = False  # whether its last turn was for small requests
        self.dropped: list[int] = []  # tasks that it has yet to be told to forget
        self.busy_since: float | None = None
        self.greeting: asyncio.Future[object] = asyncio.get_running_loop().create_future()
        self.ended = asyncio.Event()
        self._on_report = on_report
        self._received = bytearray()

    def send(self, number: int | None, call: Any = None, seconds: float = 0) -> None:
        dropped, self.dropped = self.dropped, []
        if number is not None:
            self.busy_since = monotonic()
        if not self.transport.is_closing():
            self.transport.writelines(frame(Order(number, call, seconds, dropped)))

    def connection_made(self, transport: Any) -> None:
        self.transport: asyncio.Transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        while len(self._received) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(self._received)[0]
            if len(self._received) < end:
                return
            message = pickle.loads(memoryview(self._received)[LENGTH.size : end])
            self._received = self._received[end:]
            if message:
                self.busy_since = None
            if self.greeting.done():
                self._on_report(self, message)
            else:
                self.greeting.set_result(message)

    def connection_lost(self, error: Exception | None) -> None:
        if not self.greeting.done():
            self.greeting.set_result(ChildProcessError())
        self.ended.set()


class Pool:
    def __init__(
        self,
        starter: Starter,
        settings: Settings,
        metrics: Metrics,
        on_report: Callable[[Worker, Report | None], None],
        on_death: Callable[[Worker], None],
    ) -> None:
        self.starter = starter
        self.workers: dict[Worker, int] = {}  # those that are ready, and their process ids
        self._size = settings.threads
        self._patience = max(_LEAST_PATIENCE, settings.timeout)
        self._metrics = metrics
        self._on_report, self._on_death = on_report, on_death
        self._keepers: list[asyncio.Task[None]] = []
        self._last_death = monotonic()
        metrics.workers.set_function(lambda: len(self.workers))

    @property
    def is_alive(self) -> bool:
        """Whether work can be done, or will be once a worker has been replaced."""
        return bool(self.workers) or monotonic() - self._last_death < _GRACE

    @property
    def pids(self) -> list[int]:
        """Every process of the service."""
        return [*filter(None, [os.getpid(), self.starter.template_pid]), *self.workers.values()]

    async def start(self) -> None:
        """Returns once every worker is ready, or has had time to be."""
        self._keepers = [asyncio.create_task(self._keep_one()) for _ in range(self._size)]
        deadline = monotonic() + _GRACE
        while len(self.workers) < self._size and monotonic() < deadline:
            await asyncio.sleep(0.005)

    async def close(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)
        self.starter.close()

    async def _keep_one(self) -> None:
        while True:
            try:
                await self._live_once()
            except Exception as error:
                log("error", "a worker cannot start", **describe_fault(error))
                await asyncio.sleep(_RETRY_DELAY)

    async def _live_once(self) -> None:
        channel, process = self.starter.start()
        worker = Worker(self._on_report)
        try:
            await asyncio.get_running_loop().create_connection(lambda: worker, sock=channel)
            pid = await worker.greeting
            if not isinstance(pid, int):
                raise pid if isinstance(pid, Exception) else ChildProcessError()
            await self._watch(worker, pid)
        finally:
            if process:
                process.kill()
                process.wait()

    async def _watch(self, worker: Worker, pid: int) -> None:
        self.workers[worker] = pid
        self._on_report(worker, None)
        try:
            while not worker.ended.is_set():
                if worker.busy_since and monotonic() - worker.busy_since > self._patience:
                    break
                with suppress(TimeoutError):
                    await asyncio.wait_for(worker.ended.wait(), 1)
        finally:
            del self.workers[worker]
            if not worker.ended.is_set():
                with suppress(OSError):
                    os.kill(pid, _KILL)
                worker.transport.abort()
        self._last_death = monotonic()
        self._metrics.worker_deaths.inc()
        log("warning", "a worker died", pid=pid)
        self._on_death(worker)
