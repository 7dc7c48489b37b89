"""Every error that the service sends, as RFC 9457 problem details."""

from collections.abc import Mapping
from enum import Enum
from typing import Any

import msgspec
from starlette.responses import Response

from polytag import InputError, UnknownWordError
from polytag_app.service.logs import describe_fault

MEDIA_TYPE = "application/problem+json"
CLIENT_GONE = 499  # never sent: it marks a request whose caller left, in logs and metrics


class Kind(Enum):
    MALFORMED_BODY = 400, "The body is not JSON"
    MALFORMED_REQUEST = 400, "The request is not HTTP"
    UNAUTHORIZED = 401, "The API key is missing or wrong"
    ORIGIN_NOT_ALLOWED = 403, "The origin is not allowed"
    NOT_FOUND = 404, "There is no such path"
    UNKNOWN_WORD = 404, "The word is not in the table"
    METHOD_NOT_ALLOWED = 405, "The path does not take this method"
    SLOW_REQUEST = 408, "The request stalled"
    BODY_TOO_LARGE = 413, "The body is too large"
    TOO_MANY_CHARACTERS = 413, "There is too much text"
    TOO_MANY_DOCUMENTS = 413, "There are too many documents or sentences"
    TOO_MANY_PAIRS = 413, "There are too many (predicate, token) pairs"
    REPLY_TOO_LARGE = 413, "The reply would be too large"
    UNSUPPORTED_ENCODING = 415, "The body's compression is not supported"
    INVALID_REQUEST = 422, "The request is not valid"
    OVERLOADED = 429, "Too much work is waiting"
    HEADERS_TOO_LARGE = 431, "The headers are too large"
    INTERNAL_ERROR = 500, "The service failed"
    UNAVAILABLE = 503, "The service is stopping or cannot work"
    TIMEOUT = 504, "The request took too long"

    def __init__(self, status: int, title: str) -> None:
        self.status = status
        self.title = title
        self.slug = self.name.lower().replace("_", "-")
        self.uri = f"urn:polytag:problem:{self.slug}"


class ProblemDetails(msgspec.Struct):
    """An error. `type` is stable; `detail` names the field or limit, and the remedy."""

    type: str
    title: str
    status: int
    detail: str


_HEADERS = {
    Kind.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    Kind.OVERLOADED: {"Retry-After": "1"},
    Kind.UNAVAILABLE: {"Retry-After": "1"},
}


class Problem(Exception):
    def __init__(self, kind: Kind, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail
        self.headers = headers or _HEADERS.get(kind)

    def response(self) -> Response:
        kind = self.kind
        body = msgspec.json.encode(ProblemDetails(kind.uri, kind.title, kind.status, self.detail))
        return Response(body, kind.status, self.headers, MEDIA_TYPE)

    def __reduce__(self) -> tuple[Any, ...]:
        return Problem, (self.kind, self.detail, self.headers)


class Fault(Exception):
    """An error of polytag's own. Its one argument holds the fields to log, and none of the text."""


def as_reportable(error: Exception) -> Problem | Fault:
    """Any error, in a form that holds nothing of the request and can cross between processes."""
    match error:
        case Problem() | Fault():
            return error.with_traceback(None)  # its frames refer back to it, and hold the body
        case InputError():
            return Problem(Kind.INVALID_REQUEST, str(error))
        case UnknownWordError():
            return Problem(Kind.UNKNOWN_WORD, str(error))
        case _:
            return Fault(describe_fault(error))


def overloaded() -> Problem:
    return Problem(Kind.OVERLOADED, "Too much work is waiting; retry after a second.")


def reply_too_large(limit: int) -> Problem:
    return Problem(
        Kind.REPLY_TOO_LARGE,
        f"The reply could pass the limit of {limit:,} bytes; send less text, fewer `tasks`, or"
        " shorter sentences, since each frame repeats part of its sentence.",
    )
