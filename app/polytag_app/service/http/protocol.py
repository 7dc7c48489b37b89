"""uvicorn's HTTP/1.1 protocol, with limits on what a client may send, and for how long."""

import socket
import struct
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any, cast

import httptools
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, RequestResponseCycle

from polytag_app.service.http.upgrades import UpgradeIgnorer
from polytag_app.service.metrics import Metrics
from polytag_app.service.middleware import record_request, request_id_of
from polytag_app.service.problems import Kind, Problem, overloaded

_MOST_HEAD_BYTES, _MOST_HEADERS = 2**15, 100
_MOST_PIPELINED = 64  # requests sent ahead of their replies
_SLICE = 2**12  # bytes that are parsed between checks of those limits
_NOT_HTTP = (
    "The request is not valid HTTP/1.1; check its headers, and percent-encode any space or"
    " character outside ASCII in its URL."
)
_REST = 0.25  # seconds
_OVERLOADED = overloaded().response()
_RESET_ON_CLOSE = socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)


class Protocol(UpgradeIgnorer):
    """One connection. `since` is when its client last did what was waited for."""

    def __init__(self, metrics: Metrics, is_full: Callable[[int], bool], **uvicorns: Any) -> None:
        """`is_full` says whether a request with a body of some size would find no room."""
        super().__init__(**uvicorns)
        self.since = monotonic()
        self.on_lost: Callable[[Exception], None] | None = None
        self.is_in_head = self.is_in_body = self.is_refused = self.was_answered = False
        self.unanswered: deque[RequestResponseCycle] = deque()
        self._metrics = metrics
        self._is_full = is_full
        self._n_head_bytes = 0
        self._closes_after_body = False
        self.headers = []

    def data_received(self, data: bytes | memoryview) -> None:
        self._unset_keepalive_if_required()
        for start in range(0, len(data), _SLICE):
            if self.is_refused or self.transport.is_closing():
                return
            piece = bytes(data[start : start + _SLICE])
            self._n_head_bytes += len(piece)
            try:
                self.parse(piece)
            except httptools.HttpParserError:
                return self.refuse(Problem(Kind.MALFORMED_REQUEST, _NOT_HTTP))
            if self._n_head_bytes > _MOST_HEAD_BYTES or len(self.headers) > _MOST_HEADERS:
                detail = (
                    f"The URL and headers are over the limit of {_MOST_HEAD_BYTES:,} bytes or"
                    f" {_MOST_HEADERS} headers; send text in the body."
                )
                self.refuse(Problem(Kind.HEADERS_TOO_LARGE, detail))
            elif len(self.unanswered) > _MOST_PIPELINED:
                self.cut("pipelined")

    def refuse(self, problem: Problem) -> None:
        """Answer a request that cannot be read to its end, and serve no more on this connection.

        What follows is discarded. To close with it unread would reset the connection, and the
        client would lose the answer.
        """
        if self.is_refused:
            return
        is_answered = self.is_in_body and self.cycle.response_started
        if is_answered or len(self.unanswered) > self.is_in_body:
            return self._abort()  # another reply is in the way
        scope: dict[str, Any] = cast(Any, self.scope) if self.is_in_body else {}
        request_id = scope.get("request_id") or request_id_of(self.headers)
        self._write(problem.response(), request_id, b"connection: close\r\n")
        self.transport.write_eof()
        self.flow.resume_reading()
        if self.is_in_body:  # the application has the request, and records it
            scope.update(status=problem.kind.status, problem=problem.kind)
        else:
            record_request(self._metrics, request_id, "other", problem.kind.status, problem.kind, 0)
        self.is_refused, self.since, self.headers = True, monotonic(), []
        self.parser = None  # type: ignore[assignment]
        self._abandon()

    def rest(self) -> None:
        """Read no more for a moment, so that a refused client cannot retry without pause."""
        if not self.transport.is_closing():
            self.transport.pause_reading()
            self.loop.call_later(_REST, self._end_rest)

    def cut(self, reason: str) -> None:
        """Close at once, and say why in the log and the metrics."""
        if self in self.connections:
            self._metrics.count_cut(reason)
            self._abort()

    def shutdown(self) -> None:
        self._closes_after_body = True
        if self.is_refused:
            return self.transport.close()
        super().shutdown()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._unset_keepalive_if_required()
        self._abandon()

    def resume_writing(self) -> None:
        self.since = monotonic()
        super().resume_writing()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self.scope["connection"] = self  # type: ignore[typeddict-unknown-key]
        self.is_in_head, self.since, self._n_head_bytes = True, monotonic(), 0

    def on_headers_complete(self) -> None:
        if self.offers_upgrade() or len(self.headers) > _MOST_HEADERS:
            return
        if self._finds_no_room():
            return self._turn_away()
        super().on_headers_complete()
        self.unanswered.append(self.cycle)
        self.is_in_head, self.is_in_body, self._n_head_bytes = False, True, 0
        # An early refusal must not close the connection under a client that is still sending.
        self._closes_after_body, self.cycle.keep_alive = not self.cycle.keep_alive, True

    def on_body(self, body: bytes) -> None:
        if self.is_in_body:
            self._n_head_bytes = 0
            if not self.cycle.response_complete:
                self.since = monotonic()
            super().on_body(body)

    def on_message_complete(self) -> None:
        if self.is_in_body:
            self.is_in_body, self._n_head_bytes = False, 0
            super().on_message_complete()
            if self._closes_after_body:
                self.cycle.keep_alive = False
                if self.cycle.response_complete:
                    self.transport.close()

    def on_response_complete(self) -> None:
        if self.unanswered:
            self.unanswered.popleft()
        self.since, self.was_answered = monotonic(), True
        super().on_response_complete()

    def _finds_no_room(self) -> bool:
        """Whether this plain request for /annotate would only be refused by the application."""
        if self.url != b"/annotate" or self.unanswered or not self._is_full(_SLICE):
            return False
        headers = dict(self.headers)
        length = headers.get(b"content-length", b"")
        is_plain = self.parser.get_http_version() == "1.1" and self.parser.should_keep_alive()
        is_plain = is_plain and not (self.expect_100_continue or self.server_state.lame_duck)
        return (
            is_plain
            and b"origin" not in headers
            and not self.flow.write_paused
            and 0 < len(length) < 10
            and self._is_full(int(length))
        )

    def _turn_away(self) -> None:
        """Under overload most replies are this one, so it is spared the application's cost."""
        request_id, kind = request_id_of(self.headers), Kind.OVERLOADED
        self._write(_OVERLOADED, request_id)
        record_request(self._metrics, request_id, "/annotate", kind.status, kind, 0)
        self.is_in_head, self.was_answered = False, True
        self.rest()

    def _end_rest(self) -> None:
        if not self.transport.is_closing() and not self.flow.read_paused:
            self.transport.resume_reading()

    def _write(self, response: Response, request_id: str, more_headers: bytes = b"") -> None:
        lines = [b"%s: %s\r\n" % header for header in response.raw_headers]
        lines += b"x-request-id: %s\r\n" % request_id.encode(), more_headers, b"\r\n"
        self.transport.write(b"".join([STATUS_LINE[response.status_code], *lines, response.body]))

    def _abort(self) -> None:
        """With a reset, so that the kernel does not go on holding what the client never read."""
        self.connections.discard(self)
        with suppress(OSError, AttributeError):  # it has closed already
            self.transport.get_extra_info("socket").setsockopt(*_RESET_ON_CLOSE)
        self.transport.abort()
        self._abandon()

    def _abandon(self) -> None:
        """Stop the work on every request that has not been answered."""
        for cycle in self.unanswered:
            cycle.disconnected = True
            cycle.message_event.set()
        self.unanswered.clear()
        self.pipeline.clear()
        if self.on_lost:
            self.on_lost(ClientDisconnect())
