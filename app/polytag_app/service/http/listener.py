"""Accepts connections up to a cap, and cuts those whose clients keep the service waiting."""

import asyncio
import errno
import socket
from collections.abc import Callable, Collection, Coroutine
from heapq import nsmallest
from time import monotonic
from typing import Any

from polytag_app.service.http.protocol import Protocol
from polytag_app.service.problems import Kind, Problem
from polytag_app.settings import Settings

KEEP_ALIVE = 75  # seconds: longer than proxies keep an idle connection, so they close it first

_BACKLOG = 4096
_CUT_AT_CAP = 1 / 64  # of the connections, so that the search for them is rare
_LEAST_WAIT = 1  # second, before which a request may simply not have been read yet
_SWEEP_INTERVAL = 0.5  # seconds


def bind(host: str, port: int) -> list[socket.socket]:
    """A listening socket for each of the host's addresses."""
    found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    sockets, errors = [], []
    for family, address in dict.fromkeys((each[0], each[4]) for each in found):
        try:
            sockets.append(socket.create_server(address, family=family, backlog=_BACKLOG))
        except OSError as error:
            if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):  # as with no IPv6
                raise
            errors.append(error)
    if not sockets:
        raise errors[0]
    return sockets


class Listener:
    """Stands in for asyncio's `Server`.

    uvloop's own accepts one connection in each turn of the loop. Under load a turn is long, so a
    health check would wait for seconds behind other new connections.
    """

    def __init__(
        self,
        sockets: list[socket.socket],
        make_protocol: Callable[[], Protocol],
        connections: Collection[Protocol],
        settings: Settings,
    ) -> None:
        self._sockets = sockets
        self._make_protocol = make_protocol
        self._connections = connections
        self._settings = settings
        self._loop = asyncio.get_running_loop()
        self._acceptors = [self._loop.create_task(self._accept(each)) for each in sockets]
        self._sweeper = self._loop.create_task(self._sweep())

    def close(self) -> None:
        for acceptor in self._acceptors:
            acceptor.cancel()

    async def wait_closed(self) -> None:
        self._sweeper.cancel()

    async def _accept(self, listener: socket.socket) -> None:
        with listener:
            listener.setblocking(False)
            while True:
                clients: list[socket.socket] = []
                try:
                    clients.append((await self._loop.sock_accept(listener))[0])
                    room = self._make_room()
                    while len(clients) < min(room, _BACKLOG):
                        clients.append(listener.accept()[0])
                except BlockingIOError, ConnectionError:
                    pass
                except OSError:  # out of descriptors or memory, for now
                    await asyncio.sleep(_SWEEP_INTERVAL)
                await asyncio.gather(*map(self._connect, clients), return_exceptions=True)
                while self._make_room() <= 0:  # no client is at fault yet, so the next must wait
                    await asyncio.sleep(0.05)

    def _connect(self, client: socket.socket) -> Coroutine[Any, Any, object]:
        return self._loop.connect_accepted_socket(self._make_protocol, client)

    def _make_room(self) -> int:
        """At the cap, cut those that have been waited for longest. Returns the room left."""
        cap = self._settings.max_connections
        if len(self._connections) >= cap:
            recently = monotonic() - _LEAST_WAIT
            waited_for = (c for c in self._connections if c.since < recently and _awaited(c))
            for each in nsmallest(1 + int(cap * _CUT_AT_CAP), waited_for, lambda c: c.since):
                each.cut("crowded")
        return cap - len(self._connections)

    async def _sweep(self) -> None:
        seconds = self._settings.client_timeout
        late = Problem(Kind.SLOW_REQUEST, f"The request stalled for {seconds:g} s; send it again.")
        while True:
            await asyncio.sleep(_SWEEP_INTERVAL)
            now = monotonic()
            for connection in [each for each in self._connections if now - each.since > seconds]:
                awaited = _awaited(connection)
                if awaited == "idle":
                    if now - connection.since > KEEP_ALIVE:
                        connection.transport.close()
                elif awaited == "stalled":
                    connection.refuse(late)
                elif awaited:
                    connection.cut(awaited)


def _awaited(connection: Protocol) -> str | None:
    """How the client is keeping this connection waiting. None if it is the service's turn."""
    if connection.transport.get_write_buffer_size():
        return "unread"
    if connection.is_refused or (connection.is_in_body and connection.cycle.response_complete):
        return "refused"
    if len(connection.unanswered) > connection.is_in_body:
        return None
    if connection.is_in_head or connection.is_in_body:
        return "stalled"
    return "idle" if connection.was_answered else "silent"
