"""A light HTTP client for bounded load on loopback."""

import asyncio
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from time import perf_counter
from typing import Any, NamedTuple

import uvloop

LOST = 0  # the status of a request that got no reply

_TICK = 0.001  # seconds: the event loop's timers are no finer


class Reply(NamedTuple):
    status: int
    seconds: float


def post(**fields: object) -> bytes:
    body = json.dumps(fields).encode()
    return b"POST /annotate HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (
        len(body),
        body,
    )


def get(path: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def for_seconds[Item](seconds: float, items: Iterable[Item]) -> Iterator[Item]:
    deadline = perf_counter() + seconds
    return takewhile(lambda _: perf_counter() < deadline, items)


class _Connection(asyncio.Protocol):
    """Plain callbacks, since a task for each request would take a core from the service."""

    def __init__(self, client: Client, request: bytes, on_reply: Callable[[], object]) -> None:
        self._client = client
        self._first = request
        self._start: float | None = perf_counter()
        self._on_reply = on_reply
        self._head = b""
        self._n_missing: int | None = None  # bytes of the body, once the head is whole

    def connection_made(self, transport: Any) -> None:
        self.transport: asyncio.Transport = transport
        transport.write(self._first)

    def send(self, request: bytes, on_reply: Callable[[], object]) -> None:
        self._start, self._on_reply = perf_counter(), on_reply
        self.transport.write(request)

    def data_received(self, data: bytes) -> None:
        if self._n_missing is None:
            head, end, body = (self._head + data).partition(b"\r\n\r\n")
            self._head, data = head.lower(), body
            if not end:
                return
            self._n_missing = int(self._head.split(b"content-length:")[1].split(None, 1)[0])
        self._n_missing -= len(data)
        if not self._n_missing:
            head, self._head, self._n_missing = self._head, b"", None
            if b"connection: close" in head:
                self.transport.close()
            else:
                self._client.idle.append(self)
            self._finish(int(head[9:12]))

    def connection_lost(self, error: Exception | None) -> None:
        if self in self._client.idle:
            self._client.idle.remove(self)
        self._finish(LOST)

    def _finish(self, status: int) -> None:
        start, self._start = self._start, None
        if start is not None:
            self._client.replies.append(Reply(status, perf_counter() - start))
            self._on_reply()


class Client:
    """Keeps its connections open, and opens another whenever all are busy."""

    def __init__(self, port: int) -> None:
        self.replies: list[Reply] = []
        self.idle: list[_Connection] = []
        self._port = port
        self._opening: set[asyncio.Task[None]] = set()

    async def one_after_another(self, requests: Iterable[bytes], n_connections: int) -> None:
        """Each connection sends its next request when it has the reply to its last."""
        shared, finished = iter(requests), asyncio.Semaphore(0)

        def send_next() -> None:
            if request := next(shared, None):
                self._send(request, send_next)
            else:
                finished.release()

        for _ in range(n_connections):
            send_next()
        await self._close_after(n_connections, finished)

    async def at_rate(self, requests: Iterable[bytes], each_second: float) -> None:
        """Requests arrive on schedule, whether or not earlier ones have been answered."""
        start, n_sent, finished = perf_counter(), 0, asyncio.Semaphore(0)
        for request in requests:
            if (wait := start + n_sent / each_second - perf_counter()) > 0:
                await asyncio.sleep(max(wait, _TICK))
            elif n_sent % 64 == 0:
                await asyncio.sleep(0)
            self._send(request, finished.release)
            n_sent += 1
        await self._close_after(n_sent, finished)

    def _send(self, request: bytes, on_reply: Callable[[], object]) -> None:
        if self.idle:
            return self.idle.pop().send(request, on_reply)
        task = asyncio.create_task(self._open(_Connection(self, request, on_reply)))
        self._opening.add(task)
        task.add_done_callback(self._opening.remove)

    async def _open(self, connection: _Connection) -> None:
        try:
            loop = asyncio.get_running_loop()
            await loop.create_connection(lambda: connection, "127.0.0.1", self._port)
        except OSError as error:
            connection.connection_lost(error)

    async def _close_after(self, count: int, finished: asyncio.Semaphore) -> None:
        for _ in range(count):
            await finished.acquire()
        while self.idle:
            self.idle.pop().transport.close()


def run_load(
    port: int, requests: Iterable[bytes], n_connections: int = 1
) -> tuple[float, list[Reply]]:
    """The seconds that all the requests took, and their replies."""
    client, start = Client(port), perf_counter()
    uvloop.run(client.one_after_another(requests, n_connections))
    return perf_counter() - start, client.replies
