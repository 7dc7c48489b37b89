"""A light HTTP client for bounded load on loopback."""

import asyncio
import json
from collections.abc import Iterable, Iterator
from itertools import takewhile
from time import perf_counter
from typing import NamedTuple, TypeVar

import uvloop

Item = TypeVar("Item")

LOST = 0  # the status of a request that got no reply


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


def for_seconds(seconds: float, items: Iterable[Item]) -> Iterator[Item]:
    deadline = perf_counter() + seconds
    return takewhile(lambda _: perf_counter() < deadline, items)


class Client:
    """Keeps its connections open, and opens another whenever all are busy."""

    def __init__(self, port: int) -> None:
        self.replies: list[Reply] = []
        self._port = port
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def send(self, request: bytes) -> None:
        start, status = perf_counter(), LOST
        try:
            connect = asyncio.open_connection
            reader, writer = (
                self._idle.pop() if self._idle else await connect("127.0.0.1", self._port)
            )
            writer.write(request)
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            status = int(head.split()[1])
            if b"connection: close" in head:
                writer.close()
            else:
                self._idle.append((reader, writer))
        except (OSError, asyncio.IncompleteReadError):
            pass
        self.replies.append(Reply(status, perf_counter() - start))

    async def one_after_another(self, requests: Iterable[bytes], n_connections: int) -> None:
        """Each connection sends its next request when it has the reply to its last."""
        shared = iter(requests)

        async def connection() -> None:
            for request in shared:
                await self.send(request)

        await asyncio.gather(*(connection() for _ in range(n_connections)))
        self.close()

    async def at_rate(self, requests: Iterable[bytes], each_second: float) -> None:
        """Requests arrive on schedule, whether or not earlier ones have been answered."""
        start = perf_counter()
        async with asyncio.TaskGroup() as tasks:
            for number, request in enumerate(requests):
                await asyncio.sleep(max(0, start + number / each_second - perf_counter()))
                tasks.create_task(self.send(request))
        self.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()


def run_load(
    port: int, requests: Iterable[bytes], n_connections: int = 1
) -> tuple[float, list[Reply]]:
    """The seconds that all the requests took, and their replies."""
    client, start = Client(port), perf_counter()
    uvloop.run(client.one_after_another(requests, n_connections))
    return perf_counter() - start, client.replies
