"""The worker processes of the library and the command, each driven by a thread of the caller's."""

import os
import pickle
import socket
import warnings
import weakref
from concurrent.futures import Future
from queue import SimpleQueue
from subprocess import Popen
from threading import Thread
from typing import Any

from polytag.errors import PolytagError
from polytag.workers.process import MOST_DEATHS, MakeHandler, receive, send, spawn

Reply = Future[bytearray | None]  # still pickled; None if no worker could be started
_Orders = SimpleQueue[tuple[Any, Reply] | None]


class Pool:
    """Workers that start at once and in the background, and end with this object."""

    def __init__(self, make_handler: MakeHandler, size: int) -> None:
        self.pid = os.getpid()  # a forked copy of the pool has no threads, and must not be used
        self._orders: _Orders = SimpleQueue()
        self._workers = [_Worker(make_handler, self._orders) for _ in range(size)]
        weakref.finalize(self, _close, self._workers, self._orders, self.pid)

    @property
    def n_ready(self) -> int:
        return sum(worker.is_ready for worker in self._workers)

    def submit(self, message: object) -> Reply:
        reply: Reply = Future()
        self._orders.put((message, reply))
        return reply


class _Worker:
    def __init__(self, make_handler: MakeHandler, orders: _Orders) -> None:
        self.is_ready = False
        self.is_closed = False
        self.process: Popen[bytes] | None = None
        self._channel: socket.socket | None = None
        self._make_handler = make_handler
        Thread(target=self._run, args=[orders], name="polytag", daemon=True).start()

    def _run(self, orders: _Orders) -> None:
        self._start()
        for message, reply in iter(orders.get, None):
            if reply.set_running_or_notify_cancel():
                try:
                    reply.set_result(self._ask(message))
                except Exception as error:
                    reply.set_exception(error)
            del message, reply  # or an idle thread would keep them alive
        self._stop()

    def _ask(self, message: object) -> bytearray | None:
        for _ in range(MOST_DEATHS):
            if not self._channel:
                return None
            try:
                send(self._channel, message)
                return receive(self._channel)
            except ConnectionError:
                self._start()
        raise PolytagError(
            f"{MOST_DEATHS} worker processes in a row died on the same text. The machine may be"
            " short of memory; try fewer threads."
        )

    def _start(self) -> None:
        greeting: object = None
        for _ in range(MOST_DEATHS):
            self._stop()
            if self.is_closed:
                return
            try:
                self._channel, self.process = spawn(self._make_handler)
                greeting = pickle.loads(receive(self._channel))
            except OSError as error:
                greeting = error
            if isinstance(greeting, int):
                self.is_ready = True
                return
        self._stop()
        message = f"A worker process cannot start, so polytag uses fewer cores: {greeting}"
        warnings.warn(message, RuntimeWarning, stacklevel=1)

    def _stop(self) -> None:
        self.is_ready = False
        if self.process and self._channel:
            self._channel.close()
            self.process.kill()
            self.process.wait()
        self._channel = None


def _close(workers: list[_Worker], orders: _Orders, pid: int) -> None:
    for worker in workers if pid == os.getpid() else ():
        worker.is_closed = True
        orders.put(None)
        if worker.process:
            worker.process.kill()
