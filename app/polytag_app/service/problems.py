"""Every error that the service sends, as RFC 9457 problem details."""

from collections.abc import Mapping
from enum import Enum

import msgspec
from starlette.responses import Response

MEDIA_TYPE = "application/problem+json"


class Kind(Enum):
    MALFORMED_BODY = 400, "The body is not JSON"
    UNAUTHORIZED = 401, "The API key is missing or wrong"
    ORIGIN_NOT_ALLOWED = 403, "The origin is not allowed"
    NOT_FOUND = 404, "There is no such path"
    UNKNOWN_WORD = 404, "The word is not in the table"
    METHOD_NOT_ALLOWED = 405, "The path does not take this method"
    BODY_TOO_LARGE = 413, "The body is too large"
    TOO_MANY_CHARACTERS = 413, "There is too much text"
    TOO_MANY_DOCUMENTS = 413, "There are too many documents or sentences"
    TOO_MANY_PAIRS = 413, "There are too many (predicate, token) pairs"
    INVALID_REQUEST = 422, "The request is not valid"
    OVERLOADED = 429, "Too much work is waiting"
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
