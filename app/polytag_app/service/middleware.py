"""What surrounds every route: a request id, a log line, metrics, CORS, the key and errors."""

import re
from asyncio import get_running_loop
from collections.abc import Iterable
from hmac import compare_digest
from random import randbytes
from time import perf_counter

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from polytag_app.service.logs import log
from polytag_app.service.metrics import Metrics
from polytag_app.service.problems import CLIENT_GONE, Fault, Kind, Problem, as_reportable

_PROBES = {"/health", "/ready", "/metrics"}
_OPEN = _PROBES | {"/", "/docs", "/openapi.json", "/static"}
_ROUTES = _OPEN | {"/annotate", "/info", "/similar"}
_REQUEST_ID = re.compile(r"[0-9a-fA-F-]{8,64}")
_Headers = Iterable[tuple[bytes, bytes]]


def route_of(scope: Scope) -> str:
    path: str = scope["path"]
    return "/static" if path.startswith("/static/") else path if path in _ROUTES else "other"


def request_id_of(headers: _Headers) -> str:
    offered = _header(headers, b"x-request-id").decode("latin-1")
    return offered if _REQUEST_ID.fullmatch(offered) else randbytes(8).hex()


def record_request(
    metrics: Metrics, request_id: str, route: str, status: int, kind: Kind | None, seconds: float
) -> None:
    metrics.count_request(route, status, kind, seconds)
    log(
        "debug" if route in _PROBES or status == 429 else "info",
        "request",
        request_id=request_id,
        route=route,
        status=status,
        milliseconds=round(1000 * seconds, 1),
        **({"problem": kind.slug} if kind else {}),
    )


class Observer:
    """Keeps the reply's status in the scope, where whatever cuts the reply off may correct it."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, route = perf_counter(), route_of(scope)
        request_id = scope["request_id"] = request_id_of(scope["headers"])

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                scope["status"] = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        finally:
            # The reply's bytes leave when this turn of the loop ends, so the records wait for that.
            outcome = scope.get("status", CLIENT_GONE), scope.get("problem"), perf_counter() - start
            get_running_loop().call_soon(record_request, self._metrics, request_id, route, *outcome)


class Guard:
    """Turns away a request that lacks the key."""

    def __init__(self, app: ASGIApp, api_key: str) -> None:
        self._app = app
        self._api_key = api_key.strip().encode()
        detail = "Send this service's API key in the header `Authorization: Bearer KEY`."
        self._refusal = Problem(Kind.UNAUTHORIZED, detail).response()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if route_of(scope) in _OPEN or self._has_key(scope):
            return await self._app(scope, receive, send)
        scope["problem"] = Kind.UNAUTHORIZED
        await self._refusal(scope, receive, send)

    def _has_key(self, scope: Scope) -> bool:
        scheme, _, key = _header(scope["headers"], b"authorization").partition(b" ")
        return compare_digest(key.strip(), self._api_key) and scheme.lower() == b"bearer"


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
    problem = as_reportable(error)
    if isinstance(problem, Fault):
        log("error", "request failed", request_id=scope["request_id"], **problem.args[0])
        detail = "The service failed; report this with the reply's X-Request-ID header."
        problem = Problem(Kind.INTERNAL_ERROR, detail)
    return problem.kind, problem.response()


def _header(headers: _Headers, name: bytes) -> bytes:
    for key, value in headers:
        if key == name:
            return value
    return b""
