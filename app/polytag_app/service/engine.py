"""The loaded model with its workers and queue, and the life of one /annotate request."""

import asyncio
from collections.abc import Iterator
from importlib.metadata import version
from time import monotonic

import msgspec
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from polytag.bundle.loader import SHIPPED, Bundle
from polytag_app.service.bodies import BodyReader
from polytag_app.service.http.protocol import Protocol
from polytag_app.service.jobs import Job
from polytag_app.service.metrics import Metrics
from polytag_app.service.problems import CLIENT_GONE, Kind, Problem, overloaded
from polytag_app.service.resources import return_freed_memory
from polytag_app.service.scheduler import Scheduler
from polytag_app.service.workers.annotator import Annotator
from polytag_app.service.workers.starter import Starter
from polytag_app.settings import Settings

_WRITE_SIZE = 2**18  # bytes
_LARGE_REPLY = 2**23  # bytes


class Engine:
    """A plain ASGI endpoint. It only moves bytes, since this one process serves every worker."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.version = version("polytag")
        self.bundle = Bundle(settings.model or SHIPPED)
        self.annotator = Annotator(self.bundle, settings)
        self.pipeline = self.annotator.pipeline
        self.metrics = Metrics(self.bundle, self.version, settings.threads)
        self.scheduler = Scheduler(Starter(self.annotator), settings, self.metrics)
        self.is_draining = False
        self._jobs: set[Job] = set()
        self._is_stopped = False
        self._bodies = BodyReader(settings.max_body_bytes)
        self._opening = b'{"model":%s,"documents":[' % msgspec.json.encode(
            self.bundle.manifest.name
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Read, queue, wait and reply. Leaving this early, for any reason, stops the work."""
        connection: Protocol = scope["connection"]
        seconds = self.settings.timeout
        job = Job(asyncio.timeout(seconds))
        self._jobs.add(job)
        try:
            async with job.deadline:
                connection.on_lost = job.interrupt
                if self._is_stopped:
                    raise _stopping()
                job.body = await self._bodies.read(scope, receive, job)
                connection.flow.resume_reading()  # or a client's leaving would go unseen
                if not self.scheduler.admit(job):
                    connection.rest()
                    raise overloaded()
                await job.done
                self.scheduler.dismiss(job)
                connection.since = monotonic()  # it is now the client's turn
                await self._reply(job, send)
        except TimeoutError:
            if scope.get("status") == 200:  # the reply has begun, and can only be cut off
                scope["status"] = CLIENT_GONE
                return connection.cut("unread")
            detail = f"The request was not done in the limit of {seconds:g} s; send less at once."
            raise job.error or Problem(Kind.TIMEOUT, detail) from None
        finally:
            connection.on_lost = job.error = None
            job.is_over = True
            job.chunks.clear()
            self._jobs.discard(job)
            self.scheduler.dismiss(job)
            self.scheduler.replies.release(job)
            if job.n_reply_bytes > _LARGE_REPLY:
                asyncio.get_running_loop().call_soon(return_freed_memory)

    def stop(self) -> None:
        """Answer 503 to every request that is not yet being replied to."""
        self._is_stopped = True
        for job in self._jobs:
            if not job.done.done():
                job.interrupt(_stopping())

    async def _reply(self, job: Job, send: Send) -> None:
        if job.is_over:  # it was interrupted just as its work ended
            raise job.error or ClientDisconnect()
        chunks = job.chunks
        chunks[:] = self._opening, *chunks, b"]}"
        n_left = sum(map(len, chunks))
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % n_left)]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        if n_left > _WRITE_SIZE:
            # A caller gets as long again to read the reply.
            job.deadline.reschedule(asyncio.get_running_loop().time() + self.settings.timeout)
            for body in _writes(chunks):
                await send({"type": "http.response.body", "body": body, "more_body": True})
                self.scheduler.replies.hold(job, n_left := n_left - len(body))
                await asyncio.sleep(0)
        await send({"type": "http.response.body", "body": b"".join(chunks)})


def _stopping() -> Problem:
    return Problem(Kind.UNAVAILABLE, "The service is stopping; send it again.")


def _writes(chunks: list[bytes]) -> Iterator[bytes]:
    """Empty the list as it is written, so that what has been sent is freed."""
    chunks.reverse()
    while chunks:
        pieces, size = [], 0
        while chunks and size < _WRITE_SIZE:
            pieces.append(chunks.pop())
            size += len(pieces[-1])
        body = b"".join(pieces)
        del pieces
        for start in range(0, size, _WRITE_SIZE):
            yield body[start : start + _WRITE_SIZE]
