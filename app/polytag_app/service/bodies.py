"""Receives a request's body within the limits, and unpacks it if it is compressed."""

import asyncio
import zlib
from collections.abc import Iterator

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope

from polytag_app.service.jobs import Budget, Job
from polytag_app.service.problems import Kind, Problem

_BODIES_AT_ONCE = 8  # of the largest size
_STEP = 2**18  # bytes that are unpacked before other requests get a turn
_GZIP = 16 + zlib.MAX_WBITS


class BodyReader:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        detail = "Too many large bodies are arriving; retry soon."
        self._budget = Budget(_BODIES_AT_ONCE * limit, lambda: Problem(Kind.OVERLOADED, detail))

    async def read(self, scope: Scope, receive: Receive, job: Job) -> bytes:
        """Refuses a body as soon as it is known to be too large, packed or unpacked."""
        headers = dict(scope["headers"])
        self._check(int(headers.get(b"content-length", b"").lstrip(b"0") or 0))
        coding = headers.get(b"content-encoding", b"identity").lower()
        if coding not in (b"identity", b"gzip", b"x-gzip", b""):
            detail = "`Content-Encoding` must be gzip, or left out."
            raise Problem(Kind.UNSUPPORTED_ENCODING, detail, {"Accept-Encoding": "gzip"})
        unpacker = _Unpacker() if coding.endswith(b"gzip") else None
        body, n_received, has_more = bytearray(), 0, True
        try:
            while has_more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ClientDisconnect
                chunk, has_more = message["body"], message["more_body"]
                self._check(n_received := n_received + len(chunk))
                for piece in unpacker.unpack(chunk, has_more) if unpacker else [chunk]:
                    body += piece
                    self._check(len(body))
                    self._budget.hold(job, len(body))
                    if unpacker:
                        await asyncio.sleep(0)
            return bytes(body)
        finally:
            self._budget.release(job)
            body.clear()  # an error's traceback would keep it

    def _check(self, size: int) -> None:
        if size > self._limit:
            detail = f"The body is over the limit of {self._limit:,} bytes; send smaller requests."
            raise Problem(Kind.BODY_TOO_LARGE, detail)


class _Unpacker:
    """Reads gzip as it arrives, in pieces of bounded size. A file may have several members."""

    def __init__(self) -> None:
        self._member = zlib.decompressobj(_GZIP)

    def unpack(self, packed: bytes, has_more: bool) -> Iterator[bytes]:
        piece = b""
        while packed or (len(piece) == _STEP and not self._member.eof):
            if self._member.eof:
                self._member = zlib.decompressobj(_GZIP)
            try:
                yield (piece := self._member.decompress(packed, _STEP))
            except zlib.error:
                detail = "The body is not gzip; compress it, or leave out `Content-Encoding`."
                raise Problem(Kind.MALFORMED_BODY, detail) from None
            packed = self._member.unused_data if self._member.eof else self._member.unconsumed_tail
        if not has_more and not self._member.eof:
            raise Problem(Kind.MALFORMED_BODY, "The gzip body is cut short; send all of it.")
