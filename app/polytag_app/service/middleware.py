"""What surrounds every route: a request id, a log line, metrics, CORS, the key and errors."""

import logging
import re
from asyncio import get_running_loop
from hmac import compare_digest
from random import randbytes
from time import perf_counter

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from polytag import InputError, UnknownWordError
from polytag_app.service.logs import logger
from polytag_app.service.metrics import Metrics
from polytag_app.service.problems import Kind, Problem
from polytag_app.service.scheduler import Scheduler, overloaded

CLIENT_GONE = 499  # never sent: it marks a request whose caller left, in logs and metrics

_PROBES = {"/health", "/ready", "/metrics"}
_OPEN = _PROBES | {"/", "/docs", "/openapi.json", "/static"}
_ROUTES = _OPEN | {"/annotate", "/info", "/similar"}
_REQUEST_ID = re.compile(r"[0-9a-fA-F-]{8,64}")


def route_of(scope: Scope) -> str:
    path: str = scope["path"]
    return "/static" if path.startswith("/static/") else path if path in _ROUTES else "other"


class Observer:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, status, route = perf_counter(), CLIENT_GONE, route_of(scope)
        offered = _header(scope, b"x-request-id").decode("latin-1")
        request_id = scope["request_id"] = (
            offered if _REQUEST_ID.fullmatch(offered) else randbytes(8).hex()
        )

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = scope["status"] = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        finally:
            # The reply's bytes leave when this turn of the loop ends, so the records wait for that.
            record = request_id, route, status, scope.get("problem"), perf_counter() - start
            get_running_loop().call_soon(self._record, *record)

    def _record(
        self, request_id: str, route: str, status: int, kind: Kind | None, seconds: float
    ) -> None:
        self._metrics.count_request(route, status, kind, seconds)
        level = logging.DEBUG if route in _PROBES or status == 429 else logging.INFO
        if logger.isEnabledFor(level):
            fields = {"request_id": request_id, "route": route, "status": status}
            fields["milliseconds"] = round(1000 * seconds, 1)
            fields |= {"problem": kind.slug} if kind else {}
            logger.log(level, "request", extra={"fields": fields})


class Guard:
    """Turns away a wrong key, and a small request for which there is no room.

    It comes before the application, so that a flood of refusals leaves time for real work.
    """

    def __init__(self, app: ASGIApp, api_key: str | None, scheduler: Scheduler) -> None:
        self._app = app
        self._api_key = api_key.strip().encode() if api_key else None
        self._scheduler = scheduler
        detail = "Send this service's API key in the header `Authorization: Bearer KEY`."
        problems = Problem(Kind.UNAUTHORIZED, detail), overloaded()
        self._refusals = {problem.kind: problem.response() for problem in problems}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._api_key and route_of(scope) not in _OPEN and not self._has_key(scope):
            kind = Kind.UNAUTHORIZED
        elif scope["path"] == "/annotate" and self._scheduler.would_refuse(_body_size(scope)):
            kind = Kind.OVERLOADED
        else:
            return await self._app(scope, receive, send)
        scope["problem"] = kind
        await self._refusals[kind](scope, receive, send)

    def _has_key(self, scope: Scope) -> bool:
        scheme, _, key = _header(scope, b"authorization").partition(b" ")
        return compare_digest(key.strip(), self._api_key or b"") and scheme.lower() == b"bearer"


class Answerer:
    """Turns every exception into its problem."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            return await self._app(scope, receive, send)
        except ClientDisconnect:
            return None
        except Exception as error:
            kind, response = _answer(error, scope)
        if "status" not in scope:  # or else the reply has begun, and can only be cut off
            scope["problem"] = kind
            await response(scope, receive, send)


class Cors(CORSMiddleware):
    def preflight_response(self, request_headers: Headers) -> Response:
        response = super().preflight_response(request_headers)
        detail = "This origin, method or header is not allowed; see the `--cors-origin` option."
        refusal = Problem(Kind.ORIGIN_NOT_ALLOWED, detail)
        return response if response.status_code < 400 else refusal.response()


def _answer(error: Exception, scope: Scope) -> tuple[Kind, Response]:
    match error:
        case Problem():
            problem = error
        case InputError():
            problem = Problem(Kind.INVALID_REQUEST, str(error))
        case UnknownWordError():
            problem = Problem(Kind.UNKNOWN_WORD, str(error))
        case _:
            fields = {"request_id": scope["request_id"]}
            logger.error("request failed", exc_info=error, extra={"fields": fields})
            detail = "The service failed; report this with the reply's X-Request-ID header."
            problem = Problem(Kind.INTERNAL_ERROR, detail)
    error.__traceback__ = None  # its frames refer back to it, and they hold the request's body
    return problem.kind, problem.response()


def _header(scope: Scope, name: bytes) -> bytes:
    for key, value in scope["headers"]:
        if key == name:
            return value
    return b""


def _body_size(scope: Scope) -> int | None:
    length = _header(scope, b"content-length")
    return int(length) if length else None
